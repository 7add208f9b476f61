//! The tables of parameters.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Gap, Reader, SOLUTION_TABLE, TYPE_OVERRIDES, VALID_PARAMETERS, all_entries, strings,
    words_between,
};
use crate::formats::python::Literal;
use crate::model::config::is_usual_section;
use crate::model::data_type::holds_data_type;
use crate::model::tables::allowed::Allowed;
use crate::model::tables::parameter::Shape;
use crate::model::tables::{Parameter, Table, Type, Types, Value};

/// Parameters whose values a function tests, in the versions that have that function.
#[rustfmt::skip]
const TESTED_BY_FUNCTION: [(&str, &str, Shape); 3] = [
    ("SpaceFillingAlgo", "checkSpaceFillAlgoIsValid", Shape::CurveOrders),
    ("SFCWGM", "checkSpaceFillAlgoWGMIsValid", Shape::CurveGrids),
    ("StinkyTofuRegisterAllocation", "checkStinkyTofuRegisterAllocationIsValid", Shape::RegisterAllocation),
];

impl Reader<'_, '_> {
    pub(super) fn globals(&mut self) -> Option<Table> {
        let typed = |default: &Literal| Parameter {
            default: None,
            ..with_default(default)
        };
        let mut table = table(&self.find(self.common, &["globalParameters"])?, typed)?;
        for assignment in self.package.key_assignments(self.common) {
            if assignment.target == "globalParameters" {
                table.parameters.entry(assignment.key.clone()).or_default();
            }
        }
        self.override_types(&mut table, TYPE_OVERRIDES);

        // Since the first of these came, a single value of either is put in a list before its
        // type is looked at.
        for (name, single) in [
            ("HybridAssignmentPolicy", Type::Str),
            ("StreamKHybridMode", Type::Int),
        ] {
            if table.has("HybridAssignmentPolicy")
                && let Some(parameter) = table.parameters.get_mut(name)
            {
                parameter.types.0.insert(single);
            }
        }

        const IGNORED: &str = "_GLOBAL_PARAMETER_IGNORE_KEYS";
        let ignored = self.find(self.common, &[IGNORED]);
        let all_read = ignored
            .as_ref()
            .and_then(Literal::items)
            .is_some_and(|items| items.iter().all(|item| item.as_str().is_some()));
        table.open |= !all_read && self.package.defines(self.common, IGNORED);
        let untyped = strings(ignored.as_ref()).chain(["MinimumRequiredVersion"]);
        table
            .parameters
            .extend(untyped.map(|name| (name.to_owned(), Parameter::default())));
        Some(table)
    }

    pub(super) fn library_logic(&mut self) -> Option<Table> {
        let mut table = table(
            &self.find(self.common, &["defaultAnalysisParameters"])?,
            with_default,
        )?;
        // Every version takes a list here; only the newest says so.
        if let Some(devices) = table.parameters.get_mut("DeviceNames") {
            devices.types.0.extend([Type::Str, Type::List]);
        }
        self.override_types(&mut table, "libraryLogicTypeOverrides");
        Some(table)
    }

    pub(super) fn further_sections(&self) -> BTreeSet<String> {
        const LOOK_UPS: [(&str, &str); 3] = [
            ("config.get(\"", "\""),
            ("FromConfig(\"", "\""),
            ("if \"", "\" in "),
        ];
        let sources: Vec<_> = ["Tensile.py", "run.py", "BenchmarkStructs.py"]
            .into_iter()
            .filter_map(self.files)
            .collect();
        let names = sources.iter().flat_map(|source| {
            LOOK_UPS
                .iter()
                .flat_map(|(before, after)| words_between(source, before, after))
        });
        names
            .filter(|name| name.starts_with(char::is_uppercase) && !is_usual_section(name))
            .map(str::to_owned)
            .collect()
    }

    /// Applies a table of the types that are due in place of those of the defaults.
    fn override_types(&mut self, table: &mut Table, overrides: &str) {
        let read = |dict: &Literal| -> Option<Vec<_>> {
            let entries = all_entries(dict)?;
            Some(
                entries
                    .map(|(name, types)| (name.to_owned(), named_types(types)))
                    .collect(),
            )
        };
        let Some(overrides) = self.find_optional(self.common, &[overrides], read) else {
            // Any of them may be overridden.
            for parameter in table.parameters.values_mut() {
                (parameter.types, parameter.unread) = (Types::default(), true);
            }
            return;
        };
        for (name, types) in overrides {
            if let Some(parameter) = table.parameters.get_mut(&name) {
                parameter.unread = types.is_none();
                parameter.types = types.unwrap_or_default();
            }
        }
    }

    pub(super) fn internal_support(&mut self) -> Option<Table> {
        if !self.dialect.is_lite() {
            return Some(Table::default());
        }
        table(
            &self.find(self.common, &["defaultInternalSupportParams"])?,
            with_default,
        )
    }

