//! Follows each size through the three versions, and decides whose row it gets.

use super::Versions;
use super::kernels::Kernels;
use crate::formats::conflict::{BASE, OURS, THEIRS};
use crate::formats::yaml::interned::Row;
use crate::formats::yaml::three_way::order;
use crate::model::difference::origins;

/// One size through the three versions.
pub(super) struct Size {
    /// The position of its row in each version that has one.
    pub(super) rows: [Option<usize>; 3],
    pub(super) fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Dropped,
    /// The sides that give its kernel and its speed.
    Kept {
        kernel: usize,
        speed: usize,
    },
    Disputed,
}

impl Size {
    pub(super) fn row<'v>(&self, versions: &'v Versions<'_>, side: usize) -> Option<Row<'v>> {
        Some(versions.get(side)?.logic.table.rows().at(self.rows[side]?))
    }

    pub(super) fn kernel(
        &self,
        versions: &Versions<'_>,
        kernels: &Kernels,
        side: usize,
    ) -> Option<usize> {
        kernels.named(side, self.row(versions, side)?.index)
    }

    /// The sides whose kernel the result needs for this size.
    pub(super) fn givers(&self) -> impl Iterator<Item = usize> {
        let gives = |&side: &usize| match self.fate {
            Fate::Dropped => false,
            Fate::Kept { kernel, .. } => kernel == side,
            Fate::Disputed => self.rows[side].is_some(),
        };
        [OURS, THEIRS].into_iter().filter(gives)
    }
}

/// Every size that a side has, in the order of the result.
pub(super) fn sizes(versions: &Versions<'_>, kernels: &Kernels) -> Vec<Size> {
    let table = &versions.side(OURS).logic.table;
    let rows = [BASE, OURS, THEIRS].map(|side| {
        Vec::from_iter(
            versions
                .get(side)
                .iter()
                .flat_map(|it| it.logic.table.rows().iter()),
        )
    });
    let pair = |first: usize, old: &[Row<'_>], second: usize, new: &[Row<'_>]| {
        origins(table, old, new, &|a, b| {
            kernels.is_same((first, a), (second, b))
        })
    };
    let mut ids = [
        (0..rows[BASE].len()).map(Some).collect(),
        pair(BASE, &rows[BASE], OURS, &rows[OURS]),
        pair(BASE, &rows[BASE], THEIRS, &rows[THEIRS]),
    ];
    let [ours, theirs] = [OURS, THEIRS].map(|side| {
        let added = (0..rows[side].len()).filter(|&at| ids[side][at].is_none());
        added
            .map(|at| (at, rows[side][at]))
            .unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let mut fresh = rows[BASE].len()..;
    ours.0.iter().for_each(|&at| ids[OURS][at] = fresh.next());
    for (&at, twin) in theirs.0.iter().zip(pair(OURS, &ours.1, THEIRS, &theirs.1)) {
        ids[THEIRS][at] = twin.map_or_else(|| fresh.next(), |twin| ids[OURS][ours.0[twin]]);
    }
    let ids = ids.map(|ids| Vec::from_iter(ids.into_iter().flatten()));
    let mut places = vec![[None; 3]; fresh.start];
    for (side, ids) in ids.iter().enumerate() {
        ids.iter()
            .enumerate()
            .for_each(|(at, &id)| places[id][side] = Some(at));
    }
    let size = |id: usize| Size {
        rows: places[id],
        fate: fate(
            [BASE, OURS, THEIRS].map(|side| Some(rows[side][places[id][side]?])),
            kernels,
        ),
    };
    order(&ids, places.len()).into_iter().map(size).collect()
}

fn fate(rows: [Option<Row<'_>>; 3], kernels: &Kernels) -> Fate {
    let from = |side| Fate::Kept {
        kernel: side,
        speed: side,
    };
    // A speed of 0 is none, so to clear it is no tuning.
    let is_tuned = |side: usize, row: Row<'_>| {
        rows[BASE].is_none_or(|base| {
            !kernels.is_same((BASE, base.index), (side, row.index))
                || (row.score != base.score && row.score != 0.0)
        })
    };
    match rows {
        [_, None, None] => Fate::Dropped,
        [None, Some(_), None] => from(OURS),
        [None, None, Some(_)] => from(THEIRS),
        [Some(_), Some(row), None] if is_tuned(OURS, row) => Fate::Disputed,
        [Some(_), None, Some(row)] if is_tuned(THEIRS, row) => Fate::Disputed,
        [Some(_), None, _] | [Some(_), _, None] => Fate::Dropped,
        [base, Some(ours), Some(theirs)] => {
            match (is_tuned(OURS, ours), is_tuned(THEIRS, theirs)) {
                (true, false) => from(OURS),
                (false, true) => from(THEIRS),
                (true, true) if !kernels.is_same((OURS, ours.index), (THEIRS, theirs.index)) => {
                    Fate::Disputed
                }
                (true, true) if ours.score == theirs.score || theirs.score == 0.0 => from(OURS),
                (true, true) if ours.score == 0.0 => Fate::Kept {
                    kernel: OURS,
                    speed: THEIRS,
                },
                (true, true) => Fate::Disputed,
                (false, false) => {
                    // A side may have chosen another of two equal solutions, and removed the first.
                    let keeps_kernel = base.is_some_and(|it| {
                        kernels.named(BASE, it.index) == kernels.named(OURS, ours.index)
                    });
                    let keeps_speed = base.is_some_and(|it| it.score == ours.score);
                    let [kernel, speed] =
                        [keeps_kernel, keeps_speed].map(|keeps| if keeps { THEIRS } else { OURS });
                    Fate::Kept { kernel, speed }
                }
            }
        }
    }
}
