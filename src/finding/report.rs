//! Where rules and checks leave what they found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Occurrence, RuleOrFamily};
use crate::failure::Failure;
use crate::model::product::Product;

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub(crate) occurrences: Vec<Occurrence>,
    pub(crate) not_checked: Vec<NotChecked>,
    pub(crate) counts: Counts,
    /// Files that were judged, of any kind. A run that judged none has not passed.
    pub(crate) files_checked: u64,
    /// Findings that a baseline, a waiver or a known bug has accepted.
    pub(crate) waived: Vec<Occurrence>,
    /// Files that were left unjudged on purpose, such as logic for another target.
    pub(crate) passed_over: Vec<PathBuf>,
    /// The parameter tables that were used, each with its checkout's package if it has one.
    pub(crate) tables: BTreeSet<(String, Option<PathBuf>)>,
    /// The built libraries that were judged, by folder.
    pub(crate) libraries: BTreeMap<PathBuf, JudgedLibrary>,
    /// Sentences for the summary about how the run was done.
    pub(crate) notes: BTreeSet<String>,
    /// What was asked for and turned out to be impossible. The run ends with exit status 2.
    pub(crate) failures: Vec<Failure>,
    /// How many occurrences [`Self::add`] takes, if that is limited, and how many more it was given.
    pub(crate) limit: Option<(usize, u64)>,
}

/// A built library, and the GPUs that it was judged for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JudgedLibrary {
    /// Its folder, as it is shown.
    pub(crate) path: String,
    /// `None` if neither its files nor its place tell.
    pub(crate) product: Option<Product>,
    pub(crate) targets: BTreeSet<String>,
}

/// Something that was neither passed nor failed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct NotChecked {
    /// The rule or family that could not run; `--ignore` takes it.
    pub(crate) id: &'static str,
    pub(crate) what: String,
    pub(crate) why: String,
    /// Whether it is listed only for the reader, and does not fail `--require-complete`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) accepted: bool,
    /// The file or folder concerned. Entries that differ only in this are shown as one.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub(crate) logic_files: u64,
    pub(crate) config_files: u64,
    pub(crate) solutions: u64,
    pub(crate) code_objects: u64,
    pub(crate) kernels: u64,
    pub(crate) custom_kernels: u64,
    pub(crate) catalogs: u64,
    pub(crate) host_libraries: u64,
    pub(crate) installed_files: u64,
    pub(crate) build_graphs: u64,
}

impl Report {
    pub(crate) fn add(&mut self, occurrence: Occurrence) {
        match &mut self.limit {
            Some((most, dropped)) if self.occurrences.len() >= *most => *dropped += 1,
            _ => self.occurrences.push(occurrence),
        }
    }

    /// Records that `what` in `path` was not checked. `rules` are those that could not run.
    /// `what` should not name the path: the report adds it.
    pub(crate) fn skip(
        &mut self,
        rules: &impl RuleOrFamily,
        path: &Path,
        what: impl Into<String>,
        why: impl Into<String>,
    ) {
        self.not_checked.push(NotChecked {
            id: rules.id(),
            what: what.into(),
            why: why.into(),
            accepted: false,
            path: Some(path.to_owned()),
        });
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    pub(crate) fn merge(&mut self, other: Report) {
        self.occurrences.extend(other.occurrences);
        self.not_checked.extend(other.not_checked);
        self.counts.add(other.counts);
        self.files_checked += other.files_checked;
        self.waived.extend(other.waived);
        self.passed_over.extend(other.passed_over);
        self.tables.extend(other.tables);
        self.libraries.extend(other.libraries);
        self.notes.extend(other.notes);
        self.failures.extend(other.failures);
    }
}

impl Counts {
    pub(crate) fn add(&mut self, other: Self) {
        let add = |own: &mut u64, more| *own = own.saturating_add(more);
        add(&mut self.logic_files, other.logic_files);
        add(&mut self.config_files, other.config_files);
        add(&mut self.solutions, other.solutions);
        add(&mut self.code_objects, other.code_objects);
        add(&mut self.kernels, other.kernels);
        add(&mut self.custom_kernels, other.custom_kernels);
        add(&mut self.catalogs, other.catalogs);
        add(&mut self.host_libraries, other.host_libraries);
        add(&mut self.installed_files, other.installed_files);
        add(&mut self.build_graphs, other.build_graphs);
    }
}
