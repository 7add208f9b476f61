//! Two states of a repository, named as for `git diff`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::DiffOptions;
use super::side::Side;
use crate::failure::Failure;
use crate::input::git::diff::{Sides, Tip, Touch};
use crate::input::git::repository::Repository;
use crate::input::git::work_trees::WorkTrees;
use crate::input::revision::is_yaml;
use crate::paths::{absolute, current_folder};

pub(super) struct Commits {
    repository: Repository,
    sides: Sides,
    /// The files and folders to keep to. None stands for all.
    paths: Vec<PathBuf>,
    pub(super) note: Option<String>,
}

/// The files that differ.
pub(super) struct Touched {
    pub(super) sides: [Side; 2],
    /// By its old name, the new name of each file that git saw renamed.
    pub(super) renamed: BTreeMap<PathBuf, PathBuf>,
}

impl Commits {
    /// `None` if the arguments are paths, or `REV:PATH`. A path wins over a revision of its name.
    pub(super) fn named(options: &DiffOptions) -> Result<Option<Self>, Failure> {
        let is_plain = options.paths.is_empty() && !options.merge_base;
        let is_place = |typed: &Path| {
            is_plain && (typed.symlink_metadata().is_ok() || typed.to_string_lossy().contains(':'))
        };
        if options.new.is_some() && is_place(&options.old) {
            return Ok(None);
        }
        let (here, old) = (current_folder()?, options.old.to_string_lossy());
        let fault = |why: &dyn std::fmt::Display| {
            Failure::new(match options.old.symlink_metadata() {
                _ if is_place(&options.old) => format!("give a second side to compare {old} with"),
                Ok(_) => why.to_string(),
                Err(error) => format!("cannot read {old}: {error}; and {why}"),
            })
        };
        let top = WorkTrees::default().top_of(&here);
        let top = top.ok_or_else(|| fault(&"a revision needs a git repository"))?;
        let repository = Repository::open(top)?;
        let commit = |name: &str| repository.commit(if name.is_empty() { "HEAD" } else { name });

        let mut paths = options.paths.clone();
        let second = options.new.as_deref().map(Path::to_string_lossy);
        let (from, mut to) = match old.split_once("...").or_else(|| old.split_once("..")) {
            Some((from, to)) if !to.starts_with('/') => (from, Some(to)),
            _ => (&*old, None),
        };
        let mut start = commit(from).map_err(|why| fault(&why))?;
        let is_path = |typed: &Path| typed.exists() && commit(&typed.to_string_lossy()).is_err();
        match &options.new {
            Some(path) if to.is_some() || is_path(path) => {
                paths.push(path.clone());
            }
            Some(_) => to = second.as_deref(),
            None => {}
        }
        let end = commit(to.unwrap_or("HEAD"));
        let (mut note, end_name) = (None, to.filter(|it| !it.is_empty()).unwrap_or("HEAD"));
        let base = (end.as_ref().ok()).map(|end| repository.merge_base(&start, end));
        if options.merge_base || old.contains("...") {
            start = base.flatten().ok_or_else(|| {
                let why = || Failure::new(format!(
                    "`{from}` and `{end_name}` have no commit in common; a shallow clone needs more history (`git fetch --unshallow`)"
                ));
                commit(end_name).err().unwrap_or_else(why)
            })?;
        } else if base.flatten().is_some_and(|base| base != start) {
            note = Some(format!(
                "`{from}` has commits that `{end_name}` lacks, and they show as undone; --merge-base leaves them out"
            ));
        }
        let sides = Sides {
            old: Some(start),
            new: match to {
                Some(_) => Tip::Commit(end?),
                None => Tip::WorkingTree,
            },
        };
        let commits = Self {
            paths: paths.iter().map(|path| absolute(&here, path)).collect(),
            repository,
            sides,
            note,
        };
        commits.require_paths(&paths)?;
        Ok(Some(commits))
    }

    /// A misspelt path must not read as "No changes".
    fn require_paths(&self, typed: &[PathBuf]) -> Result<(), Failure> {
        let newer = match &self.sides.new {
            Tip::Commit(commit) => Some(commit),
            _ => None,
        };
        for (path, typed) in self.paths.iter().zip(typed) {
            let is_known = path.strip_prefix(&self.repository.top).is_ok_and(|inside| {
                let blobs = |commit: &String| self.repository.blobs(commit, inside);
                let mut commits = self.sides.old.iter().chain(newer);
                path.exists() || commits.any(|it| blobs(it).is_ok_and(|it| !it.is_empty()))
            });
            if !is_known {
                let typed = typed.display();
                return Err(Failure::new(format!(
                    "neither side of the repository has {typed}"
                )));
            }
        }
        Ok(())
    }

    /// Only the files that differ are read, so the size of the repository does not matter.
    pub(super) fn touched(&self) -> Result<Touched, Failure> {
        let repository = &self.repository;
        let is_wanted = |path: &PathBuf| {
            is_yaml(path)
                && (self.paths.is_empty() || self.paths.iter().any(|it| path.starts_with(it)))
        };
        let name = |path: &Path| {
            path.strip_prefix(&repository.top)
                .unwrap_or(path)
                .to_owned()
        };
        let is_working_tree = matches!(self.sides.new, Tip::WorkingTree);
        let (mut old, mut new, mut on_disk) = (Vec::new(), Vec::new(), Vec::new());
        let mut renamed = BTreeMap::new();
        for record in repository.compare(&self.sides)? {
            let old_path = record.old_path.as_ref().unwrap_or(&record.path);
            if !is_wanted(&record.path) && !is_wanted(old_path) {
                continue;
            }
            if record.old_path.is_some() {
                renamed.insert(name(old_path), name(&record.path));
            }
            old.extend(record.old_blob.map(|id| (id, name(old_path))));
            // A sparse checkout has some files only in the index.
            if is_working_tree && record.touch != Touch::Deleted && record.path.exists() {
                on_disk.push(record.path);
            } else {
                new.extend(record.new_blob.map(|id| (id, name(&record.path))));
            }
        }
        if is_working_tree {
            on_disk.extend(repository.untracked()?.into_iter().filter(is_wanted));
        }
        let shown = |commit: &str| PathBuf::from(format!("{commit:.10}:"));
        let old_name = shown(self.sides.old.as_deref().unwrap_or_default());
        let new_name = match &self.sides.new {
            Tip::Commit(commit) => shown(commit),
            _ => PathBuf::new(),
        };
        let sides = [
            Side::of_files(repository, old_name, &old, Vec::new())?,
            Side::of_files(repository, new_name, &new, on_disk)?,
        ];
        Ok(Touched { sides, renamed })
    }
}
