//! Schedules the work, runs the rules, and turns their occurrences into an outcome.

mod architectures;
mod build_order;
mod built;
mod conclude;
mod configs;
mod context;
pub(crate) mod fix;
mod headers;
mod inputs;
mod install;
mod kernels;
mod locate;
mod logic;
mod manifests;
pub(crate) mod progress;
pub(crate) mod run;
mod symbols;
mod tables;
mod targets;
pub(crate) mod waive;

pub(crate) use conclude::{conclude, present};
pub(crate) use context::Context;

use crate::finding::Report;

/// Runs every check on what the context holds.
pub(crate) fn everything(context: &Context<'_>) -> Report {
    #[rustfmt::skip]
    let checks: &[fn(&Context<'_>) -> Report] = &[
        inputs::check,
        tables::check,
        logic::check,
        configs::check,
        architectures::check,
        headers::check,
        built::check,
        manifests::check,
        symbols::check,
        install::check,
        build_order::check,
    ];
    let mut report = Report::default();
    for check in checks {
        let whole_run = context
            .workspace
            .roots
            .list
            .first()
            .map_or(std::path::Path::new("."), |root| &root.path);
        context::guarded(whole_run, &mut report, |report| {
            report.merge(check(context))
        });
    }
    report
}
