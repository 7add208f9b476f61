//! What editors, merges and broken builds leave behind.

use std::process::Stdio;

use crate::support::logic::{LogicFile, PLAIN_PATH, lint_text};
use crate::support::{Project, Ran};

const IN_TREE: &str = "GridBased/bad.yaml";

fn faulty(file: LogicFile) -> String {
    file.solution(1, "SolutionIndex: 0; NumThreads: 128")
        .rows(&[("128, 128, 1, 64", 0), ("256, 256, 1, 64", 2)])
        .list_form()
}

fn messages(ran: &Ran) -> Vec<String> {
    let mut messages: Vec<_> = ran
        .findings()
        .iter()
        .map(|finding| format!("{} {}", finding["rule"], finding["message"]))
        .collect();
    messages.sort();
    messages
}

/// A project with a faulty file, to show that it is still checked.
fn with_neighbour() -> Project {
    let project = Project::new();
    project.write("GridBased/neighbour.yaml", faulty(LogicFile::today()));
    project
}

fn lint_beside_neighbour(project: &Project) -> Ran {
    let ran = project.lint(&[]);
    ran.fires("logic/row-out-of-range", &["neighbour.yaml"]);
    ran.quiet("file/internal-error");
    ran
}

fn lint_bad(content: impl AsRef<[u8]>) -> Ran {
    lint_beside_neighbour(with_neighbour().write(IN_TREE, content))
}

#[test]
fn files_as_people_save_them_give_the_same_findings() {
    let clean = faulty(LogicFile::lite_2024());
    let expected = messages(&lint_text(&clean));
    assert_eq!(expected.len(), 4);
    let value: serde_yaml::Value = serde_yaml::from_str(&clean).unwrap();
    let each_line = |edit: fn(&str) -> String| clean.lines().map(edit).collect::<String>();
    for (form, text) in [
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("byte-order mark", format!("\u{feff}{clean}")),
        ("no final newline", clean.trim_end().to_owned()),
        ("trailing spaces", clean.replace('\n', "  \n")),
        (
            "comments",
            format!("# caf\u{e9}\n---\n{}", clean.replace('\n', " # why\n\n")),
        ),
        ("indented", each_line(|line| format!("   {line}\n"))),
        (
            "quoted keys",
            clean
                .replace("NumThreads:", "\"NumThreads\":")
                .replace("SolutionIndex:", "'SolutionIndex' :"),
        ),
        ("block style", serde_yaml::to_string(&value).unwrap()),
        ("flow style", serde_json::to_string(&value).unwrap()),
    ] {
        assert_eq!(messages(&lint_text(text)), expected, "{form}");
    }
    let ran = Project::new()
        .write("mes donn\u{e9}es/a b.yaml", &clean)
        .lint(&[]);
    assert_eq!(
        (messages(&ran), &ran.findings()[0]["path"]),
        (expected, &"mes donn\u{e9}es/a b.yaml".into())
    );
}

#[test]
fn utf16_is_checked_and_is_said_to_stop_the_build() {
    let clean = faulty(LogicFile::lite_2024());
    let expected = lint_text(&clean);
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let ran = lint_text(
            format!("\u{feff}{clean}")
                .encode_utf16()
                .flat_map(unit)
                .collect::<Vec<_>>(),
        );
        ran.fires("yaml/unloadable", &["UTF-16"]);
        assert_eq!(&ran.findings()[1..], expected.findings());
    }
}

#[test]
fn only_the_classic_loader_takes_aliases() {
    let aliased = |file: LogicFile| {
        file.solution(0, "WorkGroup: &group [32, 8, 1]")
            .solution(1, "WorkGroup: *group")
            .lint(&[])
    };
    aliased(LogicFile::today()).fires("yaml/unloadable", &["alias"]);
    aliased(LogicFile::classic())
        .clean()
        .quiet("yaml/unloadable");
    lint_text(LogicFile::classic().list_form() + "---\n- again\n")
        .fires("yaml/unloadable", &["second document"]);
    LogicFile::classic()
        .solution(0, "ISA: !!python/tuple [9, 0, 10]")
        .lint(&[])
        .fires("yaml/unloadable", &["python/tuple"]);
}

#[test]
fn a_key_written_twice_is_an_error_if_the_values_differ() {
    let good = LogicFile::today().list_form();
    let twice = |value| {
        good.replacen(
            "    Valid: true\n",
            &format!("    Valid: true\n    DepthU: {value}\n"),
            1,
        )
    };
    lint_text(twice(64))
        .quiet("yaml/redundant-key")
        .fires("yaml/duplicate-key", &["`DepthU`", "first given here"]);
    let project = Project::new();
    project
        .write(PLAIN_PATH, twice(32))
        .lint(&[])
        .quiet("yaml/duplicate-key")
        .fires("yaml/redundant-key", &["`DepthU`"]);
    project.lint(&["--fix"]).clean();
    assert_eq!(project.read(PLAIN_PATH), good);
}

