//! Predicates in the users' words.

use serde_json::Value;

use super::task::Task;
use crate::model::catalog::{Bound, Condition, Limit, Predicate};
use crate::model::service::words::{data_type, series};
use crate::model::workload::ProblemKind;

/// All of `phrases`, with one "not with" for those that start so.
pub(super) fn joined(mut phrases: Vec<String>) -> String {
    const NOT_WITH: &str = "not with ";
    let lacking = Vec::from_iter(phrases.extract_if(.., |it| it.starts_with(NOT_WITH)));
    let lacking = Vec::from_iter(lacking.iter().map(|it| it[NOT_WITH.len()..].to_owned()));
    if !lacking.is_empty() {
        phrases.insert(0, format!("{NOT_WITH}{}", series(&lacking, "and")));
    }
    phrases.join(" and ")
}

/// "only with X" if the solution insists on it, and else "not with X".
pub(super) fn only_if(insists: bool, what: &str) -> String {
    format!("{} {what}", if insists { "only" } else { "not" })
}

/// What a predicate that does not hold asks for, to follow "gfx942 has f16 TN, but".
pub(super) fn phrase(predicate: &Predicate, task: &Task<'_>) -> String {
    let kind = &task.asked.kind;
    let too_large = |what: &str| format!("not with {what} this large");
    match &predicate.condition {
        &Condition::Size(dimension, bound) => {
            let name = ["M", "N", "the batch", "K"][dimension as usize];
            match bound {
                Bound::MultipleOf(step) => format!("only where {name} is a multiple of {step}"),
                Bound::AtLeast(least) => format!("only where {name} is at least {least}"),
                Bound::AtMost(most) => format!("only where {name} is at most {most}"),
                Bound::Exactly(size) => format!("only where {name} is {size}"),
            }
        }
        Condition::DepthOfEachPart(_) => "only with a larger K".into(),
        Condition::EqualStrides => "only where C and D have the same strides".into(),
        Condition::InPlace => "only where C and D are one buffer".into(),
        Condition::Alpha(Some(due)) => format!("only where alpha is {due}"),
        Condition::Beta(Some(due)) => format!("only where beta is {due}"),
        Condition::Stride { .. } => "only with other strides".into(),
        Condition::Limit(Limit::InputOffsets(_)) => too_large("lda or ldb"),
        Condition::Limit(Limit::OffsetsInC(_)) => too_large("ldc"),
        Condition::Limit(Limit::OffsetsInD(_)) => too_large("ldd"),
        Condition::Limit(_) => too_large("M, N and the batch"),
        Condition::Types(_) => format!("not multiplied as {}", kind.multiplied_as()),
        Condition::Activations(_) => not_activated(kind),
        _ if predicate.name == "WorkspaceCheck" => {
            format!(
                "only with a workspace of more than {} bytes",
                task.workspace
            )
        }
        Condition::Setting(value) | Condition::Other(value) => {
            setting(&predicate.name, value, kind)
        }
        _ => setting(&predicate.name, &Value::Null, kind),
    }
}

fn not_activated(kind: &ProblemKind) -> String {
    format!("not with {}", kind.activation_word().unwrap_or_default())
}

fn setting(name: &str, value: &Value, kind: &ProblemKind) -> String {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let types = Vec::from_iter(items.iter().filter_map(Value::as_str).map(data_type)).join(" or ");
    match name {
        "UseBias" => "not with a bias".into(),
        "BiasDataTypeWhiteList" if types.is_empty() => "not with a bias".into(),
        "BiasDataTypeWhiteList" => format!("only with {types} bias"),
        "BiasSrcWhiteList" => {
            let source = kind.bias.map_or('D', |bias| bias.source);
            format!("not with the bias gradient of {source}")
        }
        "Activation" => not_activated(kind),
        "HighPrecisionAccumulate" | "ActivationComputeType" => {
            format!("not with {} compute", data_type(kind.compute))
        }
        "DataTypeE" if kind.aux.is_some() => format!("only with {types} aux"),
        "UseScaleAB" => match value.as_str().filter(|it| !it.is_empty()) {
            Some(how) => format!("only with {:.40} A/B scales", how.to_lowercase()),
            None => "not with A/B scales".into(),
        },
        "UseScaleCD" => "not with C/D scales".into(),
        "UseScaleAlphaVec" => "not with an alpha vector".into(),
        "UseE" => only_if(kind.aux.is_none(), "with an aux tensor"),
        "UseGradient" => only_if(!kind.is_gradient, "with a gradient"),
        "AmaxDCheck" => only_if(!kind.writes_amax, "with amax"),
        "GroupedGemm" | "SupportDeviceUserArguments" => only_if(!kind.is_grouped, "grouped"),
        "StridedBatched" => only_if(!kind.uses_pointer_arrays, "with pointer arrays"),
        "F32XdlMathOp" => only_if(!kind.has_xf32_math, "with xf32 math"),
        "DeterministicMode" => "only where atomics are allowed".into(),
        "SwizzleTensorA" => only_if(!kind.swizzled[0], "with A swizzled"),
        "SwizzleTensorB" => only_if(!kind.swizzled[1], "with B swizzled"),
        "MXBlockA" | "MXBlockB" => only_if(kind.scale_blocks == [0; 2], "with block scales"),
        "Sparse" | "SparseA" => "only sparse".into(),
        "StochasticRounding" => "only with stochastic rounding".into(),
        "Fp16AltImpl" | "Fp16AltImplRound" | "CUEfficiency" => "only with other `--flags`".into(),
        _ => format!("only where its `{name:.40}` holds"),
    }
}
