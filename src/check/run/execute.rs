//! Tries each of a batch's entries on each variant of its code.

use amdgpu::{Machine, Simd};
use rayon::prelude::*;

use super::batch::Batch;
use super::code::{self, Pairing};
use super::entry::Entry;
use super::{Request, flaws};
use crate::check::Context;
use crate::exec::ext_op;
use crate::exec::hardware::Runner;
use crate::exec::plan::Launch;
use crate::exec::solution::{Solution, Unsupported};
use crate::exec::trial::{self, Failure, TrialResult, TrialSetup};
use crate::finding::{Backend, Report};
use crate::model::catalog::ListedExtOp;
use crate::model::library::LibraryFile;

/// An entry, ready to be launched.
enum Launchable<'l> {
    Solution(Box<Solution>),
    ExtOp(ListedExtOp<'l>),
}

type Parsed<'l> = Result<Launchable<'l>, Unsupported>;

/// What came of one entry on one variant of its code.
pub(super) struct Attempt<'l> {
    pub(super) outcome: TrialResult,
    pub(super) backend: Backend,
    pub(super) xnack: Option<bool>,
    pub(super) code: Option<&'l LibraryFile>,
    /// `None` too if the solution needs none.
    pub(super) helpers: Option<&'l LibraryFile>,
}

/// At least one attempt for each of the batch's entries.
pub(super) fn try_batch<'l>(
    context: &Context<'_>,
    batch: &Batch<'l>,
    request: &Request,
    in_parallel: bool,
    report: &mut Report,
) -> Vec<Vec<Attempt<'l>>> {
    let untried = |failure: Failure| {
        vec![Attempt {
            outcome: failure.into(),
            backend: backend_of(batch.runner),
            xnack: None,
            code: batch.code.files.first().copied(),
            helpers: None,
        }]
    };
    let entries = match parse_entries(context, batch) {
        Ok(entries) if entries.iter().any(Result::is_ok) => entries,
        Ok(entries) => {
            context.progress.advance(batch.cost());
            let refusals = entries.into_iter().filter_map(Result::err);
            return refusals.map(|it| untried(it.into())).collect();
        }
        Err(failure) => {
            context.progress.advance(batch.cost());
            return Vec::from_iter(batch.entries.iter().map(|_| untried(failure.clone())));
        }
    };
    let own = code::load(context, batch, batch.code, None);
    let explores = batch.runner.is_none() && request.size.is_none();
    let wants_helpers = |it: &Parsed<'_>| {
        needs_helpers(it)
            || explores && matches!(it, Ok(Launchable::Solution(it)) if it.may_be_given_split())
    };
    let helpers = match entries.iter().any(wants_helpers) {
        true => code::load(context, batch, batch.helpers, Some(&request.helpers)),
        false => Vec::new(),
    };
    context.progress.advance(batch.loading_cost());
    let trials = Trials {
        context,
        batch,
        request,
        entries: &entries,
        in_parallel,
    };
    let mut attempts = Vec::from_iter(entries.iter().map(|_| Vec::new()));
    for pairing in code::pair(batch, [&own, &helpers], &request.hardware, report) {
        trials.add_attempts(&pairing, &mut attempts, report);
    }
    attempts
}

/// An error is a failure that stops all of them.
fn parse_entries<'l>(context: &Context<'_>, batch: &Batch<'l>) -> Result<Vec<Parsed<'l>>, Failure> {
    let (catalog, processor) = (batch.catalog, batch.processor());
    if let Some(refusal) = &batch.refusal {
        return Err(Failure::cannot_launch(refusal.clone()));
    }
    if batch.runner.is_none() {
        code::instruction_set(processor)?;
    }
    let bytes = (context.workspace.catalog_bytes(&catalog.path))
        .map_err(|error| Failure::unreadable(&catalog.name, &error))?;
    let parse = |entry: &Entry<'l>| match *entry {
        Entry::Solution(listed) => {
            let map = bytes.get(listed.raw.clone()).unwrap_or_default();
            Ok(Launchable::Solution(
                Solution::parse(map, processor)?.into(),
            ))
        }
        Entry::ExtOp(listed) => Ok(Launchable::ExtOp(listed)),
    };
    Ok(batch.entries.iter().map(parse).collect())
}

