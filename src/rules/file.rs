//! `file/`: inputs that cannot be checked at all, or do not belong where they are.

pub(crate) mod content;
pub(crate) mod stray;
pub(crate) mod unreadable;

use crate::finding::Rule;

pub(super) static RULES: &[&Rule] = &[
    &content::EMPTY,
    &content::LFS_POINTER,
    &content::MERGE_CONFLICT,
    &stray::STRAY,
    &stray::TWIN,
    &unreadable::INTERNAL_ERROR,
    &unreadable::OVER_LIMIT,
    &unreadable::UNREADABLE,
];
