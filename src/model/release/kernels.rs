//! Kernels by the checksum of their machine code.

use std::collections::BTreeMap;

use amdgpu::Descriptor;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::formats::binary::{BinaryError, Region};
use crate::model::code_object::Image;

/// What fills the room between kernels: zeros, `s_nop 0` and `s_code_end`.
const PADDING: [u32; 3] = [0, 0xbf80_0000, 0xbf9f_0000];

/// The length and the CRC-32 of some bytes. It tells an accident, and no forgery.
pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    (bytes.len() as u64) << 32 | u64::from(crc.sum())
}

/// The kernels for one GPU, by name. Each has a build for every `xnack` setting and every file.
#[derive(Debug, Default)]
pub(crate) struct Kernels(BTreeMap<Box<str>, Vec<Build>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Build {
    xnack: Option<bool>,
    /// The checksums of its instructions and of its descriptor.
    sums: [u64; 2],
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct KernelChanges {
    pub(crate) added: Vec<Box<str>>,
    pub(crate) removed: Vec<Box<str>>,
    /// Those with the same name, and other instructions or another descriptor.
    pub(crate) changed: Vec<Box<str>>,
    /// The old and the new name of those whose code is the same.
    pub(crate) renamed: Vec<[Box<str>; 2]>,
    pub(crate) unchanged: usize,
}

impl Kernels {
    /// Adds the kernels of `image`. Each one's code reaches to the next kernel or its section's end.
    pub(crate) fn add(&mut self, image: &Image, bytes: Region<'_>) -> Result<(), BinaryError> {
        let object = &image.object;
        if !object.is_readable() {
            return Err(BinaryError::malformed("its kernels cannot be listed"));
        }
        let descriptors = object.kernels().iter().filter_map(|it| it.descriptor);
        let mut entries = Vec::from_iter(descriptors.map(|it| it.entry));
        entries.sort_unstable();
        entries.dedup();
        let mut code = FxHashMap::default();
        for (position, &entry) in entries.iter().enumerate() {
            if let Some(section) = object.code_section(entry) {
                let start = section.bytes.start + (entry - section.address);
                let room = entries
                    .get(position + 1)
                    .map_or(u64::MAX, |next| next - entry);
                let words = bytes.read(start, room.min(section.bytes.end - start), "a kernel")?;
                code.insert(entry, checksum(unpadded(&words)));
            }
        }
        for kernel in object.kernels() {
            let sums = kernel.descriptor.map(|it| {
                let instructions = code.get(&it.entry).copied().unwrap_or_default();
                [instructions, checksum_of_descriptor(&it)]
            });
            let build = Build {
                xnack: image.target.as_ref().and_then(|target| target.xnack),
                sums: sums.unwrap_or_default(),
            };
            self.0.entry(kernel.name.clone()).or_default().push(build);
        }
        Ok(())
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (name, builds) in other.0 {
            self.0.entry(name).or_default().extend(builds);
        }
    }
}

fn unpadded(mut code: &[u8]) -> &[u8] {
    while let Some((rest, &last)) = code.split_last_chunk()
        && PADDING.contains(&u32::from_le_bytes(last))
    {
        code = rest;
    }
    code
}

/// Its addresses are left out, since they change with the kernel's place in its file.
fn checksum_of_descriptor(descriptor: &Descriptor) -> u64 {
    let words = [
        descriptor.lds_bytes,
        descriptor.scratch_bytes,
        descriptor.kernarg_bytes,
        descriptor.rsrc1,
        descriptor.rsrc2,
        descriptor.rsrc3,
        descriptor.properties.into(),
        descriptor.kernarg_preload.into(),
    ];
    checksum(words.map(u32::to_le_bytes).as_flattened())
}

impl KernelChanges {
    pub(crate) fn between(mut old: Kernels, mut new: Kernels) -> Self {
        for builds in old.0.values_mut().chain(new.0.values_mut()) {
            builds.sort_unstable();
            builds.dedup();
        }
        let mut changes = Self::default();
        let mut gone = FxHashMap::<_, Vec<_>>::default();
        for (name, before) in old.0 {
            match new.0.remove(&name) {
                Some(after) if are_same(&before, &after) => changes.unchanged += 1,
                Some(_) => changes.changed.push(name),
                None => gone.entry(before).or_default().push(name),
            }
        }
        for (name, builds) in new.0.into_iter().rev() {
            match gone.get_mut(&builds).and_then(Vec::pop) {
                Some(earlier) => changes.renamed.push([earlier, name]),
                None => changes.added.push(name),
            }
        }
        changes.added.reverse();
        changes.renamed.reverse();
        changes.removed.extend(gone.into_values().flatten());
        changes.removed.sort();
        changes
    }

    pub(crate) fn is_empty(&self) -> bool {
        [&self.added, &self.removed, &self.changed]
            .iter()
            .all(|it| it.is_empty())
            && self.renamed.is_empty()
    }
}

/// A variant that only one side has is no change to the kernel, and is told by itself.
fn are_same(before: &[Build], after: &[Build]) -> bool {
    let sums = |builds: &[Build], setting: bool| {
        let suited = builds
            .iter()
            .filter(|it| it.xnack.is_none_or(|own| own == setting));
        Vec::from_iter(suited.map(|build| build.sums))
    };
    [false, true].into_iter().all(|setting| {
        let (before, after) = (sums(before, setting), sums(after, setting));
        before.is_empty() || after.is_empty() || before == after
    })
}
