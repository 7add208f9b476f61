//! What `tl-lint merge` says, and writes beside its conflict markers.

use super::printable::printable;
use crate::finding::{Finding, plural};
use crate::formats::conflict::{self, Conflict, NAMES, OURS};

const MOST_SHOWN: usize = 20;

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .map(|line| format!("{}\n", printable(&line)))
        .collect()
}

pub(crate) fn notes(path: &str, notes: &[String]) -> String {
    lines(
        notes
            .iter()
            .take(MOST_SHOWN)
            .map(|note| format!("{path}: note: {note}")),
    )
}

pub(crate) fn by_lines(path: &str, why: &str) -> String {
    lines([
        format!("{path}: {why}"),
        "  It was merged line by line, so check that each row still names its solution.".to_owned(),
    ])
}

pub(crate) fn not_merged(path: &str, why: &str) -> String {
    lines([format!("{path}: not merged, and left as ours: {why}")])
}

pub(crate) fn conflicts(path: &str, conflicts: &[Conflict]) -> String {
    let mut all = vec![format!(
        "{path}: {}; all else is merged",
        plural(conflicts.len(), "conflict")
    )];
    for conflict in conflicts.iter().take(MOST_SHOWN) {
        all.push(format!("  {}", conflict.subject));
        let versions = NAMES.iter().zip(&conflict.versions);
        all.extend(versions.map(|(name, told)| format!("    {:8}{told}", format!("{name}:"))));
        all.extend(
            conflict
                .detail
                .iter()
                .map(|it| format!("    from ours to theirs: {it}")),
        );
    }
    if let more @ 1.. = conflicts.len().saturating_sub(MOST_SHOWN) {
        all.push(format!(
            "  and {more} more, which the file's markers describe"
        ));
    }
    all.push("  Keep one side at each marker. `--fix --unsafe-fixes` then deletes any solution that lost.".to_owned());
    lines(all)
}

/// What follows a conflict's marker.
pub(crate) fn label(conflict: &Conflict, side: usize) -> String {
    let (name, subject) = (NAMES[side], &conflict.subject);
    printable(&format!("{name}: {subject}: {}", conflict.versions[side])).into_owned()
}

pub(crate) fn faults(path: &str, faults: &[Finding]) -> String {
    let mut all = vec![format!(
        "{path}: the two sides merge, but the result has a fault that neither has"
    )];
    for fault in faults.iter().take(MOST_SHOWN) {
        all.push(format!("  {}: {}", fault.rule.id, fault.message));
        all.extend(fault.help.iter().map(|help| format!("    help: {help}")));
    }
    all.push("  The file holds all of both sides, with markers where to mend it.".to_owned());
    lines(all)
}

/// A merged text with markers at the line of each fault, so that it is not committed unseen. Both
/// sides of them have that line.
pub(crate) fn with_faults(text: &str, faults: &[Finding]) -> String {
    let mut lines = Vec::from_iter(text.split('\n').map(str::to_owned));
    for (number, fault) in faults.iter().enumerate() {
        let at = fault.location.line().unwrap_or(1).min(lines.len());
        lines[at - 1] += &conflict::either(number, ["", ""]);
    }
    conflict::marked(&lines.join("\n"), &|number, side| match side {
        OURS => printable(&format!(
            "merged: {}: {}",
            faults[number].rule.id, faults[number].message
        ))
        .into_owned(),
        _ => "merged".to_owned(),
    })
}
