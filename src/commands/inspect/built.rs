//! Descriptions of built files and library folders.

mod file;
mod library;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub(super) use self::file::{file, host_library};
pub(super) use self::library::libraries;
use crate::model::catalog::Solution;
use crate::model::code_object::Image;

fn by_target<'a>(images: impl Iterator<Item = &'a Image>) -> Vec<Value> {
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
