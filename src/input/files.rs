//! Opens and reads files, as the roots and git's index present them. It knows no kind of file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::index::Staged;
use super::git::work_trees::WorkTrees;
use super::lookup::{LEFT_OUT, Lookup};
use super::read_buffer::ReadBuffer;
use super::roots::Roots;
use super::source::{ReadError, Source};
use crate::formats::binary::{BinaryError, Region};

/// The files that a run can see.
#[derive(Default)]
pub(crate) struct Files {
    pub(crate) roots: Roots,
    /// The content that `--staged` reads from git's index in place of the working tree's.
    pub(crate) staged: Arc<Staged>,
    /// By path, a file with content that is not written there yet, and is read in its place.
    pub(crate) drafts: BTreeMap<PathBuf, PathBuf>,
    pub(crate) git: WorkTrees,
}

impl Files {
    /// Opens a regular file and gives its length. Anything else is refused, since opening a FIFO
    /// would block for ever.
    pub(crate) fn open(&self, path: &Path) -> io::Result<(File, u64)> {
        let (resolved, length) = self.regular_file(path)?;
        Ok((File::open(resolved)?, length))
    }

    /// Where a referenced file really is.
    pub(crate) fn locate(&self, path: &Path) -> Lookup<PathBuf> {
        match self.regular_file(path) {
            Ok(_) if self.staged.stand_in(path).is_some() || self.drafts.contains_key(path) => {
                Lookup::Found(path.to_owned())
            }
            Ok((resolved, _)) => Lookup::Found(resolved),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                if self.git.left_out(path).is_empty() {
                    Lookup::Missing
                } else {
                    Lookup::Unavailable(LEFT_OUT.to_owned())
                }
            }
            Err(error) => Lookup::Damaged(error.to_string()),
        }
    }

    /// Where the content of a regular file is, and its length.
    pub(super) fn regular_file(&self, path: &Path) -> io::Result<(PathBuf, u64)> {
        if let Some(draft) = self.drafts.get(path) {
            return Ok((draft.clone(), fs::metadata(draft)?.len()));
        }
        if let Some(stand_in) = self.staged.stand_in(path) {
            let copy = stand_in.ok_or_else(|| {
                io::Error::new(io::ErrorKind::NotFound, "it is not in git's index")
            })?;
            return Ok((copy.to_owned(), fs::metadata(copy)?.len()));
        }
        let may_leave_root = !self
            .roots
            .containing(path)
            .is_some_and(|root| root.is_temporary);
        let (resolved, metadata) = match fs::symlink_metadata(path) {
            Ok(metadata) if may_leave_root && !metadata.is_symlink() => (path.to_owned(), metadata),
            Err(error) if may_leave_root && error.kind() == io::ErrorKind::NotFound => {
                return Err(error);
            }
            _ => {
                let resolved = self.roots.resolve(path)?;
                let metadata = fs::metadata(&resolved)?;
                (resolved, metadata)
            }
        };
        if metadata.is_file() {
            Ok((resolved, metadata.len()))
        } else if metadata.is_dir() {
            Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                "it is a folder, not a file",
            ))
        } else {
            Err(io::Error::other(
                "it is a FIFO, a socket or a device, not a regular file",
            ))
        }
    }

    /// Whether anything is at `path`, be it a link to nothing.
    pub(crate) fn has_entry(&self, path: &Path) -> bool {
        fs::symlink_metadata(path).is_ok() || self.roots.resolve(path).is_ok()
    }

    /// The names in a folder, sorted.
    pub(crate) fn names_in(&self, folder: &Path) -> io::Result<BTreeSet<String>> {
        (fs::read_dir(self.roots.resolve(folder)?)?)
            .map(|child| Ok(child?.file_name().to_string_lossy().into_owned()))
            .collect()
    }

    /// Reads a whole text file.
    pub(crate) fn read_source(&self, path: &Path) -> Result<Source, ReadError> {
        let mut source = Source::default();
        self.read_source_into(path, &mut source)?;
        Ok(source)
    }

    /// Reads a whole text file into a buffer that is used again.
    pub(crate) fn read_source_into(
        &self,
        path: &Path,
        source: &mut Source,
    ) -> Result<(), ReadError> {
        let (file, length) = self.open(path)?;
        source.fill(file, length)
    }

    /// Reads at most the first `most` bytes of a file, decoded if they have a byte-order mark.
    pub(crate) fn read_start(&self, path: &Path, most: u64) -> io::Result<ReadBuffer> {
        let mut source = Source::default();
        self.read_start_into(path, most, &mut source)?;
        Ok(source.text)
    }

    /// Reads the start of a file, as [`Self::read_start`] does, into a buffer that is used again.
    pub(crate) fn read_start_into(
        &self,
        path: &Path,
        most: u64,
        source: &mut Source,
    ) -> io::Result<()> {
        let (file, length) = self.open(path)?;
        source.fill_start(file, length.min(most))
    }

    /// Reads a file that is only searched, such as Python or CMake. Bytes that cannot be decoded
    /// are replaced.
    pub(super) fn read_text(&self, path: &Path) -> Option<String> {
        let mut source = Source::default();
        let read = self.read_source_into(path, &mut source);
        matches!(read, Ok(()) | Err(ReadError::InvalidUtf16)).then(|| {
            String::from_utf8(source.text.into())
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
        })
    }

    /// Opens a binary file, and returns what `read` makes of it.
    pub(crate) fn with_bytes<T>(
        &self,
        path: &Path,
        read: impl FnOnce(Region<'_>) -> Result<T, BinaryError>,
    ) -> Result<T, BinaryError> {
        let (file, _) = self.open(path)?;
        read(Region::file(&file)?)
    }
}
