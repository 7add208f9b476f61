//! The types of values, and the spelling of keys.

use crate::support::Project;
use crate::support::logic::{LogicFile, PLAIN_PATH};

#[test]
fn a_wrong_type_is_one_finding_for_its_key_and_is_fixed_in_place() {
    let project = Project::new();
    let spoilt = LogicFile::version_5()
        .solutions("SourceSwap: 0")
        .problem("TransposeA: 0")
        .list_form();
    let ran = project
        .write(PLAIN_PATH, spoilt.replace('\n', "\r\n"))
        .lint(&[]);
    assert_eq!(
        ran.shows(
            "logic/wrong-type",
            &[
                "`SourceSwap` is `0`, an integer",
                "a boolean is due",
                "write `false`"
            ]
        )["count"],
        2
    );
    assert_eq!(ran.findings().len(), 2);
    project.lint(&["--fix"]).quiet("logic/wrong-type");
    assert_eq!(
        project.read(PLAIN_PATH),
        LogicFile::version_5().list_form().replace('\n', "\r\n")
    );
}

#[test]
fn what_only_version_5_rejects_is_one_warning_and_is_never_fixed() {
    let project = Project::new();
    let text = LogicFile::lite_2024()
        .solutions("SourceSwap: 1")
        .problem("TransposeA: 0")
        .list_form();
    let ran = project.write(PLAIN_PATH, &text).lint(&["--fix"]);
    ran.shows("logic/rejected-today", &["SourceSwap", "--dialect"]);
    assert_eq!(
        (ran.findings().len(), ran.status, project.read(PLAIN_PATH)),
        (1, 0, text)
    );
    project.lint(&["--dialect", "tensilelite-2024"]).clean();
    project
        .lint(&["--dialect", "tensilelite"])
        .fires("logic/wrong-type", &["SourceSwap"]);
    LogicFile::lite_2024()
        .solutions("SourceSwap: 1; MaxVgprNumber: 256")
        .lint(&[])
        .quiet("logic/rejected-today");
}

#[test]
fn a_type_that_changes_the_meaning_is_reported_in_every_dialect() {
    for file in [
        LogicFile::classic,
        LogicFile::lite_2024,
        LogicFile::version_5,
    ] {
        file()
            .solution(1, "_GlobalAccumulation: true")
            .lint(&[])
            .fires("logic/misleading-type", &["_GlobalAccumulation"]);
        file()
            .solution(0, "_GlobalAccumulation: false")
            .solution(1, "_GlobalAccumulation: MultipleBuffer")
            .lint(&[])
            .quiet("logic/misleading-type");
    }
    LogicFile::classic()
        .solution(1, "_GlobalAccumulation: true")
        .lint(&[])
        .shows("logic/misleading-type", &["_GlobalAccumulation"]);
    LogicFile::classic()
        .problem("ComplexConjugateA: False,")
        .lint(&[])
        .fires("logic/misleading-type", &["`False,`, a string"]);
    LogicFile::classic()
        .problem("UseBeta: True,")
        .solutions("SourceSwap: 1")
        .lint(&[])
        .quiet("logic/misleading-type");
}

#[test]
fn quotes_make_a_string_only_for_the_classic_loader() {
    LogicFile::classic()
        .solution(1, "SourceSwap: 'false'")
        .lint(&[])
        .fires("logic/misleading-type", &["SourceSwap"]);
    LogicFile::version_5()
        .solution(1, "SourceSwap: 'false'")
        .lint(&[])
        .clean();
}

#[test]
fn a_misspelt_parameter_is_reported_in_new_files() {
    let file = LogicFile::version_5().solution(1, "StagerU: 0; HalfPLRC: true; AssertLongGone: 1");
    let ran = file.lint(&[PLAIN_PATH]);
    ran.shows("logic/misspelt-key", &["`StagerU`", "write `StaggerU`"]);
    assert_eq!(ran.findings().len(), 1);
    file.lint(&[]).quiet("logic/misspelt-key");
    file.lint(&["--select", "logic/unknown-key"])
        .shows("logic/unknown-key", &["AssertLongGone"]);
    LogicFile::version_5()
        .lint(&["--select", "logic/unknown-key"])
        .quiet("logic/unknown-key");
}
