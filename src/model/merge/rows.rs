//! Writes the merged size table.

use super::Versions;
use super::choices::Choices;
use super::kernels::Kernels;
use super::sizes::{Fate, Size};
use crate::finding::list;
use crate::formats::conflict::{BASE, Conflict, OURS, THEIRS, winner};
use crate::formats::yaml::layout::{Item, Layout};
use crate::formats::yaml::three_way::{Slot, comments, join, with_comments};
use crate::model::difference::{Alike, Named};

const PARAMETERS_TOLD: usize = 8;

pub(super) fn merged<'a>(
    versions: &Versions<'a>,
    kernels: &Kernels,
    choices: &Choices,
    layout: &Layout<'a>,
    conflicts: &mut Vec<Conflict>,
) -> String {
    let slot = |size: &Size| {
        let written = [BASE, OURS, THEIRS].map(|side| Written::of(versions, size, side));
        let number = |side| Some(choices.number(kernels, side, size.row(versions, side)?.index));
        let item = |side: usize, number, speed, comment: &str| {
            let row = written[side].as_ref()?;
            let [before, between, after] = row.around;
            let text = format!("{before}{}{between}{speed}{after}{comment}", number?).into();
            Some(layout.adopt(
                Item {
                    text,
                    ..row.item.clone()
                },
                &versions.side(side).rows.0,
            ))
        };
        let Fate::Kept { kernel, speed } = size.fate else {
            let whole = |side: usize| {
                let row = written[side].as_ref()?;
                item(side, number(side), row.speed, row.comment)
            };
            let conflict = conflict(versions, kernels, choices, size).record(conflicts);
            return Some(Slot::Disputed(conflict, [OURS, THEIRS].map(whole)));
        };
        let numbers =
            [BASE, OURS, THEIRS].map(|side| size.row(versions, side).map(|row| row.numbers));
        let shapes = written
            .each_ref()
            .map(|row| row.as_ref().map(|it| it.around));
        let side = match numbers[OURS] == numbers[THEIRS] {
            true => winner(&shapes),
            false => winner(&numbers),
        };
        let side = side.unwrap_or(OURS);
        // The same speed may be spelt in two ways.
        let speeds = written
            .each_ref()
            .map(|row| row.as_ref().map(|it| it.speed));
        let score = |side| size.row(versions, side).map(|row| row.score.to_bits());
        let speed = winner(&speeds)
            .filter(|&it| score(it) == score(speed))
            .unwrap_or(speed);
        let comment = comments(
            written
                .each_ref()
                .map(|row| row.as_ref().map_or("", |it| it.comment)),
        );
        let comment = if versions.side(side).rows.0.is_block() {
            &comment
        } else {
            ""
        };
        let merged = item(side, number(kernel), speeds[speed]?, comment)?;
        Some(Slot::Agreed(match layout.is_block() {
            true => with_comments(
                merged,
                written.each_ref().map(|row| row.as_ref().map(|it| it.item)),
            ),
            false => merged,
        }))
    };
    join(
        layout,
        &Vec::from_iter(choices.rows.iter().filter_map(slot)),
    )
}

/// A row as one version writes it.
struct Written<'v, 'a> {
    item: &'v Item<'a>,
    /// The text before its solution's number, up to its speed, and after that.
    around: [&'a str; 3],
    speed: &'a str,
    /// The rest of its last line.
    comment: &'v str,
}

impl<'v, 'a> Written<'v, 'a> {
    fn of(versions: &'v Versions<'a>, size: &Size, side: usize) -> Option<Self> {
        let (version, at) = (versions.get(side)?, size.rows[side]?);
        let (text, item, places) = (version.text, &version.rows.1[at], version.places.rows[at]);
        let [whole, index, speed] = [places.whole, places.index, places.speed].map(|it| it.range());
        Some(Self {
            item,
            around: [
                &text[whole.start..index.start],
                &text[index.end..speed.start],
                &text[speed.end..whole.end],
            ],
            speed: &text[speed],
            comment: item.text.get(whole.len()..).unwrap_or_default(),
        })
    }
}

fn conflict(
    versions: &Versions<'_>,
    kernels: &Kernels,
    choices: &Choices,
    size: &Size,
) -> Conflict {
    let rows = [BASE, OURS, THEIRS].map(|side| size.row(versions, side));
    let named = [BASE, OURS, THEIRS]
        .map(|side| Some(Named::at(versions.get(side)?.logic, rows[side]?.index)));
    let alike = Alike::among(&Vec::from_iter(
        named.iter().flatten().filter_map(|it| it.name.as_deref()),
    ));
    let told = |side: usize| {
        let Some((row, named)) = rows[side].zip(named[side].clone()) else {
            return "no row".to_owned();
        };
        let id = kernels.named(side, row.index);
        let mut told = match id.map(|id| choices.positions[id]) {
            Some(None) => format!(
                "{}, which is removed",
                named
                    .name
                    .map_or("a solution".to_owned(), |it| alike.shorten(&it))
            ),
            _ => Named {
                index: choices.number(kernels, side, row.index).into(),
                ..named
            }
            .told(&alike),
        };
        if row.score != 0.0 {
            told += &format!(", speed {}", row.score);
        }
        if let Some(edits @ [_, ..]) = id.map(|id| kernels.own_edits(side, id)).as_deref() {
            told += &format!(", edited: {}", list(edits, PARAMETERS_TOLD));
        }
        told
    };
    let position = |side: usize| {
        Some(
            versions
                .side(side)
                .logic
                .solution(rows[side]?.index)?
                .position,
        )
    };
    let differences = position(OURS)
        .zip(position(THEIRS))
        .map(|(a, b)| kernels.across.differences(a, b));
    let numbers = rows
        .iter()
        .rev()
        .flatten()
        .map(|row| row.numbers.to_string())
        .next();
    Conflict {
        subject: format!("the size {}", numbers.unwrap_or_default()),
        versions: [BASE, OURS, THEIRS].map(told),
        detail: differences
            .filter(|it| !it.is_empty())
            .map(|it| list(it, PARAMETERS_TOLD)),
    }
}
