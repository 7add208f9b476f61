//! Tells our YAML from other YAML without parsing it, so that a broken file is still recognised.

use crate::formats::stand_in::is_conflict_marker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sniffed {
    Logic,
    Config,
    Catalog,
    Unknown,
}

pub(crate) fn is_logic(text: &[u8]) -> bool {
    yaml(text) == Sniffed::Logic
}

pub(super) fn yaml(text: &[u8]) -> Sniffed {
    let mut lines = text
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| is_content(line))
        .peekable();
    let Some(first) = lines.peek().copied() else {
        return Sniffed::Unknown;
    };
    let keys: Vec<&[u8]> = match first.trim_ascii_start() {
        [b'-' | b'[', ..] => {
            let first_word = lines.take(4).flat_map(words).next();
            return if first_word == Some(b"MinimumRequiredVersion") {
                Sniffed::Logic
            } else {
                Sniffed::Unknown
            };
        }
        [b'{', ..] => outermost_flow_words(lines),
        content => {
            let indent = first.len() - content.len();
            lines.filter_map(|line| key_at(line, indent)).collect()
        }
    };
    let has = |key: &str| keys.contains(&key.as_bytes());
    if has("GlobalParameters")
        || has("BenchmarkProblems")
        || (has("ProblemType") && (has("ForkParameters") || has("BenchmarkCommonParameters")))
    {
        Sniffed::Config
    } else if (has("MinimumRequiredVersion") && (has("ScheduleName") || has("ArchitectureName")))
        || (has("ProblemType") && has("Solutions"))
        || (has("ArchitectureName") && has("DeviceNames"))
    {
        Sniffed::Logic
    } else if has("solutions") && has("library") {
        Sniffed::Catalog
    } else {
        Sniffed::Unknown
    }
}

fn is_content(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    !(line.is_empty()
        || line.starts_with(b"#")
        || line.starts_with(b"%")
        || line == b"---"
        || line.starts_with(b"--- #")
        || is_conflict_marker(line))
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn key_at(line: &[u8], indent: usize) -> Option<&[u8]> {
    let content = line
        .get(indent..)
        .filter(|_| line.len() - line.trim_ascii_start().len() == indent)?;
    let key = content[..memchr::memchr(b':', content)?].trim_ascii_end();
    Some(match key {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        _ => key,
    })
}

/// The words directly inside the outermost brackets.
fn outermost_flow_words<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
    let mut depth = 0_i64;
    let mut found = Vec::new();
    for piece in lines.flat_map(|line| line.split_inclusive(|byte| b"[]{}".contains(byte))) {
        if depth == 1 {
            found.extend(words(piece));
        }
        match piece.last() {
            Some(b'[' | b'{') => depth += 1,
            Some(b']' | b'}') => depth -= 1,
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ours_is_recognised_in_any_style() {
        for (text, expected) in [
            (
                "- {MinimumRequiredVersion: 4.33.0}\n- oops: [",
                Sniffed::Logic,
            ),
            (
                "# licence\n---\n-\n  \"MinimumRequiredVersion\": 4.33.0\n",
                Sniffed::Logic,
            ),
            (
                "MinimumRequiredVersion: 5.0.0\nScheduleName: gfx950\n",
                Sniffed::Logic,
            ),
            (
                "  TestParameters:\r\n    marks: []\r\n  'GlobalParameters' :\r\n",
                Sniffed::Config,
            ),
            (
                "{\"TestParameters\": {}, \"GlobalParameters\": {}}",
                Sniffed::Config,
            ),
        ] {
            assert_eq!(yaml(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn our_words_deeper_in_another_file_do_not_count() {
        for text in [
            "jobs:\n  GlobalParameters: 1\n",
            "- name: MinimumRequiredVersion\n",
            "{\"a\": {\"GlobalParameters\": 1}}",
            "# GlobalParameters:\n",
        ] {
            assert_eq!(yaml(text.as_bytes()), Sniffed::Unknown, "{text}");
        }
    }
}
