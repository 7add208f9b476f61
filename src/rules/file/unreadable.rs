//! Files that could not be read, or that we failed on.

use std::fmt::Display;
use std::path::Path;

use crate::finding::{Occurrence, declare_rule};
use crate::input::source::ReadError;

declare_rule! {
    /// ## What it does
    /// Reports a file or folder that cannot be read. It may lack permissions, be a FIFO or a loop
    /// of symbolic links, or have changed while it was being read.
    ///
    /// ## Why it matters
    /// Nothing in it was checked, and a build would fail on it in the same way.
    ///
    /// ## How to fix
    /// Make it a readable regular file, or remove it.
    UNREADABLE = "file/unreadable", Error, stops_others
}

declare_rule! {
    /// ## What it does
    /// Reports input past a limit. The limits are 2 GiB for a text file, 128 levels of nesting,
    /// 10 million nodes of alias expansion, 5 million nodes in a config, 2 million different keys
    /// and values in logic, 400,000 occurrences in one file, 8 GiB for a decompressed payload, and the
    /// memory at hand.
    ///
    /// ## Why it matters
    /// Each limit is far above real use, so the file is almost certainly damaged. It was not checked.
    ///
    /// ## How to fix
    /// Generate the file again, or split it.
    OVER_LIMIT = "file/over-limit", Error, stops_others
}

declare_rule! {
    /// ## What it does
    /// Reports that tl-lint itself failed on a file. The other files are still checked.
    ///
    /// ## Why it matters
    /// The file was not checked, so the run cannot count as a pass.
    ///
    /// ## How to fix
    /// Please report the bug, with the message and, if you can, the file.
    INTERNAL_ERROR = "file/internal-error", Error, stops_others
}

pub(crate) fn cannot_read(path: &Path, why: impl Display) -> Occurrence {
    UNREADABLE
        .in_file(path, format!("cannot be read: {why}"))
        .help("make it a readable regular file, or remove it")
}

pub(crate) fn read_failed(path: &Path, error: &ReadError) -> Occurrence {
    match error {
        ReadError::Io(_) => cannot_read(path, error),
        ReadError::InvalidUtf16 => {
            cannot_read(path, error).help("restore the file, and save it as UTF-8")
        }
        ReadError::Changed(..) => {
            cannot_read(path, error).help("check it again when nothing is writing to it")
        }
        ReadError::TooLarge(_) | ReadError::OutOfMemory(_) => OVER_LIMIT
            .in_file(path, format!("not read: {error}"))
            .help("generate the file again, or split it"),
    }
}

pub(crate) fn flood(path: &Path, most: usize, dropped: u64) -> Occurrence {
    let message = format!("{dropped} occurrences past the limit of {most} are not reported");
    (OVER_LIMIT.in_file(path, message)).help("mend those that are, and check the file again")
}

pub(crate) fn internal_error(path: &Path, what: &str) -> Occurrence {
    INTERNAL_ERROR
        .in_file(
            path,
            format!(
                "tl-lint {} failed on this file: {what}",
                env!("CARGO_PKG_VERSION")
            ),
        )
        .help("this is a bug in tl-lint; please report it, with the file if you can")
}
