//! Files that hold something else than their content.

use std::path::Path;

use crate::finding::{Occurrence, declare_rule};
use crate::formats::span::Span;

declare_rule! {
    /// ## What it does
    /// Reports a file of ours with nothing in it.
    ///
    /// ## Why it matters
    /// The build stops on it. A full disk or an interrupted tool usually leaves such a file.
    ///
    /// ## How to fix
    /// Restore the file, or delete it.
    EMPTY = "file/empty", Error
}

declare_rule! {
    /// ## What it does
    /// Reports a Git LFS pointer where the file itself should be.
    ///
    /// ## Why it matters
    /// The checkout was made without LFS, so the build reads the pointer and stops.
    ///
    /// ## How to fix
    /// Run `git lfs install` and `git lfs pull`.
    LFS_POINTER = "file/lfs-pointer", Error
}

declare_rule! {
    /// ## What it does
    /// Reports the markers that git leaves in a file with a merge conflict.
    ///
    /// ## Why it matters
    /// The file holds two versions at once, and the build stops on it.
    ///
    /// ## How to fix
    /// Resolve the conflict. Number the solutions of a logic file again afterwards.
    MERGE_CONFLICT = "file/merge-conflict", Error
}

/// What stands in place of the content, if anything does. Worth asking once a reader has failed.
pub(crate) fn diagnose(path: &Path, bytes: &[u8]) -> Option<Occurrence> {
    if bytes.trim_ascii().is_empty() {
        return Some(empty(path));
    }
    if bytes.starts_with(b"version https://git-lfs.") {
        return Some(
            LFS_POINTER
                .in_file(path, "this is a Git LFS pointer, not the file itself")
                .help("run `git lfs install` and `git lfs pull`"),
        );
    }
    let marker_at = |marker: &[u8]| {
        memchr::memmem::find_iter(bytes, marker).find(|&at| at == 0 || bytes[at - 1] == b'\n')
    };
    let at = marker_at(b"<<<<<<< ").or_else(|| marker_at(b">>>>>>> "))?;
    Some(
        MERGE_CONFLICT
            .at(
                path,
                Span::new(at, at + 7),
                "the file holds merge-conflict markers",
            )
            .help("resolve the conflict"),
    )
}

pub(crate) fn empty(path: &Path) -> Occurrence {
    EMPTY
        .in_file(path, "the file is empty")
        .help("restore the file, or delete it")
}
