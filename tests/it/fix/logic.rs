//! `--fix`, `--unsafe-fixes` and `--diff` on logic.

use crate::support::logic::{LogicFile, PLAIN_PATH};
use crate::support::tuning::{STYLES, Tuning};
use crate::support::{Project, Ran};

const UNSAFE: &[&str] = &["--unsafe-fixes"];

/// The file after `--fix`, which a second run must leave as it is.
#[track_caller]
fn fixed(text: &str, options: &[&str]) -> (Ran, String) {
    let project = Project::new();
    let options = [&["--fix"], options].concat();
    let ran = project.write(PLAIN_PATH, text).lint(&options);
    let once = project.read(PLAIN_PATH);
    project.lint(&options);
    assert_eq!(project.read(PLAIN_PATH), once);
    (ran, once)
}

#[track_caller]
fn assert_mends(broken: &str, options: &[&str], sound: &str) {
    assert_ne!(broken, sound);
    let (ran, text) = fixed(broken, options);
    assert_eq!(text, sound);
    ran.clean();
}

/// Solutions with these indices, and a row for each of these numbers.
fn numbered(indices: &[u64], rows: &[u64]) -> String {
    let tune = |tuning: Tuning, m: usize| tuning.tune(m as u64, &format!("K{m}"));
    let text = (1..=indices.len())
        .fold(Tuning::base().drop(1).drop(2).drop(3), tune)
        .list();
    let (mut indices, head) = (indices.iter(), text.split("- - - [").next().unwrap());
    let line = |line: &str| match line.split_once("SolutionIndex") {
        Some((before, _)) => format!("{before}SolutionIndex: {}\n", indices.next().unwrap()),
        None => format!("{line}\n"),
    };
    let rows = (1..)
        .zip(rows)
        .map(|(m, at)| format!("  - [[{m}, 8, 1, 8], [{at}, 0.0]]\n"));
    let tail = "- null\n- null\n- DeviceEfficiency\n- GridBased\n";
    format!(
        "{}-\n{}{tail}",
        String::from_iter(head.lines().map(line)),
        String::from_iter(rows)
    )
}

#[test]
fn rows_follow_their_solutions_where_the_file_shows_what_they_mean() {
    for (indices, rows, mended) in [
        ([0, 2, 1], [0, 1, 2], [0, 2, 1]),
        ([0, 2, 3], [0, 2, 3], [0, 1, 2]),
        ([1, 2, 3], [3, 2, 1], [2, 1, 0]),
        ([0, 2, 3], [0, 1, 2], [0, 1, 2]),
        ([0, 1, 0], [2, 1, 0], [2, 1, 0]),
    ] {
        assert_mends(
            &numbered(&indices, &rows),
            &[],
            &numbered(&[0, 1, 2], &mended),
        );
    }
}

#[test]
fn a_guess_is_unsafe_and_nothing_is_pruned_while_rows_may_be_meant_for_it() {
    let appended = numbered(&[0, 1, 1], &[0, 1, 1]);
    assert_eq!(fixed(&appended, &[]).1, appended);
    assert_mends(&appended, UNSAFE, &numbered(&[0, 1, 2], &[0, 1, 2]));
    for unclear in [
        numbered(&[0, 1, 1], &[1, 1, 0]),
        numbered(&[0, 1, 2], &[0, 1, 7]),
    ] {
        let (ran, text) = fixed(&unclear, UNSAFE);
        assert_eq!((ran.status, text), (1, unclear));
    }
}

