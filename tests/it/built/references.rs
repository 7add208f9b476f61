//! Whatever can be selected can be loaded.

use serde_json::json;

use crate::support::device::{Codec, bundle_for, elf, msgpack};
use crate::support::library::{
    FALLBACK, LITE_HELPERS, LITE_KERNELS, Library, MAPPING, SOURCE_KERNEL,
};

const MASTER: &str = "TensileLibrary_lazy_gfx942.dat";
const SHARD: &str = "TensileLibrary_Type_HH_gfx942.dat";
const CODE: &str = "TensileLibrary_Type_HH_gfx942.co";
const HELPERS: &str = "Kernels.so-000-gfx942.hsaco";
const PROBLEM: &str = "f16 TN";

fn lite() -> Library {
    Library::lite(&["gfx942", "gfx1100"])
}

fn classic() -> Library {
    Library::classic(&["gfx90a", "gfx1030"])
}

#[test]
fn a_sound_library_is_counted_and_passes() {
    let ran = lite().lint(&[]);
    ran.clean();
    let summary = &ran.json["summary"];
    assert_eq!(
        [
            &summary["solutions"],
            &summary["code_objects"],
            &summary["kernels"]
        ],
        [4, 8, 14]
    );
}

#[test]
fn files_without_a_master_are_one_error() {
    let ran = lite().without(MASTER).lint(&[]);
    ran.fires("library/missing-master", &["gfx942", MASTER]);
    assert_eq!(ran.findings().len(), 1);
    lite()
        .without(MASTER)
        .lint(&["--gpu-targets", "gfx1100"])
        .quiet("library/missing-master")
        .clean();
}

#[test]
fn a_target_that_was_never_built_is_named() {
    lite()
        .lint(&["--gpu-targets", "gfx942;gfx950"])
        .fires("library/missing-master", &["gfx950", "gfx1100 and gfx942"]);
}

#[test]
fn shared_files_alone_are_no_library() {
    let mut library = classic();
    library.0.retain(|name, _| !name.contains("gfx"));
    library
        .lint(&[])
        .fires("library/missing-master", &["no file for any GPU"]);
}

#[test]
fn a_missing_shard_names_the_gpu_the_problem_and_the_master() {
    let ran = lite().without(SHARD).lint(&[]);
    ran.fires(
        "library/missing-file",
        &[SHARD, MASTER, PROBLEM, "on gfx942"],
    );
    assert_eq!((ran.findings().len(), ran.status), (1, 1));
}

#[test]
fn a_glob_by_target_loses_the_shared_files() {
    let globbed = |mut library: Library, gpu: &str| {
        library.0.retain(|name, _| name.contains(gpu));
        library.lint(&[])
    };
    globbed(classic(), "gfx1030").fires(
        "library/missing-file",
        &["fallback.dat", "lazy_gfx1030.dat", "f32 TN"],
    );
    let ran = globbed(lite(), "gfx942");
    for name in [
        MAPPING,
        "hipblasltExtOpLibrary.dat",
        "hipblasltTransform.hsaco",
    ] {
        ran.fires("library/missing-file", &[name, "gfx942"]);
    }
}

#[test]
fn a_shard_that_all_masters_miss_is_one_finding() {
    let ran = classic().without(&format!("{FALLBACK}.dat")).lint(&[]);
    ran.fires("library/missing-file", &["gfx1030 and gfx90a"]);
    assert_eq!(ran.findings().len(), 1);
}

