//! A file of device code, in any of its containers, which are told by their first bytes.

use super::CodeObject;
use crate::formats::binary::{BinaryError, Region};
use crate::formats::bundle::{self, Bundle, Hashes};
use crate::formats::elf::{self, Elf};
use crate::formats::kpack::{self, Reference};
use crate::formats::{msgpack, pe};
use crate::model::processor::Processor;
use crate::model::target::{Isa, TargetId};

#[derive(Debug)]
pub(crate) struct ObjectFile {
    pub(crate) container: Container,
    pub(crate) images: Vec<Image>,
    /// The units that hold bitcode or SPIR-V, which the runtime compiles for the GPU at hand.
    pub(crate) portable_units: Vec<String>,
}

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

#[derive(Debug)]
pub(crate) struct Image {
    /// Images of one unit are the same code for different targets: a bundle's number in a host
    /// binary, or a binary's key in a kpack archive.
    pub(crate) unit: String,
    /// The target id that its container files it under.
    pub(crate) label: Option<String>,
    pub(crate) target: Option<TargetId>,
    pub(crate) object: CodeObject,
}

/// The sections of a host binary that hold its device code, or say where that went.
#[derive(Clone, Copy, Default)]
pub(crate) struct HostSections<'a> {
    fat_binary: Option<Region<'a>>,
    kpack_reference: Option<Region<'a>>,
}

impl<'a> HostSections<'a> {
    /// A file of another kind, such as a linker script that is named like a library, has none.
    pub(crate) fn find(binary: Region<'a>) -> Result<Self, BinaryError> {
        let head = binary.head(8)?;
        let [fat_binary, kpack_reference] = if elf::is_64_bit_little_endian(&head) {
            let elf = Elf::parse(binary)?;
            [".hip_fatbin", ".rocm_kpack_ref"].map(|name| {
                elf.section_named(name)
                    .map(|section| elf.contents(section))
                    .transpose()
            })
        } else if head.starts_with(b"MZ") {
            [b".hip_fat", b".kpackrf"].map(|name| pe::section(binary, name))
        } else {
            return Ok(Self::default());
        };
        // A file of separate debug information lists the sections, but holds nothing of them.
        let filled = |section: Option<Region<'a>>| section.filter(|section| section.len() > 0);
        Ok(Self {
            fat_binary: filled(fat_binary?),
            kpack_reference: filled(kpack_reference?),
        })
    }
}

impl ObjectFile {
    /// Whether `head`, the first 24 bytes or more, begins device code outside a host binary.
    pub(crate) fn is_device_code(head: &[u8]) -> bool {
        elf::is_amdgpu(head)
            || [bundle::MAGIC, bundle::COMPRESSED_MAGIC, kpack::MAGIC]
                .iter()
                .any(|magic| head.starts_with(magic))
    }

    /// Reads a file that should be nothing but device code.
    pub(crate) fn parse(region: Region<'_>, hashes: Hashes) -> Result<Self, BinaryError> {
        let mut file = Self::empty();
        file.container = visit_device_code(region, hashes, &mut |unit, label, image| {
            file.add(unit, label, image)
        })?;
        if file.images.is_empty() && file.portable_units.is_empty() {
            return Err(BinaryError::malformed("it holds no code for any GPU"));
        }
        Ok(file)
    }

    /// Reads the device code of a host binary. `None` if it has none.
    pub(crate) fn parse_host(
        sections: HostSections<'_>,
        hashes: Hashes,
    ) -> Result<Option<Self>, BinaryError> {
        let mut file = Self::empty();
        if let Some(reference) = sections.kpack_reference {
            file.container = Container::SplitHost(msgpack::deserialize(&reference.read_all()?)?);
            return Ok(Some(file));
        }
        let Some(fat_binary) = sections.fat_binary else {
            return Ok(None);
        };
        let bundles = bundle::read_sequence(fat_binary, hashes, |number, id, image| {
            target_of_entry(id).map_or(Ok(()), |label| {
                file.add(&number.to_string(), Some(label), image)
            })
        })?;
        file.container = Container::Host(bundles);
        Ok(Some(file))
    }

    fn empty() -> Self {
        Self {
            container: Container::Elf,
            images: Vec::new(),
            portable_units: Vec::new(),
        }
    }

    fn add(
        &mut self,
        unit: &str,
        label: Option<&str>,
        image: Region<'_>,
    ) -> Result<(), BinaryError> {
        const BITCODE: &[u8] = b"BC\xc0\xde";
        const SPIR_V: &[u8] = b"\x03\x02\x23\x07";
        if [BITCODE, SPIR_V].contains(&&*image.head(4)?) {
            self.portable_units.push(unit.into());
            return Ok(());
        }
        let object = match image.len() {
            0 => Err(BinaryError::Empty),
            _ => CodeObject::parse(image),
        };
        let object = object.map_err(|error| match (label, &error) {
            (
                Some(label),
                BinaryError::Empty | BinaryError::CutShort { .. } | BinaryError::Malformed(_),
            ) => BinaryError::Malformed(format!("its entry for {label} {error}")),
            _ => error,
        })?;
        self.images.push(Image {
            unit: unit.into(),
            label: label.map(String::from),
            target: object.target(),
            object,
        });
        Ok(())
    }

