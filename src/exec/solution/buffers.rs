//! The device memory of one problem.

use super::case::{LARGEST_ADDRESSED, LARGEST_OPERAND};
use super::excerpt::Excerpt;
use super::{Case, Solution, Split, Unsupported};
use crate::exec::element::Element;
use crate::exec::plan::{BufferId, Data, Placement, Plan, Pointer, Scatter};
use crate::exec::problem::{Layout, Operand, Operands, PADDING, Position, Problem, Size};
use crate::model::catalog::{Accumulation, Limit};

const WORD: usize = size_of::<u32>();
/// The most elements of D that one workgroup of a helper kernel takes.
const MOST_CONVERTED: usize = 1024;

/// Where in a plan the buffers of one problem are.
#[derive(Default)]
pub(super) struct Buffers {
    operands: [Option<BufferId>; Operand::ALL.len()],
    /// For matrices that are passed as an array with the address of each batch.
    pointer_arrays: [Option<BufferId>; Operand::ALL.len()],
    pub(super) metadata: Option<BufferId>,
    /// Partial sums, or D before it is rounded if the bias receives its sums.
    pub(super) workspace: Option<BufferId>,
    /// The largest magnitude of each workgroup.
    pub(super) amax_workspace: Option<BufferId>,
    /// Counters and flags, which start as zeros.
    pub(super) synchronizer: Option<BufferId>,
}

impl Buffers {
    /// The buffer with an operand's elements.
    pub(super) fn of(&self, operand: Operand) -> Option<BufferId> {
        self.operands[operand as usize]
    }

    /// What a kernel is given for an operand.
    pub(super) fn passed(&self, operand: Operand) -> Option<BufferId> {
        self.pointer_arrays[operand as usize].or(self.of(operand))
    }
}

impl Solution {
    /// Adds the buffers of one of a case's problems to the plan.
    pub(super) fn add_buffers(
        &self,
        plan: &mut Plan,
        case: &Case,
        position: usize,
        inputs: &Operands,
    ) -> Result<Buffers, Unsupported> {
        let (problem, executed) = (&case.problems[position], &case.executed()[position]);
        let excerpt = case.excerpt.as_ref();
        let owner = match case.problems.len() {
            1 => String::new(),
            _ => format!(" of problem {position}"),
        };
        let mut add = |name: &str, contents: Data, writable, scatter| {
            let buffer = plan.add_buffer(format!("{name}{owner}"), contents, writable);
            plan.buffers[buffer].scatter = scatter;
            Some(buffer)
        };
        let (mut buffers, mut metadata) = (Buffers::default(), None);
        for (operand, _) in problem.layouts() {
            let bytes = match operand {
                Operand::A | Operand::B => {
                    let (bytes, positions) = self.store(executed, inputs, operand);
                    metadata = metadata.or(positions);
                    bytes
                }
                Operand::C if case.is_in_place => continue,
                Operand::D if case.is_in_place => inputs[Operand::C].clone(),
                _ => inputs[operand].clone(),
            };
            buffers.operands[operand as usize] = add(
                &format!("{operand:?}"),
                bytes.into(),
                problem.is_output(operand),
                self.scatter(case, operand),
            );
        }
        if case.is_in_place {
            buffers.operands[Operand::C as usize] = buffers.of(Operand::D);
        }
        let scatter = excerpt.and_then(|it| it.scatter_metadata(problem));
        buffers.metadata = metadata.and_then(|it| add("the metadata", it.into(), false, scatter));
        if self.listed.problem.uses_pointer_arrays {
            for operand in [Operand::D, Operand::C, Operand::A, Operand::B] {
                let batches = buffers
                    .of(operand)
                    .zip(self.stored_layout(problem, operand));
                buffers.pointer_arrays[operand as usize] = batches.and_then(|(buffer, layout)| {
                    let name = format!("the pointers to {operand:?}");
                    let (pointers, scatter) = pointer_array(buffer, layout, excerpt);
                    add(&name, pointers, false, scatter)
                });
            }
        }
        let mut scratch = |name, factors: Option<Vec<usize>>, fill| {
            let scatter = |length: usize| Scatter {
                length: length as u64,
                fill,
                placement: None,
            };
            Ok(match (factors.as_deref().map(product), excerpt) {
                (None, _) => None,
                (Some(bytes @ ..=LARGEST_OPERAND), _) if !case.is_partial() => {
                    add(name, vec![fill; bytes].into(), true, None)
                }
                (Some(bytes @ ..=LARGEST_ADDRESSED), Some(_)) => {
                    add(name, Data::default(), true, Some(scatter(bytes)))
                }
                (Some(bytes), _) => {
                    return Err(Unsupported(format!(
                        "{name} would have {} GiB",
                        bytes >> 30
                    )));
                }
            })
        };
        let amax = [self.all_tiles(problem), problem.compute.size()];
        buffers.workspace = scratch("the workspace", self.workspace(case, problem), PADDING)?;
        buffers.synchronizer = scratch("the synchronizer", self.counters(case, problem), 0)?;
        buffers.amax_workspace = scratch(
            "the workspace of amax",
            problem.has_amax.then(|| amax.into()),
            PADDING,
        )?;
        plan.synchronizers.extend(buffers.synchronizer);
        plan.partial_sums = (buffers.workspace)
            .filter(|&it| plan.buffers[it].scatter.is_none())
            .zip(self.partial_sums(case, problem));
        Ok(buffers)
    }

