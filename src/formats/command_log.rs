//! Command lines as logs hold them and as people paste them: after a prompt or a time, in quotes,
//! continued over lines, or with a pipe behind them.

use std::borrow::Cow;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// One start of a program.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Command<'a> {
    /// Its position among the programs that were looked for.
    pub(crate) program: usize,
    /// From the program's name to its last argument.
    pub(crate) text: &'a str,
    pub(crate) arguments: &'a str,
}

/// The lines of `text` with their numbers. One that ends in a backslash is joined to the next.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    // A progress bar ends its lines with a carriage return alone.
    let numbered = (1..).zip(text.lines());
    let mut lines =
        numbered.flat_map(|(number, line)| line.split('\r').map(move |it| (number, it)));
    std::iter::from_fn(move || {
        let (number, mut last) = lines.next()?;
        let mut joined = String::new();
        while let Some(start) = last.trim_end().strip_suffix('\\') {
            joined.extend([start, " "]);
            last = lines.next().map_or("", |(_, line)| line);
        }
        Some(match joined.is_empty() {
            true => (number, last.into()),
            false => (number, (joined + last).into()),
        })
    })
}

/// Where `line` starts one of `programs` with options. Processes that share a log may put several
/// on one line.
pub(crate) fn commands<'a>(line: &'a str, programs: &[&str]) -> Vec<Command<'a>> {
    let mut starts = Vec::new();
    for (program, name) in programs.iter().enumerate() {
        starts.extend(line.match_indices(name).map(|(at, _)| (at, program)));
    }
    starts.sort_unstable();
    let (mut commands, mut open_quote, mut scanned) = (Vec::new(), None, 0);
    for (position, &(start, program)) in starts.iter().enumerate() {
        for quote in line[scanned..start]
            .chars()
            .filter(|it| QUOTES.contains(it))
        {
            open_quote = match open_quote {
                None => Some(quote),
                open => open.filter(|&open| open != quote),
            };
        }
        scanned = start;
        let text = match starts.get(position + 1) {
            Some(&(next, _)) => line[start..next].trim_end_matches("./"),
            None => &line[start..],
        };
        let after = text.get(programs[program].len()..).unwrap_or_default();
        let after = after.strip_prefix(".exe").unwrap_or(after);
        // A quote here closes the program's path, and any other one the whole command.
        let arguments = match (after.strip_prefix(QUOTES), open_quote) {
            (Some(rest), _) => (rest, rest),
            (None, Some(quote)) => (after, after.split(quote).next().unwrap_or(after)),
            (None, None) => (after, after),
        };
        let (offset, arguments) = (text.len() - arguments.0.len(), own_part(arguments.1));
        // A dash that a word processor has changed is still meant as an option.
        let is_option = arguments.trim_start().starts_with(['-', '–', '—']);
        if is_option && arguments.starts_with(char::is_whitespace) {
            commands.push(Command {
                program,
                text: &text[..offset + arguments.len()],
                arguments,
            });
        }
    }
    commands
}

/// `arguments` up to a pipe, a redirection, a comment or a terminal's colour code.
fn own_part(arguments: &str) -> &str {
    let end = arguments.find(['|', '>', ';', '&', '#', '\x1b']);
    let (own, rest) = arguments.split_at(end.unwrap_or(arguments.len()));
    let own = match own.strip_suffix(['1', '2']) {
        Some(before) if rest.starts_with('>') && before.ends_with(' ') => before,
        _ => own,
    };
    // A log of JSON strings spells out the end of each line.
    own.trim_end().trim_end_matches("\\n").trim_end()
}

/// The words of a command's arguments, without their quotes.
pub(crate) fn words(arguments: &str) -> impl Iterator<Item = &str> {
    let words = own_part(arguments).split_whitespace();
    (words.map(|word| word.trim_matches(QUOTES))).filter(|word| !matches!(*word, "" | "\\"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_found_in_whatever_surrounds_it() {
        for line in [
            "bench -m 2",
            "12:00:01 [rank 1]: $ LEVEL=1 ./bin/bench  -m '2' 2>&1 | tee log",
            "it's slow: bench -m 2 > out # why?",
            r#""C:\Program Files\bench.exe" -m 2"#,
            r#"{"log":"bench -m 2\n","stream":"stderr"}"#,
            "run `bench -m 2` to see it",
            "\x1b[32mbench -m\u{a0}2\x1b[0m",
        ] {
            let found = commands(line, &["bench"]);
            let found = Vec::from_iter(found.iter().flat_map(|it| words(it.arguments)));
            assert_eq!(found, ["-m", "2"], "{line}");
        }
    }

    #[test]
    fn a_mere_mention_is_no_command() {
        for line in ["bench INFO: lda < min", "bench-tests -m 2", "see bench"] {
            assert_eq!(commands(line, &["bench"]), [], "{line}");
        }
    }

    #[test]
    fn lines_are_joined_at_a_backslash_and_parted_at_a_program() {
        let lines = Vec::from_iter(lines("x\r\none -a \\\r\n  -b ./two -c\\"));
        assert_eq!(Vec::from_iter(lines.iter().map(|it| it.0)), [1, 2]);
        let found = commands(&lines[1].1, &["one", "two"]);
        let texts = Vec::from_iter(found.iter().map(|it| it.text));
        assert_eq!(texts, ["one -a    -b", "two -c"]);
    }
}
