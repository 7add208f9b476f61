//! Describes one catalog, code object or host library.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{by_target, kernel_count, kernel_list, problem_types};
use crate::commands::inspect::{Look, cannot_inspect};
use crate::failure::Failure;
use crate::formats::bundle::Hashes;
use crate::input::inventory::Entry;
use crate::model::catalog::{Catalog, Solution};
use crate::model::code_object::{Container, ObjectFile};
use crate::model::host_library::symbols::namespace;
use crate::model::library::{Contents, LibraryFile};
use crate::model::product::Product;

pub(crate) fn file(look: &Look<'_>, entry: &Entry) -> Result<Value, Failure> {
    let workspace = look.workspace;
    let file = entry.as_built_file();
    let (kind, description) = match workspace.read_contents(&file, Hashes::Skip) {
        Contents::Unreadable(error) => return Err(cannot_inspect(workspace, &entry.path, error)),
        Contents::Catalog(contents) => ("catalog", catalog(look, &file, &contents)),
        Contents::Code(contents) => (
            "code-object",
            code(look, &contents, Product::of_path(&entry.path)),
        ),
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

fn catalog(look: &Look<'_>, file: &LibraryFile, catalog: &Catalog) -> Value {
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
        .flat_map(|route| route.shards.iter().map(move |shard| (shard, route)))
        .collect();
    let shards = shards.iter().map(|(shard, route)| {
        let identifier = look.is_json.then_some(&route.identifier);
        json!({"problem": route.problem, "problem_type": identifier, "shard": shard})
    });
    let mut problems = BTreeMap::<_, usize>::new();
    for group in &catalog.groups {
        let words = solutions[group.solutions.start].problem.describe();
        *problems.entry(words).or_default() += group.solutions.len();
    }
    let problems =
        (problems.iter()).map(|(words, count)| json!({"problem": words, "solutions": count}));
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
        "problems": Vec::from_iter(problems),
        "problem_types": look.is_json.then(|| problem_types(solutions.iter().map(|solution| (solution, None)))),
        "shards": shards.collect::<Vec<_>>(),
        "solution_list": look.details.then(|| solutions.iter().map(row).collect::<Vec<_>>()),
    })
}

fn code(look: &Look<'_>, code: &ObjectFile, product: Option<Product>) -> Value {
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
        .filter_map(|bundle| bundle.compression.as_ref())
        .map(|it| format!("{} (version {})", it.codec.name(), it.version));
    let search_paths: &[String] = match &code.container {
        Container::SplitHost(reference) => &reference.kpack_search_paths,
        _ => &[],
    };
    let images = look.images(code, product);
    json!({
        "container": container,
        "bundles": code.bundles().len(),
        "compression": compressions.collect::<BTreeSet<_>>(),
        "kpack_search_paths": search_paths,
        "code_objects": images.len(),
        "kernels": kernel_count(&images),
        "targets": by_target(&images),
        "kernel_list": look.details.then(|| kernel_list(&images)),
    })
}

pub(crate) fn host_library(look: &Look<'_>, entry: &Entry) -> Result<Value, Failure> {
    let workspace = look.workspace;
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
        device_code.map_or_else(none, |device_code| {
            code(look, &device_code, library.name.product())
        }),
    ))
}

/// The fields of two objects, in order.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}
