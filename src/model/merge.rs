//! Merges two versions of a logic file: solutions by identity, rows by size, and the rest by key.

mod choices;
mod frame;
mod kernels;
mod notes;
mod rows;
mod sizes;
mod solutions;

use std::path::Path;

use self::choices::Choices;
use self::kernels::Kernels;
use super::difference::LogicChanges;
use super::logic::{Logic, Lookup, Places, ShapeError};
use crate::formats::conflict::{BASE, Conflict, NAMES, OURS, THEIRS, settled};
use crate::formats::yaml::aliases;
use crate::formats::yaml::layout::{Item, Layout};

pub(crate) struct Merged {
    /// With the conflicts in it, as [`crate::formats::conflict`] has them.
    pub(crate) text: String,
    pub(crate) conflicts: Vec<Conflict>,
    /// Where one side's work has not met the other's, though it merged.
    pub(crate) notes: Vec<String>,
}

/// One version of the file, taken apart.
struct Version<'a> {
    text: &'a str,
    logic: &'a Logic<'a>,
    places: Places,
    solutions: List<'a>,
    rows: List<'a>,
}

type List<'a> = (Layout<'a>, Vec<Item<'a>>);

struct Versions<'a> {
    /// `None` if both sides added the file.
    base: Option<Version<'a>>,
    sides: [Version<'a>; 2],
}

impl<'a> Versions<'a> {
    fn get(&self, side: usize) -> Option<&Version<'a>> {
        if side == BASE {
            self.base.as_ref()
        } else {
            Some(self.side(side))
        }
    }

    /// Ours or theirs.
    fn side(&self, side: usize) -> &Version<'a> {
        &self.sides[side - OURS]
    }
}

/// `texts` are the base, which may be empty, ours and theirs. The error says why they cannot be
/// merged as logic.
pub(crate) fn merge(path: &Path, texts: [&str; 3]) -> Result<Merged, String> {
    let written_out = texts.map(|text| {
        text.contains('&')
            .then(|| aliases::written_out(text))
            .flatten()
    });
    let plain =
        [BASE, OURS, THEIRS].map(|side| written_out[side].as_deref().unwrap_or(texts[side]));
    let merged = merge_plain(path, plain)?;
    if plain[OURS] == texts[OURS] || !merged.conflicts.is_empty() {
        return Ok(merged);
    }
    // Our anchors stay, unless the merge takes one away or changes what its aliases say.
    let means_the_same = |kept: &Merged| {
        let compare = |a: &Logic<'_>| {
            Logic::lend(path, merged.text.as_bytes(), |b| {
                LogicChanges::between(Some(a), Some(b)).is_empty()
            })
        };
        kept.conflicts.is_empty()
            && Logic::lend(path, kept.text.as_bytes(), compare) == Ok(Ok(true))
    };
    let kept = merge_plain(path, [plain[BASE], texts[OURS], plain[THEIRS]]);
    Ok(kept.ok().filter(means_the_same).unwrap_or(merged))
}

fn merge_plain(path: &Path, texts: [&str; 3]) -> Result<Merged, String> {
    let read = |side: usize, work: &dyn Fn(&Logic<'_>) -> Result<Merged, String>| {
        Logic::lend(path, texts[side].as_bytes(), work).map_err(|why| unreadable(side, &why))?
    };
    read(OURS, &|ours| {
        read(THEIRS, &|theirs| match texts[BASE].trim().is_empty() {
            true => merge_logic(path, texts, None, [ours, theirs]),
            false => read(BASE, &|base| {
                merge_logic(path, texts, Some(base), [ours, theirs])
            }),
        })
    })
}

fn unreadable(side: usize, why: &str) -> String {
    format!("{} cannot be read as logic: {why}", NAMES[side])
}

fn merge_logic(
    path: &Path,
    texts: [&str; 3],
    base: Option<&Logic<'_>>,
    [ours, theirs]: [&Logic<'_>; 2],
) -> Result<Merged, String> {
    // Early files have no library type. But a flaw of a side's own may mean that it was cut short.
    for (side, logic, other) in [(OURS, ours, theirs), (THEIRS, theirs, ours)] {
        let known = Vec::from_iter(base.unwrap_or(other).flaws.iter().map(|it| it.part));
        let is_new = |flaw: &&ShapeError| !known.contains(&flaw.part);
        if let Some(flaw) = logic.flaws.iter().find(is_new) {
            return Err(unreadable(side, &flaw.message));
        }
    }
    let versions = Versions {
        base: base
            .map(|logic| Version::new(BASE, texts[BASE], logic))
            .transpose()?,
        sides: [
            Version::new(OURS, texts[OURS], ours)?,
            Version::new(THEIRS, texts[THEIRS], theirs)?,
        ],
    };
    let has_rows = |logic: &Logic<'_>| logic.table.lookup != Lookup::NoRows;
    if base
        .into_iter()
        .chain([theirs])
        .any(|it| has_rows(it) != has_rows(ours))
    {
        return Err(
            "one version has a size table, and another has a library type without".to_owned(),
        );
    }
    let kernels = Kernels::of(&versions);
    let choices = Choices::of(&versions, &kernels)?;
    let mut conflicts = Vec::new();
    let mut text = frame::merged(&versions, &kernels, &choices, &mut conflicts)?;
    frame::fill(
        &mut text,
        frame::SOLUTIONS,
        &versions,
        |it| &it.solutions,
        &mut |layout| solutions::merged(&versions, &kernels, &choices, layout, &mut conflicts),
    )?;
    if !choices.rows.is_empty() || text.contains(frame::ROWS) {
        frame::fill(
            &mut text,
            frame::ROWS,
            &versions,
            |it| &it.rows,
            &mut |layout| rows::merged(&versions, &kernels, &choices, layout, &mut conflicts),
        )?;
    }
    for side in [OURS, THEIRS].into_iter().take(1 + conflicts.len()) {
        let is_as_chosen = |logic: &Logic<'_>| {
            let rows = logic.table.rows().iter().map(|row| row.index);
            rows.eq(choices.numbers(&versions, &kernels, side))
        };
        match Logic::lend(path, settled(&text, side).as_bytes(), is_as_chosen) {
            Ok(true) => {}
            _ => return Err("it is written in a style that cannot be edited in place".to_owned()),
        }
    }
    let notes = notes::of(&choices, &versions, &kernels);
    Ok(Merged {
        text,
        conflicts,
        notes,
    })
}

impl<'a> Version<'a> {
    fn new(side: usize, text: &'a str, logic: &'a Logic<'a>) -> Result<Self, String> {
        let is_in_table = |it: &&ShapeError| matches!(it.part, "row" | "ExactLogic" | "Library");
        if let Some(flaw) = logic.flaws.iter().find(is_in_table) {
            return Err(unreadable(side, &flaw.message));
        }
        let taken_apart = || {
            let places = logic.places(text.as_bytes())?;
            let spans = Vec::from_iter(places.rows.iter().map(|row| row.whole));
            Some(Self {
                text,
                logic,
                solutions: logic.solution_items(text)?,
                rows: Layout::of(text, places.table.unwrap_or_default(), &spans, false)?,
                places,
            })
        };
        taken_apart().ok_or_else(|| unreadable(side, "its lists have tags, anchors or aliases"))
    }
}
