//! The launches with which the runtime would carry out a case.

use amdgpu::{Family, Generation};

use super::arguments::{Call, address, word};
use super::{Case, Numbering, Solution, Unsupported};
use crate::exec::compare::Tolerance;
use crate::exec::element::Element;
use crate::exec::image::{Image, Signature};
use crate::exec::plan::{BufferId, Data, Launch, Plan};
use crate::exec::problem::{Layout, Operand, Operands, Problem};
use crate::exec::trial::Failure;

/// What an activation that needs an exponential may be off by, as a share of the largest output.
/// Kernels use approximate instructions for it, and constants of six digits.
const CURVE_TOLERANCE: f64 = 1.0 / (1 << 16) as f64;

/// How the workgroups are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grid {
    /// All along x.
    Flat,
    /// Tiles of M along x, tiles of N and the split along y, and batches along z.
    Cubic,
}

/// What differs between releases, and no field of a catalog records.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conventions {
    pub(crate) grid: Grid,
    pub(crate) numbering: Numbering,
}

/// What a plan has to know of the code.
pub(crate) struct Kernels<'a> {
    /// That of the solution's own kernel.
    pub(crate) signature: &'a Signature,
    pub(crate) helpers: Option<&'a Image<'a>>,
}

/// Where an output of one of a case's problems is found afterwards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub(crate) problem: usize,
    pub(crate) operand: Operand,
    pub(crate) buffer: BufferId,
    pub(crate) layout: Layout,
    pub(crate) tolerance: Tolerance,
}

impl Solution {
    /// The shapes that the kernel may want, the likeliest first. Releases disagree about gfx12.
    pub(crate) fn grids(&self) -> &'static [Grid] {
        let listed = &self.listed;
        if listed.problem.is_grouped || listed.mapping.is_stream_k {
            &[Grid::Flat]
        } else if !listed.is_lite || listed.arguments.version == 0 {
            &[Grid::Cubic]
        } else if Family::of(&self.processor).generation == Some(Generation::Gfx12) {
            &[Grid::Cubic, Grid::Flat]
        } else {
            &[Grid::Flat]
        }
    }

    /// `inputs` has the operands of each of the case's problems.
    pub(crate) fn plan(
        &self,
        case: &Case,
        inputs: &[Operands],
        conventions: Conventions,
        kernels: &Kernels<'_>,
    ) -> Result<(Plan, Vec<Output>), Failure> {
        let (mut plan, mut calls, mut outputs) = (Plan::default(), Vec::new(), Vec::new());
        for (position, (problem, inputs)) in case.problems.iter().zip(inputs).enumerate() {
            let buffers = self.add_buffers(&mut plan, case, position, inputs)?;
            let lacks_tiles = |it| case.is_partial() && matches!(it, Operand::Amax | Operand::Bias);
            let executed = &case.executed()[position];
            let written =
                (executed.layouts()).filter(|&(it, _)| problem.is_output(it) && !lacks_tiles(it));
            outputs.extend(written.filter_map(|(operand, layout)| {
                Some(Output {
                    problem: position,
                    operand,
                    buffer: buffers.of(operand)?,
                    layout,
                    tolerance: self.tolerance(problem, operand),
                })
            }));
            calls.push(Call {
                solution: self,
                case,
                problem,
                buffers,
                conventions,
            });
        }
        let (grid, arguments) = match self.listed.problem.is_grouped {
            true => group(&mut plan, &calls, kernels.signature)?,
            false => (calls[0].grid(), calls[0].pack(kernels.signature)?),
        };
        let threads = self.listed.mapping.workgroup_size.try_into();
        let own = Launch {
            code: Launch::OWN_CODE,
            kernel: self.kernel().to_owned(),
            grid: grid.map(|extent| extent.try_into().unwrap_or(u32::MAX)),
            workgroup: [threads.unwrap_or(u32::MAX), 1, 1],
            dynamic_lds_bytes: 0,
            reverses_waves: false,
            arguments,
        };
        self.add_launches(&mut plan, own, &calls, kernels.helpers)?;
        plan.chosen = calls[0].chosen_workgroups(&plan.launches);
        Ok((plan, outputs))
    }

    /// The instructions after which a wave is a runaway.
    pub(crate) fn wave_budget(&self, case: &Case) -> u64 {
        let mapping = &self.listed.mapping;
        case.wave_budget(match mapping.is_stream_k || mapping.is_persistent {
            true => (self.all_tiles(case.first()) * case.gsu).div_ceil(case.shared_grid) + 1,
            false => 1,
        })
    }

    fn tolerance(&self, problem: &Problem, output: Operand) -> Tolerance {
        match output {
            Operand::E => Tolerance::None,
            _ if problem.activation.is_curved() => {
                // A kernel may take the curve of E as rounded, which can be many steps off where the
                // curve is near 0. Straight activations still show how it rounds.
                let stored = problem.e.filter(|_| problem.is_output(Operand::E));
                let share = |bits: u32| 1.0 / f64::from(1 << bits);
                match stored.map(|it| it.element) {
                    // A kernel that rounds it twice can be two steps off among the largest outputs.
                    Some(Element::BF16) => Tolerance::ApproximateThenClose(share(8), share(6)),
                    Some(Element::F16) => Tolerance::Approximate(share(11)),
                    _ => Tolerance::Approximate(CURVE_TOLERANCE),
                }
            }
            Operand::D if self.listed.problem.rounds_stochastically => Tolerance::Approximate(0.0),
            _ => Tolerance::None,
        }
    }
}

impl Call<'_> {
    /// The workgroups of this problem along x, y and z.
    pub(super) fn grid(&self) -> [usize; 3] {
        let (mapping, batch) = (&self.solution.listed.mapping, self.problem.size.batch);
        let [rows, columns] = self.solution.tiles(self.problem);
        let columns = columns.saturating_mul(self.case.gsu);
        match self.conventions.grid {
            _ if mapping.is_stream_k => [self.case.shared_grid, 1, 1],
            _ if mapping.is_persistent && mapping.persists_over_batches => {
                [self.case.shared_grid, 1, 1]
            }
            _ if mapping.is_persistent => [self.case.shared_grid, 1, batch],
            Grid::Flat => [columns.saturating_mul(rows * batch), 1, 1],
            Grid::Cubic => [rows, columns, batch],
        }
    }
}

/// The grid and the arguments of a grouped launch. Those of each problem lie in device memory,
/// behind a table of the workgroups at which the problems begin.
fn group(
    plan: &mut Plan,
    calls: &[Call<'_>],
    signature: &Signature,
) -> Result<([usize; 3], Data), Unsupported> {
    /// In the top bits of the count of problems.
    const IN_DEVICE_MEMORY: usize = 1 << 30;
    let (mut table, mut records, mut workgroups) = (Data::default(), Data::default(), 0);
    for call in calls {
        table.append(word(workgroups));
        workgroups += call.grid()[0];
        records.append(call.pack(signature)?.after(call.header_bytes()));
    }
    table.append(records);
    let table = plan.add_buffer("the arguments of the problems".into(), table, false);
    let first = &calls[0];
    let mut arguments = word(IN_DEVICE_MEMORY | calls.len());
    arguments.append(word(first.split_and_stagger() as usize));
    if first.solution.listed.arguments.version > 0 {
        arguments.append(word(first.mapping_word() as usize));
        arguments.append(word(workgroups));
    }
    for buffer in [
        Some(table),
        first.buffers.synchronizer,
        first.buffers.workspace,
    ] {
        arguments.append(address(buffer));
    }
    Ok(([workgroups, 1, 1], arguments))
}