fn needs_helpers(parsed: &Parsed<'_>) -> bool {
    matches!(parsed, Ok(Launchable::Solution(solution)) if solution.needs_helpers())
}

fn backend_of(runner: Option<&Runner>) -> Backend {
    runner.map_or(Backend::Cpu, |_| Backend::Hip)
}

struct Trials<'a, 'l> {
    context: &'a Context<'a>,
    batch: &'a Batch<'l>,
    request: &'a Request,
    entries: &'a [Parsed<'l>],
    in_parallel: bool,
}

impl<'l> Trials<'_, 'l> {
    fn add_attempts(
        &self,
        pairing: &Pairing<'_, 'l>,
        attempts: &mut [Vec<Attempt<'l>>],
        report: &mut Report,
    ) {
        let uses_helpers = |index: usize| needs_helpers(&self.entries[index]);
        let due = (0..attempts.len()).filter(|&index| !pairing.repeats_own || uses_helpers(index));
        let due = Vec::from_iter(due);
        // The bar has room for one attempt at each entry.
        let is_first = attempts.iter().all(Vec::is_empty);
        let outcomes = pairing.with_site(self.batch, &self.request.hardware, |site| {
            let setup = TrialSetup {
                site,
                missing_helpers: pairing.missing_helpers(),
                size: self.request.size,
                seed: self.request.seed,
            };
            let outcomes = self.try_each(&due, &setup, is_first);
            let code = (pairing, &setup.site);
            flaws::check(
                self.context,
                self.batch.processor(),
                code,
                &outcomes,
                report,
            );
            outcomes
        });
        let outcomes = outcomes.unwrap_or_else(|failure| {
            due.iter().for_each(|&index| self.advance(index, is_first));
            due.iter().map(|_| failure.clone().into()).collect()
        });
        for (index, outcome) in due.into_iter().zip(outcomes) {
            let helpers = pairing.helpers.filter(|_| uses_helpers(index));
            attempts[index].push(Attempt {
                outcome,
                backend: backend_of(pairing.runner),
                xnack: pairing.own.xnack.or_else(|| helpers?.xnack),
                code: pairing.own.file,
                helpers: helpers.and_then(|it| it.file),
            });
        }
    }

    fn advance(&self, index: usize, is_first: bool) {
        if is_first {
            (self.context.progress).advance(self.batch.entries[index].cost());
        }
    }

    fn try_each(&self, due: &[usize], setup: &TrialSetup<'_>, is_first: bool) -> Vec<TrialResult> {
        let new_machine = || Machine::new(Simd::detect());
        let try_one = |machine: &mut Machine, &index: &usize| {
            let outcome = self.try_one(&self.entries[index], setup, machine);
            self.advance(index, is_first);
            outcome
        };
        if self.in_parallel {
            return due.par_iter().map_init(new_machine, try_one).collect();
        }
        let mut machine = new_machine();
        due.iter().map(|it| try_one(&mut machine, it)).collect()
    }

    fn try_one(
        &self,
        parsed: &Parsed<'_>,
        setup: &TrialSetup<'_>,
        machine: &mut Machine,
    ) -> TrialResult {
        let is_absent = |solution: &Solution| {
            setup.site.images[Launch::OWN_CODE]
                .object
                .kernel(solution.kernel())
                .is_none()
        };
        let refusal = match parsed {
            Ok(Launchable::Solution(solution))
                if self.batch.has_other_code && is_absent(solution) =>
            {
                Unsupported::not_implemented("looking for a kernel in several code objects")
            }
            Ok(Launchable::Solution(solution)) => {
                return trial::try_solution(solution, setup, machine);
            }
            &Ok(Launchable::ExtOp(listed)) => {
                return ext_op::try_kernel(listed, &setup.site, setup.seed, machine);
            }
            Err(refusal) => refusal.clone(),
        };
        Failure::from(refusal).into()
    }
}
