//! `inspect` of folders and configs, and `explain` of parameters.

use serde_json::json;

use crate::support::Project;
use crate::support::config::Config;
use crate::support::device::{bundle_for, elf};
use crate::support::library::Library;
use crate::support::logic::LogicFile;

#[test]
fn a_library_is_shown_only_for_the_targets_that_are_asked_for() {
    let project = Library::lite(&["gfx942", "gfx950"]).project();
    let shown = project.lint(&["inspect", "library", "--gpu-targets", "gfx950"]);
    assert!(!shown.stdout.contains("gfx942"), "{}", shown.stdout);
    assert_eq!(shown.json["solutions"], 2);
    assert_eq!(
        shown.json["serves"],
        json!([{"gpu": "gfx950", "types": "f16", "modes": [], "layouts": ["TN"], "only_with_compute_units": [], "features": []}])
    );
}

#[test]
fn people_are_shown_no_operation_identifier() {
    let project = Library::lite(&["gfx942"]).project();
    for name in [
        "",
        "TensileLibrary_lazy_gfx942.dat",
        "TensileLibrary_Type_HH_gfx942.dat",
    ] {
        let shown = project.run(&["inspect", &format!("library/{name}")]).stdout;
        assert!(
            shown.contains("f16") && !shown.contains("Contraction"),
            "{shown}"
        );
    }
}

