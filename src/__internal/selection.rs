//! Which rules a command line applies, for tests that assert a rule's silence.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::Parser;

use crate::cli::{Arguments, Command};
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::finding::{Applies, Family, Rule};
use crate::paths::absolute;
use crate::rules;
use crate::rules::custom_kernel::assembly::DOES_NOT_ASSEMBLE;
use crate::settings::ConfigFile;

/// The ids of all rules.
pub fn rule_ids() -> Vec<&'static str> {
    rules::all().iter().map(|rule| rule.id).collect()
}

/// The ids of the rules that `command_line`, started in `folder`, applies to every file under its
/// paths. The line begins with the program's name.
pub fn rules_on(folder: &Path, command_line: &[&OsStr]) -> Result<BTreeSet<&'static str>, String> {
    let mut arguments = Arguments::try_parse_from(command_line).map_err(|it| it.to_string())?;
    arguments.settle();
    arguments.common.start_in(folder);
    let paths = match &arguments.command {
        Some(Command::Run(options)) => std::slice::from_ref(&options.path),
        _ => &arguments.lint.paths,
    };
    let paths = Vec::from_iter(paths.iter().map(|path| absolute(folder, path)));
    let mut on = Vec::new();
    for family in rules::FAMILIES {
        let applied = |rule: &&Rule| is_applied(&arguments, &paths, family, rule);
        on.extend(family.rules.iter().copied().filter(applied));
    }
    keep_selected(&arguments.common, &paths, &mut on).map_err(|it| it.to_string())?;
    Ok(on.iter().map(|rule| rule.id).collect())
}

/// Whether the command reports this rule at all, if it is selected.
fn is_applied(arguments: &Arguments, paths: &[PathBuf], family: &Family, rule: &Rule) -> bool {
    let lint = &arguments.lint;
    let is_of_run = rules::run::FAMILY.has(rule);
    match (&arguments.command, family.applies) {
        (Some(Command::Run(_)), _) => {
            is_of_run || rules::code::FAMILY.has(rule) || rule.stops_others
        }
        (Some(Command::Emulate(_)), _) => is_of_run || rule.stops_others,
        (Some(_), _) => false,
        (None, _) if rule.id == DOES_NOT_ASSEMBLE.id => lint.assembler.is_some(),
        (None, Applies::Always) => lint.manifest || rule.id != rules::object::damage::WRONG_HASH.id,
        (None, Applies::UnderManifest) => lint.manifest,
        (None, Applies::UnderLogic) => !lint.logic.is_empty(),
        (None, Applies::UnderPrevious) => !lint.previous.is_empty(),
        (None, Applies::UnderProblems) => !lint.problems.is_empty(),
        (None, Applies::ToNewFiles) => {
            lint.staged || lint.changed_since.is_some() || paths.iter().any(|it| it.is_file())
        }
        (None, Applies::ToChanges) => lint.staged || lint.changed_since.is_some(),
        (None, Applies::OutsideLinting) => !is_of_run,
    }
}

/// Drops the rules that the flags or a config turn off for any file under `paths`.
fn keep_selected(common: &Common, paths: &[PathBuf], on: &mut Vec<&Rule>) -> Result<(), Failure> {
    let mut by_config: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for root in paths {
        let mut files = files_under(root);
        if files.is_empty() {
            files.push(root.clone());
        }
        for file in files {
            let config = ConfigFile::find(&file);
            by_config.entry(config).or_default().push(file);
        }
    }
    for files in by_config.values() {
        let config = common.config_for(&files[0])?;
        let settings = common.settings_from(&config, true)?;
        let base = config.folder().unwrap_or(Path::new(""));
        let is_on_for = |rule: &Rule, file: &Path| {
            let relative = || file.strip_prefix(base).unwrap_or(file);
            (settings.levels.severity(rule.id, rule.severity, relative)).is_some()
        };
        on.retain(|rule| {
            let is_selected = match rule.id == rules::file::unreadable::INTERNAL_ERROR.id {
                true => !settings.selection.ignores(rule),
                false => settings.selection.has(rule),
            };
            is_selected && files.iter().all(|file| is_on_for(rule, file))
        });
    }
    Ok(())
}

fn files_under(root: &Path) -> Vec<PathBuf> {
    // Tests plant hostile ignore files, which only the program under test should read.
    let mut walk = ignore::WalkBuilder::new(root);
    let entries = walk.standard_filters(false).hidden(true).build().flatten();
    let paths = entries.map(ignore::DirEntry::into_path);
    paths.filter(|path| path.is_file()).collect()
}
