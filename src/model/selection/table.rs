//! How each kind of table finds the row for a size.

use std::ops::Range;

use crate::model::catalog::{Table, TableRow};

/// A way to search a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Equality,
    Range,
    Euclidean,
    Manhattan,
    Ratio,
    /// The grid search of rocBLAS.
    ClassicGrid,
    /// That of hipBLASLt until late 2024, which always multiplies the batch into M or N.
    EarlyGrid,
    Grid,
}

/// Whether the solution with this index may serve the problem.
type Passes<'a> = &'a mut dyn FnMut(i64) -> bool;

impl Method {
    /// The methods that a host library may use for a table. None if they cannot be followed.
    pub(super) fn all_for(table: &Table, is_lite: bool, is_of_2024: bool) -> &'static [Self] {
        let has_grid = matches!(table.properties.len(), 3 | 4);
        match table.distance.as_str() {
            "Range" => &[Self::Range],
            _ if table.properties.is_empty() || table.properties.contains(&None) => &[],
            "Equality" => &[Self::Equality],
            "Euclidean" => &[Self::Euclidean],
            "Manhattan" => &[Self::Manhattan],
            "Ratio" => &[Self::Ratio],
            "GridBased" | "MeshBased" if has_grid => match (is_lite, is_of_2024) {
                (false, _) => &[Self::ClassicGrid],
                (true, false) => &[Self::Grid],
                // The search changed while the catalogs kept their shape.
                (true, true) => &[Self::Grid, Self::EarlyGrid],
            },
            _ => &[],
        }
    }

    /// Whether it goes on to other rows if the first one's solution does not pass.
    pub(super) fn tries_others(self) -> bool {
        !matches!(self, Self::Equality | Self::Range)
    }

    /// The position of the row for M, N, batch and K.
    pub(super) fn row(self, table: &Table, sizes: [u64; 4], passes: Passes<'_>) -> Option<usize> {
        let (rows, sizes) = (&table.rows[..], sizes.map(|size| size as i64));
        let key = table.properties.iter().flatten();
        let mut key = Vec::from_iter(key.map(|&dimension| sizes[dimension as usize]));
        match self {
            Self::Equality => Some(first_from(rows, &key)).filter(|&at| {
                rows.get(at)
                    .is_some_and(|row| numbers(row, &key).eq(key.iter().copied()))
            }),
            Self::Range => rows.iter().position(|row| is_in_range(row, sizes)),
            Self::Euclidean => nearest(rows, &key, |a, b| (a - b) * (a - b), passes),
            Self::Manhattan => nearest(rows, &key, |a, b| (a - b).abs(), passes),
            Self::Ratio => nearest(rows, &key, |a, b| (a / b).ln().abs(), passes),
            Self::ClassicGrid => early_grid(rows, &key, passes),
            Self::EarlyGrid => {
                fold_batch(&mut key);
                early_grid(rows, &key, passes)
            }
            Self::Grid => (table.uses_kd_tree && sizes[2] == 1)
                .then(|| nearest_point(rows, &key).filter(|&at| passes(rows[at].index)))
                .flatten()
                .or_else(|| grid(rows, key, passes)),
        }
    }
}

/// The rows that have the key and the speed of the one at `at`. The loader leaves their order open.
pub(super) fn ties(rows: &[TableRow], at: usize) -> &[TableRow] {
    let is_tied = |row: &&TableRow| row.key == rows[at].key && row.speed == rows[at].speed;
    let before = rows[..at].iter().rev().take_while(is_tied).count();
    &rows[at - before..=at + rows[at + 1..].iter().take_while(is_tied).count()]
}

fn number(row: &TableRow, at: usize) -> i64 {
    row.key.numbers().get(at).map_or(0, |&number| number.into())
}

/// A row's key, made as long as `key`.
fn numbers(row: &TableRow, key: &[i64]) -> impl Iterator<Item = i64> {
    (0..key.len()).map(|at| number(row, at))
}

/// The first row that is not below `key`.
fn first_from(rows: &[TableRow], key: &[i64]) -> usize {
    rows.partition_point(|row| numbers(row, key).lt(key.iter().copied()))
}

/// A key has the least and the most of each size, where -1 is no bound.
fn is_in_range(row: &TableRow, sizes: [i64; 4]) -> bool {
    sizes.into_iter().enumerate().all(|(at, size)| {
        let (least, most) = (number(row, 2 * at), number(row, 2 * at + 1));
        size >= least && (most == -1 || size <= most)
    })
}

