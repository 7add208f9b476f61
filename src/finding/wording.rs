//! Small pieces of English that messages share.

use std::fmt::Display;

/// "1 row", "2 rows", "3 libraries".
pub(crate) fn plural(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    match noun
        .strip_suffix('y')
        .filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']))
    {
        _ if count == "1" => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None if noun.ends_with("ch") => format!("{count} {noun}es"),
        None => format!("{count} {noun}s"),
    }
}

/// "a, b and c", or "a, b and 7 more" when there are over `most`.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect();
    let left = items.count();
    if left > 0 {
        shown.push(format!("{left} more"));
    }
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => "none".to_owned(),
    }
}

/// `word` as a shell takes it, for a command that a message suggests.
pub(crate) fn shell_word(word: &str) -> String {
    let is_plain = |it: char| {
        it.is_alphanumeric() || "_-+./:=@,".contains(it) || it == std::path::MAIN_SEPARATOR
    };
    match word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    // One slip in four letters.
    let tolerance = (word.len() / 4).clamp(1, 4);
    let letters = Letters::of(&word);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .filter(|candidate| letters.lacking(candidate) <= tolerance)
        .map(|candidate| {
            (
                strsim::osa_distance(&word, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// How often each ASCII character is in a word. A file may have many thousands of unknown keys, and
/// this rules out most candidates for far less than an edit distance costs.
#[derive(Clone, Copy)]
struct Letters([u8; 128]);

impl Letters {
    fn of(lowercase: &str) -> Self {
        let mut counts = [0_u8; 128];
        for byte in lowercase.bytes().filter(u8::is_ascii).map(usize::from) {
            counts[byte] = counts[byte].saturating_add(1);
        }
        Self(counts)
    }

    /// How many characters of `other` the word has no match for. Each of them takes an edit.
    fn lacking(mut self, other: &str) -> usize {
        let is_lacking = |byte: &u8| {
            let left = &mut self.0[usize::from(byte.to_ascii_lowercase())];
            std::mem::replace(left, left.saturating_sub(1)) == 0
        };
        other
            .bytes()
            .filter(u8::is_ascii)
            .filter(is_lacking)
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn what_a_shell_would_interpret_is_quoted() {
        for (word, typed) in [
            ("lib/gfx90a:xnack+", "lib/gfx90a:xnack+"),
            (r"a\b", r"'a\b'"),
            ("it's $HOME", r"'it'\''s $HOME'"),
        ] {
            assert_eq!(shell_word(word), typed);
        }
    }

    #[test]
    fn a_slip_is_found_and_another_word_is_not() {
        let known = ["DepthU", "GlobalSplitU", "LocalSplitU"];
        for (word, expected) in [
            ("depthu", Some("DepthU")),
            ("DetphU", Some("DepthU")),
            ("GlobxlSplitV", Some("GlobalSplitU")),
            ("UhtpeD", None),
            ("WorkGroup", None),
        ] {
            assert_eq!(nearest(word, known), expected, "{word}");
        }
    }
}
