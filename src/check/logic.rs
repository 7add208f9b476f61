//! Logic files: each by itself, then each set as a whole.

mod file;
mod outsiders;
mod sets;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Context;
use crate::finding::Report;
use crate::input::kind::Kind;
use crate::model::layout;
use crate::model::product::Product;
use crate::model::target::TargetId;
use crate::rules::file::stray;
use file::{Outcome, Worker};
use outsiders::Outsiders;

/// By logic set, the targets that it is built for. None means all.
type Requests<'a> = BTreeMap<&'a Path, Vec<TargetId>>;

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    let is_leftover =
        |path: &Path| stray::is_leftover(layout::file_name(path)) && layout::is_in_logic_tree(path);
    for entry in context
        .owned(Kind::Other)
        .into_iter()
        .filter(|entry| is_leftover(&entry.path))
    {
        report.add(stray::stray(&entry.path));
    }

    let mut requests = Requests::new();
    for entry in context.inventory.of_kind(Kind::Logic) {
        let set = layout::set_of(&entry.path);
        requests
            .entry(set)
            .or_insert_with(|| context.build_targets(set, Product::of_path(set), &mut report));
    }
    let owned = context.owned(Kind::Logic);
    let judge_all = || {
        context.each_with(
            "logic",
            &owned,
            &mut report,
            |worker: &mut Worker, entry, report| {
                worker.judge(
                    context,
                    &entry.path,
                    &requests[layout::set_of(&entry.path)],
                    report,
                )
            },
        )
    };
    let (outcomes, outsiders) = rayon::join(judge_all, || Outsiders::beside(context, &owned));

    let mut architectures = BTreeMap::new();
    let mut summaries = Vec::new();
    for (entry, outcome) in owned.iter().zip(outcomes) {
        match outcome {
            Some(Outcome::Judged(summary)) => {
                architectures.insert(entry.path.as_path(), summary.header.served_names());
                summaries.push(*summary);
            }
            Some(Outcome::ForOtherTarget(names)) => drop(architectures.insert(&entry.path, names)),
            Some(Outcome::Unusable) | None => {}
        }
    }
    let used_kernels: BTreeSet<_> = summaries
        .iter()
        .flat_map(|summary| summary.custom_kernels.iter().cloned())
        .collect();
    sets::check_targets(context, &requests, &architectures, &mut report);
    sets::compare(context, &requests, summaries, &outsiders, &mut report);
    super::kernels::check(context, &used_kernels, &mut report);
    report
}
