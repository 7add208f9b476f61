//! One verdict on a config that several dialects fit.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ConfigFile;
use crate::finding::{Occurrence, Report, Severity, declare_rule, list};
use crate::model::dialect::Dialect;

declare_rule! {
    /// ## What it does
    /// Reports a config that TensileLite 5 rejects and an older dialect accepts, when
    /// nothing says which of them it is for. That is so when it lies in no checkout and states no
    /// `MinimumRequiredVersion`.
    ///
    /// ## Why it matters
    /// The config works or fails depending on who runs it. Such findings are never fixed
    /// automatically, since an older generator may need what a newer one refuses.
    ///
    /// ## How to fix
    /// State `MinimumRequiredVersion` under `GlobalParameters`, or pass `--dialect` or `--tensile`.
    DEPENDS_ON_DIALECT = "config/depends-on-dialect", Warning
}

/// Keeps what every dialect finds. `verdicts` has one report for each candidate, oldest first.
pub(super) fn reconcile(file: &ConfigFile<'_>, mut verdicts: Vec<Report>) -> Report {
    let mut newest = verdicts.pop().unwrap_or_default();
    let place = |occurrence: &Occurrence| (occurrence.rule.id, occurrence.span);
    let mut disputed = Vec::new();
    for older in &verdicts {
        let found: FxHashMap<_, _> = older
            .occurrences
            .iter()
            .map(|occurrence| (place(occurrence), occurrence))
            .collect();
        disputed.extend(newest.occurrences.extract_if(.., |occurrence| {
            let Some(other) = found.get(&place(occurrence)) else {
                return true;
            };
            occurrence.severity = occurrence.severity.min(other.severity);
            if occurrence.fix != other.fix {
                occurrence.fix = Default::default();
            }
            false
        }));
    }

    let is_version_5 = file
        .choice
        .candidates
        .last()
        .is_some_and(|tables| tables.dialect == Dialect::Lite);
    disputed.retain(|occurrence| is_version_5 && occurrence.severity == Severity::Error);
    disputed.sort_by_key(|occurrence| occurrence.span);
    if let Some(first) = disputed.first() {
        let subjects: BTreeSet<_> = disputed
            .iter()
            .map(|occurrence| format!("`{}`", occurrence.subject))
            .collect();
        let message = format!(
            "TensileLite 5 rejects {}, which an older dialect accepts",
            list(subjects, 12)
        );
        let help = "pass `--dialect tensilelite` to see each error, or `--dialect tensile` or `--dialect tensilelite-2024` \
                    if the config is for one of those; a MinimumRequiredVersion in the file says it once for all";
        let warning = DEPENDS_ON_DIALECT
            .at(file.path, first.span.unwrap_or_default(), message)
            .help(help);
        newest.add(warning);
    }
    newest
}
