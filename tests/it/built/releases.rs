//! `--manifest --previous`, and `diff` of built releases.

use serde_json::{Value, json};

use crate::support::archive::{Item, deb};
use crate::support::device::{Image, bundle_for, elf, msgpack};
use crate::support::library::{LITE_HELPERS, LITE_KERNELS, Library};
use crate::support::{Project, Ran};

const FOLDER: &str = "lib/hipblaslt/library";
const SHARD: &str = "TensileLibrary_Type_HH_gfx942.dat";

fn lite() -> Library {
    Library::lite(&["gfx942"])
}

/// The prefixes `old` and `new`, each with its hipBLASLt.
fn releases(old: &Library, new: &Library) -> Project {
    let project = Project::new();
    old.write_to(&project, &format!("old/{FOLDER}"));
    new.write_to(&project, &format!("new/{FOLDER}"));
    project
}

fn gate(project: &Project, more: &[&str]) -> Ran {
    let line = [
        "--manifest",
        "new",
        "--previous",
        "old",
        "--select",
        "release/",
    ];
    project.lint(&[&line, more].concat())
}

#[track_caller]
fn assert_nothing_lost(ran: &Ran) {
    ran.quiet("release/lost-gpu")
        .quiet("release/lost-problem-type")
        .quiet("release/lost-feature")
        .quiet("release/lost-export");
    assert_eq!(ran.json["not_checked"], json!([]));
}

/// A library in which the two solutions of each GPU have these keys in their problem types.
fn having(gpus: &[&str], keys: [Value; 2]) -> Library {
    gpus.iter().fold(Library::lite(gpus), |library, gpu| {
        library.edited(&format!("TensileLibrary_Type_HH_{gpu}.dat"), |shard| {
            for (position, keys) in keys.iter().enumerate() {
                let problem = shard["solutions"][position]["problemType"].as_object_mut();
                problem.unwrap().extend(keys.as_object().unwrap().clone());
            }
        })
    })
}

fn bias(types: &[&str]) -> Value {
    json!({"useBias": 1, "biasDataTypeWhiteList": types})
}

#[test]
fn a_lost_gpu_fails_and_a_gained_one_passes() {
    let both = Library::lite(&["gfx942", "gfx1103"]);
    let project = releases(&both, &lite());
    gate(&project, &[]).shows("release/lost-gpu", &["hipblaslt no longer serves gfx1103"]);
    assert_nothing_lost(&gate(&releases(&lite(), &both), &[]));

    let narrowed = gate(&project, &["--gpu-targets", "gfx942"]);
    assert_nothing_lost(&narrowed);
    assert!(narrowed.stdout.contains("has lost gfx1103, which the list"));
}

#[test]
fn a_generic_target_serves_its_members() {
    let generic = Library::lite(&["gfx11-generic"]);
    let members = Library::lite(&["gfx1100", "gfx1101"]);
    assert_nothing_lost(&gate(&releases(&members, &generic), &[]));
    let ran = gate(&releases(&generic, &members), &[]);
    let message = ran.fires("release/lost-gpu", &["gfx1102"])["message"].to_string();
    assert!(!message.contains("gfx1101"), "{message}");
}

#[test]
fn a_lost_xnack_variant_is_a_lost_gpu() {
    let (old, mut new) = (Library::classic(&["gfx90a"]), Library::classic(&["gfx90a"]));
    new.0.retain(|name, _| !name.contains("xnack+"));
    let project = releases(&old, &new);
    gate(&project, &[]).fires("release/lost-gpu", &["gfx90a:xnack+"]);
    assert_nothing_lost(&gate(&project, &["--gpu-targets", "gfx90a:xnack-"]));
    let report = project.lint(&["diff", "old", "new"]).json;
    assert_eq!(report["targets"][0]["lost"], json!(["xnack+"]));
    assert_eq!(report["summary"]["kernels_changed"], 0);
}

