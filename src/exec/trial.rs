//! Tries one solution on its problems.

mod explore;
mod extremes;
mod failure;
mod result;

use std::cell::OnceCell;

use amdgpu::Machine;

pub(crate) use self::extremes::SizeLimit;
pub(crate) use self::failure::{Failure, FailureKind};
pub(crate) use self::result::{Accuracy, TrialResult};
use super::compare::Tolerance;
use super::execution::{BackEnd, Execution, Executor, Expectation, Site};
use super::image::Signature;
use super::plan::{Launch, Plan};
use super::problem::{Operands, Size};
use super::solution::{Case, Conventions, Grid, Kernels, Numbering, Output, Solution, Unsupported};

/// What is the same for every solution of a code object.
pub(crate) struct TrialSetup<'a> {
    /// The solutions' own code object, and then that of the helper kernels if it was loaded.
    pub(crate) site: Site<'a>,
    /// Why the helper kernels could not be loaded, if a solution needs them.
    pub(crate) missing_helpers: Option<Failure>,
    pub(crate) size: Option<Size>,
    pub(crate) seed: u64,
}

pub(crate) fn try_solution(
    solution: &Solution,
    setup: &TrialSetup<'_>,
    machine: &mut Machine,
) -> TrialResult {
    let mut trial = match Trial::new(solution, setup, machine) {
        Ok(trial) => trial,
        Err(failure) => return failure.into(),
    };
    if let Err(failure) = trial.all_cases() {
        trial.result.add(failure.into());
    }
    trial.result.unexercised.extend(solution.unexercised());
    TrialResult {
        instructions: trial.executor.instructions(),
        reached: trial.executor.reached(),
        ..trial.result
    }
}

struct Trial<'a> {
    solution: &'a Solution,
    setup: &'a TrialSetup<'a>,
    executor: Executor<'a>,
    signature: Signature,
    result: TrialResult,
}

impl<'a> Trial<'a> {
    fn new(
        solution: &'a Solution,
        setup: &'a TrialSetup<'a>,
        machine: &'a mut Machine,
    ) -> Result<Self, Failure> {
        if let Some(failure) = (setup.missing_helpers.as_ref()).filter(|_| solution.needs_helpers())
        {
            return Err(failure.clone());
        }
        Ok(Self {
            solution,
            setup,
            executor: Executor::new(&setup.site, machine),
            signature: setup.site.images[Launch::OWN_CODE].signature(solution.kernel())?,
            result: TrialResult::default(),
        })
    }

    /// The small problems stop at the first whose result is wrong, or on which a kernel does not finish.
    fn all_cases(&mut self) -> Result<(), Failure> {
        let TrialSetup { size, seed, .. } = *self.setup;
        let back_end = self.setup.site.back_end();
        let cases = self.solution.cases(size, seed)?;
        let interprets_own_sizes = size.is_none() && back_end == BackEnd::Interpreter;
        if interprets_own_sizes {
            cases.iter().try_for_each(Case::check_effort)?;
        }
        let (grid, mut first) = match self.solution.grids() {
            &[grid] => (grid, None),
            grids => {
                let (grid, mut execution) = self.settle(grids)?;
                self.result.launched = execution.launched;
                self.result.settled_grid = is_right(&execution).then_some(grid);
                if back_end == BackEnd::Gpu && !is_right(&execution) {
                    // The wrong shape reads out of bounds, which a GPU must be spared.
                    let context = "the interpreter could not settle the grid's shape: ";
                    for failure in &mut execution.failures {
                        failure.reason.insert_str(0, context);
                    }
                    self.result.add(execution);
                    return Ok(());
                }
                (grid, interprets_own_sizes.then_some(execution))
            }
        };
        for case in &cases {
            let execution = match first.take() {
                Some(execution) => execution,
                None if case.is_excerpt() => self.judge_excerpt(case, grid)?,
                None => self.judge(case, grid, back_end),
            };
            if !self.result.add(execution) {
                break;
            }
        }
        if interprets_own_sizes && self.result.launched {
            self.explore(grid, self.executor.instructions())?;
            self.try_extremes(grid);
        }
        Ok(())
    }

    /// The grid with which the kernel does best on several tiles and batches, and how it does.
    fn settle(&mut self, grids: &[Grid]) -> Result<(Grid, Execution), Failure> {
        let case = &self.solution.cases(None, self.setup.seed)?[0];
        let mut best = (grids[0], self.judge(case, grids[0], BackEnd::Interpreter));
        for &grid in &grids[1..] {
            if is_refuted(&best.1) {
                let execution = self.judge(case, grid, BackEnd::Interpreter);
                if !is_refuted(&execution) {
                    best = (grid, execution);
                }
            }
        }
        Ok(best)
    }

