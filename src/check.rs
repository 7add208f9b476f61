//! Schedules the work, runs the rules, and turns their occurrences into an outcome.

mod arch;
mod built;
mod code;
mod combine;
mod conclude;
mod config;
mod context;
mod custom_kernel;
#[cfg(target_os = "linux")]
pub(crate) mod emulate;
pub(crate) mod fix;
mod header;
mod host_library;
mod inputs;
mod install;
mod judged;
mod locate;
mod logic;
mod manifest;
mod ninja;
mod previous;
pub(crate) mod progress;
mod rebuild;
pub(crate) mod run;
mod tables;
mod targets;
pub(crate) mod waive;
mod workload;

pub(crate) use combine::combine;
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
        config::check,
        arch::check,
        header::check,
        built::check,
        previous::check,
        workload::check,
        manifest::check,
        host_library::check,
        install::check,
        ninja::check,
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
