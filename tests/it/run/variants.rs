//! `tl-lint run` on the kernels of `corpus-fixtures/runnable/variants`, each of which needs another
//! kind of launch.

use std::fs;

use crate::support::{Project, Ran};

const LITE: &str = "lite/TensileLibrary_gfx942.yaml";
const LITE_CODE: &str = "lite/TensileLibrary_gfx942.co";
const LITE_HELPERS: &str = "lite/Kernels.so-000-gfx942.hsaco";
const CLASSIC_CODE: &str = "classic/Kernels.so-000-gfx90a.hsaco";

const SPLIT: &str = "0";
const STREAM_K: &str = "1";
const AMAX: &str = "2";
const GRADIENT: &str = "3";
const SPARSE: &str = "4";

const END: u32 = 0xbf81_0000;
const NOP: u32 = 0xbf80_0000;
/// Words of some of the gfx942 kernels' instructions.
const STORE_OF_AMAX: [u32; 2] = [0xdc70_8000, 0x0004_0100];
const ONE_FOR_THE_FLAG: u32 = 0x7e18_0281;
const CLEARING_OF_THE_FLAG: [u32; 2] = [0xdc70_8000, 0x002e_0303];

fn library() -> Project {
    let project = Project::new();
    for folder in ["lite", "classic"] {
        project.copy_fixture(&format!("runnable/variants/{folder}"), folder);
    }
    project
}

/// Solutions 5 and 6 are classic Tensile's.
fn run(project: &Project, solutions: &str) -> Ran {
    project.lint(&[
        "run",
        if solutions < "5" { "lite" } else { "classic" },
        "--solution",
        solutions,
        "--backend",
        "cpu",
    ])
}

/// Replaces every `old` in a file.
fn replaced(file: &str, old: &[u8], new: &[u8]) -> Project {
    let project = library();
    let mut bytes = fs::read(project.path(file)).unwrap();
    let starts: Vec<_> = memchr::memmem::find_iter(&bytes, old).collect();
    assert!(!starts.is_empty());
    for start in starts.into_iter().rev() {
        bytes.splice(start..start + old.len(), new.iter().copied());
    }
    project.write(file, bytes);
    project
}

fn patched(old: &[u32], new: &[u32]) -> Project {
    let bytes = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
    replaced(LITE_CODE, &bytes(old), &bytes(new))
}

/// Makes the kernels whose names start with `prefix` end at once.
fn blanked(file: &str, prefix: &str) -> Project {
    let project = library();
    let mut bytes = fs::read(project.path(file)).unwrap();
    let elf = goblin::elf::Elf::parse(&bytes).unwrap();
    let entries: Vec<_> = (elf.dynsyms.iter())
        .filter(|it| it.is_function() && elf.dynstrtab[it.st_name].starts_with(prefix))
        .map(|it| {
            let section = &elf.section_headers[it.st_shndx];
            (it.st_value - section.sh_addr + section.sh_offset) as usize
        })
        .collect();
    assert!(!entries.is_empty());
    for entry in entries {
        bytes[entry..][..4].copy_from_slice(&END.to_le_bytes());
    }
    project.write(file, bytes);
    project
}

#[test]
fn each_kind_of_launch_is_exact() {
    for (folder, solutions) in [("lite", 5), ("classic", 2)] {
        let ran = library().lint(&["run", folder, "--all", "--backend", "cpu"]);
        // Their indices have 32 bits, so they do get warnings about the largest sizes.
        assert_eq!(ran.status, 0, "{ran:?}");
        assert_eq!(ran.json["summary"]["exact"], solutions, "{ran:?}");
    }
}

#[test]
fn a_larger_problem_takes_a_wider_helper_and_more_tiles_in_turn() {
    let arguments = [
        "run",
        "lite",
        "--solution",
        "0,1",
        "--size",
        "40x30x9x2",
        "--backend",
        "cpu",
    ];
    assert_eq!(
        library().lint(&arguments).clean().json["summary"]["exact"],
        2
    );
    let ran = blanked(LITE_HELPERS, "Cijk_SS_BiasS_FDMN_AS_PostGSU4_VW4").lint(&arguments);
    ran.fires("run/wrong-result", &["solution 0"]);
}

#[test]
fn a_helper_that_does_nothing_gives_a_wrong_result() {
    for (file, helper, solution, words) in [
        (LITE_HELPERS, "Cijk_SS", SPLIT, "in D is never written"),
        (
            LITE_HELPERS,
            "Dijk_SS",
            GRADIENT,
            "in Bias is never written",
        ),
        (CLASSIC_CODE, "Cijk_S", "5", "in D"),
        (CLASSIC_CODE, "Cijk_S_PostGSU", "6", "in D is never written"),
    ] {
        run(&blanked(file, helper), solution)
            .quiet("code/empty-kernel")
            .fires("run/wrong-result", &[words]);
    }
}

