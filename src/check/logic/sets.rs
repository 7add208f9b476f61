//! The rules that compare the files of a logic set, with the files that a run does not own as context.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};

use super::Requests;
use super::file::Worker;
use super::outsiders::Outsiders;
use crate::check::Context;
use crate::finding::Report;
use crate::input::kind::Kind;
use crate::input::memo::Memo;
use crate::input::workspace::LEFT_OUT;
use crate::model::layout;
use crate::model::logic::Summary;
use crate::model::product::Product;
use crate::rules::file::stray;
use crate::rules::logic::{coverage, folder, siblings, uid};

pub(super) fn compare(
    context: &Context<'_>,
    requests: &Requests<'_>,
    owned: Vec<Summary>,
    outsiders: &Outsiders<'_>,
    report: &mut Report,
) {
    let mut sets: BTreeMap<PathBuf, Vec<Summary>> = BTreeMap::new();
    for summary in owned
        .into_iter()
        .filter(|summary| layout::is_built(&summary.path))
    {
        sets.entry(layout::set_of(&summary.path).to_owned())
            .or_default()
            .push(summary);
    }
    for (set, mut files) in sets {
        let related = outsiders.related(context, &set, &requests[set.as_path()], &files, report);
        let first_owned = files[0].path.clone();
        files.extend(related);
        files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let files: Vec<_> = files.iter().collect();

        siblings::check_devices(&files, &context.settings.selection, report);
        uid::check_set(&files, report);
        check_shared_tables(context, &files, report);
        if context.workspace.left_out(&set).is_empty() {
            coverage::check_sizes(&files, report);
        } else {
            report.skip(
                coverage::ONLY_EXACT_SIZES.id,
                &first_owned,
                "comparisons with the rest of the logic set",
                LEFT_OUT,
            );
        }
    }
}

fn check_shared_tables(context: &Context<'_>, files: &[&Summary], report: &mut Report) {
    let digests = Memo::default();
    let digest = |file: &Summary| {
        digests.get(file.path.clone(), || {
            Some(Md5::digest(
                &*context.workspace.read_source(&file.path).ok()?.text,
            ))
        })
    };
    let are_twins = |one: &Summary, other: &Summary| {
        one.fingerprint == other.fingerprint
            && one.key_hashes == other.key_hashes
            && digest(one).is_some_and(|own| Some(own) == digest(other))
    };
    let mut rivals: BTreeMap<PathBuf, (&Summary, Vec<&Summary>)> = BTreeMap::new();
    for table in siblings::shared_tables(files) {
        let pairs = table
            .iter()
            .enumerate()
            .flat_map(|(index, &one)| table[..index].iter().map(move |&other| (one, other)));
        for (one, other) in
            pairs.filter(|(one, other)| context.owns(&one.path) || context.owns(&other.path))
        {
            if are_twins(one, other) {
                stray::twins(one, other, report);
            } else if context.wants(&siblings::TABLE_COLLISION) && siblings::collide(one, other) {
                for (file, rival) in [(one, other), (other, one)] {
                    rivals
                        .entry(file.path.clone())
                        .or_insert((file, Vec::new()))
                        .1
                        .push(rival);
                }
            }
        }
    }
    let colliding: Vec<_> = rivals
        .keys()
        .filter(|path| context.owns(path))
        .cloned()
        .collect();
    context.each_with(
        "collisions",
        &colliding,
        report,
        |worker: &mut Worker, path, report| {
            let (file, rivals) = &rivals[path];
            worker.inspect(context, path, |logic, _| {
                siblings::report_collisions(file, logic, rivals, report)
            });
        },
    );
}

/// Each product that is checked as a whole must have logic for every requested target. `known`
/// holds what the files that were already read serve.
pub(super) fn check_targets(
    context: &Context<'_>,
    requests: &Requests<'_>,
    known: &BTreeMap<&Path, Vec<String>>,
    report: &mut Report,
) {
    let mut products: BTreeMap<_, BTreeMap<&Path, Vec<&Path>>> = BTreeMap::new();
    for entry in context
        .inventory
        .of_kind(Kind::Logic)
        .filter(|entry| layout::is_in_logic_tree(&entry.path))
    {
        let set = layout::set_of(&entry.path);
        products
            .entry(Product::of_path(set))
            .or_default()
            .entry(set)
            .or_default()
            .push(&entry.path);
    }
    for sets in products.values() {
        // The largest set is the one that is built; the others are archives, or tests' inputs.
        let Some((&set, files)) = sets.iter().max_by_key(|(_, files)| files.len()) else {
            continue;
        };
        if !context.scope.is_whole(&context.workspace.roots, set) || !context.owns(set) {
            continue;
        }
        let is_sparse = !context.workspace.left_out(set).is_empty();
        for overlay in [
            set.join(folder::STEPPING_NAME),
            set.join("gfx1250").join(folder::STEPPING_NAME),
        ] {
            if !is_sparse
                && overlay.is_dir()
                && !files.iter().any(|file| file.starts_with(&overlay))
            {
                report.add(folder::empty_stepping(set));
            }
        }
        if requests[set].is_empty() {
            continue;
        }
        if is_sparse {
            report.skip(
                coverage::MISSING_TARGET.id,
                set,
                "whether each requested target has logic",
                LEFT_OUT,
            );
            continue;
        }
        let mut worker = Worker::default();
        let served =
            files
                .iter()
                .filter(|file| layout::is_built(file))
                .flat_map(|file| match known.get(file) {
                    Some(names) => names.clone(),
                    None => worker
                        .heading(context, file)
                        .map(|(header, _)| header.served_names())
                        .unwrap_or_default(),
                });
        coverage::check_targets(set, &requests[set], &served.collect(), report);
    }
}
