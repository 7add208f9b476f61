//! `--manifest --problems`.

use serde_json::json;

use super::{CODE, FIRST, SECOND, SGEMM, SHARD, for_cards, lite};
use crate::support::archive::{Item, deb};
use crate::support::device::elf;
use crate::support::library::{FALLBACK, LITE_KERNELS, Library};
use crate::support::{Project, Ran};

const NO_SOLUTION: &str = "workload/no-solution";
const LOST_KERNEL: &str = "workload/lost-kernel";

fn gate(library: &Library, lines: &[&str], more: &[&str]) -> Ran {
    let project = library.project();
    project.write("app.log", lines.join("\n"));
    project.lint(&[&["--manifest", "library", "--problems", "app.log"], more].concat())
}

#[test]
fn a_workload_that_is_served_passes() {
    let ran = gate(&lite(), &["hello", FIRST, SECOND], &["--require-complete"]);
    ran.clean().quiet("workload/no-solution");
    ran.quiet("workload/lost-kernel")
        .quiet("workload/unread-line");
    assert!(ran.stdout.contains("asked for 2 problems on each target"));
    lite().lint(&["--manifest"]).off(NO_SOLUTION);
    lite()
        .project()
        .run(&["library", "--problems", "x"])
        .refused(&["--manifest"]);
}

#[test]
fn problems_without_a_solution_fail_and_those_of_one_cause_are_one_finding() {
    let ran = gate(
        &lite(),
        &[FIRST, "hipblaslt-bench -m 8", "hipblaslt-bench -m 9"],
        &[],
    );
    let finding = ran.shows("workload/no-solution", &["app.log:2", "only as TN"]);
    assert_eq!((ran.status, &finding["count"]), (1, &json!(2)));
}

#[test]
fn each_target_must_serve_the_workload() {
    let two = ["--gpu-targets", "gfx942;gfx950", "--select", "workload/"];
    let both = gate(&Library::lite(&["gfx942", "gfx950"]), &[FIRST], &two);
    assert_eq!(
        both.clean().json["summary"]["targets"],
        json!(["gfx942", "gfx950"])
    );
    gate(&lite(), &[FIRST], &two).fires(NO_SOLUTION, &["no catalog for gfx950"]);
}

#[test]
fn other_cards_of_the_target_are_a_warning_unless_one_card_is_named() {
    let usual = for_cards(json!({"type": "CUCount", "value": 304}));
    let ran = gate(&usual, &[FIRST], &[]);
    let finding = ran.fires(NO_SOLUTION, &["on the other cards of gfx942"]);
    assert_eq!((ran.status, &finding["severity"]), (0, &json!("warning")));
    gate(&usual, &[FIRST], &["--compute-units", "304"]).quiet(NO_SOLUTION);
    assert_eq!(gate(&usual, &[FIRST], &["--compute-units", "80"]).status, 1);
    let discrete = for_cards(json!({"type": "IsAPU", "value": 0}));
    gate(&discrete, &[FIRST], &[]).fires(NO_SOLUTION, &["gfx942 as an APU"]);
}

#[test]
fn a_pruned_bundle_must_keep_what_the_workload_needs_and_nothing_else() {
    let only = ["--select", "workload/"];
    let without_fallback = Library::classic(&["gfx942"]).without(&format!("{FALLBACK}.dat"));
    gate(&without_fallback, &[SGEMM], &only).clean();
    gate(&lite().without(SHARD), &[FIRST], &only)
        .shows("workload/lost-kernel", &[SHARD, "is missing"]);
    gate(&lite().without(CODE), &[FIRST], &only).fires(LOST_KERNEL, &[CODE, "is missing"]);
    gate(&lite().with(CODE, Vec::new()), &[FIRST], &only).fires(LOST_KERNEL, &[CODE, "is empty"]);
    let other_gpu = lite().with(CODE, elf("gfx90a", &LITE_KERNELS));
    gate(&other_gpu, &[FIRST], &only).fires(LOST_KERNEL, &["has no code for gfx942"]);
    let stripped = lite().with(CODE, elf("gfx942", &LITE_KERNELS[..1]));
    gate(&stripped, &[FIRST], &only).clean();
    gate(&stripped, &[SECOND], &only).fires(LOST_KERNEL, &["lacks the kernel of solution 1"]);
}

#[test]
fn every_candidate_must_be_there() {
    let ranked = super::with_tree(json!({"type": "Prediction", "table": [0, 1]}));
    gate(&ranked, &[FIRST], &["--require-complete"]).quiet(LOST_KERNEL);
    let stripped = ranked.with(CODE, elf("gfx942", &LITE_KERNELS[..1]));
    gate(&stripped, &[FIRST], &[]).fires(LOST_KERNEL, &["may need"]);
}

#[test]
fn what_cannot_be_judged_never_passes_in_silence() {
    let unknown = gate(&lite(), &[FIRST, "hipblaslt-bench --new 1"], &[]);
    unknown.shows("workload/unread-line", &["app.log:2", "`--new`"]);
    gate(&lite(), &[FIRST, SGEMM], &[])
        .clean()
        .not_checked("workload/");
    let newer = super::with_tree(json!({"type": "Oracle"}));
    gate(&newer, &[FIRST], &[])
        .quiet(NO_SOLUTION)
        .not_checked("workload/");

    let project = lite().project();
    project.write("other.log", SGEMM).write("empty.log", "");
    let ask = |log| project.run(&["--manifest", "library", "--problems", log]);
    ask("other.log").refused(&["for rocBLAS", "no such library"]);
    ask("empty.log").refused(&["empty.log has no"]);
    let over = [
        "--manifest",
        "library",
        "--problems",
        "other.log",
        "-o",
        "other.log",
    ];
    project.run(&over).refused(&["not written over it"]);
}

#[test]
fn packages_are_judged_alone_or_overlaid() {
    let project = Project::new();
    let files = Library::classic(&["gfx942"]).0;
    let paths = Vec::from_iter(
        files
            .keys()
            .map(|name| format!("usr/lib/rocblas/library/{name}")),
    );
    let items = paths.iter().zip(files.values());
    let (code, catalogs): (Vec<_>, Vec<_>) = items.partition(|(path, _)| path.ends_with("o"));
    for (name, items) in [("code.deb", code), ("catalogs.deb", catalogs)] {
        let items = Vec::from_iter(
            items
                .into_iter()
                .map(|(path, bytes)| Item::File(path, bytes)),
        );
        project.write(name, deb(&items));
    }
    project.write("app.log", SGEMM);
    let gate = |packages: &[&str]| {
        project.lint(
            &[
                &[
                    "--manifest",
                    "--problems",
                    "app.log",
                    "--select",
                    "workload/",
                ],
                packages,
            ]
            .concat(),
        )
    };
    gate(&["catalogs.deb"]).fires(LOST_KERNEL, &["catalogs.deb", "SS_gfx942.co"]);
    gate(&["--overlay", "catalogs.deb", "code.deb"]).clean();
    let asked = project.run(&["which", "catalogs.deb", "--problems", "app.log"]);
    assert!(
        asked.status == 1 && asked.stdout.contains("SS_gfx942.co` is missing"),
        "{asked:?}"
    );
}
