//! What differs between two logic files, or two built libraries. Positions are no part of it.

mod names;
mod rows;
mod sizes;
mod solutions;
mod stranded;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub(crate) use self::names::Alike;
pub(crate) use self::rows::origins;
pub(crate) use self::sizes::{Route, SizeChange, SizeChanges};
pub(crate) use self::solutions::{LABELS, Lineage, Named, SolutionChanges};
pub(crate) use self::stranded::{rows_by_size, stranded_rows};
use super::logic::Logic;

/// Bounds the search among solutions of one name or of none, and among rows of one size.
const MOST_CANDIDATES: usize = 256;

/// A parameter or a header field. `None` is absent.
#[derive(Debug, Serialize)]
pub(crate) struct ChangedValue {
    pub(crate) name: String,
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

/// "DepthU 32 -> 64".
impl std::fmt::Display for ChangedValue {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [old, new] = [&self.old, &self.new].map(|it| it.as_deref().unwrap_or("(absent)"));
        if self.name.ends_with("Name") || self.name.ends_with("NameMin") {
            let alike = Alike::among(&[old, new]);
            return write!(
                out,
                "{} {} -> {}",
                self.name,
                alike.shorten(old),
                alike.shorten(new)
            );
        }
        write!(out, "{} {old} -> {new}", self.name)
    }
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct LogicChanges {
    /// What changed in the header and the problem type.
    pub(crate) header: Vec<ChangedValue>,
    pub(crate) solutions: SolutionChanges,
    pub(crate) sizes: SizeChanges,
    /// Parts that may differ, and that we cannot compare.
    pub(crate) not_compared: Vec<&'static str>,
}

impl LogicChanges {
    /// A side is `None` for a file that is added or removed.
    pub(crate) fn between(old: Option<&Logic<'_>>, new: Option<&Logic<'_>>) -> Self {
        let (solutions, lineage) = solutions::compare(old, new);
        let mut changes = Self {
            solutions,
            sizes: sizes::compare(old, new, &lineage),
            ..Self::default()
        };
        if let Some((old, new)) = old.zip(new) {
            changes.header = differing(&heading(old), &heading(new));
            changes
                .not_compared
                .extend(match &*new.header.library_type.value {
                    "DecisionTree" => Some("the decision trees"),
                    "MLPClassification" => Some("the classifier"),
                    _ => None,
                });
        }
        changes
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.header.is_empty()
            && self.solutions.is_empty()
            && self.sizes.is_empty()
            && self.not_compared.is_empty()
    }
}

fn heading(logic: &Logic<'_>) -> BTreeMap<String, String> {
    let header = &logic.header;
    let devices: BTreeSet<_> = header.devices.value.iter().map(|it| &*it.value).collect();
    let [alternative, rounding] = header
        .fp16_variant
        .map(|is_set| is_set.then(|| true.to_string()));
    let fields = [
        ("MinimumRequiredVersion", Some(header.version.value.clone())),
        ("ScheduleName", Some(header.schedule.value.clone())),
        ("ArchitectureName", Some(header.architecture.value.clone())),
        ("CUCount", header.cu_count.map(|count| count.to_string())),
        ("IsAPU", header.is_apu.map(|flag| flag.to_string())),
        ("DeviceNames", Some(Vec::from_iter(devices).join(", "))),
        ("PerfMetric", Some(header.metric.clone())),
        ("LibraryType", Some(header.library_type.value.clone())),
        ("Fp16AltImpl", alternative),
        ("Fp16AltImplRound", rounding),
    ];
    let problem_type = (logic.problem_type.iter())
        .map(|(key, value)| (format!("ProblemType.{key}"), value.to_string()));
    (fields.into_iter())
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .chain(problem_type)
        .collect()
}

fn differing(old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> Vec<ChangedValue> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    (names.into_iter())
        .filter(|&name| old.get(name) != new.get(name))
        .map(|name| ChangedValue {
            name: name.clone(),
            old: old.get(name).cloned(),
            new: new.get(name).cloned(),
        })
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Fate {
    Added,
    Removed,
    Changed,
}

impl Fate {
    pub(crate) fn of<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Changed,
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct FileChange {
    pub(crate) path: String,
    pub(crate) status: Fate,
    /// Where it lay before, if it moved.
    pub(crate) old_path: Option<String>,
    #[serde(flatten)]
    pub(crate) changes: LogicChanges,
}

#[derive(Debug, Serialize)]
pub(crate) struct Unreadable {
    pub(crate) path: String,
    pub(crate) why: String,
}

/// All that `tl-lint diff` found.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Difference {
    pub(crate) files: Vec<FileChange>,
    #[serde(flatten)]
    pub(crate) built: super::release::ReleaseChange,
    pub(crate) unreadable: Vec<Unreadable>,
    /// Sentences about how the sides were chosen.
    pub(crate) notes: Vec<String>,
}
