//! `tl-lint init`.

use serde_json::Value;

use crate::support::git::{BAD, GOOD, UNKNOWN_GLOBAL};
use crate::support::{Project, Ran};

const CONFIG: &str = ".tl-lint.yaml";
const BASELINE: &str = ".tl-lint-baseline.yaml";

fn with_an_old_fault() -> Project {
    let project = Project::new();
    project.write("sub/old.yaml", BAD).commit();
    project
}

#[track_caller]
fn init(project: &Project, options: &[&str]) -> String {
    let ran = Ran::of(project.command().arg("init").args(options));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stdout
}

/// The printed block whose comment has `words`, as YAML.
fn block(printed: &str, words: &str) -> Value {
    let block = printed.split("\n\n").find(|it| it.contains(words));
    serde_yaml::from_str(block.unwrap()).unwrap()
}

/// Runs a printed line that starts with `tl-lint`.
fn run_line(project: &Project, line: &Value) -> Ran {
    let words = line.as_str().unwrap().strip_prefix("tl-lint ").unwrap();
    project.run(&Vec::from_iter(words.split(' ')))
}

#[test]
fn old_faults_pass_and_the_printed_hook_and_workflow_stop_a_new_one() {
    let project = with_an_old_fault();
    assert_eq!(project.run(&[]).status, 1);
    let printed = init(&project, &[]);
    assert_eq!(project.lint(&[]).clean().json["summary"]["waived"], 1);
    let hook = &block(&printed, "The commit hook")["repos"][0]["hooks"][0];
    let wheel = format!("tl-lint=={}", env!("CARGO_PKG_VERSION"));
    assert_eq!(hook["additional_dependencies"][0], wheel);
    let check = &block(&printed, "The CI check")["jobs"]["lint"]["steps"][2]["run"];
    assert!(printed.contains("\"tl-lint merge %O %A %B %P\""));
    for (text, status) in [(GOOD, 0), (BAD, 1)] {
        project.write("new.yaml", text).git(&["add", "-A"]);
        assert_eq!(run_line(&project, &hook["entry"]).status, status);
        assert_eq!(run_line(project.commit(), check).status, status);
    }
}

#[test]
fn it_writes_at_the_top_of_the_repository_from_any_folder() {
    let project = with_an_old_fault();
    project.write("elsewhere/good.yaml", GOOD);
    let mut command = project.command();
    let ran = Ran::of(command.current_dir(project.path("elsewhere")).arg("init"));
    assert!(ran.stdout.contains("Wrote ../.tl-lint.yaml."), "{ran:?}");
    assert!(project.read(BASELINE).contains("\"sub/old.yaml\""));
    project.lint(&[]).clean();
}

#[test]
fn a_second_run_changes_nothing_and_accepts_no_new_fault() {
    let project = with_an_old_fault();
    init(&project, &[]);
    let files = || [CONFIG, BASELINE].map(|it| project.read(it));
    let before = files();
    project.write("new.yaml", BAD);
    assert!(init(&project, &[]).contains("Kept .tl-lint-baseline.yaml."));
    let ran = project.run(&["init", "--output", CONFIG]);
    ran.refused(&["holds settings of tl-lint"]);
    let ran = project.run(&["init", "--gpu-targets=gfx942"]);
    ran.refused(&["overwrites nothing", "`gpu-targets`"]);
    assert_eq!(files(), before);
    assert_eq!(project.lint(&[]).paths(), ["new.yaml"]);
}

#[test]
fn a_config_that_exists_is_obeyed_and_told_what_it_lacks() {
    let project = with_an_old_fault();
    project
        .write(CONFIG, "exclude: [drafts]\n")
        .write("drafts/a.yaml", BAD)
        .write("sub/.tl-lint.yaml", "version: 1\n");
    let printed = init(&project, &[]);
    assert_eq!(project.read(CONFIG), "exclude: [drafts]\n");
    assert!(!project.read(BASELINE).contains("drafts"));
    for (config, name) in [
        (CONFIG, BASELINE),
        ("sub/.tl-lint.yaml", "../.tl-lint-baseline.yaml"),
    ] {
        assert!(printed.contains(&format!("add `baseline: {name}` to {config}.")));
        project.write(
            config,
            project.read(config) + &format!("baseline: {name}\n"),
        );
    }
    project.lint(&[]).clean();
}

#[test]
fn the_baseline_goes_where_the_config_says_but_not_out_of_the_repository() {
    let project = with_an_old_fault();
    project.write(CONFIG, "baseline: ../accepted.yaml\n");
    project.run(&["init"]).refused(&["outside the repository"]);
    project.write(CONFIG, "baseline: sub/accepted.yaml\n");
    init(&project, &[]);
    project.lint(&[]).clean();
    assert!(!project.path(BASELINE).exists());
}

#[test]
fn options_become_keys_of_the_config() {
    let project = with_an_old_fault();
    project.write("bugs.yaml", "version: 1\nskips: []\n");
    let options = [
        "--gpu-targets=gfx942;gfx950",
        "--dialect=tensilelite",
        "--known-bugs=bugs.yaml",
        "--ignore",
        UNKNOWN_GLOBAL,
    ];
    init(&project, &options);
    let config: Value = serde_yaml::from_str(&project.read(CONFIG)).unwrap();
    assert_eq!(config["gpu-targets"][0], "gfx942;gfx950");
    assert_eq!(config["dialect"], "tensilelite");
    assert_eq!(config["known-bugs"], "bugs.yaml");
    assert_eq!(project.lint(&[]).clean().json["summary"]["waived"], 0);
}

#[test]
fn the_workflow_requires_a_complete_run_only_where_that_can_pass() {
    let project = with_an_old_fault();
    let check = |printed: &str| block(printed, "The CI check")["jobs"].to_string();
    assert!(check(&init(&project, &[])).contains("--require-complete"));
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    let printed = init(project.write("large.yaml", pointer), &[]);
    assert!(printed.contains("Not checked: ") && !check(&printed).contains("--require-complete"));
}

#[test]
fn a_failure_leaves_no_file_behind_and_none_changed() {
    let project = with_an_old_fault();
    let ran = project.run(&["init", "--gpu-targets=mi300"]);
    ran.refused(&["mi300"]);
    project.write(BASELINE, "notes: mine\n");
    project.run(&["init"]).refused(&[BASELINE]);
    assert_eq!(project.read(BASELINE), "notes: mine\n");
    assert!(!project.path(CONFIG).exists());
}

#[test]
fn a_folder_with_nothing_in_it_yet_can_be_set_up() {
    let project = Project::new();
    assert!(init(&project, &[]).contains("no git repository"));
    project
        .write("a.yaml", BAD)
        .lint(&[])
        .fires(UNKNOWN_GLOBAL, &[]);
}
