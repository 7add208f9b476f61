//! The `kernel/` rules.

mod launch;
mod solution;

use crate::support::checkout::VERSION_5_PACKAGE;
use crate::support::damage::assert_survives_damage;
use crate::support::logic::LogicFile;
use crate::support::{Project, Ran};

pub(crate) const PATH: &str = "CustomKernels/Plain_gfx950.s";
pub(crate) const KERNEL: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx950"
.text
.globl Plain_gfx950
.amdhsa_kernel Plain_gfx950
  .amdhsa_group_segment_fixed_size 8192 // bytes
.end_amdhsa_kernel
.amdgpu_metadata
---
custom.config:
  ProblemType:
    OperationType: GEMM
    Batched: true
    DataType: h
    DestDataType: h
    ComputeDataType: s
    HighPrecisionAccumulate: true
    TransposeA: false
    TransposeB: false
  DepthU: 32
  SourceSwap: false
  InternalSupportParams:
    KernArgsVersion: 2
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: Plain_gfx950
    .symbol: Plain_gfx950.kd
    .group_segment_fixed_size: 8192
    .kernarg_segment_size: 16
    .args:
      - {.name: D, .offset: 0, .size: 8}
      - {.name: A, .offset: 8, .size: 8}
...
.end_amdgpu_metadata
Plain_gfx950:
  s_endpgm
"#;

fn lint_kernel(text: &str, dialect: &str) -> Ran {
    Project::new().write(PATH, text).lint(&[
        "--gpu-targets",
        "gfx950",
        "--dialect",
        dialect,
        "--extend-select",
        "kernel/lds-mismatch",
    ])
}

fn edited(from: &str, to: &str) -> Ran {
    assert!(KERNEL.contains(from));
    lint_kernel(&KERNEL.replacen(from, to, 1), "tensilelite")
}

fn lint_use(logic: LogicFile, kernel: &str, arguments: &[&str]) -> Ran {
    let logic = logic
        .solution(1, "CustomKernelName: Plain_gfx950")
        .list_form();
    Project::new()
        .write(PATH, kernel)
        .write("gfx/x.yaml", logic)
        .lint(arguments)
}

#[test]
fn a_sound_kernel_passes_with_either_line_end() {
    for text in [KERNEL.to_owned(), KERNEL.replace('\n', "\r\n")] {
        let ran = lint_kernel(&text, "tensilelite");
        ran.clean()
            .quiet("kernel/name-mismatch")
            .quiet("kernel/argument-overrun")
            .quiet("kernel/lds-mismatch")
            .quiet("kernel/invalid-config");
        assert_eq!(
            (
                &ran.json["summary"]["custom_kernels"],
                &ran.json["not_checked"]
            ),
            (&1.into(), &serde_json::json!([]))
        );
    }
}

#[test]
fn the_target_must_be_what_the_assembler_is_given() {
    let project = Project::new();
    project.write(PATH, KERNEL.replace("--gfx950", "--gfx950:sramecc+"));
    let ran = project.lint(&["--gpu-targets", "gfx950"]);
    assert_eq!(
        ran.shows(
            "kernel/target-id",
            &[PATH, "`gfx950:sramecc+`", "assembled for `gfx950`"]
        )["line"],
        1
    );
    project
        .lint(&["--gpu-targets", "gfx950:xnack-:sramecc+"])
        .quiet("kernel/target-id");
    project.lint(&["--gpu-targets", "gfx942"]).clean();
    project.lint(&[]).clean().not_checked("kernel/target-id");
    project
        .write(PATH, KERNEL.replace("--gfx950", "--gfx950:xnack-:sramecc+"))
        .lint(&[])
        .fires("kernel/target-id", &["canonical"]);
}

#[test]
fn a_bare_target_takes_its_features_from_the_checkout() {
    let project = Project::new();
    let path = format!("lt/{VERSION_5_PACKAGE}/CustomKernels/rocroller/Plain_gfx950.s");
    project.version_5_checkout("lt").write(&path, KERNEL);
    for request in [&[][..], &["--gpu-targets", "gfx950"]] {
        project
            .lint(&[request, &[&path]].concat())
            .fires("kernel/target-id", &["assembled for `gfx950:sramecc+`"]);
    }
    project
        .write(&path, KERNEL.replace("--gfx950", "--gfx950:sramecc+"))
        .lint(&[&path])
        .quiet("kernel/target-id");
    let table = format!("lt/{VERSION_5_PACKAGE}/Common/Architectures.py");
    project
        .substitute(&table, "(\"sramecc+\",)", "probe()")
        .lint(&[&path])
        .quiet("kernel/target-id")
        .not_checked("kernel/target-id");
}

