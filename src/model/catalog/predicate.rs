//! Problem and task predicates: what a problem must be like for a row or a solution to be chosen.

use serde_json::Value;

use super::limit::{Limit, limit};
use crate::formats::binary::BinaryError;
use crate::formats::msgpack::{self, Reader};

/// Predicates that compare one setting of the problem, or of its caller, with their value.
const SETTINGS: &[&str] = &[
    "Activation",
    "ActivationComputeType",
    "ActivationNoGuard",
    "AmaxDCheck",
    "ArithmeticUnitCompatible",
    "BiasDataTypeWhiteList",
    "BiasSrcWhiteList",
    "DataTypeE",
    "DeterministicMode",
    "F32XdlMathOp",
    "Fp16AltImpl",
    "Fp16AltImplRound",
    "GroupedGemm",
    "HighPrecisionAccumulate",
    "KernelLanguageCompatible",
    "Sparse",
    "StochasticRounding",
    "StridedBatched",
    "SupportDeviceUserArguments",
    "SwizzleTensorA",
    "SwizzleTensorB",
    "UseBias",
    "UseE",
    "UseGradient",
    "UseScaleAB",
    "UseScaleAlphaVec",
    "UseScaleCD",
    "WorkgroupMappingXCCCheck",
    "WorkspaceCheck",
];

/// One predicate that is no `And`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Predicate {
    /// Its `type`, such as `Free0SizeMultiple`.
    pub(crate) name: String,
    pub(crate) condition: Condition,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Condition {
    Size(Dimension, Bound),
    /// K is at least this for each part of a sum that is split.
    DepthOfEachPart(u64),
    /// The elements of one column of a matrix are adjacent.
    UnitStride,
    /// C and D have the same strides.
    EqualStrides,
    /// C and D are one buffer.
    InPlace,
    /// The value of alpha, or `None` for any.
    Alpha(Option<f64>),
    Beta(Option<f64>),
    /// A persistent kernel's workgroups each have more than one tile to take.
    MoreTilesThanWorkgroups,
    Operation(String),
    /// The types of A, B, C and D, and in TensileLite further ones.
    Types(Vec<String>),
    /// The activations that a caller may choose.
    Activations(Vec<String>),
    /// One of [`SETTINGS`], with its value.
    Setting(Value),
    Limit(Limit),
    /// The leading dimension of A, B, C or D, or with `is_leading` false the stride within a column.
    Stride {
        matrix: usize,
        is_leading: bool,
        value: u64,
    },
    /// All parts of one of these hold.
    AnyOf(Vec<Vec<Predicate>>),
    /// Not all of these hold.
    Not(Vec<Predicate>),
    /// Any other type or shape of operands, with its value.
    Other(Value),
}

/// The sizes of a problem, in the order of their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    M,
    N,
    Batch,
    K,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    MultipleOf(u64),
    AtLeast(u64),
    AtMost(u64),
    Exactly(u64),
}

impl Predicate {
    /// Stands in for one that cannot be decoded, of which nothing is known.
    pub(crate) fn unreadable() -> Self {
        Self {
            name: "predicate".into(),
            condition: Condition::Other(Value::Null),
        }
    }

    pub(super) fn of_operation(operation: &str) -> Self {
        Self {
            name: "OperationIdentifierEqual".into(),
            condition: Condition::Operation(operation.into()),
        }
    }

    /// Reads the predicate that starts here, and returns its parts, all of which must hold.
    pub(crate) fn read_parts(mut reader: Reader<'_>) -> Result<Vec<Self>, BinaryError> {
        Ok(parts_of(&msgpack::deserialize(reader.raw()?)?))
    }
}

fn parts_of(predicate: &Value) -> Vec<Predicate> {
    let mut parts = Vec::new();
    add_parts(predicate, &mut parts);
    parts
}

