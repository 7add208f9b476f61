//! Tries one solution on its problems, and reaches a verdict.

use std::borrow::Cow;

use super::amdgpu::{Cause, Image, Isa, Machine, Stop};
use super::compare::{Difference, Mismatch, compare, sum_slices};
use super::gpu::{self, Module};
use super::hardware::Hardware;
use super::interpreter::Interpreter;
use super::plan::Pointer;
use super::problem::{Layout, Operands, Position, Size};

use super::solution::{Case, Grid, Launch, Output, Solution, Unsupported};
use crate::model::code_object::Argument;

/// Why a solution is not exact, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flaw {
    Close,
    Unsupported,
    Wrong,
    MissingWait,
    StrayAccess,
    Runaway,
    DeviceFault,
    Refused,
    CannotLaunch,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) flaw: Flaw,
    pub(crate) reason: String,
}

impl Failure {
    pub(crate) fn cannot_launch(reason: impl Into<String>) -> Self {
        Self {
            flaw: Flaw::CannotLaunch,
            reason: reason.into(),
        }
    }
}

impl From<Unsupported> for Failure {
    fn from(Unsupported(reason): Unsupported) -> Self {
        Self {
            flaw: Flaw::Unsupported,
            reason,
        }
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        let flaw = match stop.cause {
            Cause::Unsupported(_) => return Unsupported(stop.cause.to_string()).into(),
            Cause::StrayAccess { .. } | Cause::Unallocated { .. } => Flaw::StrayAccess,
            Cause::MissingWait { .. } => Flaw::MissingWait,
            Cause::Runaway(_) | Cause::LeftKernel => Flaw::Runaway,
            Cause::CannotLaunch(_) => Flaw::CannotLaunch,
        };
        Self {
            flaw,
            reason: stop.to_string(),
        }
    }
}

impl From<gpu::Error> for Failure {
    fn from(error: gpu::Error) -> Self {
        use gpu::Error::*;
        let flaw = match error {
            Unavailable(_) | Call { .. } | Compile(_) => Flaw::Unsupported,
            Refused(_) => Flaw::Refused,
            Faulted(_) | Died(_) => Flaw::DeviceFault,
            StrayWrite(_) => Flaw::StrayAccess,
            TimedOut(_) => Flaw::Runaway,
        };
        Self {
            flaw,
            reason: error.to_string(),
        }
    }
}

/// What is the same for every solution of a code object.
pub(crate) struct Setting<'a> {
    pub(crate) image: &'a Image<'a>,
    /// `Err` if the interpreter does not know the target.
    pub(crate) isa: Result<&'static Isa, Unsupported>,
    /// The code object on a GPU, if that is where the kernels run.
    pub(crate) module: Option<&'a Module<'a>>,
    pub(crate) hardware: &'a Hardware,
    pub(crate) size: Option<Size>,
    pub(crate) seed: u64,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    /// `None` if every result was exact.
    pub(crate) failure: Option<Failure>,
    /// Whether the kernel was started at all.
    pub(crate) launched: bool,
    pub(crate) instructions: u64,
    /// The grid that the kernel turned out to want, if that was in doubt.
    pub(crate) settled_grid: Option<Grid>,
    /// What the solution can do besides what it was tried on.
    pub(crate) unexercised: Vec<&'static str>,
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self {
            failure: Some(failure),
            launched: false,
            instructions: 0,
            settled_grid: None,
            unexercised: Vec::new(),
        }
    }
}

pub(crate) fn try_solution(
    solution: &Solution,
    setting: &Setting<'_>,
    machine: &mut Machine,
) -> Outcome {
    match Trial::new(solution, setting, machine) {
        Ok(mut trial) => Outcome {
            failure: trial.all_cases().err(),
            launched: trial.launched,
            instructions: trial.interpreter.map_or(0, |it| it.instructions),
            settled_grid: trial.settled_grid,
            unexercised: solution.unexercised(),
        },
        Err(failure) => failure.into(),
    }
}

struct Trial<'a> {
    solution: &'a Solution,
    setting: &'a Setting<'a>,
    /// A GPU may run what the interpreter cannot.
    interpreter: Result<Interpreter<'a>, Failure>,
    launched: bool,
    arguments: Vec<Argument>,
    argument_bytes: u32,
    settled_grid: Option<Grid>,
}

type Judgement = Result<(), Failure>;

fn flaw_of(judgement: &Judgement) -> Option<Flaw> {
    judgement.as_ref().err().map(|failure| failure.flaw)
}

impl<'a> Trial<'a> {
    fn new(
        solution: &'a Solution,
        setting: &'a Setting<'a>,
        machine: &'a mut Machine,
    ) -> Result<Self, Failure> {
        let (image, name) = (setting.image, solution.kernel());
        let program = (setting.isa.clone().map_err(Failure::from))
            .and_then(|isa| Ok(image.program(name, isa).map_err(Stop::from)?));
        let program = if setting.module.is_some() {
            program
        } else {
            Ok(program?)
        };
        let (arguments, argument_bytes) = image.signature(name).map_err(Stop::from)?;
        Ok(Self {
            solution,
            setting,
            interpreter: program.map(|program| Interpreter {
                machine,
                program,
                instructions: 0,
            }),
            launched: false,
            arguments,
            argument_bytes,
            settled_grid: None,
        })
    }

