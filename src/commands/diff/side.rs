//! One side of a comparison: a path, or a path in a git revision, copied out to a temporary root.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::failure::Failure;
use crate::input::git::objects::temporary_folder;
use crate::input::inventory::Inventory;
use crate::input::revision::Revision;
use crate::input::roots::{Root, Roots};
use crate::input::workspace::Workspace;
use crate::model::difference::Unreadable;
use crate::model::kind::Kind;

pub(super) struct Side {
    pub(super) workspace: Workspace,
    pub(super) inventory: Inventory,
    /// The logic files, by their place in the side. A side that is one file has it under the empty
    /// name.
    pub(super) logic: BTreeMap<PathBuf, PathBuf>,
    _copy: Option<TempDir>,
}

impl Side {
    /// Logic that git knows to be the same on both sides is left out; the flag says that some was.
    pub(super) fn both(old: &Path, new: &Path) -> Result<([Self; 2], bool), Failure> {
        let revisions = [Revision::named(old)?, Revision::named(new)?];
        let same = match &revisions {
            [Some(a), Some(b)] => a.same_in_revision(b),
            [Some(revision), None] => revision.same_on_disk(new)?,
            [None, Some(revision)] => revision.same_on_disk(old)?,
            [None, None] => BTreeSet::new(),
        };
        let sides = [
            Self::open(old, revisions[0].as_ref(), &same)?,
            Self::open(new, revisions[1].as_ref(), &same)?,
        ];
        let is_folder = |side: &Self| side.workspace.roots.list.iter().all(|it| it.is_folder);
        if is_folder(&sides[0]) != is_folder(&sides[1]) {
            return Err(Failure::new("a file cannot be compared with a folder"));
        }
        Ok((sides, !same.is_empty()))
    }

    fn open(
        typed: &Path,
        revision: Option<&Revision>,
        same: &BTreeSet<PathBuf>,
    ) -> Result<Self, Failure> {
        let (roots, copy) = match revision {
            None => (Roots::unpacked_whole(&[typed.to_owned()], false)?, None),
            Some(revision) => {
                let copy = temporary_folder()?;
                let path = revision.copy_out(copy.path(), same)?;
                let mut roots = Roots::default();
                roots.insert(Root {
                    is_folder: path.is_dir(),
                    path,
                    shown: typed.to_owned(),
                    is_temporary: true,
                });
                (roots, Some(copy))
            }
        };
        let workspace = Workspace::new(roots);
        let inventory = Inventory::take(&workspace, false);
        if let [entry] = &inventory.entries[..]
            && entry.is_named
            && !matches!(
                entry.kind,
                Kind::Logic | Kind::HostLibrary | Kind::CodeObject
            )
            && inventory.unreadable.is_empty()
        {
            return Err(Failure::new(format!(
                "{} is not a logic file; diff takes logic files, trees of them, library folders and binaries",
                typed.display()
            )));
        }
        let logic = inventory.of_kind(Kind::Logic).filter_map(|entry| {
            let root = workspace.roots.containing(&entry.path)?;
            let name = entry.path.strip_prefix(&root.path).ok()?;
            (!same.contains(name)).then(|| (name.to_owned(), entry.path.clone()))
        });
        let logic = logic.collect();
        Ok(Self {
            workspace,
            inventory,
            logic,
            _copy: copy,
        })
    }

    /// What a report calls the logic file of this name.
    pub(super) fn label(&self, name: &Path) -> String {
        if name.as_os_str().is_empty() {
            return self.workspace.roots.show(&self.logic[name]);
        }
        Vec::from_iter(name.iter().map(|part| part.to_string_lossy())).join("/")
    }

    pub(super) fn cannot_read(&self, path: &Path, why: impl Display) -> Unreadable {
        Unreadable {
            path: self.workspace.roots.show(path),
            why: why.to_string(),
        }
    }

    pub(super) fn unreadable(&self) -> impl Iterator<Item = Unreadable> {
        (self.inventory.unreadable.iter()).map(|(path, why)| self.cannot_read(path, why))
    }
}
