//! What the flags and the config file resolve to.

mod header;
pub(crate) mod host;
mod patterns;
mod selection;
mod shard;
mod targets;

use std::path::PathBuf;

pub(crate) use header::Header;
pub(crate) use patterns::Patterns;
pub(crate) use selection::{Selection, matching};
pub(crate) use shard::Shard;
pub(crate) use targets::Targets;

use crate::model::dialect::Dialect;

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub(crate) selection: Selection,
    pub(crate) targets: Targets,
    /// The package whose tables apply to every file, as an absolute path.
    pub(crate) tensile: Option<PathBuf>,
    pub(crate) dialect: Option<Dialect>,
    pub(crate) header: Header,
    /// Whether this is the release gate.
    pub(crate) manifest: bool,
    pub(crate) symbols: host::Symbols,
    pub(crate) install: host::Install,
    pub(crate) ninja: host::Ninja,
}
