//! What one version of Tensile accepts: its parameters, data types and architectures.
//!
//! Tables are read from a checkout's Python, or from the schemas that are bundled with us.

mod allowed;
mod checkout;
mod integers;
mod parameter;
mod schema;
mod value;
mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub(crate) use checkout::{
    CODENAMES, FEATURES, Gap, PACKAGE_NAMES, SUPPORTED_ISAS, VERSION, gfx_name, read_package,
};
pub(crate) use parameter::{Parameter, Rejection, Table};
pub(crate) use value::{Type, Types, Value};
pub(crate) use version::Version;

use super::data_type::{DataType, DataTypes, operands};
use super::dialect::Dialect;
use super::target::is_stepping;

/// The switches of `InternalSupportParams` that the build copies into the catalog as they are written.
/// The runtime refuses a catalog in which one is no boolean.
pub(crate) const SUPPORT_SWITCHES: [&str; 4] = [
    "SupportCustomStaggerU",
    "SupportCustomWGM",
    "SupportUserGSU",
    "UseUniversalArgs",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tables {
    pub(crate) dialect: Dialect,
    /// The generator's version, which `MinimumRequiredVersion` is held against.
    pub(crate) version: String,
    /// Whether `1` for `true` stops it.
    pub(crate) strict_types: bool,
    pub(crate) globals: Table,
    /// What a config may fork on.
    pub(crate) solution: Table,
    pub(crate) solution_defaults: BTreeMap<String, Value>,
    /// Solution parameters that allow more values on gfx1250.
    pub(crate) solution_on_gfx1250: Table,
    /// What a `custom.config` may set besides, or in place of, the solution parameters.
    pub(crate) custom_kernel: Table,
    pub(crate) internal_support: Table,
    pub(crate) problem_type: Table,
    /// The keys of a config's `LibraryLogic`.
    pub(crate) library_logic: Table,
    /// What the generator looks up in a config, besides the sections that it always had.
    #[serde(default)]
    pub(crate) further_sections: BTreeSet<String>,
    /// Every activation, in lower case. Upstream takes them in any case.
    pub(crate) activations: BTreeSet<String>,
    /// The library types that the build takes and the runtime loads, as a logic file spells them.
    pub(crate) library_types: BTreeSet<String>,
    /// Whether the generator translates `StreamK` to a strategy and an assignment.
    pub(crate) has_execution_policy: bool,
    pub(crate) data_types: DataTypes,
    /// Letters of A, B, the output and the computation.
    gemm_types: BTreeSet<[String; 4]>,
    pub(crate) matrix_instructions: MatrixInstructions,
    pub(crate) architectures: Architectures,
    /// The names of hardware and assembler capabilities.
    pub(crate) capabilities: BTreeSet<String>,
}

/// Instructions as `[M, N, K, B]`; the maps are keyed by data type letters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MatrixInstructions {
    pub(crate) mfma: BTreeMap<String, Vec<[i64; 4]>>,
    pub(crate) smfma: BTreeMap<String, Vec<[i64; 4]>>,
    pub(crate) wmma: Vec<[i64; 4]>,
    pub(crate) swmmac: Vec<[i64; 4]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Architectures {
    /// The supported ISAs, as gfx names.
    pub(crate) supported: Vec<String>,
    /// `architectureMap`: from a target, perhaps with its `xnack`, to its schedule name.
    pub(crate) codenames: BTreeMap<String, String>,
    /// PCI ids by gfx name, in lower-case hexadecimal.
    pub(crate) chip_ids: BTreeMap<String, Vec<String>>,
    pub(crate) chip_id_fallbacks: BTreeMap<String, Vec<String>>,
    pub(crate) cu_counts: BTreeMap<String, Vec<i64>>,
    /// What a bare gfx name is built with, such as `sramecc+`. Only a checkout has these.
    pub(crate) features: BTreeMap<String, Vec<String>>,
}

impl Architectures {
    /// The supported ISAs, and their steppings that are architectures of their own.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let steppings = self.codenames.keys().filter(|name| is_stepping(name));
        self.supported.iter().chain(steppings).map(String::as_str)
    }
}

/// Keys that generators derive, or once had, and that logic files therefore hold.
const STORED_SOLUTION_KEYS: &str = include_str!("tables/stored_solution_keys.txt");
const STORED_PROBLEM_TYPE_KEYS: &str = include_str!("tables/stored_problem_type_keys.txt");

