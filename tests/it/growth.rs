//! Reports and work that must not outgrow their input. `benches/growth.py` has the times.

use crate::support::Project;
use crate::support::git::{BAD, UNKNOWN_GLOBAL};
use crate::support::logic::{LogicFile, lint_text};

fn copies(count: usize, last_line: fn(usize) -> String) -> Project {
    let (project, text) = (Project::new(), LogicFile::classic().list_form());
    for number in 0..count {
        let path = format!("asm_full/aldebaran/n{number:02}.yaml");
        project.write(&path, format!("{text}{}", last_line(number)));
    }
    project
}

#[test]
fn each_file_of_one_table_has_one_collision() {
    let project = copies(30, |number| format!("# {number}\n"));
    let ran = project.lint(&[]);
    assert_eq!(ran.of_rule("logic/table-collision").len(), 30);
    let finding = ran.fires("logic/table-collision", &["n29.yaml", "up to 30 files"]);
    // A baseline counts each size once for each other file.
    assert_eq!(finding["count"], 2 * 29);
    let alone = project.lint(&["asm_full/aldebaran/n29.yaml"]);
    assert_eq!(alone.of_rule("logic/table-collision").len(), 1);
}

#[test]
fn many_twins_each_meet_only_the_first() {
    let ran = copies(30, |_| String::new()).lint(&[]);
    assert_eq!(ran.of_rule("file/twin").len(), 2 * 29);
    ran.quiet("logic/table-collision");
}

#[test]
fn a_waiver_is_found_by_any_form_of_pattern() {
    let project = Project::new();
    project.write("a/b/c.yaml", BAD);
    for (pattern, is_covered) in [
        (".", true),
        ("b", true),
        ("a/b/", true),
        ("/a/b/c.yaml", true),
        ("a/*/c.yaml", true),
        ("**/b/*.yaml", true),
        ("{a/b,x}/c.yaml", true),
        ("*.yaml", true),
        ("b/c.yaml", false),
        ("x/*/c.yaml", false),
    ] {
        let waiver =
            format!("{{rule: config/, paths: ['{pattern}'], subject: Bogus, reason: why}}");
        project.write(
            ".tl-lint.yaml",
            format!("version: 1\nwaivers: [{waiver}]\n"),
        );
        let ran = project.lint(&[]);
        assert_eq!(
            ran.of_rule(UNKNOWN_GLOBAL).is_empty(),
            is_covered,
            "{pattern}"
        );
    }
}

#[test]
fn a_huge_number_of_jobs_is_cut_down() {
    let project = Project::new();
    project.write("a.yaml", BAD);
    project.lint(&["-j", "100000"]).fires(UNKNOWN_GLOBAL, &[]);
}

#[test]
fn logic_with_millions_of_different_values_is_refused() {
    let values = String::from_iter((0..2_000_001).map(|it| format!("{it},")));
    let text = format!("- {{MinimumRequiredVersion: 4.33.0}}\n- {{a: [{values}0]}}\n");
    lint_text(text).fires("file/over-limit", &["2000000 different"]);
}

#[test]
fn a_long_chain_of_plugins_is_checked_up_to_a_limit() {
    let graph = |count: usize| {
        let mut text = "rule cc\n  command = clang $flags\nbuild p0.so: cc\n".to_owned();
        for number in 1..=count {
            let before = format!("p{}.so", number - 1);
            text += &format!("build p{number}.so: cc | {before}\n  flags = -fplugin={before}\n");
        }
        let project = Project::new();
        project.write("build.ninja", text);
        project.lint(&[])
    };
    assert_eq!(graph(50).clean().json["not_checked"], serde_json::json!([]));
    graph(500).not_checked("ninja/unordered-plugin");
}
