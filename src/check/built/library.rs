//! One library folder: which GPUs it is judged for, what is read, and the rules.

use std::collections::BTreeMap;
use std::path::Path;

use super::host_library::Host;
use crate::check::Context;
use crate::check::context::Job;
use crate::check::rebuild::{self, LogicFolder};
use crate::finding::Report;
use crate::input::library::read_all_for;
use crate::model::library::name;
use crate::model::library::{Contents, Library, LibraryFile, Resolution};
use crate::model::target::{TargetId, is_generic, runs_on};
use crate::rules::library::host::Pairing;
use crate::rules::library::{self as rules, Subject, schema};
use crate::rules::object::ObjectContext;

/// Whether this run reports on the folder, or on anything in it.
pub(super) fn is_owned(context: &Context<'_>, library: &Library) -> bool {
    let root = &library.root.path;
    context.owns(root)
        || (context.inventory.under(root).iter()).any(|entry| context.owns(&entry.path))
}

pub(super) fn check(
    context: &Context<'_>,
    mut library: Library,
    hosts: &[Host],
    logic: &mut [LogicFolder<'_>],
    report: &mut Report,
) {
    if !is_owned(context, &library) {
        return;
    }
    let root = library.root.path.clone();
    if !context.workspace.git.left_out(&root).is_empty() {
        let why = "this sparse checkout leaves out some of its files";
        return report.skip(&rules::FAMILY, &root, "a library folder", why);
    }
    let requested = context.build_targets(&root, library.product(), report);
    read(context, &mut library, &requested, report);
    check_schema(context, &mut library, hosts, report);
    let is_requested = !requested.is_empty();
    let targets = if is_requested {
        requested.clone()
    } else {
        own_targets(&library, hosts)
    };
    let resolutions = library.resolve(&targets);
    context.record_judged(&library, &targets, &resolutions, report);
    let subject = Subject {
        library: &library,
        resolutions: &resolutions,
        is_requested,
    };
    let expected = context.with_checkout_features(&root, requested);
    check_each_file(context, &subject, &expected, report);
    rules::check(&subject, report);
    check_against_hosts(context, &subject, hosts, report);
    rebuild::check(context, &library, &resolutions, logic, report);
    let gpus = Vec::from_iter(&resolutions);
    context.each("kernels", &gpus, report, |gpu, report| {
        rules::check_gpu(gpu, report)
    });
}

/// Reads the files that are for the `requested` targets, or all of them if there are none.
fn read(context: &Context<'_>, library: &mut Library, requested: &[TargetId], report: &mut Report) {
    let mut read = |files: &[&LibraryFile]| {
        let contents = context.each_with("library", files, report, |queue, file, _| {
            let hashes = super::hashes(context, queue);
            context.workspace.read_contents(file, hashes)
        });
        // A reader that panicked has its finding.
        (contents
            .into_iter()
            .map(|read| read.unwrap_or(Contents::Opaque)))
        .collect()
    };
    read_all_for(library, requested, &mut read);
}

/// Holds the catalogs to the loader's schema, and hides those that fail from the other rules, to
/// which a lost key would look like a fault of their own.
fn check_schema(context: &Context<'_>, library: &mut Library, hosts: &[Host], report: &mut Report) {
    let has_unknown_names = (library.files().filter_map(LibraryFile::catalog))
        .any(|catalog| !catalog.survey.unknown_names.is_empty());
    let host = (hosts.iter())
        .filter(|host| has_unknown_names && host.library.as_ref() == Some(&library.root.path))
        .map(|host| context.workspace.host_strings(&host.path))
        .find(|strings| strings.has_loader());
    let refused: BTreeMap<_, _> = (library.folders())
        .flat_map(|folder| schema::check(folder.files.values(), host.as_ref(), report))
        .collect();
    if context.settings.selection.ignores(&schema::INVALID_CATALOG) {
        return;
    }
    for file in (library.files_mut()).filter(|file| refused.contains_key(&file.path)) {
        file.contents = Contents::Opaque;
    }
}

fn check_each_file(
    context: &Context<'_>,
    subject: &Subject<'_>,
    expected: &[TargetId],
    report: &mut Report,
) {
    let library = subject.library;
    let consequences = subject.consequences();
    let (unread, files): (Vec<_>, Vec<_>) = library.files().partition(|file| !file.is_read());
    (report.passed_over).extend(unread.iter().map(|file| file.path.clone()));
    context.each("rules", &files, report, |file, report| {
        let folder = library
            .folders()
            .find(|folder| file.path.parent() == Some(&folder.path));
        let about = ObjectContext {
            path: &file.path,
            named: file.target.as_ref(),
            folder_xnack: folder.and_then(|folder| folder.target.as_ref()?.xnack),
            has_twin: folder
                .zip(name::xnack_twin(&file.name))
                .is_some_and(|(folder, twin)| folder.files.contains_key(&twin)),
            expected,
            consequence: consequences.get(file.path.as_path()).map(String::as_str),
        };
        super::check_alone(context, file, &about, report);
    });
}

fn check_against_hosts(
    context: &Context<'_>,
    subject: &Subject<'_>,
    hosts: &[Host],
    report: &mut Report,
) {
    let (library, workspace) = (subject.library, context.workspace);
    for host in (hosts.iter()).filter(|host| host.library.as_ref() == Some(&library.root.path)) {
        let compressed = (library.files())
            .filter(|file| file.is_read() && !file.role.is_code())
            .filter(|file| !matches!(file.contents, Contents::Unreadable(_)))
            .filter_map(|file| Some((file, workspace.catalog_codec(&file.path)?)));
        let pairing = Pairing {
            subject,
            host: &host.path,
            strings: &workspace.host_strings(&host.path),
            compressed: &Vec::from_iter(compressed),
        };
        pairing.check(report);
    }
}

/// The GPUs that the library's files, or the code of its host library, are for.
fn own_targets(library: &Library, hosts: &[Host]) -> Vec<TargetId> {
    let mut processors = library.own_processors();
    let claimed = hosts
        .iter()
        .filter(|host| host.library.as_ref() == Some(&library.root.path))
        .flat_map(|host| &host.processors)
        .map(String::as_str);
    // Generic code in the host library claims no GPU in particular.
    let unserved: Vec<_> = claimed
        .filter(|claimed| {
            !is_generic(claimed)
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
        self.solution_count() as u64
    }
}
