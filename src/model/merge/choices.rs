//! Decides what the result holds: for each size a row or a conflict, and the solutions.

use super::Versions;
use super::kernels::Kernels;
use crate::finding::{list, plural};
use crate::formats::conflict::{BASE, NAMES, OURS, THEIRS, other};
use crate::formats::yaml::interned::Row;
use crate::formats::yaml::three_way::order;
use crate::model::difference::{Alike, Named, origins};
use crate::model::logic::Lookup;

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

impl Size {
    pub(super) fn row<'v>(&self, versions: &'v Versions<'_>, side: usize) -> Option<Row<'v>> {
        Some(versions.get(side)?.logic.table.rows().at(self.rows[side]?))
    }

    fn kernel(&self, versions: &Versions<'_>, kernels: &Kernels, side: usize) -> Option<usize> {
        kernels.named(side, self.row(versions, side)?.index)
    }

    /// The sides whose kernel the result needs for this size.
    fn givers(&self) -> impl Iterator<Item = usize> {
        let gives = |&side: &usize| match self.fate {
            Fate::Dropped => false,
            Fate::Kept { kernel, .. } => kernel == side,
            Fate::Disputed => self.rows[side].is_some(),
        };
        [OURS, THEIRS].into_iter().filter(gives)
    }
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

    pub(super) fn notes(&self, versions: &Versions<'_>, kernels: &Kernels) -> Vec<String> {
        let mut notes = Vec::new();
        for side in [OURS, THEIRS] {
            let (name, others) = (NAMES[side], NAMES[other(side)]);
            let lacked = self
                .solutions
                .iter()
                .filter(|&&id| kernels.positions[id][side].is_none());
            if let (count @ 1.., keys @ [_, ..]) = (lacked.count(), &kernels.sweeps[side][..]) {
                let (keys, solutions) = (list(keys, 5), plural(count, "solution"));
                notes.push(format!("{name} changed {keys} in most solutions, which did not reach {solutions} from {others}"));
            }
            let mut gained = vec![0; kernels.positions.len()];
            for size in self
                .rows
                .iter()
                .filter(|size| size.givers().eq([other(side)]))
            {
                let id = size.kernel(versions, kernels, other(side));
                let id = id.filter(|_| id != size.kernel(versions, kernels, side));
                id.into_iter().for_each(|id| gained[id] += 1);
            }
            for (id, &count) in gained.iter().enumerate().filter(|(_, count)| **count > 0) {
                let edits = kernels.own_edits(side, id);
                if !edits.is_empty() {
                    let solution = self.named(versions, kernels, id);
                    let solution =
                        solution.told(&Alike::among(solution.name.as_deref().as_slice()));
                    let (sizes, edits) = (plural(count, "size"), list(edits, 5));
                    notes.push(format!(
                        "{others} sent {sizes} to {solution}, in which {name} changed {edits}"
                    ));
                }
            }
        }
        notes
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

/// Every size that a side has, in the order of the result.
fn sizes(versions: &Versions<'_>, kernels: &Kernels) -> Vec<Size> {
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
