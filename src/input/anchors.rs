//! Names for files that stay the same when a tree is moved or checked out elsewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::git;
use super::inventory::Inventory;
use super::memo::Memo;
use super::roots::{Root, Roots};
use crate::paths;

/// How many stored names are tried, to find the folder that they count from.
const SAMPLE: usize = 64;

/// A name counts from the top of its package, else of its git checkout, else from `loose`.
pub(crate) struct Anchors<'a> {
    roots: &'a Roots,
    loose: PathBuf,
    /// By folder, how many levels above it the top of its checkout is.
    tops: Memo<PathBuf, Option<usize>>,
}

impl<'a> Anchors<'a> {
    /// Outside git, names count from the folder that holds all the roots.
    pub(crate) fn new(roots: &'a Roots) -> Self {
        let on_disk = roots.list.iter().filter(|root| !root.is_temporary);
        let folders = on_disk.map(Root::nearest_folder);
        let common = folders.reduce(|common, folder| {
            let mut above = common.ancestors();
            above.find(|it| folder.starts_with(it)).unwrap_or(common)
        });
        Self {
            roots,
            loose: common.map(Path::to_owned).unwrap_or_default(),
            tops: Memo::default(),
        }
    }

    /// For names that an earlier run stored. Outside git that run may have been given a larger or
    /// a smaller part of the tree, so they count from the folder where most of them exist.
    pub(crate) fn fitted<'n>(
        roots: &'a Roots,
        inventory: &Inventory,
        names: impl Iterator<Item = &'n str>,
    ) -> Self {
        let plain = Self::new(roots);
        if git::top_of(&plain.loose).is_some() {
            return plain;
        }
        let names: BTreeSet<_> = names.filter(|&name| name != ".").collect();
        let step = names.len() / SAMPLE + 1;
        let sample: Vec<_> = names.into_iter().step_by(step).map(Path::new).collect();
        let below = inventory.entries.iter().flat_map(|entry| {
            let fitting = sample.iter().filter(|name| entry.path.ends_with(name));
            fitting.filter_map(|name| entry.path.ancestors().nth(name.iter().count()))
        });
        let below: BTreeSet<_> = below.collect();
        let absent = |folder: &&Path| {
            let absent = sample.iter().filter(|name| !folder.join(name).exists());
            absent.count()
        };
        let best = plain.loose.ancestors().chain(below).min_by_key(absent);
        Self {
            loose: best.map(Path::to_owned).unwrap_or_default(),
            ..plain
        }
    }

    fn anchor<'p>(&'p self, path: &'p Path) -> &'p Path {
        (self.package_of(path).or_else(|| self.top_of(path))).unwrap_or(&self.loose)
    }

    pub(crate) fn is_in_checkout(&self, path: &Path) -> bool {
        self.package_of(path).is_none() && self.top_of(path).is_some()
    }

    fn package_of(&self, path: &Path) -> Option<&Path> {
        let root = self.roots.containing(path)?;
        root.is_temporary.then_some(&root.path)
    }

    fn top_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let folder = if path.is_dir() { path } else { path.parent()? };
        let levels = self.tops.get(folder.to_owned(), || {
            Some(folder.iter().count() - git::top_of(folder)?.iter().count())
        });
        folder.ancestors().nth(levels?)
    }

    /// Relative, with `/` between the parts.
    pub(crate) fn name(&self, path: &Path) -> String {
        match paths::relative(self.anchor(path), path) {
            name if name.is_empty() => ".".to_owned(),
            name => name,
        }
    }

    /// Every folder that a name of this run may count from.
    pub(crate) fn all(&self, inventory: &Inventory) -> BTreeSet<PathBuf> {
        let folders = inventory.entries.iter().filter_map(|it| it.path.parent());
        let folders: BTreeSet<_> = folders.collect();
        let roots = self.roots.list.iter().map(|root| root.path.as_path());
        let anchors = roots.chain(folders).map(|path| self.anchor(path));
        anchors.map(Path::to_owned).collect()
    }
}