#[test]
fn a_problem_type_that_several_gpus_lose_is_one_finding() {
    let gpus = ["gfx942", "gfx950"];
    let old = having(&gpus, [json!({}), json!({"groupedGemm": true})]);
    let project = releases(&old, &Library::lite(&gpus));
    let ran = gate(&project, &[]);
    ran.shows(
        "release/lost-problem-type",
        &["f16 TN (grouped) on gfx942 and gfx950"],
    );
    assert_eq!(ran.findings().len(), 1);

    gate(
        &project,
        &[
            "--gpu-targets",
            "gfx942",
            "--write-baseline",
            "accepted.json",
        ],
    );
    assert_eq!(
        gate(
            &project,
            &["--gpu-targets", "gfx942", "--baseline", "accepted.json"]
        )
        .status,
        0
    );
    assert_eq!(gate(&project, &["--baseline", "accepted.json"]).status, 1);
}

#[test]
fn a_solution_counts_only_if_it_can_be_chosen() {
    let old = having(&["gfx942"], [json!({}), json!({"useE": true})]);
    let unlisted = old.clone().edited(SHARD, |shard| {
        shard["library"]["table"].as_array_mut().unwrap().pop();
    });
    gate(&releases(&old, &unlisted), &[]).fires("release/lost-problem-type", &["f16 TN (aux)"]);

    let for_one_card = lite().edited("TensileLibrary_lazy_gfx942.dat", |master| {
        let predicate = &mut master["library"]["rows"][0]["predicate"]["value"];
        *predicate =
            json!({"type": "And", "value": [predicate.take(), {"type": "CUCount", "value": 80}]});
    });
    let words = ["f16 TN on cards without 80 compute units"];
    gate(&releases(&lite(), &for_one_card), &[]).fires("release/lost-problem-type", &words);
    assert_nothing_lost(&gate(&releases(&for_one_card, &lite()), &[]));
}

#[test]
fn lost_xf32_math_is_a_warning_while_the_plain_gemm_stands_in() {
    let old = having(
        &["gfx942"],
        [json!({}), json!({"f32XdlMathOp": "XFloat32"})],
    );
    let ran = gate(&releases(&old, &lite()), &[]);
    assert_eq!(
        ran.fires("release/lost-problem-type", &["xf32"])["severity"],
        "warning"
    );
}

#[test]
fn a_lost_type_that_no_caller_can_ask_for_is_a_warning() {
    for (input, severity) in [("Int8x4", "warning"), ("Int8", "error")] {
        let old = having(
            &["gfx942"],
            [json!({}), json!({"aType": input, "bType": input})],
        );
        let ran = gate(&releases(&old, &lite()), &[]);
        assert_eq!(
            ran.fires("release/lost-problem-type", &["i8"])["severity"],
            severity
        );
    }
}

#[test]
fn a_feature_is_lost_alone_or_in_company() {
    let with = |keys| having(&["gfx942"], keys);
    let old = with([json!({}), bias(&["Float", "Half"])]);
    let ran = gate(&releases(&old, &with([json!({}), bias(&["Float"])])), &[]);
    ran.shows("release/lost-feature", &["f16 TN with f16 bias on gfx942"]);
    // A kernel with a bias serves problems without one, and two kernels may share the types.
    assert_nothing_lost(&gate(
        &releases(&old, &with([bias(&["Half"]), bias(&["Float"])])),
        &[],
    ));

    let mut both = bias(&["Float"]);
    both["useScaleAlphaVec"] = json!(1);
    let apart = with([bias(&["Float"]), json!({"useScaleAlphaVec": 1})]);
    gate(&releases(&with([json!({}), both]), &apart), &[]).fires(
        "release/lost-feature",
        &["with both f32 bias and alpha vector"],
    );

    let no_softmax = lite().with("hipblasltExtOpLibrary.dat", msgpack(&json!({"gfx942": {}})));
    gate(&releases(&lite(), &no_softmax), &[]).fires("release/lost-feature", &["Softmax of f32"]);
}

