//! Reads one catalog or code object.

use std::path::Path;

use crate::formats::budget::{self, Buffer};
use crate::formats::bundle::Hashes;
use crate::formats::compression::{self, Codec};
use crate::formats::msgpack::{Kind, Reader};
use crate::formats::source::{ReadError, Source};
use crate::formats::yaml;
use crate::input::inventory::Entry;
use crate::input::source::ReadError as TextError;
use crate::input::workspace::Workspace;
use crate::model::catalog::{Catalog, ExtOps, Mapping};
use crate::model::code_object::{self, CodeObject, ObjectFile};
use crate::model::layout::file_name;
use crate::model::library::name::{self, Role};
use crate::model::library::{Contents, LibraryFile};
use crate::model::target::TargetId;

impl Workspace {
    pub(crate) fn read_contents(&self, file: &LibraryFile, hashes: Hashes) -> Contents {
        let contents = if file.role.is_code() {
            self.with_bytes(&file.path, |source| ObjectFile::parse(source, hashes))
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
    pub(crate) fn catalog_bytes(&self, path: &Path) -> Result<Buffer, ReadError> {
        let name = file_name(path);
        if name.ends_with(".yaml") || name.ends_with(".yml") {
            return self.yaml_catalog_bytes(path);
        }
        self.with_bytes(path, |source| {
            let head = source.head(64)?;
            let first = *head.first().ok_or(ReadError::Empty)?;
            // The runtime tells zlib by the name. Builds that are patched for zstd tell it by content.
            match (name.ends_with(".zlib"), Codec::sniff(&head)) {
                (true, Some(Codec::Zlib)) => compression::decompress_unsized(Codec::Zlib, source),
                (true, _) => Err(ReadError::foreign(&head, "a zlib stream")),
                (false, Some(Codec::Zstd)) => compression::decompress_unsized(Codec::Zstd, source),
                (false, _) if Kind::of(first) == Kind::Map => leased_copy(source),
                (false, Some(Codec::Zlib)) => Err(ReadError::malformed(
                    "it is a zlib stream, but its name does not end in `.zlib`",
                )),
                (false, None) => Err(ReadError::foreign(&head, "a MessagePack map")),
            }
        })
    }

    fn yaml_catalog_bytes(&self, path: &Path) -> Result<Buffer, ReadError> {
        let text =
            self.read_source(path)
                .map(|source| source.text)
                .map_err(|error| match error {
                    TextError::TooLarge(_) | TextError::OutOfMemory(_) => {
                        ReadError::OverLimit(error.to_string())
                    }
                    TextError::Io(_) | TextError::Changed(..) => ReadError::Io(error.to_string()),
                })?;
        let bytes = yaml::to_msgpack(&text).map_err(|error| {
            let line = memchr::memchr_iter(
                b'\n',
                text.get(..error.span.start as usize).unwrap_or(&text),
            )
            .count()
                + 1;
            let message = format!("{} (line {line})", error.message);
            if error.kind == yaml::ErrorKind::Limit {
                ReadError::OverLimit(message)
            } else {
                ReadError::Malformed(message)
            }
        })?;
        match bytes.first().map(|&first| Kind::of(first)) {
            None => Err(ReadError::Empty),
            Some(Kind::Map) => leased_copy(Source::memory(&bytes)),
            Some(_) => Err(ReadError::foreign(&text, "a YAML mapping")),
        }
    }

    /// Whether a file outside any library folder is device code or a catalog, sound or not.
    /// `.co` is also the extension of other things.
    pub(crate) fn is_built_file(&self, entry: &Entry) -> bool {
        let name = file_name(&entry.path);
        let is_ambiguous = name::role_of(name) == Some(Role::OtherCode)
            && name.ends_with(".co")
            && name::target_of(name).is_none();
        self.with_bytes(&entry.path, |source| {
            Ok(entry.is_named || !is_ambiguous || ObjectFile::is_device_code(&source.head(64)?))
        })
        .unwrap_or(false)
    }

    /// The ELF image for `processor` in a code object's file, with what it declares.
    pub(crate) fn load_image(
        &self,
        path: &Path,
        target: &TargetId,
    ) -> Result<Option<(Vec<u8>, CodeObject)>, ReadError> {
        self.with_bytes(path, |source| code_object::load_image(source, target))
    }

    pub(super) fn with_bytes<T>(
        &self,
        path: &Path,
        read: impl FnOnce(Source<'_>) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let (file, _) = self.open(path)?;
        read(Source::file(&file)?)
    }
}

fn leased_copy(source: Source<'_>) -> Result<Buffer, ReadError> {
    if source.len() > compression::MAX_PAYLOAD {
        let limit = compression::MAX_PAYLOAD >> 30;
        return Err(ReadError::OverLimit(format!(
            "its {} bytes are past the limit of {limit} GiB",
            source.len()
        )));
    }
    let mut buffer = budget::lease(source.len())?;
    source.append_to(&mut buffer)?;
    Ok(buffer)
}
