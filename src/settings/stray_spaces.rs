//! Finds the tabs and no-break spaces that look like plain spaces, and that YAML reads otherwise.
//! They come with text that is pasted from a web page, or typed in an editor that indents with tabs.

use crate::formats::span::Span;
use crate::formats::yaml::Tree;

/// The first such character of each line, with advice. Empty unless they change how `text` reads.
pub(super) fn find(text: &[u8]) -> Vec<(Span, String)> {
    let Ok(text) = str::from_utf8(text) else {
        return Vec::new();
    };
    let (mut strays, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        strays.extend(first_in(line).map(|(at, stray)| (start + at, stray)));
        start += line.len();
    }
    if strays.is_empty() {
        return Vec::new();
    }
    let as_typed = reading(text);
    if as_typed.is_ok() {
        // Where YAML accepts a tab, it means what it looks like.
        strays.retain(|&(_, stray)| stray != '\t');
    }
    let looks = |it: char| is_odd_space(it) || (it == '\t' && as_typed.is_err());
    if as_typed == reading(&text.replace(looks, " ")) {
        return Vec::new();
    }
    let describe = |(at, stray): (usize, char)| {
        let code = u32::from(stray);
        let advice = match stray {
            '\t' => "a tab cannot indent YAML; indent with spaces".to_owned(),
            '\u{a0}' | '\u{2007}' | '\u{202f}' => format!(
                "a no-break space (U+{code:04X}) is no space to YAML; type a plain one in its place"
            ),
            _ => format!("U+{code:04X} is no space to YAML; type a plain one in its place"),
        };
        (Span::new(at, at + stray.len_utf8()), advice)
    };
    strays.into_iter().map(describe).collect()
}

fn is_odd_space(character: char) -> bool {
    matches!(
        character,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}'
    )
}

/// The first tab in the line's indentation, or odd space that stands beside syntax and not between
/// two words.
fn first_in(line: &str) -> Option<(usize, char)> {
    let indentation = line.find(|it: char| !it.is_whitespace() && it != '-');
    let indentation = indentation.unwrap_or(line.len());
    let comment = (line.starts_with('#').then_some(0)).or_else(|| line.find(" #"));
    let content = &line[..comment.unwrap_or(line.len())];
    // A waiver's reason is for people, so a space at its end does no harm.
    let is_prose = content[indentation.min(content.len())..].starts_with("reason: ");
    content.char_indices().find(|&(at, character)| {
        let is_beside_syntax = || {
            let after = &content[at + character.len_utf8()..];
            content[..at].ends_with([':', ',', '[', '{', ' ', '"', '\''])
                || after.chars().next().is_none_or(|next| {
                    next.is_whitespace() || matches!(next, ':' | ',' | ']' | '}' | '#')
                })
        };
        match at < indentation {
            true => character == '\t' || is_odd_space(character),
            false => is_odd_space(character) && !is_prose && is_beside_syntax(),
        }
    })
}

/// What `text` says, with odd spaces inside its strings made plain; or why it does not parse.
fn reading(text: &str) -> Result<String, String> {
    // Our own parser goes first, since it bounds nesting and aliases.
    Tree::parse(text.as_bytes()).map_err(|error| error.message)?;
    let value: serde_yaml::Value =
        serde_yaml::from_slice(text.as_bytes()).map_err(|it| it.to_string())?;
    let value = serde_json::to_value(value).map_err(|it| it.to_string())?;
    Ok(value.to_string().replace(is_odd_space, " "))
}