#[test]
fn an_activation_is_lost_if_the_product_could_ask_for_it() {
    let choosing = |kind: &str, names: &[&str]| {
        let keys = json!({"activationType": kind});
        having(&["gfx942"], [keys.clone(), keys]).edited(SHARD, |shard| {
            for solution in shard["solutions"].as_array_mut().unwrap() {
                let parts = solution["problemPredicate"]["value"]
                    .as_array_mut()
                    .unwrap();
                parts.push(json!({"type": "ActivationEnumWhiteList", "value": names}));
            }
        })
    };
    let old = choosing("All", &["Abs", "Gelu", "Relu"]);
    let new = choosing("Hipblaslt_all", &["Gelu", "Relu"]);
    assert_nothing_lost(&gate(&releases(&old, &new), &[]));
    let new = choosing("Hipblaslt_all", &["Relu"]);
    gate(&releases(&old, &new), &[]).fires("release/lost-feature", &["with gelu activation"]);
}

#[test]
fn a_damaged_catalog_is_neither_a_loss_nor_a_pass() {
    let damaged = lite().with(SHARD, vec![0x81]);
    for project in [releases(&lite(), &damaged), releases(&damaged, &lite())] {
        let ran = gate(&project, &[]);
        assert!(ran.findings().is_empty());
        ran.not_checked("release/");
        let ran = project.lint(&["diff", "old", "new"]);
        assert_eq!(
            (ran.status, &ran.json["summary"]["problem_types_lost"]),
            (1, &json!(0))
        );
    }
}

#[test]
fn a_lost_product_counts_unless_one_folder_is_named() {
    let project = releases(&lite(), &lite());
    Library::classic(&["gfx1030"]).write_to(&project, "old/lib/rocblas/library");
    let ran = gate(&project, &[]);
    ran.fires("release/lost-gpu", &["rocblas is gone", "gfx1030"]);
    assert_eq!(ran.findings().len(), 1);
    for folder in ["new/lib/hipblaslt/library", "new/lib/hipblaslt"] {
        project
            .lint(&["--manifest", folder, "--previous", "old"])
            .clean();
    }

    let report = project.lint(&["diff", "old", "new"]).json;
    let targets = report["targets"].as_array().unwrap();
    assert_eq!(
        json!(Vec::from_iter(
            targets.iter().map(|it| [&it["target"], &it["status"]])
        )),
        json!([["rocblas gfx1030", "removed"]])
    );
}

#[test]
fn the_earlier_release_may_be_several_packages() {
    let project = releases(&Library::default(), &lite());
    for gpu in ["gfx942", "gfx950"] {
        let files = Library::lite(&[gpu]).0.into_iter();
        let files =
            Vec::from_iter(files.map(|(name, bytes)| (format!("usr/{FOLDER}/{name}"), bytes)));
        let items = Vec::from_iter(files.iter().map(|(name, bytes)| Item::File(name, bytes)));
        project.write(&format!("{gpu}.deb"), deb(&items));
    }
    let line = [
        "--manifest",
        "new",
        "--previous",
        "gfx942.deb",
        "--previous",
        "gfx950.deb",
    ];
    project.lint(&line[..4]).clean();
    project.lint(&line).fires("release/lost-gpu", &["gfx950"]);
}

#[test]
fn an_earlier_release_that_cannot_serve_is_refused() {
    let project = releases(&lite(), &lite());
    project
        .write("empty/README", "")
        .write("cut.deb", "!<arch>\n");
    Library::classic(&["gfx942"]).write_to(&project, "rocblas/library");
    for (new, old, words) in [
        ("new", "nowhere", "cannot read nowhere"),
        ("new", "empty", "empty has no device library"),
        ("new", "cut.deb", "cannot unpack cut.deb"),
        (
            "new/lib/hipblaslt/library",
            "rocblas",
            "rocblas has no device library or host library in common",
        ),
        (".", "old", "old lies inside ."),
    ] {
        project
            .run(&["--manifest", new, "--previous", old])
            .refused(&["--previous", words]);
    }
}

