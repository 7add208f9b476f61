//! Finds and reads built libraries.

mod contents;
mod host_library;
mod listing;
mod reading;
mod releases;

pub(crate) use self::reading::{Targeted, read_all_for};
pub(crate) use self::releases::Releases;
