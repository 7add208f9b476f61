//! Output that cannot be written, and output that could be too much.

use super::{faulty, with_neighbour};
use crate::support::git::GOOD;
use crate::support::logic::{LogicFile, PLAIN_PATH};
use crate::support::{Project, Ran, fixture};

/// The arguments of each command that writes a report, and its exit status.
fn commands() -> [(Vec<String>, i32); 5] {
    let (logic, library) = (
        fixture("logic/bad/gfx942_38cu/hhs_nn.yaml"),
        fixture("built/good"),
    );
    [
        (&[&*logic][..], 1),
        (&["inspect", &logic], 0),
        (&["diff", &logic, &logic], 0),
        (&["files", &library, "--gpu-targets", "gfx942"], 0),
        (&["rules"], 0),
    ]
    .map(|(words, status)| (words.iter().map(ToString::to_string).collect(), status))
}

#[test]
fn a_closed_pipe_is_named_and_keeps_the_verdict() {
    for (arguments, status) in commands() {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(Project::new().command().args(&arguments).stdout(writer));
        let message =
            "tl-lint: the pipe at standard output was closed, so the output is cut short\n";
        assert_eq!(
            (ran.status, &*ran.stderr),
            (status, message),
            "{arguments:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_no_verdict() {
    for (arguments, _) in commands() {
        Ran::of(
            Project::new()
                .command()
                .args(arguments)
                .args(["--output", "/dev/full"]),
        )
        .refused(&["cannot write to /dev/full", "No space left"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_loses_nothing_and_leaves_nothing() {
    use crate::support::archive::{Item, tar};

    let (project, text) = (Project::new(), format!("{GOOD}  NumWarmups: 1\n"));
    let accepted = "version: 1\nfindings:\n";
    project
        .write("a.yaml", &text)
        .write("old.yaml", accepted)
        .write("p.tar", tar(&[Item::File("a", b"content")]));
    for (argument, words) in [
        ("--fix", "cannot fix a.yaml"),
        (
            "--write-baseline=old.yaml",
            "cannot write the baseline old.yaml",
        ),
        (
            "--write-baseline=new.yaml",
            "cannot write the baseline new.yaml",
        ),
        ("p.tar", "cannot unpack p.tar"),
    ] {
        let mut command = project.limited_command("-f 0");
        Ran::of(command.arg(argument).env("TMPDIR", project.path("")))
            .refused(&[words, "too large"]);
    }
    assert_eq!(
        [project.read("a.yaml"), project.read("old.yaml")],
        [&*text, accepted]
    );
    assert_eq!(project.path("").read_dir().unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn a_baseline_is_not_written_into_a_fifo() {
    let project = with_neighbour();
    super::make_fifo(&project.path("accepted"));
    let ran = project.run(&["--write-baseline", "accepted"]);
    ran.refused(&["baseline accepted", "not a regular file"]);
}

#[test]
fn the_report_is_the_same_for_any_number_of_threads() {
    let project = Project::new();
    for index in 0..12 {
        project.write(
            &format!("GridBased/{index}.yaml"),
            faulty(LogicFile::version_5().solutions(&format!("SourceSwap: {}", index % 2))),
        );
    }
    assert_eq!(project.run(&["-j1"]).stdout, project.run(&["-j5"]).stdout);
}

#[test]
fn a_hundred_thousand_findings_stay_readable() {
    let sizes = Vec::from_iter((1..=100_000).map(|m| format!("{m}, 8, 1, 8")));
    let rows = Vec::from_iter(sizes.iter().map(String::as_str).zip(2..));
    let keys = String::from_iter((0..200).map(|number| format!("  Unknown{number}: 1\n")));
    let project = Project::new();
    project
        .write(PLAIN_PATH, LogicFile::version_5().rows(&rows).list_form())
        .write("config.yaml", format!("{GOOD}{keys}"));
    let human = project.run(&[]).stdout;
    assert!(human.lines().count() < 300, "{human}");
    for rest in [
        "100000  logic/row-out-of-range",
        "200  config/unknown-global-parameter",
        "Not shown: 100180 errors",
    ] {
        assert!(human.contains(rest), "{human}");
    }
}
