//! Numbers a file's solutions by their positions again, and takes some out, with the rows in step.

use rustc_hash::FxHashMap;

use super::{Key, Logic, Solution};
use crate::formats::span::Span;
use crate::formats::yaml::layout::{Item, Layout};

/// What the numbers in the rows of a misnumbered file were meant as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// Positions, so only `SolutionIndex` is wrong.
    Positions,
    /// Values of `SolutionIndex`.
    Indices,
    /// The same, though that leaves a solution without the rows that it has now.
    DoubtfulIndices,
    /// Two branches appended solutions and rows with the same numbers, and both were kept.
    Appended,
}

pub(crate) struct Renumbering {
    pub(crate) meaning: Meaning,
    /// For each row, the position of the solution that it was meant for.
    pub(crate) rows: Vec<usize>,
}

impl Renumbering {
    /// `None` if the file does not show what its rows mean.
    pub(crate) fn of(logic: &Logic<'_>) -> Option<Self> {
        if !logic.flaws.is_empty() {
            return None;
        }
        let labels = Vec::from_iter(logic.solutions.iter().map(label));
        let mut holders: FxHashMap<i64, Vec<usize>> = FxHashMap::default();
        for (position, &label) in labels.iter().enumerate() {
            holders.entry(label).or_default().push(position);
        }
        let numbers = Vec::from_iter(logic.table.rows().iter().map(|row| i64::from(row.index)));
        let by_position = |&number: &i64| Some(logic.solution(number as i32)?.position);
        let by_position: Option<Vec<_>> = numbers.iter().map(by_position).collect();
        let by_index = |number| match holders.get(number)?[..] {
            [only] => Some(only),
            _ => None,
        };
        let by_index: Option<Vec<_>> = numbers.iter().map(by_index).collect();
        let used = |rows: &[usize]| {
            let mut used = vec![false; labels.len()];
            rows.iter().for_each(|&position| used[position] = true);
            used
        };
        let is_tree_in_doubt = |&(number, _): &(i64, Span)| {
            (holders.get(&number)).is_none_or(|it| it[..] != [number as usize])
        };
        if logic.table.tree_choices.iter().any(is_tree_in_doubt) {
            return None;
        }
        let (meaning, rows) = match (by_index, by_position) {
            (Some(rows), Some(now)) if rows == now => (Meaning::Positions, rows),
            (Some(rows), Some(now)) => {
                let loses = |(now, then): (bool, bool)| now && !then;
                match used(&now).into_iter().zip(used(&rows)).any(loses) {
                    true => (Meaning::DoubtfulIndices, rows),
                    false => (Meaning::Indices, rows),
                }
            }
            (Some(rows), None) => (Meaning::Indices, rows),
            (None, now) => {
                let is_explained = |now: &Vec<usize>| {
                    (0..)
                        .zip(&labels)
                        .zip(used(now))
                        .all(|((at, &label), used)| used || label == at)
                };
                match now.filter(is_explained) {
                    Some(now) => (Meaning::Positions, now),
                    None => (Meaning::Appended, appended(&numbers, &labels, &holders)?),
                }
            }
        };
        Some(Self { meaning, rows })
    }

