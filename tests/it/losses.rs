//! Nothing is lost to a second run, a signal or a slip in an option.

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::Project;
use crate::support::git::{BAD, GOOD};
use crate::support::logic::LogicFile;

fn configs(count: usize) -> Project {
    let project = Project::new();
    for number in 0..count {
        project.write(&format!("c{number}.yaml"), BAD);
    }
    project
}

fn start(project: &Project, arguments: &[&str]) -> Child {
    let mut command = project.command();
    command
        .args(arguments)
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

fn names(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let mut names = Vec::from_iter(entries.map(|it| it.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

#[test]
fn shards_that_write_one_baseline_at_once_keep_each_others_entries() {
    let project = configs(12);
    project.run(&["--write-baseline", "parts.txt"]);
    project.write("c0.yaml", GOOD).write("c12.yaml", BAD);
    project.run(&["--write-baseline", "whole.txt"]);

    // The lock holds them back until each has read the same old file.
    project.write("parts.txt.lock", "");
    let shard = |it| start(&project, &["--shard", it, "--write-baseline", "parts.txt"]);
    let mut jobs = ["1/4", "2/4", "3/4", "4/4"].map(shard);
    std::thread::sleep(Duration::from_secs(1));
    assert!(jobs.iter_mut().all(|it| it.try_wait().unwrap().is_none()));
    fs::remove_file(project.path("parts.txt.lock")).unwrap();
    assert!(jobs.iter_mut().all(|it| it.wait().unwrap().success()));
    assert_eq!(project.read("parts.txt"), project.read("whole.txt"));
    assert!(!project.path("parts.txt.lock").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_new_baseline_is_whole_or_absent_and_has_the_usual_permissions() {
    let project = configs(40);
    let before = names(&project, ".");
    let mut full_disk = project.limited_command("-f 1");
    let output = full_disk.args(["--write-baseline", "new.txt"]).output();
    assert_eq!(output.unwrap().status.code(), Some(2));
    assert_eq!(names(&project, "."), before);

    std::os::unix::fs::symlink("new.txt", project.path("link.txt")).unwrap();
    project.run(&["--write-baseline", "link.txt"]);
    assert!(project.path("link.txt").is_symlink());
    let mode = |name| fs::metadata(project.path(name)).unwrap().permissions();
    assert_eq!(mode("new.txt"), mode("c0.yaml"));
}

#[test]
fn a_report_never_takes_the_place_of_an_input() {
    let project = configs(1);
    project
        .write("other/logic.yaml", LogicFile::version_5().list_form())
        .write("other/Common.py", "globalParameters = {}\n")
        .write("typed.txt", "version: 1\nfindings: []\n")
        .write("shard.json", "{}")
        .write(".tl-lint.yaml", "version: 1\nbaseline: typed.txt\n")
        .run(&["c0.yaml", "--write-baseline", "written.txt"]);
    for (file, arguments) in [
        ("c0.yaml", &["."][..]),
        ("c0.yaml", &["rules"]),
        ("other/logic.yaml", &["c0.yaml"]),
        ("other/Common.py", &["c0.yaml"]),
        ("typed.txt", &["c0.yaml"]),
        ("written.txt", &["c0.yaml"]),
        (".tl-lint.yaml", &["c0.yaml"]),
        ("shard.json", &["combine", "./shard.json"]),
    ] {
        let before = project.read(file);
        let further = format!("junit={file}");
        for output in [["--output", file], ["--also-write", &further]] {
            let ran = project.run(&[arguments, &output].concat());
            ran.refused(&[file, "not written over it"]);
            assert_eq!(project.read(file), before);
        }
    }
    for second in [["--write-baseline", "./new"], ["--also-write", "json=new"]] {
        let ran = project.run(&[&["c0.yaml", "--output", "new"], &second[..]].concat());
        ran.refused(&["not written over it"]);
    }
    // An earlier report is no input.
    for _ in 0..2 {
        let ran = project.run(&["c0.yaml", "--format", "json", "--output", "report.json"]);
        assert_eq!(ran.status, 1);
    }
}

/// Starts a run that has a temporary folder, and waits there to write its report.
#[cfg(target_os = "linux")]
fn held_up(project: &Project, setup: &str) -> Child {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("share", project.path(".")).unwrap();
    project.write("p.tar", archive.into_inner().unwrap());
    fs::create_dir(project.path("scratch")).unwrap();
    let mut command = project.limited_command(&format!("-c 0 && mkfifo report && {setup}"));
    command.env("TMPDIR", project.path("scratch"));
    let mut run = command
        .args(["p.tar", "--output", "report"])
        .spawn()
        .unwrap();
    while names(project, "scratch").is_empty() {
        assert_eq!(run.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    run
}

#[cfg(target_os = "linux")]
fn send(signal: &str, run: &Child) {
    let mut shell = std::process::Command::new("sh");
    let sent = shell.args(["-c", &format!("kill -{signal} {}", run.id())]);
    assert!(sent.status().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_unpacked_package() {
    use std::os::unix::process::ExitStatusExt;
    let project = configs(1);
    let mut run = held_up(&project, "true");
    // Whoever started the tests may have had a hang-up ignored, and then the second ends the run.
    send("HUP", &run);
    std::thread::sleep(Duration::from_millis(200));
    send("TERM", &run);
    assert!(matches!(run.wait().unwrap().signal(), Some(1 | 15)));
    assert_eq!(names(&project, "scratch"), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_under_nohup_lives_through_a_hang_up() {
    let project = configs(1);
    let mut run = held_up(&project, "trap '' HUP");
    send("HUP", &run);
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(run.try_wait().unwrap(), None);
    assert!(project.read("report").contains("Bogus"));
    assert_eq!(run.wait().unwrap().code(), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_fix_leaves_each_file_whole_and_no_other() {
    let (before, after) = (format!("{GOOD}  NumWarmups: 1\n"), GOOD);
    let project = Project::new();
    let files = Vec::from_iter((100..400).map(|it| format!("c{it}.yaml")));
    for file in &files {
        project.write(file, &before);
    }
    let mut run = start(&project, &["--fix"]);
    while project.read(&files[0]) == before {
        assert_eq!(run.try_wait().unwrap(), None);
    }
    send("TERM", &run);
    run.wait().unwrap();
    let mut left = names(&project, ".");
    left.retain(|it| it != ".git");
    assert_eq!(left, files);
    assert!(
        files
            .iter()
            .all(|it| [&*before, after].contains(&&*project.read(it)))
    );
}
