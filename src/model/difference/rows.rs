//! Tells which row of a new size table is which of the old one.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::MOST_CANDIDATES;
use crate::formats::yaml::interned::Row;
use crate::model::logic::Table;

/// For each of the `new` rows, the position in `old` of the row that it continues. That has its
/// size, whatever the leading dimensions. Classic tables hold some sizes several times, so the
/// most alike are paired first; `is_same_kernel` gets an old and a new row's solution.
pub(crate) fn origins(
    table: &Table<'_>,
    old: &[Row<'_>],
    new: &[Row<'_>],
    is_same_kernel: &dyn Fn(i32, i32) -> bool,
) -> Vec<Option<usize>> {
    const KERNEL: u8 = 1;
    const NUMBERS: u8 = 2;
    const SPEED: u8 = 4;
    let mut single: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
    for (at, &row) in old.iter().enumerate() {
        single.entry(table.size(row)).or_default().push_back(at);
    }
    let mut origins = vec![None; new.len()];
    for same in [
        KERNEL | NUMBERS | SPEED,
        KERNEL | NUMBERS,
        KERNEL | SPEED,
        KERNEL,
        NUMBERS,
        0,
    ] {
        for (&row, origin) in new.iter().zip(&mut origins).filter(|it| it.1.is_none()) {
            let Some(candidates) = single.get_mut(&table.size(row)) else {
                continue;
            };
            let fits = |&at: &usize| {
                (same & NUMBERS == 0 || old[at].numbers == row.numbers)
                    && (same & SPEED == 0 || old[at].score.to_bits() == row.score.to_bits())
                    && (same & KERNEL == 0 || is_same_kernel(old[at].index, row.index))
            };
            let found = candidates.iter().take(MOST_CANDIDATES).position(fits);
            *origin = found.and_then(|at| candidates.remove(at));
        }
    }
    origins
}