#[test]
fn a_tree_of_logic_gets_the_table_of_a_library() {
    let project = Project::new();
    let with_bias = "UseBias: 1; BiasDataTypeList: [0, 4]";
    for (name, file) in [
        ("gfx942/nn", LogicFile::version_5().problem(with_bias)),
        (
            "gfx942/tn",
            LogicFile::version_5()
                .problem(with_bias)
                .problem("TransposeA: true"),
        ),
        (
            "gfx942/nt",
            LogicFile::version_5().problem("TransposeB: true"),
        ),
        (
            "gfx942/Experimental/grouped",
            LogicFile::version_5().problem("GroupedGemm: true"),
        ),
        ("gfx950/nn", LogicFile::gfx950().problem("DestDataType: 0")),
    ] {
        project.write(&format!("asm_full/{name}.yaml"), file.list_form());
    }
    insta::assert_snapshot!(project.run(&["inspect", "asm_full"]).stdout, @r"
    path:                         asm_full
    kind:                         logic-tree
    files:                        4
    files that builds leave out:  1
    solutions:                    8
    rows:                         8

    gpus:
      processor  files  solutions  rows
      gfx942         3          6     6
      gfx950         1          2     2

    serves:
      gpu     type      NN   NT   TN   TT  features
      gfx942  f16       -    yes  -    -   -
      gfx942  f16       yes  -    yes  -   f16/f32 bias
      gfx950  f16->f32  yes  -    -    -   -
    ");
    project.write("asm_full/gfx942/cut.yaml", "- [");
    let shown = project
        .lint(&["inspect", "asm_full", "--gpu-targets", "gfx950"])
        .json;
    assert_eq!(
        (&shown["files"], &shown["serves"][0]["types"]),
        (&json!(1), &json!("f16->f32"))
    );
    assert_eq!(shown["unreadable"][0]["file"], "asm_full/gfx942/cut.yaml");
}

#[test]
fn a_folder_of_loose_code_objects_is_listed() {
    let project = Project::new();
    project
        .write("out/a.co", elf("gfx942", &["one", "two"]))
        .write(
            "out/deep/b.hsaco",
            bundle_for(&["gfx942", "gfx1100"], &["three"]),
        )
        .write("out/cut.hsaco", "");
    let shown = project.lint(&["inspect", "out"]).json;
    assert_eq!(
        [&shown["files"], &shown["code_objects"], &shown["kernels"]],
        [2, 3, 4]
    );
    assert_eq!(shown["unreadable"][0]["file"], "out/cut.hsaco");
    let shown = project
        .lint(&["inspect", "out", "--details", "--gpu-targets", "gfx1100"])
        .json;
    assert_eq!(
        (&shown["files"], &shown["kernel_list"][0]["name"]),
        (&json!(1), &json!("three"))
    );
    project
        .write("none/README", "")
        .run(&["inspect", "none"])
        .refused(&["no built library"]);
}

/// The kernels, sizes and benchmarks of a config.
fn counts(config: &Config) -> [u64; 3] {
    let shown = Project::new()
        .write("c.yaml", config.text())
        .lint(&["inspect", "c.yaml"]);
    ["kernels", "sizes", "benchmarks"].map(|key| shown.json[key].as_u64().expect(&shown.stderr))
}

#[test]
fn a_config_is_counted_as_the_generator_forks_it() {
    let config = Config {
        group: &[
            "BenchmarkCommonParameters: [{StaggerU: [0, 4]}, {DepthU: [1, 2, 4, 8]}]",
            "CustomKernels: [Mine]",
        ],
        fork: &["DepthU: [16, 32, 64]", "GlobalSplitU: [1]"],
        sizes: &[
            "Exact: [8, 8, 1, 8]",
            "Range: [[64, 256], 0, [1], [1, 1, 1, 7]]",
        ],
        ..Config::VERSION_5
    };
    assert_eq!(counts(&config), [2 * 3 + 1, 1 + 4 * 4, 7 * 17]);

    let fork = &["DepthU: [16, 32]", "Groups: [[{DepthU: 8}, {StaggerU: 0}]]"];
    assert_eq!(
        counts(&Config {
            fork,
            ..Config::VERSION_5
        })[0],
        1 + 2
    );
    assert_eq!(
        counts(&Config {
            fork,
            ..Config::OLDER
        })[0],
        2 + 2
    );
    let fork = &["Groups: [[{StaggerU: [0, 4, 8], WorkGroup: [16, 16, 1]}]]"];
    assert_eq!(
        counts(&Config {
            fork,
            ..Config::VERSION_5
        })[0],
        3
    );
}

#[test]
fn a_vast_range_is_counted_and_an_endless_one_is_refused() {
    let sizes = &["Range: [[1, 1, 4000000000], [1, 1, 1000], [1], [1]]"];
    assert_eq!(
        counts(&Config {
            sizes,
            ..Config::VERSION_5
        })[1],
        4_000_000_000_000
    );
    let sizes = &["Range: [[1, 0, 8], [1], [1], [1]]"];
    let project = Project::new();
    project.write(
        "c.yaml",
        Config {
            sizes,
            ..Config::VERSION_5
        }
        .text(),
    );
    project
        .run(&["inspect", "c.yaml"])
        .refused(&["c.yaml", "has no end"]);
}

#[test]
fn explain_says_what_a_parameter_may_be_and_where() {
    let project = Project::new();
    insta::assert_snapshot!(project.run(&["explain", "depthu", "--dialect", "tensilelite"]).stdout, @r"
    # DepthU (tensilelite 5.0.0)

    Section:    ForkParameters or BenchmarkCommonParameters, as a list of values to try
    Type:       an integer
    Values:     -1, 2..1024
    Default:    -1
    ");
    for (name, section) in [
        ("NumWarmups", "GlobalParameters"),
        ("DataType", "the problem type"),
        ("ScheduleName", "LibraryLogic"),
        ("MacroTile0", "only found in logic"),
    ] {
        let shown = project.lint(&["explain", name]).json;
        assert!(
            shown[0]["section"].as_str().unwrap().contains(section),
            "{shown}"
        );
    }
    project
        .run(&["explain", "DepthV"])
        .refused(&["did you mean `DepthU`"]);
    project
        .run(&["explain", "logc"])
        .refused(&["did you mean `logic`"]);
    project
        .run(&["explain", "VectorWidth", "--dialect", "tensilelite"])
        .refused(&["`VectorWidthA` and `VectorWidthB`"]);
}
