//! The table that opens a comparison, with one row for each logic file.

use std::io::{self, Write};

use crate::model::difference::{Fate, FileChange};
use crate::report::markdown::code;
use crate::report::outline::write_columns;
use crate::report::printable::printable;

const HEADINGS: [&str; 5] = ["Status", "Solutions", "Sizes", "Rerouted", "Slower"];

pub(super) struct Overview<'a> {
    /// The folder that all files lie in, with its last slash. It is given once.
    folder: &'a str,
    /// The cells under `HEADINGS`, and the rest of the file's path.
    rows: Vec<([String; 5], &'a str)>,
}

impl<'a> Overview<'a> {
    pub(super) fn of(files: &'a [FileChange]) -> Self {
        let first = files.first().map_or("", |file| &file.path);
        let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
        let is_shared = |folder: &&str| files.iter().all(|it| it.path.starts_with(folder));
        let folder = folders.find(is_shared).filter(|_| files.len() > 1);
        let folder = folder.unwrap_or_default();
        let row = |file: &'a FileChange| (cells(file), &file.path[folder.len()..]);
        let rows = files.iter().map(row).collect();
        Self { folder, rows }
    }

    fn file_heading(&self, quote: fn(&str) -> String) -> String {
        match self.folder {
            "" => "File".to_owned(),
            folder => format!("File in {}", quote(folder)),
        }
    }

    /// The path comes last, so that a long one pushes nothing aside.
    pub(super) fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let file = self.file_heading(str::to_owned);
        let heading = (HEADINGS.map(str::to_owned), &*file);
        let lines = (std::iter::once(&heading).chain(&self.rows))
            .map(|(cells, path)| [&cells[..], &[printable(path).into_owned()]].concat());
        write_columns(out, &Vec::from_iter(lines), &[], "")?;
        writeln!(out)
    }

    /// As many rows as fit in `bytes`.
    pub(super) fn markdown(&self, bytes: usize) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let (file, headings) = (self.file_heading(code), HEADINGS.join(" | "));
        let mut text = format!("\n| {file} | {headings} |\n|---|---|---|---|--:|--:|\n");
        for (shown, (cells, path)) in self.rows.iter().enumerate() {
            let row = format!("| {} | {} |\n", code(path), cells.join(" | "));
            if text.len() + row.len() > bytes {
                return text + &format!("| and {} more | | | | | |\n", self.rows.len() - shown);
            }
            text += &row;
        }
        text
    }
}

fn cells(file: &FileChange) -> [String; 5] {
    let (solutions, sizes) = (&file.changes.solutions, &file.changes.sizes);
    let counts = |counts: &[(&str, usize)]| {
        let counts = counts.iter().filter(|(_, count)| *count > 0);
        match Vec::from_iter(counts.map(|(sign, count)| format!("{sign}{count}"))) {
            none if none.is_empty() => "0".to_owned(),
            some => some.join(" "),
        }
    };
    let status = match file.status {
        Fate::Added => "added",
        Fate::Removed => "removed",
        Fate::Changed if file.old_path.is_some() => "moved",
        Fate::Changed => "changed",
    };
    [
        status.to_owned(),
        counts(&[
            ("+", solutions.added.len()),
            ("-", solutions.removed.len()),
            ("~", solutions.changed.len()),
        ]),
        counts(&[("+", sizes.added.len()), ("-", sizes.dropped.len())]),
        sizes.rerouted.len().to_string(),
        sizes.slower.len().to_string(),
    ]
}
