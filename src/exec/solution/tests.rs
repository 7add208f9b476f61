mod shipped;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Case, Conventions, Kernels, Numbering, Solution, Unsupported};
use crate::exec::element::Element;
use crate::exec::image::Signature;
use crate::exec::plan::{Data, Plan, Pointer};
use crate::exec::problem::{Activation, Axis, Operand};

const EXTREMES: &[i64] = &[
    i64::MIN,
    -(1 << 31),
    -1,
    0,
    1,
    2,
    3,
    1 << 31,
    (1 << 32) - 1,
    i64::MAX,
];
const SIZE_PREDICATES: &[&str] = &[
    "SizeMultiple",
    "SizeEqual",
    "SizeLessThan",
    "SizeGreaterThan",
    "GlobalSplitUCheckMinK",
];

/// A classic f16 solution with a tile of 32x16x8, and `changes` merged into it.
fn solution(changes: Value) -> Result<Solution, Unsupported> {
    let mut map = json!({
        "index": 0,
        "name": "kernel",
        "sizeMapping": {"workGroup": [16, 4, 1], "macroTile": [32, 16, 1], "depthU": 8, "globalSplitU": 1},
        "problemType": {
            "operationIdentifier": "Contraction_l_Ailk_Bjlk_Cijk_Dijk",
            "aType": "Half", "bType": "Half", "cType": "Half", "dType": "Half",
        },
        "problemPredicate": {"type": "TruePred"},
    });
    for (key, value) in changes.as_object().unwrap() {
        match (map[key].as_object_mut(), value.as_object()) {
            (Some(old), Some(new)) => old.extend(new.clone()),
            _ => map[key] = value.clone(),
        }
    }
    Solution::parse(&rmp_serde::to_vec(&map).unwrap(), "gfx90a")
}

fn sizes(predicates: Value, size: Option<&str>) -> Result<Vec<String>, String> {
    let solution = solution(json!({"problemPredicate": {"type": "And", "value": predicates}}));
    let cases = solution
        .unwrap()
        .cases(size.map(|size| size.parse().unwrap()), 0);
    Ok(cases
        .map_err(|it| it.0)?
        .iter()
        .map(|case| case.first().size.to_string())
        .collect())
}

/// The plan of the first case, for a kernel with these arguments one after another.
fn launch(changes: Value, signature: &[(&str, u32)]) -> Result<Plan, Unsupported> {
    let solution = solution(changes)?;
    let case = &solution.cases(None, 0)?[0];
    let conventions = Conventions {
        grid: solution.grids()[0],
        numbering: Numbering::Original,
    };
    let kernels = Kernels {
        signature: &Signature::packed(signature.iter().copied()),
        helpers: None,
    };
    let planned = solution.plan(case, &case.inputs(0), conventions, &kernels);
    Ok(planned.map_err(|failure| Unsupported(failure.reason))?.0)
}

fn words_of(data: &Data) -> Vec<u32> {
    (data
        .bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes))
    .collect()
}

fn words(plan: &Plan) -> Vec<u32> {
    words_of(&plan.launches[0].arguments)
}

fn word_names<const N: usize>(names: [&str; N]) -> [(&str, u32); N] {
    names.map(|name| (name, 4))
}

