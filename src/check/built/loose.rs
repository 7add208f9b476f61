//! Catalogs and code objects that were named one by one, or lie outside any library folder.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::check::Context;
use crate::finding::Report;
use crate::formats::hash_queue::HashQueue;
use crate::input::inventory::Entry;
use crate::model::kind::Kind;
use crate::model::library::name;
use crate::model::library::{Contents, Gpu, Library};
use crate::model::product::Product;
use crate::rules::library::kernels::MISSING_KERNEL;
use crate::rules::library::schema;
use crate::rules::object::{ObjectContext, coverage};

pub(super) fn check(context: &Context<'_>, libraries: &[Library], report: &mut Report) {
    let listed: FxHashSet<&Path> = (libraries.iter().flat_map(Library::files))
        .map(|file| file.path.as_path())
        .collect();
    let entries: Vec<_> = [Kind::Catalog, Kind::CodeObject]
        .into_iter()
        .flat_map(|kind| context.owned(kind))
        .filter(|entry| {
            !listed.contains(entry.path.as_path()) && context.workspace.is_built_file(entry)
        })
        .collect();
    context.each("built files", &entries, report, |entry, report| {
        check_file(context, entry, report)
    });
}

fn check_file(context: &Context<'_>, entry: &Entry, report: &mut Report) {
    let mut file = entry.as_built_file();
    let expected = context.build_targets(&file.path, Product::of_path(&file.path), report);
    // A file that was asked for is read even if it is for another target.
    if !entry.is_named
        && !expected.is_empty()
        && !Gpu::all_of(&expected).iter().any(|gpu| gpu.may_use(&file))
    {
        return report.passed_over.push(file.path);
    }
    file.contents = context
        .workspace
        .read_contents(&file, super::hashes(context, &HashQueue::default()));
    let expected = context.with_checkout_features(&file.path, expected);
    let twin = name::xnack_twin(&file.name).map(|twin| file.path.with_file_name(twin));
    let about = ObjectContext {
        named: file.target.as_ref(),
        has_twin: twin.is_some_and(|twin| context.workspace.locate(&twin).found().is_some()),
        ..ObjectContext::new(&file.path, &expected)
    };
    let earlier_gaps = report.not_checked.len();
    schema::check([&file], None, report);
    super::check_alone(context, &file, &about, report);
    if let Some(code) = file.code().filter(|_| entry.is_named) {
        coverage::check_named(&file.path, code, &expected, report);
    }
    if matches!(
        file.contents,
        Contents::Catalog(_) | Contents::Mapping(_) | Contents::ExtOps(_)
    ) {
        // Upstream keeps catalogs in YAML among its sources, as samples for the host library's tests.
        let is_sample = !entry.is_named
            && file.name.ends_with(".yaml")
            && context.workspace.checkout_of(&file.path).is_some();
        let why = match is_sample {
            true => "the catalog lies among the sources, where nothing is built for it",
            false => "the catalog was checked alone; name its folder to follow its references",
        };
        let what = "the files and kernels that a catalog names";
        report.skip(&MISSING_KERNEL, &file.path, what, why);
        // No library ships a sample, so nothing that is unknown about it can spoil one.
        for gap in &mut report.not_checked[earlier_gaps..] {
            gap.accepted = is_sample;
        }
    }
}
