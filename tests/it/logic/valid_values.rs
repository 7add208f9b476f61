//! Single values that the build cannot use, or that no config could ask for.

use crate::support::logic::{LogicFile, lint_text};
use crate::support::{Project, Ran};

const OLD: &[&str] = &["--dialect", "tensilelite-2024"];
/// What a generator adds to the fixture's problem type.
const GENERATED: &str = "ComplexConjugateA: false; ComplexConjugateB: false; TotalIndices: 4; NumIndicesC: 3; \
    IndicesFree: [0, 1]; IndicesBatch: [2]; IndicesSummation: [3]";

fn lite(entries: &str) -> Ran {
    LogicFile::lite_2024().solution(1, entries).lint(OLD)
}

fn edited(file: &LogicFile, old: &str, new: &str) -> Ran {
    let text = file.list_form();
    assert!(text.contains(old), "{old}");
    lint_text(text.replacen(old, new, 1))
}

#[test]
fn a_value_that_stops_the_build_is_one_error() {
    lite("VectorWidthA: 0").shows(
        "logic/unusable-value",
        &["`VectorWidthA` is `0`", "divides", "WGM2"],
    );
    for (entries, words) in [
        ("DepthU: 0", "divides by it"),
        ("DepthU: 32.0", "an integer"),
        ("InnerUnroll: -1", "must be positive"),
        ("GlobalSplitU: ~", "`GlobalSplitU` has no value"),
        ("LdsPadA: ''", "needs a number"),
        ("StorePriorityOpt: null", "when it sorts"),
        ("GlobalSplitUAlgorithm: 0", "when it sorts"),
        ("CustomKernelName: null", "must be a name"),
        ("LdsPadB: -2", "negative"),
        ("ThreadTile: [4]", "two numbers"),
        ("SolutionIndex: null", "an integer"),
        ("InternalSupportParams: null", "a mapping"),
        ("InternalSupportParams: {SupportUserGSU: 1}", "write `true`"),
        (
            "InternalSupportParams: {UseUniversalArgs: ture}",
            "is a boolean",
        ),
        (
            "InternalSupportParams: {KernArgsVersion: true}",
            "is an integer",
        ),
        ("ActivationFused: 1", "write `true`"),
        ("StaggerU: 32.0", "write `32`"),
        ("StaggerU: -1", "not negative"),
        ("WorkGroupMapping: true", "write `1`"),
        ("KernelLanguage: Assembl", "write `Assembly`"),
        (
            "AssertFree0ElementMultipel: 1",
            "write `AssertFree0ElementMultiple`",
        ),
        ("MIWaveTile: [2]", "two positive numbers"),
        ("MIInputPerThread: null", "a positive number"),
    ] {
        let ran = lite(entries);
        ran.fires("logic/unusable-value", &[words]);
        assert_eq!((ran.findings().len(), ran.status), (1, 1), "{entries}");
    }
    lite("VectorWidthA: -1; LdsPadA: -1; StaggerU: 0; LSCA: null; ElementMultiple: 1")
        .quiet("logic/unusable-value");
    lite("StorePriorityOpt: 0; DirectToVgprSparseMetadata: null").quiet("logic/unusable-value");
    lite("InternalSupportParams: {KernArgsVersion: 1, SupportUserGSU: false, Unread: 7}")
        .quiet("logic/unusable-value");
    // The type's rule has said it already.
    lite("DepthU: deep")
        .quiet("logic/unusable-value")
        .fires("logic/misleading-type", &["DepthU"]);
}

