//! `--fix`, apart from what each rule's edits are.

mod logic;

use std::fs;

use crate::support::git::UNKNOWN_GLOBAL;
use crate::support::{Project, as_utf16};

const BEFORE: &str =
    "# caf\u{e9}\r\nGlobalParameters:\r\n  NumWarmups: 1 # why\r\n  NumWarmups: 1\r\n";
const AFTER: &str = "# caf\u{e9}\r\nGlobalParameters:\r\n  NumWarmups: 1 # why\r\n";

#[test]
fn only_the_fault_changes_in_any_encoding_and_only_once() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        as_utf16,
    ];
    for encode in encodings {
        let project = Project::new();
        project.write("a.yaml", encode(BEFORE));
        for says_fixed in [true, false] {
            let ran = project.lint(&["--fix"]);
            assert_eq!(
                ran.quiet("yaml/redundant-key")
                    .stdout
                    .contains("fixed 1 occ"),
                says_fixed
            );
            assert_eq!(fs::read(project.path("a.yaml")).unwrap(), encode(AFTER));
        }
        assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 1);
    }
}

#[test]
fn what_is_left_is_reported_at_its_new_line() {
    let project = Project::new();
    let ran = project
        .write("a.yaml", format!("{BEFORE}  NumWarmup: 1\r\n"))
        .lint(&["--fix"]);
    assert_eq!(ran.fires(UNKNOWN_GLOBAL, &[])["line"], 4);
    assert_eq!(ran.status, 1);
}

#[test]
fn what_is_off_excluded_or_waived_is_not_fixed() {
    let project = Project::new();
    project
        .write("a.yaml", BEFORE)
        .run(&["--write-baseline", "accepted.yaml"]);
    project.write("excluding.yaml", "exclude: [a.yaml]\n");
    for option in [
        ["--ignore", "yaml/"],
        ["--baseline", "accepted.yaml"],
        ["--config", "excluding.yaml"],
    ] {
        project
            .lint(&["a.yaml", "--fix", option[0], option[1]])
            .clean();
        assert_eq!(project.read("a.yaml"), BEFORE);
    }
}

#[test]
fn under_staged_the_verdict_is_on_the_index_and_unstaged_edits_are_safe() {
    let project = Project::new();
    project
        .commit()
        .write("a.yaml", BEFORE)
        .write("b.yaml", BEFORE)
        .git(&["add", "-A"]);
    let unstaged = format!("# not staged\r\n{BEFORE}");
    let ran = project
        .write("b.yaml", &unstaged)
        .lint(&["--staged", "--fix", "--strict"]);
    assert!(ran.status == 1 && ran.stdout.contains("git add"), "{ran:?}");
    assert_eq!(
        (&*project.read("a.yaml"), project.read("b.yaml")),
        (AFTER, unstaged)
    );
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new();
    project
        .write("outside.yaml", BEFORE)
        .write("tree/a.yaml", BEFORE);
    fs::set_permissions(
        project.path("tree/a.yaml"),
        PermissionsExt::from_mode(0o640),
    )
    .unwrap();
    symlink("a.yaml", project.path("tree/inner.yaml")).unwrap();
    symlink("../outside.yaml", project.path("tree/outer.yaml")).unwrap();
    project.run(&["--fix", "tree"]);
    assert_eq!(
        project
            .path("tree/a.yaml")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(
        [
            project.read("tree/inner.yaml"),
            project.read("outside.yaml")
        ],
        [AFTER, BEFORE]
    );
    project.run(&["--fix", "tree/outer.yaml"]);
    assert!(project.path("tree/outer.yaml").is_symlink() && project.read("outside.yaml") == AFTER);
}
