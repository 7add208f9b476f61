//! The report of `tl-lint diff`, as text, Markdown or JSON.

mod built;
mod logic;
mod overview;
mod totals;

use std::io::{self, Write};

use serde::Serialize;

use self::overview::Overview;
use self::totals::Totals;
use super::markdown::{TABLE_BYTES, code};
use super::printable::printable;
use crate::finding::plural;
use crate::model::difference::Difference;

const LINES_AS_TEXT: usize = 20;
const LINES_AS_MARKDOWN: usize = 10;

/// A file or a target.
struct Chapter {
    name: String,
    gist: String,
    /// Each with its heading; none is empty.
    lists: Vec<(String, Vec<Item>)>,
}

/// A line of a list.
#[derive(Clone)]
struct Item {
    line: String,
    /// What is shown under it.
    details: Vec<String>,
}

impl From<String> for Item {
    fn from(line: String) -> Self {
        let details = Vec::new();
        Self { line, details }
    }
}

pub(crate) fn text(out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
    Overview::of(&difference.files).text(out)?;
    for Chapter { name, gist, lists } in chapters(difference) {
        writeln!(out, "{}", printable(&format!("{name}: {gist}")))?;
        for (heading, lines) in lists {
            writeln!(out, "  {heading}:")?;
            for Item { line, details } in shortened(lines, LINES_AS_TEXT) {
                writeln!(out, "    {}", printable(&line))?;
                for detail in details {
                    writeln!(out, "      {}", printable(&detail))?;
                }
            }
        }
        writeln!(out)?;
    }
    for note in &difference.notes {
        writeln!(out, "Note: {}", printable(note))?;
    }
    writeln!(out, "{}", Totals::of(difference).sentence())
}

pub(crate) fn markdown(out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
    writeln!(
        out,
        "## tl-lint diff\n\n{}",
        Totals::of(difference).sentence()
    )?;
    for note in &difference.notes {
        writeln!(out, "\nNote: {}", code(note))?;
    }
    let overview = Overview::of(&difference.files).markdown(TABLE_BYTES / 2);
    out.write_all(overview.as_bytes())?;
    let (chapters, mut written) = (chapters(difference), overview.len());
    for (shown, Chapter { name, gist, lists }) in chapters.iter().enumerate() {
        let mut text = format!("\n### {}\n\n{}\n", code(name), code(gist));
        for (heading, lines) in lists {
            text += &format!("\n{heading}:\n\n");
            for Item { line, details } in shortened(lines.clone(), LINES_AS_MARKDOWN) {
                text += &format!("- {}\n", code(&line));
                text.extend(details.iter().map(|it| format!("  - {}\n", code(it))));
            }
        }
        written += text.len();
        if written > TABLE_BYTES {
            return writeln!(out, "\nNot shown: {} more.", chapters.len() - shown);
        }
        out.write_all(text.as_bytes())?;
    }
    Ok(())
}

pub(crate) fn json(out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        #[serde(flatten)]
        difference: &'a Difference,
        summary: Totals,
    }
    super::json::pretty(
        out,
        &Document {
            version: 1,
            difference,
            summary: Totals::of(difference),
        },
    )
}

fn shortened(mut lines: Vec<Item>, most: usize) -> Vec<Item> {
    if lines.len() > most + 1 {
        let more = lines.split_off(most).len();
        lines.push(format!("and {more} more; --format json lists all").into());
    }
    lines
}

fn chapters(difference: &Difference) -> Vec<Chapter> {
    let unreadable = difference.unreadable.iter().map(|it| Chapter {
        name: it.path.clone(),
        gist: format!("not compared: {}", it.why),
        lists: Vec::new(),
    });
    let mut chapters: Vec<_> = unreadable
        .chain(built::chapters(&difference.built))
        .chain(difference.files.iter().filter_map(logic::chapter))
        .collect();
    for chapter in &mut chapters {
        chapter.lists.retain(|(_, lines)| !lines.is_empty());
    }
    chapters
}

fn counted<T>(
    noun: &str,
    verb: &str,
    items: &[T],
    line: impl Fn(&T) -> String,
) -> (String, Vec<Item>) {
    let heading = format!("{} {verb}", plural(items.len(), noun));
    (heading, items.iter().map(|it| line(it).into()).collect())
}
