//! The table of GPU by type by layout, which built libraries and logic trees share.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::model::service::{Capability, Feature, Gemm};

/// The layouts that have a column. Those with a conjugate share one more.
const COLUMNS: [&str; 4] = ["NN", "NT", "TN", "TT"];

/// What some GPUs serve, by GPU and GEMM.
#[derive(Default)]
pub(super) struct Coverage(BTreeMap<(String, Gemm), Cell>);

#[derive(Default)]
struct Cell {
    features: BTreeSet<Feature>,
    /// The compute units that cards must have. `None` is any number.
    compute_units: BTreeSet<Option<i64>>,
}

impl Coverage {
    pub(super) fn add(&mut self, gpu: &str, capability: &Capability, compute_units: Option<i64>) {
        let cell = self
            .0
            .entry((gpu.to_owned(), capability.gemm.clone()))
            .or_default();
        cell.features.extend(capability.features.iter().cloned());
        cell.compute_units.insert(compute_units);
    }

    /// A row for each GPU and type. Layouts with other features get a row of their own.
    pub(super) fn rows(&self, is_json: bool) -> Vec<Value> {
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        for ((gpu, gemm), cell) in &self.0 {
            let features = Feature::phrases(&Vec::from_iter(cell.features.iter().cloned()));
            let units: Option<Vec<_>> = cell.compute_units.iter().copied().collect();
            let key = (gpu, gemm.in_layout(""), features, units.unwrap_or_default());
            rows.entry(key).or_default().push(gemm.layout.as_str());
        }
        let row = |((gpu, gemm, features, units), layouts): ((_, Gemm, _, _), Vec<&str>)| {
            let mut row = Map::from_iter([("gpu".into(), json!(gpu))]);
            if is_json {
                row.insert("types".into(), json!(gemm.types));
                row.insert("modes".into(), json!(gemm.modes));
                row.insert("layouts".into(), json!(layouts));
            } else {
                row.insert("type".into(), gemm.to_string().into());
                for column in COLUMNS {
                    let mark = if layouts.contains(&column) {
                        "yes"
                    } else {
                        "-"
                    };
                    row.insert(column.into(), mark.into());
                }
                let others = layouts.iter().filter(|layout| !COLUMNS.contains(layout));
                row.insert("also".into(), Value::from_iter(others.copied()));
            }
            row.insert("only_with_compute_units".into(), json!(units));
            row.insert("features".into(), json!(features));
            Value::Object(row)
        };
        rows.into_iter().map(row).collect()
    }
}
