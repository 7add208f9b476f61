//! Tells which solution of a new file is which of the old one.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Alike, ChangedValue, MOST_CANDIDATES};
use crate::model::logic::{Logic, Solution};
use crate::model::tables::Value;

/// The keys that say where a solution stands and what it is called, not what it does.
pub(crate) const LABELS: [&str; 5] = [
    "SolutionIndex",
    "SolutionUID",
    "SolutionNameMin",
    "KernelNameMin",
    "BaseName",
];
/// The file's own problem type is compared once, and a solution's only repeats it.
const REPEATED: &str = "ProblemType";
/// The parameters that a tuner looks at first.
const FOREMOST: [&str; 5] = [
    "MacroTile0",
    "MacroTile1",
    "DepthU",
    "MatrixInstruction",
    "GlobalSplitU",
];
/// Two solutions with no name are one if no more than one key in this many differs.
const KEYS_PER_CHANGE: usize = 8;
/// Indices of the two sides.
const OLD: usize = 0;
const NEW: usize = 1;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Named {
    /// Its position in its own file.
    pub(crate) index: i64,
    pub(crate) name: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Changed {
    #[serde(flatten)]
    pub(crate) solution: Named,
    pub(crate) old_index: usize,
    pub(crate) parameters: Vec<ChangedValue>,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct SolutionChanges {
    pub(crate) added: Vec<Named>,
    pub(crate) removed: Vec<Named>,
    pub(crate) changed: Vec<Changed>,
}

impl Named {
    fn of(solution: &Solution<'_>) -> Self {
        Self {
            index: solution.position as i64,
            name: name_of(solution).map(str::to_owned),
        }
    }

    pub(crate) fn at(logic: &Logic<'_>, position: i32) -> Self {
        let nameless = Self {
            index: position.into(),
            name: None,
        };
        logic.solution(position).map_or(nameless, Self::of)
    }

    /// "solution 3 (…MT64x64x32…SU8)", for a message that names others too.
    pub(crate) fn told(&self, alike: &Alike<'_>) -> String {
        match &self.name {
            Some(name) => format!("solution {} ({})", self.index, alike.shorten(name)),
            None => format!("solution {}", self.index),
        }
    }
}

impl SolutionChanges {
    pub(super) fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }
}

/// The solutions of both files, and which old one each new one continues.
pub(crate) struct Lineage {
    /// Each as the sorted numbers of its distinct (key, value) pairs.
    parameters: [Vec<Vec<u32>>; 2],
    pairs: Pairs,
    origin: Vec<Option<usize>>,
    successor: Vec<Option<usize>>,
}

impl Lineage {
    pub(crate) fn between(old: &Logic<'_>, new: &Logic<'_>) -> Self {
        Self::trace([Some(old), Some(new)])
    }

    /// The old position of the solution that is now at `new`, unless it was added.
    pub(crate) fn origin(&self, new: usize) -> Option<usize> {
        self.origin[new]
    }

    /// The new position of the solution that was at `old`, unless it was removed.
    pub(crate) fn successor(&self, old: usize) -> Option<usize> {
        self.successor[old]
    }

    /// Whether an old and a new solution differ in nothing but their names and numbers.
    pub(crate) fn has_same_parameters(&self, old: usize, new: usize) -> bool {
        self.parameters[OLD][old] == self.parameters[NEW][new]
    }

    /// The parameters in which an old and a new solution differ: first those that a config can
    /// set, then the derived ones.
    pub(crate) fn differences(&self, old: usize, new: usize) -> Vec<ChangedValue> {
        let only_in = |own: &[u32], other: &[u32]| {
            let numbers = own.iter().filter(|it| other.binary_search(it).is_err());
            Vec::from_iter(numbers.map(|&number| &self.pairs.settings[number as usize]))
        };
        let (before, after) = (&self.parameters[OLD][old], &self.parameters[NEW][new]);
        let mut settings = only_in(before, after);
        let lost = settings.len();
        settings.extend(only_in(after, before));
        let mut order = Vec::from_iter(0..settings.len());
        order.sort_by_key(|&at| (settings[at].rank, &settings[at].key));
        let of_one_key = order.chunk_by(|&a, &b| settings[a].key == settings[b].key);
        let change = |places: &[usize]| {
            let value = |is_old| {
                let at = places.iter().find(|&&at| (at < lost) == is_old)?;
                Some(settings[*at].value.clone())
            };
            ChangedValue {
                name: settings[places[0]].key.clone(),
                old: value(true),
                new: value(false),
            }
        };
        of_one_key.map(change).collect()
    }

    /// Pairs the solutions by the surest sign first.
    fn trace(files: [Option<&Logic<'_>>; 2]) -> Self {
        let mut pairs = Pairs::default();
        let parameters =
            files.map(|logic| logic.map_or(Vec::new(), |it| pairs.of_each_solution(it)));
        let solutions = files.map(solutions_of);
        let mut lineage = Self {
            parameters: parameters.clone(),
            pairs,
            origin: vec![None; solutions[NEW].len()],
            successor: vec![None; solutions[OLD].len()],
        };
        let name = |side: usize, at: usize| name_of(&solutions[side][at]);
        let uid = |side: usize, at: usize| solutions[side][at].uid();
        let always = |_, _| true;
        lineage.pair_by(
            |side, at| Some((&parameters[side][at], name(side, at))),
            always,
        );
        lineage.pair_by(uid, always);
        lineage.pair_by(|side, at| Some(&parameters[side][at]), always);
        lineage.pair_by(name, always);
        lineage.pair_by(
            |side, at| name(side, at).is_none().then_some(()),
            |distance, keys| distance * KEYS_PER_CHANGE <= keys,
        );
        lineage
    }

    /// Whether a row that named `old` and now names `new` has kept its kernel.
    pub(crate) fn is_same(&self, old: i32, new: i32) -> bool {
        let of = |side: usize, at: i32| self.parameters[side].get(usize::try_from(at).ok()?);
        match (of(OLD, old), of(NEW, new)) {
            (Some(a), Some(b)) => a == b || self.origin[new as usize] == Some(old as usize),
            (None, None) => old == new,
            _ => false,
        }
    }

    /// Pairs the solutions that are still single and have one `key`, each with the most alike.
    /// `key` gets a side and a position; `is_close` gets a distance and the number of keys.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        key: impl Fn(usize, usize) -> Option<K>,
        is_close: impl Fn(usize, usize) -> bool,
    ) {
        let mut single: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for old in (0..self.successor.len()).filter(|&old| self.successor[old].is_none()) {
            if let Some(key) = key(OLD, old) {
                single.entry(key).or_default().push_back(old);
            }
        }
        for (new, origin) in self.origin.iter_mut().enumerate() {
            let key = key(NEW, new).filter(|_| origin.is_none());
            let Some(candidates) = key.and_then(|key| single.get_mut(&key)) else {
                continue;
            };
            let own = &self.parameters[NEW][new];
            let distances = (candidates.iter().take(MOST_CANDIDATES))
                .map(|&old| distance(&self.parameters[OLD][old], own));
            let nearest = distances.zip(0..).min();
            let nearest = nearest.filter(|&(distance, _)| is_close(distance, own.len()));
            if let Some(old) = nearest.and_then(|(_, at)| candidates.remove(at)) {
                *origin = Some(old);
                self.successor[old] = Some(new);
            }
        }
    }
}

fn distance(a: &[u32], b: &[u32]) -> usize {
    let shared = a.iter().filter(|it| b.binary_search(it).is_ok()).count();
    a.len().max(b.len()) - shared
}

fn solutions_of<'l, 'a>(logic: Option<&'l Logic<'a>>) -> &'l [Solution<'a>] {
    logic.map_or(&[], |it| &it.solutions)
}

