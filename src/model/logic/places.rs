//! Where a file's lists, and the numbers that name solutions, are written: what an edit needs.

use super::parts::{Part, Parts};
use super::{Form, Logic, Lookup};
use crate::formats::span::Span;
use crate::formats::yaml::interned::Row;
use crate::formats::yaml::{Node, Tree};

pub(crate) struct Places {
    /// The list of rows. `None` for a library type that has none.
    pub(crate) table: Option<Span>,
    pub(crate) rows: Vec<RowPlaces>,
    /// The positions that decision trees name.
    pub(crate) tree_choices: Vec<(i64, Span)>,
}

#[derive(Clone, Copy)]
pub(crate) struct RowPlaces {
    pub(crate) whole: Span,
    pub(crate) index: Span,
    pub(crate) speed: Span,
}

impl RowPlaces {
    /// `None` if the row is not written out at `whole`, as with an alias.
    pub(crate) fn of(text: &[u8], row: Row<'_>, whole: Span) -> Option<Self> {
        let mut rest = numbers_in(text, whole).skip(row.numbers.len());
        let (index, speed) = (rest.next()?, rest.next()?);
        let written = str::from_utf8(&text[index.range()]).ok()?;
        (written.trim_matches(['\'', '"']).parse() == Ok(row.index)).then_some(Self {
            whole,
            index,
            speed,
        })
    }
}

impl Logic<'_> {
    /// `None` if a number that names a solution cannot be edited by itself.
    pub(crate) fn places(&self, text: &[u8]) -> Option<Places> {
        let rows = self.table.rows();
        let mut places = Places {
            table: (self.table.lookup != Lookup::NoRows).then_some(self.table.span),
            rows: Vec::with_capacity(rows.len()),
            tree_choices: Vec::new(),
        };
        let mut spans = Vec::from_iter(rows.iter().map(|row| row.span));
        // What lies under `Library` is read without positions.
        if self.form == Form::OlderMapping || !self.table.tree_choices.is_empty() {
            let root = Tree::parse(text).ok()?.root?;
            let library = root.get("Library")?;
            if let Some(table) = library.get("table").filter(|_| self.table.is_nested()) {
                places.table = Some(table.span);
                spans = items(Some(table)).map(|row| row.span).collect();
            }
            for region in items(Some(library)) {
                let trees = items(region.get("trees")).filter_map(|tree| tree.get("solution"));
                let choices = region.get("fallback").into_iter().chain(trees);
                (places.tree_choices)
                    .extend(choices.filter_map(|it| Some((it.integer()?, it.span))));
            }
        }
        for (row, whole) in rows.iter().zip(spans) {
            places.rows.push(RowPlaces::of(text, row, whole)?);
        }
        Some(places)
    }

    /// The value of the mapping form's `CUCount`, be it null.
    pub(crate) fn cu_count_span(&self) -> Option<Span> {
        let parts = Parts::new(self.parsed, self.dialect.name).ok()?;
        Some(parts.get(Part::CuCount)?.span)
    }
}

fn items(list: Option<&Node>) -> std::slice::Iter<'_, Node> {
    list.and_then(Node::items).unwrap_or_default().iter()
}

/// The scalars in a list of numbers, or of such lists, in any style. Anchors and tags end it.
pub(crate) fn numbers_in(text: &[u8], list: Span) -> impl Iterator<Item = Span> {
    let (mut at, text) = (list.range().start, &text[..list.range().end]);
    let is_between = |byte: &u8| b"[], \t\r\n".contains(byte);
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].iter().position(|byte| !is_between(byte))?;
            let rest = &text[start..];
            let length = match rest[0] {
                b'&' | b'*' | b'!' => return None,
                b'#' => memchr::memchr(b'\n', rest),
                _ => rest.iter().position(is_between),
            };
            at = start + length.unwrap_or(rest.len());
            if !matches!(text[start..at], [b'-'] | [b'#', ..]) {
                return Some(Span::new(start, at));
            }
        }
    })
}
