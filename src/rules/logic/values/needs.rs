//! What the build needs of single parameters, beyond what their lists say.
//!
//! The lists come from giving each key of real logic a null, a 0 and a word, and running upstream's
//! loader on the result. To those are added the numbers that the catalog carries.

use crate::model::dialect::Dialect;
use crate::model::logic::LogicDialect;
use crate::model::tables::{Tables, Type, Types, Value};

/// Version 5's switches for how workgroups share out tiles.
pub(super) const POLICY: [&str; 4] = [
    "StreamK",
    "StreamKForceDPOnly",
    "TileProcessingStrategy",
    "WorkAssignment",
];

/// Keys for each generator: both, TensileLite alone, and classic Tensile alone.
struct Keys([&'static str; 3]);

impl Keys {
    fn has(&self, dialect: Dialect, key: &str) -> bool {
        let [both, lite, classic] = self.0;
        let own = if dialect.is_lite() { lite } else { classic };
        both.split(' ')
            .chain(own.split(' '))
            .any(|name| name == key)
    }
}

/// The generator or the runtime divides by these.
const DIVISORS: Keys = Keys([
    "AssertFree0ElementMultiple AssertFree1ElementMultiple AssertSummationElementMultiple DepthU \
     InnerUnroll MaxOccupancy NumLoadsCoalescedA NumLoadsCoalescedB StoreVectorWidth WavefrontSize",
    "GlobalReadVectorWidthA GlobalReadVectorWidthB LocalReadVectorWidth VectorWidthA VectorWidthB",
    "DepthULdsDivisor GlobalReadVectorWidth GlobalSplitU MacroTileShapeMax",
]);

/// The generator computes with these, or copies them into the catalog.
const NUMBERS: Keys = Keys([
    "AssertAIGreaterThanEqual AssertAILessThanEqual GlobalReadPerMfma LdsPadA LdsPadB MagicDivAlg \
     NonTemporalA NonTemporalB NonTemporalC NonTemporalD PrefetchLocalRead StaggerU \
     StaggerUMapping StreamK WorkGroupMapping",
    "ActivationFused GlobalSplitU GlobalSplitUCoalesced GlobalSplitUWorkGroupMappingRoundRobin \
     LdsBlockSizePerPadA LdsBlockSizePerPadB LdsBlockSizePerPadMetadata LdsPadMetadata NonTemporal \
     NonTemporalE NonTemporalMetadata NonTemporalWS PrefetchGlobalRead ScheduleIterAlg \
     StaggerUStride WorkGroupMappingXCC WorkGroupMappingXCCGroup",
    "FractionalLoad LocalDotLayout LocalReadVectorWidth MacroTileShapeMin PackBatchDims \
     PackFreeDims VectorAtomicWidth VectorWidth _WorkspaceSizePerElemC",
]);

const MAPPINGS: Keys = Keys([
    "",
    "InternalSupportParams",
    "AssertSizeEqual AssertSizeGreaterThan AssertSizeLessThan AssertSizeMultiple AssertStrideAEqual \
     AssertStrideBEqual AssertStrideCEqual AssertStrideDEqual",
]);

/// Whether the key holds a list of numbers. Those are judged against each other, not against a list.
pub(super) fn is_list(key: &str) -> bool {
    matches!(
        key,
        "ISA" | "MacroTile" | "MatrixInstruction" | "ThreadTile" | "WorkGroup"
    )
}

/// Why the build cannot work with the value. `is_unlisted` says that it is not among the valid ones.
pub(super) fn unmet(
    dialect: &LogicDialect,
    key: &str,
    value: &Value,
    is_unlisted: bool,
) -> Option<&'static str> {
    let is_among = |keys: &Keys| keys.has(dialect.name, key);
    let is_pair = |items: &[Value]| matches!(items, [Value::Int(_), Value::Int(_)]);
    Some(match (key, value) {
        ("SolutionIndex", Value::Int(_)) | ("MatrixInstruction", Value::List(_)) => return None,
        ("ThreadTile", Value::List(items)) if is_pair(items) => return None,
        ("SolutionIndex", _) => "and must be an integer",
        ("MatrixInstruction", _) => "and must be a list",
        ("ThreadTile", _) => "and must be two numbers",
        ("CustomKernelName", Value::Str(_)) => return None,
        ("CustomKernelName", _) if value.is_truthy() || !dialect.is_version_5() => {
            "and must be a name, or `''`"
        }
        // Below zero, only the values that leave the choice to the generator have a meaning.
        ("LdsPadA" | "LdsPadB", Value::Int(..-1)) => "and a pad cannot be negative",
        ("StaggerU", Value::Int(..0)) => "and the catalog loads only if it is not negative",
        (_, Value::Int(0) | Value::Bool(false)) if is_among(&DIVISORS) => {
            "and the build divides by it"
        }
        (_, Value::Int(..0)) if is_unlisted && is_among(&DIVISORS) => "and must be positive",
        (_, Value::Float(_)) if is_among(&DIVISORS) => "and must be an integer",
        (_, Value::Map { .. }) if is_among(&MAPPINGS) => return None,
        _ if is_among(&MAPPINGS) => "and must be a mapping",
        _ if value.number().is_none() && (is_among(&DIVISORS) || is_among(&NUMBERS)) => {
            "and the build needs a number"
        }
        _ if is_unsortable(dialect, key, value) => {
            "and the build stops when it sorts the values that its kernels have"
        }
        _ => return None,
    })
}

/// Before version 5, the build sorts each parameter's values over all kernels, and Python cannot
/// order null, numbers, strings and lists among each other.
fn is_unsortable(dialect: &LogicDialect, key: &str, value: &Value) -> bool {
    const NUMERIC: [Type; 3] = [Type::Bool, Type::Int, Type::Float];
    const OVERWRITTEN: [&str; 2] = ["ISA", "DirectToVgprSparseMetadata"];
    let kind = value.type_of();
    let has_own_kind = |due: &Types| {
        due.allows(kind) || NUMERIC.contains(&kind) && NUMERIC.into_iter().any(|it| due.allows(it))
    };
    // A true value of another type is `logic/misleading-type`'s to judge.
    !value.is_truthy()
        && !dialect.is_version_5()
        && !OVERWRITTEN.contains(&key)
        && (dialect.tables.solution.get(key)).is_some_and(|it| !has_own_kind(&it.types))
}

/// Whether the key looks like a condition on sizes, and is none that the catalog's writer knows.
pub(super) fn is_unknown_assertion(dialect: &LogicDialect, key: &str, value: &Value) -> bool {
    let is_condition = if key.ends_with("Multiple") {
        value.integer() != Some(1)
    } else {
        key.starts_with("Assert")
    };
    // Version 5 gains and drops assertions too often for its tables to settle this.
    is_condition
        && !dialect.is_version_5()
        && !(key == "AssertMinApproxSize" && dialect.name == Dialect::Classic)
        && dialect
            .vocabularies()
            .chain([&**Tables::bundled(dialect.name)])
            .all(|tables: &Tables| tables.solution.lacks(key))
}

/// Whether the generator may have put the value there itself, though no config may ask for it.
pub(super) fn is_derived(key: &str, value: &Value) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
    match *value {
        // `logic/xcc-mapping` knows more about this one.
        Value::Int(_) if key == "WorkGroupMappingXCC" => true,
        Value::Int(0) => matches!(key, "StaggerUStride" | "GlobalSplitU") || starts(&["LdsPad"]),
        Value::Int(number @ 1..) => {
            starts(&["LdsPad", "LdsBlockSizePerPad", "NumLoadsCoalesced", "InnerUnroll", "StaggerUStride"])
                || key.contains("VectorWidth") && matches!(number, 8 | 16 | 32)
                // Raised to `DepthU`, where a kernel can have no tail loop.
                || key == "AssertSummationElementMultiple" && number % 8 == 0
        }
        // The instruction's former name.
        Value::Str(ref name) => key == "MACInstruction" && name == "MAC",
        _ => is_list(key),
    }
}
