//! The dynamic-linking tables of a host library, ELF or PE.
//!
//! These files reach a gigabyte, nearly all of it device code, so only the tables are read.

mod elf;
mod pe;

use std::io::{self, Read, Seek, SeekFrom};

/// The most that one table, or all names together, may take. LLVM's tables are under 10 MiB.
const MAX_TABLE_BYTES: u64 = 256 << 20;

/// What a shared library offers to a process and asks of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct HostLibrary {
    pub(crate) format: Format,
    /// `DT_SONAME`, or the name in a PE export directory.
    pub(crate) soname: Option<String>,
    /// `DT_NEEDED`, or the DLLs in a PE import directory.
    pub(crate) needed: Vec<String>,
    /// The folders of `DT_RUNPATH`, else of `DT_RPATH`, with `$ORIGIN` as it is written.
    pub(crate) search_path: Vec<String>,
    pub(crate) exports: Vec<Symbol>,
    /// Empty for PE, where each import names its DLL and the linker has already resolved it.
    pub(crate) imports: Vec<Symbol>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Elf,
    Pe,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Symbol {
    /// Mangled.
    pub(crate) name: String,
    /// `GLOBAL`, as opposed to `WEAK` or `GNU_UNIQUE`. Every PE export is strong.
    pub(crate) is_strong: bool,
    /// The GNU symbol version that an export is defined with.
    pub(crate) version: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("it is neither an ELF nor a PE file")]
    UnknownFormat,
    /// A static executable, an object file or separate debug information.
    #[error("it has no dynamic section")]
    NotDynamic,
    #[error("it is cut short: its {what} ends at byte {end}, but the file has {length}")]
    Truncated {
        what: &'static str,
        end: u64,
        length: u64,
    },
    #[error("its {0} is damaged")]
    Damaged(&'static str),
    #[error("its {0} is over the limit of {limit} MiB", limit = MAX_TABLE_BYTES >> 20)]
    TooLarge(&'static str),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl HostLibrary {
    /// Reads the tables of a `File`, or of bytes in a `Cursor`.
    pub(crate) fn read(mut file: impl Read + Seek) -> Result<Self, Error> {
        let length = file.seek(SeekFrom::End(0))?;
        let mut source = Source {
            file: &mut file,
            length,
        };
        match source.read("magic number", 0, length.min(4))?.as_slice() {
            b"\x7fELF" => elf::read(source),
            [b'M', b'Z', ..] => pe::read(source),
            _ => Err(Error::UnknownFormat),
        }
    }
}

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Positional reads, each held against the file's length before anything is allocated.
struct Source<'a> {
    file: &'a mut dyn ReadSeek,
    length: u64,
}

impl Source<'_> {
    fn require(&self, what: &'static str, offset: u64, size: u64) -> Result<(), Error> {
        let (end, length) = (offset.saturating_add(size), self.length);
        if end > length {
            Err(Error::Truncated { what, end, length })
        } else {
            Ok(())
        }
    }

    fn read(&mut self, what: &'static str, offset: u64, size: u64) -> Result<Vec<u8>, Error> {
        self.require(what, offset, size)?;
        if size > MAX_TABLE_BYTES {
            return Err(Error::TooLarge(what));
        }
        let mut bytes = vec![0; size as usize];
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// A part of the file that the loader maps to an address.
struct Segment {
    address: u64,
    offset: u64,
    size: u64,
}

/// The file as the loader sees it: tables name each other by address, not by offset.
struct Image<'a> {
    source: Source<'a>,
    segments: Vec<Segment>,
}

impl<'a> Image<'a> {
    fn new(source: Source<'a>, segments: Vec<Segment>) -> Result<Self, Error> {
        for segment in segments.iter().filter(|segment| segment.size > 0) {
            source.require("loadable content", segment.offset, segment.size)?;
        }
        Ok(Self { source, segments })
    }

    /// Up to `most` bytes from `address`: fewer where its segment ends.
    fn read_up_to(
        &mut self,
        what: &'static str,
        address: u64,
        most: u64,
    ) -> Result<Vec<u8>, Error> {
        let (segment, skipped) = (self.segments.iter())
            .filter_map(|segment| Some((segment, address.checked_sub(segment.address)?)))
            .find(|(segment, skipped)| *skipped < segment.size)
            .ok_or(Error::Damaged(what))?;
        self.source.read(
            what,
            segment.offset + skipped,
            most.min(segment.size - skipped),
        )
    }

    fn read(&mut self, what: &'static str, address: u64, size: u64) -> Result<Vec<u8>, Error> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let bytes = self.read_up_to(what, address, size)?;
        if bytes.len() as u64 == size {
            Ok(bytes)
        } else {
            Err(Error::Damaged(what))
        }
    }
}

/// Copies NUL-terminated names under one budget, since many entries can point at one long name.
struct NameBudget(u64);

impl NameBudget {
    fn new() -> Self {
        Self(MAX_TABLE_BYTES)
    }

    fn take(&mut self, table: &[u8], offset: u64) -> Result<String, Error> {
        let name = (usize::try_from(offset).ok())
            .and_then(|offset| table.get(offset..))
            .and_then(|rest| Some(&rest[..memchr::memchr(0, rest)?]))
            .ok_or(Error::Damaged("string table"))?;
        let cost = (name.len() + size_of::<Symbol>()) as u64;
        self.0 = self
            .0
            .checked_sub(cost)
            .ok_or(Error::TooLarge("list of names"))?;
        Ok(String::from_utf8_lossy(name).into_owned())
    }
}

/// The unsigned integer of `width` bytes at `offset`, if `bytes` reaches that far.
fn integer(bytes: &[u8], offset: usize, width: usize, little_endian: bool) -> Option<u64> {
    let field = bytes.get(offset..offset.checked_add(width)?)?.iter();
    let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
    Some(if little_endian {
        field.rev().fold(0, push)
    } else {
        field.fold(0, push)
    })
}
