//! What an answer holds, and the way to it from the master.

use serde_json::{Value, json};

use super::{CODE, FIRST, MASTER, SECOND, SGEMM, SHARD, answer, for_cards, lite, which, with_tree};
use crate::support::Project;
use crate::support::library::{LITE_KERNELS, Library, SOURCE_KERNEL, assembly_kernel};

#[test]
fn an_answer_has_the_solution_its_files_its_row_and_a_command_that_runs() {
    let project = lite().project();
    let line = "hipblaslt-bench --transA T -m 100 -n 64 -k 512";
    let ran = project.run(&["which", "library", "--problem", line]);
    assert_eq!(ran.status, 0);
    insta::assert_snapshot!(ran.stdout);
    let command = ran.stdout.split("tl-lint ").nth(1).unwrap();
    let tried = project.lint(&Vec::from_iter(command.split_whitespace()));
    assert_eq!(tried.json["runs"][0]["solution"], 1, "{tried:?}");

    let exact = answer(&lite(), FIRST);
    assert_eq!(exact["problem"], FIRST);
    assert_eq!(
        (&exact["target"], &exact["kernel"]),
        (&json!("gfx942"), &json!(LITE_KERNELS[0]))
    );
    assert_eq!(
        (&exact["outcome"], &exact["certain"]),
        (&json!("exact"), &json!(true))
    );
    assert_eq!(exact["file"], format!("library/{CODE}"));
    assert_eq!(
        exact["row"],
        json!({"m": 64, "n": 64, "k": 64, "batch": null})
    );
}

#[test]
fn answers_come_for_each_line_and_target_in_the_order_given() {
    let project = Library::lite(&["gfx942", "gfx950"]).project();
    project.write("log", format!("{SECOND}\n{SECOND}\n"));
    let ran = which(
        &project,
        &["--problem", FIRST, "--problems", "log", "--problem", FIRST],
    );
    let answers = ran.json["problems"].as_array().unwrap().iter();
    let found = Vec::from_iter(answers.map(|it| format!("{} {}", it["target"], it["solution"])));
    // The rows of gfx950 are for larger sizes, so both problems get its first solution.
    let expected = [0, 1, 1, 0].map(|own| [format!("\"gfx942\" {own}"), "\"gfx950\" 2".into()]);
    assert_eq!(found, expected.concat());
}

#[test]
fn a_log_is_summed_up() {
    let project = Project::new();
    lite().write_to(&project, "prefix/lib/hipblaslt/library");
    Library::classic(&["gfx942"])
        .edited(MASTER, |master| {
            master["library"]["rows"].as_array_mut().unwrap().reverse()
        })
        .write_to(&project, "prefix/lib/rocblas/library");
    let lines = [
        "starting",
        FIRST,
        FIRST,
        "hipblaslt-bench --transA T -m 100 -n 64 -k 64",
        "hipblaslt-bench -m 8",
        "hipblaslt-bench -m 9",
        "./rocblas-bench -f axpy -r f32_r -n 100 --incx 1",
        SGEMM,
        "rocblas-bench -f gemm -m 0",
    ];
    project.write("app.log", lines.join("\n"));
    let ask = |format| {
        project.run(&[
            "which",
            "prefix",
            "--problems",
            "app.log",
            "--format",
            format,
        ])
    };
    assert_eq!(ask("human").status, 1);
    insta::assert_snapshot!(ask("human").stdout + "\n" + &ask("concise").stdout);
    let summary = &ask("json").json["summary"];
    assert_eq!(
        (&summary["calls"], &summary["passed_over"]),
        (&json!(7), &json!(2))
    );
    let exact = &summary["by_target"][0]["outcomes"]["exact"];
    assert_eq!(*exact, json!({"problems": 1, "calls": 2}));
    ask("sarif").refused(&["human, concise or json"]);
}

#[test]
fn every_layout_of_a_library_is_followed() {
    let in_subfolders = answer(&Library::lite_in_subfolders(&["gfx942"]), SECOND);
    assert_eq!(in_subfolders["file"], format!("library/gfx942/{CODE}"));
    for library in [
        Library::classic(&["gfx942"]),
        Library::monolithic(&["gfx942"]),
    ] {
        assert_eq!(answer(&library, SGEMM)["kernel"], assembly_kernel("gfx942"));
    }
}

#[test]
fn one_gpu_of_several_is_answered_from_its_own_files() {
    let gpus = ["gfx942", "gfx950"];
    for library in [Library::lite(&gpus), Library::lite_in_subfolders(&gpus)] {
        let ran = which(
            &library.project(),
            &["--gpu-targets", "gfx950", "--problem", FIRST],
        );
        let file = ran.json["problems"][0]["file"].as_str().unwrap();
        assert!(ran.status == 0 && file.ends_with("_gfx950.co"), "{ran:?}");
    }
}

