//! Holds a merged file to the checks that it will meet once it is committed.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check::progress::Silent;
use crate::check::{self, Context, waive};
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::finding::{Finding, Occurrence, Report, Severity};
use crate::input::inventory::Inventory;
use crate::input::rewrite;
use crate::input::roots::{Root, Roots};
use crate::input::scope::{ConfigScope, Scope};
use crate::input::temporary::Temporary;
use crate::input::workspace::Workspace;
use crate::paths::from_here;
use crate::rules::waiver;
use crate::settings::Settings;

/// What fails the gate in `merged`, and in neither of the `sides`. Each is judged as if it lay at
/// `path`, among the files that are there but for the `inputs` of the merge.
pub(super) fn new_faults(
    path: &Path,
    inputs: [&Path; 3],
    merged: &[u8],
    sides: [&[u8]; 2],
    common: &Common,
) -> Result<Vec<Finding>, Failure> {
    let config = common.config_for(path)?;
    let settings = common.settings_from(&config, false)?;
    let scope = Scope {
        config_scope: ConfigScope::of(config),
        ..Scope::default()
    };
    let mut roots = Roots::default();
    roots.insert(Root {
        is_folder: false,
        ..Root::folder(path)
    });
    let mut workspace = Workspace::new(roots);
    let nothing = draft(b"")?;
    for input in inputs {
        workspace
            .drafts
            .insert(from_here(input)?, nothing.path().to_owned());
    }
    let mut judge = |bytes: &[u8]| {
        let draft = draft(bytes)?;
        workspace
            .drafts
            .insert(path.to_owned(), draft.path().to_owned());
        Ok::<_, Failure>((failing(&workspace, &settings, &scope, common.strict), draft))
    };
    let (mut occurrences, draft) = judge(merged)?;
    for side in sides {
        if !occurrences.is_empty() {
            let (known, _) = judge(side)?;
            let known =
                BTreeSet::from_iter(known.iter().map(|it| (it.rule.id, it.subject.as_str())));
            occurrences.retain(|it| !known.contains(&(it.rule.id, it.subject.as_str())));
        }
    }
    workspace
        .drafts
        .insert(path.to_owned(), draft.path().to_owned());
    let report = Report {
        occurrences,
        ..Report::default()
    };
    Ok(check::present(&workspace, report).findings)
}

fn draft(bytes: &[u8]) -> Result<Temporary, Failure> {
    rewrite::draft(bytes)
        .map_err(|error| Failure::new(format!("cannot write a temporary file: {error}")))
}

fn failing(
    workspace: &Workspace,
    settings: &Settings,
    scope: &Scope,
    is_strict: bool,
) -> Vec<Occurrence> {
    let inventory = Inventory::take(workspace, false);
    let context = Context {
        settings,
        workspace,
        inventory: &inventory,
        scope,
        progress: &Silent,
    };
    let mut occurrences = waive::sift(&context, check::everything(&context), false).occurrences;
    occurrences
        .retain(|it| (is_strict || it.severity == Severity::Error) && !waiver::FAMILY.has(it.rule));
    occurrences
}
