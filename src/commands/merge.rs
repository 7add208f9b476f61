//! `tl-lint merge BASE OURS THEIRS`: a merge driver for git.

mod gate;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::Status;
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::formats::conflict::{self, BASE, OURS, THEIRS, winner};
use crate::formats::text::{self, Encoding};
use crate::input::git::lines::merge_lines;
use crate::input::{rewrite, sniff};
use crate::model::merge::{Merged, merge};
use crate::paths::from_here;
use crate::report::merge as told;

#[derive(Debug, Args)]
pub(crate) struct Options {
    /// The file as the common ancestor has it (%O)
    base: PathBuf,
    /// Our version (%A). The result is written over it
    ours: PathBuf,
    /// Their version (%B)
    theirs: PathBuf,
    /// Where the file lies in the repository (%P), which decides the tables and the config
    path: Option<PathBuf>,
}

/// What is written over ours, and said about it.
struct Outcome {
    bytes: Vec<u8>,
    is_clean: bool,
    report: String,
}

pub(crate) fn run(options: &Options, common: &Common) -> Result<Status, Failure> {
    let files = [&options.base, &options.ours, &options.theirs].map(PathBuf::as_path);
    let versions = [read(files[BASE])?, read(files[OURS])?, read(files[THEIRS])?];
    let typed = options.path.as_ref().unwrap_or(&options.ours);
    let outcome = match winner(&versions) {
        Some(side) => Outcome {
            bytes: versions[side].clone(),
            is_clean: true,
            report: String::new(),
        },
        None => both_changed(files, &versions, typed, common)?,
    };
    if outcome.bytes != versions[OURS] {
        rewrite::replace(&options.ours, &outcome.bytes).map_err(|error| {
            Failure::new(format!("cannot write {}: {error}", options.ours.display()))
        })?;
    }
    // Git's own output may be a program's input.
    let _ = std::io::stderr().write_all(outcome.report.as_bytes());
    Ok(Status::failed_if(!outcome.is_clean))
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let fail = |why: &dyn std::fmt::Display| {
        Failure::new(format!("cannot read {}: {why}", path.display()))
    };
    match std::fs::metadata(path)
        .map_err(|error| fail(&error))?
        .is_file()
        || path == Path::new("/dev/null")
    {
        true => std::fs::read(path).map_err(|error| fail(&error)),
        false => Err(fail(&"it is not a regular file")),
    }
}

fn both_changed(
    files: [&Path; 3],
    versions: &[Vec<u8>; 3],
    typed: &Path,
    common: &Common,
) -> Result<Outcome, Failure> {
    let (path, shown) = (from_here(typed)?, typed.display().to_string());
    let decoded = versions.each_ref().map(|bytes| text::decode(bytes));
    let by_lines = |fault: Option<String>| {
        let (bytes, is_clean, fault) = match merge_lines(files)? {
            Ok((bytes, is_clean)) => (
                bytes,
                is_clean,
                fault.map(|why| told::by_lines(&shown, &why)),
            ),
            Err(why) => (
                versions[OURS].clone(),
                false,
                Some(told::not_merged(&shown, fault.as_ref().unwrap_or(&why))),
            ),
        };
        Ok(Outcome {
            bytes,
            is_clean: is_clean && fault.is_none(),
            report: fault.unwrap_or_default(),
        })
    };
    if !decoded.iter().any(|it| sniff::is_logic(&it.text)) {
        return by_lines(None);
    }
    let [Some(base), Some(ours), Some(theirs)] = decoded.each_ref().map(Saved::split) else {
        return by_lines(Some("a version is not valid UTF-8 or UTF-16".to_owned()));
    };
    let saved = Saved::merged([base.1, ours.1, theirs.1]);
    let texts = [base.0, ours.0, theirs.0];
    let merged = match winner(&texts) {
        Some(side) => Merged {
            text: texts[side].clone(),
            conflicts: Vec::new(),
            notes: Vec::new(),
        },
        None => match merge(&path, texts.each_ref().map(String::as_str)) {
            Ok(merged) => merged,
            Err(why) => return by_lines(Some(why)),
        },
    };
    let mut report = told::notes(&shown, &merged.notes);
    if !merged.conflicts.is_empty() {
        let label = |number: usize, side| told::label(&merged.conflicts[number], side);
        report += &told::conflicts(&shown, &merged.conflicts);
        let bytes = saved.join(&conflict::marked(&merged.text, &label));
        return Ok(Outcome {
            bytes,
            is_clean: false,
            report,
        });
    }
    let bytes = saved.join(&merged.text);
    let faults = gate::new_faults(
        &path,
        files,
        &bytes,
        [&versions[OURS], &versions[THEIRS]],
        common,
    )?;
    let is_clean = faults.is_empty();
    if is_clean {
        return Ok(Outcome {
            bytes,
            is_clean,
            report,
        });
    }
    report += &told::faults(&shown, &faults);
    Ok(Outcome {
        bytes: saved.join(&told::with_faults(&merged.text, &faults)),
        is_clean,
        report,
    })
}

/// How a text is saved. That is merged apart from the text.
#[derive(Clone, Copy)]
struct Saved {
    encoding: Encoding,
    is_crlf: bool,
    ends_line: bool,
}

impl Saved {
    /// The text with plain line breaks and none at its end, and how it was saved.
    fn split(decoded: &text::Decoded<'_>) -> Option<(String, Self)> {
        let text = str::from_utf8(&decoded.text)
            .ok()
            .filter(|_| !decoded.is_lossy)?;
        let is_crlf =
            text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        let mut text = if is_crlf {
            text.replace("\r\n", "\n")
        } else {
            text.to_owned()
        };
        let ends_line = text.ends_with('\n');
        text.truncate(text.len() - usize::from(ends_line));
        Some((
            text,
            Self {
                encoding: decoded.encoding,
                is_crlf,
                ends_line,
            },
        ))
    }

    fn merged(all: [Self; 3]) -> Self {
        let of = |side: Option<usize>| all[side.unwrap_or(OURS)];
        Self {
            encoding: of(winner(&all.map(|it| it.encoding))).encoding,
            is_crlf: of(winner(&all.map(|it| it.is_crlf))).is_crlf,
            ends_line: of(winner(&all.map(|it| it.ends_line))).ends_line,
        }
    }

    fn join(self, text: &str) -> Vec<u8> {
        let mut text = text.to_owned() + if self.ends_line { "\n" } else { "" };
        if self.is_crlf {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        self.encoding.encode(text.as_bytes())
    }
}
