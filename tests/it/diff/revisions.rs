//! `tl-lint diff` between revisions.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::tuning::Tuning;

/// On `topic`, which added the size 5 to `t/a.yaml`, while `main` added 4.
fn branches() -> Project {
    let project = Project::new();
    project
        .write("t/a.yaml", Tuning::base().list())
        .write("t/b.yaml", Tuning::base().drop(1).list());
    project
        .write("ci.yml", "on: push\n")
        .commit()
        .git(&["branch", "topic"]);
    project
        .write("t/a.yaml", Tuning::base().tune(4, "D").list())
        .commit();
    project
        .git(&["checkout", "-q", "topic"])
        .write("ci.yml", "on: pull_request\n");
    project
        .write("t/a.yaml", Tuning::base().tune(5, "E").list())
        .commit();
    project
}

/// Each file with its numbers of added and dropped sizes.
#[track_caller]
fn sizes(project: &Project, line: &str) -> Value {
    let ran = project.run(&Vec::from_iter(
        ["diff", "--format=json"]
            .into_iter()
            .chain(line.split_whitespace()),
    ));
    let files = ran.json["files"]
        .as_array()
        .unwrap_or_else(|| panic!("{ran:?}"));
    let count = |file: &Value, key| file["sizes"][key].as_array().unwrap().len();
    files
        .iter()
        .map(|it| json!([it["path"], count(it, "added"), count(it, "dropped")]))
        .collect()
}

#[test]
fn revisions_are_named_as_for_git() {
    let project = branches();
    for line in ["main", "main topic", "main..topic", "main.."] {
        assert_eq!(sizes(&project, line), json!([["t/a.yaml", 1, 1]]), "{line}");
    }
    for line in [
        "main...topic",
        "main...",
        "--merge-base main",
        "HEAD~1",
        "topic...main",
    ] {
        assert_eq!(sizes(&project, line), json!([["t/a.yaml", 1, 0]]), "{line}");
    }
    assert!(
        project
            .run(&["diff", "main"])
            .stdout
            .contains("--merge-base")
    );
    assert_eq!(project.run(&["diff"]).stdout, "No changes.\n");
    project
        .run(&["diff", "mian"])
        .refused(&["`mian` is not a commit"]);
    project.run(&["diff", "main", "topci"]).refused(&["topci"]);
    project
        .run(&["diff", "main", "--", "u"])
        .refused(&["neither side", "u"]);
    project.run(&["diff", "t"]).refused(&["second side"]);
}

#[test]
fn the_working_tree_has_its_edits_new_files_and_renames() {
    let project = branches();
    project
        .git(&["mv", "t/b.yaml", "t/c.yaml"])
        .write("u/new.yaml", Tuning::base().list());
    project.write("t/a.yaml", Tuning::base().list());
    let all = json!([["t/a.yaml", 0, 1], ["t/c.yaml", 0, 0], ["u/new.yaml", 3, 0]]);
    assert_eq!(sizes(&project, "HEAD"), all);
    for line in ["HEAD u", "HEAD -- u"] {
        assert_eq!(sizes(&project, line), json!([all[2]]));
    }
    let markdown = project.run(&["diff", "--format", "markdown"]).stdout;
    assert!(
        markdown.contains("| <code>u/new.yaml</code> | added | +3 | +3 | 0 | 0 |"),
        "{markdown}"
    );
}

#[test]
fn an_absent_blob_costs_only_its_file() {
    let project = branches();
    project.write("t/b.yaml", Tuning::base().list()).commit();
    let id = project
        .git_command()
        .args(["rev-parse", "main:t/a.yaml"])
        .output()
        .unwrap()
        .stdout;
    let id = String::from_utf8(id).unwrap();
    std::fs::remove_file(project.path(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim())))
        .unwrap();
    for sides in [&["main"][..], &["main", "topic"], &["main:t", "t"]] {
        let ran = project.lint(&[&["diff"], sides].concat());
        let ([lost], [kept]) = (
            &ran.json["unreadable"].as_array().unwrap()[..],
            &ran.json["files"].as_array().unwrap()[..],
        ) else {
            panic!("{ran:?}");
        };
        assert!(
            lost["path"].as_str().unwrap().ends_with(":t/a.yaml"),
            "{lost}"
        );
        assert!(ran.status == 1 && kept["path"].as_str().unwrap().ends_with("b.yaml"));
    }
}

/// Runs the action's step, with a `gh` that logs its calls and knows of the comment `known`.
#[cfg(unix)]
#[test]
fn the_action_writes_the_summary_and_keeps_one_comment() {
    use std::os::unix::fs::PermissionsExt;

    let action: Value = serde_yaml::from_str(include_str!("../../../action.yml")).unwrap();
    let mut steps = action["runs"]["steps"].as_array().unwrap().iter();
    let script = steps
        .find(|step| step["name"] == "Describe the change")
        .unwrap()["run"]
        .as_str()
        .unwrap();
    let project = branches();
    project.write("bin/gh", "#!/bin/sh\necho \"$*\" >> calls\ncase $* in *--paginate*) printf %s \"$KNOWN\";; *) exit $REFUSES;; esac\n");
    std::fs::set_permissions(project.path("bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_tl-lint"), project.path("bin/tl-lint")).unwrap();
    for (since, known, refuses, call) in [
        (
            "main",
            "",
            "0",
            Some("--method POST repos/o/r/issues/7/comments"),
        ),
        (
            "main",
            "41",
            "0",
            Some("--method PATCH repos/o/r/issues/comments/41"),
        ),
        ("main", "", "1", Some("--method POST")),
        ("HEAD", "", "0", None),
    ] {
        project.write("calls", "").write("summary", "");
        let mut shell = std::process::Command::new("bash");
        crate::support::git::isolate(&mut shell).args(["-eo", "pipefail", "-c", script]);
        let path = format!(
            "{}:{}",
            project.path("bin").display(),
            std::env::var("PATH").unwrap()
        );
        shell.current_dir(project.path("")).envs([
            ("PATH", &*path),
            ("PATHS", "t\n"),
            ("CHANGED_SINCE", since),
            ("DIFF", "comment"),
            ("PULL_REQUEST", "7"),
            ("GITHUB_REPOSITORY", "o/r"),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("KNOWN", known),
            ("REFUSES", refuses),
        ]);
        let ran = crate::support::Ran::of(&mut shell);
        assert_eq!(
            (ran.status, ran.stdout.contains("::warning::")),
            (0, refuses == "1"),
            "{ran:?}"
        );
        assert_eq!(
            project.read("summary").contains("1 size added."),
            call.is_some()
        );
        assert_eq!(
            project.read("calls").contains(call.unwrap_or("--method")),
            call.is_some()
        );
    }
}
