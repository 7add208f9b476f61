//! The order and the length of the report for people, and `--statistics`.

use serde_json::json;

use crate::support::git::{BAD, GOOD, UNKNOWN_GLOBAL};
use crate::support::{Project, fixture};

const REPEATED: &str = "GlobalParameters:\n  NumWarmups: 1\n  NumWarmups: 1\n";
const TABLE: &str = "\
Findings  Rule                             Severity  Files  Fixable
       1  yaml/redundant-key               warning       1        1
       3  config/unknown-global-parameter  error         2
";
const DEEP: &str = "projects/hipblaslt/library/src/amd_detail/rocblaslt/src/Tensile/Logic/asm_full";

/// By path, the warning lies between the errors.
fn mixed() -> Project {
    let project = Project::new();
    project
        .write("a.yaml", format!("{BAD}  Unheard: 1\n"))
        .write("b.yaml", REPEATED)
        .write("c.yaml", BAD);
    project
}

fn headings(report: &str) -> Vec<&str> {
    let is_heading = |line: &&str| line.starts_with("error ") || line.starts_with("warning ");
    report.lines().filter(is_heading).collect()
}

#[test]
fn errors_come_last_and_then_the_table() {
    let report = mixed().run(&[]).stdout;
    let error = format!("error {UNKNOWN_GLOBAL}");
    let expected = ["warning yaml/redundant-key", &error, &error, &error];
    assert_eq!(headings(&report), expected);
    let (findings, closing) = report.split_once(TABLE).expect(&report);
    assert!(findings.contains("c.yaml") && headings(closing).is_empty());
    assert!(closing.ends_with("3 errors, 1 warning.\n"), "{report}");
}

#[test]
fn a_long_report_keeps_a_few_of_each_rule_and_counts_them_all() {
    let project = Project::new();
    for number in 0..60 {
        project.write(&format!("bad{number}.yaml"), BAD);
        project.write(&format!("repeated{number}.yaml"), REPEATED);
    }
    let report = project.run(&[]).stdout;
    assert_eq!(headings(&report).len(), 3 + 10);
    assert!(report.contains("Not shown: 50 errors and 57 warnings;"));
    assert!(
        report.contains(&format!("60  {UNKNOWN_GLOBAL}")),
        "{report}"
    );
}

#[test]
fn statistics_are_the_table_alone_with_the_usual_status() {
    let project = mixed();
    let ran = project.run(&["--statistics", "--also-write", "concise=all.txt"]);
    let expected = format!("{TABLE}\nChecked 3 configs: 3 errors, 1 warning.\n");
    assert_eq!((ran.stdout, ran.status), (expected, 1));
    assert!(project.read("all.txt").contains("c.yaml:3:3"));
    assert_eq!(project.run(&["--statistics", "b.yaml"]).status, 0);
    assert_eq!(
        project.run(&["--statistics", "--format=json"]).json[1],
        json!({"rule": UNKNOWN_GLOBAL, "severity": "error", "count": 3, "files": 2, "fixable": 0})
    );
    let ran = project.run(&["--statistics", "--format=sarif"]);
    ran.refused(&["--statistics", "--also-write"]);
}

#[test]
fn statistics_do_not_hide_what_was_not_checked() {
    let project = Project::new();
    project.write("a.yaml", GOOD).write(
        "b.yaml",
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
    );
    let ran = project.run(&["--statistics", "--require-complete"]);
    assert!(ran.stdout.starts_with("Not checked: "), "{}", ran.stdout);
    assert_eq!(ran.status, 2);
}

#[test]
fn the_statistics_of_combined_shards_are_those_of_one_run() {
    let project = mixed();
    project.run(&["--shard=1/2", "--statistics", "--also-write=json=1.out"]);
    project.run(&["--shard=2/2", "--format=json", "--output=2.out"]);
    let combined = project.run(&["combine", "1.out", "2.out", "--statistics"]);
    assert_eq!(combined.stdout, project.run(&["--statistics"]).stdout);
}

#[test]
fn a_long_path_comes_after_its_message() {
    let project = Project::new();
    let path = format!("{DEEP}/gfx942/Equality/a.yaml");
    let report = project.write(&path, "").run(&[]).stdout;
    let line = |start: &str| report.lines().find(|it| it.starts_with(start)).unwrap();
    assert!(!line("  × ").contains(DEEP), "{report}");
    assert_eq!(line("  │ "), format!("  │ in {path}"));
}

#[test]
fn a_long_name_is_cut_only_in_the_report_for_people() {
    let project = Project::new();
    let tail = "_SN_GRVWA8_GRVWB8_GSU1_LBSPPA128_LBSPPB128";
    let logic = std::fs::read_to_string(fixture("logic/good/gfx942/hhs_nn.yaml")).unwrap();
    let logic = logic.replace("MT64x64x32", &format!("MT64x64x32{tail}"));
    project.write("a.yaml", logic.replace("MacroTile0: 64", "MacroTile0: 32"));
    let message = |report: &str| {
        let mut lines = report.lines();
        lines
            .find(|it| it.contains("in solution 0 ("))
            .map(str::to_owned)
    };
    let short = message(&project.run(&[]).stdout).unwrap();
    assert!(
        short.contains("(Cijk_Ailk_Bljk_HHS…MT64x64x32…)"),
        "{short}"
    );
    let whole = message(&project.run(&["--format=concise"]).stdout).unwrap();
    assert!(whole.contains(tail), "{whole}");
}