#[test]
fn a_row_that_yields_nothing_is_followed_by_the_fallback() {
    let library =
        Library::classic(&["gfx942"]).edited("TensileLibrary_Type_SS_gfx942.dat", |shard| {
            let predicate = json!({"type": "BoundSizeMultiple", "index": -1, "value": 64});
            shard["solutions"][0]["problemPredicate"] = predicate;
        });
    assert_eq!(answer(&library, SGEMM)["outcome"], "exact");
    let odd = answer(&library, &format!("{SGEMM}1"));
    assert_eq!(
        (&odd["outcome"], &odd["kernel"]),
        (&json!("fallback"), &json!(SOURCE_KERNEL))
    );
    assert_eq!(
        odd["file"],
        "library/TensileLibrary_Type_SS_fallback_gfx942.hsaco"
    );
}

#[test]
fn the_card_is_the_best_known_one_unless_the_options_describe_another() {
    let ask = |library: &Library, card: &[&str]| {
        which(&library.project(), &[&["--problem", FIRST], card].concat()).json["problems"][0]
            .clone()
    };
    let small = for_cards(json!({"type": "CUCount", "value": 80}));
    let reason = "gfx942 has f16 TN, but only on cards with 80 compute units";
    assert_eq!(ask(&small, &[])["reason"], reason);
    assert_eq!(ask(&small, &["--compute-units", "80"])["solution"], 0);
    let apu = for_cards(json!({"type": "IsAPU", "value": 1}));
    assert_eq!(ask(&apu, &[])["solution"], Value::Null);
    assert_eq!(ask(&apu, &["--apu"])["solution"], 0);
    let by_id = ask(&for_cards(json!({"type": "PciChipId", "value": 7})), &[]);
    assert_eq!(
        (&by_id["certain"], &by_id["may_have_none"]),
        (&json!(false), &json!(true))
    );
}

#[test]
fn what_a_problem_needs_and_the_library_lacks_is_named() {
    let helpers = "Kernels.so-000-gfx942.hsaco";
    for (library, solution, words) in [
        (
            lite().without(SHARD),
            Value::Null,
            format!("`{SHARD}` is missing"),
        ),
        (
            lite().with(SHARD, Vec::new()),
            Value::Null,
            format!("`{SHARD}` is empty"),
        ),
        (
            lite().without(CODE),
            json!(1),
            format!("`{CODE}` is missing"),
        ),
        (
            lite().without(helpers),
            json!(1),
            format!("`{helpers}` is missing"),
        ),
    ] {
        let answer = answer(&library, SECOND);
        assert_eq!(
            (&answer["outcome"], &answer["solution"]),
            (&json!("none"), &solution)
        );
        assert!(
            answer["reason"].as_str().unwrap().contains(&words),
            "{answer}"
        );
    }
    // The first solution launches no helper.
    assert_eq!(answer(&lite().without(helpers), FIRST)["outcome"], "exact");
    let other = which(
        &lite().project(),
        &["--problem", FIRST, "--gpu-targets", "gfx1103"],
    );
    assert_eq!(other.status, 1);
    assert_eq!(
        other.json["problems"][0]["reason"],
        "the library has no catalog for gfx1103"
    );
}

#[test]
fn a_shard_that_names_itself_ends_the_search() {
    let looped =
        with_tree(json!({"type": "Placeholder", "value": "TensileLibrary_Type_HH_gfx942"}));
    assert_eq!(answer(&looped, FIRST)["certain"], false);
}

#[test]
fn rocblas_settles_some_problems_by_itself() {
    let library = Library::classic(&["gfx90a"]);
    for (options, outcome) in [
        ("-f gemm_ex -n 1 -k 8 --ldb 8", "host"),
        ("-f gemm -n 1 -k 8 --ldb 8", "neighbour"),
        ("-f gemm_ex -n 1 -k 9 --ldb 9", "neighbour"),
        ("-f gemm_ex -n 1 -k 8 --ldb 8 --outofplace", "neighbour"),
        ("-f gemm_strided_batched --batch_count 0", "host"),
        ("-f gemm_ex --compute_type f16_r", "none"),
    ] {
        let answer = answer(&library, &format!("rocblas-bench --transposeA T {options}"));
        assert_eq!(answer["outcome"], outcome, "{answer}");
    }
}

#[test]
fn rocblas_6_allows_atomics_unless_told_otherwise_and_rocblas_7_the_reverse() {
    let library =
        Library::classic(&["gfx942"]).edited("TensileLibrary_Type_SS_gfx942.dat", |shard| {
            shard["solutions"][0]["problemPredicate"] =
                json!({"type": "DeterministicMode", "value": false});
        });
    for (folder, host, option, solution) in [
        ("rocblas/library", "librocblas.so.5", "", 0),
        ("rocblas/library", "librocblas.so.5", "--atomics_allowed", 1),
        ("rocblas/library", "librocblas.so.4", "", 1),
        ("rocblas/4.4.1/library", "librocblas.so.5", "", 1),
        (
            "rocblas/library",
            "librocblas.so.4",
            "--atomics_not_allowed",
            0,
        ),
    ] {
        let project = Project::new();
        library.write_to(
            project.write(&format!("library/{host}"), ""),
            &format!("library/{folder}"),
        );
        let ran = which(&project, &["--problem", &format!("{SGEMM} {option}")]);
        assert_eq!(
            ran.json["problems"][0]["solution"], solution,
            "{folder} {host} {option}"
        );
    }
}
