//! What a solution's predicates demand of a problem.

use amdgpu::{Family, Generation};

use super::excerpt::WORKGROUP_LIMIT;
use super::storage::STEPS_PER_METADATA_BYTE;
use super::{Solution, Unsupported};
use crate::exec::problem::{Operand, Problem, Size};
use crate::model::catalog::{Bound, Condition, Dimension, Extents, Limit, Predicate};

/// For most smaller N, the runtime asks for a bias reduction that no release has.
const LEAST_REDUCED_COLUMNS: u64 = 32;

/// The values that one size may take.
#[derive(Clone, Copy, Debug)]
struct Allowed {
    least: u64,
    most: u64,
    multiple: u64,
}

impl Allowed {
    const ANY: Self = Self {
        least: 1,
        most: u32::MAX as u64,
        multiple: 1,
    };

    fn narrow(&mut self, bound: Bound) {
        match bound {
            Bound::AtLeast(least) => self.least = self.least.max(least),
            Bound::AtMost(most) => self.most = self.most.min(most),
            Bound::Exactly(size) => {
                self.narrow(Bound::AtLeast(size));
                self.narrow(Bound::AtMost(size));
            }
            Bound::MultipleOf(multiple) => {
                // The least common multiple, by way of the greatest common divisor.
                let (mut divisor, mut rest) = (self.multiple, multiple);
                while rest != 0 {
                    (divisor, rest) = (rest, divisor % rest);
                }
                self.multiple = self.multiple.saturating_mul((multiple / divisor).max(1));
            }
        }
    }

    fn admits(self, size: u64) -> bool {
        (self.least..=self.most).contains(&size) && size.is_multiple_of(self.multiple)
    }

    /// The next allowed size from `wanted` upward, or else the largest.
    fn nearest(self, wanted: usize) -> usize {
        let above = (wanted as u64)
            .max(self.least)
            .checked_next_multiple_of(self.multiple);
        let largest = self.most / self.multiple * self.multiple;
        above.map_or(largest, |above| above.min(largest)) as usize
    }
}

#[derive(Debug)]
pub(super) struct Demands<'a> {
    /// The values that each size may take, in the order of [`Dimension`].
    sizes: [Allowed; 4],
    /// Each with the name of its predicate.
    limits: Vec<(&'a str, Limit)>,
    /// The activations that a caller may choose, if a predicate lists them.
    pub(super) activations: Option<&'a [String]>,
    /// The one value that alpha, or beta, may have.
    pub(super) alpha: Option<f64>,
    pub(super) beta: Option<f64>,
    /// Whether C and D must have the same strides, and whether they must be one buffer.
    pub(super) has_equal_strides: bool,
    pub(super) is_in_place: bool,
}

impl<'a> Demands<'a> {
    pub(super) fn of(solution: &'a Solution) -> Result<Self, Unsupported> {
        let mut demands = Self {
            sizes: [Allowed::ANY; 4],
            limits: Vec::new(),
            activations: None,
            alpha: None,
            beta: None,
            has_equal_strides: false,
            is_in_place: false,
        };
        demands.add_implied(solution);
        for predicate in &solution.predicates {
            demands.add(predicate, solution)?;
        }
        Ok(demands)
    }

    /// What the runtime, or the library above it, takes for granted.
    fn add_implied(&mut self, solution: &Solution) {
        let kind = &solution.listed.problem;
        let [_, n, batch, k] = &mut self.sizes;
        k.narrow(Bound::MultipleOf(solution.packing() as u64));
        if kind.sparse.is_some() {
            k.narrow(Bound::MultipleOf(STEPS_PER_METADATA_BYTE as u64));
        }
        if kind.is_gradient || kind.writes_amax {
            batch.narrow(Bound::Exactly(1));
        }
        // There, rocBLAS makes several launches of a larger batch.
        let is_gfx12 = Family::of(&solution.processor).generation == Some(Generation::Gfx12);
        if is_gfx12 && !solution.listed.is_lite {
            batch.narrow(Bound::AtMost(WORKGROUP_LIMIT as u64));
        }
        if solution.bias_source() == Some(Operand::D) {
            n.narrow(Bound::AtLeast(LEAST_REDUCED_COLUMNS));
        }
    }