#[test]
fn sizes_come_from_the_tile_and_respect_the_predicates() {
    assert_eq!(
        sizes(json!([]), None).unwrap(),
        ["35x21x31x2", "32x16x16x1", "17x11x5x1"]
    );
    let predicates = json!([
        {"type": "Free0SizeMultiple", "index": 0, "value": 4},
        {"type": "SizeMultiple", "index": 0, "value": 6},
        {"type": "SizeLessThan", "index": 1, "value": 17},
        {"type": "GlobalSplitUCheckMinK", "value": 20},
    ]);
    assert_eq!(
        sizes(predicates.clone(), None).unwrap(),
        ["36x16x31x2", "36x16x20x1", "24x11x20x1"]
    );
    assert!(
        sizes(predicates, Some("35x8x64x1"))
            .unwrap_err()
            .contains("M to be 35")
    );
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    let refusal = |predicate, size| sizes(json!([predicate]), size).unwrap_err();
    assert!(refusal(json!({"type": "MoonIsFull"}), None).contains("MoonIsFull"));
    assert!(
        refusal(json!({"type": "TypesEqual", "value": ["Float"]}), None).contains("contradicts")
    );
    let limit = json!({"type": "BufferStoreOffsetLimitCheck", "value": 1 << 30});
    assert!(refusal(limit, None).contains("BufferStoreOffsetLimitCheck"));
    assert!(refusal(json!({"type": "TruePred"}), Some("999999x999999x1x1")).contains("1024 GiB"));
    assert!(refusal(json!({"type": "TruePred"}), Some("8x8x9000x1")).contains("not exact"));
    assert!(
        solution(json!({"sizeMapping": {"streamK": 3, "streamKAtomic": 1}}))
            .unwrap_err()
            .0
            .contains("Stream-K")
    );
    assert!(
        launch(json!({}), &[("Novelty", 4)])
            .err()
            .unwrap()
            .0
            .contains("`Novelty`")
    );
    assert!(
        launch(json!({}), &[("Alpha", 8)])
            .err()
            .unwrap()
            .0
            .contains("8-byte argument `Alpha`")
    );
}

#[test]
fn version_5_keys_for_other_ways_to_launch_are_refused() {
    let strategy = |name| json!({"sizeMapping": {"tileProcessingStrategy": name}});
    let custom = |name, generated| json!({"customKernel": {"name": name, "generated": generated}});
    for (changes, words) in [
        (
            json!({"kernelName": "kernel", "sizeMapping": {"tileProcessingStrategy": "DataParallel"}}),
            "persistent",
        ),
        (custom("kernel", false), "hand-written"),
        (
            json!({"internalArgsSupport": {"useSFC": true}}),
            "space-filling",
        ),
        (json!({"problemType": {"useGateResidual": true}}), "gated"),
        (json!({"problemType": {"fusedGemmA2A": true}}), "all-to-all"),
    ] {
        let Unsupported(reason) = solution(changes).unwrap_err();
        assert!(reason.contains(words), "{reason}");
    }
    for usual in [
        strategy("None"),
        strategy("StreamK"),
        custom("kernel", true),
        custom("", false),
    ] {
        assert!(solution(usual).is_ok());
    }
}

#[test]
fn a_further_case_has_vectors_along_n_and_the_activation_whose_turn_it_is() {
    let changes = json!({
        "kernelName": "kernel",
        "sizeMapping": {"activationFused": true},
        "problemType": {"computeType": "Float", "useBias": 3, "activationType": "All"},
        "problemPredicate": {"type": "ActivationEnumWhiteList", "value": ["None", "Gelu", "Relu", "Silu", "Novelty"]},
    });
    let solution = solution(changes).unwrap();
    let last = |seed| solution.cases(None, seed).unwrap().remove(3);
    assert_eq!(
        [0, 1, 2].map(|seed| last(seed).first().activation),
        [Activation::Gelu, Activation::Silu, Activation::Gelu]
    );
    assert_eq!(last(0).first().bias.unwrap().along, Axis::N);
    assert_eq!(
        last(0).to_string(),
        "17x11x5x1 with alpha 0.5, beta 0.5, GELU, vectors along N, f32 bias"
    );
    assert!(last(1).depends_on_numbering() && !last(0).depends_on_numbering());
    assert_eq!(Numbering::WithReluDerivative.number(Activation::Silu), 11);
}

#[test]
fn the_series_have_each_epilogue_with_each_activation_and_each_bias_type() {
    let changes = json!({
        "kernelName": "kernel",
        "sizeMapping": {"activationFused": true},
        "problemType": {
            "computeType": "Float", "activationType": "All",
            "useBias": 1, "biasDataTypeWhiteList": ["Float", "Half", "BFloat16"],
        },
        "problemPredicate": {"type": "ActivationEnumWhiteList", "value": ["Relu", "Abs"]},
    });
    let series = solution(changes).unwrap().series(0, true).unwrap();
    let cases = Vec::from_iter(series.iter().flatten().map(Case::to_string));
    for wanted in [
        "64x32x8x1 with alpha 2, beta 0, f32 bias",
        "31x15x8x1 with alpha 1, beta 1",
        "32x16x24x1 with alpha 1, beta 3, f32 bias",
        "62x30x1x1 with alpha 2, beta 3, f16 bias",
        "64x32x8x1 with alpha 1, beta 0, bf16 bias",
        "32x16x8x1 with alpha 2, beta 3, abs, f32 bias",
        "29x13x8x1 with alpha 2, beta 0, ReLU, f32 bias",
    ] {
        assert!(cases.iter().any(|it| it == wanted), "{wanted}: {cases:#?}");
    }
}

