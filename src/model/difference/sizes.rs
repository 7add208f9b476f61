//! What became of each row of a size table.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{ChangedValue, Lineage, Named, origins};
use crate::formats::yaml::interned::Row;
use crate::model::logic::Logic;

/// Where a row sends its size.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Route {
    #[serde(flatten)]
    pub(crate) solution: Named,
    pub(crate) speed: f32,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SizeChange {
    pub(crate) size: Vec<i64>,
    pub(crate) old: Option<Route>,
    pub(crate) new: Option<Route>,
}

/// Two kernels, of which the new one takes sizes from the old one.
#[derive(Debug, Serialize)]
pub(crate) struct KernelPair {
    pub(crate) old_index: i64,
    pub(crate) new_index: i64,
    /// Where they differ.
    pub(crate) parameters: Vec<ChangedValue>,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct SizeChanges {
    pub(crate) added: Vec<SizeChange>,
    pub(crate) dropped: Vec<SizeChange>,
    /// Sent to another kernel.
    pub(crate) rerouted: Vec<SizeChange>,
    /// Each pair once, however many sizes go from one kernel to the other.
    pub(crate) kernel_pairs: Vec<KernelPair>,
    /// The sizes that got slower, with the same kernel or another; the steepest fall first.
    pub(crate) slower: Vec<SizeChange>,
    pub(crate) faster: usize,
    /// Speeds that became 0, which means not recorded, or that were 0 before.
    pub(crate) speeds_set_or_cleared: usize,
    /// Rows that gained, lost or changed their leading dimensions, which no look-up uses.
    pub(crate) leading_dimensions_changed: usize,
}

impl SizeChange {
    /// The positions of its old and its new solution, if it has both.
    pub(crate) fn indices(&self) -> Option<(i64, i64)> {
        let (old, new) = self.old.as_ref().zip(self.new.as_ref())?;
        Some((old.solution.index, new.solution.index))
    }

    /// The new speed, as a multiple of the old one, if both were recorded.
    pub(crate) fn ratio(&self) -> Option<f32> {
        let (old, new) = (self.old.as_ref()?.speed, self.new.as_ref()?.speed);
        let is_recorded = |speed: f32| speed > 0.0 && speed.is_finite();
        (is_recorded(old) && is_recorded(new)).then_some(new / old)
    }
}

impl SizeChanges {
    pub(super) fn is_empty(&self) -> bool {
        [&self.added, &self.dropped, &self.rerouted, &self.slower]
            .iter()
            .all(|it| it.is_empty())
            && self.faster + self.speeds_set_or_cleared + self.leading_dimensions_changed == 0
    }

    fn add_kept(&mut self, change: SizeChange, is_same_kernel: bool) {
        let speed = |route: &Option<Route>| route.as_ref().map(|it| it.speed.to_bits());
        match change.ratio() {
            _ if speed(&change.old) == speed(&change.new) => {}
            Some(..1.0) => self.slower.push(change.clone()),
            Some(_) => self.faster += 1,
            None => self.speeds_set_or_cleared += 1,
        }
        if !is_same_kernel {
            self.rerouted.push(change);
        }
    }
}

pub(super) fn compare(
    old: Option<&Logic<'_>>,
    new: Option<&Logic<'_>>,
    lineage: &Lineage,
) -> SizeChanges {
    let mut changes = SizeChanges::default();
    let Some(table) = new.or(old).map(|logic| &logic.table) else {
        return changes;
    };
    let (before, after) = (sorted_rows(old), sorted_rows(new));
    let route = |logic: Option<&Logic<'_>>, row: Option<Row<'_>>| {
        Some(Route {
            solution: Named::at(logic?, row?.index),
            speed: row?.score,
        })
    };
    let change = |size: Row<'_>, a, b| SizeChange {
        size: size.numbers.iter().collect(),
        old: route(old, a),
        new: route(new, b),
    };
    let mut is_kept = vec![false; before.len()];
    let origins = origins(table, &before, &after, &|a, b| lineage.is_same(a, b));
    for (&row, origin) in after.iter().zip(origins) {
        let Some(origin) = origin else {
            changes.added.push(change(row, None, Some(row)));
            continue;
        };
        is_kept[origin] = true;
        let earlier = before[origin];
        let is_same_kernel = lineage.is_same(earlier.index, row.index);
        if !is_same_kernel || earlier.score.to_bits() != row.score.to_bits() {
            changes.add_kept(change(row, Some(earlier), Some(row)), is_same_kernel);
        }
        changes.leading_dimensions_changed += usize::from(earlier.numbers != row.numbers);
    }
    // Rows that differed only in their leading dimensions become one when they lose them.
    let by_size = FxHashMap::from_iter(after.iter().map(|&row| (table.size(row), row)));
    for (&row, _) in before.iter().zip(is_kept).filter(|&(_, is_kept)| !is_kept) {
        match by_size.get(&table.size(row)) {
            Some(heir) if heir.numbers.len() < row.numbers.len() => {
                changes.leading_dimensions_changed += 1;
                if !lineage.is_same(row.index, heir.index) {
                    changes.rerouted.push(change(row, Some(row), Some(*heir)));
                }
            }
            _ => changes.dropped.push(change(row, Some(row), None)),
        }
    }
    let ratio = |change: &SizeChange| change.ratio().unwrap_or_default();
    changes.slower.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    changes.kernel_pairs = kernel_pairs(&changes.rerouted, lineage, [old, new]);
    changes
}

fn sorted_rows<'l>(logic: Option<&'l Logic<'_>>) -> Vec<Row<'l>> {
    let mut rows = Vec::from_iter(logic.iter().flat_map(|it| it.table.rows().iter()));
    rows.sort_by_key(|row| row.numbers);
    rows
}

fn kernel_pairs(
    rerouted: &[SizeChange],
    lineage: &Lineage,
    files: [Option<&Logic<'_>>; 2],
) -> Vec<KernelPair> {
    let mut seen = FxHashSet::default();
    let pair = |change: &SizeChange| {
        let (old_index, new_index) = change.indices().filter(|&it| seen.insert(it))?;
        let old = files[0]?.solution(old_index as i32)?.position;
        let new = files[1]?.solution(new_index as i32)?.position;
        Some(KernelPair {
            old_index,
            new_index,
            parameters: lineage.differences(old, new),
        })
    };
    rerouted.iter().filter_map(pair).collect()
}
