//! `tl-lint diff`.

mod revisions;

use serde_json::json;

use crate::support::{Project, fixture};

const NAME: &str = "gfx942_Cijk_Ailk_Bljk_SB.yaml";

/// Solutions as (name, DepthU), and rows as (M, position, speed).
fn logic(solutions: &[(&str, u32)], rows: &[(u32, usize, f32)]) -> String {
    let solution = |(index, (name, depth))| {
        format!(
            "{{SolutionIndex: {index}, SolutionNameMin: {name}, DepthU: {depth}, SourceSwap: false}}"
        )
    };
    let row = |(m, at, speed): &(_, _, f32)| format!("[[{m}, 8, 1, 8], [{at}, {speed:?}]]");
    format!(
        "- {{MinimumRequiredVersion: 4.33.0}}\n- aquavanjaram\n- gfx942\n- [Device 74a0]\n\
         - {{OperationType: GEMM, DataType: 0, Batched: true}}\n- [{}]\n- [2, 3, 0, 1]\n- [{}]\n\
         - null\n- null\n- DeviceEfficiency\n- Equality\n",
        Vec::from_iter(solutions.iter().copied().enumerate().map(solution)).join(", "),
        Vec::from_iter(rows.iter().map(row)).join(", "),
    )
}

fn before() -> String {
    logic(
        &[("A", 16), ("B", 32), ("C", 64)],
        &[(1, 0, 10.0), (2, 1, 10.0), (3, 2, 10.0), (4, 0, 10.0)],
    )
}

fn tuned() -> String {
    logic(
        &[("D", 8), ("B", 48), ("A", 16)],
        &[(1, 2, 7.5), (2, 1, 12.0), (3, 0, 10.0), (5, 0, 10.0)],
    )
}

#[test]
fn renumbering_and_respelling_are_no_change() {
    let project = Project::new();
    let shuffled = logic(
        &[("C", 64), ("A", 16), ("B", 32)],
        &[(4, 1, 10.0), (1, 1, 10.0), (2, 2, 10.0), (3, 0, 10.0)],
    );
    project.write("old.yaml", before()).write(
        "new.yaml",
        shuffled.replace("false", "False").replace('\n', "\r\n"),
    );
    let ran = project.run(&["diff", "old.yaml", "new.yaml"]);
    assert_eq!((&*ran.stdout, ran.status), ("No changes.\n", 0));
}

