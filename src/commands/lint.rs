//! `tl-lint [PATH]...`: check whatever the paths hold.

use std::path::PathBuf;

use super::Status;
use crate::check::{self, Context};
use crate::cli::options::{Common, LintOptions};
use crate::cli::progress::Bar;
use crate::failure::Failure;
use crate::finding::list;
use crate::input::git::change::{Base, Change};
use crate::input::roots::Roots;
use crate::input::scope::Scope;
use crate::input::workspace::Workspace;
use crate::settings::Settings;

pub(crate) fn run(options: &LintOptions, common: &Common) -> Result<Status, Failure> {
    let paths = if options.paths.is_empty() {
        &[PathBuf::from(".")][..]
    } else {
        &options.paths
    };
    let mut settings = Settings {
        manifest: options.manifest,
        ..common.settings()?
    };
    settings.ninja.require(&options.ordered_after);
    let mut workspace = Workspace::new(Roots::unpacked(paths, common.overlay)?);
    if let Some(folder) = settings
        .tensile
        .as_ref()
        .filter(|folder| !workspace.holds_tables(folder))
    {
        return Err(Failure::new(format!(
            "--tensile {}: it holds neither a Common.py nor a Common/GlobalParameters.py with globalParameters",
            workspace.roots.show(folder)
        )));
    }
    if settings.manifest {
        workspace.include_manifest_subjects();
    }
    let mut scope = Scope {
        shard: common.shard,
        ..Scope::default()
    };
    let since = options.changed_since.clone().map(Base::Since);
    if let Some(base) = since.or_else(|| options.staged.then(Base::staged)) {
        let (change, staged) = Change::read(&workspace.roots, &base, true)?;
        scope.change = Some(change.into());
        workspace.staged = staged.into();
    }
    let inventory = scope.inventory(&workspace, settings.manifest);

    let bar = Bar::new();
    let context = Context {
        settings: &settings,
        workspace: &workspace,
        inventory: &inventory,
        scope: &scope,
        progress: &bar,
    };
    let mut report = check::everything(&context);
    if let Some(failure) = report.failures.drain(..).next() {
        return Err(failure);
    }
    if report.files_checked == 0
        && report.occurrences.is_empty()
        && !scope.is_narrowed(&workspace.roots)
    {
        let paths = list(paths.iter().map(|path| path.display()), 3);
        return Err(Failure::new(format!(
            "nothing to check in {paths}: no logic files, configs, custom kernels or built libraries"
        )));
    }
    let outcome = check::conclude(&context, report);
    drop(bar);
    common.deliver(&outcome)
}
