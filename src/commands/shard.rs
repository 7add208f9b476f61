//! Describes the run that a shard belongs to, so that `combine` can tell it from any other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use md5::{Digest, Md5};
use rayon::prelude::*;

use super::options::Common;
use crate::failure::Failure;
use crate::finding::{Share, list};
use crate::input::inventory::{Entry, Inventory};
use crate::input::workspace::Workspace;
use crate::model::kind::Kind;
use crate::settings::Settings;

/// The options in which the jobs of one run may differ.
const OF_ONE_JOB: [&str; 7] = [
    "--shard",
    "--jobs",
    "--format",
    "--output",
    "--also-write",
    "--statistics",
    "--write-baseline",
];

/// Of the options that all commands share, those that still have an effect once the shards are done.
const OF_COMBINE: [&str; 7] = [
    "--jobs",
    "--format",
    "--output",
    "--also-write",
    "--strict",
    "--require-complete",
    "--statistics",
];

/// How much of each file enters the digest. All of it would cost each shard more than its share of
/// the work, and a compressed bundle has the hash of its contents at its start.
const DIGESTED_BYTES: u64 = 16 << 10;

const VERSION: &str = "the version of tl-lint";
const COMMAND: &str = "the command";
const FILES: &str = "the digest of the files";
const SETTINGS: &str = "the digest of the config, baseline and known bugs";

/// A command line, without regard to the order or the spelling of its options.
#[derive(Debug, Default)]
pub(crate) struct CommandLine {
    /// The command and the value of each option, defaults included.
    values: BTreeMap<String, String>,
    /// The options that all commands share, as far as they were typed.
    typed_common: Vec<String>,
    /// The files and folders that it names, apart from those for reports.
    pub(super) paths: Vec<PathBuf>,
}

impl CommandLine {
    pub(crate) fn of(program: &Command, matches: &ArgMatches) -> Self {
        let mut line = Self::default();
        line.add(program, matches);
        let mut name = program.get_name().to_owned();
        if let Some((own_name, matches)) = matches.subcommand()
            && let Some(command) = program.find_subcommand(own_name)
        {
            line.add(command, matches);
            name = format!("{name} {own_name}");
        }
        line.values.insert(COMMAND.to_owned(), name);
        line
    }

    fn add(&mut self, command: &Command, matches: &ArgMatches) {
        let name = |argument: &Arg| match argument.get_long() {
            Some(long) => format!("--{long}"),
            None => format!("the {}", argument.get_id()),
        };
        for argument in command.get_arguments() {
            let id = argument.get_id().as_str();
            let Ok(Some(values)) = matches.try_get_raw(id) else {
                continue;
            };
            if let (Ok(Some(paths)), false) = (matches.try_get_many::<PathBuf>(id), id == "output")
            {
                self.paths.extend(paths.cloned());
            }
            let values = Vec::from_iter(values.map(|value| value.to_string_lossy()));
            self.values.insert(name(argument), values.join(" "));
            if argument.is_global_set()
                && matches.value_source(id) == Some(ValueSource::CommandLine)
            {
                self.typed_common.push(name(argument));
            }
        }
    }
}

/// Orders the differences between two runs, with the most telling first.
pub(super) fn rank(name: &str) -> u8 {
    match name {
        VERSION => 0,
        COMMAND => 1,
        FILES | SETTINGS => 3,
        _ => 2,
    }
}

impl Common {
    /// `None` without `--shard`. `may_rewrite` says that other shards may be changing the files.
    pub(super) fn share<'s>(
        &self,
        workspace: &Workspace,
        inventory: &Inventory,
        settings: impl IntoIterator<Item = &'s Settings>,
        may_rewrite: bool,
    ) -> Option<Share> {
        let shard = self.shard?;
        let mut run = self.line.values.clone();
        run.retain(|name, _| !OF_ONE_JOB.contains(&name.as_str()));
        run.insert(VERSION.to_owned(), env!("CARGO_PKG_VERSION").to_owned());
        // The reports and logs of the other jobs may lie among the files.
        let files = (inventory.entries.par_iter()).filter(|entry| entry.kind != Kind::Other);
        let files = files.map(|entry| file_digest(workspace, entry, may_rewrite));
        run.insert(FILES.to_owned(), digest(files.collect()));
        let lists = settings.into_iter().flat_map(lists_of);
        let lists = lists.map(|path| std::fs::read(path).unwrap_or_default());
        run.insert(SETTINGS.to_owned(), digest(lists.collect()));
        Some(Share {
            index: shard.index,
            count: shard.count,
            run,
            gate: self.gate(),
            failure: None,
            idle: None,
            assignment: None,
        })
    }

    /// Fails on an option such as `--ignore`, which `combine` would have to pass over in silence.
    pub(super) fn refuse_options_of_shards(&self) -> Result<(), Failure> {
        let typed = self.line.typed_common.iter();
        let late = Vec::from_iter(typed.filter(|name| !OF_COMBINE.contains(&name.as_str())));
        if late.is_empty() {
            return Ok(());
        }
        Err(Failure::new(format!(
            "`combine` checks nothing itself; give {} to the shards",
            list(late, usize::MAX)
        )))
    }
}

fn lists_of(settings: &Settings) -> impl Iterator<Item = &Path> {
    let baseline = settings.baseline.as_ref().map(|it| &it.path);
    let known_bugs = settings.known_bugs.as_ref().map(|it| &it.path);
    let all = [settings.config_file.as_ref(), baseline, known_bugs];
    all.into_iter().flatten().map(|path| path.as_path())
}

fn file_digest(workspace: &Workspace, entry: &Entry, may_rewrite: bool) -> Vec<u8> {
    let mut hash = Md5::new_with_prefix(workspace.roots.show(&entry.path));
    if !may_rewrite && entry.size > 0 {
        hash.update(entry.size.to_le_bytes());
        let start = workspace.read_start(&entry.path, DIGESTED_BYTES);
        hash.update(&*start.unwrap_or_default());
    }
    hash.finalize().to_vec()
}

/// It does not depend on the order, which follows absolute paths.
fn digest(mut parts: Vec<Vec<u8>>) -> String {
    parts.sort();
    data_encoding::HEXLOWER.encode(&Md5::digest(parts.concat())[..8])
}
