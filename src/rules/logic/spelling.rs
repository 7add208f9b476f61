//! The edits for a value that is right but for its case or its quotes.

use memchr::memmem;

use super::File;
use crate::finding::Edit;
use crate::formats::span::Span;
use crate::formats::yaml::layout::column_at;
use crate::model::logic::{Field, Form, Key};

const QUOTES: [char; 2] = ['\'', '"'];

/// Writes the one of `names` that the scalar at `span` differs from only in case.
pub(super) fn recased<'n>(
    file: &File<'_>,
    span: Span,
    names: impl IntoIterator<Item = &'n str>,
) -> Option<Edit> {
    let written = str::from_utf8(&file.source.text[span.range()]).ok()?;
    let word = written.trim_matches(QUOTES);
    let mut alike = names
        .into_iter()
        .filter(|name| name.eq_ignore_ascii_case(word));
    let meant = alike
        .next()
        .filter(|&meant| meant != word && alike.all(|other| other == meant))?;
    Some(Edit::replace(span, written.replace(word, meant)))
}

/// The same for an entry of the problem type. The solutions' copies must stay equal to it.
pub(super) fn recased_in_problem_types(
    file: &File<'_>,
    field: Field<'_>,
    names: &[&str],
) -> Vec<Edit> {
    let text = &file.source.text;
    let entry = &text[field.span.range()];
    let value_length = field.value_span.range().len();
    let copies = file
        .logic
        .solution_fields()
        .filter_map(|it| it.get(Key::ProblemType.name()));
    let copies = copies.filter(|copy| {
        copy.value
            .get(field.key)
            .is_some_and(|it| it.id == field.value.id)
    });
    let in_copies = copies.filter_map(|copy| {
        let start = copy.value_span.range().start;
        let end = start + memmem::find(&text[copy.value_span.range()], entry)? + entry.len();
        Some(Span::new(end - value_length, end))
    });
    let spans = std::iter::once(field.value_span).chain(in_copies);
    spans
        .map_while(|span| recased(file, span, names.iter().copied()))
        .collect()
}

/// The edits for an architecture that is the mapping `written`, in quotes.
pub(super) fn unquoted_architecture(file: &File<'_>, written: &str) -> Vec<Edit> {
    let (logic, header) = (file.logic, &file.logic.header);
    let (span, name) = (header.architecture.span, &header.architecture.value);
    let Ok(text) = str::from_utf8(&file.source.text) else {
        return Vec::new();
    };
    let has_only = |keys| written.matches(':').count() == keys;
    let replace = |new: &str| Edit::replace(span, new);
    match (logic.form, header.cu_count, logic.cu_count_span()) {
        _ if !text[span.range()].starts_with(QUOTES) => Vec::new(),
        _ if has_only(1) => vec![replace(name)],
        (Form::List, ..) => vec![replace(written)],
        (_, Some(count), Some(place)) if has_only(2) => {
            let space = if place.range().is_empty() { " " } else { "" };
            vec![
                replace(name),
                Edit::replace(place, format!("{space}{count}")),
            ]
        }
        (_, Some(count), None) if has_only(2) && !text.trim_start().starts_with('{') => {
            let line = &text[span.range().start - column_at(text, span.range().start)..];
            let indent = &line[..line.len() - line.trim_start().len()];
            vec![replace(&format!("{name}\n{indent}CUCount: {count}"))]
        }
        _ => Vec::new(),
    }
}

/// A line of the list form's header with no quotes, if they protect nothing.
pub(super) fn unquoted_line(line: &[u8]) -> Option<String> {
    let line = str::from_utf8(line).ok().filter(|it| !it.contains('#'))?;
    let parts = Vec::from_iter(line.split(QUOTES));
    let is_plain = |part: &&str| {
        part.starts_with(char::is_alphanumeric)
            && part
                .chars()
                .all(|it| it.is_alphanumeric() || " ._-".contains(it))
    };
    // Device names that are quoted as a whole were meant as a list.
    let is_list =
        matches!(parts[..], ["- ", list, _] if list.starts_with('[') && list.ends_with(']'));
    (parts.len() > 1
        && parts.len() % 2 == 1
        && (is_list || parts.iter().skip(1).step_by(2).all(is_plain)))
    .then(|| parts.concat())
}