/// The row with the least sum of `gap`s, and among those the fastest. The scan goes upward from
/// the key and then downward, each time until the first number alone is as far off as the best row.
fn nearest(
    rows: &[TableRow],
    key: &[i64],
    gap: impl Fn(f64, f64) -> f64,
    passes: Passes<'_>,
) -> Option<usize> {
    let start = first_from(rows, key);
    let (mut best, mut least, mut fastest) = (None, f64::MAX, 0.0);
    let mut scan = |at: usize| {
        let row = &rows[at];
        let gap_at = |at: usize| gap(key[at] as f64, number(row, at) as f64);
        let (distance, speed) = ((0..key.len()).map(gap_at).sum(), row.speed.unwrap_or(0.0));
        if best.is_some() && gap_at(0) >= least && distance > 0.0 {
            return None;
        }
        if (distance < least || distance == least && speed > fastest) && passes(row.index) {
            (best, least, fastest) = (Some(at), distance, speed);
        }
        Some(())
    };
    (start..rows.len()).try_for_each(&mut scan);
    (0..start).rev().try_for_each(&mut scan);
    best
}

/// Those of the rows `within` whose number `at` is the least that is not below the key's, or else
/// the largest.
fn narrowed(rows: &[TableRow], within: Range<usize>, key: &[i64], at: usize) -> Range<usize> {
    let rows = &rows[within.clone()];
    let Some(last) = rows.last() else {
        return within;
    };
    let first = rows.partition_point(|row| number(row, at) < key[at].min(number(last, at)));
    let taken = rows.get(first).map_or(0, |row| number(row, at));
    let count = rows[first..].partition_point(|row| number(row, at) <= taken);
    within.start + first..within.start + first + count
}

/// The rows of the next M and N from the row `start` on.
fn column(rows: &[TableRow], start: usize, key: &[i64]) -> Range<usize> {
    narrowed(rows, narrowed(rows, start..rows.len(), key, 0), key, 1)
}

/// Multiplies the batch into the larger of M and N.
fn fold_batch(key: &mut [i64]) {
    if let [m, n, batch, _] = key {
        let larger = if m > n { m } else { n };
        *larger = larger.saturating_mul(std::mem::replace(batch, 1));
    }
}

fn grid(rows: &[TableRow], mut key: Vec<i64>, passes: Passes<'_>) -> Option<usize> {
    let k = key.len() - 1;
    let (mut start, mut cell) = (0, 0..0);
    while cell.end < rows.len() {
        let column = column(rows, start, &key);
        start = column.end;
        cell = narrowed(rows, column, &key, 2);
        let (mut best, mut least) = (None, u64::MAX);
        for at in cell.clone() {
            let distance = number(&rows[at], k).abs_diff(key[k]);
            if distance <= least && passes(rows[at].index) {
                (best, least) = (Some(at), distance);
            }
        }
        if k == 3 && key[2] != 1 {
            fold_batch(&mut key);
            if number(&rows[best.unwrap_or(0)], 2) == 1 {
                (start, cell) = (0, 0..0);
                continue;
            }
        }
        if best.is_some() {
            return best;
        }
    }
    (0..cell.start).rev().find(|&at| passes(rows[at].index))
}

fn early_grid(rows: &[TableRow], key: &[i64], passes: Passes<'_>) -> Option<usize> {
    let mut cell = 0..0;
    while cell.end < rows.len() {
        cell = column(rows, cell.end, key);
        let (mut best, mut least) = (None, f64::MAX);
        for at in cell.clone() {
            let gap = |place: usize| {
                let (own, asked) = (number(&rows[at], place) as f64, key[place] as f64);
                (own - asked).abs() / (own + 8.0 * asked)
            };
            let distance = (2..key.len()).map(gap).sum();
            if distance < least && passes(rows[at].index) {
                (best, least) = (Some(at), distance);
            }
        }
        if best.is_some() {
            return best;
        }
    }
    (0..cell.start).rev().find(|&at| passes(rows[at].index))
}

/// What `useKdTree` finds: the nearest M and N that are not below the key's, and there the nearest K.
fn nearest_point(rows: &[TableRow], key: &[i64]) -> Option<usize> {
    let largest = [0, 1].map(|at| rows.iter().map(|row| number(row, at)).max());
    let covers = |row: &TableRow, at| number(row, at) >= key[at] || Some(key[at]) > largest[at];
    let nearest = |admits: &dyn Fn(&TableRow) -> bool| {
        let square = |row, at| ((number(row, at) - key[at]) as f32).powi(2);
        let distance = |row| square(row, 0) + square(row, 1);
        let admitted = rows.iter().enumerate().filter(|(_, row)| admits(row));
        Some(
            admitted
                .min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?
                .0,
        )
    };
    let first = nearest(&|row| covers(row, 0) && covers(row, 1))
        .or_else(|| nearest(&|row| number(row, 0) >= key[0]))?;
    let k = key.len() - 1;
    let is_beside =
        |&at: &usize| (0..k).all(|it| number(&rows[at], it) == number(&rows[first], it));
    ((first..rows.len()).take_while(is_beside))
        .min_by_key(|&at| number(&rows[at], k).abs_diff(key[k]))
}