#[test]
fn a_problem_type_reaches_the_catalog_in_the_types_that_it_is_written_in() {
    let (right, wrong) = (
        "HighPrecisionAccumulate: true",
        "HighPrecisionAccumulate: 1",
    );
    let text = LogicFile::lite_2024().list_form();
    let lint = |text: String| Project::new().write("logic.yaml", text).lint(OLD);
    let everywhere = lint(text.replace(right, wrong));
    everywhere.fires("logic/invalid-problem-type", &["write `true`"]);
    everywhere.fires("logic/unusable-value", &["in `ProblemType` is `1`"]);
    lint(text.replacen(right, wrong, 1)).quiet("logic/unusable-value");
    let in_copy =
        |entry| lint(text.replace("ProblemType: {", &format!("ProblemType: {{{entry}, ")));
    in_copy("ActivationNoGuard: 0").fires("logic/unusable-value", &["write `false`"]);
    in_copy("ActivationNoGuard: 1").quiet("logic/unusable-value");
    // The build makes booleans of the transposes, and takes `UseBeta` from the solutions.
    let converted = LogicFile::classic().problem("TransposeA: 0; UseBeta: 1");
    converted.lint(&[]).quiet("logic/invalid-problem-type");
    lite("PreloadKernArgs: 1; SourceSwap: 0").quiet("logic/unusable-value");
}

#[test]
fn each_generator_has_divisors_of_its_own() {
    let classic = |entries| LogicFile::classic().solution(1, entries).lint(&[]);
    classic("GlobalSplitU: 0").fires("logic/unusable-value", &["divides"]);
    classic("AssertStrideAEqual: null").fires("logic/unusable-value", &["a mapping"]);
    classic("KernelLanguage: Sorce").fires("logic/unusable-value", &["write `Source`"]);
    classic("DepthU: -1; AssertMinApproxSize: 3; MACInstruction: MAC").clean();
    lite("GlobalSplitU: 0; StreamK: 3").clean();
    lite("MatrixInstruction: []; EnableMatrixInstruction: false; GlobalReadVectorWidthA: 0")
        .clean();
}

#[test]
fn a_matrix_instruction_needs_its_tile() {
    for key in ["MIBlock", "MIWaveTile", "MIWaveGroup", "MIInputPerThread"] {
        LogicFile::lite_2024()
            .without(1, key)
            .lint(OLD)
            .fires("logic/missing-key", &[key]);
        // Classic Tensile derives them from the work group.
        LogicFile::classic().without(1, key).lint(&[]).clean();
    }
}

#[test]
fn a_value_outside_its_list_is_a_warning_unless_it_is_derived() {
    let ran = lite("GlobalSplitUAlgorithm: MultiBuffer");
    ran.shows("logic/invalid-value", &["`MultiBuffer`", "MultipleBuffer,"]);
    assert_eq!(ran.status, 0);
    lite("ScheduleIterAlg: 9").fires("logic/invalid-value", &["0..3"]);
    lite("StaggerUStride: 0; LdsBlockSizePerPadA: 1408; LdsPadA: 24; AssertSummationElementMultiple: 32").quiet("logic/invalid-value");
    let shared = LogicFile::version_5()
        .solutions("StaggerU: 3")
        .mapping_form();
    lint_text(shared).fires("logic/invalid-value", &["in `DefaultSolution`"]);
}

#[test]
fn version_5_stops_at_a_retired_or_misspelt_policy() {
    let lint = |entries| LogicFile::version_5().solution(1, entries).lint(&[]);
    lint("StreamK: 2").fires("logic/unusable-value", &["`StreamK` is `2`"]);
    lint("TileProcessingStrategy: Streamk").fires("logic/unusable-value", &["write `StreamK`"]);
    lint("StreamK: 3; GlobalSplitU: 0").clean();
    lite("StreamK: 2").clean();
}

#[test]
fn the_problem_type_is_held_to_its_values() {
    let lint = |entries| LogicFile::version_5().problem(entries).lint(&[]);
    for (entries, words) in [
        (
            "Activation: true; ActivationType: hipblaslt-all",
            "write `hipblaslt_all`",
        ),
        ("UseScaleAlphaVec: 4", "`UseScaleAlphaVec` is `4`"),
        ("FusedA2A: GemmA2a", "write `GemmA2A`"),
        ("UseBias: 1; BiasDataTypeList: 4", "must be a list"),
        ("OperationType: GEM", "write `GEMM`"),
    ] {
        lint(entries).fires("logic/invalid-problem-type", &[words]);
    }
    lint("Activation: true; ActivationType: hipblaslt_all; UseScaleAlphaVec: 5").clean();
    lint("UseScaleAB: Vectr").fires("logic/invalid-value", &["write `Vector`"]);
    let classic = |entries| LogicFile::classic().problem(entries).lint(&[]);
    classic("MirrorDimsA: null").fires("logic/invalid-problem-type", &["must be a list"]);
    classic("UseBeta: null").fires("logic/invalid-problem-type", &["has no value"]);
}