    /// The edits that carry it out and delete the `removed` solutions, to which no row may lead.
    /// `None` if anchors, aliases or an unusual style stand in the way.
    pub(crate) fn edits(
        &self,
        logic: &Logic<'_>,
        text: &[u8],
        removed: &[usize],
    ) -> Option<Vec<(Span, String)>> {
        let mut positions = vec![Some(0); logic.solutions.len()];
        for &position in removed {
            *positions.get_mut(position)? = None;
        }
        (positions.iter_mut().flatten().zip(0..)).for_each(|(slot, position)| *slot = position);
        let places = logic.places(text)?;
        if !removed.is_empty() && places.table.is_none() {
            return None;
        }
        let mut edits = Vec::new();
        for ((row, place), &meant) in logic.table.rows().iter().zip(places.rows).zip(&self.rows) {
            let position: usize = positions[meant]?;
            if position as i64 != i64::from(row.index) {
                edits.push((place.index, position.to_string()));
            }
        }
        let text = str::from_utf8(text).ok()?;
        let (layout, items) = logic.solution_items(text)?;
        let mut kept = Vec::new();
        for ((solution, item), position) in logic.solutions.iter().zip(items).zip(positions) {
            match position {
                // An anchor in it may have users.
                None if item.text.contains('&') => return None,
                None => {}
                Some(position) if removed.is_empty() => {
                    let span = solution
                        .index_span(text)
                        .filter(|_| label(solution) != position as i64);
                    edits.extend(span.map(|span| (span, position.to_string())));
                }
                Some(position) => kept.push(solution.numbered(text, item, position as i64)),
            }
        }
        if !removed.is_empty() {
            let mut list = layout.join(&kept);
            // The items of a block hold the CR that ends their last line, and the last one may not.
            let mut span = layout.extent(text, logic.solutions_span);
            if text[span.range()].ends_with('\r') {
                span.end -= 1;
                list.truncate(list.trim_end_matches('\r').len());
            }
            edits.push((span, list));
        }
        Some(edits)
    }
}

/// The rows' positions if the file ends in solutions that repeat earlier numbers, its table ends in
/// a row for each in the same order, and one earlier row has each of those numbers too.
fn appended(
    numbers: &[i64],
    labels: &[i64],
    holders: &FxHashMap<i64, Vec<usize>>,
) -> Option<Vec<usize>> {
    let in_step = (0..)
        .zip(labels)
        .take_while(|&(at, &label)| at == label)
        .count();
    let repeats = &labels[in_step..];
    let earlier = numbers.strip_suffix(repeats)?;
    let mut uses = vec![0; in_step];
    for &number in earlier {
        *uses.get_mut(usize::try_from(number).ok()?)? += 1;
    }
    let is_plain = |label: &i64| holders[label].len() == 2 && uses.get(*label as usize) == Some(&1);
    let rows = earlier
        .iter()
        .map(|&number| number as usize)
        .chain(in_step..labels.len());
    repeats.iter().all(is_plain).then(|| rows.collect())
}

/// Its `SolutionIndex`, or else its position.
fn label(solution: &Solution<'_>) -> i64 {
    solution.index().unwrap_or(solution.position as i64)
}

impl Logic<'_> {
    /// The list of solutions, taken apart.
    pub(crate) fn solution_items<'t>(&self, text: &'t str) -> Option<(Layout<'t>, Vec<Item<'t>>)> {
        let spans = Vec::from_iter(self.solutions.iter().map(|it| it.fields.span));
        Layout::of(text, self.solutions_span, &spans, false)
    }
}

impl Solution<'_> {
    /// The `SolutionIndex` that it writes itself.
    pub(crate) fn index(&self) -> Option<i64> {
        self.value(Key::SolutionIndex)
            .filter(|_| self.sets(Key::SolutionIndex))?
            .integer()
    }

    fn index_span(&self, text: &str) -> Option<Span> {
        let span = self.index().and(self.field(Key::SolutionIndex))?.value_span;
        let is_bare = |it: &str| !it.starts_with(['&', '*']) && !it.contains(':');
        text.get(span.range()).is_some_and(is_bare).then_some(span)
    }

    /// Its `item` in the file's `text`, with another `SolutionIndex` if it has one.
    pub(crate) fn numbered<'t>(&self, text: &str, mut item: Item<'t>, index: i64) -> Item<'t> {
        if let Some(span) = self
            .index_span(text)
            .filter(|_| self.index() != Some(index))
        {
            let start = self.fields.span.range().start;
            let range = span.range().start - start..span.range().end - start;
            item.text.to_mut().replace_range(range, &index.to_string());
        }
        item
    }
}
