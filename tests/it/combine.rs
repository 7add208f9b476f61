//! `tl-lint combine` gives what one run would have given, or refuses.

use std::fs;

use crate::released::baseline::faulty_tree;
use crate::run::{CODE, MFMA, NOP, library, patch};
use crate::support::git::{BAD, GOOD};
use crate::support::logic::LogicFile;
use crate::support::{Project, Ran, as_utf16};

const FORMATS: [&str; 7] = [
    "json", "human", "concise", "sarif", "github", "junit", "markdown",
];

/// Runs shard `index` of `count`, and gives the name of its report. That lies in the tree.
fn shard(project: &Project, line: &[&str], index: usize, count: usize) -> (String, Ran) {
    let (shard, name) = (format!("{index}/{count}"), format!("{index}.json"));
    let own = ["--shard", &shard, "--format", "json", "--output", &name];
    let ran = project.run(&[line, &own].concat());
    (name, ran)
}

fn combined(project: &Project, line: &[&str], count: usize, more: &[&str]) -> Ran {
    let shards = (1..=count)
        .rev()
        .map(|it| shard(project, line, it, count).0);
    let mut command = project.command();
    Ran::of(
        command
            .arg("combine")
            .args(Vec::from_iter(shards))
            .args(more),
    )
}

/// Asserts that the shards of `line` combine to its very output and status, in every format.
#[track_caller]
pub(crate) fn is_as_one_run(project: &Project, line: &[&str], count: usize) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let file = |format: &str| folder.path().join(format);
    let also = FORMATS.map(|it| format!("--also-write={it}={}", file(it).display()));
    let mut formats = Vec::from_iter(also.iter().map(String::as_str));
    formats.extend(["--format", "json"]);
    let take = || FORMATS.map(|it| fs::read_to_string(file(it)).unwrap_or_default());
    let whole = project.run(&[line, &formats].concat());
    let expected = take();
    let joined = combined(project, line, count, &formats);
    assert_eq!(
        (joined.status, &joined.stderr, &joined.stdout),
        (whole.status, &whole.stderr, &whole.stdout)
    );
    for (found, expected) in take().iter().zip(&expected) {
        assert_eq!(found, expected);
    }
    joined
}

#[test]
fn shards_of_a_lint_run_combine_to_it() {
    let project = faulty_tree();
    project.write("a.yaml", "").write("b.yaml", "");
    // No shard reads all of the logic, so none can tell that a kernel is unused.
    let line = ["--manifest", "--no-baseline", "--ignore=kernel/unused"];
    let ran = is_as_one_run(&project, &line, 3);
    assert!(ran.status == 1 && ran.findings().len() > 20, "{ran:?}");
    assert_eq!(ran.json["summary"]["products"][0], "hipblaslt");
}

#[test]
fn stale_entries_and_waived_findings_add_up() {
    let project = Project::new();
    let names = Vec::from_iter((0..9).map(|number| format!("{number}.yaml")));
    names.iter().for_each(|name| _ = project.write(name, BAD));
    project.run(&["--write-baseline", "accepted.txt"]);
    (names[..5].iter()).for_each(|name| _ = project.write(name, GOOD));
    let ran = is_as_one_run(&project, &["--baseline", "accepted.txt", "--strict"], 3);
    ran.fires("waiver/stale", &[]);
    assert_eq!(ran.json["summary"]["waived"], 4);
}

#[test]
fn targets_that_select_no_logic_are_no_pass_in_shards_either() {
    let project = Project::new();
    for number in 0..6 {
        let name = format!("logic/{number}.yaml");
        project.write(&name, LogicFile::version_5().list_form());
    }
    project.write("logic/other.yaml", LogicFile::gfx950().list_form());
    let line = |target| ["--gpu-targets", target, "--require-complete"];
    is_as_one_run(&project, &line("gfx1100"), 3).refused(&["not complete"]);
    let ran = is_as_one_run(&project, &line("gfx950"), 3);
    assert!(!ran.stdout.contains("select none"), "{ran:?}");
}

