//! Built files: library folders, host libraries' device code, and catalogs and code objects that
//! stand alone.

mod host_library;
mod library;
mod loose;

use std::path::Path;

use super::context::Job;
use super::{Context, code, rebuild};
use crate::finding::Report;
use crate::formats::binary::BinaryError;
use crate::formats::budget;
use crate::formats::bundle::Hashes;
use crate::formats::hash_queue::HashQueue;
use crate::input::inventory::Entry;
use crate::model::code_object::ObjectFile;
use crate::model::kind::Kind;
use crate::model::library::{Contents, LibraryFile};
use crate::rules;
use crate::rules::file::unreadable;
use crate::rules::library::{catalog, presence};
use crate::rules::object::{self, ObjectContext};

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    let mut libraries = Vec::new();
    let selection = &context.settings.selection;
    let wants_logic =
        !context.settings.logic.is_empty() && selection.covers(rules::rebuild::FAMILY.id);
    if !wants_logic
        && !selection.covers(rules::library::FAMILY.id)
        && !selection.covers(object::FAMILY.id)
        && !selection.asks_for(&rules::code::FAMILY)
    {
        // They still are something to check, so that the run does not end as an empty one.
        report.files_checked = [Kind::Catalog, Kind::CodeObject]
            .map(|kind| context.owned(kind).len() as u64)
            .iter()
            .sum();
        return report;
    }
    for path in context.workspace.find_libraries(context.inventory) {
        match context.workspace.list_library(&path) {
            Ok(library) => libraries.push(library),
            Err(error) => report.add(unreadable::cannot_read(&path, error)),
        }
    }
    loose::check(context, &libraries, &mut report);
    let hosts = host_library::check(context, &libraries, &mut report);
    if context.settings.manifest && libraries.is_empty() && is_library_due(context, &report) {
        let first = context.workspace.roots.list.first();
        report
            .occurrences
            .extend(first.map(|root| presence::none_at_all(&root.path)));
    }
    let mut logic = match wants_logic {
        true => rebuild::list_folders(context),
        false => Vec::new(),
    };
    let is_any_owned = libraries.iter().any(|it| library::is_owned(context, it));
    for library in libraries {
        library::check(context, library, &hosts, &mut logic, &mut report);
    }
    if is_any_owned {
        rebuild::require_use(context, &logic, &mut report);
    }
    budget::release_idle();
    report
}

/// Whether to report that the paths hold no library. Not if only single built files were named, or
/// if a host library or a damaged package has already been reported for it.
fn is_library_due(context: &Context<'_>, report: &Report) -> bool {
    let roots = &context.workspace.roots;
    let is_built_file = |entry: &Entry| match entry.kind {
        Kind::HostLibrary => !context.settings.previous.is_empty(),
        kind => matches!(kind, Kind::Catalog | Kind::CodeObject),
    };
    let are_single_files = roots.list.iter().all(|root| !root.is_folder)
        && context.inventory.entries.iter().all(is_built_file);
    !are_single_files
        && context.scope.change.is_none()
        && roots.packages.faults.is_empty()
        && (report.occurrences.iter())
            .all(|occurrence| occurrence.rule.id != presence::MISSING_LIBRARY.id)
}

impl Job for &LibraryFile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn weight(&self) -> u64 {
        self.size
    }
}

/// `queue` must be dropped before the rules see what was read.
fn hashes<'a>(context: &Context<'_>, queue: &'a HashQueue) -> Hashes<'a> {
    if context.settings.manifest && context.wants(&object::damage::WRONG_HASH) {
        Hashes::Verify(queue)
    } else {
        Hashes::Skip
    }
}

/// Applies the rules that need no other file, and counts what the file holds.
fn check_alone(
    context: &Context<'_>,
    file: &LibraryFile,
    about: &ObjectContext<'_>,
    report: &mut Report,
) {
    if !context.owns(&file.path) {
        return;
    }
    report.files_checked += 1;
    report.counts.catalogs += u64::from(!file.role.is_code());
    match &file.contents {
        Contents::Unreadable(BinaryError::Io(_))
            if context
                .inventory
                .unreadable
                .iter()
                .any(|(path, _)| *path == file.path) => {}
        Contents::Unreadable(error) => {
            let rule = if file.role.is_code() {
                &object::damage::DAMAGED
            } else {
                &catalog::DAMAGED_CATALOG
            };
            object::damage::unreadable(rule, about, error, report);
        }
        Contents::Catalog(contents) => {
            report.counts.solutions += contents.solutions.len() as u64;
            catalog::check(file, contents, report);
        }
        Contents::Code(code) => check_code(context, code, about, report),
        Contents::NotRead | Contents::Mapping(_) | Contents::ExtOps(_) | Contents::Opaque => {}
    }
}

fn check_code(
    context: &Context<'_>,
    code: &ObjectFile,
    about: &ObjectContext<'_>,
    report: &mut Report,
) {
    report.counts.code_objects += code.images.len() as u64;
    report.counts.kernels += code.kernel_count() as u64;
    object::check(code, about, report);
    if context.owns(about.path) {
        code::check_file(context, about.path, report);
    }
}
