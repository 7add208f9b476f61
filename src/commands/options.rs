//! The options of a lint run, and those that every command shares.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::Value;

use super::shard::CommandLine;
use crate::failure::Failure;
use crate::model::dialect::Dialect;
use crate::paths::{from_here, relative};
use crate::report::Format;
use crate::rules;
use crate::settings::policy::OrderedAfter;
use crate::settings::{ConfigFile, Flags, Settings, Shard};

#[derive(Debug, Default, Args)]
pub(crate) struct LintOptions {
    /// Files and folders to check
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,

    /// The release gate: also hold manifests against the files, and verify bundles' hashes
    #[arg(long)]
    pub(crate) manifest: bool,

    /// The built library must be what the logic in DIR describes
    #[arg(long, value_name = "DIR", requires = "manifest")]
    pub(crate) logic: Vec<PathBuf>,

    /// Nothing may be lost that the release in OLD served or exported: a folder, prefix or package
    #[arg(long, value_name = "OLD", requires = "manifest")]
    pub(crate) previous: Vec<PathBuf>,
    /// Each problem in this log of bench lines must have a solution on each target
    #[arg(
        long,
        value_name = "FILE",
        requires = "manifest",
        conflicts_with = "fix"
    )]
    pub(crate) problems: Vec<PathBuf>,

    /// Ask for the problems only on cards with this many compute units
    #[arg(long, value_name = "N", requires = "problems")]
    pub(crate) compute_units: Option<NonZeroU32>,

    /// Check only what differs from the merge base with REF, and what depends on that
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    pub(crate) changed_since: Option<String>,

    /// Check only what is about to be committed, and what depends on that
    #[arg(long)]
    pub(crate) staged: bool,

    /// Assemble custom kernels with this clang, and apply object/ and code/ to the result
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) assembler: Option<PathBuf>,

    /// Apply the safe fixes, and report what is left
    #[arg(long)]
    pub(crate) fix: bool,

    /// Include the fixes that delete something or rest on a guess
    #[arg(long)]
    pub(crate) unsafe_fixes: bool,

    /// Write nothing, and show what --fix would change as a unified diff
    #[arg(long, conflicts_with = "write_baseline")]
    pub(crate) diff: bool,

    /// Accept the findings of this run, by recording them in FILE
    #[arg(long, value_name = "FILE", conflicts_with = "fix")]
    pub(crate) write_baseline: Option<PathBuf>,

    /// In a Ninja graph, the outputs that match GLOB must wait for FILE
    #[arg(long, value_name = "GLOB=FILE")]
    pub(crate) ordered_after: Vec<OrderedAfter>,
}

// `cli::help` says which commands list each of these in their help.
#[derive(Debug, Default, Args)]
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

    /// Show only how many findings each rule has
    #[arg(long, global = true)]
    pub(super) statistics: bool,

    /// Write the report to a file, not to standard output
    #[arg(long, short, global = true, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,

    /// Write the report once more, in another form: `junit=report.xml`
    #[arg(long, global = true, value_name = "FORMAT=FILE", value_parser = further_report)]
    pub(super) also_write: Vec<(Format, PathBuf)>,

    /// Use this config file, not the nearest .tl-lint.yaml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Use no config file
    #[arg(long, global = true, conflicts_with = "config")]
    no_config: bool,

    /// Accept the findings that are recorded in FILE
    #[arg(long, global = true, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Show the findings that the config's baseline accepts
    #[arg(long, global = true, conflicts_with = "baseline")]
    no_baseline: bool,

    /// Accept the findings on the solutions that TensileLogic's known_bugs.yaml lists
    #[arg(long, global = true, value_name = "FILE")]
    known_bugs: Option<PathBuf>,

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
    pub(crate) jobs: Option<NonZeroUsize>,

    #[arg(skip)]
    pub(crate) line: CommandLine,

    /// Whether the command or another option brings `code/` with it.
    #[arg(skip)]
    pub(crate) implies_code: bool,
}

