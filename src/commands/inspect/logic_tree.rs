//! The description of a folder of logic files.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::Look;
use super::coverage::Coverage;
use crate::input::inventory::Entry;
use crate::model::layout;
use crate::model::logic::{Logic, Lookup};
use crate::model::product::Product;
use crate::model::service::Capability;

/// What one file adds to a build.
struct Contribution {
    gpu: String,
    /// `None` if its table selects nothing.
    capability: Option<Capability>,
    compute_units: Option<i64>,
    solutions: usize,
    sizes: usize,
}

pub(super) fn folder(look: &Look<'_>, mut files: Vec<&Entry>) -> Value {
    let all = files.len();
    // A checkout keeps experiments and other sets beside what it ships.
    let is_shipped = |entry: &&Entry| {
        let path = &entry.path;
        layout::is_built(path)
            && (layout::named_set(path).is_none() || layout::is_in_built_set(path))
    };
    if files.iter().any(is_shipped) {
        files.retain(is_shipped);
    }
    let read: Vec<_> = files.par_iter().map(|entry| read(look, entry)).collect();
    let (mut coverage, mut unreadable) = (Coverage::default(), Vec::new());
    let mut gpus = BTreeMap::<_, [usize; 3]>::new();
    for (entry, file) in files.iter().zip(read) {
        match file {
            Ok(Some(file)) => {
                if let Some(capability) = &file.capability {
                    coverage.add(&file.gpu, capability, file.compute_units);
                }
                let counts = gpus.entry(file.gpu).or_default();
                *counts = [
                    counts[0] + 1,
                    counts[1] + file.solutions,
                    counts[2] + file.sizes,
                ];
            }
            Ok(None) => {}
            Err(why) => {
                unreadable.push(json!({"file": look.workspace.roots.show(&entry.path), "why": why}))
            }
        }
    }
    let total = |column: usize| gpus.values().map(|counts| counts[column]).sum::<usize>();
    let rows = gpus.iter().map(|(gpu, [files, solutions, sizes])| {
        json!({"processor": gpu, "files": files, "solutions": solutions, "rows": sizes})
    });
    json!({
        "kind": "logic-tree",
        "files": total(0),
        "files_that_builds_leave_out": (all > files.len()).then_some(all - files.len()),
        "solutions": total(1),
        "rows": total(2),
        "gpus": Vec::from_iter(rows),
        "serves": coverage.rows(look.is_json),
        "unreadable": unreadable,
    })
}

/// `None` for a file that is for none of the targets.
fn read(look: &Look<'_>, entry: &Entry) -> Result<Option<Contribution>, String> {
    let path = &entry.path;
    let targets = look.settings.targets.requested(Product::of_path(path));
    let source = look
        .workspace
        .read_source(path)
        .map_err(|error| error.to_string())?;
    Logic::lend(path, &source.text, |logic| {
        let (header, table) = (&logic.header, &logic.table);
        let selects = table.lookup == Lookup::NoRows || !table.rows().is_empty();
        header
            .serves(targets.unwrap_or_default())
            .then(|| Contribution {
                gpu: layout::chip_variant(path)
                    .unwrap_or(&header.architecture.value)
                    .to_owned(),
                capability: (selects && !logic.solutions.is_empty())
                    .then(|| Capability::of_logic(&logic.problem_type)),
                compute_units: header.cu_count,
                solutions: logic.solutions.len(),
                sizes: table.rows().len(),
            })
    })
}