/// Two prefixes whose host libraries have these sources. The new one has the soname's `version`.
fn hosts(old: &str, new: &str, version: u8) -> Project {
    let project = releases(&lite(), &lite());
    project.link("old/lib/libhipblaslt.so.1", old, &[]).link(
        &format!("new/lib/libhipblaslt.so.{version}"),
        new,
        &[],
    );
    project
}

const GONE: &str = r#"extern "C" int hipblasLtGone() { return 0; }"#;
const KEPT: &str = r#"extern "C" int hipblasLtKept() { return 0; }"#;

#[test]
fn an_export_may_go_only_with_the_soname() {
    let old = format!("{GONE} {KEPT}");
    let words = ["`hipblasLtGone`", "libhipblaslt.so.1"];
    assert_eq!(
        gate(&hosts(&old, KEPT, 1), &[]).shows("release/lost-export", &words)["severity"],
        "error"
    );
    assert_nothing_lost(&gate(&hosts(&old, KEPT, 2), &[]));
    assert_nothing_lost(&gate(&hosts(KEPT, &old, 1), &[]));

    let project = hosts(&old, KEPT, 1);
    project.link("new/lib/libpart.so", GONE, &[]).link(
        "new/lib/libhipblaslt.so.1",
        KEPT,
        &["new/lib/libpart.so"],
    );
    assert_nothing_lost(&gate(&project, &[]));
    std::fs::remove_file(project.path("new/lib/libhipblaslt.so.1")).unwrap();
    gate(&project, &[]).fires("release/lost-export", &["libhipblaslt.so.1", "is gone"]);
}

#[test]
fn two_host_libraries_can_be_held_against_each_other_alone() {
    let project = hosts(&format!("{GONE} {KEPT}"), KEPT, 1);
    let [old, new] = ["old/lib/libhipblaslt.so.1", "new/lib/libhipblaslt.so.1"];
    project
        .lint(&["--manifest", old, "--previous", new])
        .clean();
    (project.lint(&["--manifest", new, "--previous", old]))
        .fires("release/lost-export", &["hipblasLtGone"]);
}

#[test]
fn only_the_public_interface_is_an_error_to_lose() {
    for (source, severity) in [
        (
            "namespace hipblaslt_ext { int run() { return 0; } }",
            Some("error"),
        ),
        (
            "namespace origami { int rank() { return 0; } }",
            Some("warning"),
        ),
        (
            "namespace other { template <class T> T f() { return 0; } template int f(); }",
            None,
        ),
    ] {
        let ran = gate(&hosts(&format!("{KEPT} {source}"), KEPT, 1), &[]);
        let found = ran
            .findings()
            .first()
            .and_then(|it| it["severity"].as_str());
        assert_eq!(found, severity, "{source}");
    }
}

#[test]
fn an_export_under_another_symbol_version_is_lost() {
    let project = releases(&lite(), &lite());
    for (side, version) in [("old", "V1"), ("new", "V2")] {
        project.write("map", format!("{version} {{ global: *; }};"));
        project.link(
            &format!("{side}/lib/libhipblaslt.so.1"),
            KEPT,
            &["-Wl,--version-script=map"],
        );
    }
    gate(&project, &[]).fires("release/lost-export", &["hipblasLtKept@V1"]);
}

/// An image whose kernels all have this first instruction.
fn starting_with(word: u32, gpu: &str, kernels: &[&str]) -> Vec<u8> {
    Image {
        first_words: vec![word],
        ..Image::new(gpu, kernels)
    }
    .elf()
}

