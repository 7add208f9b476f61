//! Applies upstream's list of known bugs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Sifted;
use super::coverage::Coverage;
use crate::check::Context;
use crate::finding::{Occurrence, Rule};
use crate::input::git;
use crate::model::logic::{Key, Logic, Solution};
use crate::rules;
use crate::rules::waiver::{self, Fate};
use crate::settings::known_bugs::{KnownBug, KnownBugs};

pub(super) fn waive(
    context: &Context<'_>,
    occurrences: &mut Vec<Occurrence>,
    coverage: Option<&Coverage<'_>>,
) -> Sifted {
    let mut sifted = Sifted::default();
    let Some(list) = &context.settings.known_bugs else {
        return sifted;
    };
    let mut rules = rules::all();
    rules.retain(|rule| is_about_solutions(rule) && rule.on_by_default);
    let mut used = BTreeSet::new();
    for bug in list.entries() {
        let entries = context.inventory.entries.iter();
        let files: Vec<_> = entries.filter(|it| it.path.ends_with(&bug.path)).collect();
        let mut fate = (files.is_empty() && is_nowhere(context, list, bug)).then_some(Fate::NoFile);
        for file in files.iter().filter(|file| context.owns(&file.path)) {
            let path = &file.path;
            let names = names_in(context, path, bug);
            let is_listed = |it: &mut Occurrence| {
                it.path == *path && is_about_solutions(it.rule) && names.contains(&it.subject)
            };
            let before = sifted.waived.len();
            sifted.waived.extend(occurrences.extract_if(.., is_listed));
            // An entry that is listed twice finds nothing the second time.
            if sifted.waived.len() > before {
                used.insert((path, names.clone()));
            }
            let ran = |rule: &&Rule| coverage.is_some_and(|it| it.ran(rule.id, path));
            if used.contains(&(path, names.clone())) {
                fate = None;
                break;
            } else if names.is_empty() && rules.iter().any(ran) {
                fate = fate.or(Some(Fate::NoSolution));
            } else if rules.iter().any(ran) && rules.iter().all(|rule| context.wants(rule)) {
                fate = Some(Fate::Passes);
            }
        }
        let fate = fate.filter(|_| coverage.is_some());
        sifted
            .stale
            .extend(fate.map(|fate| waiver::unused_known_bug(&list.path, bug, fate)));
    }
    sifted
}

fn is_about_solutions(rule: &Rule) -> bool {
    matches!(rule.family(), "logic" | "kernel")
}

/// The subjects of the solutions in `path` that an entry names.
fn names_in(context: &Context<'_>, path: &Path, bug: &KnownBug) -> Vec<String> {
    let is_named = |solution: &&Solution<'_>| match &bug.solution_name {
        Some(name) => solution.subject() == name,
        None => solution.integer(Key::SolutionIndex) == bug.solution_index,
    };
    let subjects = |logic: &Logic<'_>| {
        let named = logic.solutions.iter().filter(is_named);
        named.map(|it| it.subject().to_owned()).collect()
    };
    let source = context.workspace.read_source(path).unwrap_or_default();
    Logic::lend(path, &source.text, subjects).unwrap_or_default()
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
            scope.is_whole(roots, &root.path) && scope.territory.has(roots, &root.path)
        }),
    };
    let exists_from = |root: &PathBuf| {
        root.ancestors().any(|above| above.join(&bug.path).exists())
            || (root.ancestors().take(1).chain(git::top_of(root))).any(|folder| {
                workspace
                    .left_out(folder)
                    .iter()
                    .any(|it| it.ends_with(&bug.path))
            })
    };
    (is_deleted || saw_all)
        && scope.in_shard(roots, &bug.path)
        && !roots.list.iter().any(|root| exists_from(&root.path))
}
