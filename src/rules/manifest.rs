//! `manifest/`: a list of files against the files.

pub(crate) mod listed;
pub(crate) mod unlisted;

use crate::finding::Rule;

pub(super) static RULES: &[&Rule] = &[
    &listed::EMPTY_FILE,
    &listed::EMPTY_MANIFEST,
    &listed::MISSING_FILE,
    &listed::REPEATED_ENTRY,
    &unlisted::UNLISTED_FILE,
];
