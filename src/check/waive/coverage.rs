//! Which rules really ran on which files. Only there does silence mean that a fault is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::check::Context;
use crate::finding::{Applies, Report, Rule, Severity};
use crate::rules;
use crate::rules::custom_kernel::assembly::DOES_NOT_ASSEMBLE;
use crate::settings::Patterns;

/// Stands for every rule, as the empty prefix of its id.
const ALL_RULES: &str = "";

pub(super) struct Coverage<'a> {
    context: &'a Context<'a>,
    rules: BTreeMap<&'static str, (&'static Rule, Applies)>,
    /// The ids and families that could not run in each file or folder. The empty path is everywhere.
    gaps: BTreeMap<PathBuf, BTreeSet<&'static str>>,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(context: &'a Context<'a>, report: &Report) -> Self {
        let stopped = (report.occurrences.iter()).filter(|it| it.rule.stops_others);
        let unjudged = stopped.map(|it| &it.path).chain(&report.passed_over);
        let skipped = report.not_checked.iter();
        let skipped = skipped.map(|entry| (entry.path.clone().unwrap_or_default(), entry.id));
        let mut gaps: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (path, id) in unjudged
            .map(|path| (path.clone(), ALL_RULES))
            .chain(skipped)
        {
            gaps.entry(path).or_default().insert(id);
        }
        let rules = rules::FAMILIES.iter().flat_map(|family| {
            (family.rules.iter()).map(|&rule| (rule.id, (rule, family.applies)))
        });
        Self {
            context,
            rules: rules.collect(),
            gaps,
        }
    }

    /// Whether the rule with this id would have been reported in `path`, which may be gone.
    pub(super) fn ran(&self, id: &str, path: &Path) -> bool {
        let Context {
            workspace, scope, ..
        } = self.context;
        let is_seen = || match self.context.inventory.under(path) {
            [entry, ..] if entry.path == path => true,
            _ if path.is_dir() => scope.is_whole(&workspace.roots, path),
            _ => self.is_gone(path),
        };
        self.is_on(id, path) && self.context.owns(path) && !self.has_gap(id, path) && is_seen()
    }

    /// Whether the rule ran on all that `paths` can match, which lies under `folder`.
    pub(super) fn ran_throughout(&self, id: &str, folder: &Path, paths: &Patterns) -> bool {
        let Context {
            workspace, scope, ..
        } = self.context;
        let matches =
            |path: &Path| paths.matches(scope.config_scope.relative(&workspace.roots, path));
        let mut gaps = self.gaps.keys().filter(|path| matches(path));
        // Which files are new differs from run to run.
        (self.rules.get(id)).is_some_and(|&(_, applies)| applies != Applies::ToNewFiles)
            && self.is_on(id, folder)
            && scope.is_whole(&workspace.roots, folder)
            && !self.has_gap(id, folder)
            && !gaps.any(|path| self.has_gap(id, path))
            && !workspace
                .git
                .left_out(folder)
                .iter()
                .any(|path| matches(path))
    }

    /// Whether the file at `path` has been deleted. One that a package lacks does not count, as it
    /// may be in another package.
    pub(super) fn is_gone(&self, path: &Path) -> bool {
        let workspace = self.context.workspace;
        let is_packaged = workspace.roots.is_temporary(path);
        let is_absent = match workspace.staged.stand_in(path) {
            Some(copy) => copy.is_none(),
            None => path.symlink_metadata().is_err(),
        };
        is_absent && !is_packaged && workspace.git.left_out(path).is_empty()
    }

    fn is_on(&self, id: &str, path: &Path) -> bool {
        let context = self.context;
        self.rules.get(id).is_some_and(|&(rule, applies)| {
            let applies = match applies {
                Applies::Always => true,
                Applies::UnderManifest => context.settings.manifest,
                Applies::UnderLogic => !context.settings.logic.is_empty(),
                Applies::UnderPrevious => !context.settings.previous.is_empty(),
                Applies::UnderProblems => !context.settings.problems.is_empty(),
                Applies::ToNewFiles => context.is_new(path),
                Applies::ToChanges | Applies::OutsideLinting => false,
            };
            (applies && self.reaches(rule, path))
                && (context.wants(rule) && context.severity(id, Severity::Error, path).is_some())
        })
    }

    /// Machine code is judged in a source only once that is assembled, and in a built file `code/`
    /// is applied only on request.
    fn reaches(&self, rule: &Rule, path: &Path) -> bool {
        let (settings, code) = (self.context.settings, &rules::code::FAMILY);
        let is_of_machine_code = code.has(rule) || rules::object::FAMILY.has(rule);
        let is_source = path.extension().is_some_and(|it| it == "s");
        if rule.id == DOES_NOT_ASSEMBLE.id || is_of_machine_code && is_source {
            return settings.assembler.is_some();
        }
        !code.has(rule) || settings.selection.asks_for(code)
    }

    fn has_gap(&self, id: &str, path: &Path) -> bool {
        let places = path.ancestors().chain([Path::new("")]);
        let mut gaps = places.filter_map(|place| self.gaps.get(place)).flatten();
        gaps.any(|&gap| {
            gap == id || (id.starts_with(gap) && (gap.is_empty() || gap.ends_with('/')))
        })
    }
}
