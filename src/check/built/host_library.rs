//! Host libraries: their own device code, and whether their library folder is there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::check::Context;
use crate::finding::Report;
use crate::formats::hash_queue::HashQueue;
use crate::input::inventory::Entry;
use crate::model::code_object::{Container, ObjectFile};
use crate::model::host_library::host_product;
use crate::model::install::is_library_folder;
use crate::model::library::Library;
use crate::model::product::Product;
use crate::model::target::TargetId;
use crate::rules::library::presence;
use crate::rules::object::{ObjectContext, coverage, damage};

/// What the check of a library folder needs to know of the host library that loads it.
pub(super) struct Host {
    pub(super) path: PathBuf,
    pub(super) library: Option<PathBuf>,
    /// The processors that it has code of its own for.
    pub(super) processors: BTreeSet<String>,
}

pub(super) fn check(
    context: &Context<'_>,
    libraries: &[Library],
    report: &mut Report,
) -> Vec<Host> {
    let mut entries = context.workspace.distinct_host_libraries(context.inventory);
    let product_folders: Vec<_> = (entries.iter())
        .filter(|entry| host_product(&entry.path).is_some())
        .filter_map(|entry| entry.path.parent())
        .collect();
    // A product's code tells which GPUs its folder must serve, also to the shard that owns the folder.
    let is_context = |path| {
        host_product(path).is_some()
            && (libraries.iter()).any(|library| super::library::is_owned(context, library))
    };
    entries.retain(|entry| context.owns(&entry.path) || is_context(&entry.path));
    let hosts = context.each("host libraries", &entries, report, |entry, report| {
        let is_among_products =
            (product_folders.iter()).any(|folder| entry.path.starts_with(folder));
        let mut dropped = Report::default();
        let report = if context.owns(&entry.path) {
            report
        } else {
            &mut dropped
        };
        check_host(context, entry, is_among_products, libraries, report)
    });
    hosts.into_iter().flatten().collect()
}

fn check_host(
    context: &Context<'_>,
    entry: &Entry,
    is_among_products: bool,
    libraries: &[Library],
    report: &mut Report,
) -> Host {
    let (path, product) = (&entry.path, host_product(&entry.path));
    let library = product.and_then(|product| find_library(context, entry, product, report));
    let mut processors = BTreeSet::new();
    if let Some(code) = read_code(context, path, report) {
        // The rest of a ROCm prefix is built for lists of its own.
        let is_bystander = is_among_products && product.is_none() && !entry.is_named;
        let requested = if is_bystander {
            Vec::new()
        } else {
            context.build_targets(path, product, report)
        };
        let beside = (libraries.iter()).find(|beside| Some(&beside.root.path) == library.as_ref());
        check_code(context, path, &code, &requested, beside, report);
        let targets = code.images.into_iter().filter_map(|image| image.target);
        processors.extend(targets.map(|target| target.processor));
    }
    Host {
        path: path.clone(),
        library,
        processors,
    }
}

fn find_library(
    context: &Context<'_>,
    host: &Entry,
    product: Product,
    report: &mut Report,
) -> Option<PathBuf> {
    let library = context.workspace.device_library_of(&host.path, product);
    let is_installed = host.path.parent().is_some_and(is_library_folder);
    // A copy that is named alone, or lies in some other folder, says nothing of an install.
    if library.is_none() && !host.is_named && (is_installed || context.settings.manifest) {
        let roots = &context.workspace.roots;
        if !context.settings.manifest
            && roots
                .containing(&host.path)
                .is_some_and(|root| roots.packages.is_part(&root.path))
        {
            let why = "it may be in another package; name them all with --overlay";
            report.skip(
                &presence::MISSING_LIBRARY,
                &host.path,
                "the device library",
                why,
            );
            return None;
        }
        let is_certain = context.settings.manifest
            || context.workspace.host_strings(&host.path).opens_catalogs();
        report.add(presence::not_beside_host(&host.path, product, is_certain));
    }
    library
}

fn read_code(context: &Context<'_>, path: &Path, report: &mut Report) -> Option<ObjectFile> {
    let code =
        (context.workspace).read_host_code(path, super::hashes(context, &HashQueue::default()));
    match code {
        Ok(Ok(code)) => return code,
        Ok(Err(error)) => {
            let about = ObjectContext {
                consequence: Some("the damage is in its device code"),
                ..ObjectContext::new(path, &[])
            };
            damage::unreadable(&damage::DAMAGED, &about, &error, report);
        }
        Err(error) => report.skip(
            &damage::DAMAGED,
            path,
            "a host library's device code",
            format!("the file {error}"),
        ),
    }
    None
}

fn check_code(
    context: &Context<'_>,
    path: &Path,
    code: &ObjectFile,
    requested: &[TargetId],
    library: Option<&Library>,
    report: &mut Report,
) {
    super::check_code(context, code, &ObjectContext::new(path, requested), report);
    let served: Vec<_> = (library
        .iter()
        .flat_map(|library| library.named_processors()))
    .map(TargetId::bare)
    .collect();
    let targets = if requested.is_empty() {
        &served
    } else {
        requested
    };
    match &code.container {
        Container::SplitHost(reference) => {
            coverage::check_archives(
                path,
                reference,
                &context.workspace.kpack_entries(path, reference),
                targets,
                report,
            );
        }
        _ => coverage::check(path, code, targets, report),
    }
}
