//! A file of device code: the images that it holds, whatever their container.

use std::collections::BTreeSet;

use super::CodeObject;
use super::container::{self, Container, HostSections};
use crate::formats::binary::{BinaryError, Region};
use crate::formats::bundle::{self, Bundle, Hashes};
use crate::formats::{elf, kpack};
use crate::model::target::{TargetId, runs_on};

#[derive(Debug)]
pub(crate) struct ObjectFile {
    pub(crate) container: Container,
    pub(crate) images: Vec<Image>,
    /// The units that hold bitcode or SPIR-V, which the runtime compiles for the GPU at hand.
    pub(crate) portable_units: Vec<String>,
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

impl ObjectFile {
    /// Whether `head`, the first 24 bytes or more, begins device code outside a host binary.
    pub(crate) fn is_device_code(head: &[u8]) -> bool {
        elf::is_amdgpu(head)
            || [bundle::MAGIC, bundle::COMPRESSED_MAGIC, kpack::MAGIC]
                .iter()
                .any(|magic| head.starts_with(magic))
    }

    /// Reads a file that should be nothing but device code.
    pub(crate) fn parse(region: Region<'_>, hashes: Hashes<'_>) -> Result<Self, BinaryError> {
        let mut file = Self::empty();
        file.container = container::visit(region, hashes, &mut |unit, label, image| {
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
        hashes: Hashes<'_>,
    ) -> Result<Option<Self>, BinaryError> {
        let mut file = Self::empty();
        if let Some(reference) = sections.reference()? {
            file.container = Container::SplitHost(reference);
            return Ok(Some(file));
        }
        let Some(fat_binary) = sections.fat_binary else {
            return Ok(None);
        };
        let bundles =
            container::visit_fat_binary(fat_binary, hashes, &mut |unit, label, image| {
                file.add(unit, label, image)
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
    pub(crate) fn targets(&self) -> BTreeSet<String> {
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

/// Visits each ELF image of a file of device code or of a host binary, with its bytes.
pub(crate) fn each_image(
    region: Region<'_>,
    visit: &mut dyn FnMut(Image, Region<'_>) -> Result<(), BinaryError>,
) -> Result<(), BinaryError> {
    let mut parse = |unit: &str, label: Option<&str>, bytes: Region<'_>| {
        let mut file = ObjectFile::empty();
        file.add(unit, label, bytes)?;
        file.images
            .pop()
            .map_or(Ok(()), |image| visit(image, bytes))
    };
    if ObjectFile::is_device_code(&region.signature()?) {
        return container::visit(region, Hashes::Skip, &mut parse).map(drop);
    }
    let sections = HostSections::find(region)?;
    match sections
        .fat_binary
        .filter(|_| sections.kpack_reference.is_none())
    {
        Some(bundles) => container::visit_fat_binary(bundles, Hashes::Skip, &mut parse).map(drop),
        None => Ok(()),
    }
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
    container::visit(region, Hashes::Skip, &mut |unit, label, image| {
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
