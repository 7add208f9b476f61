//! Problems of many gigabytes, of which `run` executes a few tiles.

use super::{CATALOG, MFMA, NOP, has_verdict, library, patch, patched, run_gfx90a, with_catalog};
use crate::support::{Project, Ran};

/// The high word of the offset of a tile's first column in D.
const CARRY_OF_COLUMN: u32 = 0x9605_1f14;
/// The same for its batch.
const CARRY_OF_BATCH: u32 = 0x9623_2015;
/// `s_mov_b32 s5, 0` and `s_mov_b32 s35, 0`.
const NO_CARRY_OF_COLUMN: u32 = 0xbe85_0080;
const NO_CARRY_OF_BATCH: u32 = 0xbea3_0080;
/// `s_mov_b32 s35, s32`.
const BATCH_AS_CARRY: u32 = 0xbea3_0020;
const TYPES: &str = "value: [{type: TypesEqual";

fn sized(project: &Project, size: &str) -> Ran {
    project.lint(&[
        "run",
        "library",
        "--solution",
        "0",
        "--backend",
        "cpu",
        "--size",
        size,
    ])
}

fn without_carry() -> Project {
    let project = library();
    patch(&project, CARRY_OF_COLUMN, &[NO_CARRY_OF_COLUMN]);
    project
}

#[test]
fn an_offset_of_32_bits_is_narrowed_to_its_size_and_changes_no_verdict() {
    let ran = patched(CARRY_OF_BATCH, &[NO_CARRY_OF_BATCH]);
    has_verdict(&ran, "exact", 0);
    assert_eq!(ran.json["runs"][0]["result"], "exact");
    ran.shows(
        "run/size-limit",
        &["from batch stride = 2147483648, past 2^32 elements of D"],
    );
}

#[test]
fn the_predicates_that_are_named_exclude_the_failure() {
    let project = with_catalog("value: 2048}", "value: 16}");
    let ran = run_gfx90a(&project);
    // M grows the leading dimension too, and is no second finding.
    assert_eq!(ran.findings().len(), 1, "{ran:?}");
    ran.fires(
        "run/size-limit",
        &[
            "from ldc = ldd = 1118481",
            "BufferStoreOffsetLimitCheck",
            "value 961",
        ],
    );
    project.write(
        CATALOG,
        project.read(CATALOG).replace("value: 16}", "value: 961}"),
    );
    run_gfx90a(&project).quiet("run/size-limit").clean();
}

#[test]
fn a_size_that_the_predicates_refuse_is_not_tried() {
    let project = without_carry();
    run_gfx90a(&project).fires(
        "run/size-limit",
        &["M = N = 65537", "SizeLessThan with index 0"],
    );
    let bounded = "value: [{type: SizeLessThan, index: 0, value: 65537}, \
        {type: SizeLessThan, index: 1, value: 65537}, {type: TypesEqual";
    project.write(CATALOG, project.read(CATALOG).replacen(TYPES, bounded, 1));
    run_gfx90a(&project).quiet("run/size-limit").clean();
}

#[test]
fn a_kernel_that_is_wrong_on_batches_still_has_its_limit_found() {
    let project = without_carry();
    // Every batch but the first goes 2^32 elements astray.
    patch(&project, CARRY_OF_BATCH, &[BATCH_AS_CARRY]);
    let ran = run_gfx90a(&project);
    has_verdict(&ran, "fault", 1);
    ran.fires("run/size-limit", &["M = N = 65537"]);
    assert_eq!(ran.findings().len(), 2, "{ran:?}");
}

#[test]
fn a_size_above_a_gibibyte_is_executed_in_part() {
    let ran = sized(&library(), "100000x100000x8");
    has_verdict(ran.clean(), "exact", 0);
    assert!(
        ran.json["summary"]["notes"]
            .to_string()
            .contains("boundary tiles")
    );

    let ran = sized(&without_carry(), "100000x100000x8");
    ran.quiet("run/size-limit")
        .fires("run/wrong-result", &["in D is never written"]);
}

#[test]
fn an_unknown_order_of_tiles_is_no_finding() {
    // The kernel ignores the bands that its catalog now states.
    let project = with_catalog("workGroupMapping: 1,", "workGroupMapping: 4,");
    has_verdict(run_gfx90a(&project).clean(), "exact", 0);
    sized(&project, "100000x100000x8").refused(&["in an unknown way"]);
}

#[test]
fn a_kernel_that_is_always_wrong_is_held_to_its_own_results() {
    let project = library();
    patch(&project, MFMA, &[NOP, NOP]);
    let ran = run_gfx90a(&project);
    has_verdict(ran.quiet("run/size-limit"), "wrong", 1);

    patch(&project, CARRY_OF_BATCH, &[NO_CARRY_OF_BATCH]);
    let ran = run_gfx90a(&project);
    has_verdict(&ran, "wrong", 1);
    ran.fires("run/size-limit", &["from batch stride = 2147483648"]);
}