#[test]
fn diff_tells_once_what_changed_alike_on_several_gpus() {
    let gpus = ["gfx1100", "gfx1101", "gfx1102"];
    let old = having(
        &[&gpus[..], &["gfx1103"]].concat(),
        [json!({}), bias(&["Float", "Half"])],
    );
    let new = gpus.iter().fold(
        having(&gpus, [json!({}), bias(&["Float"])]),
        |library, gpu| {
            let helpers = starting_with(0xbe80_0080, gpu, &[LITE_HELPERS[0], "Cijk_New"]);
            library.with(&format!("Kernels.so-000-{gpu}.hsaco"), helpers)
        },
    );
    let project = releases(&old, &new);
    insta::assert_snapshot!(project.run(&["diff", "old", "new"]).stdout);
    let target = &project.lint(&["diff", "old", "new"]).json["targets"][0];
    assert_eq!(target["lost"], json!(["f16 TN with f16 bias"]));
    assert_eq!(
        target["kernels"],
        json!({"added": ["Cijk_New"], "removed": LITE_HELPERS[1..], "changed": [LITE_HELPERS[0]], "renamed": [], "unchanged": 4})
    );
}

#[test]
fn diff_looks_at_code_and_not_at_its_wrapping() {
    let code = "TensileLibrary_Type_HH_gfx942.co";
    let changes = |image: Vec<u8>| {
        let project = releases(&lite(), &lite().with(code, image));
        project.lint(&["diff", "old", "new"]).json
    };
    let [first, second] = LITE_KERNELS;
    assert_eq!(
        changes(elf("gfx942", &[second, first]))["targets"],
        json!([])
    );
    let renamed = changes(elf("gfx942", &[first, "Other"]));
    assert_eq!(
        renamed["targets"][0]["kernels"]["renamed"],
        json!([[second, "Other"]])
    );

    let mut hungry = Image::new("gfx942", &LITE_KERNELS);
    hungry.kernels[1].vgpr_blocks += 1;
    assert_eq!(
        changes(hungry.elf())["targets"][0]["kernels"]["changed"],
        json!([second])
    );

    let damaged = changes(b"no code".to_vec());
    assert!(
        damaged["unreadable"][0]["path"]
            .as_str()
            .unwrap()
            .ends_with(code)
    );
    assert_eq!(damaged["targets"], json!([]));
}

#[test]
fn diff_does_not_call_other_tables_no_change() {
    let retuned = lite().edited(SHARD, |shard| {
        shard["library"]["table"][0]["key"][0] = json!(65)
    });
    let shown = releases(&lite(), &retuned)
        .run(&["diff", "old", "new"])
        .stdout;
    assert!(
        shown.contains("which kernel each size gets") && shown.contains("1 catalog changed"),
        "{shown}"
    );
}

#[test]
fn diff_takes_two_host_libraries_or_two_code_objects() {
    let project = hosts(GONE, KEPT, 2);
    let line = [
        "diff",
        "old/lib/libhipblaslt.so.1",
        "new/lib/libhipblaslt.so.2",
    ];
    let shown = project.run(&line).stdout;
    for words in [
        "soname libhipblaslt.so.1 -> libhipblaslt.so.2",
        "1 export removed:\n    hipblasLtGone",
        "1 export added:\n    hipblasLtKept",
        "the host code",
    ] {
        assert!(shown.contains(words), "{shown}");
    }
    project
        .link_with_section(
            "a.so",
            ".hip_fatbin",
            &bundle_for(&["gfx942"], &["gemv", "trsm"]),
        )
        .link_with_section("b.so", ".hip_fatbin", &bundle_for(&["gfx942"], &["gemv"]))
        .write("a.co", elf("gfx942", &["k"]))
        .write("b.co", starting_with(0xbe80_0080, "gfx942", &["k"]));
    let kernels = |old, new| {
        project.lint(&["diff", old, new]).json["binaries"][0]["kernels"]["gfx942"].take()
    };
    assert_eq!(kernels("a.so", "b.so")["removed"], json!(["trsm"]));
    assert_eq!(kernels("a.co", "b.co")["changed"], json!(["k"]));
    let ran = project
        .write("cut.so", "")
        .lint(&["diff", "a.so", "cut.so"]);
    assert_eq!((ran.status, &ran.json["binaries"]), (1, &json!([])));
}
