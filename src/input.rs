//! Finds and classifies files, and answers references between them. Nothing here judges.

pub(crate) mod anchors;
pub(crate) mod architecture_lists;
mod build_targets;
pub(crate) mod configs;
mod custom_kernels;
pub(crate) mod dependents;
pub(crate) mod git;
pub(crate) mod inventory;
pub(crate) mod kind;
pub(crate) mod library;
mod logic_set;
pub(crate) mod manifest;
pub(crate) mod memo;
pub(crate) mod packages;
mod prefix;
pub(crate) mod read_buffer;
pub(crate) mod rewrite;
pub(crate) mod roots;
pub(crate) mod scope;
pub(crate) mod shared_library;
mod sniff;
pub(crate) mod source;
pub(crate) mod tables;
pub(crate) mod workspace;