#[test]
fn a_broken_helper_does_not_hide_a_limit_of_the_solutions_own_kernel() {
    run(&blanked(LITE_HELPERS, "Cijk_SS"), SPLIT).fires("run/size-limit", &["in the workspace"]);
}

#[test]
fn ways_to_grow_past_one_limit_are_one_finding_with_all_their_predicates() {
    let ran = run(&library(), SPLIT);
    ran.fires(
        "run/size-limit",
        &[
            "past 2^32 elements of D",
            "BufferStoreOffsetLimitCheck",
            "BatchSizeEqual",
        ],
    );
    let past = |it: &&serde_json::Value| it["message"].to_string().contains("2^32 elements of D");
    let counts = Vec::from_iter(ran.findings().iter().filter(past).map(|it| &it["count"]));
    assert_eq!(counts, [2], "{ran:?}");
}

#[test]
fn a_wrong_element_names_the_helper_that_stored_it() {
    run(&blanked(LITE_CODE, "split"), SPLIT).fires(
        "run/wrong-result",
        &["stored by", "of Cijk_SS_BiasS_FDMN_AS_PostGSU4_VW1"],
    );
}

#[test]
fn a_missing_helper_stops_only_the_solutions_that_launch_it() {
    let project = library();
    fs::remove_file(project.path(LITE_HELPERS)).unwrap();
    let ran = run(&project, "0,2");
    ran.fires(
        "run/cannot-launch",
        &["solution 0", "Kernels.so-000-gfx942.hsaco` is missing"],
    );
    assert_eq!(ran.json["summary"]["exact"], 1);

    run(
        &replaced(LITE, b"globalSplitUPGR: 16", b"globalSplitUPGR: 2"),
        SPLIT,
    )
    .fires(
        "run/cannot-launch",
        &["the helper kernel Cijk_SS_BiasS_FDMN_AS_PostGSU2_VW1 is missing"],
    );
    let other_spelling = run(&replaced(LITE_HELPERS, b"_BiasS_", b"_BIASS_"), SPLIT);
    other_spelling
        .quiet("run/cannot-launch")
        .refused(&["no helper kernel is named like"]);
}

#[test]
fn an_activation_that_the_kernel_lacks_is_wrong_in_both_numberings() {
    run(&replaced(LITE, b"Silu", b"Clamp"), SPLIT)
        .fires("run/wrong-result", &["clamp, vectors along N"]);
}

#[test]
fn amax_and_the_metadata_are_held_to_the_reference() {
    let project = patched(&STORE_OF_AMAX, &[NOP, NOP]);
    run(&project, AMAX).fires("run/wrong-result", &["in Amax is never written"]);
    run(
        &replaced(LITE_CODE, b"strideMetadata1", b"strideMetadata0"),
        SPARSE,
    )
    .fires("run/wrong-result", &["of batch 1 in D"]);
}

#[test]
fn workgroups_that_wait_for_a_flag_that_nobody_sets_are_stopped() {
    run(
        &patched(&[ONE_FOR_THE_FLAG], &[ONE_FOR_THE_FLAG - 1]),
        STREAM_K,
    )
    .fires("run/runaway-kernel", &["solution 1"]);
}

#[test]
fn a_flag_must_be_cleared_for_the_next_launch() {
    let ran = run(&patched(&CLEARING_OF_THE_FLAG, &[NOP; 2]), STREAM_K);
    ran.shows("run/leftover-state", &["of the synchronizer set"]);
    assert_eq!(ran.json["runs"][0]["result"], "exact");
    run(&library(), STREAM_K).quiet("run/leftover-state");
}

#[test]
fn an_unknown_order_of_tiles_is_no_size_limit() {
    let ran = run(&library(), SPLIT);
    assert!(!ran.stdout.contains("fails from M = N"), "{ran:?}");
    assert!(ran.stdout.contains("tiles in an unknown way"), "{ran:?}");
}

#[test]
fn a_kernel_that_ignores_the_applications_split_gets_a_warning_and_keeps_its_verdict() {
    // The kernel always splits in three.
    let ran = run(&replaced(LITE, b"gsu: false", b"gsu: true"), SPLIT);
    ran.shows("run/split-override", &["solution 0", "split-K set to 1"]);
    assert_eq!(ran.json["runs"][0]["verdict"], "exact");
    assert_eq!(ran.status, 0, "{ran:?}");
    run(&library(), SPLIT).quiet("run/split-override");
}
