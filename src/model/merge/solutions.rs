//! Writes the merged list of solutions.

use std::collections::{BTreeMap, BTreeSet};

use super::choices::Choices;
use super::kernels::Kernels;
use super::{Version, Versions};
use crate::finding::list;
use crate::formats::conflict::{BASE, Conflict, OURS, THEIRS, other, settled, winner};
use crate::formats::yaml::layout::{Fragment, Item, Layout, column_at};
use crate::formats::yaml::three_way::{self, Role, Slot};
use crate::model::difference::{Alike, LABELS};
use crate::model::logic::{Fields, Key, Solution};
use crate::model::tables::Value;

pub(super) fn merged<'a>(
    versions: &Versions<'a>,
    kernels: &Kernels,
    choices: &Choices,
    layout: &Layout<'a>,
    conflicts: &mut Vec<Conflict>,
) -> String {
    let defaults = changed_defaults(versions);
    let problem_types =
        [OURS, THEIRS].map(|side| values(Some(versions.side(side).logic.problem_fields)));
    let slot = |(position, &id): (usize, &usize)| {
        let held =
            [BASE, OURS, THEIRS].map(|side| versions.get(side).zip(kernels.positions[id][side]));
        let index = index(held, position);
        let items = held.map(|held| {
            let (version, at) = held?;
            let solution = &version.logic.solutions[at];
            let mut item = solution.numbered(version.text, version.solutions.1[at].clone(), index);
            if let Some(text) = under_defaults(&item, version, solution, &defaults) {
                item.text = text.into();
            }
            Some(layout.adopt(item, &version.solutions.0))
        });
        let named = choices.named(versions, kernels, id);
        let name = named.told(&Alike::among(named.name.as_deref().as_slice()));
        let uid = |side: usize| held[side].and_then(|(it, at)| it.logic.solutions[at].uid());
        let (side, mut item) = match items {
            [Some(base), Some(ours), Some(theirs)] => {
                let sides = [&ours, &theirs];
                let item = three_way::item(Some(&base), sides, Role::Value, &name, conflicts);
                return Some(Slot::Agreed(item));
            }
            // Where both sides added it, theirs is taken only for its id.
            [_, Some(ours), _] if uid(OURS).is_some() || uid(THEIRS).is_none() => (OURS, ours),
            [_, _, theirs] => (THEIRS, theirs?),
        };
        if problem_types[0] != problem_types[1]
            && let Some(text) = with_problem_type(&item, versions, side)
        {
            item.text = text.into();
        }
        if position < choices.undisputed {
            return Some(Slot::Agreed(item));
        }
        let mut told = ["there", "removed", "removed"].map(str::to_owned);
        told[side] = format!("edited: {}", list(kernels.own_edits(side, id), 8));
        let mut items = [None, None];
        items[side - OURS] = Some(item);
        let conflict = Conflict {
            subject: name,
            versions: told,
            detail: None,
        };
        Some(Slot::Disputed(conflict.record(conflicts), items))
    };
    let slots = Vec::from_iter(choices.solutions.iter().enumerate().filter_map(slot));
    three_way::join(layout, &slots)
}

/// A solution's `SolutionIndex` in the result. One that stays where it is keeps a wrong one, which
/// may be the only sign that its rows are wrong too, unless a side mended it.
fn index(held: [Option<(&Version<'_>, usize)>; 3], position: usize) -> i64 {
    let written =
        held.map(|held| held.map(|(version, at)| (at, version.logic.solutions[at].index())));
    match winner(&written).and_then(|side| written[side]) {
        Some((at, Some(index))) if at == position => index,
        _ => position as i64,
    }
}

fn values<'a>(fields: Option<Fields<'a>>) -> BTreeMap<&'a str, String> {
    let fields = fields.into_iter().flat_map(Fields::iter);
    fields
        .map(|field| (field.key, Value::from(field.value).to_string()))
        .collect()
}