impl Common {
    /// Makes the paths of the settings count from `folder`, not from the current one.
    pub(crate) fn start_in(&mut self, folder: &Path) {
        let paths = [
            &mut self.config,
            &mut self.tensile,
            &mut self.baseline,
            &mut self.known_bugs,
        ];
        for path in paths.into_iter().flatten() {
            *path = folder.join(&*path);
        }
    }

    /// The options that were given and that a config in `folder` can hold, as its keys and values.
    pub(super) fn as_config_keys(&self, folder: &Path) -> Result<Vec<(&str, Value)>, Failure> {
        self.settings_from(&ConfigFile::default(), true)?;
        let mut keys = Vec::new();
        for (key, list) in [
            ("gpu-targets", &self.gpu_targets),
            ("select", &self.select),
            ("extend-select", &self.extend_select),
            ("ignore", &self.ignore),
        ] {
            keys.extend((!list.is_empty()).then(|| (key, Value::from(list.clone()))));
        }
        keys.extend(self.dialect.map(|it| ("dialect", it.to_string().into())));
        for (key, path) in [("tensile", &self.tensile), ("known-bugs", &self.known_bugs)] {
            if let Some(path) = path {
                let path = relative(folder, &from_here(path)?);
                keys.push((key, if path.is_empty() { "." } else { &path }.into()));
            }
        }
        Ok(keys)
    }

    pub(crate) fn settings(&self) -> Result<Settings, Failure> {
        self.settings_for(Path::new("."))
    }

    /// The settings under the config file that is nearest to `path`.
    pub(crate) fn settings_for(&self, path: &Path) -> Result<Settings, Failure> {
        self.settings_from(&self.config_for(&from_here(path)?)?, false)
    }

    pub(crate) fn config_for(&self, path: &Path) -> Result<ConfigFile, Failure> {
        match (self.fixed_config()?, ConfigFile::find(path)) {
            (Some(fixed), _) => Ok(fixed),
            (None, Some(found)) => ConfigFile::read(&found, &rules::all()),
            (None, None) => Ok(ConfigFile::default()),
        }
    }

    /// The config for every file, if the command line settles that.
    pub(crate) fn fixed_config(&self) -> Result<Option<ConfigFile>, Failure> {
        match &self.config {
            Some(path) => ConfigFile::read(&from_here(path)?, &rules::all()).map(Some),
            None => Ok(self.no_config.then(ConfigFile::default)),
        }
    }

    /// `no_baseline` leaves the baseline unread, for a caller that must not or need not apply it.
    pub(crate) fn settings_from(
        &self,
        config: &ConfigFile,
        no_baseline: bool,
    ) -> Result<Settings, Failure> {
        let located = |path: &Option<PathBuf>| path.as_deref().map(from_here).transpose();
        let flags = Flags {
            select: &self.select,
            extend_select: &self.extend_select,
            ignore: &self.ignore,
            implied: self.implies_code.then_some(&rules::code::FAMILY),
            gpu_targets: &self.gpu_targets,
            tensile: located(&self.tensile)?,
            dialect: self.dialect,
            baseline: located(&self.baseline)?,
            no_baseline: no_baseline || self.no_baseline,
            known_bugs: located(&self.known_bugs)?,
        };
        let settings = Settings::resolve(&rules::all(), flags, config)?;
        let baseline = settings.baseline.as_ref().map(|it| &it.path);
        let known_bugs = settings.known_bugs.as_ref().map(|it| &it.path);
        let lists = baseline.into_iter().chain(known_bugs);
        self.spare(lists, "lists the findings that are accepted")?;
        Ok(settings)
    }
}

fn further_report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text
        .split_once('=')
        .ok_or("write FORMAT=FILE, as in junit=report.xml")?;
    Ok((Format::from_str(format, false)?, path.into()))
}