#[test]
fn a_tuning_change_is_told_in_a_reviewers_terms() {
    let project = Project::new();
    project
        .write("old.yaml", before())
        .write("new.yaml", tuned().replace("74a0", "74a1"));
    insta::assert_snapshot!(project.run(&["diff", "old.yaml", "new.yaml"]).stdout, @r"
    Status   Solutions  Sizes  Rerouted  Slower  File
    changed  +1 -1 ~1   +1 -1  1         1       new.yaml

    new.yaml: changed; 1 speed rose
      1 header field changed:
        DeviceNames Device 74a0 -> Device 74a1
      1 solution added:
        solution 0 (D)
      1 solution removed:
        solution 2 (C)
      1 solution changed:
        solution 1 (B): DepthU 32 -> 48
      1 speed fell:
        [1, 8, 1, 8]: 10 -> 7.5 (-25.0%)
      1 size dropped:
        [4, 8, 1, 8]: solution 0 (A)
      1 size sent to another kernel:
        [3, 8, 1, 8]: solution 2 (C) -> solution 0 (D)
          DepthU 64 -> 8
      1 size added:
        [5, 8, 1, 8]: solution 0 (D)

    1 logic file changed, 1 solution added, 1 solution removed, 1 solution changed, 1 size added, 1 size dropped, 1 size sent to another kernel, 1 speed fell.
    ");
    let report = project.lint(&["diff", "old.yaml", "new.yaml"]).json;
    assert_eq!(
        report["files"][0]["solutions"]["changed"],
        json!([{"index": 1, "name": "B", "old_index": 1, "parameters": [{"name": "DepthU", "old": "32", "new": "48"}]}])
    );
    assert_eq!(report["summary"]["sizes_rerouted"], 1);
    let markdown = project
        .run(&["diff", "old.yaml", "new.yaml", "--format", "markdown"])
        .stdout;
    assert!(
        markdown.contains("- <code>solution 1 (B): DepthU 32 -&gt; 48</code>"),
        "{markdown}"
    );
}

#[test]
fn rerouted_sizes_show_where_their_kernels_differ() {
    let [a, b] = ["SU8", "SU32"]
        .map(|it| format!("Cijk_Ailk_Bljk_SB_MT32x32x32_MI16x16x1_SN_GRVWA8_GRVWB8_{it}_WG32_8_1"));
    let solutions = [(&*a, 16), (&*b, 32)];
    let project = Project::new();
    project.write("old.yaml", logic(&solutions, &[(1, 0, 0.0), (2, 0, 0.0)]));
    project.write("new.yaml", logic(&solutions, &[(1, 1, 0.0), (2, 1, 0.0)]));
    let ran = project.run(&["diff", "old.yaml", "new.yaml"]);
    let told = "    [1, 8, 1, 8] and [2, 8, 1, 8]: solution 0 (…MT32x32x32…SU8…) -> solution 1 (…MT32x32x32…SU32…)\n      DepthU 16 -> 32\n";
    assert!(ran.stdout.contains(told), "{}", ran.stdout);
    assert_eq!(
        project.lint(&["diff", "old.yaml", "new.yaml"]).json["files"][0]["sizes"]["kernel_pairs"],
        json!([{"old_index": 0, "new_index": 1, "parameters": [{"name": "DepthU", "old": "16", "new": "32"}]}])
    );
}

#[test]
fn rows_that_lose_their_leading_dimensions_are_not_dropped() {
    let project = Project::new();
    let wide = before().replace("1, 8]", "1, 8, 9, 9, 9, 9]");
    let twice = wide.replace("- [[[", "- [[[3, 8, 1, 8, 7, 7, 7, 7], [2, 10.0]], [[");
    project
        .write("old.yaml", twice)
        .write("new.yaml", before().replace("[1, 10.0]", "[0, 10.0]"));
    let report = project.lint(&["diff", "old.yaml", "new.yaml"]).json;
    let counts =
        ["added", "dropped", "rerouted"].map(|it| &report["summary"][format!("sizes_{it}")]);
    assert_eq!(counts, [0, 0, 1]);
    assert_eq!(report["files"][0]["sizes"]["leading_dimensions_changed"], 5);
}

#[test]
fn trees_and_revisions_are_compared_file_by_file() {
    let project = Project::new();
    for path in [
        format!("t/a/{NAME}"),
        "t/same.yaml".into(),
        "t/edited.yaml".into(),
        "t/gone.yaml".into(),
    ] {
        project.write(&path, before());
    }
    project
        .commit()
        .git(&["mv", "t/a", "t/b"])
        .git(&["rm", "-q", "t/gone.yaml"]);
    project
        .write("t/edited.yaml", tuned())
        .write("t/new.yaml", tuned())
        .commit();
    for sides in [["HEAD~1:t", "t"], ["HEAD~1:t", "HEAD:./t"]] {
        let report = project.lint(&["diff", sides[0], sides[1]]).json;
        let files = report["files"].as_array().unwrap().iter();
        assert_eq!(
            json!(Vec::from_iter(files.map(|it| [
                &it["path"],
                &it["status"],
                &it["old_path"]
            ]))),
            json!([
                [format!("b/{NAME}"), "changed", format!("a/{NAME}")],
                ["edited.yaml", "changed", null],
                ["gone.yaml", "removed", null],
                ["new.yaml", "added", null]
            ])
        );
    }
    let ran = project.lint(&["diff", "HEAD~1:t/edited.yaml", "t/edited.yaml"]);
    assert_eq!(ran.json["summary"]["solutions_changed"], 1);
    assert_eq!(project.run(&["diff", "HEAD:", "."]).stdout, "No changes.\n");
    project
        .run(&["diff", "HEAD:nowhere", "t"])
        .refused(&["has no `nowhere`"]);
    project
        .run(&["diff", "t/new.yaml", "t"])
        .refused(&["folder"]);
}

#[test]
fn a_damaged_file_is_named_and_the_others_are_still_compared() {
    let project = Project::new();
    project
        .write("old/a.yaml", before())
        .write("old/b.yaml", before());
    project
        .write("new/a.yaml", &before()[..150])
        .write("new/b.yaml", tuned());
    let ran = project.lint(&["diff", "old", "new"]);
    assert_eq!(
        (ran.status, &ran.json["unreadable"][0]["path"]),
        (1, &json!("new/a.yaml"))
    );
    assert_eq!(ran.json["files"][0]["path"], "b.yaml");
    project.write("empty/ci.yml", "on: push\n");
    project
        .run(&["diff", "empty", "empty"])
        .refused(&["nothing to compare"]);
    project
        .run(&["diff", "empty/ci.yml", "old/a.yaml"])
        .refused(&["not a logic file"]);
}

#[test]
fn built_libraries_are_compared_by_target_and_problem_type() {
    let project = Project::new();
    let catalog = |target: &str| {
        let path = fixture(&format!("runnable/library/TensileLibrary_{target}.yaml"));
        std::fs::read_to_string(path).unwrap()
    };
    project.write("old/TensileLibrary_gfx90a.yaml", catalog("gfx90a"));
    project.write("old/TensileLibrary_gfx942.yaml", catalog("gfx942"));
    project.write(
        "new/TensileLibrary_gfx942.yaml",
        catalog("gfx942").replace("Float", "Double"),
    );
    project.write("new/TensileLibrary_gfx950.yaml", catalog("gfx950"));
    let report = project.lint(&["diff", "old", "new"]).json;
    let targets = report["targets"].as_array().unwrap();
    assert_eq!(
        json!(Vec::from_iter(
            targets.iter().map(|it| [&it["target"], &it["status"]])
        )),
        json!([
            ["gfx90a", "removed"],
            ["gfx942", "changed"],
            ["gfx950", "added"]
        ])
    );
    assert!(
        targets[1]["problem_types_gained"]
            .to_string()
            .contains("Double"),
        "{report}"
    );
    assert!(
        targets[1]["problem_types_lost"]
            .to_string()
            .contains("Float"),
        "{report}"
    );
    assert_eq!(project.run(&["diff", "old", "old"]).stdout, "No changes.\n");
    project
        .write("logic/a.yaml", before())
        .run(&["diff", "old", "logic"])
        .refused(&["built library"]);
}
