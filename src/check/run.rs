//! Executes the chosen solutions of a library, and turns their verdicts into occurrences.

mod batch;
mod driver;
mod verdicts;

use rayon::prelude::*;

use self::batch::Batch;
pub(crate) use self::batch::Choice;
pub(crate) use self::driver::runner_for;
use super::Context;
use super::progress::Silent;
use crate::exec::amdgpu::{Image, Isa, Machine, Simd};
use crate::exec::hardware::{Hardware, Runner, Usage};
use crate::exec::problem::Size;
use crate::exec::solution::{Solution, Unsupported};
use crate::exec::trial::{self, Failure, Outcome, Setting};
use crate::finding::{Backend, Report, Run};
use crate::formats::binary::BinaryError;
use crate::model::library::Resolution;
use crate::model::target::TargetId;

pub(crate) struct Request {
    pub(crate) choice: Choice,
    pub(crate) size: Option<Size>,
    pub(crate) seed: u64,
    pub(crate) hardware: Hardware,
    /// The library as the user named it, for the command that repeats a finding.
    pub(crate) library: String,
}

/// Gives the runs sorted by target and solution.
pub(crate) fn check(
    context: &Context<'_>,
    resolutions: &[Resolution<'_>],
    request: &Request,
    report: &mut Report,
) -> Vec<Run> {
    driver::check(context, resolutions, request, report);
    let batches: Vec<_> = (resolutions.iter())
        .flat_map(|resolution| batch::choose(context, resolution, request, report))
        .collect();
    let progress = context.progress;
    progress.begin("Running", batches.iter().map(Batch::cost).sum());
    let quiet = Context {
        progress: &Silent,
        ..*context
    };
    // Small batches are mostly unpacking, and run side by side. Large ones take turns, with every
    // thread on their solutions, so that memory holds one large code object at a time.
    let enough = 8 * rayon::current_num_threads();
    let (large, small): (Vec<_>, Vec<_>) = batches
        .iter()
        .partition(|batch| batch.solutions.len() >= enough);
    let mut runs = Vec::new();
    for jobs in large.chunks(1).chain([&small[..]]) {
        let done = quiet.each("", jobs, report, |batch, report| {
            let mut runner = batch.runner;
            let outcomes = try_batch(context, batch, request, &mut runner, jobs.len() == 1);
            let backend = runner.map_or(Backend::Cpu, |_| Backend::Hip);
            verdicts::record(batch, outcomes, request, backend, report)
        });
        runs.extend(done.into_iter().flatten().flatten());
    }
    driver::note_places(resolutions, request, &runs, report);
    runs.sort_by(|a, b| (&a.target, a.solution).cmp(&(&b.target, b.solution)));
    runs
}

/// An outcome for each of the batch's solutions. Clears `runner` if the code does not suit it.
fn try_batch(
    context: &Context<'_>,
    batch: &Batch<'_>,
    request: &Request,
    runner: &mut Option<&Runner>,
    in_parallel: bool,
) -> Vec<Outcome> {
    let all_fail = |failure: Failure| {
        context.progress.advance(batch.cost());
        batch
            .solutions
            .iter()
            .map(|_| failure.clone().into())
            .collect()
    };
    let processor = batch.processor;
    let isa = Isa::of(processor)
        .ok_or_else(|| Unsupported(format!("the interpreter does not know {processor}")));
    if let (Err(unknown), None) = (&isa, &runner) {
        return all_fail(unknown.clone().into());
    }
    let solutions = match parse_solutions(context, batch) {
        Ok(solutions) => solutions,
        Err(failure) => return all_fail(failure),
    };
    if let Some(refusals) = solutions
        .iter()
        .map(|solution| solution.as_ref().err())
        .collect::<Option<Vec<_>>>()
    {
        context.progress.advance(batch.cost());
        return refusals
            .into_iter()
            .map(|refusal| Failure::from(refusal.clone()).into())
            .collect();
    }
    let Some(code) = batch.code else {
        return all_fail(Failure::cannot_launch(format!(
            "`{}` is missing",
            batch.code_name
        )));
    };
    let target = runner.map_or_else(|| TargetId::bare(processor), |runner| runner.target.clone());
    let (bytes, object) = match context.workspace.load_image(&code.path, &target) {
        Ok(Some(image)) => image,
        Ok(None) => {
            return all_fail(Failure::cannot_launch(format!(
                "`{}` has no code for {processor}",
                code.name
            )));
        }
        Err(error) => return all_fail(unreadable(&code.name, &error)),
    };
    if runner.is_some_and(|runner| !runner.suits(&object)) {
        if request.hardware.for_kernels == Usage::Always {
            return all_fail(Unsupported(format!("its code is not built for {target}")).into());
        }
        *runner = None;
    }
    let module = runner.map(|runner| runner.gpu.module(&bytes));
    context.progress.advance(batch.loading_cost());
    let setting = Setting {
        image: &Image::new(&bytes, &object),
        isa,
        module: module.as_ref(),
        hardware: &request.hardware,
        size: request.size,
        seed: request.seed,
    };
    let new_machine = || Machine::new(Simd::detect());
    let try_one = |machine: &mut Machine, (parsed, listed): (Result<Solution, Unsupported>, _)| {
        let outcome = match parsed {
            Ok(solution) => trial::try_solution(&solution, &setting, machine),
            Err(refusal) => Failure::from(refusal).into(),
        };
        context.progress.advance(batch::solution_cost(listed));
        outcome
    };
    let listed = batch.solutions.clone();
    if in_parallel {
        solutions
            .into_par_iter()
            .zip(listed)
            .map_init(new_machine, try_one)
            .collect()
    } else {
        let mut machine = new_machine();
        solutions
            .into_iter()
            .zip(listed)
            .map(|pair| try_one(&mut machine, pair))
            .collect()
    }
}

fn parse_solutions(
    context: &Context<'_>,
    batch: &Batch<'_>,
) -> Result<Vec<Result<Solution, Unsupported>>, Failure> {
    let catalog = batch.catalog;
    let bytes = (context.workspace.catalog_bytes(&catalog.path))
        .map_err(|error| unreadable(&catalog.name, &error))?;
    let raw = batch
        .solutions
        .iter()
        .map(|solution| bytes.get(solution.raw.clone()));
    Ok(raw
        .map(|raw| Solution::parse(raw.unwrap_or_default(), batch.processor))
        .collect())
}

fn unreadable(name: &str, error: &BinaryError) -> Failure {
    let reason = format!("`{name}` {error}");
    match error {
        BinaryError::Unknown(_) => Unsupported(reason).into(),
        _ => Failure::cannot_launch(reason),
    }
}
