//! `.tl-lint.yaml`. `schemas/tl-lint.schema.json` describes the same keys.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::document::{Document, span_of};
use super::levels::{LevelTable, Override};
use super::{Header, Patterns, Targets, matching, policy};
use crate::failure::Failure;
use crate::finding::Rule;
use crate::formats::span::Span;
use crate::model::dialect::Dialect;

pub(crate) const CONFIG_NAME: &str = ".tl-lint.yaml";
const SCHEMA: &str = include_str!("../../schemas/tl-lint.schema.json");

/// Paths count from the file's folder.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct ConfigFile {
    /// `None` where a run has no config file.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
    pub(crate) exclude: Patterns,
    pub(super) select: Vec<String>,
    pub(super) extend_select: Vec<String>,
    pub(super) ignore: Vec<String>,
    pub(super) severity: LevelTable,
    pub(super) overrides: Vec<Override>,
    pub(super) gpu_targets: TargetLists,
    pub(super) tensile: Option<PathBuf>,
    pub(super) dialect: Option<String>,
    pub(crate) baseline: Option<PathBuf>,
    pub(super) known_bugs: Option<PathBuf>,
    pub(super) waivers: Vec<Waiver>,
    pub(super) header: Header,
    pub(super) symbols: policy::Symbols,
    pub(super) install: policy::Install,
    pub(super) ninja: policy::Ninja,
}

/// The config's target lists, in the forms that `--gpu-targets` takes.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum TargetLists {
    One(String),
    Many(Vec<String>),
}

/// Findings that are accepted, with the reason.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Waiver {
    /// A rule id or a family.
    pub(crate) rule: String,
    pub(crate) paths: Patterns,
    pub(crate) subject: Option<String>,
    #[serde(skip)]
    pub(crate) span: Option<Span>,
}

impl Default for TargetLists {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl TargetLists {
    pub(super) fn values(&self) -> &[String] {
        match self {
            Self::One(list) => std::slice::from_ref(list),
            Self::Many(lists) => lists,
        }
    }
}

impl ConfigFile {
    /// The nearest config file in `folder` or above it.
    pub(crate) fn find(folder: &Path) -> Option<PathBuf> {
        let mut candidates = folder.ancestors().map(|above| above.join(CONFIG_NAME));
        candidates.find(|path| path.symlink_metadata().is_ok())
    }

    pub(crate) fn read(path: &Path, rules: &[&'static Rule]) -> Result<Self, Failure> {
        let document = Document::read(path, "config file")?;
        let (mut config, tree) = document.parse::<Self>(SCHEMA)?;
        if let Some(failure) = document.stray_spaces() {
            return Err(failure);
        }
        let at = |pointer: &str, failure| document.failure(span_of(&tree, pointer), failure);
        for (pointer, selector) in config.selectors() {
            matching(rules, selector).map_err(|failure| at(&pointer, failure))?;
        }
        Targets::parse(config.gpu_targets.values()).map_err(|why| at("/gpu-targets", why))?;
        for (number, waiver) in config.waivers.iter_mut().enumerate() {
            waiver.span = span_of(&tree, &format!("/waivers/{number}"));
        }
        config.symbols.read_scripts(path.parent().unwrap_or(path))?;
        config.path = Some(path.to_owned());
        Ok(config)
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.path.as_deref()?.parent()
    }

    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.dialect.as_ref()?.parse().ok()
    }

    /// Every rule id and family in the file, with a pointer to its place.
    fn selectors(&self) -> Vec<(String, &str)> {
        let mut found = Vec::new();
        for (key, list) in [
            ("select", &self.select),
            ("extend-select", &self.extend_select),
            ("ignore", &self.ignore),
        ] {
            let numbered = list.iter().enumerate();
            found.extend(numbered.map(|(number, id)| (format!("/{key}/{number}"), id.as_str())));
        }
        let overrides = self.overrides.iter().enumerate();
        let tables = overrides.map(|(number, it)| (format!("/overrides/{number}"), &it.severity));
        for (above, table) in tables.chain([(String::new(), &self.severity)]) {
            let pointer = |id: &str| format!("{above}/severity/{}", id.replace('/', "~1"));
            found.extend(table.keys().map(|id| (pointer(id), id.as_str())));
        }
        let waivers = self.waivers.iter().enumerate();
        found.extend(waivers.map(|(number, it)| (format!("/waivers/{number}/rule"), &*it.rule)));
        found
    }
}
