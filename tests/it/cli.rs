//! Arguments, exit status, `rules` and `explain`.

use crate::support::{Project, Ran};

#[test]
fn a_path_that_does_not_exist_is_refused() {
    Project::new().run(&["nowhere"]).refused(&["nowhere"]);
}

#[test]
fn a_folder_with_nothing_of_ours_is_no_pass() {
    let project = Project::new();
    project.write("ci.yml", "on: push\n");
    project.run(&[]).refused(&["nothing to check"]);
}

#[test]
fn a_named_file_that_is_not_ours_is_passed_over() {
    let project = Project::new();
    project.write("gtest.yaml", "Tests:\n- sizes: *undefined\n");
    project.lint(&["gtest.yaml"]).clean();
}

#[test]
fn an_unknown_rule_is_refused_with_a_suggestion() {
    Project::new()
        .run(&["--ignore", "yaml/syntaks"])
        .refused(&["did you mean `yaml/syntax`"]);
}

#[test]
fn a_malformed_target_is_refused_by_name() {
    Project::new()
        .run(&["--architecture", "gfx942;mi300"])
        .refused(&["mi300"]);
}

#[test]
fn rules_lists_what_explain_explains() {
    let project = Project::new();
    assert!(
        project
            .run(&["rules"])
            .stdout
            .contains("yaml/duplicate-key")
    );
    assert!(
        project
            .run(&["explain", "yaml/duplicate-key"])
            .stdout
            .contains("## Why it matters")
    );
}

#[test]
fn the_help_of_a_command_lists_only_the_options_that_it_uses() {
    let project = Project::new();
    for (command, listed, hidden) in [
        ("rules", "--output", "--gpu-targets --strict --select sarif"),
        ("completions", "--output", "--format --config --jobs"),
        ("diff", "--gpu-targets markdown", "--baseline --shard junit"),
        ("files", "--overlay json", "--tensile --ignore markdown"),
        ("schema", "--tensile --dialect", "--format --gpu-targets"),
        ("combine", "--strict --also-write sarif", "--ignore --shard"),
        ("emulate", "--baseline --select", "--shard --overlay"),
        (
            "init",
            "--gpu-targets --select",
            "--format --output --baseline",
        ),
        ("which", "--gpu-targets concise", "--baseline --shard sarif"),
        ("merge", "--tensile --strict", "--format --output --shard"),
        ("run", "--shard --baseline junit", "--tensile --known-bugs"),
    ] {
        for line in [[command, "-h"], [command, "--help"], ["help", command]] {
            let help = project.run(&line).stdout;
            assert!(listed.split(' ').all(|it| help.contains(it)), "{help}");
            assert!(!hidden.split(' ').any(|it| help.contains(it)), "{help}");
        }
    }
}

#[test]
fn a_shared_option_works_on_either_side_of_a_command_whose_help_lacks_it() {
    let project = Project::new();
    for line in [
        ["rules", "--strict", "--format=json"],
        ["--format=json", "--strict", "rules"],
    ] {
        assert!(project.run(&line).json.is_array(), "{line:?}");
    }
}

#[test]
fn the_list_of_rules_fits_the_terminal_with_one_line_for_each() {
    let project = Project::new();
    let whole = project.run(&["rules", "--format", "concise"]).stdout;
    assert!(whole.lines().all(|line| line.ends_with('.')), "{whole}");
    for width in [60, 80, 120] {
        let mut command = project.command();
        let cut = Ran::of(command.env("COLUMNS", width.to_string()).arg("rules")).stdout;
        assert_eq!(cut.lines().count(), whole.lines().count());
        for (cut, whole) in cut.lines().zip(whole.lines()) {
            assert!(cut.chars().count() <= width, "{cut}");
            assert!(whole.starts_with(cut.trim_end_matches('…')), "{cut}");
            assert_eq!(cut == whole, whole.chars().count() <= width, "{cut}");
        }
    }
}