#[test]
fn shards_that_all_had_nothing_to_check_are_no_pass() {
    let project = Project::new();
    is_as_one_run(project.write("notes.txt", ""), &[], 2).refused(&["nothing to check"]);
}

/// The four solutions of gfx942 lose their code, and gfx90a's computes nonsense.
fn broken_library() -> Project {
    let project = library();
    patch(&project, MFMA, &[NOP, NOP]);
    fs::remove_file(project.path(&CODE.replace("gfx90a", "gfx942"))).unwrap();
    project.substitute(
        "library/TensileLibrary_gfx950.yaml",
        "TypesEqual",
        "MoonIsFull",
    );
    project.write("library/TensileLibrary_gfx1200.yaml", "solutions: [");
    project
}

#[test]
fn a_catalog_is_split_between_shards_and_its_findings_are_joined_again() {
    let (project, line) = (broken_library(), ["run", "library", "--all"]);
    let ran = is_as_one_run(&project, &line, 5);
    assert_eq!(ran.fires("run/cannot-launch", &["gfx942.co"])["count"], 4);
    let has_part = |index: &usize| project.read(&format!("{index}.json")).contains("gfx942.co");
    assert!((1..=5).filter(has_part).count() > 1);

    let waiver = "waivers: [{rule: run/, paths: ['**/*gfx942*'], reason: r}]";
    let ran = is_as_one_run(project.write(".tl-lint.yaml", waiver), &line, 5);
    assert_eq!(ran.json["summary"]["waived"], 1);
}

#[test]
fn what_no_single_shard_can_tell_fails_the_combined_run() {
    let project = library();
    for (option, words) in [
        ("--gpu-targets=gfx90a;gfx1030", "nothing ran for gfx1030"),
        ("--solution=0,77", "no solution 77"),
    ] {
        let line = ["run", "library", option];
        assert_eq!(shard(&project, &line, 1, 2).1.status, 0);
        is_as_one_run(&project, &line, 2).refused(&[words]);
    }
}

#[test]
fn min_coverage_is_judged_over_all_shards() {
    let project = library();
    let line = ["run", "library", "--all", "--gpu-targets=gfx942"];
    let demanding = |least| [&line[..], &["--min-coverage", least]].concat();
    is_as_one_run(&project, &demanding("100"), 4).clean();

    // Now one of the four solutions is unsupported, and then another.
    let catalog = "library/TensileLibrary_gfx942.yaml";
    let lose_one = || {
        let old = "value: [{type: TypesEqual";
        let text = project.read(catalog);
        project.write(catalog, text.replacen(old, "value: [{type: Novel", 1));
    };
    let statuses = |least| {
        let mut all = [1, 2, 3, 4].map(|it| shard(&project, &demanding(least), it, 4).1.status);
        all.sort();
        all
    };
    lose_one();
    assert_eq!(statuses("100"), [0, 0, 0, 2]);
    lose_one();
    assert_eq!(statuses("75"), [0; 4]);
    is_as_one_run(&project, &demanding("75"), 4).refused(&["gfx942: ran 2 of 4 solutions (50%)"]);
    combined(&project, &line, 2, &["--min-coverage=51"]).refused(&["51 is not met"]);
    assert_eq!(
        combined(&project, &line, 2, &["--min-coverage=50"]).status,
        0
    );
    combined(&project, &line, 2, &["--require-complete"]).refused(&["not complete"]);
}

#[test]
fn a_shard_that_is_missing_or_repeated_is_refused() {
    let project = Project::new();
    project.write("a.yaml", GOOD);
    (1..=3).for_each(|index| _ = shard(&project, &[], index, 3));
    let combine = |files: &[&str]| project.run(&[&["combine"], files].concat());
    assert_eq!(combine(&["3.json", "1.json", "2.json"]).status, 0);
    let ran = combine(&["1.json", "3.json"]);
    ran.refused(&["shard 2/3 is missing"]);
    assert_eq!(ran.stdout, "");
    project.write("copy.json", project.read("2.json"));
    combine(&["1.json", "2.json", "copy.json", "3.json"])
        .refused(&["copy.json repeats shard 2/3, which is 2.json"]);
    shard(&project, &[], 1, 1 << 30);
    combine(&["1.json"]).refused(&["9/1073741824 and 1073741815 more are missing"]);
}