/// The keys of `DefaultSolution` that a side changed, each with its value in the result.
fn changed_defaults<'a>(versions: &Versions<'a>) -> Vec<(&'a str, Option<String>)> {
    let defaults = [BASE, OURS, THEIRS]
        .map(|side| values(versions.get(side).and_then(|it| it.logic.default_solution)));
    let merged = |key: &'a str| {
        let values = defaults.each_ref().map(|it| it.get(key));
        let side = winner(&values)
            .filter(|_| values[OURS] != values[THEIRS] || values[OURS] != values[BASE])?;
        Some((key, values[side].cloned()))
    };
    let keys = BTreeSet::from_iter(defaults.iter().flat_map(|it| it.keys().copied()));
    keys.into_iter().filter_map(merged).collect()
}

/// The text of a solution that says the same under the result's `defaults` as under its own
/// version's. `None` if that is the text that it has.
fn under_defaults(
    item: &Item<'_>,
    version: &Version<'_>,
    solution: &Solution<'_>,
    defaults: &[(&str, Option<String>)],
) -> Option<String> {
    let (mut redundant, mut lacking) = (BTreeSet::new(), Vec::new());
    for (key, default) in defaults {
        let value = |fields: Fields<'_>| Some(Value::from(fields.get(key)?.value).to_string());
        let inherited = version.logic.default_solution.and_then(value);
        if inherited == *default {
            continue;
        }
        let built_in = || {
            Some(
                version
                    .logic
                    .dialect
                    .tables
                    .solution_defaults
                    .get(*key)?
                    .to_string(),
            )
        };
        match (value(solution.fields), inherited.or_else(built_in)) {
            (own @ Some(_), _) => redundant.extend((own == *default).then_some(*key)),
            (None, Some(value)) if Some(&value) != default.as_ref() => lacking.push((*key, value)),
            (None, _) => {}
        }
    }
    if redundant.is_empty() && lacking.is_empty() {
        return None;
    }
    let fragment = Fragment::parse(item)?;
    let mut opened = fragment.open(&fragment.root)?;
    let mut lacking = lacking.into_iter().peekable();
    let new = |(key, value)| opened.layout.item(&format!("{key}: {value}"));
    let mut items = Vec::new();
    for ((key, _), entry) in fragment.root.entries()?.iter().zip(&opened.items) {
        let key = key.text()?;
        while let Some(before) = lacking.next_if(|it| it.0 < key && !LABELS.contains(&key)) {
            items.push(new(before));
        }
        items.extend((!redundant.contains(key)).then(|| entry.clone()));
    }
    items.extend(lacking.map(new));
    opened.items = items;
    Some(opened.close())
}

/// The text of a solution that only `side` has, with what the other side changed in the file's
/// problem type. The build stops on a copy that differs.
fn with_problem_type(item: &Item<'_>, versions: &Versions<'_>, side: usize) -> Option<String> {
    let key = Key::ProblemType.name();
    let fragment = Fragment::parse(item)?;
    let at = fragment
        .root
        .entries()?
        .iter()
        .position(|it| it.0.text() == Some(key) && it.1.entries().is_some())?;
    let mut opened = fragment.open(&fragment.root)?;
    let block = Layout::plain_mapping();
    let of_file = |version: &Version<'_>| {
        let span = version.logic.problem_fields.span.range();
        let written = &version.text[span.clone()];
        let lead = match written.starts_with('{') {
            true => " ".to_owned(),
            false => format!("\n{}", " ".repeat(column_at(version.text, span.start))),
        };
        opened
            .layout
            .adopt(block.item(&format!("{key}:{lead}{written}")), &block)
    };
    let (base, others) = (
        of_file(versions.get(BASE)?),
        of_file(versions.side(other(side))),
    );
    opened.items[at] = three_way::item(
        Some(&base),
        [&opened.items[at], &others],
        Role::Entry,
        key,
        &mut Vec::new(),
    );
    // Where the copy had drifted from the file's, the file's counts.
    Some(settled(&opened.close(), THEIRS))
}
