//! Takes out the occurrences that are accepted, and finds the entries that accept nothing.

pub(crate) mod baseline;
mod config;
mod coverage;
mod damaged;
mod ends;
mod known_bugs;
mod select;

use super::Context;
use super::conclude::group;
use crate::finding::{Occurrence, Report};
use coverage::Coverage;
use select::{is_on, select};

/// Drops what is off or not owned, sets the configured severities, and waives. With `find_stale`,
/// for a run of all the checks, the entries that waived nothing are reported.
pub(crate) fn sift(context: &Context<'_>, mut report: Report, find_stale: bool) -> Report {
    let coverage = Coverage::new(context, &report);
    select(context, &mut report);
    ends::move_to_waived_end(context, &mut report.occurrences);
    let coverage = find_stale.then_some(&coverage);
    let (mut waived, mut stale) = (Vec::new(), Vec::new());
    for waive in [config::waive, known_bugs::waive, baseline::waive] {
        let sifted = waive(context, &mut report.occurrences, coverage);
        waived.extend(sifted.waived);
        stale.extend(sifted.stale);
        report.notes.extend(sifted.notes);
    }
    stale.retain_mut(|occurrence| is_on(context, occurrence));
    report.occurrences.append(&mut stale);
    let unjudged = waived
        .iter()
        .filter_map(|it| damaged::not_checked(context, it));
    report.not_checked.extend(unjudged);
    report.waived.extend(group(waived));
    report
}

/// What one baseline, list of waivers or list of known bugs did to the occurrences.
#[derive(Default)]
struct Sifted {
    waived: Vec<Occurrence>,
    stale: Vec<Occurrence>,
    /// Sentences for the summary.
    notes: Vec<String>,
}