    pub(crate) fn bundles(&self) -> &[Bundle] {
        match &self.container {
            Container::Bundle(bundle) => std::slice::from_ref(bundle),
            Container::Host(bundles) => bundles,
            Container::Elf | Container::SplitHost(_) | Container::Kpack => &[],
        }
    }

    /// The images of each unit.
    pub(crate) fn units(&self) -> impl Iterator<Item = &[Image]> {
        self.images.chunk_by(|a, b| a.unit == b.unit)
    }

    pub(crate) fn images_for<'s>(&'s self, processor: &str) -> impl Iterator<Item = &'s Image> {
        self.images
            .iter()
            .filter(move |image| image.may_run_on(processor))
    }

    /// The distinct target ids of its images, sorted.
    pub(crate) fn targets(&self) -> std::collections::BTreeSet<String> {
        self.images.iter().map(Image::describe_target).collect()
    }

    pub(crate) fn kernel_count(&self) -> usize {
        self.images
            .iter()
            .map(|image| image.object.kernels().len())
            .sum()
    }
}

impl Image {
    /// False only if it is known not to.
    pub(crate) fn may_run_on(&self, processor: &str) -> bool {
        match (
            &self.target,
            self.label.as_deref().map(str::parse::<TargetId>),
        ) {
            (Some(target), _) => runs_on(&target.processor, processor) != Some(false),
            (None, Some(Ok(label))) => runs_on(&label.processor, processor) != Some(false),
            (None, _) => true,
        }
    }

    pub(crate) fn describe_target(&self) -> String {
        match &self.target {
            Some(target) => target.to_string(),
            None => format!("processor {:#04x}", self.object.processor_number()),
        }
    }
}

/// Whether code built for the processor `code` loads on `device`. `None` if that is not known.
pub(crate) fn runs_on(code: &str, device: &str) -> Option<bool> {
    let generic = Processor::named(device).and_then(|device| device.generic);
    if code == device || generic == Some(code) {
        return Some(true);
    }
    let Some(isa) = Isa::of(device) else {
        return Some(false);
    };
    // A stepping may or may not have a number of its own, and a new GPU may join a family.
    let is_stepping_of_it = isa.to_string() == code;
    let may_be_its_family =
        generic.is_none() && isa.0 >= 10 && code.starts_with(&format!("gfx{}-", isa.0));
    (!is_stepping_of_it && !may_be_its_family).then_some(false)
}

/// The bytes of the first ELF image for `target`, or else for its processor with other features,
/// and what they declare.
pub(crate) fn load_image(
    region: Region<'_>,
    target: &TargetId,
) -> Result<Option<(Vec<u8>, CodeObject)>, BinaryError> {
    let suits = |object: &CodeObject| {
        object
            .target()
            .is_none_or(|own| own.shares_features(target))
    };
    let mut found: Option<(Vec<u8>, CodeObject)> = None;
    visit_device_code(region, Hashes::Skip, &mut |unit, label, image| {
        let mut file = ObjectFile::empty();
        file.add(unit, label, image)?;
        if let Some(parsed) = file.images.pop()
            && parsed.may_run_on(&target.processor)
            && found
                .as_ref()
                .is_none_or(|(_, first)| !suits(first) && suits(&parsed.object))
        {
            found = Some((image.read_all()?.into_owned(), parsed.object));
        }
        Ok(())
    })?;
    Ok(found)
}

/// Receives each image after its unit and label.
type Visitor<'v> = dyn FnMut(&str, Option<&str>, Region<'_>) -> Result<(), BinaryError> + 'v;

fn visit_device_code(
    region: Region<'_>,
    hashes: Hashes,
    visit: &mut Visitor<'_>,
) -> Result<Container, BinaryError> {
    let head = region.head(64)?;
    // A file may be cut inside its magic number.
    let begins = |magic: &[u8]| head.starts_with(magic) || magic.starts_with(&head);
    if head.is_empty() {
        Err(BinaryError::Empty)
    } else if [elf::MAGIC, bundle::COMPRESSED_MAGIC]
        .into_iter()
        .any(begins)
        && head.len() < 20
    {
        Err(BinaryError::CutShort {
            what: "the header",
            end: 20,
            length: region.len(),
        })
    } else if begins(elf::MAGIC) {
        visit("", None, region).map(|()| Container::Elf)
    } else if begins(bundle::MAGIC) || begins(bundle::COMPRESSED_MAGIC) {
        let mut visit = |id: &str, image: Region<'_>| {
            target_of_entry(id).map_or(Ok(()), |label| visit("", Some(label), image))
        };
        bundle::read(region, hashes, &mut visit).map(Container::Bundle)
    } else if begins(kpack::MAGIC) {
        kpack::read(region, |binary, target, image| {
            visit(binary, Some(target), image)
        })
        .map(|()| Container::Kpack)
    } else {
        Err(BinaryError::foreign(
            &head,
            "an ELF file or an offload bundle",
        ))
    }
}

/// The target id in `hipv4-amdgcn-amd-amdhsa--gfx908`. `None` for the host's entry.
fn target_of_entry(id: &str) -> Option<&str> {
    let (_, device) = id
        .split_once("-amd-amdhsa-")
        .filter(|_| !id.starts_with("host-"))?;
    // The triple's environment may be empty, `unknown` or, in old bundles, left out.
    Some(
        device
            .find("gfx")
            .map_or(device.trim_start_matches('-'), |start| &device[start..]),
    )
}
