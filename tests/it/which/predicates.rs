//! What each predicate lets pass, and how a miss is put.

use serde_json::{Value, json};

use super::{FIRST, MASTER, SECOND, SHARD, answer, demanding, lite, which};

#[test]
fn each_predicate_parts_the_problems_and_is_put_in_the_users_words() {
    let gelu = "--activation_type gelu";
    #[rustfmt::skip]
    let cases = [
        ("UseBias", json!(0), "", "--bias_vector", "not with a bias"),
        ("BiasDataTypeWhiteList", json!(["Float"]), "--bias_vector --bias_type f32_r", "--bias_vector", "only with f32 bias"),
        ("BiasSrcWhiteList", json!([0]), "--gradient --bias_vector --bias_source a", "--gradient --bias_vector --bias_source b", "not with the bias gradient of B"),
        ("Activation", json!("None"), "--activation_type none", gelu, "not with gelu"),
        ("ActivationEnumWhiteList", json!(["Silu"]), "--activation_type swish", gelu, "not with gelu"),
        ("UseGradient", json!(false), "--gradient", "--gradient --use_e --activation_type gelu", "not with a gradient"),
        ("UseE", json!(true), "--use_e --activation_type relu", gelu, "only with an aux tensor"),
        ("DataTypeE", json!("Half"), "--use_e --activation_type relu", "--use_e --activation_type relu --aux_type f32_r", "only with f16 aux"),
        ("UseScaleAB", json!("Scalar"), "--scaleA 1", "--scaleA 2 --scaleB 2", "only with scalar A/B scales"),
        ("UseScaleCD", json!(false), "--scaleC 0", "--scaleC --scaleD", "not with C/D scales"),
        ("UseScaleAlphaVec", json!(2), "", "--scaleAlpha_vector", "not with an alpha vector"),
        ("AmaxDCheck", json!(false), "", "--amaxD", "not with amax"),
        ("GroupedGemm", json!(true), "--grouped_gemm", "", "only grouped"),
        ("SwizzleTensorA", json!(true), "--swizzleA", "--swizzleB", "only with A swizzled"),
        ("TruePred", Value::Null, "", "--scaleA 3 --scaleB 3", "not with block scales"),
        ("TypesEqual", json!(["Half", "Half", "Half", "Half", "Half", "Half"]), "--compute_type f32_f16_r", "--compute_type f32_bf16_r", "not multiplied as bf16"),
        ("Free1SizeMultiple", json!(8), "-n 16", "-n 12", "only where N is a multiple of 8"),
        ("Free1SizeMultiple", json!(8), "--grouped_gemm -n 8 -n 16", "--grouped_gemm -n 8 -n 12", "only where N is a multiple of 8"),
        ("SizeInRange", json!({"min": 8, "max": 16}), "-m 8", "-m 16", "only where M is at most 15"),
        ("Not", json!({"type": "SizeEqual", "index": 3, "value": 7}), "-k 8", "-k 7", "only where its `Not` holds"),
        ("BetaValue", json!("1"), "--beta 0", "--beta 0 --api_method cpp", "only where beta is 1"),
        ("BufferStoreOffsetLimitCheck", json!(64), "--ldd 33554432 -n 63", "--ldd 33554432 -n 64", "not with ldd this large"),
        ("WorkgroupNumberCheck", json!([1, 1, 1]), "--batch_count 1024", "--batch_count 1025", "not with M, N and the batch this large"),
        ("SynchronizerSizeCheck", json!([128, 128, 1, 4, 1, 2]), "--batch_count 102400", "--batch_count 102401", "not with M, N and the batch this large"),
    ];
    for (name, value, passing, failing, words) in cases {
        let predicate = json!({"type": name, "index": 0, "value": value});
        let project = demanding(lite(), &[0, 1], &predicate).project();
        let [passing, failing] = [passing, failing].map(|it| format!("--transA T {it}"));
        let ran = which(&project, &["--problem", &passing, "--problem", &failing]);
        let answers = &ran.json["problems"];
        assert!(answers[0]["solution"].is_number(), "{name}: {ran:?}");
        assert_eq!(
            answers[1]["reason"],
            format!("gfx942 has f16 TN, but {words}"),
            "{name}"
        );
        assert_eq!((&answers[1]["solution"], ran.status), (&Value::Null, 1));
    }
}

