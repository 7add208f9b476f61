//! Reads the tables from a checkout's Python, in each of the layouts that upstream has had.

mod hardware;
mod parameters;

pub(crate) use hardware::gfx_name;

use super::Tables;
use crate::formats::python::{Literal, Package, ReadFile, with_package};
use crate::model::dialect::Dialect;

/// What the package directory has been called.
pub(crate) const PACKAGE_NAMES: [&str; 2] = ["Tensile", "tensilelite"];

/// Where a table is looked for, once `Common.py` had been split up and before.
const SPLIT_COMMON: [&str; 2] = ["Common.GlobalParameters", "Common.Common"];
const SINGLE_COMMON: &str = "Common";

/// The names by which a [`Gap`] tells of the tables that others ask about.
pub(crate) const VERSION: &str = "__version__";
pub(crate) const CODENAMES: &str = "architectureMap";
pub(crate) const SUPPORTED_ISAS: &str = "SupportedISA";
pub(crate) const FEATURES: &str = "ARCH_TARGET_ID_FEATURES";

pub(crate) struct Reading {
    pub(crate) tables: Tables,
    pub(crate) gaps: Vec<Gap>,
}

/// Something that could not be read from the checkout.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Gap {
    /// A file below the package that does not parse.
    Damaged { file: String, why: String },
    /// A table for which the bundled one stands in.
    Bundled(&'static str),
}

/// `None` if the files are not those of a Tensile package.
pub(crate) fn read_package(files: ReadFile<'_>) -> Option<Reading> {
    let has_tables = |module: &&str| {
        files(&format!("{}.py", module.replace('.', "/")))
            .is_some_and(|text| text.contains("globalParameters"))
    };
    let common = SPLIT_COMMON
        .into_iter()
        .chain([SINGLE_COMMON])
        .find(has_tables)?;
    with_package(&PACKAGE_NAMES, files, |package| {
        let version = ["GENERATOR_VERSION", "__version__"]
            .into_iter()
            .find_map(|name| Some(package.evaluate("", name).as_str()?.to_owned()));
        let dialect = dialect_of(package, files, common, version.as_deref());
        let mut reader = Reader {
            package,
            files,
            common,
            dialect,
            gaps: Vec::new(),
        };
        let tables = reader.tables(version);
        let damaged = reader
            .package
            .damaged_files()
            .iter()
            .cloned()
            .map(|(file, why)| Gap::Damaged { file, why });
        Some(Reading {
            tables,
            gaps: damaged.chain(reader.gaps).collect(),
        })
    })
}

fn dialect_of(
    package: &mut Package<'_>,
    files: ReadFile<'_>,
    common: &str,
    version: Option<&str>,
) -> Dialect {
    let major = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    if common != SINGLE_COMMON {
        let is_old = major.is_some_and(|major| major < 5)
            && !package.defines(common, "globalParameterTypeOverrides");
        return if is_old {
            Dialect::Lite2024
        } else {
            Dialect::Lite
        };
    }
    let is_lite = ["defaultInternalSupportParams", "validSMFMA"]
        .iter()
        .any(|name| package.defines(common, name))
        || files("TensileInstructions/__init__.py").is_some();
    if is_lite {
        Dialect::Lite2024
    } else {
        Dialect::Classic
    }
}

struct Reader<'r, 'p> {
    package: &'r mut Package<'p>,
    files: ReadFile<'r>,
    /// The module that holds `globalParameters`.
    common: &'static str,
    dialect: Dialect,
    gaps: Vec<Gap>,
}

