//! Malformed values that the 2024 TensileLite never reads are warnings. Where it reads them, errors.

use crate::support::logic::{LogicFile, lint_text};

const SMALL: &str = "128, 128, 1, 64";
const LARGE: &str = "256, 256, 1, 64";

#[track_caller]
fn assert_status(text: &str, rule: &str, status: i32) {
    let ran = lint_text(text);
    ran.fires(rule, &[]);
    assert_eq!(ran.status, status, "{text}");
}

#[test]
fn a_value_that_the_generator_replaces() {
    let (mistyped, unusable) = ("logic/misleading-type", "logic/unusable-value");
    for (entries, rule, status) in [
        ("StreamK: 0; StreamKAtomic: [1]", mistyped, 0),
        ("StreamK: 3; StreamKAtomic: [1]", mistyped, 1),
        ("StaggerU: 0; StaggerUStride: auto", mistyped, 0),
        ("StaggerU: 8; StaggerUStride: auto", mistyped, 1),
        ("StaggerU: 0; StaggerUStride: null", unusable, 0),
        ("StaggerU: 8; StaggerUStride: null", unusable, 1),
        ("_GlobalAccumulation: true", mistyped, 0),
        ("InternalSupportParams: auto", unusable, 0),
        ("InternalSupportParams: null", unusable, 1),
        ("NoReject: [false]", mistyped, 0),
        ("MIArchVgpr: auto", mistyped, 1),
        ("MatrixInstBM: 0", "logic/matrix-instruction", 0),
        ("MIInputPerThreadMetadata: 1", "logic/matrix-instruction", 0),
        ("MIInputPerThread: 1", "logic/matrix-instruction", 1),
        (
            "MIInputPerThread: 3; MIInputPerThreadA: 4; LocalReadVectorWidth: 4",
            "logic/matrix-instruction",
            0,
        ),
        (
            "MIInputPerThread: 2; MIInputPerThreadA: 4; LocalReadVectorWidth: 4",
            "logic/matrix-instruction",
            1,
        ),
    ] {
        let file = LogicFile::lite_2024().solution(1, entries);
        assert_status(&file.list_form(), rule, status);
    }
    let classic = LogicFile::classic().solution(1, "_GlobalAccumulation: true");
    assert_status(&classic.list_form(), mistyped, 1);
}

#[test]
fn a_macro_tile_that_alone_was_edited() {
    let file = LogicFile::lite_2024().solutions("SubGroup1: 32; ThreadTile1: 2");
    for (entries, status) in [("MacroTile1: 0", 0), ("MIWaveTile: [2, 4]", 1)] {
        let text = file.clone().solution(1, entries).list_form();
        assert_status(&text, "logic/derived-value", status);
    }
}

#[test]
fn a_switch_of_the_problem_type_with_no_value() {
    let text = |entry| {
        let text = LogicFile::lite_2024().problem(entry).list_form();
        text.replace("{OperationType", &format!("{{{entry}, OperationType"))
    };
    assert_status(&text("StochasticRounding: null"), "logic/invalid-value", 0);
    assert_status(&text("UseBeta: null"), "logic/invalid-problem-type", 1);
}

#[test]
fn no_activation_in_another_case() {
    let text = |entries| LogicFile::lite_2024().problem(entries).list_form();
    let off = text("Activation: false; ActivationType: NONE");
    assert_status(&off, "logic/invalid-value", 0);
    for entries in [
        "Activation: true; ActivationType: ALL",
        "Activation: false; ActivationType: non",
    ] {
        assert_status(&text(entries), "logic/invalid-problem-type", 1);
    }
}

#[test]
fn a_switch_in_a_solutions_problem_type_that_the_generator_turns_off() {
    let rule = "logic/problem-type-mismatch";
    let with = |entry| {
        let text = LogicFile::lite_2024().list_form();
        lint_text(text.replace("{OperationType", &format!("{{{entry}, OperationType")))
    };
    with("UseE: true").quiet(rule);
    with("UseBeta: false").fires(rule, &["`UseBeta`"]);
}

#[test]
fn the_schedule_and_the_unread_parts_of_a_row() {
    let nameless = |file: LogicFile| file.with(|it| it.schedule = "null").list_form();
    assert_status(&nameless(LogicFile::lite_2024()), "logic/shape", 0);
    assert_status(&nameless(LogicFile::version_5()), "logic/shape", 1);

    let rows = |size| {
        LogicFile::lite_2024()
            .rows(&[(SMALL, 0), (size, 1)])
            .list_form()
    };
    assert_status(
        &rows("256, 256, 1, 64, 256, 256, auto, 64"),
        "logic/shape",
        0,
    );
    assert_status(&rows("256, 256, auto, 64"), "logic/shape", 1);
    let text = rows(LARGE);
    let choice = text
        .lines()
        .rfind(|it| it.starts_with("    - [1, "))
        .unwrap();
    let speedless = text.replace(choice, "    - [1]");
    assert_status(&speedless, "logic/shape", 0);
    assert_status(
        &speedless.replace("GridBased", "Equality"),
        "logic/shape",
        1,
    );
    assert_status(&text.replace(choice, "    - [2]"), "logic/shape", 1);
    assert_status(&text.replace(choice, "    - [true, 0.0]"), "logic/shape", 0);
    assert_status(&text.replace("DeviceEfficiency", "[1]"), "logic/shape", 1);
}

#[test]
fn a_row_that_counts_from_the_end() {
    let rule = "logic/row-out-of-range";
    let text = |file: LogicFile, index| file.rows(&[(SMALL, 0), (LARGE, index)]).list_form();
    assert_status(&text(LogicFile::lite_2024(), -1), rule, 0);
    // Nothing leads to the last solution then.
    assert_status(&text(LogicFile::lite_2024(), -2), rule, 1);
    assert_status(&text(LogicFile::lite_2024(), -3), rule, 1);
    assert_status(&text(LogicFile::classic(), -1), rule, 1);
}
