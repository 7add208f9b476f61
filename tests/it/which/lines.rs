//! Bench lines and logs, in the forms in which they arrive.

use std::fs::File;

use proptest::prelude::*;
use serde_json::json;

use super::{FIRST, SECOND, SGEMM, answer, lite, which};
use crate::support::library::Library;
use crate::support::{Project, Ran, as_utf16};

#[test]
fn a_line_may_be_logged_typed_or_pasted() {
    for line in [
        "hipblaslt-bench --api_method c -m 128 -n 64 -k 64 --lda 64 --ldb 64 --ldc 128 --ldd 128  --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0  --alpha 1.000000 --beta -1.000000 --transA T --transB N --batch_count 1 --scaleA 0 --scaleB 0  --a_type f16_r --b_type f16_r --c_type f16_r --d_type f16_r --scale_type f32_r --bias_type f32_r   --compute_type f32_r --algo_method index --solution_index 1 --activation_type none --any_stride --rotating 0 --cold_iters 0 --iters 0 ",
        "-n 64 -k 64 --transA T",
        "--sizen=64 --sizek=64 --transA=c -r F16_R",
        "$ HIP_VISIBLE_DEVICES=1 /opt/rocm/bin/hipblaslt-bench -n 64 \\\n  -k 64 --transA 'T' -v 2>&1 | tail -1",
        "`hipblaslt-bench -n 64 -k 64\n--transA T`",
    ] {
        let answer = answer(&lite(), line);
        assert_eq!(answer["description"], "f16 TN, 128x64x64x1", "{line}");
        assert_eq!(
            (&answer["solution"], &answer["notes"]),
            (&json!(1), &json!([]))
        );
    }
}

#[test]
fn each_form_of_a_rocblas_line_is_read() {
    for (line, description) in [
        (
            "./rocblas-bench -f gemm -r f32_r --transposeA T --transposeB N -m 8 -n 9 -k 10 --alpha 1 --lda 10 --ldb 10 --beta 0 --ldc 8 --atomics_allowed",
            "f32 TN, 8x9x10x1",
        ),
        (
            "./rocblas-bench --api 1 -f gemm_batched_ex -m 8 -n 9 -k 10 --a_type i8_r --b_type i8_r --c_type i_r32 --d_type i_r32 --batch_count 2 --compute_type i_r32 --algo 0 --solution_index 0 --flags 0",
            "i8->i32 NN (pointer arrays), 8x9x10x2",
        ),
        (
            "-f gemm_strided_batched -r z --transposeB C --alpha 0 --alphai 1 --batch_count 3",
            "f64_c NC, 128x128x128x3",
        ),
        (
            "-f gemm -r h --alpha 0 --batch_count 3",
            "f16 NN (f16 compute), 128x128x0x1",
        ),
    ] {
        assert_eq!(
            answer(&Library::classic(&["gfx942"]), line)["description"],
            description
        );
    }
}

#[test]
fn the_solution_that_a_line_names_does_not_decide() {
    let answer = answer(
        &lite(),
        &format!("{FIRST} --algo_method index --solution_index 77"),
    );
    assert_eq!(answer["solution"], 0);
    assert!(
        answer["notes"][0]
            .as_str()
            .unwrap()
            .contains("names solution 77")
    );
}

