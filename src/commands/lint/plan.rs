//! Works out which files a run checks, and under which settings.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::commands::options::{Common, LintOptions};
use crate::failure::Failure;
use crate::finding::list;
use crate::input::change::Change;
use crate::input::config_files;
use crate::input::dependents::Dependents;
use crate::input::git::diff::Base;
use crate::input::inventory::Inventory;
use crate::input::roots::Roots;
use crate::input::scope::{ConfigScope, Scope};
use crate::input::workload::read_log;
use crate::input::workspace::Workspace;
use crate::paths::from_here;
use crate::settings::Settings;

pub(super) struct Plan {
    pub(super) workspace: Workspace,
    pub(super) inventory: Inventory,
    pub(super) base: Option<Base>,
    /// One for each config file, with the files that it governs.
    pub(super) parts: Vec<(Settings, Scope)>,
    pub(super) notes: Vec<String>,
}

impl Plan {
    pub(super) fn new(options: &LintOptions, common: &Common) -> Result<Self, Failure> {
        let mut workspace = Workspace::new(Roots::unpacked(&options.paths, common.overlay)?);
        if options.manifest {
            workspace.include_manifest_subjects();
        }
        let first = workspace.roots.list.first();
        let config =
            common.config_for(&first.map(config_files::search_start).unwrap_or_default())?;
        // Which tables apply must be known before the files are, and so before their own configs.
        let outermost = common.settings_from(&config, true)?;
        let mut scope = Scope {
            shard: common.shard,
            ..Scope::default()
        };
        let mut notes = Vec::new();

        let since = options.changed_since.clone().map(Base::Since);
        let base = since.or_else(|| options.staged.then(Base::staged));
        if let Some(base) = &base {
            let (change, staged) = Change::read(&workspace, base)?;
            if change.files.is_empty() && change.unread_submodules.is_empty() {
                notes.push("the change is empty, so nothing was checked".to_owned());
            }
            scope.change = Some(change.into());
            scope.compared = scope.change.clone();
            workspace.staged = staged.into();
        } else if let Some(base) = Base::of_pre_commit() {
            match Change::read_names(&workspace, &base) {
                Ok(change) => scope.compared = Some(change.into()),
                // A hook may be given any path, and the other rules need no git.
                Err(why) => notes.push(format!("the change/ rules were not applied: {why}")),
            }
        }
        let mut dependents = workspace.dependents(&outermost, &scope);
        let logs = options.problems.iter().map(|path| read_log(path));
        let logs: Arc<[_]> = logs.collect::<Result<Vec<_>, _>>()?.into();
        // A changed baseline brings in more files, whose configs may name further baselines.
        let (inventory, parts) = loop {
            scope.dependents = dependents.paths.clone().into();
            let (inventory, ()) = rayon::join(
                || scope.inventory(&workspace, options.manifest),
                || read_tables_early(&workspace, &outermost),
            );
            let mut parts = parts(options, common, &workspace, &inventory, &scope)?;
            for (settings, scope) in &mut parts {
                settings.problems = Arc::clone(&logs);
                add_waived(&workspace.roots, settings, scope, &mut dependents);
            }
            if dependents.paths.len() == scope.dependents.len() {
                break (inventory, parts);
            }
        };
        if !dependents.causes.is_empty() {
            let causes = dependents.causes.iter().map(|it| workspace.roots.show(it));
            notes.push(format!("also checked what depends on {}", list(causes, 3)));
        }
        Ok(Self {
            workspace,
            inventory,
            base,
            parts,
            notes,
        })
    }
}

/// Otherwise every thread would wait for them at its first file. A panic is left for the check that
/// needs the tables, where it becomes a finding.
fn read_tables_early(workspace: &Workspace, settings: &Settings) {
    if let Some(root) = workspace.roots.list.first() {
        let read = || workspace.checkout_for(settings, &root.path);
        let _ = catch_unwind(AssertUnwindSafe(read));
    }
}

fn parts(
    options: &LintOptions,
    common: &Common,
    workspace: &Workspace,
    inventory: &Inventory,
    scope: &Scope,
) -> Result<Vec<(Settings, Scope)>, Failure> {
    let configs = match common.fixed_config()? {
        Some(config) => vec![(config, Vec::new())],
        None => config_files::find_all(workspace, inventory, scope, &crate::rules::all())?,
    };
    let part = |(config, config_folders)| {
        let mut settings = common.settings_from(&config, options.write_baseline.is_some())?;
        settings.manifest = options.manifest;
        settings.compute_units = options.compute_units.map(u32::from);
        settings.assembler.clone_from(&options.assembler);
        for folder in &options.logic {
            settings.logic.push(from_here(folder)?);
        }
        settings.previous.clone_from(&options.previous);
        settings.ninja.require(&options.ordered_after);
        workspace.require_tables(&settings)?;
        let config_scope = ConfigScope {
            config_folders,
            ..ConfigScope::of(config)
        };
        Ok((
            settings,
            Scope {
                config_scope,
                ..scope.clone()
            },
        ))
    };
    configs.into_iter().map(part).collect()
}

/// A change to a list of accepted findings may change the verdict on any file that it applies to.
fn add_waived(roots: &Roots, settings: &Settings, scope: &Scope, dependents: &mut Dependents) {
    let baseline = settings.baseline.as_ref().map(|it| &it.path);
    let known_bugs = settings.known_bugs.as_ref().map(|it| &it.path);
    for list in [baseline, known_bugs].into_iter().flatten() {
        if scope
            .change
            .as_ref()
            .is_some_and(|change| change.files.contains_key(list))
        {
            match &scope.config_scope.base {
                Some(base) => dependents.add(list, [base.clone()]),
                None => dependents.add(list, roots.list.iter().map(|root| root.path.clone())),
            }
        }
    }
}
