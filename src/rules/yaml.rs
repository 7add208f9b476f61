//! `yaml/`: syntax, repeated keys, and what upstream's loaders cannot read.

pub(crate) mod duplicate_key;
pub(crate) mod loader;
pub(crate) mod syntax;

use std::path::Path;

use crate::finding::{Report, Rule};
use crate::formats::yaml::Remarks;
use crate::input::source::Source;

pub(super) static RULES: &[&Rule] = &[
    &duplicate_key::DUPLICATE_KEY,
    &duplicate_key::REDUNDANT_KEY,
    &loader::UNLOADABLE,
    &syntax::SYNTAX,
];

/// The rules for every YAML file of ours that parsed.
pub(crate) fn check(path: &Path, source: &Source, remarks: &Remarks, report: &mut Report) {
    duplicate_key::check(path, &source.text, &remarks.duplicate_keys, report);
    loader::check(path, source.encoding, remarks, report);
}
