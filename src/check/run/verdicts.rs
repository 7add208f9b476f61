//! From the attempts at a batch's entries to runs, occurrences and notes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::batch::Batch;
use super::entry::Entry;
use super::execute::Attempt;
use super::{Origin, Request};
use crate::exec::solution::Grid;
use crate::exec::trial::{Accuracy, Failure, FailureKind, TrialResult};
use crate::finding::{Report, Rule, Run, Verdict, shell_word};
use crate::model::target::TargetId;
use crate::rules::run as rules;

/// An entry has one run, which is as bad as the worst of its `xnack` variants.
pub(super) fn record(
    batch: &Batch<'_>,
    entry: Entry<'_>,
    attempts: &[Attempt<'_>],
    origin: &Origin<'_>,
    request: &Request,
    report: &mut Report,
) -> Run {
    let failures = distinct_failures(attempts);
    let verdicts =
        Vec::from_iter((failures.iter()).map(|(failure, attempt)| {
            record_failure(batch, entry, failure, attempt, request, report)
        }));
    record_size_limits(batch, entry, attempts, request, report);
    record_split_failure(batch, entry, attempts, request, report);
    let outcomes = || attempts.iter().map(|attempt| &attempt.outcome);
    outcomes().for_each(|outcome| note_coverage(batch, outcome, report));
    let files = attempts
        .iter()
        .flat_map(|it| [it.code, it.helpers])
        .flatten();
    let worst = outcomes().try_fold(Accuracy::Exact, |worst, it| Some(worst.max(it.result?)));
    Run {
        tried: entry.tried(),
        product: origin.product,
        target: batch.processor().to_owned(),
        kernel: entry.kernel().to_owned(),
        library: origin.shown.clone(),
        catalog: origin.name(batch.catalog),
        code_objects: BTreeSet::from_iter(files.map(|file| origin.name(file))),
        backend: attempts[0].backend,
        executed: outcomes().all(|it| it.launched) && !verdicts.contains(&Verdict::Unsupported),
        verdict: verdicts.first().copied().unwrap_or(Verdict::Exact),
        result: worst.map(|accuracy| match accuracy {
            Accuracy::Exact => Verdict::Exact,
            Accuracy::Close => Verdict::Close,
            Accuracy::Wrong => Verdict::Wrong,
        }),
        reason: failures.into_iter().next().map(|(it, _)| it.reason),
        instructions: outcomes().map(|it| it.instructions).sum(),
        blocks: outcomes().map(|it| u64::from(it.reached.blocks)).sum(),
        blocks_executed: outcomes().map(|it| u64::from(it.reached.entered)).sum(),
    }
}

/// The first failure of each kind, the gravest first. One that spares a variant names its own.
fn distinct_failures<'a, 'l>(attempts: &'a [Attempt<'l>]) -> Vec<(Failure, &'a Attempt<'l>)> {
    let mut failures = Vec::new();
    for attempt in attempts {
        for failure in &attempt.outcome.failures {
            let has_it =
                |it: &Attempt<'_>| it.outcome.failures.iter().any(|it| it.kind == failure.kind);
            let context = match attempt.xnack.filter(|_| !attempts.iter().all(has_it)) {
                Some(true) => "with xnack+, ",
                Some(false) => "with xnack-, ",
                None => "",
            };
            failures.push((failure.clone().after(context), attempt));
        }
    }
    failures.sort_by_key(|(failure, _)| Reverse(failure.kind));
    failures.dedup_by_key(|(failure, _)| failure.kind);
    failures
}

fn note_coverage(batch: &Batch<'_>, outcome: &TrialResult, report: &mut Report) {
    for &gap in &outcome.unexercised {
        report.note(format!("not exercised: {gap}"));
    }
    if let Some(grid) = outcome.settled_grid {
        let shape = if grid == Grid::Flat {
            "flat"
        } else {
            "three-dimensional"
        };
        report.note(format!(
            "{} kernels matched with a {shape} grid",
            batch.processor()
        ));
    }
}

fn record_failure(
    batch: &Batch<'_>,
    entry: Entry<'_>,
    failure: &Failure,
    attempt: &Attempt<'_>,
    request: &Request,
    report: &mut Report,
) -> Verdict {
    let (processor, path) = (batch.processor(), &batch.catalog.path);
    let kernel = entry.kernel();
    let (kind, name, subject) = match entry {
        Entry::Solution(it) => (
            "solutions",
            format!("solution {}", it.index),
            kernel.to_owned(),
        ),
        // One catalog lists the same names for every GPU.
        Entry::ExtOp(_) => (
            "ExtOp kernels",
            format!("`{kernel}`"),
            format!("{kernel} for {processor}"),
        ),
    };
    let Some((verdict, rule)) = judgement(failure.kind) else {
        let what = format!("{kind} for {processor}");
        report.skip(&rules::FAMILY, path, what, &failure.reason);
        return Verdict::Unsupported;
    };
    let message = format!("{name} for {processor}: {}", failure.reason);
    let mut occurrence = (rule.in_file(path, message))
        .subject(subject)
        .cause(processor)
        .help(format!(
            "repeat it with: {}",
            command(request, batch, entry, attempt)
        ));
    if let Some(code) = attempt.code {
        occurrence = occurrence.related(&code.path, None, format!("the code of {kernel}"));
    }
    report.add(occurrence);
    verdict
}

