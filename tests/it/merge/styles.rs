//! Files as people and tools write them.

use super::{keeping, merged, stopped};
use crate::support::tuning::{STYLES, Style, Tuning};
use crate::support::{Project, as_utf16};

fn versions() -> [Tuning; 4] {
    let base = Tuning::base();
    let both = base.clone().drop(1).tune(4, "D").tune(5, "E");
    [
        base.clone(),
        base.clone().drop(1).tune(4, "D"),
        base.tune(5, "E"),
        both,
    ]
}

#[test]
fn the_encoding_and_the_line_ends_are_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").into(),
        as_utf16,
    ];
    for encode in encodings {
        let [base, ours, theirs, both] = versions().map(|it| it.list());
        let project = Project::new();
        project
            .write("base", &base)
            .write("ours", encode(&ours))
            .write("theirs", theirs);
        let ran = project.run(&["merge", "base", "ours", "theirs"]);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        assert_eq!(std::fs::read(project.path("ours")).unwrap(), encode(&both));
    }
}

#[test]
fn comments_of_both_sides_stay_with_what_they_are_about() {
    let [base, ours, theirs, both] = versions().map(|it| it.written(Style::Mapping));
    let by_us = |text: &str| {
        let text = text.replace("Min: B", "Min: B  # ours");
        format!("# top\n{}", text.replace("- - [4,", "# our size\n- - [4,"))
    };
    let by_them = |text: &str| {
        let text = text
            .replace("Min: B", "Min: B  # theirs")
            .replace("- - [2,", "# old size\n- - [2,");
        text.replace("0.0]\nLibraryType", "0.0] # their size\nLibraryType") + "# end\n"
    };
    let text = merged(&base, &by_us(&ours), &by_them(&theirs));
    assert_eq!(text, by_us(&by_them(&both)));
}

#[test]
fn a_side_may_have_written_the_file_in_another_style() {
    let [base, ours, theirs, both] = versions();
    for style in STYLES {
        let [base, ours, theirs] = [base.list(), ours.written(style), theirs.list()];
        for text in [merged(&base, &ours, &theirs), merged(&base, &theirs, &ours)] {
            assert_eq!(Tuning::read(&text).routes(), both.routes(), "{text}");
        }
    }
}

#[test]
fn a_conflict_at_the_start_of_a_list_leaves_yaml_either_way() {
    let base = Tuning::base();
    let (ours, theirs) = (
        base.clone().drop(1).tune(2, "D"),
        base.clone().tune(1, "E").drop(2),
    );
    for style in STYLES {
        let (_, text) = stopped(
            &base.written(style),
            &ours.written(style),
            &theirs.written(style),
        );
        for (is_ours, side) in [(true, &ours), (false, &theirs)] {
            assert_eq!(
                Tuning::read(&keeping(&text, is_ours)).routes(),
                side.routes()
            );
        }
    }
}

#[test]
fn anchors_stay_unless_their_solution_goes() {
    // Classic Tensile reads them, and its tools write them for a value that solutions share.
    let anchored = |tuning: &Tuning| {
        let text = tuning
            .list()
            .replace("- DeviceEfficiency\n- GridBased\n", "");
        let text = text.replace("    StaggerU", "    WorkGroup: *id001\n    StaggerU");
        text.replacen("*id001", "&id001 [16, 16, 1]", 1)
    };
    let base = Tuning::base();
    let (ours, theirs) = (base.clone().tune(4, "D"), base.clone().tune(5, "E"));
    let text = merged(&anchored(&base), &anchored(&ours), &anchored(&theirs));
    assert_eq!(Tuning::read(&text), ours.clone().tune(5, "E"));
    assert_eq!(text.matches("*id001").count(), 3, "{text}");
    let text = merged(
        &anchored(&base),
        &anchored(&ours),
        &anchored(&base.clone().drop(1)),
    );
    assert_eq!(Tuning::read(&text), ours.drop(1));
    assert_eq!(text.matches("WorkGroup: [16, 16, 1]").count(), 3, "{text}");
}

#[test]
fn decision_trees_follow_their_solutions() {
    let trees = |tuning: &Tuning, threshold: u32| {
        let text = tuning.written(Style::OlderMapping);
        let at = tuning.kernels.iter().position(|it| it.name == "C").unwrap();
        format!(
            "{}LibraryType: DecisionTree\nLibrary:\n- fallback: {at}\n  trees:\n  - {{solution: {at}, tree: [{threshold}]}}\n",
            text.split("LibraryType").next().unwrap()
        )
    };
    let (base, fewer) = (Tuning::base(), Tuning::base().drop(1));
    assert_eq!(
        merged(&trees(&base, 1), &trees(&fewer, 1), &trees(&base, 2)),
        trees(&fewer, 2)
    );
    let edited = base.clone().edit("A", |it| it.stagger = 16);
    let (report, text) = stopped(&trees(&base, 1), &trees(&fewer, 1), &trees(&edited, 1));
    assert!(
        report.contains("removed") && report.contains("StaggerU 8 -> 16"),
        "{report}"
    );
    assert_eq!(keeping(&text, true), trees(&fewer, 1));
}
