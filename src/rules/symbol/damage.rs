//! Host libraries whose tables cannot be read.

use std::path::Path;

use crate::finding::{Occurrence, declare_rule};
use crate::formats::host::Error;
use crate::rules::file::unreadable::{self, OVER_LIMIT};

declare_rule! {
    /// ## What it does
    /// Checks that a host library is an ELF or PE file whose loadable content and dynamic tables
    /// all lie within it.
    ///
    /// ## Why it matters
    /// The loader refuses such a library, or crashes on it. Its symbols cannot be checked either.
    ///
    /// ## How to fix
    /// Look at the steps after the link: stripping, patching, copying and packaging.
    DAMAGED_LIBRARY = "symbol/damaged-library", Error
}

pub(crate) fn cannot_load(path: &Path, error: &Error) -> Occurrence {
    match error {
        Error::Io(_) => unreadable::cannot_read(path, error),
        Error::TooLarge(_) => OVER_LIMIT.in_file(path, format!("not read: {error}")).help("link the library again"),
        _ => DAMAGED_LIBRARY
            .in_file(path, format!("the library cannot be loaded: {error}"))
            .help("compare it with the linker's output: stripping, patching or copying may have damaged it"),
    }
}