#[test]
fn a_kernel_has_one_name() {
    for (from, to, words) in [
        (".globl Plain", ".globl Old", "`.globl` says `Old_gfx950`"),
        (
            ".amdhsa_kernel Plain",
            ".amdhsa_kernel Old",
            "`.amdhsa_kernel`",
        ),
        (".name: Plain", ".name: Old", "`.name`"),
        ("950.kd", "950", "`.symbol`"),
        ("Plain_gfx950:", "Old:", "no entry label"),
    ] {
        edited(from, to).shows("kernel/name-mismatch", &[words]);
    }
    Project::new()
        .write(PATH, KERNEL.replace("--gfx950", "--gfx942"))
        .lint(&[])
        .fires("kernel/name-mismatch", &["ends in `gfx950`"]);
}

#[test]
fn a_name_that_a_macro_fills_in_is_not_a_mismatch() {
    let text = KERNEL
        .replace(".globl Plain_gfx950", ".globl \\name")
        .replace("_kernel Plain_gfx950", "_kernel \\name")
        .replace("Plain_gfx950:", "\\name:");
    lint_kernel(&text, "tensilelite").clean();
}

#[test]
fn forms_that_the_build_cannot_read_are_named() {
    lint_kernel(&format!("\u{feff}{KERNEL}"), "tensilelite")
        .fires("yaml/unloadable", &["byte-order mark"]);
    let padded = lint_kernel(&KERNEL.replace('\n', " \n"), "tensilelite");
    assert_eq!(
        padded.shows("kernel/invalid-config", &["spaces beside it"])["line"],
        8
    );
}

#[test]
fn a_value_that_the_checkout_computes_is_listed_as_not_checked() {
    let project = Project::new();
    let path = format!("lt/{VERSION_5_PACKAGE}/{PATH}");
    project
        .version_5_checkout("lt")
        .write(&path, KERNEL.replace("DepthU: 32", "Probed: 7"));
    let ran = project.lint(&[&path]);
    assert!(
        ran.not_checked("kernel/invalid-config")
            .to_string()
            .contains("Probed")
    );
}

#[test]
fn an_external_kernel_may_keep_its_own_names() {
    let external = KERNEL
        .replace(".globl Plain", ".globl Old")
        .replace("DepthU: 32", "Source: {}");
    assert_eq!(
        lint_kernel(&external, "tensilelite").fires("kernel/name-mismatch", &[])["severity"],
        "warning"
    );
}

#[test]
fn the_metadata_must_fit_the_kernel() {
    edited(".kernarg_segment_size: 16", ".kernarg_segment_size: 12")
        .shows("kernel/argument-overrun", &["`A` ends at byte 16"]);
    edited("size: 8192", "size: 64").shows("kernel/lds-mismatch", &["64", "8192"]);
    assert_eq!(
        edited("DepthU: 32", "DepthU: [32").fires("yaml/syntax", &[])["related"][0]["line"],
        19
    );
}

#[test]
fn the_config_is_checked_like_a_solution() {
    for (from, to, words) in [
        ("custom.config:", "config:", "no `custom.config`"),
        ("---", "--- ", "no YAML between"),
        (
            "KernArgsVersion: 2",
            "UseUniversalArgs: true",
            "does not state",
        ),
        ("KernArgsVersion: 2", "KernArgsVersion: 7", "0 to 3"),
        (
            "KernArgsVersion: 2",
            "KernArgsVersion: 2\n    SupportUserGSU: 0",
            "does not load",
        ),
        ("DepthU: 32", "ScheduleIterAlg: 11", "may not be 11"),
        ("SourceSwap: false", "SourceSwap: 0", "a boolean"),
        ("DataType: h", "DataType: q", "no data type"),
        ("DepthU: 32", "Source: {}", "`Source.Origin`"),
        (
            "DepthU: 32",
            "CustomKernel: {args: []}",
            "`CustomKernel.grid`",
        ),
    ] {
        edited(from, to).fires("kernel/invalid-config", &[words]);
    }
    let unknown = KERNEL.replace("DepthU", "DepthV");
    lint_kernel(&unknown, "tensilelite-2024")
        .fires("kernel/invalid-config", &["did you mean `DepthU`"]);
    lint_kernel(&unknown, "tensilelite").clean();
}

