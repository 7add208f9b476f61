//! Code objects that no GPU can load.

use super::ObjectContext;
use crate::finding::{Report, Rule, declare_rule};
use crate::formats::binary::BinaryError;
use crate::model::code_object::{CodeObject, Image, ObjectFile};
use crate::rules::file::unreadable::{OVER_LIMIT, UNREADABLE};

declare_rule! {
    /// ## What it does
    /// Reports a code object that is empty, cut short or malformed. It reads plain ELF files,
    /// offload bundles, compressed bundles, kpack archives and the `.hip_fatbin` section of a host
    /// library, and decompresses each payload to its end.
    ///
    /// ## Why it matters
    /// The runtime ignores the load error, and fails later with "device kernel image is invalid"
    /// or with a kernel that it cannot find.
    ///
    /// ## How to fix
    /// Take the file from the build again. If it is sound there, look at the steps that copy,
    /// strip or compress it.
    DAMAGED = "object/damaged", Error, stops_others
}

declare_rule! {
    /// ## What it does
    /// Reports a code object that has lost its `.strtab` section.
    ///
    /// ## Why it matters
    /// The ROCm loader needs that table, and stops at start-up with a complaint about a null
    /// string table. Packaging tools strip every ELF file unless they are told otherwise.
    ///
    /// ## How to fix
    /// Exclude `*.co` and `*.hsaco` from stripping, for example with `dh_strip -X.hsaco -X.co`.
    STRIPPED = "object/stripped", Error
}

declare_rule! {
    /// ## What it does
    /// Reports a device ELF file that was never linked, is not for the HSA runtime, has no segment
    /// to load, has the obsolete code-object version 2, or is for a generic target without a
    /// generic version.
    ///
    /// ## Why it matters
    /// The runtime loads only linked shared objects of version 3 or later. It takes generic code
    /// only from a version of the family on, which the assembler leaves out before code-object
    /// version 6.
    ///
    /// ## How to fix
    /// Ship the linker's output and not the assembler's, and build with a current toolchain. For a
    /// generic target, pass `-mcode-object-version=6`.
    NOT_LOADABLE = "object/not-loadable", Error
}

declare_rule! {
    /// ## What it does
    /// Under `--manifest`, compares each compressed bundle with the MD5 hash in its header. A
    /// plain run lists the hashes as not checked, since they cost more than all else together.
    ///
    /// ## Why it matters
    /// A changed byte often still decompresses, and neither the runtime nor
    /// `clang-offload-bundler` objects. The kernel then runs the wrong instructions.
    ///
    /// ## How to fix
    /// Take the file from the build again.
    WRONG_HASH = "object/wrong-hash", Error
}

const TAKE_AGAIN: &str = "take the file from the build again; if it is sound there, \
                          look at the steps that copy, strip or compress it";

/// Reports a built file that could not be read. `damaged` is the rule for its kind of file.
pub(crate) fn unreadable(
    damaged: &'static Rule,
    about: &ObjectContext<'_>,
    error: &BinaryError,
    report: &mut Report,
) {
    let rule = match error {
        BinaryError::Unknown(_) => {
            return report.skip(damaged, about.path, "a built file", format!("it {error}"));
        }
        BinaryError::Io(_) => &UNREADABLE,
        BinaryError::OverLimit(_) => &OVER_LIMIT,
        BinaryError::Empty | BinaryError::CutShort { .. } | BinaryError::Malformed(_) => damaged,
    };
    report.add(
        rule.in_file(about.path, about.fails(error))
            .help(TAKE_AGAIN),
    );
}

pub(super) fn check(file: &ObjectFile, about: &ObjectContext<'_>, report: &mut Report) {
    check_hashes(file, about, report);
    for image in &file.images {
        check_image(image, about, report);
    }
    if !file.portable_units.is_empty() {
        let why = "it is bitcode or SPIR-V, which is compiled only when it is loaded";
        report.skip(&NOT_LOADABLE, about.path, "some device code", why);
    }
}

fn check_hashes(file: &ObjectFile, about: &ObjectContext<'_>, report: &mut Report) {
    for compression in file
        .bundles()
        .iter()
        .filter_map(|bundle| bundle.compression.as_ref())
    {
        match compression.hash_matches.get() {
            Some(true) => {}
            Some(false) => {
                let what = "does not match the hash in its header, \
                            so it has changed since it was compressed";
                let occurrence = WRONG_HASH.in_file(about.path, about.fails(what));
                report.add(occurrence.cause("hash").help(TAKE_AGAIN));
            }
            None => {
                let (what, why) = (
                    "the hashes of compressed bundles",
                    "only --manifest verifies them",
                );
                report.skip(&WRONG_HASH, about.path, what, why);
            }
        }
    }
}

fn check_image(image: &Image, about: &ObjectContext<'_>, report: &mut Report) {
    let (object, version) = (&image.object, image.object.version);
    let (rule, what, help) = if !object.is_linked {
        (
            &NOT_LOADABLE,
            "is not a linked shared object for the HSA runtime",
            "ship the linker's output, not the assembler's",
        )
    } else if version < *CodeObject::VERSIONS.start() {
        (
            &NOT_LOADABLE,
            "has the obsolete code-object version 2, which is unsupported",
            "build it with a current toolchain",
        )
    } else if version > *CodeObject::VERSIONS.end() {
        let why = format!("code-object version {version} is newer than this version of tl-lint");
        return report.skip(&NOT_LOADABLE, about.path, "a code object's kernels", why);
    } else if !object.has_string_table {
        (
            &STRIPPED,
            "was stripped of its string table, `.strtab`",
            "keep `*.co` and `*.hsaco` out of the packaging step that runs `strip`",
        )
    } else if !object.has_loadable_segment {
        (
            &NOT_LOADABLE,
            "has no segment to load, so none of its code reaches the GPU",
            TAKE_AGAIN,
        )
    } else if object.lacks_generic_version() {
        (
            &NOT_LOADABLE,
            "is for a generic target but states no generic version, so no GPU accepts it",
            "build it with `-mcode-object-version=6`",
        )
    } else {
        return;
    };
    let occurrence = rule.in_file(about.path, about.fails(what));
    report.add(
        occurrence
            .subject(image.describe_target())
            .cause(what)
            .help(help),
    );
}
