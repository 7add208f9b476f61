//! A catalog's solution, as far as launching its kernel needs it, and the launches that test it.

mod arguments;
mod cases;
mod coverage;
mod fields;
mod launch;
mod order;
mod predicate;
#[cfg(test)]
mod tests;

use serde::Deserialize;

pub(crate) use self::cases::Case;
use self::fields::{CustomKernel, InternalArguments, ProblemType, SizeMapping, accumulation};
pub(crate) use self::launch::{Grid, Launch, Output};
use self::predicate::Predicate;
use super::problem::Transform;
use crate::formats::msgpack;

/// Something that tl-lint cannot try, as a whole sentence.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unsupported(pub(crate) String);

impl Unsupported {
    pub(crate) fn not_implemented(what: impl std::fmt::Display) -> Self {
        Self(format!("{what} is not implemented"))
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Solution {
    #[serde(skip)]
    processor: String,
    name: String,
    /// Only TensileLite has it.
    kernel_name: Option<String>,
    #[serde(default)]
    debug_kernel: bool,
    size_mapping: SizeMapping,
    custom_kernel: Option<CustomKernel>,
    problem_type: ProblemType,
    #[serde(default)]
    internal_args_support: InternalArguments,
    problem_predicate: Predicate,
    task_predicate: Option<Predicate>,
}

/// Where the workgroups that share one sum leave their parts of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Split {
    /// One workgroup has the whole sum.
    None,
    /// They add to D, which another kernel has set to `beta * C`.
    IntoD,
    /// In a workspace of this many slices, which another kernel sums and finishes.
    Workspace { slices: usize },
    /// In a workspace that the last of them to arrive sums and finishes.
    Fused,
}

impl Solution {
    /// Reads a solution's MessagePack map.
    pub(crate) fn parse(bytes: &[u8], processor: &str) -> Result<Self, Unsupported> {
        let mut solution: Self = msgpack::deserialize(bytes)
            .map_err(|error| Unsupported(format!("the solution {error}")))?;
        solution.processor = processor.to_owned();
        match solution.unsupported_feature() {
            Some(feature) => Err(Unsupported::not_implemented(feature)),
            None => Ok(solution),
        }
    }

    pub(crate) fn kernel(&self) -> &str {
        self.kernel_name.as_ref().unwrap_or(&self.name)
    }

    /// Whether a second kernel applies alpha, beta and the rest.
    fn leaves_epilogue(&self) -> bool {
        matches!(self.split(), Split::Workspace { .. })
    }

    fn is_lite(&self) -> bool {
        self.kernel_name.is_some()
    }

    fn is_custom(&self) -> bool {
        !self.size_mapping.custom_kernel_name.is_empty()
    }

    fn chooses_activation(&self) -> bool {
        let kind = self.problem_type.activation_type.as_deref();
        self.size_mapping.activation_fused && matches!(kind, Some("All" | "Hipblaslt_all"))
    }

    fn uses_pointer_arrays(&self) -> bool {
        self.problem_type.strided_batched == Some(false)
    }

    /// How many workgroups share one sum. Where the runtime would choose, it is 1.
    fn gsu(&self) -> usize {
        self.size_mapping.global_split_u.max(1) as usize
    }

    fn split(&self) -> Split {
        let gsu = self.gsu();
        match self.size_mapping.global_accumulation {
            accumulation::INTO_D if gsu > 1 => Split::IntoD,
            accumulation::INTO_D => Split::None,
            _ if gsu == 1 && self.is_lite() => Split::None,
            accumulation::SINGLE_BUFFER => Split::Workspace { slices: 1 },
            accumulation::MULTIPLE_BUFFERS => Split::Workspace { slices: gsu },
            _ => Split::Fused,
        }
    }

    /// Reads `Contraction_l_Alik_BjlkC_Cijk_Dijk`, where a last `C` means conjugated.
    fn transforms(&self) -> Result<[Transform; 2], Unsupported> {
        let operation = &self.problem_type.operation_identifier;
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