#[test]
fn a_named_kernel_must_exist_for_the_files_architecture() {
    lint_use(LogicFile::gfx950(), KERNEL, &[])
        .clean()
        .quiet("kernel/missing")
        .quiet("kernel/wrong-architecture");
    lint_use(LogicFile::version_5(), KERNEL, &[])
        .shows("kernel/wrong-architecture", &["gfx950", "gfx942"]);
    lint_use(
        LogicFile::version_5(),
        &KERNEL.replace("custom.config", "notes"),
        &[],
    )
    .fires("kernel/wrong-architecture", &["gfx950", "gfx942"]);
    lint_use(
        LogicFile::gfx950().solution(0, "CustomKernel: {name: Gone}"),
        KERNEL,
        &[],
    )
    .shows("kernel/missing", &["`Gone.s`"]);
    lint_use(
        LogicFile::gfx950().solution(0, "CustomKernel: {name: Gone, generated: true}"),
        KERNEL,
        &[],
    )
    .clean();
    LogicFile::gfx950()
        .solution(0, "CustomKernelName: Elsewhere")
        .lint(&[])
        .clean()
        .not_checked("kernel/missing");
}

#[test]
fn a_kernel_must_have_what_its_table_promises() {
    let with_bias = || LogicFile::gfx950().problem("UseBias: 1");
    lint_use(with_bias(), KERNEL, &[]).shows(
        "kernel/lacks-capability",
        &[
            "gfx/x.yaml",
            "Plain_gfx950",
            "`UseBias`",
            "[256, 256, 1, 64]",
        ],
    );
    let able = KERNEL.replace("    Batched", "    UseBias: 1\n    Batched");
    lint_use(with_bias(), &able, &[]).quiet("kernel/lacks-capability");
    lint_use(LogicFile::gfx950(), &able, &[]).clean();
    lint_use(
        LogicFile::gfx950(),
        &KERNEL.replace("TransposeA: false", "TransposeA: true"),
        &[],
    )
    .fires("kernel/lacks-capability", &["TransposeA"]);
    lint_use(
        with_bias(),
        &KERNEL.replace("  ProblemType:", "  Notes:"),
        &[],
    )
    .fires("kernel/lacks-capability", &["`UseBias`"]);
}

#[test]
fn the_kernels_values_override_the_solutions() {
    let with = |entry| KERNEL.replace("DepthU: 32", entry);
    lint_use(LogicFile::gfx950(), &with("WorkGroupMappingXCC: 3"), &[])
        .fires("logic/xcc-mapping", &[]);
    lint_use(
        LogicFile::gfx950(),
        &with("MatrixInstruction: [16, 16, 16, 1, 1, 2, 2, 2, 2]"),
        &[],
    )
    .fires("kernel/invalid-config", &["nine numbers"]);
    let select = ["--select", "kernel/overridden-value"];
    lint_use(LogicFile::gfx950(), &with("DepthU: 64"), &select)
        .shows("kernel/overridden-value", &["overrides it with 64"]);
    lint_use(LogicFile::gfx950(), KERNEL, &select).quiet("kernel/overridden-value");
}

#[test]
fn unused_kernels_are_reported_on_request() {
    let select = ["--select", "kernel/unused"];
    Project::new()
        .write(PATH, KERNEL)
        .write("x.yaml", LogicFile::gfx950().list_form())
        .lint(&select)
        .shows("kernel/unused", &[PATH]);
    lint_use(LogicFile::gfx950(), KERNEL, &select).quiet("kernel/unused");
}

#[test]
fn a_damaged_source_never_panics() {
    let read = tl_lint::__internal::fuzz::assembly;
    assert_survives_damage(read, KERNEL.as_bytes(), 0..KERNEL.len(), 500);
}
