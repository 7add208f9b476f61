//! What the flags and the config file resolve to.

pub(crate) mod baseline;
pub(crate) mod config;
mod document;
mod header;
pub(crate) mod known_bugs;
mod levels;
mod patterns;
pub(crate) mod policy;
mod resolve;
mod selection;
mod shard;
mod stray_spaces;
mod targets;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use config::{CONFIG_NAME, ConfigFile};
pub(crate) use header::Header;
pub(crate) use patterns::Patterns;
pub(crate) use resolve::Flags;
pub(crate) use selection::{Selection, matching};
pub(crate) use shard::Shard;
pub(crate) use targets::Targets;

use crate::model::dialect::Dialect;
use crate::model::workload::Log;

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub(crate) selection: Selection,
    pub(crate) levels: levels::Levels,
    pub(crate) targets: Targets,
    /// The package whose tables apply to every file, as an absolute path.
    pub(crate) tensile: Option<PathBuf>,
    pub(crate) dialect: Option<Dialect>,
    pub(crate) header: Header,
    /// Whether this is the release gate.
    pub(crate) manifest: bool,
    /// The folders of logic that the built libraries must follow, as absolute paths.
    pub(crate) logic: Vec<PathBuf>,
    /// The folders or packages of the earlier release, as they were typed.
    pub(crate) previous: Vec<PathBuf>,
    /// The logs whose problems the built libraries must serve.
    pub(crate) problems: Arc<[Log]>,
    /// Those of the one card that must serve them.
    pub(crate) compute_units: Option<u32>,
    /// The program that assembles custom kernels. Only the command line can name one.
    pub(crate) assembler: Option<PathBuf>,
    pub(crate) config_file: Option<PathBuf>,
    pub(crate) waivers: Vec<config::Waiver>,
    pub(crate) baseline: Option<baseline::Baseline>,
    pub(crate) known_bugs: Option<known_bugs::KnownBugs>,
    pub(crate) symbols: policy::Symbols,
    pub(crate) install: policy::Install,
    pub(crate) ninja: policy::Ninja,
}
