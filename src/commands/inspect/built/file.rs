//! Describes one catalog, code object or host library.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{by_target, problem_types};
use crate::commands::inspect::cannot_inspect;
use crate::failure::Failure;
use crate::formats::bundle::Hashes;
use crate::input::inventory::Entry;
use crate::input::workspace::Workspace;
use crate::model::catalog::{Catalog, Solution};
use crate::model::code_object::{Container, ObjectFile};
use crate::model::host_library::symbols::namespace;
use crate::model::library::{Contents, LibraryFile};

pub(crate) fn file(workspace: &Workspace, entry: &Entry, details: bool) -> Result<Value, Failure> {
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
                let kernels = ext_ops.kernels(processor).count();
                json!({"processor": processor, "operations": operations, "kernels": kernels})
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
    let Catalog {
        solutions, tree, ..
    } = catalog;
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
        .flat_map(|route| route.shards.iter().map(|shard| (shard, &route.identifier)))
        .collect();
    let shards =
        (shards.iter()).map(|(shard, problem)| json!({"problem_type": problem, "shard": shard}));
    let in_table = |solution: &Solution| selectable.contains(&solution.index);
    let kernels: BTreeSet<_> = solutions.iter().map(|solution| &solution.kernel).collect();
    let row = |solution: &Solution| {
        json!({
            "index": solution.index,
            "logic_index": solution.logic_index,
            "in_table": in_table(solution),
            "kernel": solution.kernel,
        })
    };
    json!({
        "processors": processors,
        "solutions": solutions.len(),
        "source_solutions": solutions.iter().filter(|solution| solution.mapping.is_source).count(),
        "solutions_in_no_table": solutions.iter().filter(|solution| !in_table(solution)).count(),
        "kernels": kernels.len(),
        "unknown_node_types": tree.unknown_nodes,
        "problem_types": problem_types(solutions.iter().map(|solution| (solution, None))),
        "shards": shards.collect::<Vec<_>>(),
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
        .filter_map(|bundle| bundle.compression)
        .map(|it| format!("{} (version {})", it.codec.name(), it.version));
    let search_paths: &[String] = match &code.container {
        Container::SplitHost(reference) => &reference.kpack_search_paths,
        _ => &[],
    };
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
        "compression": compressions.collect::<BTreeSet<_>>(),
        "kpack_search_paths": search_paths,
        "code_objects": code.images.len(),
        "kernels": code.kernel_count(),
        "targets": by_target(code.images.iter()),
        "kernel_list": details.then(|| kernels.collect::<Vec<_>>()),
    })
}

pub(crate) fn host_library(
    workspace: &Workspace,
    entry: &Entry,
    details: bool,
) -> Result<Value, Failure> {
    let failed = |why: &dyn std::fmt::Display| cannot_inspect(workspace, &entry.path, why);
    let library = workspace
        .host_library(&entry.path)
        .map_err(|error| failed(&error))?;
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
    let scopes = (scopes.iter())
        .map(|(scope, [strong, weak])| json!({"namespace": scope, "strong": strong, "weak": weak}));
    let description = json!({
        "kind": "host-library",
        "bytes": entry.size,
        "soname": library.tables.soname,
        "needed": library.tables.needed,
        "imports": library.tables.imports.len(),
        "exports": library.tables.exports.len(),
        "exports_by_namespace": scopes.collect::<Vec<_>>(),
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
