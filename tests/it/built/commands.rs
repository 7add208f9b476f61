//! `files` and `inspect`.

use serde_json::json;

use crate::support::Project;
use crate::support::device::bundle_for;
use crate::support::library::Library;

fn classic() -> Library {
    Library::classic(&["gfx90a", "gfx1030"])
}

#[test]
fn files_lists_shared_files_and_only_the_variant_that_is_asked_for() {
    let ran = classic()
        .project()
        .run(&["files", "library", "--gpu-targets", "gfx90a:xnack-"]);
    let due = [
        "Kernels.so-000-gfx90a-xnack-.hsaco",
        "TensileLibrary_Type_SS_fallback.dat",
        "TensileLibrary_Type_SS_fallback_gfx90a-xnack-.hsaco",
        "TensileLibrary_Type_SS_gfx90a.co",
        "TensileLibrary_Type_SS_gfx90a.dat",
        "TensileLibrary_lazy_gfx90a.dat",
    ];
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), due);
}

#[test]
fn files_takes_every_gpu_by_default_and_counts_from_the_given_path() {
    let ran = classic().project().lint(&["files", "."]);
    let due: Vec<_> = classic()
        .0
        .keys()
        .map(|name| format!("library/{name}"))
        .collect();
    assert_eq!(
        (&ran.json["files"], &ran.json["targets"]),
        (&json!(due), &json!(["gfx1030", "gfx90a"]))
    );
}

#[test]
fn files_never_passes_off_a_short_list() {
    classic()
        .project()
        .run(&["files", "library", "--gpu-targets", "gfx942"])
        .refused(&["gfx942", "gfx1030 and gfx90a"]);
    Project::new()
        .run(&["files", "."])
        .refused(&["no built library"]);
    let ran = classic()
        .without("TensileLibrary_Type_SS_fallback.dat")
        .project()
        .run(&["files", "library"]);
    assert!(
        ran.status == 1 && ran.stderr.contains("fallback.dat` is missing"),
        "{ran:?}"
    );
}

#[test]
fn inspect_shows_a_librarys_targets_variants_and_problem_types() {
    let project = classic().project();
    let shown = project.lint(&["inspect", "library"]).json;
    assert_eq!(
        [
            &shown["solutions"],
            &shown["code_objects"],
            &shown["kernels"]
        ],
        [3, 8, 11]
    );
    assert_eq!(
        shown["gpus"][1]["xnack_variants"],
        json!(["xnack+", "xnack-"])
    );
    assert_eq!(
        shown["problem_types"][0]["processors"],
        json!(["gfx1030", "gfx90a"])
    );
    insta::assert_snapshot!(project.run(&["inspect", "library"]).stdout);
}

#[test]
fn inspect_shows_each_kind_of_file() {
    let project = Library::lite(&["gfx942"]).project();
    let inspect = |name: &str| {
        project
            .lint(&["inspect", "--details", &format!("library/{name}")])
            .json
    };
    let shard = inspect("TensileLibrary_Type_HH_gfx942.dat");
    assert_eq!(
        (&shard["processors"], &shard["solution_list"][1]["index"]),
        (&json!(["gfx942"]), &json!(1))
    );
    assert_eq!(
        inspect("TensileLibrary_lazy_gfx942.dat")["shards"][0]["shard"],
        "TensileLibrary_Type_HH_gfx942"
    );
    assert_eq!(
        inspect("hipblasltExtOpLibrary.dat")["gpus"][0]["operations"],
        json!(["Softmax"])
    );
    let code = inspect("TensileLibrary_Type_HH_gfx942.co");
    assert_eq!(
        (&code["compression"], &code["kernel_list"][0]["vgprs"]),
        (&json!(["zstd (version 2)"]), &json!(32))
    );
    project.link_with_section(
        "library/libhipblaslt.so",
        ".hip_fatbin",
        &bundle_for(&["gfx90a:xnack-"], &["k"]),
    );
    let host = inspect("libhipblaslt.so");
    assert_eq!(
        (&host["soname"], &host["targets"][0]["target"]),
        (&json!("libhipblaslt.so"), &json!("gfx90a:xnack-"))
    );
}

#[test]
fn inspect_shows_a_logic_file() {
    let logic = "\
- {MinimumRequiredVersion: 4.33.0}
- aquavanjaram
- {Architecture: gfx942, CUCount: 80}
- [Device 74a0]
- {OperationType: GEMM, DataType: 4, DestDataType: 4, TransposeA: true, TransposeB: false, Batched: true}
- - {SolutionIndex: 0, SolutionNameMin: first}
  - {SolutionIndex: 1, SolutionNameMin: second}
- [2, 3, 0, 1]
- - [[64, 64, 1, 64], [1, 0.0]]
  - [[128, 64, 1, 64], [1, 0.0]]
- null
- null
- DeviceEfficiency
- Equality
";
    let shown = Project::new()
        .write("logic.yaml", logic)
        .lint(&["inspect", "--details", "logic.yaml"])
        .json;
    assert_eq!(
        [&shown["architecture"], &shown["library_type"]],
        ["gfx942", "Equality"]
    );
    assert_eq!(
        [
            &shown["cu_count"],
            &shown["rows"],
            &shown["solutions_in_no_table"]
        ],
        [80, 2, 1]
    );
    assert_eq!(
        shown["solution_list"][1],
        json!({"position": 1, "rows": 2, "name": "second"})
    );
}

#[test]
fn inspect_says_why_it_cannot() {
    let project = Project::new();
    project.write("k.co", "").write("notes.txt", "text");
    project
        .run(&["inspect", "k.co"])
        .refused(&["k.co is empty"]);
    project
        .write("k.so", "")
        .run(&["inspect", "k.so"])
        .refused(&["k.so is empty"]);
    project
        .run(&["inspect", "notes.txt"])
        .refused(&["notes.txt is no"]);
}
