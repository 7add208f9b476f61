//! The edits of `--diff`, as a unified diff.

use std::io::{self, Write};

use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};

use super::printable::printable;

const CONTEXT_LINES: u32 = 3;

pub(crate) fn write(out: &mut dyn Write, path: &str, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = printable(path);
    writeln!(out, "--- {path}\n+++ {path}")?;
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let hunks = Vec::from_iter(diff.hunks());
    let is_near = |a: &Hunk, b: &Hunk| b.before.start - a.before.end <= 2 * CONTEXT_LINES;
    for group in hunks.chunk_by(is_near) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let above = first.before.start.min(CONTEXT_LINES);
        let below = (input.before.len() as u32 - last.before.end).min(CONTEXT_LINES);
        let range = |start: u32, end: u32| {
            let length = end + below - (start - above);
            format!("{},{length}", start - above + u32::from(length > 0))
        };
        let before = range(first.before.start, last.before.end);
        writeln!(
            out,
            "@@ -{before} +{} @@",
            range(first.after.start, last.after.end)
        )?;
        let mut lines = |sign, side: &[Token], start: u32, end: u32| {
            let tokens = side[start as usize..end as usize].iter();
            tokens
                .map(|&token| input.interner[token])
                .try_for_each(|it| line(out, sign, it))
        };
        let mut at = first.before.start - above;
        for Hunk { before, after } in group {
            lines(' ', &input.before, at, before.start)?;
            lines('-', &input.before, before.start, before.end)?;
            lines('+', &input.after, after.start, after.end)?;
            at = before.end;
        }
        lines(' ', &input.before, at, at + below)?;
    }
    Ok(())
}

/// Tabs and line ends stay, so that the diff applies. What would act on a terminal does not.
fn line(out: &mut dyn Write, sign: char, line: &[u8]) -> io::Result<()> {
    let line = String::from_utf8_lossy(line);
    let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n'));
    let shown = format!("{sign}{}", content.unwrap_or(&line));
    let shown = Vec::from_iter(shown.split('\t').map(printable)).join("\t");
    let end = content.map_or("\n\\ No newline at end of file\n", |it| &line[it.len()..]);
    write!(out, "{shown}{end}")
}
