//! Applies upstream's list of known bugs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Sifted;
use super::coverage::Coverage;
use crate::check::Context;
use crate::finding::{Occurrence, Rule};
use crate::model::logic::{Key, Logic, Solution};
use crate::rules;
use crate::rules::waiver::{self, WhyUnused};
use crate::rules::{custom_kernel, logic};
use crate::settings::known_bugs::{KnownBug, KnownBugs};

/// A file that an entry's path fits, and the subjects of the solutions in it that the entry names.
type Match<'a> = (&'a Path, Vec<String>);

pub(super) fn waive(
    context: &Context<'_>,
    occurrences: &mut Vec<Occurrence>,
    coverage: Option<&Coverage<'_>>,
) -> Sifted {
    let Some(list) = &context.settings.known_bugs else {
        return Sifted::default();
    };
    let matches = matches_of_each(context, list);
    let listed = BTreeSet::from_iter(matches.iter().flatten().flat_map(solutions));
    let is_listed = |it: &mut Occurrence| {
        is_about_solutions(it.rule) && listed.contains(&(&*it.path, &*it.subject))
    };
    let waived: Vec<_> = occurrences.extract_if(.., is_listed).collect();
    let used = BTreeSet::from_iter(waived.iter().map(|it| (&*it.path, &*it.subject)));
    let unused = (list.entries().iter().zip(&matches))
        .filter(|(_, matches)| !(matches.iter().flat_map(solutions)).any(|it| used.contains(&it)));
    let stale = unused.filter_map(|(bug, matches)| {
        let why = why_unused(context, coverage?, matches)
            .or_else(|| is_nowhere(context, list, bug).then_some(WhyUnused::NoFile))?;
        Some(waiver::unused_known_bug(&list.path, bug, why))
    });
    Sifted {
        stale: stale.collect(),
        waived,
        notes: Vec::new(),
    }
}

fn is_about_solutions(rule: &Rule) -> bool {
    logic::FAMILY.has(rule) || custom_kernel::FAMILY.has(rule)
}

fn solutions<'a>((path, subjects): &'a Match<'_>) -> impl Iterator<Item = (&'a Path, &'a str)> {
    subjects.iter().map(|subject| (*path, subject.as_str()))
}

fn files_of<'a>(context: &Context<'a>, bug: &KnownBug) -> impl Iterator<Item = &'a Path> {
    let files = context.inventory.entries.iter().map(|it| it.path.as_path());
    files.filter(|path| path.ends_with(&bug.path))
}

/// For each entry, its matches among the files that the run owns. A file is read once.
fn matches_of_each<'a>(context: &Context<'a>, list: &KnownBugs) -> Vec<Vec<Match<'a>>> {
    let mut known = BTreeMap::new();
    let of_entry = |bug: &KnownBug| {
        let is_named = |(index, subject): &&(Option<i64>, String)| match &bug.solution_name {
            Some(name) => subject == name,
            None => *index == bug.solution_index,
        };
        let owned = files_of(context, bug).filter(|path| context.owns(path));
        Vec::from_iter(owned.map(|path| {
            let all = known
                .entry(path)
                .or_insert_with(|| identities(context, path));
            let named = all.iter().filter(is_named);
            (path, named.map(|(_, subject)| subject.clone()).collect())
        }))
    };
    list.entries().iter().map(of_entry).collect()
}

/// Each solution's `SolutionIndex` and subject. A damaged file has none.
fn identities(context: &Context<'_>, path: &Path) -> Vec<(Option<i64>, String)> {
    let identity = |it: &Solution<'_>| (it.integer(Key::SolutionIndex), it.subject().to_owned());
    let all = |logic: &Logic<'_>| logic.solutions.iter().map(identity).collect();
    let source = context.workspace.read_source(path).unwrap_or_default();
    Logic::lend(path, &source.text, all).unwrap_or_default()
}

/// Why an entry waived nothing. `None` if the rules that could tell did not run on its files.
fn why_unused(
    context: &Context<'_>,
    coverage: &Coverage<'_>,
    matches: &[Match<'_>],
) -> Option<WhyUnused> {
    let mut rules = rules::all();
    rules.retain(|rule| is_about_solutions(rule) && rule.on_by_default);
    let judged =
        (matches.iter()).filter(|(path, _)| rules.iter().any(|rule| coverage.ran(rule.id, path)));
    let has_solution = judged.map(|(_, subjects)| !subjects.is_empty()).max()?;
    if has_solution {
        let are_all_on = rules.iter().all(|rule| context.wants(rule));
        are_all_on.then_some(WhyUnused::Passes)
    } else {
        Some(WhyUnused::NoSolution)
    }
}

/// Whether this run can tell that an entry's file does not exist, and is the shard to say so.
fn is_nowhere(context: &Context<'_>, list: &KnownBugs, bug: &KnownBug) -> bool {
    let (workspace, scope) = (context.workspace, context.scope);
    let roots = &workspace.roots;
    let is_deleted = (scope.change.iter().flat_map(|change| change.files.keys()))
        .any(|path| path.ends_with(&bug.path) && context.owns(path));
    let mut folders = roots.list.iter().filter(|root| root.is_folder);
    let saw_all = match &list.governed {
        Some(folder) => scope.is_whole(roots, folder),
        None => folders.any(|root| {
            scope.is_whole(roots, &root.path) && scope.config_scope.has(roots, &root.path)
        }),
    };
    let exists_from = |root: &PathBuf| {
        root.ancestors().any(|above| above.join(&bug.path).exists())
            || (root.ancestors().take(1).chain(workspace.git.top_of(root))).any(|folder| {
                workspace
                    .git
                    .left_out(folder)
                    .iter()
                    .any(|it| it.ends_with(&bug.path))
            })
    };
    (is_deleted || saw_all)
        && files_of(context, bug).next().is_none()
        && scope.in_shard(roots, &bug.path)
        && !roots.list.iter().any(|root| exists_from(&root.path))
}
