//! The driver under git itself.

use crate::support::tuning::Tuning;
use crate::support::{Project, Ran};

const PATH: &str = "Logic/asm_full/aquavanjaram/gfx942/GridBased/a b.yaml";

/// A repository on the branch `topic`, which like `main` has changed the file.
fn branches(main: &Tuning, topic: &Tuning) -> Project {
    let project = Project::new();
    project.write(".gitattributes", "*.yaml merge=tl-lint\n");
    project.write(PATH, Tuning::base().list()).commit();
    let driver = format!("'{}' merge %O %A %B %P", env!("CARGO_BIN_EXE_tl-lint"));
    project
        .git(&["config", "merge.tl-lint.driver", &driver])
        .git(&["branch", "topic"]);
    project
        .write(PATH, main.list())
        .commit()
        .git(&["checkout", "-q", "topic"]);
    project.write(PATH, topic.list()).commit();
    project
}

#[test]
fn git_merges_and_rebases_with_it() {
    let (main, topic) = (
        Tuning::base().drop(1).tune(4, "D"),
        Tuning::base().tune(5, "E"),
    );
    for command in [&["merge", "--no-edit", "main"][..], &["rebase", "main"]] {
        let project = branches(&main, &topic);
        project.git(command).git(&["diff", "--exit-code", "HEAD"]);
        assert_eq!(
            Tuning::read(&project.read(PATH)).routes(),
            main.clone().tune(5, "E").routes()
        );
        project.lint(&["--changed-since", "HEAD~1"]).clean();
    }
}

#[test]
fn a_conflict_stops_git_and_is_settled_with_a_marker_and_a_fix() {
    let (main, topic) = (Tuning::base().tune(4, "D"), Tuning::base().tune(4, "E"));
    let project = branches(&main, &topic);
    let ran = Ran::of(project.git_command().args(["merge", "main"]));
    assert!(
        ran.status == 1 && ran.stderr.contains(&format!("{PATH}: 1 conflict")),
        "{ran:?}"
    );
    assert_eq!(project.lint(&[]).status, 1);
    project.write(PATH, super::keeping(&project.read(PATH), false));
    project.lint(&["--fix", "--unsafe-fixes"]).clean();
    assert_eq!(project.read(PATH), main.list());
}
