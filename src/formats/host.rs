//! The dynamic-linking tables of a host library, ELF or PE.
//!
//! These files reach a gigabyte, nearly all of it device code, so only the tables are read.

mod elf;
mod pe;

use super::binary::{BinaryError, Region};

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

/// The text continues a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("is neither an ELF nor a PE file")]
    UnknownFormat,
    /// A static executable, an object file or separate debug information.
    #[error("has no dynamic section")]
    NotDynamic,
    #[error(transparent)]
    Read(#[from] BinaryError),
}

fn damaged(what: &str) -> Error {
    BinaryError::malformed(format!("{what} is not valid")).into()
}

fn too_large(what: &str) -> Error {
    BinaryError::OverLimit(format!(
        "{what} would take over {} MiB",
        MAX_TABLE_BYTES >> 20
    ))
    .into()
}

impl HostLibrary {
    pub(crate) fn read(region: Region<'_>) -> Result<Self, Error> {
        match &*region.head(4)? {
            [] => Err(BinaryError::Empty.into()),
            b"\x7fELF" => elf::read(region),
            [b'M', b'Z', ..] => pe::read(region),
            _ => Err(Error::UnknownFormat),
        }
    }
}

fn read_table(
    region: Region<'_>,
    what: &'static str,
    offset: u64,
    size: u64,
) -> Result<Vec<u8>, Error> {
    let table = region.slice(offset, size, what)?;
    if size > MAX_TABLE_BYTES {
        return Err(too_large(what));
    }
    Ok(table.read_all()?.into_owned())
}

/// A part of the file that the loader maps to an address.
struct Segment {
    address: u64,
    offset: u64,
    size: u64,
}

/// The file as the loader sees it: tables name each other by address, not by offset.
struct Image<'a> {
    region: Region<'a>,
    segments: Vec<Segment>,
}

impl<'a> Image<'a> {
    fn new(region: Region<'a>, segments: Vec<Segment>) -> Result<Self, Error> {
        for segment in segments.iter().filter(|segment| segment.size > 0) {
            region.slice(segment.offset, segment.size, "a loadable segment")?;
        }
        Ok(Self { region, segments })
    }

    /// Up to `most` bytes from `address`: fewer where its segment ends.
    fn read_up_to(&self, what: &'static str, address: u64, most: u64) -> Result<Vec<u8>, Error> {
        let (segment, skipped) = (self.segments.iter())
            .filter_map(|segment| Some((segment, address.checked_sub(segment.address)?)))
            .find(|(segment, skipped)| *skipped < segment.size)
            .ok_or_else(|| damaged(what))?;
        read_table(
            self.region,
            what,
            segment.offset + skipped,
            most.min(segment.size - skipped),
        )
    }

    fn read(&self, what: &'static str, address: u64, size: u64) -> Result<Vec<u8>, Error> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let bytes = self.read_up_to(what, address, size)?;
        if bytes.len() as u64 == size {
            Ok(bytes)
        } else {
            Err(damaged(what))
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
            .ok_or_else(|| damaged("the string table"))?;
        let cost = (name.len() + size_of::<Symbol>()) as u64;
        self.0 = self
            .0
            .checked_sub(cost)
            .ok_or_else(|| too_large("its names"))?;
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
