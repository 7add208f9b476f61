//! The description of a logic file.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::cannot_inspect;
use crate::failure::Failure;
use crate::input::inventory::Entry;
use crate::input::workspace::Workspace;
use crate::model::logic::{Logic, Solution};
use crate::model::service::{Capability, Feature};

pub(super) fn file(workspace: &Workspace, entry: &Entry, details: bool) -> Result<Value, Failure> {
    let failed = |why: &dyn std::fmt::Display| {
        cannot_inspect(
            workspace,
            &entry.path,
            format_args!("cannot be inspected: {why}; lint it to see where"),
        )
    };
    let source = workspace
        .read_source(&entry.path)
        .map_err(|error| failed(&error))?;
    Logic::lend(&entry.path, &source.text, |logic| {
        describe(logic, entry.size, details)
    })
    .map_err(|why| failed(&why))
}

fn describe(logic: &Logic<'_>, bytes: u64, details: bool) -> Value {
    let Logic {
        header,
        solutions,
        table,
        ..
    } = logic;
    let mut rows_of = FxHashMap::<i64, usize>::default();
    let positions = table.rows().iter().map(|row| i64::from(row.index));
    for position in positions.chain(table.tree_choices.iter().map(|&(position, _)| position)) {
        *rows_of.entry(position).or_default() += 1;
    }
    let rows = |solution: &Solution<'_>| {
        rows_of
            .get(&(solution.position as i64))
            .copied()
            .unwrap_or_default()
    };
    let row = |solution: &Solution<'_>| json!({"position": solution.position, "rows": rows(solution), "name": solution.name()});
    let custom_kernels: BTreeSet<_> = solutions
        .iter()
        .filter_map(|solution| Some(solution.custom_kernel_name()?.0))
        .collect();
    let capability = Capability::of_logic(&logic.problem_type);
    json!({
        "kind": "logic",
        "bytes": bytes,
        "dialect": logic.dialect.name.to_string(),
        "minimum_required_version": header.version.value,
        "schedule": header.schedule.value,
        "architecture": header.architecture.value,
        "cu_count": header.cu_count,
        "devices": header.devices.value.iter().map(|device| &device.value).collect::<Vec<_>>(),
        "problem_type": logic.problem_type.family,
        "serves": capability.gemm.to_string(),
        "features": Feature::phrases(&capability.features),
        "library_type": header.library_type.value,
        "solutions": solutions.len(),
        "solutions_in_no_table": (!rows_of.is_empty()).then(|| solutions.iter().filter(|solution| rows(solution) == 0).count()),
        "rows": table.rows().len(),
        "custom_kernels": custom_kernels.iter().map(|name| json!({"name": name})).collect::<Vec<_>>(),
        "solution_list": details.then(|| solutions.iter().map(row).collect::<Vec<_>>()),
    })
}
