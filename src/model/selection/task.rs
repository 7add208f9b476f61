//! Whether a problem's sizes, its card and its workspace pass a predicate.

use serde_json::Value;

use super::Card;
use super::fit::{Asked, Fit};
use crate::model::catalog::{
    Bound, Condition, Extents, Limit, Predicate, Reach, Solution, product,
};
use crate::model::workload::{Factor, Problem, Shape, element_bytes};

/// More than a grouped GEMM's arguments take of the workspace, for each member.
const MOST_ARGUMENT_BYTES: u64 = 1024;

/// A problem on a card, with the workspace that it may use.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) asked: &'a Asked,
    pub(super) problem: &'a Problem,
    pub(super) card: Card,
    pub(super) workspace: u64,
}

impl Task<'_> {
    /// All that decides a predicate. `solution` is the one that has it, if no row does.
    pub(super) fn fit(&self, predicate: &Predicate, solution: Option<&Solution>) -> Fit {
        match self.asked.fit(predicate) {
            Fit::No => Fit::No,
            fit => fit.min(self.size_fit(predicate, solution)),
        }
    }

    /// What [`Asked::fit`] leaves open.
    pub(super) fn size_fit(&self, predicate: &Predicate, solution: Option<&Solution>) -> Fit {
        let problem = self.problem;
        // A row sees only the first member of a group.
        let shapes = &problem.shapes[..solution.map_or(1, |_| problem.shapes.len())];
        let each = |holds: &dyn Fn(&Shape) -> bool| Fit::from(shapes.iter().all(holds));
        let all = |parts: &[Predicate]| Fit::all(parts.iter().map(|it| self.fit(it, solution)));
        let split = solution.map_or(1, |it| it.mapping.global_split);
        let is_factor = |own, due: Option<f64>| due.is_none_or(|due| Factor::of(due) == own).into();
        match &predicate.condition {
            &Condition::Size(dimension, bound) => each(&|shape| {
                let size = shape.sizes[dimension as usize];
                let may_be_empty = problem.kind.is_grouped && dimension as usize == 1;
                is_within(size, bound) || size == 0 && may_be_empty
            }),
            Condition::DepthOfEachPart(_) if split <= 1 => Fit::Yes,
            Condition::DepthOfEachPart(depth) => {
                each(&|shape| shape.sizes[3] >= depth.saturating_mul(split as u64))
            }
            &Condition::Stride {
                matrix,
                is_leading,
                value,
            } => each(&|shape| value == if is_leading { shape.leading[matrix] } else { 1 }),
            Condition::EqualStrides if predicate.name == "LDCEqualsLDD" => {
                each(&|shape| shape.leading[2] == shape.leading[3])
            }
            Condition::EqualStrides => each(&|shape| shape.has_equal_strides),
            Condition::InPlace => problem.is_in_place.into(),
            &Condition::Alpha(due) => is_factor(problem.alpha, due),
            &Condition::Beta(due) => is_factor(problem.beta, due),
            Condition::Limit(Limit::OffsetsInC(_)) if problem.beta == Factor::Zero => Fit::Yes,
            // A split that is chosen at run time is kept within this.
            Condition::Limit(Limit::Workgroups { .. }) if split == -1 => Fit::Yes,
            &Condition::Limit(limit) => each(&|shape| {
                let limit = match solution.is_some_and(|it| it.arguments.is_of_7_2) {
                    true => self.within_matrices(limit, shape),
                    false => limit,
                };
                limit.admits(&self.extents(shape))
            }),
            Condition::AnyOf(choices) => Fit::any(choices.iter().map(|parts| all(parts))),
            Condition::Not(parts) => !all(parts),
            Condition::Setting(value) | Condition::Other(value) => {
                match (predicate.name.as_str(), solution) {
                    ("WorkspaceCheck", Some(solution)) => self.workspace_fit(solution, value),
                    ("WorkgroupMappingXCCCheck", _) => self.mapping_fit(value),
                    // A grid of fewer threads than this is within every limit of HIP.
                    ("LaunchLimits", Some(solution)) => {
                        let threads = [solution.mapping.workgroup_size, split.max(1) as u64];
                        let is_small =
                            |it| product(&[tiles(it, solution), product(&threads)]) < 1 << 31;
                        Fit::unknown_unless(shapes.iter().all(is_small))
                    }
                    ("WorkspaceCheck" | "LaunchLimits", None) => Fit::Unknown,
                    _ => Fit::Yes,
                }
            }
            // Neither library ever withdraws a problem from persistent kernels.
            Condition::MoreTilesThanWorkgroups => Fit::Yes,
            Condition::UnitStride
            | Condition::Operation(_)
            | Condition::Types(_)
            | Condition::Activations(_) => Fit::Yes,
        }
    }

    fn extents(&self, shape: &Shape) -> Extents {
        let [m, n, batch, _] = shape.sizes;
        Extents {
            sizes: [m, n, batch],
            matrices: std::array::from_fn(|at| (shape.leading[at], self.asked.bytes[at])),
        }
    }

    /// From 7.2 on, hipBLASLt knows that a tile reaches no further than its matrix does.
    fn within_matrices(&self, limit: Limit, shape: &Shape) -> Limit {
        let ([m, n, _, k], layout) = (shape.sizes, self.asked.kind.layout);
        let cut = |reach: Reach, columns: u64| Reach {
            columns: reach.columns.min(columns),
            ..reach
        };
        match limit {
            Limit::InputOffsets([a, b]) => Limit::InputOffsets([
                cut(a, if layout[0] == 'N' { k } else { m }),
                cut(b, if layout[1] == 'N' { n } else { k }),
            ]),
            Limit::OffsetsInC(reach) => Limit::OffsetsInC(cut(reach, n)),
            Limit::OffsetsInD(reach) => Limit::OffsetsInD(cut(reach, n)),
            other => other,
        }
    }

    fn mapping_fit(&self, value: &Value) -> Fit {
        let units = self.card.compute_units.map(i64::from);
        let divides = |dies: i64, count: i64| dies.count_ones() == 1 && count % dies == 0;
        match (value[0].as_i64(), value[1].as_i64()) {
            (Some(1 | -1), _) => Fit::Yes,
            // Some cards are let off, by a list in the host library.
            (Some(dies), Some(-1)) => {
                Fit::unknown_unless(units.is_some_and(|it| divides(dies, it)))
            }
            (Some(dies), Some(group)) => divides(dies, group).into(),
            _ => Fit::Unknown,
        }
    }

    fn workspace_fit(&self, solution: &Solution, value: &Value) -> Fit {
        let (mut least, mut most) = (0_u64, 0_u64);
        for shape in &self.problem.shapes {
            // Before the predicate was one of the task, it counted elements and not whole tiles.
            let bytes = self.workspace_bytes(shape, solution, value.is_null());
            least = least.saturating_add(bytes[0]);
            most = most.saturating_add(bytes[1]);
            if self.asked.kind.is_grouped {
                (least, most) = (
                    least.saturating_add(1),
                    most.saturating_add(MOST_ARGUMENT_BYTES),
                );
            }
        }
        match least <= self.workspace {
            true => Fit::unknown_unless(most <= self.workspace),
            false => Fit::No,
        }
    }

    /// The least and the most that one GEMM may need. They differ where the host chooses a grid.
    fn workspace_bytes(&self, shape: &Shape, solution: &Solution, counts_tiles: bool) -> [u64; 2] {
        let (mapping, kind) = (&solution.mapping, &self.asked.kind);
        let [m, n, batch, _] = shape.sizes;
        let per_element = u64::from(mapping.workspace_bytes_per_element);
        let [rows, columns] = mapping.macro_tile.map(u64::from);
        let per_tile = product(&[rows, columns, per_element]);
        let units = self.card.compute_units.map_or(u64::MAX, u64::from);
        let (elements, tiles) = (product(&[m, n, batch]), tiles(shape, solution));
        let split = u64::try_from(mapping.global_split).unwrap_or(1);
        let bias = kind.bias.filter(|_| kind.is_gradient);
        let compute_bytes = element_bytes(kind.compute);
        let extra = match bias.map(|bias| bias.source) {
            Some('D') if split <= 1 => product(&[elements, compute_bytes]),
            Some('A') if split > 1 => product(&[m, compute_bytes, split]),
            Some('B') if split > 1 => product(&[n, compute_bytes, split]),
            _ => 0,
        };
        let amax = product(&[tiles, compute_bytes, kind.writes_amax.into()]);
        let sums = match mapping.global_split {
            _ if mapping.is_stream_k => [0, product(&[per_tile, units])],
            _ if !solution.is_lite => [product(&[elements, per_element]); 2],
            -1 if tiles.saturating_mul(2) <= units => [0, product(&[per_tile, units])],
            ..=1 => [0; 2],
            _ if counts_tiles => [product(&[per_tile, tiles, split]); 2],
            _ => [product(&[elements, per_element, split]); 2],
        };
        sums.map(|bytes| bytes.saturating_add(extra).saturating_add(amax))
    }
}

/// The tiles of all batches.
fn tiles(shape: &Shape, solution: &Solution) -> u64 {
    let [m, n, batch, _] = shape.sizes;
    let [rows, columns] = solution.mapping.macro_tile.map(|it| u64::from(it.max(1)));
    product(&[m.div_ceil(rows), n.div_ceil(columns), batch])
}

fn is_within(size: u64, bound: Bound) -> bool {
    match bound {
        Bound::MultipleOf(step) => size.is_multiple_of(step),
        Bound::AtLeast(least) => size >= least,
        Bound::AtMost(most) => size <= most,
        Bound::Exactly(due) => size == due,
    }
}
