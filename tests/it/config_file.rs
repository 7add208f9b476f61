//! `.tl-lint.yaml`.

use crate::support::Project;
use crate::support::git::{BAD, GOOD, UNKNOWN_GLOBAL};

const REPEATED: &str = "GlobalParameters:\n  NumWarmups: 1\n  NumWarmups: 1\n";

fn with_config(config: &str) -> Project {
    let project = Project::new();
    project
        .write(".tl-lint.yaml", config)
        .write("a/bad.yaml", BAD)
        .write("b/bad.yaml", BAD);
    project
}

#[test]
fn every_key_of_version_1_is_still_read() {
    let project = Project::new();
    let sample = include_str!("../fixtures/version-1/tl-lint.yaml");
    project
        .version_5_checkout(".")
        .write(".tl-lint.yaml", sample);
    project.write(
        "baseline.yaml",
        include_str!("../fixtures/version-1/baseline.yaml"),
    );
    project
        .write("known_bugs.yaml", "version: 1\nskips: []\n")
        .write("exports.map", "{ global: *; };");
    for name in [
        "archive/a.yaml",
        "drafts/a.yaml",
        "tests/old.yaml",
        "waived.yaml",
    ] {
        project.write(name, BAD);
    }
    project
        .write("drafts/b.yaml", REPEATED)
        .write("tests/b.yaml", REPEATED)
        .commit();
    let ran = project.lint(&[]);
    assert_eq!(ran.paths(), ["drafts/a.yaml", "tests/b.yaml"]);
    assert_eq!(ran.fires(UNKNOWN_GLOBAL, &[])["severity"], "warning");
    assert_eq!(ran.fires("yaml/redundant-key", &[])["severity"], "error");
    assert_eq!(ran.json["summary"]["waived"], 2);

    let schema: serde_json::Value =
        serde_json::from_str(include_str!("../../schemas/tl-lint.schema.json")).unwrap();
    let manual = include_str!("../../docs/configuration.md");
    for key in schema["properties"].as_object().unwrap().keys() {
        assert!(
            manual.contains(&format!("`{key}`")),
            "the manual lacks {key}"
        );
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_and_a_suggestion() {
    for (config, words) in [
        (
            "version: 1\nexlude: [a]\n",
            &[".tl-lint.yaml:2", "did you mean `exclude`"][..],
        ),
        ("symbols:\n  alow: [a]\n", &[":2", "did you mean `allow`"]),
        (
            "waivers:\n- rule: yaml/\n  path: a\n",
            &[":3", "did you mean `paths`", "reason"],
        ),
        (
            "severity:\n  yaml/syntaks: off\n",
            &[":2", "did you mean `yaml/syntax`"],
        ),
        (
            "severity:\n  yaml/syntax: fatal\n",
            &[":2", "fatal", "warning"],
        ),
        ("exclude: a\n", &[":1", "array"]),
        ("exclude: ['a[']\n", &["a["]),
        ("gpu-targets: mi300\n", &[":1", "mi300"]),
        ("version: 2\nnovelty: 1\n", &["reads version 1"]),
        ("ignore: [\n", &[".tl-lint.yaml"]),
        ("ignore: []\nignore: []\n", &["duplicate"]),
        ("- a\n", &["object"]),
        ("baseline: nowhere.yaml\n", &["baseline nowhere.yaml"]),
    ] {
        with_config(config).run(&[]).refused(words);
    }
}

#[test]
fn a_tab_or_a_no_break_space_is_named_as_the_cause() {
    for (config, line, cause) in [
        ("exclude:\n\t- a\n", 2, "tab"),
        ("severity:\r\n  yaml/: off\r\n\tconfig/: off\r\n", 3, "tab"),
        ("exclude:\n-\ta\n", 2, "tab"),
        ("severity:\n\u{a0}\u{a0}config/: off\n", 2, "no-break space"),
        ("version: 1\ndialect:\u{a0}tensile\n", 2, "no-break space"),
        ("dialect:\u{a0}tensile\nversion: 1\n", 1, "no-break space"),
        ("exclude:\n-\u{a0}a\n", 2, "no-break space"),
        ("ignore: [config/\u{202f}]\n", 1, "no-break space (U+202F)"),
        ("\u{a0}\nversion: 1\n", 1, "no-break space"),
        ("version:\u{3000}1\n", 1, "U+3000"),
        // These are valid YAML, with a pattern that would match nothing.
        ("exclude: [a,\u{a0}b]\n", 1, "no-break space"),
        ("exclude:\n- a\u{a0}\n", 2, "no-break space"),
        ("exclude:\n- a\u{a0}# old\n", 2, "no-break space"),
    ] {
        let place = format!(".tl-lint.yaml:{line}: ");
        with_config(config).run(&[]).refused(&[&place, cause]);
    }
}

#[test]
fn a_tab_or_a_no_break_space_that_does_no_harm_is_not_blamed() {
    let harmless = "# Note\u{a0}: b\u{a0}\nexclude:\t[a,\n\t'x,\u{a0}y', c\u{a0}d]\t# so\nwaivers:\n\
                    - rule: config/\n  paths: [b]\n  reason: see\u{a0}above\u{a0}\n";
    with_config(harmless).lint(&[]).clean();
    let ran = with_config(&format!("{harmless}exlude: []\n")).run(&[]);
    ran.refused(&["did you mean `exclude`"]);
}

#[test]
fn an_exclusion_also_holds_for_a_named_file() {
    let project = with_config("exclude: [a]\n");
    assert_eq!(project.lint(&[]).paths(), ["b/bad.yaml"]);
    project.lint(&["a/bad.yaml"]).clean();
    assert_eq!(project.lint(&["--no-config"]).paths().len(), 2);
}

#[test]
fn the_nearest_config_governs_however_a_file_is_reached() {
    let project = Project::new();
    project.write("README", "").commit();
    project
        .write("a/.tl-lint.yaml", "ignore: [config/]\n")
        .write("a/deep/bad.yaml", BAD);
    project.write("b/bad.yaml", BAD).git(&["add", "-A"]);
    for arguments in [
        &[][..],
        &["a/deep", "b"],
        &["a/deep/bad.yaml", "b/bad.yaml"],
        &["--staged"],
    ] {
        let ran = project.lint(arguments);
        assert_eq!(ran.paths(), ["b/bad.yaml"], "{arguments:?}");
        assert_eq!(ran.json["summary"]["config_files"], 2);
    }
    project.lint(&["--config", "a/.tl-lint.yaml"]).clean();
}

#[test]
fn the_command_line_has_the_last_word() {
    let project = with_config("severity: {config/: off}\n");
    project.lint(&[]).clean();
    project
        .lint(&["--extend-select", UNKNOWN_GLOBAL])
        .fires(UNKNOWN_GLOBAL, &[]);
    project
        .lint(&["--select", "config/"])
        .fires(UNKNOWN_GLOBAL, &[]);
    with_config("severity: {config/: error}\n")
        .lint(&["--ignore", "config/"])
        .clean();
}

#[test]
fn an_override_turns_a_rule_on_for_its_paths_only() {
    let project = with_config("overrides:\n- paths: [a]\n  severity: {header/: warning}\n");
    project.write("a/x.yaml", GOOD).write("b/x.yaml", GOOD);
    let ran = project.lint(&["a/x.yaml", "b/x.yaml"]);
    assert_eq!((ran.paths(), ran.status), (vec!["a/x.yaml"], 0));
}

#[test]
fn a_waiver_is_stale_only_after_a_run_on_all_its_paths() {
    let project = with_config("waivers:\n- rule: config/\n  paths: [bad.yaml]\n  reason: old\n");
    project.lint(&[]).clean();
    project.write("a/bad.yaml", GOOD).lint(&["a"]).clean();
    project
        .write("b/bad.yaml", GOOD)
        .lint(&["--ignore", "config/"])
        .clean();
    assert_eq!(
        project.lint(&[]).fires("waiver/stale", &[".tl-lint.yaml"])["line"],
        2
    );
}
