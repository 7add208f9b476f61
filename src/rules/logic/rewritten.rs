//! The values that the 2024 TensileLite replaces before it reads them. What stands there does no harm.

use amdgpu::MatrixUnit;

use super::File;
use crate::model::dialect::Dialect;
use crate::model::logic::{Field, Key, ProblemType, Solution};
use crate::model::tables::Value;

/// Keys of the problem type that it writes anew, or of which it only asks whether they are true.
const IN_PROBLEM_TYPE: [&str; 12] = [
    "Activation",
    "AllowNoFreeDims",
    "BetaOnlyUseBias",
    "IndexAssignmentsMetadata",
    "MirrorDimsMetadata",
    "NumIndicesLD",
    "SetConstStrideBias",
    "SilentHighPrecisionAccumulate",
    "TileAwareSelection",
    // The index assignments must agree with these, so a wrong one still shows.
    "Batched",
    "TransposeA",
    "TransposeB",
];

pub(super) fn in_problem_type(dialect: Dialect, key: &str) -> bool {
    dialect == Dialect::Lite2024 && IN_PROBLEM_TYPE.contains(&key)
}

/// Whether it turns this switch of a problem type off, for want of the feature that it is about.
pub(super) fn is_switched_off(dialect: Dialect, problem: &ProblemType, key: &str) -> bool {
    let has_activation = problem.get("ActivationType").is_some();
    dialect == Dialect::Lite2024
        && match key {
            "UseE" => !has_activation,
            "ActivationNoGuard" => !problem.flag("Gradient"),
            _ => false,
        }
}

pub(super) fn in_solution(file: &File<'_>, solution: &Solution<'_>, field: Field<'_>) -> bool {
    let (logic, problem) = (file.logic, &file.logic.problem_type);
    if logic.dialect.name != Dialect::Lite2024 {
        return false;
    }
    let is_off = |key| solution.flag(key) != Some(true);
    let is_plain = solution.flag(Key::MatrixInstruction) == Some(false);
    let architecture = logic.header.architecture.value.as_str();
    match field.key {
        "ISA" | "_GlobalAccumulation" => true,
        // Whatever Python can search in, and is no mapping, gives the defaults.
        "InternalSupportParams" => field.value.string().is_some() || field.value.items().is_some(),
        // It only spares a solution from being refused.
        "NoReject" => field.value.is_truthy(),
        "DirectToVgprSparseMetadata" => !problem.flag("Sparse"),
        "StreamKAtomic" | "StreamKXCCMapping" => is_off(Key::StreamK),
        "StaggerUMapping" | "StaggerUStride" => solution.integer(Key::StaggerU) == Some(0),
        // Without a matrix instruction it reads one element at a time, and nothing ahead.
        "GlobalReadVectorWidthA" | "GlobalReadVectorWidthB" | "ClusterLocalRead" => is_plain,
        "LocalReadVectorWidth" => is_plain && Value::from(field.value).number().is_some(),
        "PrefetchLocalRead" => is_plain || solution.integer(Key::ScheduleIterAlg) == Some(2),
        "MIArchVgpr" => !is_plain && logic.header.family.matrix_unit != MatrixUnit::Mfma,
        // These it only switches off.
        "PreloadKernArgs" | "OptNoLoadLoop" | "ActivationFuncCall" if !field.value.is_truthy() => {
            false
        }
        "PreloadKernArgs" => architecture != "gfx90a" && !architecture.starts_with("gfx94"),
        "OptNoLoadLoop" => problem.flag("UseScaleAB"),
        "ActivationFuncCall" => !matches!(
            problem.get("ActivationType"),
            Some(Value::Str(name)) if name.ends_with("all")
        ),
        _ => false,
    }
}
