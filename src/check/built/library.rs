//! One library folder: which GPUs it is judged for, what is read, and the rules.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::hosts::Host;
use crate::check::Context;
use crate::check::context::Job;
use crate::finding::Report;
use crate::input::library::{read_files, read_reachable_catalogs};
use crate::model::library::name::{self, Role};
use crate::model::library::{Contents, Library, LibraryFile, Resolution};
use crate::model::target::{TargetId, runs_on};
use crate::rules::library::{self as rules, Subject};
use crate::rules::object::Setting;

pub(super) fn check(
    context: &Context<'_>,
    mut library: Library,
    hosts: &[Host],
    report: &mut Report,
) {
    let root = library.root.path.clone();
    if !context
        .inventory
        .under(&root)
        .iter()
        .any(|entry| context.owns(&entry.path))
        && !context.owns(&root)
    {
        return;
    }
    if !context.workspace.left_out(&root).is_empty() {
        return report.skip(
            "library/",
            &root,
            "a library folder",
            "this sparse checkout leaves out some of its files",
        );
    }
    let requested = context.build_targets(&root, library.product(), report);
    let hosts: Vec<_> = hosts
        .iter()
        .filter(|host| host.library.as_ref() == Some(&root))
        .collect();
    let mut read = |files: &[&LibraryFile]| {
        let contents = context.each("library", files, report, |file, _| {
            context
                .workspace
                .read_contents(file, super::hashes(context))
        });
        contents
            .into_iter()
            .map(|contents| contents.unwrap_or(Contents::Opaque))
            .collect()
    };
    let targets = if requested.is_empty() {
        read_files(&mut library, |_| true, &mut read);
        own_targets(&library, &hosts)
    } else {
        // Catalogs first: they are what tells which files the targets use.
        read_reachable_catalogs(&mut library, &requested, &mut read);
        let wanted: FxHashSet<_> = (library.resolve(&requested).iter())
            .flat_map(|resolution| {
                resolution
                    .files()
                    .chain(library.files_named_for(resolution))
            })
            .map(|file| file.path.clone())
            .collect();
        read_files(&mut library, |file| wanted.contains(&file.path), &mut read);
        requested.clone()
    };

    let resolutions = library.resolve(&targets);
    let subject = Subject {
        library: &library,
        resolutions: &resolutions,
        is_requested: !requested.is_empty(),
    };
    let consequences = subject.consequences();
    let expected = context.with_checkout_features(&root, requested);
    let (unread, files): (Vec<_>, Vec<_>) = library
        .files()
        .partition(|file| matches!(file.contents, Contents::NotRead));
    report
        .passed_over
        .extend(unread.iter().map(|file| file.path.clone()));
    context.each("rules", &files, report, |file, report| {
        let folder = library
            .folders()
            .find(|folder| file.path.parent() == Some(&folder.path));
        let setting = Setting {
            path: &file.path,
            named: file.target.as_ref(),
            folder_xnack: folder.and_then(|folder| folder.target.as_ref()?.xnack),
            has_twin: folder
                .zip(name::xnack_twin(&file.name))
                .is_some_and(|(folder, twin)| folder.files.contains_key(&twin)),
            expected: &expected,
            consequence: consequences.get(file.path.as_path()).map(String::as_str),
        };
        super::check_alone(context, file, &setting, report);
    });
    rules::check(&subject, report);
    context.each(
        "kernels",
        &resolutions.iter().collect::<Vec<_>>(),
        report,
        |resolution, report| rules::check_gpu(resolution, report),
    );
    rules::helpers::check(&resolutions, report);
    if files.iter().any(|file| file.role == Role::UidMapping) {
        report.skip(
            rules::indices::WRONG_MAPPING.id,
            &root,
            "the ids in the UidMapping file",
            "its format is not settled",
        );
    }
}

/// The GPUs that the library's files, or the code of its host library, are for.
fn own_targets(library: &Library, hosts: &[&Host]) -> Vec<TargetId> {
    let mut processors = library.own_processors();
    let claimed = hosts
        .iter()
        .flat_map(|host| &host.processors)
        .map(String::as_str);
    // Generic code in the host library claims no GPU in particular.
    let unserved: Vec<_> = claimed
        .filter(|claimed| {
            !claimed.ends_with("-generic")
                && processors.iter().all(|own| {
                    runs_on(own, claimed) != Some(true) && runs_on(claimed, own) == Some(false)
                })
        })
        .collect();
    processors.extend(unserved);
    processors.into_iter().map(TargetId::bare).collect()
}

impl Job for &Resolution<'_> {
    fn path(&self) -> &Path {
        self.master.map_or(&self.folder.path, |master| &master.path)
    }

    fn weight(&self) -> u64 {
        self.catalogs
            .iter()
            .map(|reached| reached.solutions.len() as u64)
            .sum()
    }
}
