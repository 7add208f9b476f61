//! A catalog's solution, as far as launching its kernel needs it, and the launches that test it.

mod activations;
mod arguments;
mod buffers;
mod case;
mod cases;
mod coverage;
mod demands;
mod excerpt;
mod growth;
mod helpers;
mod landmarks;
mod launch;
mod mixes;
mod owners;
mod storage;
#[cfg(test)]
mod tests;
mod types;

pub(crate) use self::activations::Numbering;
pub(crate) use self::case::Case;
pub(crate) use self::excerpt::Tiles;
pub(crate) use self::growth::{Growth, Ladder, first_where};
pub(crate) use self::launch::{Conventions, Grid, Kernels, Output};
use super::problem::{Problem, Transform};
use crate::formats::binary::BinaryError;
use crate::model::catalog::{self, Accumulation, Predicate};

/// Stands in for the device's own count, which changes the order of the workgroups and some choices
/// of the runtime, but no result.
const COMPUTE_UNITS: usize = 104;

/// Something that tl-lint cannot try, as a whole sentence.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unsupported(pub(crate) String);

impl Unsupported {
    pub(crate) fn not_implemented(what: impl std::fmt::Display) -> Self {
        Self(format!("{what} is not implemented"))
    }
}

/// A solution that `run` can launch on one processor.
#[derive(Debug)]
pub(crate) struct Solution {
    listed: catalog::Solution,
    predicates: Vec<Predicate>,
    processor: String,
}

/// Where the workgroups that share one sum leave their parts of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Split {
    /// One workgroup has the whole sum.
    None,
    /// They add to D, which another kernel has set to `beta * C`.
    IntoD,
    /// In a workspace, which another kernel sums and finishes.
    Workspace,
    /// In a workspace that the last of them to arrive sums and finishes.
    Fused,
}

impl Solution {
    /// Reads a solution's MessagePack map.
    pub(crate) fn parse(bytes: &[u8], processor: &str) -> Result<Self, Unsupported> {
        let unreadable = |error: BinaryError| Unsupported(format!("the solution {error}"));
        let solution = Self {
            listed: catalog::Solution::parse(bytes).map_err(unreadable)?,
            predicates: catalog::Solution::predicates(bytes).map_err(unreadable)?,
            processor: processor.to_owned(),
        };
        match solution.unsupported_feature() {
            Some(feature) => Err(Unsupported::not_implemented(feature)),
            None => Ok(solution),
        }
    }

    pub(crate) fn kernel(&self) -> &str {
        &self.listed.kernel
    }

    fn chooses_activation(&self) -> bool {
        let kind = self.listed.problem.activation.as_deref();
        self.listed.mapping.fuses_activation && matches!(kind, Some("All" | "Hipblaslt_all"))
    }

    /// Whether the runtime chooses, for each problem, how many workgroups share one sum.
    fn chooses_split(&self) -> bool {
        self.listed.mapping.global_split < 0 && !self.listed.mapping.is_stream_k
    }

    /// How many workgroups share one sum. Where the runtime chooses, the least that is a split.
    fn usual_gsu(&self) -> usize {
        match self.listed.mapping.global_split {
            _ if self.chooses_split() => 2,
            _ if self.listed.mapping.is_stream_k => 1,
            gsu => gsu.max(1) as usize,
        }
    }

    fn split(&self, gsu: usize) -> Split {
        match self.listed.mapping.accumulation {
            _ if self.listed.mapping.is_stream_k => Split::None,
            Accumulation::IntoD if gsu > 1 => Split::IntoD,
            Accumulation::IntoD => Split::None,
            _ if gsu == 1 && self.listed.is_lite => Split::None,
            Accumulation::SingleBuffer | Accumulation::MultipleBuffers => Split::Workspace,
            _ => Split::Fused,
        }
    }

    /// The runtime of argument version 0 gave a fused split only the strides of a dense D.
    fn needs_dense_output(&self) -> bool {
        self.split(self.usual_gsu()) == Split::Fused && self.listed.arguments.version == 0
    }

    /// How much of K one pass of the main loop takes.
    fn depth(&self) -> usize {
        self.listed.mapping.depth_u as usize * self.packing()
    }

    /// The passes of the loop that one tile takes, with that of the tail.
    fn passes(&self, problem: &Problem) -> usize {
        problem.size.k.div_ceil(self.depth())
    }

    /// The tiles along M and along N.
    fn tiles(&self, problem: &Problem) -> [usize; 2] {
        let [rows, columns] = self.listed.mapping.macro_tile.map(|extent| extent as usize);
        [
            problem.size.m.div_ceil(rows),
            problem.size.n.div_ceil(columns),
        ]
    }

    /// The tiles of all batches.
    fn all_tiles(&self, problem: &Problem) -> usize {
        let [rows, columns] = self.tiles(problem);
        rows * columns * problem.size.batch
    }

    /// Reads `Contraction_l_Alik_BjlkC_Cijk_Dijk`, where a last `C` means conjugated.
    fn transforms(&self) -> Result<[Transform; 2], Unsupported> {
        let operation = &self.listed.problem.operation;
        let transform = |indices: &str, plain: &str, transposed: &str| {
            let (order, conjugate) = indices
                .strip_suffix('C')
                .map_or((indices, false), |rest| (rest, true));
            let transpose = order == transposed;
            (transpose || order == plain).then_some(Transform {
                transpose,
                conjugate,
            })
        };
        (operation.strip_prefix("Contraction_l_"))
            .and_then(|rest| rest.strip_suffix("_Cijk_Dijk")?.split_once('_'))
            .and_then(|(a, b)| Some([transform(a, "Ailk", "Alik")?, transform(b, "Bljk", "Bjlk")?]))
            .ok_or_else(|| Unsupported::not_implemented(format!("the operation {operation}")))
    }
}
