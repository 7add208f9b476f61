//! Descriptions of built files and library folders.

mod file;
mod library;
mod loose;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub(super) use self::file::{file, host_library};
pub(super) use self::library::libraries;
pub(super) use self::loose::code_objects;
use crate::model::catalog::Solution;
use crate::model::code_object::Image;

fn kernel_count(images: &[&Image]) -> usize {
    images
        .iter()
        .map(|image| image.object.kernels().len())
        .sum()
}

fn kernel_list(images: &[&Image]) -> Vec<Value> {
    let kernels = images.iter().flat_map(|image| {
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
    kernels.collect()
}

fn by_target(images: &[&Image]) -> Vec<Value> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for image in images {
        groups
            .entry(image.describe_target())
            .or_default()
            .push(&image.object);
    }
    let rows = groups.into_iter().map(|(target, objects)| {
        let versions: BTreeSet<_> = objects.iter().map(|object| object.version).collect();
        json!({
            "target": target,
            "code_object_versions": versions,
            "code_objects": objects.len(),
            "kernels": objects.iter().map(|object| object.kernels().len()).sum::<usize>(),
            "bytes": objects.iter().map(|object| object.size).sum::<u64>(),
        })
    });
    rows.collect()
}

/// The problem types as catalogs spell them. Each solution comes with the processor that it serves, if that is known.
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
    let rows = groups
        .into_iter()
        .map(|((types, operation), (distinct, processors))| {
            json!({
                "types": types.join("/"),
                "operation": operation,
                "solutions": distinct.len(),
                "processors": processors,
            })
        });
    rows.collect()
}
