//! The entries of a `.deb`, a zip or a tar file, plain or compressed. Nothing here writes a file.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek};

/// The most that one entry may hold.
const MAX_ENTRY_BYTES: u64 = 8 << 30;
/// An archive may unpack to this many times its size, plus [`FREE_BYTES`]. Deflate tops out at
/// about 1,000, and an archive of logic files at about 150.
const MAX_RATIO: u64 = 500;
const FREE_BYTES: u64 = 256 << 20;
/// What an entry costs beside its content: a block of the disk.
const ENTRY_COST: u64 = 4096;
/// The tar reader holds long names and extended headers in memory.
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_LINK_BYTES: u64 = 4096;
const MAX_XZ_MEMORY: u64 = 768 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Deb,
    Zip,
    Tar,
}

impl Format {
    /// The format that a file's name promises.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        const ENDINGS: [(&str, Format); 10] = [
            (".deb", Format::Deb),
            (".whl", Format::Zip),
            (".zip", Format::Zip),
            (".tar", Format::Tar),
            (".tar.gz", Format::Tar),
            (".tar.xz", Format::Tar),
            (".tar.zst", Format::Tar),
            (".tgz", Format::Tar),
            (".txz", Format::Tar),
            (".tzst", Format::Tar),
        ];
        let name = name.to_ascii_lowercase();
        ENDINGS
            .iter()
            .find(|(ending, _)| name.ends_with(ending))
            .map(|&(_, format)| format)
    }

    /// The format that a file's first bytes show. A compressed stream counts only if it holds a tar.
    pub(crate) fn from_content(file: impl Read) -> Option<Self> {
        let mut head = Vec::new();
        decompress(BufReader::new(file))
            .ok()?
            .take(512)
            .read_to_end(&mut head)
            .ok()?;
        if head.starts_with(b"!<arch>\ndebian-binary") {
            Some(Self::Deb)
        } else if head.starts_with(b"PK\x03\x04") {
            Some(Self::Zip)
        } else {
            (head.get(257..262)? == b"ustar").then_some(Self::Tar)
        }
    }
}

pub(crate) struct Entry<'a> {
    /// As the archive spells it: it may be absolute, or hold `..`.
    pub(crate) name: String,
    pub(crate) kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    Folder,
    File(&'a mut dyn Read),
    Symlink(String),
    /// Another name for an earlier entry.
    HardLink(String),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Damaged(#[from] io::Error),
    #[error("{0}")]
    OverLimit(String),
    /// The visitor could not store an entry, through no fault of the archive's.
    #[error("{0}")]
    Output(io::Error),
}

pub(crate) type Visitor<'a> = dyn FnMut(Entry<'_>) -> Result<(), Error> + 'a;

/// Hands each entry to `visit`, and verifies every checksum that the format has.
/// Devices and FIFOs are passed over. Of a `.deb`, the entries are those that get installed.
pub(crate) fn read(
    format: Format,
    mut file: impl Read + Seek,
    visit: &mut Visitor<'_>,
) -> Result<(), Error> {
    let size = file.seek(io::SeekFrom::End(0))?;
    file.rewind()?;
    let limit = size.saturating_mul(MAX_RATIO).saturating_add(FREE_BYTES);
    let budget = &mut Budget { limit, used: 0 };
    let file = BufReader::with_capacity(1 << 16, file);
    match format {
        Format::Deb => read_tar(deb_payload(file)?, budget, visit),
        Format::Tar => read_tar(file, budget, visit),
        Format::Zip => read_zip(file, budget, visit),
    }
}

fn damaged(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}

struct Budget {
    limit: u64,
    used: u64,
}

impl Budget {
    /// Charges an entry's declared size, before it is read. [`Content`] holds it to that size.
    fn charge(&mut self, name: &str, size: u64) -> Result<(), Error> {
        if size > MAX_ENTRY_BYTES {
            let limit = MAX_ENTRY_BYTES >> 30;
            return Err(Error::OverLimit(format!(
                "`{name}` would unpack to {size} bytes; the limit is {limit} GiB"
            )));
        }
        // Each part of the name may need a folder.
        self.used += size + ENTRY_COST * name.split('/').count() as u64;
        if self.used > self.limit {
            Err(self.exceeded())
        } else {
            Ok(())
        }
    }

    fn exceeded(&self) -> Error {
        Error::OverLimit(format!(
            "it unpacks to more than {} bytes, over {MAX_RATIO} times its size",
            self.limit
        ))
    }
}

/// An entry's bytes: exactly as many as it declares, or an error.
struct Content<'a, R> {
    name: &'a str,
    reader: R,
    left: u64,
}

impl<R: Read> Read for Content<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.name;
        let count = self
            .reader
            .read(buffer)
            .map_err(|error| damaged(format!("`{name}`: {error}")))?;
        if count == 0 && self.left > 0 && !buffer.is_empty() {
            return Err(damaged(format!("it is cut short in `{name}`")));
        }
        self.left = (self.left.checked_sub(count as u64))
            .ok_or_else(|| damaged(format!("`{name}` is longer than its header says")))?;
        Ok(count)
    }
}