    /// Runs an excerpt, and compares its outputs with those that the kernel gives for the same tiles as
    /// a small problem. `None` if it does not finish that one.
    fn judge_against_itself(&mut self, case: &Case, grid: Grid) -> Option<Execution> {
        let (numbering, back_end) = (Numbering::Original, BackEnd::Interpreter);
        let conventions = Conventions { grid, numbering };
        let small = self.launch_and_compare(&case.compact(), conventions, back_end, None);
        let own = small.ok()?.buffers?;
        let execution = self.launch_and_compare(case, conventions, back_end, Some(&own));
        Some(execution.unwrap_or_else(Execution::from).on_problem(case))
    }

    /// Runs one case and compares its outputs. No catalog says how its activations are numbered, so
    /// a wrong result gets a second try where that matters.
    fn judge(&mut self, case: &Case, grid: Grid, back_end: BackEnd) -> Execution {
        let mut attempt = |numbering| {
            (self.launch_and_compare(case, Conventions { grid, numbering }, back_end, None))
                .unwrap_or_else(Execution::from)
        };
        let mut execution = attempt(Numbering::Original);
        if Accuracy::of(&execution) == Some(Accuracy::Wrong) && case.depends_on_numbering() {
            let second = attempt(Numbering::WithReluDerivative);
            if is_right(&second) {
                execution = second;
            }
        }
        execution.on_problem(case)
    }

    /// The outputs must be those in the `earlier` buffers, or else the reference's.
    fn launch_and_compare(
        &mut self,
        case: &Case,
        conventions: Conventions,
        back_end: BackEnd,
        earlier: Option<&[Vec<u8>]>,
    ) -> Result<Execution, Failure> {
        let site = &self.setup.site;
        let inputs = case.inputs(self.setup.seed);
        let kernels = Kernels {
            signature: &self.signature,
            helpers: site.images.get(Launch::HELPER_CODE).copied(),
        };
        let (plan, outputs) = self.solution.plan(case, &inputs, conventions, &kernels)?;
        let launches = plan.launches.iter();
        (self.result.kernels).extend(launches.map(|it| (it.code, it.kernel.clone())));
        let references = OnceCell::new();
        let expectations = || {
            if let Some(earlier) = earlier {
                return Ok(as_before(earlier, &plan, &outputs));
            }
            let computed: Result<Vec<Operands>, _> = (case.executed().iter().zip(&inputs))
                .map(|(problem, inputs)| site.hardware.reference(problem, inputs))
                .collect();
            let computed =
                computed.map_err(|why| Unsupported(format!("the GPU reference failed: {why}")))?;
            let references = references.get_or_init(|| computed);
            let expectations = outputs.iter().map(|output| Expectation {
                buffer: output.buffer,
                layout: output.layout,
                bytes: &references[output.problem][output.operand],
                tolerance: output.tolerance,
            });
            Ok(expectations.collect())
        };
        let budget = self.solution.wave_budget(case);
        Ok((self.executor).check(&plan, back_end, budget, expectations))
    }
}

/// What the `earlier` buffers hold. The parts of a split sum count too, since a broken helper kernel
/// would hide what the solution's own does.
fn as_before<'a>(earlier: &'a [Vec<u8>], plan: &Plan, outputs: &[Output]) -> Vec<Expectation<'a>> {
    let parts = (plan.partial_sums).map(|(buffer, layout)| (buffer, layout, Tolerance::None));
    let outputs = (outputs.iter()).map(|it| (it.buffer, it.layout, it.tolerance));
    let expectation = |(buffer, layout, tolerance)| Expectation {
        buffer,
        layout,
        bytes: &earlier[buffer],
        tolerance,
    };
    parts.into_iter().chain(outputs).map(expectation).collect()
}

fn is_right(execution: &Execution) -> bool {
    Accuracy::of(execution).is_some_and(|it| it < Accuracy::Wrong)
}

/// Whether the result is wrong, or a kernel was stopped for a fault of its own.
fn is_refuted(execution: &Execution) -> bool {
    let last = execution.failures.last().map(|failure| failure.kind);
    !is_right(execution) && last != Some(FailureKind::Unsupported)
}
