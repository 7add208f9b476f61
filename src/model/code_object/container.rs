//! What device code comes wrapped in, told by its first bytes.

use crate::formats::binary::{BinaryError, Region};
use crate::formats::bundle::{self, Bundle, Hashes};
use crate::formats::elf::{self, Elf};
use crate::formats::kpack::{self, Reference};
use crate::formats::pe::{self, Pe};
use crate::model::target::id_after_triple;

#[derive(Debug)]
pub(crate) enum Container {
    Elf,
    Bundle(Bundle),
    /// A host binary, with a bundle for each source file that has device code.
    Host(Vec<Bundle>),
    /// A host binary whose device code was moved to kpack archives.
    SplitHost(Reference),
    Kpack,
}

/// The sections of a host binary that hold its device code, or say where that went.
#[derive(Clone, Copy, Default)]
pub(crate) struct HostSections<'a> {
    pub(super) fat_binary: Option<Region<'a>>,
    pub(super) kpack_reference: Option<Region<'a>>,
    /// What the binary registers with the runtime: a wrapper for each source file.
    pub(super) wrappers: Option<Region<'a>>,
}

impl<'a> HostSections<'a> {
    /// A file of another kind, such as a linker script that is named like a library, has none.
    pub(crate) fn find(binary: Region<'a>) -> Result<Self, BinaryError> {
        let head = binary.head(elf::IDENTITY_SIZE as u64)?;
        let [fat_binary, kpack_reference, wrappers] = if elf::is_64_bit_little_endian(&head) {
            let elf = Elf::parse(binary)?;
            [".hip_fatbin", ".rocm_kpack_ref", ".hipFatBinSegment"].map(|name| {
                elf.section_named(name)
                    .map(|section| elf.contents(section))
                    .transpose()
            })
        } else if head.starts_with(pe::MAGIC)
            && let Some(pe) = Pe::parse(binary)?
        {
            [b".hip_fat", b".kpackrf", b".hipFatB"].map(|name| pe.contents_of(name))
        } else {
            return Ok(Self::default());
        };
        // A file of separate debug information lists the sections, but holds nothing of them.
        let filled = |section: Option<Region<'a>>| section.filter(|section| section.len() > 0);
        Ok(Self {
            fat_binary: filled(fat_binary?),
            kpack_reference: filled(kpack_reference?),
            wrappers: wrappers?,
        })
    }

    /// Where the device code went, if it was moved to kpack archives.
    pub(crate) fn reference(&self) -> Result<Option<Reference>, BinaryError> {
        let Some(reference) = self.kpack_reference else {
            return Ok(None);
        };
        let wrappers = self.wrappers.map(|it| it.read_all()).transpose()?;
        Reference::parse(&reference.read_all()?, &wrappers.unwrap_or_default()).map(Some)
    }
}

/// Receives each image after its unit and label.
type Visitor<'v> = dyn FnMut(&str, Option<&str>, Region<'_>) -> Result<(), BinaryError> + 'v;

/// Visits the images of a file that should be nothing but device code.
pub(super) fn visit(
    file: Region<'_>,
    hashes: Hashes<'_>,
    visit: &mut Visitor<'_>,
) -> Result<Container, BinaryError> {
    let head = file.signature()?;
    // A file may be cut inside its magic number.
    let begins = |magic: &[u8]| head.starts_with(magic) || magic.starts_with(&head);
    if head.is_empty() {
        return Err(BinaryError::Empty);
    }
    if begins(elf::MAGIC) || begins(bundle::COMPRESSED_MAGIC) {
        // Neither has a shorter header.
        file.slice(0, elf::IDENTITY_SIZE as u64, "the header")?;
    }
    if begins(elf::MAGIC) {
        visit("", None, file).map(|()| Container::Elf)
    } else if begins(bundle::MAGIC) || begins(bundle::COMPRESSED_MAGIC) {
        let mut visit = |id: &str, image: Region<'_>| {
            target_of_entry(id).map_or(Ok(()), |label| visit("", Some(label), image))
        };
        bundle::read(file, hashes, &mut visit).map(Container::Bundle)
    } else if begins(kpack::MAGIC) {
        kpack::read(file, &|_, _| true, |binary, target, image| {
            visit(binary, Some(target), image)
        })?;
        Ok(Container::Kpack)
    } else {
        Err(BinaryError::foreign(
            &head,
            "an ELF file or an offload bundle",
        ))
    }
}

/// Visits the images of a host binary's bundles, each of which is a unit.
pub(super) fn visit_fat_binary(
    bundles: Region<'_>,
    hashes: Hashes<'_>,
    visit: &mut Visitor<'_>,
) -> Result<Vec<Bundle>, BinaryError> {
    bundle::read_sequence(bundles, hashes, |number, id, image| {
        target_of_entry(id).map_or(Ok(()), |label| {
            visit(&number.to_string(), Some(label), image)
        })
    })
}

/// The target id in `hipv4-amdgcn-amd-amdhsa--gfx908`. `None` for the host's entry.
fn target_of_entry(id: &str) -> Option<&str> {
    id_after_triple(id).filter(|_| !id.starts_with("host-"))
}
