//! `tl-lint diff`: what changed, in a reviewer's terms.

mod built;
mod commits;
mod side;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use self::commits::{Commits, Touched};
use self::side::Side;
use super::Status;
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::input::source::Source;
use crate::model::difference::{Difference, Fate, FileChange, LogicChanges, Unreadable};
use crate::model::logic::Logic;
use crate::report::{self, Format};

#[derive(Debug, Args)]
pub(crate) struct DiffOptions {
    /// A git revision, A..B or A...B; or a logic file, a tree, a built library, a binary, a package or REV:PATH
    #[arg(default_value = "HEAD")]
    old: PathBuf,
    /// The same, after the change [default: the working tree]
    new: Option<PathBuf>,
    /// Compare with the merge base of the two revisions, as A...B does
    #[arg(long)]
    merge_base: bool,
    /// Between revisions, compare only these files and folders
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// A file's name within the old side and within the new one.
type Pair<'a> = [Option<&'a Path>; 2];

pub(crate) fn run(options: &DiffOptions, common: &Common) -> Result<Status, Failure> {
    let write = match common.format {
        Format::Human | Format::Concise => report::difference::text,
        Format::Markdown => report::difference::markdown,
        Format::Json => report::difference::json,
        _ => return Err(Failure::new("diff writes --format human, markdown or json")),
    };
    let targets = common.settings()?.targets;
    let mut difference = Difference::default();
    let new = options.new.clone().unwrap_or_default();
    let (sides, renamed, may_be_empty) = match Commits::named(options)? {
        Some(commits) => {
            let Touched { sides, renamed } = commits.touched()?;
            difference.notes.extend(commits.note);
            (sides, renamed, true)
        }
        None => {
            let (sides, has_unchanged) = Side::both(&options.old, &new)?;
            (sides, BTreeMap::new(), has_unchanged)
        }
    };
    let (built, is_built) = built::compare(&sides, &targets, &mut difference.unreadable);
    difference.built = built;
    // A library has told of its own files already.
    let told = BTreeSet::from_iter(difference.unreadable.iter().map(|it| it.path.clone()));
    let unreadable = sides.iter().flat_map(Side::unreadable);
    (difference.unreadable).extend(unreadable.filter(|it| !told.contains(&it.path)));

    let has_logic = sides.each_ref().map(|side| !side.logic.is_empty());
    match (is_built, has_logic) {
        ([true, false], [false, true]) | ([false, true], [true, false]) => {
            return Err(Failure::new(
                "logic files cannot be compared with a built library",
            ));
        }
        ([false, false], [false, false]) if !may_be_empty && difference.unreadable.is_empty() => {
            let (old, new) = (options.old.display(), new.display());
            return Err(Failure::new(format!(
                "nothing to compare: neither {old} nor {new} holds logic files or a built library"
            )));
        }
        _ => {}
    }

    let compared = pairs(&sides, &renamed)
        .into_par_iter()
        .map(|pair| compare(&sides, pair));
    for result in compared.collect::<Vec<_>>() {
        match result {
            Ok(change) => difference.files.extend(change),
            Err(unreadable) => difference.unreadable.push(unreadable),
        }
    }
    difference.files.sort_by(|a, b| a.path.cmp(&b.path));
    common.emit(|out| write(out, &difference))?;
    Ok(Status::failed_if(!difference.unreadable.is_empty()))
}

/// Files go together by their place, or as git saw them `renamed`. One that left a folder while its
/// namesake came to another has moved too.
fn pairs<'a>(sides: &'a [Side; 2], renamed: &'a BTreeMap<PathBuf, PathBuf>) -> Vec<Pair<'a>> {
    let names = sides.iter().flat_map(|side| side.logic.keys());
    let mut names = BTreeSet::from_iter(names.map(PathBuf::as_path));
    for name in sides.iter().flat_map(Side::unopened) {
        names.remove(name);
    }
    let mut pairs = Vec::new();
    for (old, new) in renamed {
        if names.contains(&**old) && names.contains(&**new) {
            names.remove(&**old);
            names.remove(&**new);
            pairs.push([Some(&**old), Some(&**new)]);
        }
    }
    let mut single: BTreeMap<_, Vec<Pair<'_>>> = BTreeMap::new();
    for name in names {
        match sides
            .each_ref()
            .map(|side| side.logic.contains_key(name).then_some(name))
        {
            pair @ [Some(_), Some(_)] => pairs.push(pair),
            pair => single.entry(name.file_name()).or_default().push(pair),
        }
    }
    for namesakes in single.into_values() {
        match namesakes[..] {
            [[old, None], [None, new]] | [[None, new], [old, None]] => pairs.push([old, new]),
            _ => pairs.extend(namesakes),
        }
    }
    pairs
}

/// `None` if the two files mean the same.
fn compare(sides: &[Side; 2], [old, new]: Pair<'_>) -> Result<Option<FileChange>, Unreadable> {
    let before = old.map(|name| File::read(&sides[0], name)).transpose()?;
    let after = new.map(|name| File::read(&sides[1], name)).transpose()?;
    let has_moved = old.zip(new).is_some_and(|(old, new)| old != new);
    let changes = match (&before, &after) {
        (Some(a), Some(b)) if *a.source.text == *b.source.text => LogicChanges::default(),
        _ => File::with_logic(before.as_ref(), |old| {
            File::with_logic(after.as_ref(), |new| Ok(LogicChanges::between(old, new)))
        })?,
    };
    let status = Fate::of(old, new);
    let shown = |side: &Side, name: Option<&Path>| name.map(|name| side.label(name));
    let is_news = has_moved || status != Fate::Changed || !changes.is_empty();
    Ok(is_news.then(|| FileChange {
        path: shown(&sides[1], new)
            .or(shown(&sides[0], old))
            .unwrap_or_default(),
        status,
        old_path: shown(&sides[0], old.filter(|_| has_moved)),
        changes,
    }))
}

struct File<'a> {
    side: &'a Side,
    path: &'a Path,
    source: Source,
}

impl<'a> File<'a> {
    fn read(side: &'a Side, name: &Path) -> Result<Self, Unreadable> {
        let path = &side.logic[name];
        let source = side
            .workspace
            .read_source(path)
            .map_err(|why| side.cannot_read(path, why))?;
        Ok(Self { side, path, source })
    }

    fn with_logic<T>(
        file: Option<&Self>,
        work: impl FnOnce(Option<&Logic<'_>>) -> Result<T, Unreadable>,
    ) -> Result<T, Unreadable> {
        let Some(Self { side, path, source }) = file else {
            return work(None);
        };
        Logic::lend(path, &source.text, |logic| work(Some(logic)))
            .map_err(|why| side.cannot_read(path, why))?
    }
}
