//! One call of a solution: its problems, and what the runtime chooses for them.

use std::fmt;

use super::activations::Encoding;
use super::excerpt::Excerpt;
use super::{Numbering, Unsupported};
use crate::exec::element::Element;
use crate::exec::problem::{Activation, Axis, Operands, Problem, Size};

/// The most bytes of one operand that the host holds.
pub(super) const LARGEST_OPERAND: usize = 1 << 30;
/// The same for one of which it holds an excerpt. No GPU has as much memory.
pub(super) const LARGEST_ADDRESSED: usize = 1 << 40;
/// The largest K for which a sum of the test values, whose signs are random, stays within the whole
/// numbers that `f16` holds.
const LONGEST_F16_SUM: usize = 8192;
/// About 2,700 cubed. Problems that are made from a tile stay far below it.
const MOST_MULTIPLICATIONS: f64 = 2e10;
/// A thinner problem is no cheaper, since the work is done in tiles.
const CHEAPEST_EXTENT: usize = 64;

/// A call that a solution must get right.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// One, except in a grouped launch. They differ only in size.
    pub(crate) problems: Vec<Problem>,
    /// The type that the kernel is told its bias has, even if it gets none.
    pub(super) bias_type: Element,
    /// What the vectors run along, where the caller may choose.
    pub(super) vector_axis: Axis,
    /// Whether C and D are one buffer.
    pub(super) is_in_place: bool,
    /// How many workgroups share one sum.
    pub(super) gsu: usize,
    /// Whether the application chose that number, in place of the solution's own.
    pub(crate) overrides_split: bool,
    /// How many workgroups share all tiles, in a persistent or Stream-K kernel.
    pub(super) shared_grid: usize,
    /// The tiles to execute, if the operands are too large to exist.
    pub(super) excerpt: Option<Excerpt>,
}

impl Case {
    pub(crate) fn first(&self) -> &Problem {
        &self.problems[0]
    }

    pub(crate) fn is_excerpt(&self) -> bool {
        self.excerpt.is_some()
    }

    /// Whether some tile is not executed.
    pub(super) fn is_partial(&self) -> bool {
        self.excerpt.as_ref().is_some_and(|it| it.is_partial)
    }

    pub(crate) fn has_tiles_of(&self, other: &Self) -> bool {
        self.excerpt == other.excerpt
    }

    /// The problems whose operands exist: its own, or the small one that its excerpt makes.
    pub(crate) fn executed(&self) -> Vec<Problem> {
        match &self.excerpt {
            Some(excerpt) => vec![excerpt.problem(self.first())],
            None => self.problems.clone(),
        }
    }

    /// The case of those problems.
    pub(crate) fn compact(&self) -> Self {
        Self {
            problems: self.executed(),
            excerpt: None,
            ..*self
        }
    }

    /// The operands of each of those.
    pub(crate) fn inputs(&self, seed: u64) -> Vec<Operands> {
        (self.executed().iter().zip(0..))
            .map(|(problem, position)| Operands::seeded(problem, seed.wrapping_add(position)))
            .collect()
    }

    /// The instructions after which a wave is a runaway. Its work grows with K, in which the longest
    /// loops take a few hundred a step, and with the tiles that it takes in turn.
    pub(super) fn wave_budget(&self, tiles_per_workgroup: usize) -> u64 {
        let k = self.problems.iter().map(|it| it.size.k).max().unwrap_or(0);
        (1_000_000 + 4096 * k as u64).saturating_mul(tiles_per_workgroup as u64)
    }

    pub(crate) fn depends_on_numbering(&self) -> bool {
        let activation = self.first().activation;
        Numbering::Original.number(activation) != Numbering::WithReluDerivative.number(activation)
    }

    /// Predicates can demand any size, and a large one would keep the interpreter busy for hours.
    pub(crate) fn check_effort(&self) -> Result<(), Unsupported> {
        let size = self.first().size;
        let [m, n, k] = [size.m, size.n, size.k].map(|extent| extent.max(CHEAPEST_EXTENT));
        if (Size { m, n, k, ..size }).multiplications() > MOST_MULTIPLICATIONS {
            return Err(Unsupported(format!(
                "the solution needs a problem of {size}, which is only interpreted if --size asks for it"
            )));
        }
        Ok(())
    }
}

/// Refuses a problem with an operand above `bytes`, or whose result depends on the order of its sums.
pub(super) fn check_size(problem: &Problem, bytes: usize) -> Result<(), Unsupported> {
    if (problem.layouts()).any(|(_, layout)| layout.bytes() > bytes) {
        return Err(Unsupported(format!(
            "a problem of {} has an operand above {} GiB",
            problem.size,
            bytes >> 30
        )));
    }
    if problem.compute == Element::F16 && problem.size.k > LONGEST_F16_SUM {
        return Err(Unsupported(format!(
            "sums in f16 are not exact for K above {LONGEST_F16_SUM}"
        )));
    }
    Ok(())
}

/// `35x37x103x2 with alpha 2, beta 3`.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Problem {
            size,
            alpha,
            beta,
            activation,
            ..
        } = self.first();
        write!(f, "{size}")?;
        for other in &self.problems[1..] {
            write!(f, " and {}", other.size)?;
        }
        write!(f, " with alpha {alpha}, beta {beta}")?;
        if *activation != Activation::None {
            write!(f, ", {}", Encoding::of(*activation).title)?;
        }
        if self.overrides_split {
            write!(f, ", split-K set to {}", self.gsu)?;
        }
        if self.vector_axis == Axis::N {
            f.write_str(", vectors along N")?;
        }
        if let Some(bias) = self.first().bias {
            write!(f, ", {} bias", bias.element.name())?;
        }
        Ok(())
    }
}
