//! Decides what the result holds: its sizes, and the solutions that they need.

use super::Versions;
use super::kernels::Kernels;
use super::sizes::{Fate, Size, sizes};
use crate::formats::conflict::{BASE, NAMES, OURS, THEIRS};
use crate::formats::yaml::three_way::order;
use crate::model::difference::Named;
use crate::model::logic::Lookup;

pub(super) struct Choices {
    /// In the order of the result.
    pub(super) rows: Vec<Size>,
    /// The kernels of the result, in order.
    pub(super) solutions: Vec<usize>,
    /// How many of them come before those that one side removed and the other edited.
    pub(super) undisputed: usize,
    /// For each kernel, its position in the result.
    pub(super) positions: Vec<Option<usize>>,
}

impl Choices {
    pub(super) fn of(versions: &Versions<'_>, kernels: &Kernels) -> Result<Self, String> {
        let mut rows = sizes(versions, kernels);
        let count = kernels.positions.len();
        let used = |rows: &[Size]| {
            let mut used = vec![false; count];
            for size in rows {
                let ids = size
                    .givers()
                    .filter_map(|side| size.kernel(versions, kernels, side));
                ids.for_each(|id| used[id] = true);
            }
            used
        };
        // To edit a kernel is to retune its sizes. If the other side took them all away, the edit
        // would be lost without a word.
        let is_used = used(&rows);
        let is_edited = |side| {
            Vec::from_iter(
                (0..count).map(|id| !is_used[id] && !kernels.own_edits(side, id).is_empty()),
            )
        };
        let is_edited = [BASE, OURS, THEIRS].map(is_edited);
        let mut had_rows = [(); 3].map(|()| vec![false; count]);
        for size in &mut rows {
            for side in [OURS, THEIRS] {
                if let Some(id) = size.kernel(versions, kernels, side) {
                    had_rows[side][id] = true;
                    size.fate = if is_edited[side][id] {
                        Fate::Disputed
                    } else {
                        size.fate
                    };
                }
            }
        }
        rows.retain(|size| size.fate != Fate::Dropped);

        let is_used = used(&rows);
        let (mut solutions, mut disputed) = (Vec::new(), Vec::new());
        for id in order(&kernels.ids, count) {
            let positions = kernels.positions[id];
            let holders = || {
                [OURS, THEIRS]
                    .into_iter()
                    .filter_map(|side| Some((side, positions[side]?)))
            };
            let is_removed = positions[BASE].is_some() && holders().count() < 2;
            // Each side took some of its rows away. One with an id may still be asked for by that.
            let is_left_over = holders().all(|(side, at)| {
                had_rows[side][id] && versions.side(side).logic.solutions[at].uid().is_none()
            });
            if is_used[id] || !(is_removed || is_left_over) {
                solutions.push(id);
            } else if holders().any(|(side, _)| is_edited[side][id]) {
                disputed.push(id);
            }
        }
        let undisputed = solutions.len();
        solutions.append(&mut disputed);
        let mut positions = vec![None; count];
        (solutions.iter().enumerate()).for_each(|(at, &id)| positions[id] = Some(at));
        let choices = Self {
            rows,
            solutions,
            undisputed,
            positions,
        };
        choices.require_known_meaning(versions, kernels)?;
        Ok(choices)
    }

    /// Fails if renumbering would give a number a meaning that nobody gave it.
    fn require_known_meaning(
        &self,
        versions: &Versions<'_>,
        kernels: &Kernels,
    ) -> Result<(), String> {
        for size in &self.rows {
            for (side, row) in size
                .givers()
                .filter_map(|side| Some((side, size.row(versions, side)?)))
            {
                if kernels.named(side, row.index).is_none()
                    && i64::from(row.index) < self.solutions.len() as i64
                {
                    let (name, size, number) = (NAMES[side], row.numbers, row.index);
                    return Err(format!(
                        "in {name}, the row for {size} names solution {number}, which is not there"
                    ));
                }
            }
        }
        let logic = versions.side(OURS).logic;
        let kind = &logic.header.library_type.value;
        let is_opaque = logic.table.lookup == Lookup::NoRows
            && (logic.table.is_unknown_type || kind == "MLPClassification");
        let keeps_positions = |side: usize| {
            kernels.ids[side]
                .iter()
                .zip(&self.solutions)
                .all(|(a, b)| a == b)
        };
        if is_opaque && !(keeps_positions(OURS) && keeps_positions(THEIRS)) {
            return Err(format!(
                "its solutions need new numbers, and a library of the type `{kind}` cannot be renumbered"
            ));
        }
        Ok(())
    }

    /// What a row of `side` must name in the result.
    pub(super) fn number(&self, kernels: &Kernels, side: usize, written: i32) -> i32 {
        let position = |id: usize| self.positions[id].unwrap_or(self.solutions.len() + id) as i32;
        kernels.named(side, written).map_or(written, position)
    }

    /// The numbers in the result's rows, if every conflict is settled for `side`.
    pub(super) fn numbers(
        &self,
        versions: &Versions<'_>,
        kernels: &Kernels,
        side: usize,
    ) -> Vec<i32> {
        let number = |size: &Size| {
            let side = if let Fate::Kept { kernel, .. } = size.fate {
                kernel
            } else {
                side
            };
            Some(self.number(kernels, side, size.row(versions, side)?.index))
        };
        self.rows.iter().filter_map(number).collect()
    }

    /// A kernel of the result, by its position there.
    pub(super) fn named(&self, versions: &Versions<'_>, kernels: &Kernels, id: usize) -> Named {
        let named = |side: usize| {
            Some(Named::at(
                versions.side(side).logic,
                kernels.positions[id][side]? as i32,
            ))
        };
        Named {
            index: self.positions[id].map_or(-1, |at| at as i64),
            name: named(OURS).or_else(|| named(THEIRS)).and_then(|it| it.name),
        }
    }
}
