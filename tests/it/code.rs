//! The `code/` rules, on code objects alone and in `run`. The crate `amdgpu` tests the analysis.

#[cfg(unix)]
mod assembler;

use crate::run::{CODE, NOP, library, patch};
use crate::support::device::{Image, bundle};
use crate::support::{Project, Ran};

const END: u32 = 0xbf81_0000;
const LOAD_S4: [u32; 2] = [0xc002_0100, 0];
const WAIT: u32 = 0xbf8c_c07f;
const USE_S4: u32 = 0x8005_8104;
const SKIP_ONE_IF_VCC_IS_0: u32 = 0xbf86_0001;
const WRITE_V64: u32 = 0x7e80_0280;

/// A code object of one kernel with 64 vector registers, in which `s_endpgm` follows `words`.
fn kernel(target: &str, words: &[u32]) -> Vec<u8> {
    let mut image = Image::new(target, &["probe"]);
    image.first_words = words.to_vec();
    image.elf()
}

fn missing_wait(target: &str) -> Vec<u8> {
    kernel(target, &[LOAD_S4[0], LOAD_S4[1], USE_S4])
}

fn lint_file(bytes: Vec<u8>) -> Ran {
    (Project::new().write("k.hsaco", bytes)).lint(&["k.hsaco", "--extend-select", "code/"])
}

fn lint(words: &[u32]) -> Ran {
    lint_file(kernel("gfx90a", words))
}

#[test]
fn a_word_that_is_no_instruction_counts_if_a_path_reaches_it() {
    lint(&[SKIP_ONE_IF_VCC_IS_0, u32::MAX]).shows(
        "code/illegal-instruction",
        &["0xffffffff", "offset 0x4", "probe"],
    );
    lint(&[END, u32::MAX])
        .quiet("code/illegal-instruction")
        .clean();
}

#[test]
fn a_kernel_of_tensile_must_not_end_at_once() {
    let lint_named = |name: &str, words: &[u32]| {
        let mut image = Image::new("gfx90a", &[name]);
        image.first_words = words.to_vec();
        lint_file(image.elf())
    };
    lint_named("Cijk_SS_PostGSU4", &[END]).shows("code/empty-kernel", &["Cijk_SS_PostGSU4"]);
    lint_named("Cijk_SS_PostGSU4", &[SKIP_ONE_IF_VCC_IS_0]).quiet("code/empty-kernel");
    lint_named("_Z12other_gpus_onlyv", &[END]).quiet("code/empty-kernel");
}

#[test]
fn a_branch_must_stay_in_its_kernel() {
    lint(&[0xbf86_0100]).shows("code/leaves-kernel", &["s_cbranch_vccz"]);
    lint(&[SKIP_ONE_IF_VCC_IS_0])
        .quiet("code/leaves-kernel")
        .clean();
}

#[test]
fn a_register_must_be_allocated() {
    lint(&[WRITE_V64]).shows("code/unallocated-register", &["v64", "allocates 64"]);
    lint(&[0x7e7e_0280])
        .quiet("code/unallocated-register")
        .clean();
}

#[test]
fn a_missing_wait_is_an_error_on_all_paths_and_a_warning_on_some() {
    let [load, offset] = LOAD_S4;
    let always = lint(&[load, offset, USE_S4]);
    always.shows("code/missing-wait", &["uses s4", "s_add_u32"]);
    let sometimes = lint(&[load, offset, SKIP_ONE_IF_VCC_IS_0, WAIT, USE_S4]);
    sometimes.fires("code/missing-wait", &["on some paths"]);
    assert_eq!((always.status, sometimes.status), (1, 0));
    lint(&[load, offset, WAIT, USE_S4])
        .quiet("code/missing-wait")
        .clean();
}

#[test]
fn missing_wait_states_are_a_warning() {
    let (read_lane_to_s4, load_at_s4) = (0x7e08_0500, [0xe050_0000, 0x0400_0100]);
    let spaced = |nop| lint(&[read_lane_to_s4, nop, load_at_s4[0], load_at_s4[1]]);
    let close = spaced(NOP + 3);
    close.shows(
        "code/missing-wait-states",
        &["4 of the 5", "v_readfirstlane_b32"],
    );
    assert_eq!(close.status, 0);
    spaced(NOP + 4).quiet("code/missing-wait-states").clean();
}

#[test]
fn a_split_barrier_needs_its_signal() {
    let (signal, wait, end) = (0xbe80_4ec1, 0xbf94_ffff, 0xbfb0_0000);
    lint_file(kernel("gfx1200", &[NOP, wait, end]))
        .shows("code/unsignalled-barrier", &["offset 0x4"]);
    lint_file(kernel("gfx1200", &[signal, wait, end])).quiet("code/unsignalled-barrier");
}

#[test]
fn the_family_is_off_unless_it_is_named() {
    let project = Project::new();
    project.write("k.hsaco", missing_wait("gfx90a"));
    project.lint(&["k.hsaco"]).off("code/missing-wait");
    project
        .lint(&["k.hsaco", "--manifest"])
        .off("code/missing-wait");
    for selector in ["code", "code/missing-wait"] {
        let ran = project.lint(&["k.hsaco", "--select", selector]);
        ran.fires("code/missing-wait", &[]);
    }
}

#[test]
fn each_image_of_a_bundle_is_read_or_listed_as_not_checked() {
    let images = ["gfx942", "gfx1250"].map(|it| (it, missing_wait(it)));
    let ran = lint_file(bundle(&images));
    assert_eq!(ran.fires("code/missing-wait", &["on gfx942"])["count"], 1);
    assert!(ran.not_checked("code/").to_string().contains("gfx1250"));
}

#[test]
fn a_jump_that_cannot_be_followed_is_not_a_pass() {
    let ran = lint(&[0xbe80_1d04]);
    assert!(
        ran.not_checked("code/")
            .to_string()
            .contains("not constant")
    );
}

fn run(project: &Project, more: &[&str]) -> Ran {
    project.lint(&[&["run", "library", "--gpu-targets", "gfx90a"], more].concat())
}

#[test]
fn run_reads_the_kernels_that_it_executes() {
    let project = library();
    run(&project, &[]).quiet("code/illegal-instruction").clean();
    // No wave takes a branch for debuggers, which here leads out of the kernel.
    patch(&project, 0x280c_0c80, &[0xbf97_7000]);
    let ran = run(&project, &[]);
    let finding = ran.fires("code/leaves-kernel", &["s_cbranch_cdbgsys"]);
    assert_eq!(finding["path"], CODE);
    assert_eq!(
        (&ran.json["runs"][0]["verdict"], ran.status),
        (&"exact".into(), 1)
    );
    run(&project, &["--ignore", "code/"])
        .off("code/leaves-kernel")
        .clean();
}

#[test]
fn run_shows_a_cause_once() {
    let project = library();
    patch(&project, WAIT, &[NOP]);
    let ran = run(&project, &[]);
    ran.quiet("code/missing-wait")
        .fires("run/missing-wait", &[]);
    (project.lint(&[CODE, "--select", "code/"])).fires("code/missing-wait", &[]);
}