fn decompress<'a>(mut stream: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match stream.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            let decoder = liblzma::stream::Stream::new_stream_decoder(
                MAX_XZ_MEMORY,
                liblzma::stream::CONCATENATED,
            )?;
            Box::new(liblzma::bufread::XzDecoder::new_stream(stream, decoder))
        }
        // Parallel compressors start with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(stream)?;
            decoder.window_log_max(if cfg!(target_pointer_width = "64") {
                31
            } else {
                30
            })?;
            Box::new(decoder)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => {
            return Err(damaged(
                "it is compressed with bzip2, which is not supported",
            ));
        }
        _ => Box::new(stream),
    })
}

/// The `data.tar` member of a `.deb`, which is an `ar` archive.
fn deb_payload<R: Read>(mut file: BufReader<R>) -> io::Result<impl BufRead> {
    let mut magic = [0; 8];
    if file.read_exact(&mut magic).is_err() || &magic != b"!<arch>\n" {
        return Err(damaged("it does not begin like a Debian package"));
    }
    loop {
        let mut header = [0; 60];
        file.read_exact(&mut header)
            .map_err(|_| damaged("it ends before its `data.tar` member"))?;
        let size: u64 = (std::str::from_utf8(&header[48..58]).ok())
            .and_then(|digits| digits.trim().parse().ok())
            .ok_or_else(|| damaged("a member's header has no size"))?;
        if header.starts_with(b"data.tar") {
            return Ok(BufReader::with_capacity(1 << 16, file.take(size)));
        }
        io::copy(
            &mut file.by_ref().take(size.next_multiple_of(2)),
            &mut io::sink(),
        )?;
    }
}

/// A stream that ends early once it has given `allowance` bytes, and notes that it ended.
struct Metered<'a, R> {
    reader: R,
    allowance: &'a Cell<u64>,
    ended: &'a Cell<bool>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .reader
            .by_ref()
            .take(self.allowance.get())
            .read(buffer)?;
        self.allowance.set(self.allowance.get() - count as u64);
        self.ended.set(count == 0 && !buffer.is_empty());
        Ok(count)
    }
}

fn read_tar(
    stream: impl BufRead,
    budget: &mut Budget,
    visit: &mut Visitor<'_>,
) -> Result<(), Error> {
    let (allowance, ended) = (Cell::new(0), Cell::new(false));
    let mut archive = tar::Archive::new(Metered {
        reader: decompress(stream)?,
        allowance: &allowance,
        ended: &ended,
    });
    let mut entries = archive.entries()?;
    loop {
        allowance.set(MAX_HEADER_BYTES);
        let entry = entries.next();
        if allowance.get() == 0 {
            return Err(Error::OverLimit(format!(
                "an entry's header is over {MAX_HEADER_BYTES} bytes long"
            )));
        } else if ended.get() {
            return Err(damaged("it is cut short: the end of the archive is missing").into());
        }
        let Some(mut entry) = entry.transpose()? else {
            break;
        };
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let link =
            String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        let (kind, size) = (entry.header().entry_type(), entry.size());
        budget.used += MAX_HEADER_BYTES - allowance.get();
        budget.charge(&name, size)?;

        allowance.set(u64::MAX);
        let mut content = Content {
            name: &name,
            reader: &mut entry,
            left: size,
        };
        let kind = match kind {
            tar::EntryType::Directory => Some(Kind::Folder),
            // Before POSIX, a folder was a file whose name ends in a slash.
            tar::EntryType::Regular if name.ends_with('/') => Some(Kind::Folder),
            tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                Some(Kind::File(&mut content))
            }
            tar::EntryType::Symlink => Some(Kind::Symlink(link)),
            tar::EntryType::Link => Some(Kind::HardLink(link)),
            _ => None,
        };
        if let Some(kind) = kind {
            visit(Entry {
                name: name.clone(),
                kind,
            })?;
        }
        io::copy(&mut content, &mut io::sink())?;
    }
    // A compressed stream's checksum comes after the last entry.
    allowance.set(budget.limit - budget.used + 1);
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    if allowance.get() == 0 {
        Err(budget.exceeded())
    } else {
        Ok(())
    }
}

fn read_zip(
    file: impl Read + Seek,
    budget: &mut Budget,
    visit: &mut Visitor<'_>,
) -> Result<(), Error> {
    let mut archive = zip::ZipArchive::new(file).map_err(|error| {
        damaged(format!(
            "it is cut short, or its list of entries is damaged ({error})"
        ))
    })?;
    for index in 0..archive.len() {
        // Archivers on Windows write backslashes, against the format's rule.
        let name = archive
            .name_for_index(index)
            .unwrap_or_default()
            .replace('\\', "/");
        let entry = archive
            .by_index(index)
            .map_err(|error| damaged(format!("`{name}`: {error}")))?;
        budget.charge(&name, entry.size())?;
        let is_symlink = entry.is_symlink();
        let mut content = Content {
            name: &name,
            left: entry.size(),
            reader: entry,
        };
        let kind = if name.ends_with('/') {
            Kind::Folder
        } else if is_symlink {
            let mut target = Vec::new();
            content
                .by_ref()
                .take(MAX_LINK_BYTES)
                .read_to_end(&mut target)?;
            Kind::Symlink(String::from_utf8_lossy(&target).into_owned())
        } else {
            Kind::File(&mut content)
        };
        visit(Entry {
            name: name.clone(),
            kind,
        })?;
        io::copy(&mut content, &mut io::sink())?;
    }
    Ok(())
}