#[test]
fn a_release_that_wrote_no_mapping_needs_none() {
    let old = Library::lite(&["gfx942"])
        .without(MAPPING)
        .edited(SHARD, |shard| {
            for solution in shard["solutions"].as_array_mut().unwrap() {
                solution.as_object_mut().unwrap().remove("taskPredicate");
            }
        });
    old.lint(&[]).quiet("library/missing-file").clean();
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_a_missing_file() {
    let project = lite().without(CODE).project();
    project.link_to(&format!("library/{CODE}"), "elsewhere.co");
    project
        .lint(&["library"])
        .fires("library/missing-file", &[CODE, SHARD]);
}

#[test]
fn a_changed_kernel_name_is_shown_beside_the_nearest() {
    let library = lite().edited(SHARD, |shard| {
        shard["solutions"][1]["kernelName"] = "Cijk_Alik_Bljk_HHS_MT128x129x32".into()
    });
    library.lint(&[]).fires(
        "library/missing-kernel",
        &[SHARD, "solution 1", CODE, PROBLEM, LITE_KERNELS[1]],
    );
    // Of a lite solution, only `kernelName` is a symbol.
    lite()
        .edited(SHARD, |shard| {
            shard["solutions"][1]["name"] = "other".into()
        })
        .lint(&[])
        .quiet("library/missing-kernel");
}

#[test]
fn a_kernel_must_be_in_its_own_file_and_in_each_variant() {
    let moved = (lite().with(CODE, elf("gfx942", &LITE_KERNELS[..1]))).with(
        HELPERS,
        elf("gfx942", &[&LITE_HELPERS[..], &LITE_KERNELS].concat()),
    );
    moved
        .lint(&[])
        .fires("library/missing-kernel", &[CODE, LITE_KERNELS[1]]);
    let variant = format!("{FALLBACK}_gfx90a-xnack+.hsaco");
    classic()
        .with(&variant, elf("gfx90a:xnack+", &["other"]))
        .lint(&[])
        .fires("library/missing-kernel", &[&variant, SOURCE_KERNEL]);
}

#[test]
fn an_extension_operation_needs_its_kernel() {
    let library = lite().with("extop_gfx942.co", elf("gfx942", &["Softmax_DT_H"]));
    library.lint(&[]).fires(
        "library/missing-kernel",
        &["Softmax will fail on gfx942", "Softmax_DT_S"],
    );
}

#[test]
fn shared_files_must_cover_the_gpus_that_are_judged() {
    let library = (lite().with(
        "hipblasltTransform.hsaco",
        bundle_for(&["gfx942"], &["Transform_S"]),
    ))
    .edited("hipblasltExtOpLibrary.dat", |catalog| {
        drop(catalog.as_object_mut().unwrap().remove("gfx1100"))
    });
    let ran = library.lint(&[]);
    ran.shows(
        "library/unserved-gpu",
        &["hipblasltTransform.hsaco", "only for gfx942", "on gfx1100"],
    );
    ran.fires(
        "library/unserved-gpu",
        &["hipblasltExtOpLibrary.dat", "softmax", "on gfx1100"],
    );
    library
        .lint(&["--gpu-targets", "gfx942"])
        .quiet("library/unserved-gpu")
        .clean();
}

#[test]
fn a_master_copied_under_another_name_selects_nothing() {
    let library = Library::lite(&["gfx1100"]);
    let copy = library.0["TensileLibrary_lazy_gfx1100.dat"].clone();
    library
        .with("TensileLibrary_lazy_gfx1101.dat", copy)
        .lint(&[])
        .fires(
            "library/unserved-gpu",
            &["rows only for gfx1100", "gfx1101"],
        );
}

#[test]
fn an_index_must_be_a_solution_of_the_same_file() {
    let selecting = |index: i64| {
        lite()
            .edited(SHARD, |shard| {
                shard["library"]["table"][0]["index"] = index.into()
            })
            .lint(&[])
    };
    selecting(2).shows("library/dangling-index", &[SHARD, "solution 2", PROBLEM]);
    // Solution 0 is then in no table, and can still be asked for by index.
    selecting(1).quiet("library/dangling-index").clean();
}

#[test]
fn indices_are_followed_through_every_kind_of_node() {
    let single = json!({"type": "Single", "index": 9});
    let sizes = json!([{"type": "FreeSizeA", "index": 0}]);
    let step = json!({"featureIdx": 0, "threshold": 1, "nextIdxLTE": -1, "nextIdxGT": -2});
    for node in [
        json!({"type": "DecisionTree", "features": sizes, "trees": [{"tree": [step], "value": single}]}),
        json!({"type": "DecisionTree", "features": sizes, "trees": [], "nullValue": single}),
        json!({"table": [{"key": [1], "value": single}], "properties": sizes, "distance": "Equality", "type": "Matching"}),
        json!({"type": "FreeSize", "table": [{"index": 9}]}),
        json!({"type": "Prediction", "table": [0, 9]}),
        json!({"type": "MLPClassification", "table": [9]}),
        json!({"type": "GranularitySelection", "indices": [0], "exact": [{"key": [1], "value": 9}]}),
        json!({"rows": [{"library": single, "predicate": {"type": "NewPredicate"}}], "type": "Problem"}),
    ] {
        lite()
            .edited(SHARD, |shard| shard["library"] = node)
            .lint(&[])
            .fires("library/dangling-index", &["solution 9,"]);
    }
}

#[test]
fn an_unknown_node_is_neither_an_error_nor_a_pass() {
    let ran = lite()
        .edited(MASTER, |master| {
            master["library"] = json!({"type": "Oracle", "table": [77]})
        })
        .lint(&[]);
    assert!(
        ran.clean().not_checked("library/dangling-index")["what"]
            .as_str()
            .unwrap()
            .contains("Oracle")
    );
}

#[test]
fn an_index_is_unique_under_a_master_and_no_further() {
    let renumbered = |index: i64| {
        classic().edited("TensileLibrary_Type_SS_gfx1030.dat", |shard| {
            (
                shard["solutions"][0]["index"],
                shard["library"]["table"][0]["index"],
            ) = (index.into(), index.into());
        })
    };
    renumbered(0)
        .lint(&[])
        .shows("library/duplicate-index", &["index 0", FALLBACK, "gfx1030"]);
    renumbered(1)
        .lint(&[])
        .quiet("library/duplicate-index")
        .clean();
    lite()
        .edited(SHARD, |shard| shard["solutions"][1]["index"] = 0.into())
        .lint(&[])
        .fires("library/duplicate-index", &[SHARD]);
}

#[test]
fn the_mapping_must_lead_to_each_solutions_own_shard() {
    let overwritten = lite().with(
        MAPPING,
        msgpack(&json!({"0": "TensileLibrary_Type_HH_gfx1100"})),
    );
    overwritten
        .lint(&[])
        .shows("library/wrong-mapping", &["index 0", SHARD, "gfx942"]);
    overwritten
        .lint(&["--gpu-targets", "gfx1100"])
        .quiet("library/wrong-mapping")
        .clean();
    let stale = lite().edited(MAPPING, |mapping| {
        mapping["90"] = "TensileLibrary_Type_SS_gfx942".into()
    });
    stale.lint(&[]).fires(
        "library/missing-file",
        &["TensileLibrary_Type_SS_gfx942.dat", MAPPING],
    );
}

#[test]
fn helper_kernels_are_named_as_the_host_names_them() {
    let ran = lite()
        .with(HELPERS, elf("gfx942", &LITE_HELPERS[..2]))
        .lint(&[]);
    ran.shows(
        "library/missing-helper",
        &["solution 1", "Cijk_SH_PostGSU4_VW4", HELPERS],
    );
    let featured = lite().edited(SHARD, |shard| {
        let features = json!({
            "useBias": 3, "biasDataTypeWhiteList": ["BFloat16"], "useE": true, "eType": "Half", "useScaleAB": "Vector",
            "activationType": "Hipblaslt_all", "activationComputeDataType": "Float", "useScaleAlphaVec": 1, "groupedGemm": true,
        });
        shard["solutions"][1]["problemType"].as_object_mut().unwrap().extend(features.as_object().unwrap().clone());
    });
    featured.lint(&[]).fires(
        "library/missing-helper",
        &["Cijk_SH_GG_BiasB_FDMN_AuxH_HAS_ScaleABVec_ScaleAlphaVec_PostGSU4_VW1"],
    );
    let batched = |helpers: &[&str]| {
        (classic().with("Kernels.so-000-gfx1030.hsaco", elf("gfx1030", helpers)))
            .edited("TensileLibrary_Type_SS_gfx1030.dat", |shard| {
                shard["solutions"][0]["problemType"]["stridedBatched"] = false.into()
            })
            .lint(&[])
    };
    batched(&["Cijk_S", "Cijk_S_GB_GA"])
        .fires("library/missing-helper", &["beta-only", "`Cijk_S_GB`"]);
    batched(&["Cijk_S", "Cijk_S_GB"])
        .quiet("library/missing-helper")
        .clean();
}

#[test]
fn helpers_in_an_unknown_scheme_are_not_checked() {
    let ran = Library::lite(&["gfx942"])
        .with(HELPERS, elf("gfx942", &["Convert_f32_f16"]))
        .lint(&[]);
    ran.clean().not_checked("library/missing-helper");
    let ran = lite()
        .edited(SHARD, |shard| {
            for solution in shard["solutions"].as_array_mut().unwrap() {
                solution["problemType"]["dType"] = "Float3".into()
            }
        })
        .lint(&[]);
    assert!(
        ran.quiet("library/missing-helper")
            .not_checked("library/missing-helper")["why"]
            .as_str()
            .unwrap()
            .contains("Float3")
    );
}

#[test]
fn a_targets_files_come_in_the_same_xnack_variants() {
    let short = classic().without(&format!("{FALLBACK}_gfx90a-xnack+.hsaco"));
    short.lint(&[]).shows(
        "library/missing-xnack-variant",
        &["fallback_gfx90a-xnack+.hsaco", "f32 TN", "gfx90a:xnack+"],
    );
    short.lint(&["--gpu-targets", "gfx90a:xnack-"]).clean();
    let only_off = short.without("Kernels.so-000-gfx90a-xnack+.hsaco");
    only_off
        .lint(&[])
        .quiet("library/missing-xnack-variant")
        .clean();
    only_off.lint(&["--gpu-targets", "gfx90a:xnack+"]).fires(
        "library/missing-file",
        &["Kernels.so-000-gfx90a-xnack+.hsaco"],
    );
    only_off
        .lint(&["--gpu-targets", "gfx90a:xnack+;gfx90a:xnack-"])
        .fires("library/missing-xnack-variant", &["Kernels.so-000"]);
}

#[test]
fn a_file_that_nothing_leads_to_is_a_warning() {
    let library = lite().with("TensileLibrary_Type_DD_gfx942.co", elf("gfx942", &["old"]));
    assert_eq!(
        library
            .lint(&[])
            .fires("library/orphan-file", &["Type_DD_gfx942.co"])["severity"],
        "warning"
    );
    library
        .lint(&["--gpu-targets", "gfx1100"])
        .quiet("library/orphan-file");
}

#[test]
fn damaged_catalogs_are_named_with_the_cause() {
    let sound = lite().take(SHARD);
    for (bytes, cause) in [
        (Vec::new(), "is empty"),
        (sound[..sound.len() / 2].to_vec(), "cut short"),
        (
            b"version https://git-lfs.github.com/spec/v1\n".to_vec(),
            "Git LFS",
        ),
        (Codec::Zlib.compress(&sound), "does not end in `.zlib`"),
        (msgpack(&json!({"solutions": []})), "no `library`"),
        (
            msgpack(&json!({"solutions": [{"name": "k", "index": 1.0}]})),
            "a float where an integer is due",
        ),
    ] {
        let ran = lite().with(SHARD, bytes).lint(&[]);
        ran.fires("library/damaged-catalog", &[SHARD, cause, PROBLEM]);
        assert_eq!(ran.findings().len(), 1, "{}", ran.stdout);
    }
    lite()
        .with(MAPPING, msgpack(&json!({})))
        .lint(&[])
        .fires("library/damaged-catalog", &["empty map"]);
    lite()
        .edited(SHARD, |shard| shard["newKey"] = json!([{}]))
        .lint(&[])
        .quiet("library/damaged-catalog")
        .clean();
}

#[test]
fn a_catalog_can_be_checked_alone_under_any_name() {
    let project = lite()
        .edited(SHARD, |shard| {
            shard["library"]["table"][0]["index"] = 7.into()
        })
        .project();
    std::fs::copy(
        project.path(&format!("library/{SHARD}")),
        project.path("copy.bin"),
    )
    .unwrap();
    project
        .lint(&["copy.bin"])
        .fires("library/dangling-index", &["copy.bin"]);
    project
        .lint(&[&format!("library/{MASTER}")])
        .clean()
        .not_checked("library/missing-kernel");
}
