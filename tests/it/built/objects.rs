//! One code object at a time.

use serde_json::Value;

use crate::support::device::{Codec, Image, Kernel, bundle, bundle_for, compressed, elf, kpack};
use crate::support::library::Library;
use crate::support::{Project, Ran};

pub(super) fn lint(name: &str, bytes: Vec<u8>, arguments: &[&str]) -> Ran {
    Project::new()
        .write(name, bytes)
        .lint(&[&[name], arguments].concat())
}

/// A sound file for gfx942 in each container.
pub(super) fn containers() -> Vec<Vec<u8>> {
    let plain = bundle_for(&["gfx942"], &["gemm"]);
    let mut files = vec![
        elf("gfx942", &["gemm"]),
        kpack("x", &["gfx942"], false),
        kpack("x", &["gfx942"], true),
    ];
    files.extend((1..=3).flat_map(|version| {
        [Codec::Zlib, Codec::Zstd].map(|codec| compressed(version, codec, &plain))
    }));
    files.push(plain);
    files
}

fn with_kernel(target: &str, edit: impl FnOnce(&mut Kernel)) -> Ran {
    let mut image = Image::new(target, &["gemm"]);
    edit(&mut image.kernels[0]);
    lint("k.co", image.elf(), &[])
}

fn with_metadata(target: &str, key: &str, value: impl Into<Value>) -> Ran {
    with_kernel(target, |kernel| {
        (kernel.metadata[key], kernel.vgpr_blocks) = (value.into(), 64)
    })
}

#[test]
fn every_container_is_read_and_is_missed_when_cut_short() {
    for bytes in containers() {
        let ran = lint("k_gfx942.co", bytes.clone(), &[]);
        assert_eq!(
            ran.quiet("object/damaged").clean().json["summary"]["kernels"],
            1
        );
        for length in [3, bytes.len() / 2, bytes.len() - 1] {
            lint("k_gfx942.co", bytes[..length].to_vec(), &[])
                .fires("object/damaged", &["k_gfx942.co", "cut short"]);
        }
    }
}

#[test]
fn other_damage_is_named_as_such() {
    let image = elf("gfx942", &["gemm"]);
    for (bytes, cause) in [
        (Vec::new(), "is empty"),
        (vec![0; 4096], "zeros"),
        (b"<html>404</html>".to_vec(), "not an ELF file"),
        (bundle(&[]), "no code for any GPU"),
        (
            bundle(&[("gfx942", Vec::new())]),
            "entry for gfx942 is empty",
        ),
        (
            bundle(&[("gfx942", image[..300].to_vec())]),
            "entry for gfx942 is cut short",
        ),
    ] {
        lint("k.hsaco", bytes, &[]).fires("object/damaged", &[cause]);
    }
}

#[test]
fn in_a_library_damage_is_one_finding_that_says_what_fails() {
    let mut library = Library::lite(&["gfx942"]);
    library
        .0
        .get_mut("TensileLibrary_Type_HH_gfx942.co")
        .unwrap()
        .truncate(100);
    let ran = library.lint(&[]);
    ran.fires(
        "object/damaged",
        &["Type_HH_gfx942.co", "f16 TN", "will fail on gfx942"],
    );
    assert_eq!(ran.findings().len(), 1);
}

#[test]
fn a_stripped_file_lacks_its_string_table() {
    let image = Image::new("gfx942", &["gemm"]);
    lint("k.hsaco", image.elf(), &[]).quiet("object/stripped");
    lint(
        "k.hsaco",
        Image {
            has_string_table: false,
            ..image
        }
        .elf(),
        &[],
    )
    .shows("object/stripped", &[".strtab", "strip"]);
}

#[test]
fn only_linked_objects_of_a_current_version_load() {
    let image = Image::new("gfx942", &["gemm"]);
    lint(
        "k.co",
        Image {
            elf_type: 1,
            ..image.clone()
        }
        .elf(),
        &[],
    )
    .shows("object/not-loadable", &["linked"]);
    lint(
        "k.co",
        Image {
            version: 2,
            ..image.clone()
        }
        .elf(),
        &[],
    )
    .fires("object/not-loadable", &["version 2"]);
    lint(
        "k.co",
        Image {
            version: 3,
            flags: 0x34c,
            ..image.clone()
        }
        .elf(),
        &[],
    )
    .quiet("object/not-loadable")
    .clean();
    lint(
        "k.co",
        Image {
            version: 7,
            ..image
        }
        .elf(),
        &[],
    )
    .clean()
    .not_checked("object/not-loadable");
}

#[test]
fn hashes_are_verified_under_manifest_and_otherwise_listed() {
    let mut library = Library::lite(&["gfx942"]);
    let ran = library.lint(&["--manifest", "--require-complete"]);
    ran.quiet("object/wrong-hash").clean();
    library
        .0
        .get_mut("TensileLibrary_Type_HH_gfx942.co")
        .unwrap()[16] ^= 1;
    library
        .lint(&["--manifest"])
        .shows("object/wrong-hash", &["Type_HH_gfx942.co"]);
    library.lint(&[]).clean().not_checked("object/wrong-hash");
    let alone = lint(
        "k.co",
        library.take("TensileLibrary_Type_HH_gfx942.co"),
        &["--manifest"],
    );
    alone
        .quiet("library/missing-library")
        .fires("object/wrong-hash", &["k.co"]);
}

