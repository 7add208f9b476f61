//! The tables of parameters.

use std::collections::{BTreeMap, BTreeSet};

use super::{Reader, strings, words_between};
use crate::formats::python::Literal;
use crate::model::config::is_usual_section;
use crate::model::data_type::holds_data_type;
use crate::model::tables::allowed::Allowed;
use crate::model::tables::parameter::Shape;
use crate::model::tables::{Parameter, Table, Type, Types, Value};

const VALID_PARAMETERS: &str = "Common.ValidParameters";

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
        self.override_types(&mut table, "globalParameterTypeOverrides");

        // A single value of these is put in a list before its type is looked at.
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

    fn override_types(&mut self, table: &mut Table, overrides: &str) {
        for (name, types) in self
            .find(self.common, &[overrides])
            .iter()
            .flat_map(Literal::entries)
        {
            let named = |item: &Literal| {
                if let Literal::Type(kind) = item {
                    Some(Type::from(*kind))
                } else {
                    None
                }
            };
            if let Some(parameter) = table.parameters.get_mut(name) {
                parameter.types = Types(
                    types
                        .items()
                        .and_then(|items| items.iter().map(named).collect())
                        .unwrap_or_default(),
                );
            }
        }
    }

    pub(super) fn internal_support(&mut self) -> Option<Table> {
        table(
            &self.find(self.common, &["defaultInternalSupportParams"])?,
            with_default,
        )
    }

    pub(super) fn solution(&mut self) -> Option<Table> {
        let mut table = table(
            &self.find(VALID_PARAMETERS, &["validParameters"])?,
            with_values,
        )?;

        let index_maps = self.find(VALID_PARAMETERS, &["ASSERT_DIM_MAP_PARAMETERS"]);
        let tested = [
            (
                "SpaceFillingAlgo",
                "checkSpaceFillAlgoIsValid",
                Shape::CurveOrders,
            ),
            ("SFCWGM", "checkSpaceFillAlgoWGMIsValid", Shape::CurveGrids),
            (
                "StinkyTofuRegisterAllocation",
                "checkStinkyTofuRegisterAllocationIsValid",
                Shape::RegisterAllocation,
            ),
        ];
        let tested = tested
            .into_iter()
            .filter(|(_, function, _)| self.package.defines(VALID_PARAMETERS, function));
        let shapes = tested.map(|(name, _, shape)| (name, shape));
        for (name, shape) in
            shapes.chain(strings(index_maps.as_ref()).map(|name| (name, Shape::IndexMap)))
        {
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

    pub(super) fn solution_on_gfx1250(&mut self) -> Table {
        const WIDENED: &str = "{name: values for name, values in validParametersForArch('gfx1250').items() \
                               if values is not validParameters.get(name) and values != -1}";
        let widened = self
            .package
            .defines(VALID_PARAMETERS, "validParametersForArch");
        let widened = widened.then(|| self.package.evaluate(VALID_PARAMETERS, WIDENED));
        widened
            .and_then(|dict| table(&dict, with_values))
            .unwrap_or_default()
    }

    pub(super) fn custom_kernel(&mut self) -> Table {
        self.find(VALID_PARAMETERS, &["newMIValidParameters"])
            .and_then(|dict| table(&dict, with_values))
            .unwrap_or_default()
    }

    pub(super) fn problem_type(&mut self) -> Option<Table> {
        const MODULE: &str = "SolutionStructs.Problem";
        let mut table = table(
            &self.find(MODULE, &["_defaultProblemType", "defaultProblemType"])?,
            with_default,
        )?;
        let source = ["SolutionStructs/Problem.py", "SolutionStructs.py"]
            .into_iter()
            .find_map(self.files);
        let class = source.as_deref().and_then(|source| {
            source
                .split("\nclass ")
                .find(|class| class.starts_with("ProblemType("))
        });
        // The constructor reads a few keys that have no default.
        let further: Vec<&str> = match class {
            Some(class) => words_between(class, "config[\"", "\"]")
                .chain(words_between(class, "config.get(\"", "\""))
                .collect(),
            None => self
                .bundled()
                .problem_type
                .iter()
                .filter(|(_, known)| known.default.is_none())
                .map(|(name, _)| name)
                .collect(),
        };
        for name in further {
            table.parameters.entry(name.to_owned()).or_default();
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
    let items = values.items();
    match items.and_then(Allowed::from_items) {
        Some(allowed) => {
            let types = items
                .unwrap_or_default()
                .iter()
                .map(Type::of_literal)
                .collect::<Option<_>>();
            Parameter {
                types: Types(types.unwrap_or_default()),
                values: Some(allowed),
                ..Parameter::default()
            }
        }
        None => Parameter {
            unread: *values != Literal::Int(-1),
            ..Parameter::default()
        },
    }
}