    /// The workspace of a split sum as matrices, one for each batch of each part.
    fn partial_sums(&self, case: &Case, problem: &Problem) -> Option<Layout> {
        if self.split(case.gsu) != Split::Workspace || problem.bias_sums.is_some() {
            return None;
        }
        let Size { m, n, .. } = problem.size;
        let bytes = product(&self.workspace(case, problem)?);
        Some(Layout {
            element: problem.compute,
            rows: m,
            columns: n,
            batches: bytes.checked_div(product(&[m, n, problem.compute.size()]))?,
            row_stride: 1,
            column_stride: m,
            batch_stride: m * n,
        })
    }

    /// An operand's layout on the device.
    pub(super) fn stored_layout(&self, problem: &Problem, operand: Operand) -> Option<Layout> {
        match operand {
            Operand::A | Operand::B => self.stored_problem(problem, operand).layout(operand),
            _ => problem.layout(operand),
        }
    }

    pub(super) fn workspace_bytes(&self, case: &Case) -> usize {
        (self.workspace(case, case.first())).map_or(0, |factors| product(&factors))
    }

    /// The factors of the workspace's size, if there is one.
    fn workspace(&self, case: &Case, problem: &Problem) -> Option<Vec<usize>> {
        let mapping = &self.listed.mapping;
        let Size { m, n, batch, .. } = problem.size;
        let [rows, columns] = mapping.macro_tile.map(|extent| extent as usize);
        let element = mapping.workspace_bytes_per_element as usize;
        Some(match self.split(case.gsu) {
            _ if mapping.is_stream_k => vec![case.shared_grid, rows, columns, element],
            Split::Fused => vec![self.all_tiles(problem), case.gsu, rows, columns, element],
            // Classic Tensile states the bytes of all slices together.
            Split::Workspace if !self.listed.is_lite => vec![m, n, batch, element],
            Split::Workspace => {
                let bias = match self.bias_source() {
                    Some(Operand::A) => m,
                    Some(Operand::B) => n,
                    _ => 0,
                };
                let slices = match mapping.accumulation {
                    Accumulation::SingleBuffer => 1,
                    _ => case.gsu,
                };
                vec![m * n * batch + bias, slices, element]
            }
            _ if problem.bias_sums == Some(Operand::D) => vec![m, n, problem.compute.size()],
            Split::None | Split::IntoD => return None,
        })
    }

    /// The factors of the synchronizer's size, if there is one.
    fn counters(&self, case: &Case, problem: &Problem) -> Option<Vec<usize>> {
        if self.split(case.gsu) == Split::Fused {
            Some(vec![
                Limit::SYNCHRONIZER_COUNTERS as usize,
                problem.size.batch,
                WORD,
            ])
        } else if self.listed.mapping.is_stream_k {
            Some(vec![case.shared_grid, WORD])
        } else {
            problem.has_amax.then(|| vec![WORD])
        }
    }
}

/// The address of each batch. An excerpt needs only its own, and those into which a workgroup of a
/// helper kernel reaches from there.
fn pointer_array(
    buffer: BufferId,
    layout: Layout,
    excerpt: Option<&Excerpt>,
) -> (Data, Option<Scatter>) {
    let mut batches = Vec::new();
    let reach = MOST_CONVERTED.div_ceil(layout.rows * layout.columns);
    match excerpt {
        None => batches.extend(0..layout.batches),
        Some(excerpt) => {
            for batch in &excerpt.tiles[2] {
                let first = batches
                    .last()
                    .map_or(0, |it| it + 1)
                    .max(batch.saturating_sub(reach));
                batches.extend(first..layout.batches.min(batch + reach + 1));
            }
        }
    }
    let pointer = |(slot, &batch)| {
        let offset = layout.offset(Position {
            batch,
            ..Position::default()
        }) as u64;
        (8 * slot, Pointer { buffer, offset })
    };
    let data = Data {
        bytes: vec![0; 8 * batches.len()],
        pointers: batches.iter().enumerate().map(pointer).collect(),
    };
    // Any element of eight bytes stands for a pointer.
    let array = |batches| Layout {
        element: Element::F64,
        rows: 1,
        columns: 1,
        batches,
        row_stride: 1,
        column_stride: 1,
        batch_stride: 1,
    };
    let scatter = excerpt.map(|_| Scatter {
        length: array(layout.batches).bytes() as u64,
        fill: PADDING,
        placement: Some(Placement {
            compact: array(batches.len()),
            whole: array(layout.batches),
            lines: [&[0][..], &[0], &batches].map(|all| all.iter().map(|&it| it..it + 1).collect()),
        }),
    });
    (data, scatter)
}

fn product(factors: &[usize]) -> usize {
    (factors.iter()).fold(1, |all, &one| all.saturating_mul(one))
}