#[test]
fn a_split_that_the_application_may_choose_is_tried_if_there_are_helpers() {
    let given = |own_split: u32, may_choose: bool, has_helpers: bool| {
        let changes = json!({
            "kernelName": "kernel",
            "internalArgsSupport": {"version": 2, "gsu": may_choose},
            "sizeMapping": {"globalSplitU": own_split, "globalAccumulation": 2},
        });
        let series = solution(changes).unwrap().series(0, has_helpers).unwrap();
        let cases = series.iter().flatten().filter(|it| it.overrides_split);
        cases.map(|it| it.gsu).max()
    };
    assert_eq!(given(1, true, true), Some(5));
    assert_eq!(given(3, true, true), Some(1));
    assert_eq!([given(1, true, false), given(1, false, true)], [None; 2]);
}

#[test]
fn classic_arguments_are_packed_as_the_runtime_does() {
    let changes = json!({
        "sizeMapping": {"workGroupMapping": 8, "staggerU": 32},
        "problemType": {"stridedBatched": false},
    });
    let signature = [
        ("Tensor2dSizeA", 8),
        ("AddressB", 8),
        ("Alpha", 4),
        ("StridesB", 8),
        ("SizesFree", 12),
        ("OrigStaggerUIter", 4),
        ("NumFullBlocks", 4),
        ("WgmRemainder1", 4),
        ("MagicNumberWgmRemainder1", 4),
    ];
    let launch = launch(changes, &signature).unwrap();
    let expected = [
        38 * 30 + 35,
        0,
        0,
        0,
        0x4000_4000,
        26,
        26 * 31,
        35,
        21,
        2,
        1,
        0,
        2,
        (1 << 30) + 1,
        0,
    ];
    assert_eq!(
        (words(&launch), launch.launches[0].grid),
        (expected.into(), [2, 2, 2])
    );
    let [(8, array)] = launch.launches[0].arguments.pointers[..] else {
        panic!()
    };
    let second_batch = (
        8,
        Pointer {
            buffer: Operand::B as usize,
            offset: 2 * 26 * 31,
        },
    );
    assert_eq!(
        launch.buffers[array.buffer].contents.pointers[1],
        second_batch
    );
}

#[test]
fn a_fused_split_gets_the_packed_words_and_a_workspace() {
    let changes = json!({
        "kernelName": "kernel",
        "internalArgsSupport": {"version": 2, "wgm": true, "staggerU": true},
        "problemType": {"computeType": "Float"},
        "sizeMapping": {
            "globalSplitU": 3, "globalAccumulation": 3, "workspaceSizePerElemC": 4, "staggerU": 32,
            "staggerStrideShift": 2, "workGroupMapping": 8, "workGroupMappingXCC": 1, "workGroupMappingXCCGroup": -1,
        },
    });
    let plan = launch(
        changes,
        &[
            ("kernel info0", 4),
            ("kernel info1", 4),
            ("numWG", 4),
            ("D", 8),
        ],
    )
    .unwrap();
    assert_eq!(words(&plan)[..3], [0x0220_0003, 0x1a01_0008, 24]);
    assert_eq!(plan.launches[0].grid, [24, 1, 1]);
    let workspace = &plan.buffers[plan.launches[0].arguments.pointers[0].1.buffer];
    assert_eq!(
        (&*workspace.name, workspace.contents.bytes.len()),
        ("the workspace", 24 * 32 * 16 * 4)
    );
}

#[test]
fn the_runtime_chooses_the_order_of_tiles_that_a_catalog_leaves_open() {
    let word = |mapping, dies| {
        let changes = json!({
            "kernelName": "kernel",
            "internalArgsSupport": {"version": 2, "wgm": true},
            "sizeMapping": {"workGroupMapping": mapping, "workGroupMappingXCC": dies, "workGroupMappingXCCGroup": -1},
        });
        words(&launch(changes, &[("kernel info1", 4)]).unwrap())[0]
    };
    assert_eq!([word(0, 1), word(-2, -1)], [0x1a01_0004, 0x0008_fffe]);
}

