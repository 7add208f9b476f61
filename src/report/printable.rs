//! Keeps text from the input from acting on a terminal or on a CI runner that reads the log.

use std::borrow::Cow;

/// `text` on one line, with control and direction characters spelt out and log commands broken.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    // GitHub obeys a line that starts with `::`.
    let starts_command = text.trim_start().starts_with("::");
    if !starts_command && acting(text).next().is_none() {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::from(if starts_command { "\\" } else { "" });
    let mut done = 0;
    for (at, character) in acting(text) {
        escaped.push_str(&text[done..at]);
        match character {
            '[' => escaped.push_str("\\["),
            _ => escaped.extend(character.escape_default()),
        }
        done = at + character.len_utf8();
    }
    Cow::Owned(escaped + &text[done..])
}

/// The characters that must not be shown as they are, with their positions.
pub(super) fn acting(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices()
        .filter(|&(at, character)| match character {
            // GitHub, Azure and TeamCity obey these anywhere in a line.
            '[' => ["##", "##vso", "##teamcity"]
                .iter()
                .any(|mark| text[..at].ends_with(mark)),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
            _ => character.is_control(),
        })
}