fn name_of<'a>(solution: &Solution<'a>) -> Option<&'a str> {
    (solution.name()).or_else(|| solution.custom_kernel_name().map(|(name, _)| name))
}

/// Numbers the (key, value) pairs of both files alike, however their values are spelt.
#[derive(Default)]
struct Pairs {
    numbers: FxHashMap<(String, String), u32>,
    settings: Vec<Setting>,
    ranks: FxHashMap<String, usize>,
}

struct Setting {
    key: String,
    value: String,
    /// Keys with a lower rank are told first.
    rank: usize,
}

impl Pairs {
    fn of_each_solution(&mut self, logic: &Logic<'_>) -> Vec<Vec<u32>> {
        let mut known = FxHashMap::default();
        let parameters = |solution: &Solution<'_>| {
            let defaults = logic.default_solution.into_iter().flat_map(|it| it.iter());
            let inherited = defaults.filter(|field| solution.fields.get(field.key).is_none());
            let mut numbers: Vec<_> = (solution.fields.iter().chain(inherited))
                .filter_map(|field| {
                    *known.entry(field.pair).or_insert_with(|| {
                        let counts = field.key != REPEATED && !LABELS.contains(&field.key);
                        let value = || Value::from(field.value).to_string();
                        counts.then(|| self.number(logic, field.key, value()))
                    })
                })
                .collect();
            numbers.sort_unstable();
            numbers
        };
        logic.solutions.iter().map(parameters).collect()
    }

    fn number(&mut self, logic: &Logic<'_>, key: &str, value: String) -> u32 {
        let entry = self.numbers.entry((key.to_owned(), value));
        *entry.or_insert_with_key(|(key, value)| {
            let rank = *self.ranks.entry(key.clone()).or_insert_with(|| {
                let is_derived = !logic.dialect.tables.solution_defaults.contains_key(key);
                let foremost = FOREMOST.iter().position(|it| it == key);
                foremost.unwrap_or(FOREMOST.len() + usize::from(is_derived))
            });
            let (key, value) = (key.clone(), value.clone());
            self.settings.push(Setting { key, value, rank });
            self.settings.len() as u32 - 1
        })
    }
}

pub(super) fn compare(
    old: Option<&Logic<'_>>,
    new: Option<&Logic<'_>>,
) -> (SolutionChanges, Lineage) {
    let lineage = Lineage::trace([old, new]);
    let solutions = [old, new].map(solutions_of);
    let name = |side: usize, at: usize| name_of(&solutions[side][at]);
    let mut changes = SolutionChanges::default();
    for (new, origin) in lineage.origin.iter().enumerate() {
        let solution = Named::of(&solutions[NEW][new]);
        let Some(old) = *origin else {
            changes.added.push(solution);
            continue;
        };
        let parameters = if !lineage.has_same_parameters(old, new) {
            lineage.differences(old, new)
        } else if name(OLD, old) != name(NEW, new) {
            vec![ChangedValue {
                name: "SolutionNameMin".to_owned(),
                old: name(OLD, old).map(str::to_owned),
                new: solution.name.clone(),
            }]
        } else {
            continue;
        };
        changes.changed.push(Changed {
            solution,
            old_index: old,
            parameters,
        });
    }
    let removed = solutions[OLD]
        .iter()
        .filter(|it| lineage.successor[it.position].is_none());
    changes.removed = removed.map(Named::of).collect();
    (changes, lineage)
}