#[test]
fn a_source_kernel_gets_no_stagger_of_zero_although_it_declares_one() {
    let last_words = |stagger| {
        let changes = json!({
            "sizeMapping": {"sourceKernel": true, "staggerU": stagger},
            "problemType": {"highPrecisionAccumulate": true},
        });
        let signature = [[("", 8); 4].as_slice(), &[("", 4); 17]].concat();
        words(&launch(changes, &signature).unwrap()).split_off(21)
    };
    assert_eq!(last_words(32), [31, 1, 2, 2]);
    assert_eq!(last_words(0), [31, 2, 2]);
}

#[test]
fn a_source_kernel_of_rocblas_5_gets_offsets_without_pointer_arrays() {
    let changes = json!({"sizeMapping": {"sourceKernel": true, "staggerU": 32}});
    let signature = [[("", 8); 8].as_slice(), &[("", 2); 2], &[("", 4); 15]].concat();
    let words = words(&launch(changes, &signature).unwrap());
    assert_eq!(words[15..18], [0, 0x4200_4000, 37]);
}

#[test]
fn the_size_of_c_is_passed_only_where_the_offsets_are() {
    let count = |last| {
        let plan = launch(json!({}), &[("sizeC", 8), ("sizeA", 8), (last, 8)]);
        words(&plan.unwrap()).len()
    };
    assert_eq!([count("OffsetD"), count("sizeB")], [7, 5]);
}

#[test]
fn a_split_that_the_runtime_chooses_is_tried_with_and_without() {
    let changes = json!({"kernelName": "kernel", "sizeMapping": {"globalSplitU": -1, "globalAccumulation": 2}});
    let solution = solution(changes).unwrap();
    let splits: Vec<_> = (solution.cases(None, 0).unwrap().iter().map(|case| case.gsu)).collect();
    assert!(splits == [2, 1, 1] && solution.needs_helpers());
}

#[test]
fn a_group_has_its_arguments_in_device_memory() {
    let changes = json!({
        "kernelName": "kernel",
        "internalArgsSupport": {"version": 2, "useUniversalArgs": true},
        "problemType": {"groupedGemm": true},
    });
    let names = word_names([
        "Gemm info",
        "kernel info0",
        "kernel info1",
        "numWG",
        "SizesFree0",
        "SizesSum0",
    ]);
    let plan = launch(changes, &names).unwrap();
    assert_eq!(
        (&words(&plan)[..4], plan.launches[0].grid),
        (&[0x4000_0002, 1, 0, 9][..], [9, 1, 1])
    );
    let table = &plan.buffers[plan.launches[0].arguments.pointers[0].1.buffer];
    assert_eq!(words_of(&table.contents), [0, 8, 35, 31, 17, 5]);
}

#[test]
fn stream_k_shares_some_tiles_and_leaves_the_rest_whole() {
    let changes =
        |kind| json!({"kernelName": "kernel", "sizeMapping": {"streamK": kind, "globalSplitU": 0}});
    let names = word_names([
        "ItersPerTile",
        "TotalIters",
        "SKItersPerWG",
        "skGrid",
        "skTiles",
        "skExtraIters",
    ]);
    let plan = launch(changes(3), &names).unwrap();
    assert_eq!(
        (words(&plan), plan.launches[0].grid),
        (vec![4, 32, 6, 3, 5, 2], [3, 1, 1])
    );
    assert_eq!(
        words(&launch(changes(1), &names[..3]).unwrap()),
        [4, 32, 11]
    );
}

#[test]
fn a_persistent_kernel_gets_fewer_workgroups_than_tiles() {
    let changes = json!({"sizeMapping": {"persistentKernel": 4}});
    let names = [
        "MagicNumberProblemNumGroupTiles0",
        "MagicShiftProblemNumGroupTiles0",
        "GridNumWorkGroups0",
    ];
    let plan = launch(changes, &word_names(names)).unwrap();
    assert_eq!(
        (words(&plan), plan.launches[0].grid),
        (vec![1 << 31, 0, 3, 0], [3, 1, 2])
    );
}