    pub(super) fn solution(&mut self) -> Option<Table> {
        let mut table = table(
            &self.find(VALID_PARAMETERS, &[SOLUTION_TABLE])?,
            with_values,
        )?;
        let index_maps = self.find(VALID_PARAMETERS, &["ASSERT_DIM_MAP_PARAMETERS"]);
        let index_maps = strings(index_maps.as_ref()).map(|name| (name, Shape::IndexMap));
        let tested = TESTED_BY_FUNCTION
            .into_iter()
            .filter(|(_, function, _)| self.package.defines(VALID_PARAMETERS, function))
            .map(|(name, _, shape)| (name, shape));
        for (name, shape) in tested.chain(index_maps) {
            if let Some(parameter) = table.parameters.get_mut(name) {
                parameter.shape = Some(shape);
            }
        }
        Some(table)
    }

    pub(super) fn solution_defaults(&mut self) -> Option<BTreeMap<String, Value>> {
        let listed = self.find(self.common, &["defaultBenchmarkCommonParameters"])?;
        let first = |(name, values): (&str, &Literal)| {
            Some((
                name.to_owned(),
                Value::from_literal(values.items()?.first()?)?,
            ))
        };
        Some(
            listed
                .items()?
                .iter()
                .flat_map(Literal::entries)
                .filter_map(first)
                .collect(),
        )
    }

    /// The bundled solution parameters are too narrow without the tables that widen them.
    fn has_bundled_solution(&self) -> bool {
        self.gaps.contains(&Gap::Bundled(SOLUTION_TABLE))
    }

    pub(super) fn solution_on_gfx1250(&mut self) -> Option<Table> {
        const WIDENED: &str = "{name: values for name, values in validParametersForArch('gfx1250').items() \
                               if values is not validParameters.get(name) and values != -1}";
        if self.has_bundled_solution() {
            return None;
        }
        if self.lacks(VALID_PARAMETERS, "validParametersForArch") {
            return Some(Table::default());
        }
        let widened = table(
            &self.package.evaluate(VALID_PARAMETERS, WIDENED),
            with_values,
        )?;
        (!widened.open || !widened.parameters.is_empty()).then_some(widened)
    }

    pub(super) fn custom_kernel(&mut self) -> Option<Table> {
        if self.has_bundled_solution() {
            return None;
        }
        self.find_optional(VALID_PARAMETERS, &["newMIValidParameters"], |dict| {
            table(dict, with_values)
        })
    }

    pub(super) fn problem_type(&mut self) -> Option<Table> {
        const MODULE: &str = "SolutionStructs.Problem";
        let mut table = table(
            &self.find(MODULE, &["_defaultProblemType", "defaultProblemType"])?,
            with_default,
        )?;
        for name in self.problem_type_keys_without_default() {
            table.parameters.entry(name).or_default();
        }
        let takes_tiles = self.package.defines(MODULE, "normalizeMXBlockTile");
        for (name, parameter) in &mut table.parameters {
            if holds_data_type(name) {
                parameter.types = Types::default();
            } else if takes_tiles && matches!(name.as_str(), "MXBlockA" | "MXBlockB") {
                parameter.types.0.insert(Type::List);
            }
        }
        Some(table)
    }

    /// The class `ProblemType` looks these up in a config.
    fn problem_type_keys_without_default(&self) -> Vec<String> {
        let source = ["SolutionStructs/Problem.py", "SolutionStructs.py"]
            .into_iter()
            .find_map(self.files)
            .unwrap_or_default();
        let mut classes = source.split("\nclass ");
        match classes.find(|class| class.starts_with("ProblemType(")) {
            Some(class) => words_between(class, "config[\"", "\"]")
                .chain(words_between(class, "config.get(\"", "\""))
                .map(str::to_owned)
                .collect(),
            None => self
                .bundled()
                .problem_type
                .iter()
                .filter(|(_, known)| known.default.is_none())
                .map(|(name, _)| name.to_owned())
                .collect(),
        }
    }
}

/// A set such as `{int, type(None)}`.
fn named_types(set: &Literal) -> Option<Types> {
    let named = |item: &Literal| match item {
        Literal::Type(kind) => Some(Type::from(*kind)),
        _ => None,
    };
    set.items()?
        .iter()
        .map(named)
        .collect::<Option<_>>()
        .map(Types)
}

fn table(dict: &Literal, parameter: fn(&Literal) -> Parameter) -> Option<Table> {
    let Literal::Dict { complete, .. } = dict else {
        return None;
    };
    let parameters = dict
        .entries()
        .map(|(name, value)| (name.to_owned(), parameter(value)))
        .collect();
    Some(Table {
        open: !complete,
        parameters,
    })
}

/// A default gives the type, unless it is `None`.
fn with_default(default: &Literal) -> Parameter {
    let kind = Type::of_literal(default);
    Parameter {
        types: Types(
            kind.into_iter()
                .filter(|&kind| kind != Type::Null)
                .collect(),
        ),
        default: Value::from_literal(default),
        unread: kind.is_none(),
        ..Parameter::default()
    }
}

/// `-1` in place of a list allows anything.
fn with_values(values: &Literal) -> Parameter {
    let Some((items, allowed)) = values
        .items()
        .and_then(|items| Some((items, Allowed::from_items(items)?)))
    else {
        return Parameter {
            unread: *values != Literal::Int(-1),
            ..Parameter::default()
        };
    };
    let types: Option<_> = items.iter().map(Type::of_literal).collect();
    Parameter {
        types: Types(types.unwrap_or_default()),
        values: Some(allowed),
        ..Parameter::default()
    }
}
