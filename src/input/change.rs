//! The files that a commit or a branch touches, and what they were before.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::Files;
use super::git::diff::{Base, Bump, Record, Sides, Tip, Touch};
use super::git::index::Staged;
use super::git::repository::Repository;
use super::roots::Root;
use super::version::Version;
use crate::failure::Failure;

#[derive(Debug, Default)]
pub(crate) struct Change {
    /// Every touched file of the repositories, also those outside the roots. A file that moved is
    /// deleted at its old path, and modified at its new one.
    pub(crate) files: BTreeMap<PathBuf, Touch>,
    /// The base's version of each modified or deleted file, by the path that the file has now.
    pub(crate) before: BTreeMap<PathBuf, Version>,
    /// If the change ends in a merge, the versions of a file on its other sides.
    pub(crate) merged: BTreeMap<PathBuf, Vec<Version>>,
    /// The changed submodules whose files cannot be had, each with the reason.
    pub(crate) unread_submodules: Vec<(PathBuf, &'static str)>,
}

impl Change {
    /// Asks git for the change since `base`. If that is the index, the second result holds the
    /// staged content of the files that differ in the working tree.
    pub(crate) fn read(files: &Files, base: &Base) -> Result<(Self, Staged), Failure> {
        let mut staged = Staged::default();
        let change = Self::gather(files, base, Some(&mut staged))?;
        Ok((change, staged))
    }

    /// Asks git for the change since `base`, for a run that reads the working tree.
    pub(crate) fn read_names(files: &Files, base: &Base) -> Result<Self, Failure> {
        Self::gather(files, base, None)
    }

    fn gather(
        files: &Files,
        base: &Base,
        mut staged: Option<&mut Staged>,
    ) -> Result<Self, Failure> {
        let roots = &files.roots;
        let mut tops = BTreeSet::new();
        let mut links = Vec::new();
        for root in &roots.list {
            let real = past_links(files, root);
            let top = files.git.top_of(&real).ok_or_else(|| {
                Failure::new(format!(
                    "{} is not in a git repository, so it has no changes to check",
                    roots.show(&root.path)
                ))
            })?;
            tops.insert(top.to_owned());
            if real != root.path {
                links.push((real, &root.path));
            }
        }
        let as_named = |path: PathBuf| {
            let mut linked = links.iter().filter_map(|(real, named)| {
                Some(named.iter().chain(path.strip_prefix(real).ok()?).collect())
            });
            linked.next().unwrap_or(path)
        };

        let mut change = Self::default();
        for top in tops {
            let repository = Arc::new(Repository::open(&top)?);
            let sides = repository.sides(base)?;
            let records = repository.compare(&sides)?;
            if !records.is_empty() {
                if let (Tip::Index, Some(staged)) = (&sides.new, staged.as_deref_mut()) {
                    staged.add(&repository, &records, as_named)?;
                }
                change.add_merged(&repository, &sides, &as_named)?;
            }
            change.add(&repository, records, &as_named);
            if matches!(sides.new, Tip::WorkingTree) {
                // A file that is deleted from the index alone is still there.
                let untracked = repository.untracked()?.into_iter();
                (change.files).extend(untracked.map(|path| (as_named(path), Touch::Added)));
            }
        }
        Ok(change)
    }

    fn add(
        &mut self,
        repository: &Arc<Repository>,
        records: Vec<Record>,
        as_named: &dyn Fn(PathBuf) -> PathBuf,
    ) {
        for record in records {
            if let Some(bump) = &record.submodule {
                match inside_submodule(&record.path, record.touch, bump) {
                    Ok((submodule, records)) => self.add(&Arc::new(submodule), records, as_named),
                    Err(why) => self.unread_submodules.push((as_named(record.path), why)),
                }
                continue;
            }
            let (path, old_path) = (as_named(record.path), record.old_path.map(as_named));
            if let Some(old_path) = &old_path {
                self.files.entry(old_path.clone()).or_insert(Touch::Deleted);
            }
            if let Some(blob) = record.old_blob {
                let old_path = old_path.unwrap_or_else(|| path.clone());
                (self.before).insert(path.clone(), Version::new(old_path, repository, blob));
            }
            self.files.insert(path, record.touch);
        }
    }

    fn add_merged(
        &mut self,
        repository: &Arc<Repository>,
        sides: &Sides,
        as_named: &dyn Fn(PathBuf) -> PathBuf,
    ) -> Result<(), Failure> {
        for commit in repository.merged_into(sides) {
            let other_side = Sides {
                old: Some(commit),
                new: sides.new.clone(),
            };
            for record in repository.compare(&other_side)? {
                let path = as_named(record.path);
                let old_path = record.old_path.map_or_else(|| path.clone(), as_named);
                let version =
                    (record.old_blob).map(|blob| Version::new(old_path, repository, blob));
                self.merged.entry(path).or_default().extend(version);
            }
        }
        Ok(())
    }

    /// The touched files that are `path` or lie under it.
    pub(crate) fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from = (std::ops::Bound::Included(path), std::ops::Bound::Unbounded);
        let files = self.files.range::<Path, _>(from).map(|(file, _)| file);
        files.take_while(move |file| file.starts_with(path))
    }

    /// Whether the change deletes the file at `path`, or moves it away.
    pub(crate) fn deletes(&self, path: &Path) -> bool {
        self.files.get(path) == Some(&Touch::Deleted)
    }
}

/// A submodule and the files that differ between its two commits, or else why they cannot be had.
fn inside_submodule(
    top: &Path,
    touch: Touch,
    bump: &Bump,
) -> Result<(Repository, Vec<Record>), &'static str> {
    let old = match (touch, &bump.old) {
        (Touch::Deleted, _) => return Err("the change removes it, so its files cannot be read"),
        (_, None) => return Err("the change adds it; check it as a whole, by its path"),
        (_, Some(old)) => old,
    };
    let not_there = "its new commit is not what is checked out; run `git submodule update --init`";
    let opened = top.join(".git").exists().then(|| Repository::open(top));
    let submodule = opened.and_then(Result::ok).ok_or(not_there)?;
    let since = |commit: &str| {
        submodule.compare(&Sides {
            old: Some(commit.to_owned()),
            new: Tip::WorkingTree,
        })
    };
    // The files are read from the working tree.
    if let Some(new) = &bump.new
        && !since(new).is_ok_and(|edits| edits.is_empty())
    {
        return Err(not_there);
    }
    let records = since(old).map_err(|_| "its earlier commit is not in this clone; fetch it")?;
    Ok((submodule, records))
}

/// The path of a root with links to folders resolved, since git knows a folder only by its real
/// place.
fn past_links(files: &Files, root: &Root) -> PathBuf {
    let top = files.git.top_of(&root.path);
    let is_linked = (root.path.ancestors())
        .take_while(|&above| Some(above) != top)
        .any(|above| above.is_symlink() && above.is_dir());
    let real = is_linked.then(|| dunce::canonicalize(&root.path).ok());
    real.flatten().unwrap_or_else(|| root.path.clone())
}