#[test]
fn packed_int8_counts_k_and_strides_in_words() {
    let changes = json!({
        "problemType": {"aType": "Int8x4", "bType": "Int8x4", "cType": "Int32", "dType": "Int32"},
        "problemPredicate": {"type": "BoundSizeMultiple", "index": -1, "value": 2},
    });
    let plan = launch(changes.clone(), &[("SizesSum", 4), ("StridesA", 8)]).unwrap();
    assert_eq!(words(&plan), [26, 38, 38 * 26, 0]);
    let case = &solution(changes).unwrap().cases(None, 0).unwrap()[0];
    let plain = &case.inputs(0)[0][Operand::A];
    assert_eq!(
        plan.buffers[0].contents.bytes[4..8],
        [0, 1, 2, 3].map(|k| plain[1 + 38 * k])
    );
}

#[test]
fn predicates_may_fix_beta_and_make_c_and_d_one() {
    let predicates = json!([{"type": "BetaValue", "value": "1"}, {"type": "CEqualsD"}]);
    let changes = json!({"problemPredicate": {"type": "And", "value": predicates}});
    let plan = launch(changes, &[("Beta", 4), ("AddressD", 8), ("AddressC", 8)]).unwrap();
    let pointers = &plan.launches[0].arguments.pointers;
    assert_eq!(
        (words(&plan)[0], pointers[0].1),
        (0x3c00_3c00, pointers[1].1)
    );
}

#[test]
fn a_hand_written_kernel_gets_the_runtimes_order_and_not_that_of_its_metadata() {
    let changes = |name: &str| {
        json!({
            "kernelName": "kernel",
            "internalArgsSupport": {"version": 1, "useUniversalArgs": true, "wgm": true},
            "sizeMapping": {"CustomKernelName": name, "workGroupMapping": 8},
        })
    };
    let signature = [("SizesFree0", 4), ("Gemm info", 4)];
    assert_eq!(words(&launch(changes(""), &signature).unwrap()), [35, 1]);
    let custom = words(&launch(changes("kernel"), &signature).unwrap());
    assert_eq!(
        (&custom[..8], custom.len()),
        (&[1, 1, 8, 8, 35, 21, 2, 31][..], 26)
    );
    assert!(launch(changes("kernel"), &[("Novelty", 4)]).is_err());
}

#[test]
fn the_cases_cover_each_operand_present_and_absent() {
    let changes = json!({
        "kernelName": "kernel",
        "sizeMapping": {"activationFused": true},
        "problemType": {
            "computeType": "Float", "useBias": 1, "biasDataTypeWhiteList": ["Float", "Half"], "useE": true,
            "useScaleAB": "Vector", "useScaleCD": true, "useScaleAlphaVec": 1, "activationType": "Hipblaslt_all",
        },
    });
    let cases = solution(changes).unwrap().cases(None, 0).unwrap();
    let outline = |case: &Case| {
        let problem = case.first();
        (
            problem.layouts().count(),
            problem.bias.map(|bias| bias.element),
            problem.activation,
        )
    };
    let expected = [
        (11, Some(Element::F32), Activation::None),
        (5, None, Activation::None),
        (11, Some(Element::F16), Activation::Relu),
    ];
    assert_eq!(cases.iter().map(outline).collect::<Vec<_>>(), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn extreme_numbers_never_panic(
        numbers in prop::array::uniform8(prop::sample::select(EXTREMES)),
        kind in prop::sample::select(SIZE_PREDICATES),
    ) {
        let [gsu, accumulation, stagger, shift, mapping, index, first, second] = numbers;
        let predicates = [first, second].map(|value| json!({"type": kind, "index": index, "value": value}));
        let changes = json!({
            "sizeMapping": {
                "globalSplitU": gsu % 4, "globalAccumulation": accumulation & 3, "staggerU": stagger as u32,
                "staggerStrideShift": shift as u32, "workGroupMapping": mapping as i32, "workspaceSizePerElemC": 4,
            },
            "problemPredicate": {"type": "And", "value": predicates},
        });
        let _ = launch(changes, &[("OrigStaggerUIter", 4), ("MagicNumberWgmRemainder1", 4)]);
    }
}
