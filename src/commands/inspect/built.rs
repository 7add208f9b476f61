//! Descriptions of built files and library folders.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::cannot_inspect;
use crate::failure::Failure;
use crate::formats::bundle::Hashes;
use crate::input::inventory::{Entry, Inventory};
use crate::input::workspace::Workspace;
use crate::model::catalog::{Catalog, Solution};
use crate::model::code_object::{Container, Image, ObjectFile};
use crate::model::library::{Contents, Library, LibraryFile, Resolution};
use crate::model::product::Product;
use crate::model::shared_library::namespace;
use crate::model::target::TargetId;
use crate::settings::Targets;

/// The one library under the root, or a list if there are several.
pub(super) fn libraries(
    workspace: &Workspace,
    inventory: &Inventory,
    targets: &Targets,
) -> Result<Value, Failure> {
    let paths = workspace.find_libraries(inventory);
    if paths.len() < 2 {
        return Ok(library(
            workspace,
            workspace.sole_library(inventory)?,
            targets,
        ));
    }
    let described = paths.iter().map(|path| match workspace.list_library(path) {
        Ok(listed) => Ok(library(workspace, listed, targets)),
        Err(error) => Err(cannot_inspect(
            workspace,
            path,
            format_args!("cannot be read: {error}"),
        )),
    });
    Ok(json!({"kind": "libraries", "libraries": described.collect::<Result<Vec<_>, _>>()?}))
}

fn library(workspace: &Workspace, mut library: Library, targets: &Targets) -> Value {
    workspace.read_library(&mut library);
    let own = || {
        library
            .own_processors()
            .into_iter()
            .map(TargetId::bare)
            .collect()
    };
    let targets = targets
        .requested(library.product())
        .map_or_else(own, <[_]>::to_vec);
    let resolutions = library.resolve(&targets);
    let solutions = || {
        library
            .files()
            .filter_map(LibraryFile::catalog)
            .flat_map(|catalog| &catalog.solutions)
    };
    let images = || {
        library
            .files()
            .filter_map(LibraryFile::code)
            .flat_map(|code| &code.images)
    };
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
        "product": library.product().map(Product::name),
        "files": library.files().count(),
        "bytes": library.files().map(|file| file.size).sum::<u64>(),
        "catalogs": library.files().filter(|file| !file.role.is_code()).count(),
        "solutions": solutions().count(),
        "code_objects": images().count(),
        "code_object_bytes": images().map(|image| image.object.size).sum::<u64>(),
        "kernels": images().map(|image| image.object.kernels().len()).sum::<usize>(),
        "gpus": resolutions.iter().map(gpu).collect::<Vec<_>>(),
        "targets": by_target(images()),
        "problem_types": problem_types(served),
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
        "solutions": resolution.catalogs.iter().map(|reached| reached.solutions.len()).sum::<usize>(),
        "kernels": images().map(|image| image.object.kernels().len()).sum::<usize>(),
        "files": files.len(),
        "bytes": files.values().map(|file| file.size).sum::<u64>(),
    })
}

fn by_target<'a>(images: impl Iterator<Item = &'a Image>) -> Vec<Value> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for image in images {
        groups
            .entry(image.describe_target())
            .or_default()
            .push(&image.object);
    }
    let rows = groups.into_iter().map(|(target, objects)| {
        json!({
            "target": target,
            "code_object_versions": objects.iter().map(|object| object.version).collect::<BTreeSet<_>>(),
            "code_objects": objects.len(),
            "kernels": objects.iter().map(|object| object.kernels().len()).sum::<usize>(),
            "bytes": objects.iter().map(|object| object.size).sum::<u64>(),
        })
    });
    rows.collect()
}

/// Each solution comes with the processor that it serves, if that is known.
fn problem_types<'a>(
    solutions: impl Iterator<Item = (&'a Solution, Option<&'a str>)>,
) -> Vec<Value> {
    let mut groups = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
    for (solution, processor) in solutions {
        let (distinct, processors) = groups
            .entry((&solution.problem.types, &solution.problem.operation))
            .or_default();
        distinct.insert(std::ptr::from_ref(solution));
        processors.extend(processor);
    }
    let rows = groups.into_iter().map(|((types, operation), (distinct, processors))| {
        json!({"types": types.join("/"), "operation": operation, "solutions": distinct.len(), "processors": processors})
    });
    rows.collect()
}

pub(super) fn file(workspace: &Workspace, entry: &Entry, details: bool) -> Result<Value, Failure> {
    let file = entry.as_built_file();
    let (kind, description) = match workspace.read_contents(&file, Hashes::Skip) {
        Contents::Unreadable(error) => return Err(cannot_inspect(workspace, &entry.path, error)),
        Contents::Catalog(contents) => ("catalog", catalog(&file, &contents, details)),
        Contents::Code(contents) => ("code-object", code(&contents, details)),
        Contents::Mapping(mapping) => (
            "mapping",
            json!({"shards": mapping.shards().collect::<Vec<_>>()}),
        ),
        Contents::ExtOps(ext_ops) => {
            let row = |processor| {
                let operations: BTreeSet<_> = ext_ops
                    .kernels(processor)
                    .map(|(operation, _)| operation)
                    .collect();
                json!({"processor": processor, "operations": operations, "kernels": ext_ops.kernels(processor).count()})
            };
            (
                "ext-op-catalog",
                json!({"gpus": ext_ops.processors().into_iter().map(row).collect::<Vec<_>>()}),
            )
        }
        Contents::Opaque | Contents::NotRead => ("mapping", json!({})),
    };
    Ok(joined(
        json!({"kind": kind, "bytes": entry.size}),
        description,
    ))
}