#[test]
fn a_line_that_is_not_understood_gets_a_message_and_no_guess() {
    let project = lite().project();
    for (line, words) in [
        (
            "hipblaslt-bench -m 8 --warp_speed 9",
            "`--warp_speed` is not an option of hipblaslt-bench",
        ),
        (
            "hipblaslt-bench --transposeA T",
            "`--transposeA` is not an option of hipblaslt-bench",
        ),
        ("hipblaslt-bench -m 8 -n", "`-n` has no value"),
        (
            "hipblaslt-bench -m 1,024",
            "`-m` is `1,024`, which is not a whole number",
        ),
        ("hipblaslt-bench -m -8", "`-m` is `-8`"),
        (
            "hipblaslt-bench -m 8 9",
            "`9` stands where an option is due",
        ),
        (
            "hipblaslt-bench \u{2013}m 8",
            "`\u{2013}m` stands where an option is due",
        ),
        (
            "hipblaslt-bench --a_type fp16",
            "`--a_type` is `fp16`, which is not one of f16_r,",
        ),
        (
            "hipblaslt-bench --bias_vector maybe",
            "`--bias_vector` is `maybe`",
        ),
        ("hipblaslt-bench --use_e", "needs an `--activation_type`"),
        ("hipblaslt-bench --yaml a.yaml", "names a file of problems"),
        ("rocblas-bench -m 8", "has no `-f`"),
        ("rocblas-bench -f trsm", "`-f trsm` is not a plain GEMM"),
        ("1024x512x64", "no hipblaslt-bench or rocblas-bench line"),
        ("", "no hipblaslt-bench or rocblas-bench line"),
        (
            SGEMM,
            "the problems are for rocBLAS, and library holds no such library",
        ),
    ] {
        let ran = which(&project, &["--problem", line]);
        ran.refused(&[words]);
        assert_eq!(ran.stdout, "");
    }
    let both = Project::new();
    lite().write_to(&both, "library/hipblaslt/library");
    Library::classic(&["gfx942"]).write_to(&both, "library/rocblas/library");
    which(&both, &["--problem", "-m 8"]).refused(&["both programs have these options"]);
}

#[test]
fn the_other_lines_of_a_log_are_answered_all_the_same() {
    let project = lite().project();
    project.write(
        "log",
        format!("{FIRST}\n{FIRST} --new\x07\n{SGEMM}\n{SECOND}\n"),
    );
    let ran = which(&project, &["--problems", "log"]);
    ran.refused(&["log:2: `--new\\u{7}` is not an option"]);
    assert_eq!(ran.json["problems"][1]["line"], 4);
    assert_eq!(ran.json["unread"][0]["line"], 2);
    assert_eq!(ran.json["summary"]["for_other_products"], 1);
}

#[test]
fn a_log_may_be_saved_in_any_way_or_piped() {
    let project = lite().project();
    let text = format!("{FIRST}\r\n\r\n[rank 0] {SECOND}\r-m 64 -n 64 --transA T");
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        as_utf16(&text),
        [b"\xff\0\n", text.as_bytes()].concat(),
    ] {
        project.write("log", bytes);
        let mut command = project.command();
        command.args(["which", "library", "--problems", "-", "--format", "json"]);
        let piped = Ran::of(command.stdin(File::open(project.path("log")).unwrap()));
        for ran in [piped, which(&project, &["--problems", "log"])] {
            let answers = ran.json["problems"].as_array().unwrap().iter();
            assert_eq!(Vec::from_iter(answers.map(|it| &it["solution"])), [0, 1, 0]);
        }
    }
}

#[test]
fn a_log_that_cannot_serve_is_refused_and_never_overwritten() {
    let project = lite().project();
    project
        .write("empty", "rocblas-bench -f axpy -n 8\n")
        .write("log", FIRST);
    which(&project, &["--problems", "empty"]).refused(&["empty has no", "ROCBLAS_LAYER=2"]);
    which(&project, &["--problems", "gone"]).refused(&["cannot read gone"]);
    which(&project, &[]).refused(&["--problem"]);
    which(&project, &["--problems", "log", "-o", "./log"]).refused(&["not written over it"]);
    assert_eq!(project.read("log"), FIRST);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn no_text_makes_the_reader_panic(
        text in r#"(hipblaslt-bench|rocblas-bench|\.exe|\./| -[mnf] | gemm | --grouped_gemm| --lda=|[ "'`|>\\\né–-]|[0-9]{1,21}){0,24}"#
    ) {
        tl_lint::__internal::fuzz::bench_log(text.as_bytes());
    }
}

#[test]
fn absurd_sizes_are_answered() {
    let huge = u64::MAX;
    let line = format!("--transA T -m {huge} -n {huge} -k {huge} --batch_count {huge}");
    for distance in ["GridBased", "Euclidean"] {
        let library = super::with_tree(super::table(distance, &[([8, 8, 1, 8], 0)]));
        assert_eq!(answer(&library, &line)["solution"], 0);
    }
}
