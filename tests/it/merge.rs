//! `tl-lint merge`.

mod driver;
mod property;
mod styles;

use crate::support::logic::{EQUALITY, LogicFile};
use crate::support::tuning::{STYLES, Style, Tuning};
use crate::support::{Project, Ran};

fn merge_with(versions: [&str; 3], options: &[&str]) -> (Ran, String) {
    // Git's temporary files have no extension either.
    let (project, names) = (Project::new(), ["base", "ours", "theirs"]);
    for (name, text) in names.into_iter().zip(versions) {
        project.write(name, text);
    }
    let ran = project.run(&[&["merge"], &names[..], options].concat());
    assert_eq!(
        [project.read(names[0]), project.read(names[2])],
        [versions[0], versions[2]]
    );
    (ran, project.read(names[1]))
}

/// The result, which must be free of conflicts.
#[track_caller]
fn merged(base: &str, ours: &str, theirs: &str) -> String {
    let (ran, text) = merge_with([base, ours, theirs], &[]);
    assert_eq!(ran.status, 0, "{}{text}", ran.stderr);
    text
}

/// The report and the file of a merge that must stop.
#[track_caller]
fn stopped(base: &str, ours: &str, theirs: &str) -> (String, String) {
    let (ran, text) = merge_with([base, ours, theirs], &[]);
    assert_eq!(ran.status, 1, "{}{text}", ran.stderr);
    (ran.stderr, text)
}

/// `text` as it is once one side is kept at every marker.
fn keeping(text: &str, is_ours: bool) -> String {
    let mut is_kept = true;
    let keeps = |line: &&str| {
        let next = match line.get(..7) {
            Some("<<<<<<<") => is_ours,
            Some("=======") => !is_ours,
            Some(">>>>>>>") => true,
            _ => return is_kept,
        };
        is_kept = next;
        false
    };
    text.split_inclusive('\n').filter(keeps).collect()
}

#[test]
fn both_sides_add_the_same_number_and_each_size_keeps_its_kernel() {
    let base = Tuning::base();
    let (ours, theirs) = (base.clone().tune(4, "D"), base.clone().tune(5, "E"));
    for style in STYLES {
        let [base, ours, theirs, both] =
            [&base, &ours, &theirs, &ours.clone().tune(5, "E")].map(|it| it.written(style));
        assert_eq!(merged(&base, &ours, &theirs), both);
    }
}

#[test]
fn a_removal_renumbers_the_other_sides_rows_and_spares_what_they_need() {
    let base = Tuning::base();
    let ours = base.clone().drop(1);
    let theirs = base.clone().tune(4, "C").tune(5, "D");
    let expected = theirs.clone().drop(1);
    assert_eq!(
        merged(&base.list(), &ours.list(), &theirs.list()),
        expected.list()
    );
    assert_eq!(
        merged(&base.list(), &theirs.list(), &ours.list()),
        expected.list()
    );
    let theirs = base.clone().tune(4, "A");
    assert_eq!(
        merged(&base.list(), &ours.list(), &theirs.list()),
        theirs.clone().drop(1).list()
    );
}

#[test]
fn a_solution_that_both_add_is_kept_once_and_one_that_both_abandon_goes() {
    let base = Tuning::base().tune(4, "A");
    let (ours, theirs) = (base.clone().tune(1, "D"), base.clone().tune(4, "D"));
    assert_eq!(
        merged(&base.list(), &ours.list(), &theirs.list()),
        ours.tune(4, "D").list()
    );
}