#[test]
fn a_shard_of_another_run_is_refused() {
    let (project, line) = (library(), ["run", "library", "--gpu-targets=gfx90a"]);
    shard(&project, &line, 1, 2);
    let with = |line: &[&str], count| {
        shard(&project, line, 2, count);
        project.run(&["combine", "1.json", "2.json"])
    };
    let respelt = [
        "-j1",
        "run",
        "--seed=0",
        "--architecture",
        "gfx90a",
        "library",
    ];
    assert_eq!(with(&respelt, 2).status, 0);
    let other = "2.json is from another run than 1.json";
    with(&line, 3).refused(&[other, "one of 3 shards, not of 2"]);
    with(&line[1..], 2).refused(&[other, "the command is tl-lint, against tl-lint run"]);
    with(&line[..2], 2).refused(&[other, "--gpu-targets is not given, against gfx90a"]);
    with(&[&line[..], &["--seed=1"]].concat(), 2).refused(&[other, "--seed is 1, against 0"]);
    project.write(".tl-lint.yaml", "ignore: [run/]");
    with(&line, 2).refused(&[other, "the config"]);
    fs::remove_file(project.path(".tl-lint.yaml")).unwrap();
    patch(&project, MFMA, &[NOP, NOP]);
    with(&line, 2).refused(&[other, "the files"]);
}

#[test]
fn shards_that_did_not_try_all_that_was_chosen_are_refused() {
    let (project, line) = (library(), ["run", "library", "--gpu-targets=gfx90a"]);
    let whole = project.read(&shard(&project, &line, 1, 1).0);
    let mut report: serde_json::Value = serde_json::from_str(&whole).unwrap();
    report["runs"] = serde_json::json!([]);
    let ran = (project.write("1.json", report.to_string())).run(&["combine", "1.json"]);
    ran.refused(&["tried 0 of the 1 solution chosen for gfx90a"]);
}

#[test]
fn a_report_that_powershell_redirected_is_read() {
    let project = Project::new();
    shard(project.write("a.yaml", BAD), &["a.yaml"], 1, 1);
    let report = project.read("1.json");
    let (marked, utf16) = (format!("\u{feff}{report}"), as_utf16(&report));
    project.write("8.json", marked).write("16.json", utf16);
    let [plain, marked, wide] =
        ["1.json", "8.json", "16.json"].map(|it| project.run(&["combine", it]));
    assert_eq!([marked.status, wide.status], [1, 1]);
    assert_eq!([&marked.stdout, &wide.stdout], [&plain.stdout; 2]);
}

#[test]
fn a_file_that_is_no_report_of_a_shard_is_named_with_the_cause() {
    let project = Project::new();
    shard(project.write("a.yaml", BAD), &["a.yaml"], 1, 1);
    let report = project.read("1.json");
    let other = |format| project.run(&["a.yaml", "--format", format]).stdout;
    for (text, words) in [
        (String::new(), "is empty"),
        (report[..report.len() / 2].to_owned(), "is cut short"),
        (other("concise"), "is not JSON"),
        (other("sarif"), "is not a report that tl-lint wrote"),
        ("[1]".to_owned(), "is not a report that tl-lint wrote"),
        (other("json"), "is a report, but not of a shard"),
        (report.replace("\"index\": 1", "\"index\": 2"), "is damaged"),
        (report.replace("\"gate\"", "\"door\""), "is damaged"),
        (
            report.replace("config/", "novel/"),
            "is from another version",
        ),
    ] {
        let ran = project.write("b", text).run(&["combine", "b", "gone.json"]);
        ran.refused(&[&format!("b {words}"), "gone.json cannot be read"]);
    }
    let combine = |option| project.run(&["combine", "1.json", option]);
    combine("--ignore=config/").refused(&["give --ignore to the shards"]);
    combine("--min-coverage=1").refused(&["needs the shards of `tl-lint run`"]);
}