/// Variants of the code share their limits, so each way to grow is reported once. One flaw of the
/// generator shows in hundreds of catalogs, so the finding is their master's. Ways to grow that
/// fail past the same round limit have one cause, and need all of their predicates.
fn record_size_limits(
    batch: &Batch<'_>,
    entry: Entry<'_>,
    attempts: &[Attempt<'_>],
    request: &Request,
    report: &mut Report,
) {
    let Entry::Solution(solution) = entry else {
        return;
    };
    let (catalog, master) = (
        &batch.catalog.path,
        &batch.master.unwrap_or(batch.catalog).path,
    );
    let (processor, mut seen) = (batch.processor(), BTreeSet::new());
    for attempt in attempts {
        let limits = attempt.outcome.size_limits.iter();
        for limit in limits.filter(|it| seen.insert(it.growth.name())) {
            let (name, index) = (limit.growth.name(), solution.index);
            let past = (limit.landmark.as_ref()).map_or(String::new(), |it| format!(", past {it}"));
            let message = format!(
                "solution {index} for {processor} fails from {name} = {}{past}: {}",
                limit.growth.of(&limit.least),
                limit.reason
            );
            let alike = (attempt.outcome.size_limits.iter())
                .filter(|it| it.cause() == limit.cause())
                .map(|it| it.predicate.as_str());
            let mut occurrence = (rules::SIZE_LIMIT.in_file(master, message))
                .subject(format!("{} at a large {name}", solution.kernel))
                .cause(format!("{processor} {}", limit.cause()))
                .help(format!(
                    "exclude it by the predicate {}; repeat it with: {}",
                    Vec::from_iter(alike).join(", and by "),
                    command(request, batch, entry, attempt)
                ));
            if catalog != master {
                occurrence = occurrence.related(catalog, None, format!("lists solution {index}"));
            }
            report.add(occurrence);
        }
    }
}

/// Of the first variant that has one, unless the solution's own split fails in the same way.
fn record_split_failure(
    batch: &Batch<'_>,
    entry: Entry<'_>,
    attempts: &[Attempt<'_>],
    request: &Request,
    report: &mut Report,
) {
    let found = attempts.iter().find_map(|attempt| {
        let failure = attempt.outcome.split_failure.as_ref()?;
        let is_new = (attempt.outcome.failures.iter()).all(|it| it.kind != failure.kind);
        is_new.then_some((attempt, failure))
    });
    let (Entry::Solution(solution), Some((attempt, failure))) = (entry, found) else {
        return;
    };
    let (index, processor) = (solution.index, batch.processor());
    let message = format!("solution {index} for {processor}: {}", failure.reason);
    let repeat = command(request, batch, entry, attempt);
    report.add(
        (rules::SPLIT_OVERRIDE.in_file(&batch.catalog.path, message))
            .subject(entry.kernel())
            .cause(processor)
            .help(format!(
                "build it with `SupportUserGSU: false`; repeat it with: {repeat}"
            )),
    );
}

/// The verdict and the rule of a failure. `None` if it is no fault of the kernel's.
pub(crate) fn judgement(kind: FailureKind) -> Option<(Verdict, &'static Rule)> {
    Some(match kind {
        FailureKind::Unsupported => return None,
        FailureKind::Close => (Verdict::Close, &rules::INEXACT_RESULT),
        FailureKind::Wrong => (Verdict::Wrong, &rules::WRONG_RESULT),
        FailureKind::LeftoverState => (Verdict::Fault, &rules::LEFTOVER_STATE),
        FailureKind::OutputRace => (Verdict::Fault, &rules::OUTPUT_RACE),
        FailureKind::LdsRace => (Verdict::Fault, &rules::LDS_RACE),
        FailureKind::MissingWait => (Verdict::Fault, &rules::MISSING_WAIT),
        FailureKind::StrayAccess => (Verdict::Fault, &rules::STRAY_ACCESS),
        FailureKind::Runaway => (Verdict::Fault, &rules::RUNAWAY_KERNEL),
        FailureKind::IllegalInstruction => (Verdict::Fault, &rules::ILLEGAL_INSTRUCTION),
        FailureKind::DeviceFault => (Verdict::Fault, &rules::DEVICE_FAULT),
        FailureKind::Refused => (Verdict::Fault, &rules::REFUSED_BY_DRIVER),
        FailureKind::CannotLaunch => (Verdict::Fault, &rules::CANNOT_LAUNCH),
    })
}

fn command(
    request: &Request,
    batch: &Batch<'_>,
    entry: Entry<'_>,
    attempt: &Attempt<'_>,
) -> String {
    let library = shell_word(&request.library);
    let which = match entry {
        Entry::Solution(solution) => format!("--solution {}", solution.index),
        Entry::ExtOp(_) => format!("--ext-op {}", shell_word(entry.kernel())),
    };
    let target = TargetId {
        xnack: attempt.xnack.filter(|&it| batch.gpu.takes(Some(it))),
        ..TargetId::bare(batch.processor())
    };
    let (seed, backend) = (request.seed, attempt.backend.name());
    let size = request
        .size
        .map(|size| format!(" --size {size}"))
        .unwrap_or_default();
    format!(
        "tl-lint run {library} --gpu-targets {target} {which} --seed {seed}{size} --backend {backend}"
    )
}
