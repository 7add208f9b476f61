//! The values that the build copies into the catalog as they are written.
//!
//! Python takes `1`, `1.0` and `true` for the same, so the build goes through. The runtime does not,
//! and refuses the whole catalog. The keys come from giving each key of real logic another of these
//! types, and comparing the catalogs that upstream's generators then write.

use super::value_types::type_of;
use crate::formats::yaml::interned::Value;
use crate::model::logic::{Field, Key, LogicDialect};
use crate::model::tables::{SUPPORT_SWITCHES, Type};

/// An entry with which the catalog does not load.
pub(super) struct Mistyped<'a> {
    pub(super) key: &'a str,
    pub(super) value: Value<'a>,
    due: Type,
}

impl<'a> Mistyped<'a> {
    /// An entry of a solution, or one of the entries in its value.
    pub(super) fn in_solution(dialect: &LogicDialect, field: Field<'a>) -> Option<Self> {
        // Version 5 overwrites a solution's problem type.
        let reads_copy = !dialect.is_version_5() && dialect.also_version_5.is_none();
        if field.is(Key::InternalSupportParams) || field.is(Key::ProblemType) && reads_copy {
            return (field.value.entries()?)
                .filter_map(|(key, value)| Self::of(dialect, key, value))
                .find(|it| !it.is_turned_off_in(field.value));
        }
        Self::of(dialect, field.key, field.value)
    }

    /// An entry of the file's own problem type, which gives only the predicates that lead to its table.
    pub(super) fn in_problem_type(dialect: &LogicDialect, field: Field<'a>) -> Option<Self> {
        let is_predicate = match field.key {
            "OutputAmaxD" | "UseBeta" | "UseInitialStridesAB" | "UseInitialStridesCD" => false,
            key => dialect.name.is_lite() || key == "HighPrecisionAccumulate",
        };
        Self::of(dialect, field.key, field.value).filter(|_| is_predicate)
    }

    fn of(dialect: &LogicDialect, key: &'a str, value: Value<'a>) -> Option<Self> {
        let due = due_type(dialect, key)?;
        let is_mistyped = match due {
            Type::List => {
                (value.items()?).any(|it| matches!(type_of(it), Type::Bool | Type::Float))
            }
            _ => type_of(value) != due,
        };
        is_mistyped.then_some(Self { key, value, due })
    }

    /// Whether the generator writes `false` over this switch, for want of the feature that it is about.
    fn is_turned_off_in(&self, problem_type: Value<'_>) -> bool {
        let has = |key| problem_type.get(key).is_some_and(Value::is_truthy);
        self.value.is_truthy()
            && match self.key {
                "ActivationNoGuard" => !has("Activation") || !has("Gradient"),
                "Gradient" => !has("Activation") && !has("UseBias"),
                "UseE" => !has("Activation"),
                _ => false,
            }
    }

    /// Words that follow the key and its value.
    pub(super) fn why(&self) -> String {
        format!("and the catalog loads only if that is {}", self.wanted())
    }

    pub(super) fn help(&self) -> String {
        match (self.due, self.value.integer()) {
            (Type::Bool, Some(number)) => format!("write `{}`", number != 0),
            (Type::Int, Some(number)) => format!("write `{number}`"),
            _ => format!("write {}", self.wanted()),
        }
    }

    fn wanted(&self) -> String {
        match self.due {
            Type::List => "a list of integers".to_owned(),
            due => due.to_string(),
        }
    }
}

/// The type in which the runtime reads a key, if the build copies it. A list is one of integers.
#[rustfmt::skip]
fn due_type(dialect: &LogicDialect, key: &str) -> Option<Type> {
    let is_lite = dialect.name.is_lite();
    Some(match key {
        "HighPrecisionAccumulate" | "StridedBatched" | "UseBeta" | "UseInitialStridesAB"
        | "UseInitialStridesCD" => Type::Bool,
        "DepthU" | "GlobalSplitU" | "StaggerU" | "WorkGroupMapping" => Type::Int,
        "WorkGroup" => Type::List,

        "StochasticRounding" if !is_lite => Type::Bool,
        "PackBatchDims" | "PersistentKernel" if !is_lite => Type::Int,
        _ if !is_lite => return None,

        "ActivationFused" | "ActivationNoGuard" | "GlobalSplitUCoalesced"
        | "GlobalSplitUWorkGroupMappingRoundRobin" | "Gradient" | "GroupedGemm" | "OutputAmaxD"
        | "SupportUserArgs" | "UseE" | "UseScaleCD" => Type::Bool,
        _ if SUPPORT_SWITCHES.contains(&key) => Type::Bool,
        "KernArgsVersion" | "MagicDivAlg" | "StaggerUMapping" | "StoreVectorWidth" | "StreamK"
        | "WorkGroupMappingXCCGroup" => Type::Int,
        "MatrixInstruction" => Type::List,
        // Earlier generators had booleans here, so only a checkout tells.
        "UseBias" | "UseScaleAlphaVec" if dialect.is_checkout => {
            dialect.tables.problem_type.default_of(key)?.type_of()
        }
        _ => return None,
    })
}