fn catalog(file: &LibraryFile, catalog: &Catalog, details: bool) -> Value {
    let Catalog { solutions, tree } = catalog;
    let mut processors = tree.processors();
    processors.extend(
        solutions
            .iter()
            .flat_map(|solution| solution.hardware.processors()),
    );
    processors.extend(file.processor());
    let selectable: BTreeSet<_> = tree
        .routes
        .iter()
        .flat_map(|route| &route.indices)
        .collect();
    let shards: BTreeMap<_, _> = (tree.routes.iter())
        .flat_map(|route| route.shards.iter().map(|shard| (shard, &route.problem)))
        .collect();
    let row = |solution: &Solution| json!({"index": solution.index, "logic_index": solution.logic_index, "in_table": selectable.contains(&solution.index), "kernel": solution.kernel});
    json!({
        "processors": processors,
        "solutions": solutions.len(),
        "source_solutions": solutions.iter().filter(|solution| solution.is_source).count(),
        "solutions_in_no_table": solutions.iter().filter(|solution| !selectable.contains(&solution.index)).count(),
        "kernels": solutions.iter().map(|solution| &solution.kernel).collect::<BTreeSet<_>>().len(),
        "unknown_node_types": tree.unknown_nodes,
        "problem_types": problem_types(solutions.iter().map(|solution| (solution, None))),
        "shards": shards.iter().map(|(shard, problem)| json!({"problem_type": problem, "shard": shard})).collect::<Vec<_>>(),
        "solution_list": details.then(|| solutions.iter().map(row).collect::<Vec<_>>()),
    })
}

fn code(code: &ObjectFile, details: bool) -> Value {
    let container = match code.container {
        Container::Elf => "elf",
        Container::Bundle(_) => "bundle",
        Container::Host(_) => "fat-binary",
        Container::SplitHost(_) => "kpack-reference",
        Container::Kpack => "kpack",
    };
    let compressions = code
        .bundles()
        .iter()
        .filter_map(|bundle| bundle.compression);
    let kernels = code.images.iter().flat_map(|image| {
        image.object.kernels().iter().map(|kernel| {
            let metadata = kernel.metadata.clone().unwrap_or_default();
            json!({
                "target": image.describe_target(),
                "lds_bytes": metadata.lds_bytes,
                "scratch_bytes": metadata.scratch_bytes,
                "vgprs": metadata.vgprs,
                "agprs": metadata.agprs,
                "sgprs": metadata.sgprs,
                "wave_size": metadata.wave_size,
                "max_workgroup_size": metadata.max_workgroup_size,
                "name": kernel.name,
            })
        })
    });
    json!({
        "container": container,
        "bundles": code.bundles().len(),
        "compression": compressions.map(|it| format!("{} (version {})", it.codec.name(), it.version)).collect::<BTreeSet<_>>(),
        "kpack_search_paths": match &code.container { Container::SplitHost(reference) => &reference.kpack_search_paths[..], _ => &[] },
        "code_objects": code.images.len(),
        "kernels": code.kernel_count(),
        "targets": by_target(code.images.iter()),
        "kernel_list": details.then(|| kernels.collect::<Vec<_>>()),
    })
}

pub(super) fn host_library(
    workspace: &Workspace,
    entry: &Entry,
    details: bool,
) -> Result<Value, Failure> {
    let failed = |why: &dyn std::fmt::Display| cannot_inspect(workspace, &entry.path, why);
    let library = workspace
        .shared_library(&entry.path)
        .map_err(|error| failed(&format_args!("cannot be inspected: {error}")))?;
    let device_code = workspace
        .read_host_code(&entry.path, Hashes::Skip)
        .flatten()
        .map_err(|error| failed(&error))?;
    let mut scopes = BTreeMap::<_, [usize; 2]>::new();
    for symbol in &library.tables.exports {
        scopes
            .entry(namespace(&symbol.name).unwrap_or("(global)"))
            .or_default()[usize::from(!symbol.is_strong)] += 1;
    }
    let description = json!({
        "kind": "host-library",
        "bytes": entry.size,
        "soname": library.tables.soname,
        "needed": library.tables.needed,
        "imports": library.tables.imports.len(),
        "exports": library.tables.exports.len(),
        "exports_by_namespace": scopes.iter().map(|(scope, [strong, weak])| json!({"namespace": scope, "strong": strong, "weak": weak})).collect::<Vec<_>>(),
    });
    let none = || json!({"code_objects": 0, "kernels": 0, "targets": []});
    Ok(joined(
        description,
        device_code.map_or_else(none, |device_code| code(&device_code, details)),
    ))
}

/// The fields of two objects, in order.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}