#[test]
fn flags_must_agree_with_the_name_the_bundle_and_the_metadata() {
    let mismatch = |name, bytes, words: &[&str]| {
        _ = lint(name, bytes, &[]).shows("object/target-mismatch", words)
    };
    mismatch(
        "k_gfx1101.co",
        elf("gfx1100", &["gemm"]),
        &["k_gfx1101.co", "named for gfx1101", "code for gfx1100"],
    );
    mismatch(
        "k_gfx90a-xnack+.hsaco",
        elf("gfx90a:xnack-", &["gemm"]),
        &["gfx90a:xnack+", "gfx90a:xnack-"],
    );
    mismatch(
        "k.co",
        bundle(&[("gfx950", elf("gfx950:sramecc+", &["gemm"]))]),
        &["bundle entry says gfx950"],
    );
    let image = Image {
        metadata_target: Some("amdgcn-amd-amdhsa--gfx90a".into()),
        ..Image::new("gfx942", &["gemm"])
    };
    mismatch("k.co", image.elf(), &["metadata says gfx90a"]);
    lint(
        "k.co",
        Image {
            metadata_target: None,
            ..image
        }
        .elf(),
        &[],
    )
    .clean();
    lint("k_gfx950.co", elf("gfx950:sramecc+", &["gemm"]), &[])
        .quiet("object/target-mismatch")
        .clean();
    lint("k_gfx1101.co", elf("gfx11-generic", &["gemm"]), &[]).clean();
}

#[test]
fn the_triple_in_the_metadata_may_name_an_environment() {
    let with_triple = |triple: &str| {
        let mut image = Image::new("gfx942", &["gemm"]);
        image.metadata_target = Some(triple.into());
        lint("k.co", image.elf(), &[])
    };
    with_triple("amdgcn-amd-amdhsa-unknown-gfx942").clean();
    with_triple("amdgcn-amd-amdhsa-unknown-gfx950")
        .fires("object/target-mismatch", &["says gfx950"]);
}

#[test]
fn an_unknown_processor_is_not_checked() {
    let ran = lint("k_gfx1400.co", elf("gfx1400", &["gemm"]), &[]);
    assert!(
        ran.clean().not_checked("object/target-mismatch")["why"]
            .as_str()
            .unwrap()
            .contains("0xee")
    );
}

#[test]
fn a_kernel_needs_a_descriptor_and_metadata_that_agree() {
    with_kernel("gfx942", |kernel| kernel.has_descriptor = false)
        .shows("object/incomplete-kernel", &["gemm", "descriptor"]);
    with_kernel("gfx942", |kernel| kernel.metadata = Value::Null)
        .fires("object/incomplete-kernel", &["no metadata"]);
    with_kernel("gfx942", |kernel| kernel.entry_shift = 4)
        .fires("object/incomplete-kernel", &["starts at 0x104"]);
    with_kernel("gfx942", |kernel| kernel.entry_shift = 1 << 20)
        .fires("object/incomplete-kernel", &["starts at"]);
    with_kernel("gfx1100", |kernel| kernel.is_wave32 = true)
        .fires("object/incomplete-kernel", &["wave size 64"]);
    let wave32 = |kernel: &mut Kernel| {
        (kernel.is_wave32, kernel.metadata[".wavefront_size"]) = (true, 32.into())
    };
    with_kernel("gfx1100", wave32)
        .quiet("object/incomplete-kernel")
        .clean();
    with_kernel("gfx942", wave32).shows("object/hardware-limit", &["waves of 32"]);
}

#[test]
fn limits_are_those_of_the_processor() {
    for (target, key, most) in [
        ("gfx942", ".group_segment_fixed_size", 65536),
        ("gfx950", ".group_segment_fixed_size", 163_840),
        ("gfx90a", ".vgpr_count", 512),
        ("gfx908", ".vgpr_count", 256),
        ("gfx908", ".agpr_count", 256),
        ("gfx11-generic", ".vgpr_count", 256),
        ("gfx942", ".sgpr_count", 112),
        ("gfx942", ".max_flat_workgroup_size", 1024),
    ] {
        with_metadata(target, key, most)
            .quiet("object/hardware-limit")
            .clean();
        with_metadata(target, key, most + 1).fires(
            "object/hardware-limit",
            &[target, &format!("limit is {most}")],
        );
    }
    with_kernel("gfx908", |kernel| kernel.vgpr_blocks = 7)
        .fires("object/hardware-limit", &["uses 32 VGPRs", "allocates 28"]);
}

#[test]
fn arguments_lie_within_their_segment_and_apart() {
    with_metadata("gfx942", ".kernarg_segment_size", 12).quiet("object/argument-layout");
    with_metadata("gfx942", ".kernarg_segment_size", 8)
        .shows("object/argument-layout", &["up to byte 12", "segment of 8"]);
    with_kernel("gfx942", |kernel| {
        kernel.metadata[".args"][1][".offset"] = 4.into()
    })
    .fires("object/argument-layout", &["overlaps"]);
}

#[test]
fn a_solutions_workgroup_must_fit_its_kernel() {
    let with_rows = |rows: u32| {
        let edit =
            |shard: &mut Value| shard["solutions"][0]["sizeMapping"]["workGroup"][1] = rows.into();
        Library::lite(&["gfx942"])
            .edited("TensileLibrary_Type_HH_gfx942.dat", edit)
            .lint(&[])
    };
    with_rows(8).shows(
        "object/workgroup-too-large",
        &["solution 0", "512 threads", "at most 256"],
    );
    with_rows(2).quiet("object/workgroup-too-large");
}

#[test]
fn bitcode_in_place_of_a_shards_kernels_is_no_pass() {
    let bitcode = bundle(&[("gfx942", b"BC\xc0\xde".to_vec())]);
    let library = Library::lite(&["gfx942"]).with("TensileLibrary_Type_HH_gfx942.co", bitcode);
    library.lint(&[]).clean().not_checked("object/not-loadable");
}
