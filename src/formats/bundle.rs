//! Clang's offload bundles, plain and compressed (`CCOB`), which hold one image for each target.

use super::binary::{BinaryError, Region, little_endian};
use super::compression::{self, Codec};
use super::hash_queue::{HashMatches, HashQueue};

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The magic number and a count of entries.
const HEADER_SIZE: u64 = 32;
/// An offset, a size and the length of the id that follows.
const ENTRY_HEADER_SIZE: u64 = 24;
/// Bundles in a host binary start on pages, so one look mostly covers the padding before one.
const PADDING_STEP: u64 = 8 << 10;
/// A compressed bundle keeps this much of its payload's MD5.
const HASH_SIZE: usize = 8;

/// Real bundles have an entry for each GPU of a build, and ids of about 50 bytes.
const MAX_ENTRIES: u64 = 1024;
const MAX_ID_LENGTH: u64 = 1024;

/// Whether to compare a compressed bundle with its hash, which costs more than decompressing it.
#[derive(Clone, Copy)]
pub(crate) enum Hashes<'a> {
    Skip,
    /// The answers are there once the queue has been dropped.
    Verify(&'a HashQueue),
}

/// What is known of a bundle once its entries have been visited.
#[derive(Clone, Debug)]
pub(crate) struct Bundle {
    /// Its bytes in the file.
    pub(crate) length: u64,
    pub(crate) compression: Option<Compression>,
}

#[derive(Clone, Debug)]
pub(crate) struct Compression {
    pub(crate) version: u16,
    pub(crate) codec: Codec,
    /// Never set if it is not verified.
    pub(crate) hash_matches: HashMatches,
}

/// Receives each entry's id, such as `hipv4-amdgcn-amd-amdhsa--gfx908`, and its bytes.
pub(crate) type Visitor<'v> = dyn FnMut(&str, Region<'_>) -> Result<(), BinaryError> + 'v;

/// Visits the entries of the bundle that `region` starts with.
pub(crate) fn read(
    region: Region<'_>,
    hashes: Hashes<'_>,
    visit: &mut Visitor<'_>,
) -> Result<Bundle, BinaryError> {
    if *region.head(COMPRESSED_MAGIC.len() as u64)? == *COMPRESSED_MAGIC {
        return read_compressed(region, hashes, visit);
    }
    Ok(Bundle {
        length: read_plain(region, visit)?,
        compression: None,
    })
}

/// Visits bundles that lie back to back with zeros between them, as in `.hip_fatbin`. `visit`
/// also gets the number of the bundle.
///
/// Steps by declared sizes: a magic number may occur by chance inside compressed data.
pub(crate) fn read_sequence(
    mut region: Region<'_>,
    hashes: Hashes<'_>,
    mut visit: impl FnMut(usize, &str, Region<'_>) -> Result<(), BinaryError>,
) -> Result<Vec<Bundle>, BinaryError> {
    let mut bundles = Vec::new();
    while region.len() > 0 {
        let head = region.head(PADDING_STEP)?;
        let step = match head.iter().position(|&byte| byte != 0) {
            Some(0) => {
                let bundle = read(region, hashes, &mut |id, image| {
                    visit(bundles.len(), id, image)
                })?;
                bundles.push_mut(bundle).length
            }
            padding => padding.unwrap_or(head.len()) as u64,
        };
        region = region.after(step);
    }
    Ok(bundles)
}

fn read_plain(region: Region<'_>, visit: &mut Visitor<'_>) -> Result<u64, BinaryError> {
    if !MAGIC.starts_with(&region.head(MAGIC.len() as u64)?) {
        return Err(BinaryError::malformed(
            "other data stands where an offload bundle should begin",
        ));
    }
    let header = region.read(0, HEADER_SIZE, "the bundle's header")?;
    let count = little_endian(&header, MAGIC.len(), 8);
    if count > MAX_ENTRIES {
        return Err(BinaryError::Malformed(format!(
            "its bundle declares {count} entries"
        )));
    }
    let (mut position, mut end, mut total) = (HEADER_SIZE, 0, 0);
    for _ in 0..count {
        let entry = region.read(position, ENTRY_HEADER_SIZE, "the bundle's list of entries")?;
        let [offset, size, id_length] = [0, 8, 16].map(|at| little_endian(&entry, at, 8));
        if id_length > MAX_ID_LENGTH {
            return Err(BinaryError::Malformed(format!(
                "a bundle entry declares an id of {id_length} bytes"
            )));
        }
        let id = region.read(
            position + ENTRY_HEADER_SIZE,
            id_length,
            "a bundle entry's id",
        )?;
        position += ENTRY_HEADER_SIZE + id_length;
        // The host's entry is empty, and its offset may be that of padding which was not written.
        let image = region.slice(if size == 0 { 0 } else { offset }, size, "a bundle entry")?;
        if size > 0 {
            end = end.max(offset + size);
        }
        total += size;
        if total > region.len() {
            return Err(BinaryError::malformed("its bundle's entries overlap"));
        }
        visit(&String::from_utf8_lossy(&id), image)?;
    }
    Ok(end.max(position))
}

fn read_compressed(
    region: Region<'_>,
    hashes: Hashes<'_>,
    visit: &mut Visitor<'_>,
) -> Result<Bundle, BinaryError> {
    const HEADER: &str = "the compressed bundle's header";
    // The magic number, the version and the method.
    let start = region.read(0, 8, HEADER)?;
    let version = little_endian(&start, 4, 2) as u16;
    // The widths of the total size, which the first version lacks, and of the payload's size.
    let (total_width, size_width) = match version {
        0 => {
            return Err(BinaryError::malformed(
                "its compressed bundle has version 0",
            ));
        }
        1 => (0, 4),
        2 => (4, 4),
        3 => (8, 8),
        _ => {
            return Err(BinaryError::Unknown(format!(
                "a compressed bundle of version {version}"
            )));
        }
    };
    let codec = match little_endian(&start, 6, 2) {
        0 => Codec::Zlib,
        1 => Codec::Zstd,
        method => {
            return Err(BinaryError::Malformed(format!(
                "compression method {method} is neither zlib nor zstd"
            )));
        }
    };
    let hash_offset = 8 + total_width + size_width;
    let header_length = (hash_offset + HASH_SIZE) as u64;
    let header = region.read(0, header_length, HEADER)?;
    let declared = little_endian(&header, 8 + total_width, size_width);
    if let Hashes::Verify(queue) = hashes {
        queue.make_room(declared);
    }
    let (payload, length) = if version == 1 {
        let (payload, used) =
            compression::decompress_leading(codec, region.after(header_length), declared)?;
        (payload, header_length + used)
    } else {
        let total = little_endian(&header, 8, total_width);
        if total <= header_length {
            return Err(BinaryError::Malformed(format!(
                "its compressed bundle declares a total size of {total} bytes"
            )));
        }
        let stream = region
            .slice(0, total, "the compressed bundle")?
            .after(header_length);
        (
            compression::decompress_whole(codec, stream, declared)?,
            total,
        )
    };
    read_plain(Region::memory(&payload), visit)?;
    let hash_matches = match hashes {
        Hashes::Skip => HashMatches::default(),
        Hashes::Verify(queue) => queue.add(payload, &header[hash_offset..]),
    };
    Ok(Bundle {
        length,
        compression: Some(Compression {
            version,
            codec,
            hash_matches,
        }),
    })
}
