//! The files of a CMake package that CMake cannot take.

use std::io;
use std::path::Path;

use crate::finding::{Occurrence, declare_rule};
use crate::input::source::{ReadError, Source};
use crate::model::cmake_package::CmakePackage;
use crate::model::layout;
use crate::rules::file::{content, unreadable};

declare_rule! {
    /// ## What it does
    /// Checks that CMake can parse a package's config file, and the files that it includes.
    ///
    /// ## Why it matters
    /// `find_package` fails for every consumer.
    ///
    /// ## How to fix
    /// Look for a file that was cut short, or a template whose `@VARIABLE@` was never filled in.
    INVALID_CMAKE = "install/invalid-cmake", Error
}

/// Judges one of the package's files by what reading it gave.
pub(crate) fn check(
    package: &CmakePackage,
    file: &Path,
    read: Result<Source, ReadError>,
) -> Option<Occurrence> {
    let source = match read {
        Ok(source) => source,
        // A link to nothing is reported as such.
        Err(ReadError::Io(error)) if error.kind() == io::ErrorKind::NotFound => return None,
        Err(error) => return Some(unreadable::read_failed(file, &error)),
    };
    if source.encoding.is_utf16() {
        let occurrence =
            INVALID_CMAKE.in_file(file, "CMake cannot parse this file: it is in UTF-16");
        return Some(occurrence.help("save it as UTF-8"));
    }
    if source.text.trim_ascii().is_empty() {
        // Any other file may have had nothing to say in this build.
        let defines_targets = layout::file_name(file)
            .to_ascii_lowercase()
            .contains("targets");
        return (file == package.config || defines_targets).then(|| content::empty(file));
    }
    let error = (package.syntax_errors.iter()).find(|error| error.file == file)?;
    content::diagnose(file, &source.text).or_else(|| {
        let message = format!("CMake cannot parse this file: {}", error.name);
        let occurrence = INVALID_CMAKE.at(file, error.span, message);
        Some(occurrence.help("generate and install it again"))
    })
}