#[test]
fn null_for_a_switch_that_is_only_tested_is_a_warning() {
    let ran = LogicFile::lite_2024()
        .problem("NumIndicesLD: null")
        .lint(OLD);
    ran.fires("logic/invalid-value", &["`NumIndicesLD` has no value"]);
    assert_eq!(ran.status, 0);
}

#[test]
fn the_catalog_is_written_from_the_stored_indices() {
    let file = LogicFile::classic().problem(GENERATED);
    file.lint(&[]).clean();
    edited(&file, "  TotalIndices: 4\n", "")
        .fires("logic/invalid-problem-type", &["has no `TotalIndices`"]);
    edited(&file, "  ComplexConjugateB: false\n", "")
        .fires("logic/invalid-problem-type", &["ComplexConjugateB"]);
    edited(&file, "IndicesSummation: [3]", "IndicesSummation: [2]")
        .fires("logic/invalid-problem-type", &["makes it [3]"]);
}

#[test]
fn the_2024_build_compares_even_unused_details() {
    let file = LogicFile::lite_2024().problem("DataTypeE: 7");
    file.lint(OLD)
        .fires("logic/problem-type-mismatch", &["`DataTypeE` (H, not B)"]);
    file.lint(&[]).quiet("logic/problem-type-mismatch");
    LogicFile::lite_2024()
        .problem("Activation: true; ActivationType: all")
        .lint(OLD)
        .fires(
            "logic/problem-type-mismatch",
            &["`ActivationType` (none, not all)"],
        );
}

#[test]
fn the_index_order_must_be_there_and_be_the_usual_one() {
    let file = LogicFile::lite_2024();
    edited(&file, "- [2, 3, 0, 1]", "- null").fires("logic/shape", &["index order belongs here"]);
    edited(&file, "- [2, 3, 0, 1]", "- [0, 1, 2, 3]").fires("logic/shape", &["not `[2, 3, 0, 1]`"]);
    let free = file.with(|file| file.tail = &["null", "null", "DeviceEfficiency", "FreeSize"]);
    edited(&free, "- [2, 3, 0, 1]", "- null").clean();
    let mapping = LogicFile::version_5().mapping_form();
    lint_text(mapping.replace("IndexOrder: [2, 3, 0, 1]\n", ""))
        .fires("logic/shape", &["no `IndexOrder`"]);
}

#[test]
fn null_for_the_rows_stops_the_build() {
    let empty = LogicFile::lite_2024().rows(&[]);
    assert_eq!(empty.lint(&[]).status, 0);
    let ran = edited(&empty, "- []\n", "- null\n");
    ran.fires("logic/empty-table", &[]);
    assert_eq!(ran.status, 1);
}

#[test]
fn the_runtime_must_know_the_library_type_and_the_metric() {
    let file = LogicFile::lite_2024();
    edited(&file, "GridBased", "Gridbased").shows(
        "logic/unknown-library-type",
        &["`Gridbased`", "write `GridBased`"],
    );
    edited(&file, "GridBased", "Nearest").fires("logic/unknown-library-type", &["Equality"]);
    edited(&file, "DeviceEfficiency", "DeviceEfficency")
        .fires("logic/unknown-library-type", &["metric"]);
    edited(&file, "DeviceEfficiency", "3").fires("logic/unknown-library-type", &["metric `3`"]);
    edited(&file, "GridBased", "Euclidean").quiet("logic/unknown-library-type");
    LogicFile::classic()
        .with(|file| file.tail = &["null", "null", "CUEfficiency", "null", "Equalty"])
        .lint(&[])
        .fires("logic/unknown-library-type", &["write `Equality`"]);
}
