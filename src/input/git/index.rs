//! What is about to be committed, where that is not what the working tree holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::diff::{Record, Touch};
use super::objects::temporary_folder;
use super::repository::{Repository, fields, is_regular_file};
use crate::failure::Failure;
use crate::formats::stand_in;
use crate::input::temporary::Temporary;

/// How many assume-unchanged files are copied as context. `core.ignoreStat` marks every file so.
const MOST_UNWATCHED: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Staged {
    /// By path, a copy of the file's staged content, or `None` if the index lacks the file.
    stand_ins: BTreeMap<PathBuf, Option<PathBuf>>,
    folders: Vec<Temporary>,
}

impl Staged {
    /// Records the files of `repository` whose index differs from the working tree. `change` is what
    /// is staged. `as_named` turns a path of git's into the path under the root that the user named.
    pub(crate) fn add(
        &mut self,
        repository: &Repository,
        change: &[Record],
        as_named: impl Fn(PathBuf) -> PathBuf,
    ) -> Result<(), Failure> {
        let mut absent = repository.untracked()?;
        let mut edited = unwatched(repository, change)?;
        // `-0` leaves out the other sides of an unmerged file.
        for record in repository.diff(&["--no-renames", "-0"])? {
            match (record.touch, record.old_blob) {
                (Touch::Added, _) => absent.push(record.path),
                (_, Some(blob)) => edited.push((record.path, blob)),
                (_, None) => {}
            }
        }
        self.stand_ins
            .extend(absent.into_iter().map(|path| (as_named(path), None)));
        if edited.is_empty() {
            return Ok(());
        }

        let folder = temporary_folder()?;
        let copies: Vec<_> = (edited.iter())
            .map(|(_, blob)| (blob.clone(), folder.path().join(blob)))
            .collect();
        repository.write_blobs(&copies)?;
        for ((path, _), (_, copy)) in edited.into_iter().zip(copies) {
            // Git LFS keeps the content out of the index, so the working tree is all we have.
            if !is_lfs_pointer(&copy) {
                self.stand_ins.insert(as_named(path), Some(copy));
            }
        }
        self.folders.push(folder);
        Ok(())
    }

    /// The copy to read in place of `path`. `None` if the working tree's file is right, and
    /// `Some(None)` if the file will not be committed.
    pub(crate) fn stand_in(&self, path: &Path) -> Option<Option<&Path>> {
        self.stand_ins.get(path).map(Option::as_deref)
    }

    /// The files that are read from the index.
    pub(crate) fn copied(&self) -> impl Iterator<Item = &PathBuf> {
        let copied = self.stand_ins.iter().filter(|(_, copy)| copy.is_some());
        copied.map(|(path, _)| path)
    }
}

/// The files whose edits git was told to overlook, each with its blob in the index.
fn unwatched(
    repository: &Repository,
    change: &[Record],
) -> Result<Vec<(PathBuf, String)>, Failure> {
    let listing = repository.output(["ls-files", "-z", "-v", "--stage"])?;
    // A small letter marks assume-unchanged, and `S` skip-worktree.
    let marked = fields(&listing).filter(|it| it[0].is_ascii_lowercase() || it[0] == b'S');
    let mut files = Vec::from_iter(marked.filter_map(|record| {
        let (about, name) = record.split_at(memchr::memchr(b'\t', record)?);
        let words = Vec::from_iter(str::from_utf8(about).ok()?.split(' '));
        let [mark, mode, blob, "0"] = words[..] else {
            return None;
        };
        let path = repository.path(&name[1..]);
        let is_left_out = mark.eq_ignore_ascii_case("s") && !path.exists();
        (is_regular_file(mode) && !is_left_out).then(|| (path, blob.to_owned()))
    }));
    if files.len() > MOST_UNWATCHED {
        let staged = BTreeSet::from_iter(change.iter().map(|record| &record.path));
        files.retain(|(path, _)| staged.contains(path));
    }
    Ok(files)
}

fn is_lfs_pointer(path: &Path) -> bool {
    let mut head = [0; stand_in::LFS_MARK_BYTES];
    File::open(path).is_ok_and(|mut file| file.read_exact(&mut head).is_ok())
        && stand_in::is_lfs_pointer(&head)
}