impl Reader<'_, '_> {
    fn tables(&mut self, version: Option<String>) -> Tables {
        let internal_support = if self.dialect.is_lite() {
            self.internal_support()
        } else {
            Some(Default::default())
        };
        let (globals, solution, problem_type) =
            (self.globals(), self.solution(), self.problem_type());
        let (library_logic, data_types, gemm_types) =
            (self.library_logic(), self.data_types(), self.gemm_types());
        let (defaults, instructions, architectures) = (
            self.solution_defaults(),
            self.matrix_instructions(),
            self.architectures(),
        );
        let (wider, custom_kernel) = match solution {
            Some(_) => (self.solution_on_gfx1250(), self.custom_kernel()),
            None => (
                self.bundled().solution_on_gfx1250.clone(),
                self.bundled().custom_kernel.clone(),
            ),
        };
        Tables {
            dialect: self.dialect,
            version: self.or_bundled(VERSION, version, |tables| &tables.version),
            strict_types: self.has_strict_types(),
            globals: self.or_bundled("globalParameters", globals, |tables| &tables.globals),
            solution: self.or_bundled("validParameters", solution, |tables| &tables.solution),
            solution_defaults: self.or_bundled(
                "defaultBenchmarkCommonParameters",
                defaults,
                |tables| &tables.solution_defaults,
            ),
            solution_on_gfx1250: wider,
            custom_kernel,
            internal_support: self.or_bundled(
                "defaultInternalSupportParams",
                internal_support,
                |tables| &tables.internal_support,
            ),
            problem_type: self.or_bundled("defaultProblemType", problem_type, |tables| {
                &tables.problem_type
            }),
            library_logic: self.or_bundled("defaultAnalysisParameters", library_logic, |tables| {
                &tables.library_logic
            }),
            data_types: self.or_bundled("DataType.properties", data_types, |tables| {
                &tables.data_types
            }),
            gemm_types: self.or_bundled("validGEMMTypes", gemm_types, |tables| &tables.gemm_types),
            matrix_instructions: self.or_bundled("validMFMA", instructions, |tables| {
                &tables.matrix_instructions
            }),
            further_sections: self.further_sections(),
            architectures,
            // These only choose the wording of advice, so standing in for them is no gap.
            capabilities: self
                .capabilities()
                .unwrap_or_else(|| self.bundled().capabilities.clone()),
        }
    }

    /// The type gate came some time after version 5, and brought its table of overrides.
    fn has_strict_types(&mut self) -> bool {
        self.dialect == Dialect::Lite
            && (self
                .package
                .defines(self.common, "globalParameterTypeOverrides")
                || !self.package.defines(self.common, "assignGlobalParameters")
                || !self
                    .package
                    .defines("Common.ValidParameters", "checkParametersAreValid"))
    }

    fn bundled(&self) -> &'static Tables {
        Tables::bundled(self.dialect)
    }

    fn or_bundled<T: Clone>(
        &mut self,
        name: &'static str,
        read: Option<T>,
        part: fn(&Tables) -> &T,
    ) -> T {
        read.unwrap_or_else(|| {
            self.gaps.push(Gap::Bundled(name));
            part(self.bundled()).clone()
        })
    }

    /// The first of the expressions that has a value, in `module` or beside `globalParameters`.
    fn find(&mut self, module: &str, expressions: &[&str]) -> Option<Literal> {
        let mut places = [module, self.common]
            .into_iter()
            .flat_map(|module| expressions.iter().map(move |text| (module, text)));
        places.find_map(
            |(module, expression)| match self.package.evaluate(module, expression) {
                Literal::Unknown(_) | Literal::Symbol(_) => None,
                known => Some(known),
            },
        )
    }
}

/// The strings among the items of a sequence.
fn strings(list: Option<&Literal>) -> impl Iterator<Item = &str> {
    list.and_then(Literal::items)
        .unwrap_or_default()
        .iter()
        .filter_map(Literal::as_str)
}

/// The words that stand right after `before` and right before `after`, outside comments. This is
/// for source that is too long to parse for a few names, or is C++.
fn words_between<'a>(
    text: &'a str,
    before: &'a str,
    after: &'a str,
) -> impl Iterator<Item = &'a str> {
    let code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', '/']));
    code.flat_map(move |line| line.split(before).skip(1))
        .filter_map(move |rest| {
            let end = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')?;
            (end > 0 && rest[end..].starts_with(after)).then(|| &rest[..end])
        })
}
