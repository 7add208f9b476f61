//! From occurrences to the outcome: group, locate and sort.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::Context;
use super::locate::Locator;
use crate::finding::{
    Finding, Judged, NotChecked, Occurrence, Outcome, Report, Severity, Summary, Uncounted, list,
};
use crate::input::workspace::Workspace;

/// The outcome of a command that runs only some of the rules. Waivers apply, but none is reported
/// as stale.
pub(crate) fn conclude(context: &Context<'_>, report: Report) -> Outcome {
    present(
        context.workspace,
        super::waive::sift(context, report, false),
    )
}

/// The outcome of a report to which the selection and the waivers have already been applied.
pub(crate) fn present(workspace: &Workspace, report: Report) -> Outcome {
    let show = |path: &PathBuf| workspace.roots.show(path);
    let describe = |(name, package): (String, Option<PathBuf>)| match package {
        Some(package) => format!("{name} from {}", show(&package)),
        None => name,
    };
    let shown = |entry: NotChecked| NotChecked {
        path: entry.path.as_ref().map(|path| show(path).into()),
        ..entry
    };
    let cause = |it: &Occurrence| {
        let (cause, level) = (it.cause.as_ref()?, it.severity.name());
        Some(format!(
            "{}: {level} {}: {cause}",
            show(&it.path),
            it.rule.id
        ))
    };
    let outcome = Outcome {
        summary: Summary {
            waived: report.waived.len() as u64,
            counts: report.counts,
            judged: Judged::of(report.libraries.into_values().collect()),
            tables: report.tables.into_iter().map(describe).collect(),
            notes: report.notes.into_iter().collect(),
            ..Summary::default()
        },
        uncounted: Uncounted {
            not_checked: report.not_checked.into_iter().map(shown).collect(),
            waived_causes: report.waived.iter().filter_map(cause).collect(),
        },
        ..Outcome::default()
    };
    complete(outcome, locate(workspace, group(report.occurrences)))
}

/// Gives an outcome its findings, and what follows from them and from [`Outcome::uncounted`].
pub(super) fn complete(mut outcome: Outcome, mut findings: Vec<Finding>) -> Outcome {
    sort(&mut findings);
    let count = |severity| findings.iter().filter(|it| it.severity == severity).count() as u64;
    outcome.summary.errors = count(Severity::Error);
    outcome.summary.warnings = count(Severity::Warning);
    outcome.summary.tables.sort();
    outcome.not_checked = merge_not_checked(&outcome.uncounted.not_checked);
    outcome.findings = findings;
    outcome
}

pub(super) fn sort(findings: &mut [Finding]) {
    findings.sort_by(|a, b| {
        let place = |it: &Finding| (it.location.line(), it.location.column(), it.rule.id);
        (&a.location.path, place(a), &a.message).cmp(&(&b.location.path, place(b), &b.message))
    });
}

/// Folds the occurrences of one cause into the first of them.
pub(super) fn group(mut occurrences: Vec<Occurrence>) -> Vec<Occurrence> {
    occurrences.sort_by(|a, b| {
        let key = |it: &Occurrence| (it.rule.id, it.severity);
        (
            a.path.as_os_str(),
            key(a),
            &a.cause,
            a.span,
            &a.message,
            &a.subject,
        )
            .cmp(&(
                b.path.as_os_str(),
                key(b),
                &b.cause,
                b.span,
                &b.message,
                &b.subject,
            ))
    });
    occurrences.dedup_by(|later, first| {
        let same = first.cause.is_some()
            && (&first.cause, first.rule.id, first.severity, &first.path)
                == (&later.cause, later.rule.id, later.severity, &later.path);
        if same {
            first.count += later.count;
            if first.fix.is_empty() {
                first.fix = std::mem::take(&mut later.fix);
            }
        }
        same
    });
    occurrences
}

fn locate(workspace: &Workspace, groups: Vec<Occurrence>) -> Vec<Finding> {
    let places = groups.iter().flat_map(|group| {
        std::iter::once((&group.path, group.span)).chain(
            group
                .related
                .iter()
                .map(|related| (&related.path, related.span)),
        )
    });
    let locator = Locator::new(workspace, places);
    groups
        .into_iter()
        .map(|group| Finding {
            rule: group.rule,
            severity: group.severity,
            location: locator.locate(&group.path, group.span),
            is_cause: group.cause.is_some(),
            subject: group.cause.unwrap_or(group.subject),
            message: group.message,
            help: group.help,
            count: group.count,
            related: group
                .related
                .into_iter()
                .map(|related| (locator.locate(&related.path, related.span), related.message))
                .collect(),
            fixable: !group.fix.is_empty(),
        })
        .collect()
}

/// One entry for each thing and reason, which names its first file and counts the others.
fn merge_not_checked(entries: &BTreeSet<NotChecked>) -> Vec<NotChecked> {
    let mut paths_of: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for entry in entries {
        let key = (entry.id, &entry.what, &entry.why, entry.accepted);
        let path = entry.path.iter().map(|path| path.display().to_string());
        paths_of.entry(key).or_default().extend(path);
    }
    let merged =
        |((id, what, why, accepted), paths): ((_, &String, &String, _), BTreeSet<_>)| NotChecked {
            id,
            what: match paths.is_empty() {
                true => what.clone(),
                false => format!("{what} ({})", list(paths, 1)),
            },
            why: why.clone(),
            accepted,
            path: None,
        };
    paths_of.into_iter().map(merged).collect()
}
