//! Bytes to values with positions. Nothing here knows Tensile or a rule.

pub(crate) mod archive;
pub(crate) mod assembly;
pub(crate) mod binary;
pub(crate) mod budget;
pub(crate) mod bundle;
pub(crate) mod cmake;
pub(crate) mod command_log;
pub(crate) mod comments;
pub(crate) mod compression;
pub(crate) mod conflict;
pub(crate) mod cpp;
pub(crate) mod debian;
pub(crate) mod elf;
pub(crate) mod hash_queue;
pub(crate) mod host_library;
pub(crate) mod kpack;
pub(crate) mod mangling;
mod md5_lanes;
pub(crate) mod msgpack;
pub(crate) mod ninja;
pub(crate) mod pe;
pub(crate) mod python;
pub(crate) mod span;
pub(crate) mod stand_in;
pub(crate) mod text;
pub(crate) mod version_script;
pub(crate) mod yaml;
