//! Keeps the occurrences whose rule is on and whose file the run owns.

use std::ffi::OsString;
use std::path::Path;

use crate::check::Context;
use crate::finding::{Fix, Occurrence, Report, Severity};
use crate::model::kind::Kind;
use crate::rules;
use crate::rules::file::unreadable::INTERNAL_ERROR;

pub(super) fn select(context: &Context<'_>, report: &mut Report) {
    let selection = &context.settings.selection;
    report.not_checked.retain(|entry| {
        let is_wanted = |path| {
            context.owns(path) && context.severity(entry.id, Severity::Error, path).is_some()
        };
        selection.covers(entry.id) && entry.path.as_deref().is_none_or(is_wanted)
    });
    let mut occurrences = std::mem::take(&mut report.occurrences);
    // A file's occurrences come together, and there may be thousands.
    let mut last = (OsString::new(), false, false);
    occurrences.retain_mut(|occurrence| {
        let path = &occurrence.path;
        if last.0 != path.as_os_str() {
            last = (path.into(), context.owns(path), may_rewrite(context, path));
        }
        let (_, is_owned, may_rewrite) = last;
        if is_owned && hides_selected_rules(context, occurrence) {
            let why = "it stops the selected rules; select this one too, to see why";
            report.skip(occurrence.rule, path, "a damaged file", why);
        }
        if !may_rewrite {
            occurrence.fix = Fix::default();
        }
        // A failure of ours may have cut short any rule, on any file that needs this one.
        let is_our_failure = occurrence.rule.id == INTERNAL_ERROR.id;
        if is_our_failure && !selection.ignores(occurrence.rule) {
            return configure_severity(context, occurrence);
        }
        is_owned && is_on(context, occurrence)
    });
    report.occurrences = occurrences;
}

/// Whether the rule of an occurrence is on for its file. It also sets the severity that the config
/// asks for.
pub(super) fn is_on(context: &Context<'_>, occurrence: &mut Occurrence) -> bool {
    context.wants(occurrence.rule) && configure_severity(context, occurrence)
}

/// Sets the severity that the config asks for. Returns `false` if the config turns the rule off for
/// this path.
fn configure_severity(context: &Context<'_>, occurrence: &mut Occurrence) -> bool {
    let level = context.severity(occurrence.rule.id, occurrence.severity, &occurrence.path);
    occurrence.severity = level.unwrap_or(occurrence.severity);
    level.is_some()
}

/// Whether an unselected occurrence kept a selected rule from checking its file. With `--select
/// logic/`, a syntax error must not read as a pass.
fn hides_selected_rules(context: &Context<'_>, occurrence: &Occurrence) -> bool {
    let (rule, selection) = (occurrence.rule, &context.settings.selection);
    let is_unreported = !selection.has(rule) && !selection.ignores(rule);
    if !is_unreported || rule.id == INTERNAL_ERROR.id || !rule.stops_others {
        return false;
    }
    let entry = context.inventory.under(&occurrence.path).first();
    let entry = entry.filter(|entry| entry.path == occurrence.path);
    match entry.map_or(Kind::Other, |entry| entry.kind) {
        // What could not be opened may be of any kind.
        Kind::Other => true,
        kind => (rules::FAMILIES.iter())
            .any(|family| family.kinds.contains(&kind) && selection.covers(family.id)),
    }
}

/// Whether `--fix` may write to `path`. It may not if the file is checked only as a dependent, was
/// unpacked or read from git's index, or is a link that the user did not name.
fn may_rewrite(context: &Context<'_>, path: &Path) -> bool {
    let workspace = context.workspace;
    context.scope.is_direct(&workspace.roots, path)
        && workspace.staged.stand_in(path).is_none()
        && (workspace.roots.containing(path))
            .is_some_and(|root| !root.is_temporary && (!root.is_folder || !path.is_symlink()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::conclude;
    use crate::check::progress::Silent;
    use crate::rules::file::unreadable::{cannot_read, internal_error};
    use crate::settings::{Selection, Settings};

    #[test]
    fn an_internal_error_fails_a_run_that_neither_selects_it_nor_owns_its_file() {
        let settings = Settings {
            selection: Selection::new(&rules::all(), &["logic/".to_owned()]).unwrap(),
            ..Settings::default()
        };
        let context = Context {
            settings: &settings,
            workspace: &Default::default(),
            inventory: &Default::default(),
            scope: &Default::default(),
            progress: &Silent,
        };
        let mut report = Report::default();
        report.add(internal_error(Path::new("/a.yaml"), "a bug"));
        report.add(cannot_read(Path::new("/b.yaml"), "a reason"));
        let outcome = conclude(&context, report);
        let ids = Vec::from_iter(outcome.findings.iter().map(|it| it.rule.id));
        assert_eq!((ids, outcome.summary.errors), (vec![INTERNAL_ERROR.id], 1));
    }
}
