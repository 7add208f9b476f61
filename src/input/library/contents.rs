//! Reads one catalog or code object.

use std::fmt::Display;
use std::path::Path;

use crate::formats::binary::{BinaryError, Region};
use crate::formats::budget::{self, Buffer};
use crate::formats::bundle::Hashes;
use crate::formats::compression::{self, Codec};
use crate::formats::msgpack::{Kind, Reader};
use crate::formats::span::Span;
use crate::formats::stand_in::StandIn;
use crate::formats::yaml;
use crate::input::inventory::Entry;
use crate::input::source::ReadError;
use crate::input::workspace::Workspace;
use crate::model::catalog::{Catalog, ExtOps, Mapping};
use crate::model::code_object::{self, CodeObject, ObjectFile};
use crate::model::layout::file_name;
use crate::model::library::name::{self, Role};
use crate::model::library::{Contents, LibraryFile};
use crate::model::target::TargetId;

impl Workspace {
    pub(crate) fn read_contents(&self, file: &LibraryFile, hashes: Hashes<'_>) -> Contents {
        let contents = if file.role.is_code() {
            self.with_bytes(&file.path, |region| ObjectFile::parse(region, hashes))
                .map(Contents::Code)
        } else {
            self.catalog_bytes(&file.path)
                .and_then(|bytes| match file.role {
                    Role::Mapping => Mapping::parse(&bytes).map(Contents::Mapping),
                    Role::ExtOps => ExtOps::parse(&bytes).map(Contents::ExtOps),
                    Role::UidMapping => {
                        Ok(Reader::new(&bytes).skip().map(|()| Contents::Opaque)?)
                    }
                    _ => Catalog::parse(&bytes).map(Contents::Catalog),
                })
        };
        contents.unwrap_or_else(Contents::Unreadable)
    }

    /// A catalog as plain MessagePack, however it is stored. A solution's `raw` range is in this.
    pub(crate) fn catalog_bytes(&self, path: &Path) -> Result<Buffer, BinaryError> {
        let name = file_name(path);
        if name.ends_with(".yaml") || name.ends_with(".yml") {
            return self.yaml_catalog_bytes(path);
        }
        self.with_bytes(path, |region| {
            let head = region.signature()?;
            let first = *head.first().ok_or(BinaryError::Empty)?;
            // The runtime tells zlib by the name. Builds that are patched for zstd tell it by content.
            match (name.ends_with(".zlib"), Codec::sniff(&head)) {
                (true, Some(Codec::Zlib)) => compression::decompress_unsized(Codec::Zlib, region),
                (true, _) => Err(BinaryError::foreign(&head, "a zlib stream")),
                (false, Some(Codec::Zstd)) => compression::decompress_unsized(Codec::Zstd, region),
                (false, _) if Kind::of(first) == Kind::Map => leased_copy(region),
                (false, Some(Codec::Zlib)) => Err(BinaryError::malformed(
                    "it is a zlib stream, but its name does not end in `.zlib`",
                )),
                (false, None) => Err(BinaryError::foreign(&head, "a MessagePack map")),
            }
        })
    }

    /// How a catalog is compressed, if it is.
    pub(crate) fn catalog_codec(&self, path: &Path) -> Option<Codec> {
        let sniffed = self.with_bytes(path, |region| Ok(Codec::sniff(&region.signature()?)));
        sniffed.ok().flatten()
    }

    fn yaml_catalog_bytes(&self, path: &Path) -> Result<Buffer, BinaryError> {
        let text =
            self.read_source(path)
                .map(|source| source.text)
                .map_err(|error| match error {
                    ReadError::TooLarge(_) | ReadError::OutOfMemory(_) => {
                        BinaryError::OverLimit(error.to_string())
                    }
                    ReadError::InvalidUtf16 => BinaryError::Malformed(error.to_string()),
                    ReadError::Io(_) | ReadError::Changed(..) => BinaryError::Io(error.to_string()),
                })?;
        let bytes = yaml::to_msgpack(&text).map_err(|error| {
            let with_line = |what: &dyn Display, place: Span| {
                let before = text.get(..place.start as usize).unwrap_or(&text);
                let line = memchr::memchr_iter(b'\n', before).count() + 1;
                format!("{what} (line {line})")
            };
            match StandIn::of(&text) {
                Some(conflict @ StandIn::Conflict(marker)) => {
                    BinaryError::Malformed(with_line(&conflict, marker))
                }
                _ if error.kind == yaml::ErrorKind::Limit => {
                    BinaryError::OverLimit(with_line(&error.message, error.span))
                }
                _ => BinaryError::Malformed(with_line(&error.message, error.span)),
            }
        })?;
        match bytes.first().map(|&first| Kind::of(first)) {
            None => Err(BinaryError::Empty),
            Some(Kind::Map) => leased_copy(Region::memory(&bytes)),
            Some(_) => Err(BinaryError::foreign(&text, "a YAML mapping")),
        }
    }

    /// Whether a file outside any library folder is device code or a catalog, sound or not.
    /// `.co` is also the extension of other things.
    pub(crate) fn is_built_file(&self, entry: &Entry) -> bool {
        let name = file_name(&entry.path);
        let is_ambiguous = name::role_of(name) == Some(Role::OtherCode)
            && name.ends_with(".co")
            && name::target_of(name).is_none();
        let is_device_code = |file: Region<'_>| Ok(ObjectFile::is_device_code(&file.signature()?));
        // One that cannot be opened counts, so that it is reported.
        entry.is_named || !is_ambiguous || self.with_bytes(&entry.path, is_device_code) != Ok(false)
    }

    /// The ELF image for `target` in a code object's file, with what it declares.
    pub(crate) fn load_image(
        &self,
        path: &Path,
        target: &TargetId,
    ) -> Result<Option<(Vec<u8>, CodeObject)>, BinaryError> {
        self.with_bytes(path, |region| code_object::load_image(region, target))
    }
}

fn leased_copy(region: Region<'_>) -> Result<Buffer, BinaryError> {
    if region.len() > compression::MAX_PAYLOAD {
        let limit = compression::MAX_PAYLOAD >> 30;
        return Err(BinaryError::OverLimit(format!(
            "its {} bytes are past the limit of {limit} GiB",
            region.len()
        )));
    }
    let mut buffer = budget::lease(region.len())?;
    region.append_to(&mut buffer)?;
    Ok(buffer)
}