    /// Stops at the first problem that is worse than close.
    fn all_cases(&mut self) -> Judgement {
        let Setting { size, module, .. } = *self.setting;
        let cases = self.solution.cases(size)?;
        let (grid, mut first) = match self.solution.grids() {
            &[grid] => (grid, None),
            grids => {
                let (grid, judgement) = self.settle(grids)?;
                if module.is_some() && self.settled_grid.is_none() {
                    // The wrong shape reads out of bounds, which a GPU must be spared.
                    return judgement.map_err(|Failure { flaw, reason }| Failure {
                        flaw,
                        reason: format!(
                            "the interpreter could not settle the grid's shape: {reason}"
                        ),
                    });
                }
                (
                    grid,
                    (size.is_none() && module.is_none()).then_some(judgement),
                )
            }
        };
        let mut close = Ok(());
        for case in &cases {
            let judgement = first
                .take()
                .unwrap_or_else(|| self.judge(case, grid, module));
            match flaw_of(&judgement) {
                None | Some(Flaw::Close) => close = close.and(judgement),
                Some(_) => return judgement,
            }
        }
        close
    }

    /// The grid with which the kernel does best on several tiles and batches, and how it does.
    fn settle(&mut self, grids: &[Grid]) -> Result<(Grid, Judgement), Failure> {
        let case = &self.solution.cases(None)?[0];
        let mut best = (grids[0], self.judge(case, grids[0], None));
        for &grid in &grids[1..] {
            if flaw_of(&best.1) > Some(Flaw::Unsupported) {
                let judgement = self.judge(case, grid, None);
                if flaw_of(&judgement) <= Some(Flaw::Unsupported) {
                    best = (grid, judgement);
                }
            }
        }
        self.settled_grid = (flaw_of(&best.1) < Some(Flaw::Unsupported)).then_some(best.0);
        Ok(best)
    }

    /// Without a module, the interpreter runs the kernel.
    fn judge(&mut self, case: &Case, grid: Grid, module: Option<&Module<'_>>) -> Judgement {
        self.launch_and_compare(case, grid, module)
            .map_err(|failure| match failure.flaw {
                Flaw::Unsupported => failure,
                flaw => Failure {
                    flaw,
                    reason: format!("on {case}, {}", failure.reason),
                },
            })
    }

    fn launch_and_compare(
        &mut self,
        case: &Case,
        grid: Grid,
        module: Option<&Module<'_>>,
    ) -> Judgement {
        let inputs = Operands::seeded(&case.problem, self.setting.seed);
        let signature = (&self.arguments[..], self.argument_bytes);
        let launch = self.solution.launch(case, &inputs, grid, signature)?;
        let hardware = self.setting.hardware;
        let buffers = match (module, &mut self.interpreter) {
            (Some(module), _) => {
                let buffers = module.execute(&launch.plan, hardware.limit);
                self.launched |= !matches!(
                    buffers,
                    Err(gpu::Error::Refused(_) | gpu::Error::Unavailable(_))
                );
                buffers?
            }
            (None, Ok(interpreter)) => {
                self.launched = true;
                interpreter.execute(&launch.plan, wave_budget(&launch))?
            }
            (None, Err(failure)) => return Err(failure.clone()),
        };
        let expected = (hardware.reference(&launch.judged, &inputs))
            .map_err(|error| Unsupported(format!("the GPU reference failed: {error}")))?;
        let mut failures = Vec::new();
        for &output in &launch.outputs {
            let Some(layout) = launch.judged.layout(output.operand) else {
                continue;
            };
            let found = match output.slices {
                1 => Cow::Borrowed(&buffers[output.buffer]),
                _ => Cow::Owned(sum_slices(layout, &buffers[output.buffer])),
            };
            if let Some(difference) = compare(layout, &found, &expected[output.operand]) {
                failures.push(self.explain(&launch, output, layout, difference));
            }
        }
        failures
            .into_iter()
            .rev()
            .max_by_key(|failure| failure.flaw)
            .map_or(Ok(()), Err)
    }

    fn explain(
        &mut self,
        launch: &Launch,
        output: Output,
        layout: Layout,
        difference: Difference,
    ) -> Failure {
        let name = &launch.plan.buffers[output.buffer].name;
        let (flaw, offset, what) = match difference {
            Difference::Padding(offset) => {
                let what =
                    format!("writes offset {offset} of {name}, which is padding between columns");
                (Flaw::StrayAccess, offset, what)
            }
            Difference::Elements(mismatch) => {
                let flaw = if mismatch.is_close {
                    Flaw::Close
                } else {
                    Flaw::Wrong
                };
                (
                    flaw,
                    layout.offset(mismatch.position),
                    describe(&mismatch, name, layout),
                )
            }
        };
        let byte = Pointer {
            buffer: output.buffer,
            offset: offset as u64,
        };
        // The interpreter cannot vouch for what a GPU did, and may be too slow for the size.
        let interpreter = self
            .interpreter
            .as_mut()
            .ok()
            .filter(|_| self.setting.module.is_none());
        let writer =
            interpreter.and_then(|it| it.last_write(&launch.plan, wave_budget(launch), byte));
        let reason = match writer {
            Some(place) => format!("{what}: stored by {place}"),
            None => what,
        };
        Failure { flaw, reason }
    }
}

/// A wave's work grows with K alone. The longest loops take a few hundred instructions a step.
fn wave_budget(launch: &Launch) -> u64 {
    1_000_000 + 4096 * launch.judged.size.k as u64
}

fn describe(mismatch: &Mismatch, name: &str, layout: Layout) -> String {
    let Position { row, column, batch } = mismatch.position;
    let found = mismatch
        .found
        .map_or("never written".to_owned(), |value| value.to_string());
    format!(
        "element ({row}, {column}) of batch {batch} in {name} is {found} but should be {} ({} of {} elements differ)",
        mismatch.expected,
        mismatch.count,
        layout.rows * layout.columns * layout.batches,
    )
}