#[test]
fn a_size_that_both_tune_is_a_conflict_that_can_be_settled_either_way() {
    let base = Tuning::base();
    let ours = base.clone().tune(1, "D").tune(4, "A");
    let theirs = base.clone().tune(1, "E").drop(3);
    let (report, text) = stopped(&base.list(), &ours.list(), &theirs.list());
    insta::assert_snapshot!(report, @r"
    ours: 1 conflict; all else is merged
      the size [1, 8, 1, 8]
        base:   solution 2 (A)
        ours:   solution 1 (D)
        theirs: solution 3 (E)
        from ours to theirs: WorkGroupMapping 68 -> 69
      Keep one side at each marker. `--fix --unsafe-fixes` then deletes any solution that lost.
    ");
    for (is_ours, winner) in [(true, "D"), (false, "E")] {
        let expected = ours.clone().drop(3).tune(1, winner);
        assert_eq!(
            Tuning::read(&keeping(&text, is_ours)).routes(),
            expected.routes()
        );
    }
    assert_eq!(
        text.matches("<<<<<<< ours: the size [1, 8, 1, 8]").count(),
        1,
        "{text}"
    );
}

#[test]
fn values_merge_key_by_key_and_only_one_that_both_change_is_a_conflict() {
    let base = Tuning::base();
    let ours = base.clone().edit("B", |it| it.stagger = 16);
    let theirs = base.clone().drop(1).edit("B", |it| it.mapping = 4);
    let theirs_text = theirs.list().replace("74a0", "74a1");
    let expected = theirs.clone().edit("B", |it| it.stagger = 16).list();
    assert_eq!(
        merged(&base.list(), &ours.list(), &theirs_text),
        expected.replace("74a0", "74a1")
    );

    let theirs = theirs
        .edit("B", |it| it.stagger = 32)
        .list()
        .replace("74a0", "74a2");
    let (report, text) = stopped(&base.list(), &ours.list().replace("74a0", "74a1"), &theirs);
    insta::assert_snapshot!(report, @r"
    ours: 2 conflicts; all else is merged
      DeviceNames
        base:   [Device 74a0]
        ours:   [Device 74a1]
        theirs: [Device 74a2]
      StaggerU in solution 0 (B)
        base:   8
        ours:   16
        theirs: 32
      Keep one side at each marker. `--fix --unsafe-fixes` then deletes any solution that lost.
    ");
    assert_eq!(keeping(&text, true), expected.replace("74a0", "74a1"));
    assert_eq!(keeping(&text, false), theirs);
}

#[test]
fn an_edit_is_not_lost_with_the_sizes_of_its_kernel_unless_all_kernels_had_it() {
    let base = Tuning::base();
    let (ours, theirs) = (
        base.clone().tune(2, "D"),
        base.clone().edit("B", |it| it.stagger = 16),
    );
    let (report, text) = stopped(&base.list(), &ours.list(), &theirs.list());
    assert!(report.contains("edited: StaggerU 8 -> 16"), "{report}");
    assert_eq!(
        Tuning::read(&keeping(&text, false)).routes(),
        theirs.routes()
    );

    let swept = base.list().replace("StaggerU: 8", "StaggerU: 16");
    let (ran, text) = merge_with([&base.list(), &ours.list(), &swept], &[]);
    assert!(
        ran.status == 0 && ran.stderr.contains("did not reach 1 solution from ours"),
        "{ran:?}"
    );
    let staggers = Tuning::read(&text)
        .routes()
        .into_values()
        .map(|it| it.stagger);
    assert_eq!(Vec::from_iter(staggers), [16, 8, 16]);
}

#[test]
fn namesakes_that_replace_a_solution_are_not_blended() {
    let base = Tuning::base();
    let replaced = base.clone().drop(1).tune(1, "A");
    let ours = replaced.clone().edit("A", |it| it.stagger = 16);
    let theirs = replaced.edit("A", |it| it.mapping = 4);
    let (_, text) = stopped(&base.list(), &ours.list(), &theirs.list());
    assert!(
        text.contains("StaggerU: 16\n    WorkGroupMapping: 65\n"),
        "{text}"
    );
    assert!(
        text.contains("StaggerU: 8\n    WorkGroupMapping: 4\n"),
        "{text}"
    );
}

#[test]
fn speeds_and_leading_dimensions_merge_apart_from_kernels() {
    let timed = |text: String| {
        text.replace("0.0]", "5.5]")
            .replace("1, 8]", "1, 8, 9, 9, 9, 9]")
    };
    let (base, theirs) = (Tuning::base(), Tuning::base().tune(2, "A"));
    let text = merged(&timed(base.list()), &base.list(), &timed(theirs.list()));
    assert_eq!(
        text,
        theirs.list().replace(
            "[2, 8, 1, 8]\n    - [0, 0.0]",
            "[2, 8, 1, 8]\n    - [0, 5.5]"
        )
    );
    let at = |speed| base.list().replace("[1, 0.0]", speed);
    let (report, _) = stopped(&base.list(), &at("[1, 2.5]"), &at("[1, 3.5]"));
    assert!(
        report.contains("speed 2.5") && report.contains("speed 3.5"),
        "{report}"
    );
}

#[test]
fn a_new_solution_keeps_its_values_under_other_defaults_and_follows_the_problem_type() {
    let base = Tuning::base();
    let mut ours = base.clone();
    ours.kernels.iter_mut().for_each(|it| it.stagger = 16);
    let theirs = base.clone().tune(4, "D");
    let [old, new, added] = [&base, &ours, &theirs].map(|it| it.written(Style::Mapping));
    assert_eq!(
        merged(&old, &new, &added),
        ours.tune(4, "D").written(Style::Mapping)
    );

    let both = theirs.clone().tune(5, "D");
    let with_key = |text: String| text.replace("Batched: true", "Batched: true, UseBeta: false");
    assert_eq!(
        merged(&base.list(), &with_key(base.list()), &theirs.list()),
        with_key(theirs.list())
    );
    assert_eq!(
        merged(&base.list(), &theirs.list(), &with_key(both.list())),
        with_key(both.list())
    );
}

#[test]
fn a_flaw_that_the_base_has_too_does_not_stop_the_merge() {
    let early = |tuning: Tuning| {
        tuning
            .list()
            .replace("- GridBased\n", "")
            .replace("Batched", "UseBias: 0, Batched")
    };
    let [base, ours] = [Tuning::base(), Tuning::base().tune(4, "D")];
    let text = merged(
        &early(base.clone()),
        &early(ours.clone()),
        &early(base.tune(5, "E")),
    );
    assert_eq!(text, early(ours.tune(5, "E")));
}

#[test]
fn a_file_that_both_sides_add_gets_the_sizes_of_both() {
    let (ours, theirs) = (Tuning::base().drop(3), Tuning::base().drop(1));
    assert_eq!(
        merged("", &ours.list(), &theirs.list()),
        Tuning::base().list()
    );
}

#[test]
fn a_result_that_would_fail_the_gate_is_a_conflict() {
    let base = LogicFile::lite_2024().with(|it| it.tail = EQUALITY);
    let ours = base
        .clone()
        .solution(1, "AssertSummationElementMultiple: 32");
    let theirs = base.clone().rows(&[
        ("128, 128, 1, 64", 0),
        ("256, 256, 1, 64", 1),
        ("8, 8, 1, 8", 1),
    ]);
    let [base, ours, theirs] = [base, ours, theirs].map(|it| it.list_form());
    let (report, text) = stopped(&base, &ours, &theirs);
    assert!(report.contains("logic/refused-size"), "{report}");
    let (ran, unmarked) = merge_with([&base, &ours, &theirs], &["--ignore", "logic/refused-size"]);
    assert!(
        ran.status == 0 && ran.stderr.contains("theirs sent 1 size to solution 1"),
        "{ran:?}"
    );
    assert!(
        text.contains("<<<<<<< merged: logic/refused-size"),
        "{text}"
    );
    assert_eq!(
        [keeping(&text, true), keeping(&text, false)],
        [&*unmarked; 2]
    );
    // A fault that a side has already is not the merge's.
    merged(&base, &unmarked, &base.replace("0049", "0051"));
}

#[test]
fn an_id_that_both_sides_give_to_different_solutions_stops_the_merge() {
    let with_id = |name: &str, m| {
        let text = Tuning::base().tune(m, name).written(Style::Mapping);
        text.replace(
            &format!("Min: {name}\n"),
            &format!("Min: {name}\n  SolutionUID: 0u7\n"),
        )
    };
    let project = Project::new();
    project.write("base.yaml", Tuning::base().written(Style::Mapping));
    project
        .write("ours.yaml", with_id("D", 4))
        .write("theirs.yaml", with_id("E", 5));
    let ran = project.run(&["merge", "base.yaml", "ours.yaml", "theirs.yaml"]);
    assert!(
        ran.status == 1
            && ran
                .stderr
                .contains("`SolutionUID: 0u7` is also used in this file"),
        "{ran:?}"
    );
}

#[test]
fn other_files_get_gits_own_merge() {
    let base = "a: 1\nb: 2\nc: 3\nd: 4\n";
    let [ours, theirs] =
        [("a: 1", "a: 5"), ("d: 4", "d: 6")].map(|(old, new)| base.replace(old, new));
    assert_eq!(merged(base, &ours, &theirs), "a: 5\nb: 2\nc: 3\nd: 6\n");
    let (_, text) = stopped(base, &ours, &base.replace("a: 1", "a: 7"));
    assert!(
        text.starts_with("<<<<<<< ours\na: 5\n=======\na: 7\n>>>>>>> theirs\n"),
        "{text}"
    );
    let (report, text) = stopped("\0a", "\0b", "\0c");
    assert!(text == "\0b" && report.contains("left as ours"), "{report}");
}

#[test]
fn damaged_logic_is_never_merged_in_silence() {
    let base = Tuning::base();
    let ours = base.clone().tune(4, "D").list();
    for (theirs, cause) in [
        (
            base.list()[..400].to_owned(),
            "theirs cannot be read as logic",
        ),
        (
            base.list().replace("[2, 0.0]", "[3, 0.0]"),
            "names solution 3, which is not there",
        ),
    ] {
        let (report, text) = stopped(&base.list(), &ours, &theirs);
        assert!(
            report.contains(cause) && text.contains("SolutionNameMin: D"),
            "{report}"
        );
    }
    let project = Project::new();
    project
        .write("a", &ours)
        .run(&["merge", "a", "a", "b"])
        .refused(&["cannot read b"]);
    assert_eq!(project.read("a"), ours);
}

#[test]
fn no_damage_makes_the_merge_panic() {
    for style in STYLES {
        let versions = [
            Tuning::base(),
            Tuning::base().tune(1, "D"),
            Tuning::base().tune(1, "E").drop(2),
        ];
        let whole = versions
            .map(|it| it.written(style))
            .join("\x0c")
            .into_bytes();
        let read = |bytes: &[u8]| {
            // Most bytes would only make it no YAML.
            let tame = |&byte: &u8| {
                if byte < 0x80 {
                    byte
                } else {
                    b" \n#-,019"[usize::from(byte % 8)]
                }
            };
            tl_lint::__internal::fuzz::merge(&Vec::from_iter(bytes.iter().map(tame)));
        };
        crate::support::damage::assert_survives_damage(read, &whole, 0..whole.len(), 300);
    }
}
