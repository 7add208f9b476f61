//! A benchmark config, taken apart as upstream takes it apart.

pub(crate) mod marks;
mod parts;
pub(crate) mod search;

use std::path::Path;

use super::dialect::Dialect;
use super::tables::{PACKAGE_NAMES, Tables, Version};
use crate::formats::span::Span;
use crate::formats::yaml::{Node, Typing};

pub(crate) const SECTIONS: [&str; 5] = [
    "TestParameters",
    "GlobalParameters",
    "BenchmarkProblems",
    "LibraryLogic",
    "LibraryClient",
];

/// What a group holds in every dialect, besides the retired steps.
pub(crate) const GROUP_SECTIONS: [&str; 4] = [
    "BenchmarkCommonParameters",
    "ForkParameters",
    "BenchmarkFinalParameters",
    "CustomKernels",
];

/// What stands at the top of a config in the alternate format, in place of `BenchmarkProblems`.
pub(crate) const ALTERNATE_SECTIONS: [&str; 3] =
    ["ProblemType", "BenchmarkCommonParameters", "ForkParameters"];

/// Steps of a benchmark that no version runs any more.
pub(crate) const RETIRED_STEPS: [&str; 4] = [
    "InitialSolutionParameters",
    "BenchmarkForkParameters",
    "JoinParameters",
    "BenchmarkJoinParameters",
];

/// What may follow `ProblemSizes` in TensileLite's `BenchmarkFinalParameters`.
pub(crate) const FINAL_ARGUMENTS: [&str; 5] = [
    "BiasTypeArgs",
    "ActivationArgs",
    "FactorDimArgs",
    "ICacheFlush",
    "GateTypeArgs",
];

/// Whether a name is one of the above, or another that has its fixed place.
pub(crate) fn is_usual_section(name: &str) -> bool {
    let others = ["InternalSupportParams", "Groups", "ProblemSizes"];
    [
        &SECTIONS[..],
        &GROUP_SECTIONS,
        &ALTERNATE_SECTIONS,
        &RETIRED_STEPS,
        &FINAL_ARGUMENTS,
        &others,
    ]
    .iter()
    .any(|names| names.contains(&name))
}

/// One `name: value` of a mapping.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting<'a> {
    pub(crate) name: &'a str,
    pub(crate) key: Span,
    pub(crate) value: &'a Node,
}

/// The settings of a mapping; none if it is not one.
pub(crate) fn settings(mapping: &Node) -> impl Iterator<Item = Setting<'_>> {
    let entries = mapping.entries().unwrap_or_default().iter();
    entries.map(|(key, value)| Setting {
        name: key.text().unwrap_or_default(),
        key: key.span,
        value,
    })
}

#[derive(Debug)]
pub(crate) struct Config<'a> {
    pub(crate) root: &'a Node,
    pub(crate) is_alternate: bool,
    pub(crate) globals: Vec<Setting<'a>>,
    pub(crate) problems: Vec<Problem<'a>>,
    pub(crate) library_logic: Vec<Setting<'a>>,
    pub(crate) marks: Vec<&'a Node>,
    /// The parts that were left out, since they are not of the form that upstream needs.
    pub(crate) misshapen: Vec<Misshapen<'a>>,
}

#[derive(Debug)]
pub(crate) struct Problem<'a> {
    /// A mapping.
    pub(crate) problem_type: &'a Node,
    pub(crate) groups: Vec<Group<'a>>,
}

/// One search over solutions, for one set of sizes.
#[derive(Debug, Default)]
pub(crate) struct Group<'a> {
    /// The group's own keys. Empty in the alternate format.
    pub(crate) sections: Vec<Setting<'a>>,
    /// The common parameters as they are listed, so a name may occur twice.
    pub(crate) common: Vec<Setting<'a>>,
    pub(crate) fork: Vec<Setting<'a>>,
    /// The parameters in `Groups`, where a value stands bare and not in a list.
    pub(crate) grouped: Vec<Setting<'a>>,
    /// The lists in `Groups`. A kernel takes one entry of each.
    pub(crate) choices: Vec<&'a [Node]>,
    pub(crate) sizes: Vec<Setting<'a>>,
    pub(crate) final_arguments: Vec<Setting<'a>>,
    pub(crate) custom_kernels: Vec<&'a Node>,
    pub(crate) internal_support: Vec<Setting<'a>>,
}

#[derive(Debug)]
pub(crate) struct Misshapen<'a> {
    pub(crate) node: &'a Node,
    /// The part that is misshapen, such as "`ForkParameters`" or "each group".
    pub(crate) part: String,
    pub(crate) expected: &'static str,
}

/// How a dialect's loader types the scalars of a config.
pub(crate) fn typing(dialect: Dialect) -> Typing {
    if dialect == Dialect::Lite {
        Typing::StrictBooleans
    } else {
        Typing::Yaml11
    }
}

impl<'a> Config<'a> {
    pub(crate) fn global(&self, name: &str) -> Option<Setting<'a>> {
        self.globals
            .iter()
            .copied()
            .find(|setting| setting.name == name)
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &Group<'a>> {
        self.problems.iter().flat_map(|problem| &problem.groups)
    }

    /// The dialects that the file at `path` may be written for, going by the bundled tables.
    pub(crate) fn fitting_dialects(&self, path: &Path) -> Vec<Dialect> {
        let version = self
            .global("MinimumRequiredVersion")
            .and_then(|setting| Version::parse(setting.value.text()?));
        let mut fitting = match version {
            Some(version) if version.major >= 5 => return vec![Dialect::Lite],
            Some(version)
                if version.major == 4 && !Tables::bundled(Dialect::Lite2024).accepts(version) =>
            {
                return vec![Dialect::Classic];
            }
            Some(_) => vec![Dialect::Classic, Dialect::Lite2024],
            None => Dialect::ALL.to_vec(),
        };
        if let Some(is_lite) = self
            .is_lite(&fitting)
            .or(lies_in_tensilelite(path).then_some(true))
        {
            fitting.retain(|dialect| dialect.is_lite() == is_lite);
        }
        fitting
    }

    /// An unknown solution parameter is fatal, so one that only one family has tells the family.
    fn is_lite(&self, fitting: &[Dialect]) -> Option<bool> {
        let knows = |is_lite: bool, name: &str| {
            fitting.iter().any(|&dialect| {
                dialect.is_lite() == is_lite && Tables::bundled(dialect).solution.has(name)
            })
        };
        let settings = self
            .groups()
            .flat_map(|group| group.common.iter().chain(&group.fork).chain(&group.grouped));
        let mut votes = settings.filter_map(|setting| {
            let is_lite = knows(true, setting.name);
            (is_lite != knows(false, setting.name)).then_some(is_lite)
        });
        let first = votes.next()?;
        votes.all(|vote| vote == first).then_some(first)
    }
}

/// `Tensile/Tensile` is a checkout of classic Tensile, wherever it lies.
fn lies_in_tensilelite(path: &Path) -> bool {
    let lies_under = |outer: &str, inner: &str| {
        let mut pairs = path.iter().zip(path.iter().skip(1));
        pairs.any(|pair| pair.0 == outer && pair.1 == inner)
    };
    PACKAGE_NAMES
        .iter()
        .any(|package| lies_under("tensilelite", package))
        && !lies_under("Tensile", "Tensile")
}
