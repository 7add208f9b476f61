//! The options of a lint run, and those that every command shares.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use crate::failure::Failure;
use crate::input::roots::Roots;
use crate::model::dialect::Dialect;
use crate::report::Format;
use crate::rules;
use crate::settings::host::OrderedAfter;
use crate::settings::{Selection, Settings, Shard, Targets};

#[derive(Debug, Args)]
pub(crate) struct LintOptions {
    /// Files and folders to check [default: .]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,

    /// The release gate: also hold manifests against the files, and verify bundles' hashes
    #[arg(long)]
    pub(crate) manifest: bool,

    /// Check only what differs from the merge base with REF, and what depends on that
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    pub(crate) changed_since: Option<String>,

    /// Check only what is about to be committed, and what depends on that
    #[arg(long)]
    pub(crate) staged: bool,

    /// In a Ninja graph, the outputs that match GLOB must wait for FILE
    #[arg(long, value_name = "GLOB=FILE")]
    pub(crate) ordered_after: Vec<OrderedAfter>,
}

#[derive(Debug, Args)]
pub(crate) struct Common {
    /// What the build is for, such as `gfx942;gfx950:sramecc+` or `hipsparselt=gfx942`
    #[arg(
        long,
        global = true,
        visible_alias = "architecture",
        value_name = "LIST"
    )]
    gpu_targets: Vec<String>,

    /// The Tensile or TensileLite package whose parameter tables apply
    #[arg(long, global = true, value_name = "DIR")]
    tensile: Option<PathBuf>,

    /// Which bundled tables apply: tensile, tensilelite-2024 or tensilelite
    #[arg(long, global = true)]
    dialect: Option<Dialect>,

    /// The paths are packages that will share one prefix, and are judged as one
    #[arg(long, global = true)]
    pub(crate) overlay: bool,

    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t)]
    pub(crate) format: Format,

    /// Write the report to a file, not to standard output
    #[arg(long, short, global = true, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,

    /// Run only these rules or families (`logic/`)
    #[arg(long, global = true, value_delimiter = ',', value_name = "RULES")]
    select: Vec<String>,

    /// Also run these rules or families
    #[arg(long, global = true, value_delimiter = ',', value_name = "RULES")]
    extend_select: Vec<String>,

    /// Do not run these rules or families
    #[arg(long, global = true, value_delimiter = ',', value_name = "RULES")]
    ignore: Vec<String>,

    /// Fail on warnings too
    #[arg(long, global = true)]
    pub(super) strict: bool,

    /// Exit with status 2 if anything could not be checked
    #[arg(long, global = true)]
    pub(super) require_complete: bool,

    /// Do one share of the work, such as 2/8
    #[arg(long, global = true, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,

    /// How many threads to use [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    pub(super) jobs: Option<NonZeroUsize>,
}

impl Common {
    pub(crate) fn settings(&self) -> Result<Settings, Failure> {
        let tensile = Roots::named(self.tensile.as_slice())?
            .list
            .pop()
            .map(|root| root.path);
        Ok(Settings {
            selection: Selection::new(
                &rules::all(),
                &self.select,
                &self.extend_select,
                &self.ignore,
            )?,
            targets: Targets::parse(&self.gpu_targets)?,
            tensile,
            dialect: self.dialect,
            ..Settings::default()
        })
    }
}
