//! The file around its two long lists. With a word in place of each, it is small enough to be
//! merged as plain YAML.

use super::choices::Choices;
use super::kernels::Kernels;
use super::{List, Version, Versions};
use crate::formats::conflict::{BASE, Conflict, OURS, THEIRS};
use crate::formats::span::Span;
use crate::formats::yaml::layout::{Layout, column_at};
use crate::formats::yaml::three_way::{self, Role};
use crate::model::logic::list_form_names;

pub(super) const SOLUTIONS: &str = "tl-lint-solutions";
pub(super) const ROWS: &str = "tl-lint-rows";

pub(super) fn merged(
    versions: &Versions<'_>,
    kernels: &Kernels,
    choices: &Choices,
    conflicts: &mut Vec<Conflict>,
) -> Result<String, String> {
    let has_rows = (versions.base.iter().chain(&versions.sides)).any(|it| !it.rows.1.is_empty());
    let frame = |side: usize| {
        let version = versions.get(side)?;
        let stand_in = |word: &str, (layout, _): &List<'_>, span: Span| {
            let text = match layout.is_block() {
                true => format!("- {word}"),
                false if span.range().is_empty() => format!(" [{word}]"),
                false => format!("[{word}]"),
            };
            (layout.extent(version.text, span), text)
        };
        let mut edits = vec![stand_in(
            SOLUTIONS,
            &version.solutions,
            version.logic.solutions_span,
        )];
        edits.extend(
            (version.places.table.filter(|_| has_rows)).map(|it| stand_in(ROWS, &version.rows, it)),
        );
        // Decision trees are compared by the kernels that they name.
        edits.extend(version.places.tree_choices.iter().map(|&(number, span)| {
            (
                span,
                choices.number(kernels, side, number as i32).to_string(),
            )
        }));
        edits.sort();
        let (mut text, mut done) = (String::new(), 0);
        for (span, new) in &edits {
            text.extend([version.text.get(done..span.range().start)?, new]);
            done = span.range().end;
        }
        Some(text + &version.text[done..])
    };
    let frames = [BASE, OURS, THEIRS].map(frame);
    let names = list_form_names(versions.side(OURS).logic.dialect.name);
    three_way::documents(
        frames.each_ref().map(Option::as_deref),
        Role::Fixed(&names),
        conflicts,
    )
    .ok_or_else(|| "its header cannot be read apart from its lists".to_owned())
}

/// Puts the list that `write` gives in place of `word`, in the style that the word is in.
pub(super) fn fill<'a>(
    text: &mut String,
    word: &str,
    versions: &Versions<'a>,
    list: for<'v> fn(&'v Version<'a>) -> &'v List<'a>,
    write: &mut dyn FnMut(&Layout<'a>) -> String,
) -> Result<(), String> {
    let [at] = Vec::from_iter(text.match_indices(word).map(|(at, _)| at))[..] else {
        return Err(
            "both sides changed its outline, or one did and the other changed its header"
                .to_owned(),
        );
    };
    let is_block = text[..at].ends_with("- ");
    let place = if is_block {
        at - 2..at + word.len()
    } else {
        at - 1..at + word.len() + 1
    };
    let plain = Layout::plain(is_block, column_at(text, place.start));
    let lists = versions
        .sides
        .iter()
        .map(list)
        .filter(|(_, items)| !items.is_empty());
    let mut layouts = lists.map(|(layout, _)| layout);
    let layout = layouts
        .find(|it| !is_block && !it.is_block())
        .unwrap_or(&plain);
    text.replace_range(place, &write(layout));
    Ok(())
}