    fn add(&mut self, predicate: &'a Predicate, solution: &Solution) -> Result<(), Unsupported> {
        let (name, problem) = (&predicate.name, &solution.listed.problem);
        let agrees = |agrees: bool| match agrees {
            true => Ok(()),
            false => Err(Unsupported(format!(
                "the predicate {name} contradicts the problem type"
            ))),
        };
        match &predicate.condition {
            &Condition::Size(Dimension::K, bound) => {
                self.sizes[Dimension::K as usize].narrow(scaled(bound, solution.packing() as u64));
            }
            &Condition::Size(dimension, bound) => self.sizes[dimension as usize].narrow(bound),
            Condition::DepthOfEachPart(depth) => match solution.usual_gsu() as u64 {
                _ if solution.chooses_split() => {}
                1 => {}
                parts => self.sizes[Dimension::K as usize]
                    .narrow(Bound::AtLeast(depth.saturating_mul(parts))),
            },
            Condition::Operation(operation) => agrees(*operation == problem.operation)?,
            Condition::Types(types) => agrees(types.starts_with(&problem.types))?,
            Condition::Activations(names) => self.activations = Some(names),
            &Condition::Alpha(value) => self.alpha = value,
            &Condition::Beta(value) => self.beta = value,
            Condition::EqualStrides => self.has_equal_strides = true,
            Condition::InPlace => {
                agrees(problem.types[2] == problem.types[3])?;
                (self.has_equal_strides, self.is_in_place) = (true, true);
            }
            &Condition::Limit(limit) => self.limits.push((name, limit)),
            // The problems are made from the solution's own problem type, so these hold.
            Condition::UnitStride | Condition::Setting(_) => {}
            // The grid is chosen to be smaller.
            Condition::MoreTilesThanWorkgroups => {}
            Condition::Stride { .. }
            | Condition::AnyOf(_)
            | Condition::Not(_)
            | Condition::Other(_) => {
                return Err(Unsupported::not_implemented(format!(
                    "the predicate {name}"
                )));
            }
        }
        Ok(())
    }

    /// The size nearest to `wanted` that the predicates allow.
    pub(super) fn fit(&self, wanted: Size) -> Size {
        let [m, n, batch, k] = self.sizes;
        Size {
            m: m.nearest(wanted.m),
            n: n.nearest(wanted.n),
            k: k.nearest(wanted.k),
            batch: batch.nearest(wanted.batch),
        }
    }

    pub(super) fn verify(&self, problem: &Problem) -> Result<(), Unsupported> {
        let Size { m, n, k, batch } = problem.size;
        let refusal = |why: &str| Unsupported(format!("the solution's predicates {why}"));
        for ((name, size), allowed) in [("M", m), ("N", n), ("the batch", batch), ("K", k)]
            .into_iter()
            .zip(self.sizes)
        {
            if !allowed.admits(size as u64) {
                return Err(refusal(&format!("do not allow {name} to be {size}")));
            }
        }
        match (self.limits.iter()).find(|&&(_, limit)| !limit.admits(&extents(problem))) {
            Some((name, _)) => Err(refusal(&format!("do not allow the size ({name})"))),
            None => Ok(()),
        }
    }
}

/// A bound on a size, as one on that size times `factor`.
fn scaled(bound: Bound, factor: u64) -> Bound {
    match bound {
        Bound::MultipleOf(size) => Bound::MultipleOf(size.saturating_mul(factor)),
        Bound::AtLeast(size) => Bound::AtLeast(size.saturating_mul(factor)),
        Bound::AtMost(size) => Bound::AtMost(size.saturating_mul(factor)),
        Bound::Exactly(size) => Bound::Exactly(size.saturating_mul(factor)),
    }
}

fn extents(problem: &Problem) -> Extents {
    let Size { m, n, batch, .. } = problem.size;
    let matrices = [problem.a, problem.b, problem.c, problem.d];
    Extents {
        sizes: [m, n, batch].map(|size| size as u64),
        matrices: matrices.map(|it| (it.leading as u64, it.element.size() as u64)),
    }
}
