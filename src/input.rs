//! Finds and classifies files, and answers references between them. Nothing here judges.
//!
//! The groups below are layers, lowest first. A file uses only its own layer and lower ones, and no
//! files use each other in a circle.

// Building blocks.
pub(crate) mod assembler;
pub(crate) mod checksum;
pub(crate) mod git;
mod layouts;
pub(crate) mod lookup;
pub(crate) mod memo;
pub(crate) mod read_buffer;
pub(crate) mod rewrite;
pub(crate) mod roots;
mod scratch;
pub(crate) mod sniff;
pub(crate) mod source;
pub(crate) mod temporary;
pub(crate) mod unpacked;
pub(crate) mod version;

// Access to files.
pub(crate) mod files;

// Look-ups over the files.
pub(crate) mod change;
pub(crate) mod checkout;
pub(crate) mod custom_kernel;
mod earlier_tables;
pub(crate) mod inventory;
pub(crate) mod kind;
pub(crate) mod moves;
mod packages;
pub(crate) mod revision;
pub(crate) mod stable_names;
pub(crate) mod tables;
pub(crate) mod vocabulary;

// The files together with the look-ups that remember their answers.
pub(crate) mod workspace;

// Questions that are put to a workspace. They remember nothing in it.
mod arch;
mod build_targets;
pub(crate) mod config_files;
pub(crate) mod dependents;
pub(crate) mod host_library;
mod install;
pub(crate) mod library;
mod logic_set;
pub(crate) mod manifest;
pub(crate) mod scope;
pub(crate) mod workload;
