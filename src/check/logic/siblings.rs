//! The rules that compare the files of a logic set, with the files that a run does not own as context.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Sets;
use super::context_files::ContextFiles;
use super::file::Worker;
use crate::check::Context;
use crate::finding::Report;
use crate::input::lookup::LEFT_OUT;
use crate::model::logic::Summary;
use crate::rules::file::stray;
use crate::rules::logic::siblings::Holders;
use crate::rules::logic::{coverage, siblings, uid};

pub(super) fn compare(
    context: &Context<'_>,
    sets: &Sets<'_>,
    owned: Vec<Summary>,
    broken: &[&Path],
    context_files: &ContextFiles<'_>,
    report: &mut Report,
) {
    for (set, mut files) in by_set(owned) {
        let (related, headings) =
            context_files.related(context, &set, &sets[set.as_path()].targets, &files, report);
        super::holes::check(context, &set, &files, headings, broken, report);
        let first_owned = files[0].path.clone();
        files.extend(related);
        files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let files: Vec<_> = files.iter().collect();

        siblings::check_devices(&files, &context.settings.selection, report);
        uid::check_set(&files, report);
        check_shared_tables(context, &files, report);
        if context.workspace.git.left_out(&set).is_empty() {
            coverage::check_sizes(&files, report);
        } else {
            report.skip(
                &coverage::ONLY_EXACT_SIZES,
                &first_owned,
                "comparisons with the rest of the logic set",
                LEFT_OUT,
            );
        }
    }
}

/// Groups the summaries by logic set. Experimental files are left out, as they are compared with
/// nothing.
fn by_set(summaries: Vec<Summary>) -> BTreeMap<PathBuf, Vec<Summary>> {
    let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for summary in summaries {
        if let Some(set) = summary.built_set.clone() {
            sets.entry(set).or_default().push(summary);
        }
    }
    sets
}

fn check_shared_tables(context: &Context<'_>, files: &[&Summary], report: &mut Report) {
    let mut tables = Vec::new();
    for table in siblings::shared_tables(files) {
        if table.iter().any(|file| context.owns(&file.path)) {
            let groups = twin_groups(context, table);
            groups.iter().for_each(|group| stray::twins(group, report));
            let is_wanted = groups.len() > 1 && context.wants(&siblings::TABLE_COLLISION);
            tables.extend(is_wanted.then(|| Holders::new(groups)));
        }
    }
    let (mut paths, mut colliding) = (Vec::new(), FxHashMap::default());
    for holders in &tables {
        for member @ (file, _) in holders.colliding() {
            if context.owns(&file.path) {
                paths.push(file.path.clone());
                colliding.insert(&file.path, (member, holders));
            }
        }
    }
    context.each_with(
        "collisions",
        &paths,
        report,
        |worker: &mut Worker, path, report| {
            let (member, holders) = colliding[path];
            worker.inspect(context, path, |logic, _| {
                siblings::report_collisions(member, logic, holders, report)
            });
        },
    );
}

/// The files in their order, with those that have the same bytes in one group.
fn twin_groups<'a>(context: &Context<'_>, files: Vec<&'a Summary>) -> Vec<Vec<&'a Summary>> {
    let looks = |file: &Summary| FxBuildHasher.hash_one((file.fingerprint, &file.key_hashes));
    let mut alike = FxHashMap::<_, usize>::default();
    for file in &files {
        *alike.entry(looks(file)).or_default() += 1;
    }
    let (mut groups, mut by_digest) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for file in files {
        // Only a file that looks like another is read again.
        let source = (alike[&looks(file)] > 1).then(|| context.workspace.read_source(&file.path));
        let digest = source.and_then(|it| Some(Md5::digest(&*it.ok()?.text)));
        let number = digest.map_or(groups.len(), |it| {
            *by_digest.entry(it).or_insert(groups.len())
        });
        match groups.get_mut(number) {
            Some(group) => group.push(file),
            None => groups.push(vec![file]),
        }
    }
    groups
}
