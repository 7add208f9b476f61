//! Names for files that stay the same when a tree is moved or checked out elsewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::git;
use super::inventory::Inventory;
use super::roots::{Root, Roots};

/// How many stored names are tried, to find the folder that they count from.
const SAMPLE: usize = 64;

/// A name counts from the top of its package, else of its git checkout, else from `loose`.
pub(crate) struct Anchors<'a> {
    roots: &'a Roots,
    loose: PathBuf,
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
            roots,
            loose: best.map(Path::to_owned).unwrap_or_default(),
        }
    }

    fn anchor<'p>(&'p self, path: &'p Path) -> &'p Path {
        match self.roots.containing(path) {
            Some(root) if root.is_temporary => &root.path,
            _ => git::top_of(path).unwrap_or(&self.loose),
        }
    }

    /// Relative, with `/` between the parts.
    pub(crate) fn name(&self, path: &Path) -> String {
        let anchor = self.anchor(path);
        let shared = anchor.iter().zip(path).take_while(|(a, b)| a == b).count();
        let up = anchor.iter().skip(shared).map(|_| "..".into());
        let down = path.iter().skip(shared).map(|part| part.to_string_lossy());
        match up.chain(down).collect::<Vec<_>>().join("/") {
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
