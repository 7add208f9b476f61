//! Whether a kind of problem passes a predicate.

use serde_json::Value;

use crate::model::catalog::{Condition, Predicate, Solution};
use crate::model::workload::{ProblemKind, element_bytes};

/// In the order in which a conjunction takes the least, and a disjunction the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// The files do not tell.
    Unknown,
    Yes,
}

impl Fit {
    pub(super) fn all(fits: impl IntoIterator<Item = Self>) -> Self {
        let mut least = Self::Yes;
        for fit in fits {
            least = least.min(fit);
            if least == Self::No {
                break;
            }
        }
        least
    }

    pub(super) fn any(fits: impl IntoIterator<Item = Self>) -> Self {
        fits.into_iter().max().unwrap_or(Self::No)
    }

    pub(super) fn unknown_unless(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::Unknown }
    }
}

impl From<bool> for Fit {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Fit {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unknown => Self::Unknown,
            Self::Yes => Self::No,
        }
    }
}

/// A kind of problem, ready to be held to predicates.
pub(super) struct Asked {
    pub(super) kind: ProblemKind,
    /// Tells it from the other kinds.
    pub(super) number: usize,
    operation: String,
    /// The one name that catalogs have for what A and B are multiplied as, such as `Float8BFloat8`.
    multiplied: String,
    /// The size of an element of A, B, C and D.
    pub(super) bytes: [u64; 4],
}

impl Asked {
    pub(super) fn new(kind: ProblemKind, number: usize) -> Self {
        let [a, b] = kind.multiplied;
        Self {
            number,
            operation: kind.operation(),
            multiplied: match a == b {
                true => a.to_owned(),
                false => format!("{}{b}", a.trim_end_matches("_fnuz")),
            },
            bytes: kind.types.map(element_bytes),
            kind,
        }
    }

    /// Releases that have no block scales have no predicate for them either.
    pub(super) fn has_block_scales_of(&self, solution: &Solution) -> bool {
        solution.problem.scale_blocks == self.kind.scale_blocks
    }

    /// What the kind decides of a predicate. One that is about sizes passes here.
    pub(super) fn fit(&self, predicate: &Predicate) -> Fit {
        let kind = &self.kind;
        match &predicate.condition {
            Condition::Operation(operation) => (*operation == self.operation).into(),
            Condition::Types(types) => Fit::from(
                types.len() >= 4
                    && types[..4] == kind.types
                    && match &types[4..] {
                        [] => true,
                        [both] => *both == self.multiplied,
                        each => *each == kind.multiplied,
                    },
            ),
            Condition::Activations(names) => (kind
                .activation
                .is_none_or(|own| names.iter().any(|it| it == own)))
            .into(),
            Condition::Setting(value) | Condition::Other(value) => {
                self.setting(&predicate.name, value)
            }
            _ => Fit::Yes,
        }
    }

    fn setting(&self, name: &str, value: &Value) -> Fit {
        let kind = &self.kind;
        // Later releases turn some switches into a number.
        let level = value
            .as_u64()
            .or(value.as_bool().map(u64::from))
            .unwrap_or(0);
        let is = |own: bool| (level != 0) == own;
        let lists = |own: Value| value.as_array().is_some_and(|all| all.contains(&own));
        Fit::from(match name {
            "HighPrecisionAccumulate" => is(kind.accumulates_in_high_precision()),
            "F32XdlMathOp" => (value == "XFloat32") == kind.has_xf32_math,
            "StridedBatched" => is(!kind.uses_pointer_arrays),
            "GroupedGemm" => is(kind.is_grouped),
            "DeterministicMode" => is(kind.allows_atomics == Some(false)),
            "UseGradient" => is(kind.is_gradient),
            "UseE" => is(kind.aux.is_some()),
            "AmaxDCheck" => is(kind.writes_amax),
            "SwizzleTensorA" => is(kind.swizzled[0]),
            "SwizzleTensorB" => is(kind.swizzled[1]),
            "MXBlockA" => *value == kind.scale_blocks[0],
            "MXBlockB" => *value == kind.scale_blocks[1],
            "Sparse" | "SparseA" | "StochasticRounding" | "ActivationNoGuard" => is(false),
            "DataTypeE" => kind.aux.is_none_or(|own| value == own),
            "UseBias" => kind.bias.is_none() || level != 0,
            "BiasDataTypeWhiteList" => kind.bias.is_none_or(|own| lists(own.data_type.into())),
            "BiasSrcWhiteList" => {
                (kind.bias).is_none_or(|own| lists((own.source as u8 - b'A').into()))
            }
            "UseScaleAB" => {
                (kind.input_scales).is_none_or(|own| value == own || level != 0 && own == "Scalar")
            }
            "UseScaleCD" => !kind.scales_cd || level != 0,
            "UseScaleAlphaVec" => !kind.has_alpha_vector || level & 1 != 0,
            "Activation" => kind.activation.is_none() || value == "All" || value == "Hipblaslt_all",
            "ActivationComputeType" => kind.activation.is_none() || value == kind.compute,
            "SupportDeviceUserArguments" => !kind.is_grouped || level != 0,
            "Fp16AltImpl" => kind.alternative_f16[0],
            "Fp16AltImplRound" => kind.alternative_f16[1],
            "CUEfficiency" => kind.prefers_few_compute_units,
            "DataTypeMXSA" | "DataTypeMXSB" => {
                return Fit::unknown_unless(kind.scale_blocks == [0; 2]);
            }
            "UseGateResidual" => return Fit::unknown_unless(level == 0),
            "GateResidualDataTypeWhiteList"
            | "KernelLanguageCompatible"
            | "ArithmeticUnitCompatible"
            | "EqualityMatching"
            | "FreeSizeMatching"
            | "GridBasedMatching"
            | "PredictionMatching"
            | "RangeMatching" => true,
            // These depend on the sizes or the card.
            "WorkspaceCheck" | "WorkgroupMappingXCCCheck" | "LaunchLimits" => true,
            "FalsePred" => false,
            // Only a variable of the environment turns these on.
            _ if name.starts_with("Experimental") => false,
            _ => return Fit::Unknown,
        })
    }
}