fn add_parts(predicate: &Value, parts: &mut Vec<Predicate>) {
    let name = predicate["type"].as_str().unwrap_or_default();
    match (name, &predicate["value"]) {
        ("TruePred", _) => {}
        ("And", Value::Array(inner)) => inner.iter().for_each(|part| add_parts(part, parts)),
        (_, value) => {
            let index = predicate["index"].as_i64().unwrap_or(0);
            let mut add = |name: &str, value: &Value| {
                let known = condition(name, index, value);
                parts.push(Predicate {
                    name: name.into(),
                    condition: known.unwrap_or_else(|| Condition::Other(value.clone())),
                });
            };
            if name != "SizeInRange" {
                return add(name, value);
            }
            if let Some(below) = value["min"].as_u64().and_then(|least| least.checked_sub(1)) {
                add("SizeGreaterThan", &below.into());
            }
            if !value["max"].is_null() {
                add("SizeLessThan", &value["max"]);
            }
        }
    }
}

fn condition(name: &str, index: i64, value: &Value) -> Option<Condition> {
    use Bound::{AtLeast, AtMost, Exactly, MultipleOf};
    use Condition::Size;
    use Dimension::{Batch, K, M, N};
    let number = value.as_u64();
    let indexed = || [M, N, Batch, K].get(usize::try_from(index).ok()?).copied();
    let names = || -> Option<Vec<String>> {
        let items = value.as_array()?.iter();
        items.map(|item| Some(item.as_str()?.into())).collect()
    };
    let factor = || match value.as_str()? {
        "Any" => Some(None),
        number => number.parse().ok().map(Some),
    };
    Some(match name {
        "Free0SizeMultiple" => Size(M, MultipleOf(number?)),
        "Free1SizeMultiple" => Size(N, MultipleOf(number?)),
        "BatchSizeMultiple" => Size(Batch, MultipleOf(number?)),
        "BoundSizeMultiple" => Size(K, MultipleOf(number?)),
        "SizeMultiple" => Size(indexed()?, MultipleOf(number?)),
        "LeadingFree0SizesGreaterOrEqual" => Size(M, AtLeast(number?)),
        "LeadingFree1SizesGreaterOrEqual" => Size(N, AtLeast(number?)),
        "BatchSizeEqual" => Size(Batch, Exactly(number?)),
        "SizeEqual" => Size(indexed()?, Exactly(number?)),
        "SizeGreaterThan" => Size(indexed()?, AtLeast(number?.saturating_add(1))),
        "SizeLessThan" => Size(indexed()?, AtMost(number?.saturating_sub(1))),
        "GlobalSplitUCheckMinK" => match number {
            Some(least) => Size(K, AtLeast(least)),
            None => Condition::DepthOfEachPart(value[0].as_u64()?),
        },
        "StrideAEqual" | "StrideBEqual" | "StrideCEqual" | "StrideDEqual"
            if index == 0 && number == Some(1) =>
        {
            Condition::UnitStride
        }
        "StrideAEqual" | "StrideBEqual" | "StrideCEqual" | "StrideDEqual"
            if matches!(index, 0 | 1) =>
        {
            Condition::Stride {
                matrix: usize::from(name.as_bytes()["Stride".len()] - b'A'),
                is_leading: index == 1,
                value: number?,
            }
        }
        "Or" => Condition::AnyOf(value.as_array()?.iter().map(parts_of).collect()),
        "Not" => Condition::Not(parts_of(value)),
        "CDStridesEqual" | "LDCEqualsLDD" => Condition::EqualStrides,
        "CEqualsD" => Condition::InPlace,
        "AlphaValue" => Condition::Alpha(factor()?),
        "BetaValue" => Condition::Beta(factor()?),
        "BetaZero" => Condition::Beta(Some(0.0)),
        "BetaOne" => Condition::Beta(Some(1.0)),
        "PersistentKernelCheck" => Condition::MoreTilesThanWorkgroups,
        "OperationIdentifierEqual" => Condition::Operation(value.as_str()?.into()),
        "TypesEqual" => Condition::Types(names()?),
        "ActivationEnumWhiteList" => Condition::Activations(names().unwrap_or_default()),
        _ if SETTINGS.contains(&name) => Condition::Setting(value.clone()),
        _ => Condition::Limit(limit(name, value)?),
    })
}
