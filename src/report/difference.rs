//! The report of `tl-lint diff`, as text, Markdown or JSON.

mod built;
mod totals;

use std::io::{self, Write};

use serde::Serialize;

use self::totals::Totals;
use super::markdown::{TABLE_BYTES, code};
use super::printable::printable;
use crate::finding::{list, plural};
use crate::model::difference::{
    ChangedValue, Difference, Fate, FileChange, LogicChanges, Named, Route, SizeChange,
};

const LINES_AS_TEXT: usize = 20;
const LINES_AS_MARKDOWN: usize = 10;
const PARAMETERS_IN_A_LINE: usize = 8;
const NAME_CHARACTERS: usize = 72;

/// A file or a target.
struct Chapter {
    name: String,
    gist: String,
    /// Each with its heading; none is empty.
    lists: Vec<(String, Vec<String>)>,
}

pub(crate) fn text(out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
    for Chapter { name, gist, lists } in chapters(difference) {
        writeln!(out, "{}", printable(&format!("{name}: {gist}")))?;
        for (heading, lines) in lists {
            writeln!(out, "  {heading}:")?;
            for line in shortened(lines, LINES_AS_TEXT) {
                writeln!(out, "    {}", printable(&line))?;
            }
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", Totals::of(difference).sentence())
}

pub(crate) fn markdown(out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
    writeln!(
        out,
        "## tl-lint diff\n\n{}",
        Totals::of(difference).sentence()
    )?;
    let (chapters, mut written) = (chapters(difference), 0);
    for (shown, Chapter { name, gist, lists }) in chapters.iter().enumerate() {
        let mut text = format!("\n### {}\n\n{}\n", code(name), code(gist));
        for (heading, lines) in lists {
            text += &format!("\n{heading}:\n\n");
            let lines = shortened(lines.clone(), LINES_AS_MARKDOWN);
            text.extend(lines.iter().map(|line| format!("- {}\n", code(line))));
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

fn shortened(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most + 1 {
        let more = lines.split_off(most).len();
        lines.push(format!("and {more} more; --format json lists all"));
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
        .chain(difference.files.iter().map(file))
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
) -> (String, Vec<String>) {
    let heading = format!("{} {verb}", plural(items.len(), noun));
    (heading, items.iter().map(line).collect())
}

fn file(change: &FileChange) -> Chapter {
    Chapter {
        name: change.path.clone(),
        gist: gist_of_file(change),
        lists: match change.status {
            Fate::Changed => lists_of_file(&change.changes),
            Fate::Added | Fate::Removed => Vec::new(),
        },
    }
}

fn gist_of_file(change: &FileChange) -> String {
    let LogicChanges {
        solutions,
        sizes,
        not_compared,
        ..
    } = &change.changes;
    let whole = |verb: &str, solutions: &[Named], sizes: &[SizeChange]| {
        let (solutions, sizes) = (
            plural(solutions.len(), "solution"),
            plural(sizes.len(), "size"),
        );
        format!("{verb}, with {solutions} and {sizes}")
    };
    let mut gist = vec![match (change.status, &change.old_path) {
        (Fate::Added, _) => whole("added", &solutions.added, &sizes.added),
        (Fate::Removed, _) => whole("removed", &solutions.removed, &sizes.dropped),
        (_, Some(old)) => format!("moved from {old}"),
        (_, None) => "changed".to_owned(),
    }];
    for (count, verb) in [
        (sizes.faster, "rose"),
        (sizes.speeds_set_or_cleared, "went from or to 0"),
    ] {
        gist.extend((count > 0).then(|| format!("{} {verb}", plural(count, "speed"))));
    }
    gist.extend(
        not_compared
            .iter()
            .map(|part| format!("{part} not compared")),
    );
    gist.join("; ")
}

fn lists_of_file(changes: &LogicChanges) -> Vec<(String, Vec<String>)> {
    let LogicChanges {
        header,
        solutions,
        sizes,
        ..
    } = changes;
    vec![
        counted("header field", "changed", header, setting),
        counted("solution", "added", &solutions.added, solution),
        counted("solution", "removed", &solutions.removed, solution),
        counted("solution", "changed", &solutions.changed, |it| {
            let parameters = list(it.parameters.iter().map(setting), PARAMETERS_IN_A_LINE);
            format!("{}: {parameters}", solution(&it.solution))
        }),
        counted("speed", "fell", &sizes.slower, speed),
        counted("size", "dropped", &sizes.dropped, size),
        counted("size", "sent to another kernel", &sizes.rerouted, size),
        counted("size", "added", &sizes.added, size),
    ]
}

fn setting(setting: &ChangedValue) -> String {
    let [old, new] =
        [&setting.old, &setting.new].map(|it| it.as_deref().map_or("(absent)".to_owned(), brief));
    format!("{} {old} -> {new}", setting.name)
}

/// Long names repeat the problem type before the tile, and run to hundreds of characters.
fn brief(name: &str) -> String {
    if name.chars().count() <= NAME_CHARACTERS {
        return name.to_owned();
    }
    let rest = name.find("_MT").map_or(name, |at| &name[at + 1..]);
    let [before, after] = [
        rest.len() < name.len(),
        rest.chars().count() > NAME_CHARACTERS,
    ]
    .map(|is_cut| if is_cut { "\u{2026}" } else { "" });
    format!("{before}{rest:.NAME_CHARACTERS$}{after}")
}

fn solution(named: &Named) -> String {
    match &named.name {
        Some(name) => format!("solution {} ({})", named.index, brief(name)),
        None => format!("solution {}", named.index),
    }
}

fn size(change: &SizeChange) -> String {
    let place = |route: &Route| solution(&route.solution);
    let routes = Vec::from_iter([&change.old, &change.new].into_iter().flatten().map(place));
    format!("{:?}: {}", change.size, routes.join(" -> "))
}

fn speed(change: &SizeChange) -> String {
    let [old, new] = [&change.old, &change.new].map(|it| it.as_ref().map_or(0.0, |it| it.speed));
    let percent = (change.ratio().unwrap_or(1.0) - 1.0) * 100.0;
    format!("{:?}: {old} -> {new} ({percent:.1}%)", change.size)
}