impl Tables {
    pub(crate) fn bundled(dialect: Dialect) -> &'static Arc<Self> {
        static LOADED: [OnceLock<Arc<Tables>>; 3] = [const { OnceLock::new() }; 3];
        let text = match dialect {
            Dialect::Classic => include_str!("../../schemas/tensile.schema.json"),
            Dialect::Lite2024 => include_str!("../../schemas/tensilelite-2024.schema.json"),
            Dialect::Lite => include_str!("../../schemas/tensilelite.schema.json"),
        };
        LOADED[dialect as usize]
            .get_or_init(|| Arc::new(schema::read(text).expect("a bundled schema is valid")))
    }

    /// A JSON Schema for configs, which holds these tables too.
    pub(crate) fn to_schema(&self) -> String {
        schema::write(self)
    }

    /// The data type that a number, letter or name stands for.
    pub(crate) fn data_type(&self, value: &Value) -> Option<&DataType> {
        match value {
            Value::Int(number) => self.data_types.by_number(*number),
            Value::Bool(flag) => self.data_types.by_number(i64::from(*flag)),
            Value::Str(name) => self.data_types.by_name(name),
            _ => None,
        }
    }

    /// Whether the generator takes these letters. For a mixed type, give it as both inputs.
    pub(crate) fn supports_gemm(&self, [a, b]: [&str; 2], output: &str, compute: &str) -> bool {
        self.gemm_types
            .contains(&[operands(a)[0], operands(b)[1], output, compute].map(str::to_owned))
    }

    /// The letters of each output and compute type that the generator takes with these inputs.
    pub(crate) fn gemm_outputs(&self, [a, b]: [&str; 2]) -> impl Iterator<Item = (&str, &str)> {
        let inputs = [operands(a)[0], operands(b)[1]].map(str::to_owned);
        (self.gemm_types.iter())
            .filter(move |types| types[..2] == inputs)
            .map(|[_, _, output, compute]| (output.as_str(), compute.as_str()))
    }

    /// The keys that a solution in a logic file may have: parameters, and what is derived from them.
    pub(crate) fn solution_keys(&self) -> impl Iterator<Item = &str> {
        self.solution
            .names()
            .chain(self.solution_defaults.keys().map(String::as_str))
            .chain(self.custom_kernel.names())
            .chain(STORED_SOLUTION_KEYS.split_ascii_whitespace())
    }

    /// The keys that a ProblemType in a logic file may have.
    pub(crate) fn problem_type_keys(&self) -> impl Iterator<Item = &str> {
        self.problem_type
            .names()
            .chain(STORED_PROBLEM_TYPE_KEYS.split_ascii_whitespace())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(numbers: &[i64]) -> Value {
        Value::List(numbers.iter().copied().map(Value::Int).collect())
    }

    fn judge<'a>(tables: &'a Tables, name: &str, value: &Value) -> Result<(), Rejection<'a>> {
        tables
            .solution
            .get(name)
            .unwrap()
            .judge(value, tables.strict_types)
    }

    #[test]
    fn each_bundled_schema_is_what_its_tables_would_write() {
        for dialect in Dialect::ALL {
            let path = format!(
                "{}/schemas/{dialect}.schema.json",
                env!("CARGO_MANIFEST_DIR")
            );
            let committed = std::fs::read_to_string(&path)
                .unwrap()
                .replace("\r\n", "\n");
            assert!(
                Tables::bundled(dialect).to_schema() == committed,
                "{path} is stale"
            );
            assert_eq!(Tables::bundled(dialect).dialect, dialect);
        }
    }

    #[test]
    fn values_are_compared_as_python_compares_them() {
        let (old, new) = (
            Tables::bundled(Dialect::Lite2024),
            Tables::bundled(Dialect::Lite),
        );
        for (name, value) in [
            ("SourceSwap", Value::Int(1)),
            ("DepthU", Value::Float(32.0)),
            ("GlobalReadPerMfma", Value::Int(1)),
        ] {
            assert!(judge(old, name, &value).is_ok(), "{name}");
            assert!(
                matches!(judge(new, name, &value), Err(Rejection::Type(_))),
                "{name}"
            );
        }
        assert!(judge(old, "GlobalReadPerMfma", &Value::Float(0.07)).is_ok());
        assert!(matches!(
            judge(old, "GlobalReadPerMfma", &Value::Float(0.075)),
            Err(Rejection::Value(_))
        ));
        assert!(old.solution.lacks("DepthV"));
    }

    #[test]
    fn lists_are_judged_without_being_expanded() {
        let tables = Tables::bundled(Dialect::Lite2024);
        for (name, numbers, valid) in [
            ("MatrixInstruction", &[][..], true),
            ("MatrixInstruction", &[16, 16, 4, 4, 4, 32, 1, 2, 4], true),
            ("MatrixInstruction", &[16, 16, 16, 1, 4, 32, 1, 2, 4], false),
            ("MatrixInstruction", &[16, 16, 4, 4, 4, 33, 1, 2, 4], false),
            ("WorkGroup", &[16, 6, 1], true),
            ("WorkGroup", &[16, 5, 1], false),
            ("ISA", &[9, 0, 10], true),
        ] {
            assert_eq!(
                judge(tables, name, &list(numbers)).is_ok(),
                valid,
                "{name} {numbers:?}"
            );
        }
    }

    #[test]
    fn data_type_numbers_depend_on_the_dialect() {
        let letters = Dialect::ALL.map(|dialect| {
            &Tables::bundled(dialect)
                .data_types
                .by_number(11)
                .unwrap()
                .letter
        });
        assert_eq!(letters, ["B8", "F8", "F8N"]);
        assert!(Tables::bundled(Dialect::Lite).supports_gemm(["F8B8N"; 2], "H", "S"));
        assert!(!Tables::bundled(Dialect::Classic).supports_gemm(["H"; 2], "D", "S"));
    }
}