#[test]
fn a_syntax_error_is_shown_where_it_is() {
    let good = LogicFile::today().list_form();
    assert_eq!(
        lint_text(good.replace("  Batched", "\tBatched")).fires("yaml/syntax", &["tab"])["line"],
        6
    );
    lint_text(&good[..good.find("Device 0050").unwrap()]).fires("yaml/syntax", &["cut short"]);
    lint_bad(b"- {a: !true, b: 1}\n").fires("yaml/syntax", &[IN_TREE]);
    lint_bad(b"- caf\xe9\n").fires("yaml/syntax", &["0xe9"]);
    lint_bad([0; 64]).fires("yaml/syntax", &["U+0000"]);
    lint_text(good).quiet("yaml/syntax");
}

#[test]
fn stand_ins_for_a_file_are_named() {
    lint_bad("").fires("file/empty", &[IN_TREE]);
    lint_bad("# only a comment\n")
        .quiet("file/empty")
        .fires("logic/shape", &[IN_TREE]);
    lint_bad("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
        .fires("file/lfs-pointer", &[IN_TREE]);
    let good = LogicFile::today().list_form();
    let conflicted = good.replace(
        "- gfx942\n",
        "<<<<<<< HEAD\n- gfx942\n=======\n- gfx950\n>>>>>>> theirs\n",
    );
    assert_eq!(
        lint_bad(conflicted).fires("file/merge-conflict", &[IN_TREE])["line"],
        3
    );
    lint_text(good + "# <<<<<<< version https://git-lfs.\n")
        .quiet("file/merge-conflict")
        .quiet("file/lfs-pointer");
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    lint_bad(nested(129)).fires("file/over-limit", &["128 levels"]);
    lint_bad(nested(128)).quiet("file/over-limit");
    let bomb: String = (1..40)
        .map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    lint_bad(format!("- &a0 x\n{bomb}")).fires("file/over-limit", &["10000000 nodes"]);

    let project = with_neighbour();
    project.write(IN_TREE, LogicFile::today().list_form());
    std::fs::File::options()
        .write(true)
        .open(project.path(IN_TREE))
        .unwrap()
        .set_len((2 << 30) + 1)
        .unwrap();
    lint_beside_neighbour(&project).fires("file/over-limit", &["2 GiB"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_memory_cannot_hold_is_a_finding() {
    let project = with_neighbour();
    project.write(IN_TREE, LogicFile::today().list_form());
    std::fs::File::options()
        .write(true)
        .open(project.path(IN_TREE))
        .unwrap()
        .set_len(3 << 29)
        .unwrap();
    let mut capped = std::process::Command::new("sh");
    capped.args([
        "-c",
        "ulimit -v 1048576 && exec \"$0\" -j2 --format json",
        env!("CARGO_BIN_EXE_tl-lint"),
    ]);
    let ran = Ran::of(capped.current_dir(project.path("")));
    ran.fires("file/over-limit", &["not enough memory"]);
    ran.fires("logic/row-out-of-range", &[]);
}

#[cfg(unix)]
#[test]
fn loops_and_fifos_neither_hang_nor_hide_other_files() {
    use std::os::unix::fs::symlink;
    let project = with_neighbour();
    symlink("loop.yaml", project.path("GridBased/loop.yaml")).unwrap();
    symlink("gone.yaml", project.path("GridBased/dangling.yaml")).unwrap();
    symlink("..", project.path("GridBased/up")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(project.path("GridBased/pipe.yaml"))
            .status()
            .unwrap()
            .success()
    );
    let ran = lint_beside_neighbour(&project);
    for words in [
        ["loop.yaml", "form a loop"],
        ["dangling.yaml", "link to nothing"],
        ["pipe.yaml", "FIFO"],
    ] {
        ran.fires("file/unreadable", &words);
    }
    assert_eq!(ran.json["summary"]["logic_files"], 1);
    project
        .lint(&["GridBased/pipe.yaml"])
        .fires("file/unreadable", &["FIFO"]);
    project
        .lint(&["GridBased/neighbour.yaml"])
        .quiet("file/unreadable");
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let project = with_neighbour();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project
        .command()
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), output.stderr.as_slice()),
        (Some(1), &b""[..])
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_no_verdict() {
    with_neighbour()
        .run(&["--output", "/dev/full"])
        .refused(&["cannot write to /dev/full", "No space left"]);
}

#[test]
fn the_report_is_the_same_for_any_number_of_threads() {
    let project = Project::new();
    for index in 0..12 {
        project.write(
            &format!("GridBased/{index}.yaml"),
            faulty(LogicFile::today().solutions(&format!("SourceSwap: {}", index % 2))),
        );
    }
    assert_eq!(project.run(&["-j1"]).stdout, project.run(&["-j5"]).stdout);
}

#[test]
fn a_flood_of_findings_stays_readable() {
    let rows: Vec<_> = (0..3000)
        .map(|index| (format!("{}, 8, 1, 8", index + 1), index))
        .collect();
    let rows: Vec<_> = rows
        .iter()
        .map(|(size, index)| (size.as_str(), *index))
        .collect();
    let project = Project::new();
    let human = project
        .write(PLAIN_PATH, LogicFile::today().rows(&rows).list_form())
        .run(&[])
        .stdout;
    assert!(
        human.lines().count() < 150 && human.contains("2988 more errors of logic/row-out-of-range"),
        "{human}"
    );
}