#[test]
fn unused_solutions_are_pruned_only_on_request_in_every_style() {
    let mut tuning = Tuning::base().tune(4, "D").tune(5, "E");
    tuning.rows.retain(|row| row.0 % 2 == 0);
    for style in STYLES {
        for end in ["\n", "\r\n"] {
            let [before, after] = [tuning.clone(), tuning.clone().drop(1)]
                .map(|it| it.written(style).replace('\n', end));
            assert_mends(&before, UNSAFE, &after);
        }
    }
    let (ran, text) = fixed(&tuning.list(), &[]);
    assert_eq!(text, tuning.list());
    assert_eq!(
        ran.fires("logic/unused-solution", &["--unsafe-fixes"])["fixable"],
        false
    );
    assert!(
        ran.stdout.contains("`--unsafe-fixes` would mend 3 more"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_header_loses_its_quotes() {
    const QUALIFIED: &str = "{Architecture: gfx942, CUCount: 80}";
    let logic = LogicFile::version_5();
    let sound = logic
        .clone()
        .with(|it| it.architecture = QUALIFIED)
        .list_form();
    for (plain, quoted) in [
        (QUALIFIED, &*format!("'{QUALIFIED}'")),
        ("gfx942", "\"gfx942\""),
        ("Device 0049", "'Device 0049'"),
        ("[Device 0049, Device 0050]", "'[Device 0049, Device 0050]'"),
    ] {
        assert_mends(&sound.replace(plain, quoted), &[], &sound);
    }
    let quoted = logic
        .mapping_form()
        .replace("gfx942", &format!("'{QUALIFIED}'"));
    let sound = logic.mapping_form().replace("CUCount: null", "CUCount: 80");
    assert_mends(&quoted, &[], &sound);
    assert_mends(&quoted.replace("CUCount: null\n", ""), &[], &sound);
}

#[test]
fn a_value_that_is_wrong_only_in_case_is_corrected() {
    let sound = LogicFile::lite_2024()
        .solutions("GlobalSplitUAlgorithm: 'MultipleBuffer'")
        .list_form();
    for word in [
        "GridBased",
        "DeviceEfficiency",
        "Assembly",
        "MultipleBuffer",
        "GEMM",
    ] {
        assert_mends(&sound.replace(word, &word.to_lowercase()), &[], &sound);
    }
    assert_mends(&sound.replace("gfx942", "GFX942"), &[], &sound);
    let misspelt = sound.replace("GridBased", "GridBase");
    assert_eq!(fixed(&misspelt, UNSAFE).1, misspelt);
}

#[test]
fn an_isa_becomes_the_headers_unless_the_folder_doubts_that() {
    let logic = LogicFile::version_5();
    let sound = logic.list_form();
    assert_mends(
        &logic.clone().solution(1, "ISA: [0, 0, 0]").list_form(),
        &[],
        &sound,
    );
    let copied = logic.solutions("ISA: [9, 0, 10]").list_form();
    assert_mends(&copied, &["--extend-select", "logic/isa-mismatch"], &sound);
    let (project, path) = (Project::new(), "asm_full/gfx90a/GridBased/a.yaml");
    project
        .write(path, &copied)
        .run(&["--fix", "--select", "logic/isa-mismatch"]);
    assert_eq!(project.read(path), copied);
}

#[test]
fn diff_shows_the_edits_of_all_passes_and_writes_nothing() {
    let broken = numbered(&[0, 2, 3], &[0, 3]).replace("GridBased\n", "gridbased");
    let project = Project::new();
    project.write(PLAIN_PATH, &broken).commit();
    let ran = project.run(&["--diff", "--unsafe-fixes"]);
    assert_eq!((ran.status, project.read(PLAIN_PATH)), (1, broken.clone()));
    assert!(ran.stderr.contains("Would fix"), "{}", ran.stderr);
    project
        .write("fix.patch", ran.stdout)
        .git(&["apply", "-p0", "fix.patch"]);
    assert_eq!(project.read(PLAIN_PATH), fixed(&broken, UNSAFE).1);
    let ran = project.run(&["--diff", "--unsafe-fixes"]);
    assert_eq!((ran.status, &*ran.stdout), (0, ""));
    project.lint(&[]).clean();
}

#[test]
fn a_baseline_that_hides_a_fix_is_named_and_its_solutions_are_not_pruned() {
    let project = Project::new();
    project
        .write(PLAIN_PATH, numbered(&[0, 1, 2], &[1, 2]))
        .run(&["--write-baseline", "accepted.yaml"]);
    project.write(PLAIN_PATH, numbered(&[0, 1, 2], &[1]));
    let ran = project.lint(&["--fix", "--unsafe-fixes", "--baseline", "accepted.yaml"]);
    assert!(
        ran.clean()
            .stdout
            .contains("`--fix --unsafe-fixes --no-baseline` would mend"),
        "{}",
        ran.stdout
    );
    assert_eq!(project.read(PLAIN_PATH), numbered(&[0, 1], &[1]));
}
