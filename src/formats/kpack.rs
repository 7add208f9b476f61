//! kpack archives, which hold the device code that was moved out of host binaries.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::compression::{self, Codec};
use super::source::{ReadError, Source, little_endian};

pub(crate) const MAGIC: &[u8] = b"KPAK";

/// The `.rocm_kpack_ref` section, which a split host binary has in place of its device code.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Reference {
    /// The binary's name in an archive's table, before `#` and the number of a source file.
    pub(crate) kernel_name: String,
    /// Relative to the binary's folder. `@GFXARCH@` stands for the GPU.
    pub(crate) kpack_search_paths: Vec<String>,
}

#[derive(Deserialize)]
struct Table {
    compression_scheme: String,
    /// By binary, then by target.
    toc: BTreeMap<String, BTreeMap<String, Entry>>,
    #[serde(default)]
    blobs: Vec<Blob>,
    #[serde(default)]
    zstd_offset: u64,
}

#[derive(Deserialize)]
struct Entry {
    ordinal: usize,
    original_size: Option<u64>,
}

#[derive(Deserialize)]
struct Blob {
    offset: u64,
    size: u64,
}

/// Gives `visit` each entry's binary (`lib/x.so#0`), target and bytes.
pub(crate) fn read(
    source: Source<'_>,
    mut visit: impl FnMut(&str, &str, Source<'_>) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let table = table(source)?;
    let is_compressed = match table.compression_scheme.as_str() {
        "none" => false,
        "zstd-per-kernel" => true,
        other => {
            return Err(ReadError::Unknown(format!(
                "the compression scheme `{other}`"
            )));
        }
    };
    let blobs = if is_compressed {
        frames(source.after(table.zstd_offset))?
    } else {
        (table.blobs.iter())
            .map(|blob| source.slice(blob.offset, blob.size, "an entry"))
            .collect::<Result<_, _>>()?
    };
    let mut stored_bytes = 0;
    for (binary, targets) in &table.toc {
        for (target, entry) in targets {
            let &blob = blobs.get(entry.ordinal).ok_or_else(|| {
                ReadError::Malformed(format!(
                    "its table has `{binary}` for {target}, but no entry holds it"
                ))
            })?;
            // Entries may share their bytes, but not so often that reading them never ends.
            stored_bytes += blob.len();
            if stored_bytes / 64 > source.len() {
                return Err(ReadError::malformed("its entries overlap"));
            }
            let payload = match (is_compressed, entry.original_size) {
                (false, _) => None,
                (true, Some(size)) => Some(compression::decompress_whole(Codec::Zstd, blob, size)?),
                (true, None) => Some(compression::decompress_unsized(Codec::Zstd, blob)?),
            };
            visit(
                binary,
                target,
                payload.as_ref().map_or(blob, |bytes| Source::memory(bytes)),
            )?;
        }
    }
    Ok(())
}

/// Each entry's binary and target.
pub(crate) fn contents(source: Source<'_>) -> Result<Vec<(String, String)>, ReadError> {
    let entries = table(source)?.toc.into_iter();
    Ok(entries
        .flat_map(|(binary, targets)| {
            targets
                .into_keys()
                .map(move |target| (binary.clone(), target))
        })
        .collect())
}

fn table(source: Source<'_>) -> Result<Table, ReadError> {
    let header = source.read(0, 16, "the archive's header")?;
    let version = little_endian(&header, 4, 4);
    if version != 1 {
        return Err(ReadError::Unknown(format!("kpack version {version}")));
    }
    let table_offset = little_endian(&header, 8, 8);
    source.slice(table_offset, 1, "the archive's table")?;
    super::msgpack::deserialize(&source.after(table_offset).read_all()?)
}

/// A count, and then that many frames, each after its length.
fn frames(source: Source<'_>) -> Result<Vec<Source<'_>>, ReadError> {
    const WHAT: &str = "the compressed entries";
    let number_at = |offset| {
        source
            .read(offset, 4, WHAT)
            .map(|bytes| little_endian(&bytes, 0, 4))
    };
    let mut position = 4;
    (0..number_at(0)?)
        .map(
            |_| match source.slice(position + 4, number_at(position)?, WHAT)? {
                frame if frame.len() == 0 => {
                    Err(ReadError::malformed("a compressed entry is empty"))
                }
                frame => {
                    position += 4 + frame.len();
                    Ok(frame)
                }
            },
        )
        .collect()
}
