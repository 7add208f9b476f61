//! Describes library folders.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{by_target, kernel_count, problem_types};
use crate::commands::inspect::Look;
use crate::commands::inspect::coverage::Coverage;
use crate::failure::Failure;
use crate::input::inventory::Inventory;
use crate::model::library::{Contents, Library, LibraryFile, Resolution};
use crate::model::product::Product;
use crate::model::release::Offer;
use crate::model::target::TargetId;

/// The one library under the root, or a list if there are several.
pub(crate) fn libraries(look: &Look<'_>, inventory: &Inventory) -> Result<Value, Failure> {
    let listed = look.workspace.libraries(inventory)?.into_iter();
    let described = Vec::from_iter(listed.map(|one| library(look, one)));
    Ok(match <[_; 1]>::try_from(described) {
        Ok([only]) => only,
        Err(several) => json!({"kind": "libraries", "libraries": several}),
    })
}

fn library(look: &Look<'_>, mut library: Library) -> Value {
    let (workspace, product) = (look.workspace, library.product());
    let mut targets = look
        .settings
        .targets
        .requested(product)
        .unwrap_or_default()
        .to_vec();
    workspace.read_library(&mut library, &targets);
    if targets.is_empty() {
        targets.extend(library.own_processors().into_iter().map(TargetId::bare));
    }
    let resolutions = library.resolve(&targets);
    let mut coverage = Coverage::default();
    for resolution in &resolutions {
        let mut offer = Offer::default();
        offer.add(&library, resolution);
        for served in &offer.served {
            coverage.add(
                &resolution.gpu.processor,
                &served.capability,
                served.compute_units,
            );
        }
    }
    let files = || library.files().filter(|file| file.is_read());
    let solutions = || {
        library
            .files()
            .filter_map(LibraryFile::catalog)
            .flat_map(|catalog| &catalog.solutions)
    };
    let code = library.files().filter_map(LibraryFile::code);
    let images = Vec::from_iter(code.flat_map(|code| look.images(code, product)));
    let unreadable = library.files().filter_map(|file| match &file.contents {
        Contents::Unreadable(error) => Some(json!({"file": file.name, "why": error.to_string()})),
        _ => None,
    });
    let served = resolutions.iter().flat_map(|resolution| {
        let solutions = resolution
            .catalogs
            .iter()
            .flat_map(|reached| &reached.solutions);
        solutions.map(|&solution| (solution, Some(resolution.gpu.processor.as_str())))
    });
    json!({
        "kind": "library",
        "path": workspace.roots.show(&library.root.path),
        "product": product.map(Product::name),
        "files": files().count(),
        "bytes": files().map(|file| file.size).sum::<u64>(),
        "catalogs": files().filter(|file| !file.role.is_code()).count(),
        "solutions": solutions().count(),
        "code_objects": images.len(),
        "code_object_bytes": images.iter().map(|image| image.object.size).sum::<u64>(),
        "kernels": kernel_count(&images),
        "gpus": resolutions.iter().map(gpu).collect::<Vec<_>>(),
        "targets": by_target(&images),
        "serves": coverage.rows(look.is_json),
        "problem_types": look.is_json.then(|| problem_types(served)),
        "unreadable": unreadable.collect::<Vec<_>>(),
    })
}

/// What one GPU uses, shared files included.
fn gpu(resolution: &Resolution<'_>) -> Value {
    let files: BTreeMap<_, _> = resolution.files().map(|file| (&file.name, file)).collect();
    let images = || {
        files
            .values()
            .filter_map(|file| file.code())
            .flat_map(|code| code.images_for(resolution.processor()))
    };
    let variants: BTreeSet<_> = (images().filter_map(|image| image.target.as_ref()?.xnack))
        .map(|on| if on { "xnack+" } else { "xnack-" })
        .collect();
    json!({
        "processor": resolution.gpu.processor,
        "master": resolution.master.map(|master| &master.name),
        "xnack_variants": variants,
        "solutions": resolution.solution_count(),
        "kernels": images().map(|image| image.object.kernels().len()).sum::<usize>(),
        "files": files.len(),
        "bytes": files.values().map(|file| file.size).sum::<u64>(),
    })
}
