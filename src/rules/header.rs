//! `header/`: the licence header of new files.

pub(crate) mod licence;

use crate::finding::Rule;

pub(super) static RULES: &[&Rule] = &[&licence::LONG_LICENCE, &licence::MISSING_HEADER];