#[test]
fn a_missing_layout_or_type_is_put_beside_those_that_are_there() {
    for (options, reason) in [
        ("--transB T", "gfx942 has f16, but only as TN"),
        (
            "--c_type f32_r --d_type f32_r",
            "gfx942 has no f16->f32; with those inputs it has f16",
        ),
        (
            "--a_type f8_r --b_type bf8_r",
            "gfx942 has no kernels for f8*bf8 inputs; it has f16",
        ),
        (
            "--compute_type xf32_r",
            "hipBLASLt takes xf32 math only for f32 matrices",
        ),
    ] {
        assert_eq!(
            answer(&lite(), &format!("{FIRST} {options}"))["reason"],
            reason
        );
    }
}

#[test]
fn a_split_sum_needs_workspace_for_whole_tiles_and_enough_of_k() {
    // One tile of 128 by 128, four parts, four bytes.
    let solution =
        |bytes: u32| answer(&lite(), &format!("{SECOND} --workspace {bytes}"))["solution"].clone();
    assert_eq!([solution(262_144), solution(262_143)], [1, 0]);
    let deep = demanding(
        lite(),
        &[1],
        &json!({"type": "GlobalSplitUCheckMinK", "value": [16, 4]}),
    );
    let solution = |k: u32| answer(&deep, &format!("--transA T -m 128 -k {k}"))["solution"].clone();
    assert_eq!([solution(64), solution(63)], [1, 0]);
}

#[test]
fn a_grid_that_the_host_chooses_is_in_doubt_only_with_little_workspace() {
    let stream_k = lite().edited(SHARD, |shard| {
        shard["solutions"][0]["sizeMapping"]["streamK"] = json!(3)
    });
    assert_eq!(answer(&stream_k, FIRST)["certain"], true);
    let tight = answer(&stream_k, &format!("{FIRST} --workspace 300000"));
    assert_eq!(tight["candidates"], json!([0, 1]));
}

#[test]
fn xf32_math_falls_back_to_plain_f32() {
    let plain = json!({"type": "F32XdlMathOp", "value": "Float"});
    let library = lite()
        .edited(MASTER, |master| {
            let rows = "/library/rows/0/library/map/Contraction_l_Alik_Bljk_Cijk_Dijk/rows/0";
            master.pointer_mut(rows).unwrap()["predicate"] = plain.clone();
        })
        .edited(SHARD, |shard| {
            shard["solutions"][0]["problemPredicate"] = plain.clone()
        });
    let answer = answer(&library, &format!("{FIRST} -r f32_r --compute_type xf32_r"));
    assert_eq!(
        (&answer["solution"], &answer["certain"]),
        (&json!(0), &json!(true))
    );
}

#[test]
fn sigmoid_is_left_open_since_the_host_library_may_refuse_it() {
    let answer = answer(&lite(), &format!("{FIRST} --activation_type sigmoid"));
    assert_eq!(
        (&answer["certain"], &answer["may_have_none"]),
        (&json!(false), &json!(true))
    );
}

#[test]
fn a_miss_names_the_weakest_demand_and_no_size_where_none_would_do() {
    let at_least = |m: u32| json!({"type": "LeadingFree0SizesGreaterOrEqual", "value": m});
    let sized = demanding(demanding(lite(), &[0], &at_least(16)), &[1], &at_least(8));
    let small = answer(&sized, "--transA T -m 1");
    assert_eq!(
        small["reason"],
        "gfx942 has f16 TN, but only where M is at least 8"
    );
    let plain = demanding(sized, &[0, 1], &json!({"type": "UseBias", "value": 0}));
    let biased = answer(&plain, "--transA T -m 1 --bias_vector");
    assert_eq!(biased["reason"], "gfx942 has f16 TN, but not with a bias");
}
