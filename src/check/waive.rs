//! Keeps the occurrences that count, and takes out those that are accepted.

pub(crate) mod baseline;
mod config;
mod coverage;
mod known_bugs;

use std::ffi::OsString;
use std::path::Path;

use super::Context;
use super::conclude::group;
use crate::finding::{Occurrence, Report, Severity};
use coverage::Coverage;

/// Drops what is off or not owned, sets the configured severities, and waives. With `find_stale`,
/// for a run of all the checks, the entries that waived nothing are reported.
pub(crate) fn sift(context: &Context<'_>, mut report: Report, find_stale: bool) -> Report {
    let coverage = Coverage::new(context, &report);
    select(context, &mut report);
    let coverage = find_stale.then_some(&coverage);
    let (mut waived, mut stale) = (Vec::new(), Vec::new());
    for waive in [config::waive, known_bugs::waive, baseline::waive] {
        let sifted = waive(context, &mut report.occurrences, coverage);
        waived.extend(sifted.waived);
        stale.extend(sifted.stale);
    }
    stale.retain_mut(|occurrence| is_on(context, occurrence));
    report.occurrences.append(&mut stale);
    report.waived += group(waived).len() as u64;
    report
}

/// What one list of accepted findings did.
#[derive(Default)]
struct Sifted {
    waived: Vec<Occurrence>,
    stale: Vec<Occurrence>,
}

fn select(context: &Context<'_>, report: &mut Report) {
    // A file's occurrences come together, and there may be thousands.
    let mut last = (OsString::new(), false, false);
    report.occurrences.retain_mut(|occurrence| {
        let path = &occurrence.path;
        if last.0 != path.as_os_str() {
            last = (path.into(), context.owns(path), may_rewrite(context, path));
        }
        let (_, is_owned, may_rewrite) = last;
        if !may_rewrite {
            occurrence.edits.clear();
        }
        is_owned && is_on(context, occurrence)
    });
    report.not_checked.retain(|entry| {
        let is_wanted = |path| {
            context.owns(path) && context.severity(entry.id, Severity::Error, path).is_some()
        };
        context.settings.selection.covers(entry.id) && entry.path.as_deref().is_none_or(is_wanted)
    });
}

/// Also gives the occurrence the severity that the config asks for.
fn is_on(context: &Context<'_>, occurrence: &mut Occurrence) -> bool {
    let level = context.severity(occurrence.rule.id, occurrence.severity, &occurrence.path);
    occurrence.severity = level.unwrap_or(occurrence.severity);
    level.is_some() && context.wants(occurrence.rule)
}

/// Not a file that only depends on those that were asked for, nor one that we unpacked or read from
/// the index, nor the unknown end of a link.
fn may_rewrite(context: &Context<'_>, path: &Path) -> bool {
    let workspace = context.workspace;
    context.scope.is_direct(&workspace.roots, path)
        && workspace.staged.stand_in(path).is_none()
        && (workspace.roots.containing(path))
            .is_some_and(|root| !root.is_temporary && (!root.is_folder || !path.is_symlink()))
}
