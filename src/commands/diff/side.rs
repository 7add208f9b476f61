//! One side of a comparison: a path, or a path in a git revision, copied out to a temporary root.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::input::git::objects::{ABSENT, temporary_folder};
use crate::input::git::repository::Repository;
use crate::input::inventory::Inventory;
use crate::input::revision::Revision;
use crate::input::roots::{Root, Roots};
use crate::input::temporary::Temporary;
use crate::input::workspace::Workspace;
use crate::model::difference::Unreadable;
use crate::model::kind::Kind;

pub(super) struct Side {
    pub(super) workspace: Workspace,
    pub(super) inventory: Inventory,
    /// The logic files, by their place in the side. A side that is one file has it under the empty
    /// name.
    pub(super) logic: BTreeMap<PathBuf, PathBuf>,
    /// The files whose content a partial clone lacks.
    absent: Vec<PathBuf>,
    _copy: Option<Temporary>,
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
        let (roots, absent, copy) = match revision {
            None => (
                Roots::unpacked_whole(&[typed.to_owned()], false)?,
                Vec::new(),
                None,
            ),
            Some(revision) => {
                let copy = temporary_folder()?;
                let (path, absent) = revision.copy_out(copy.path(), same)?;
                let mut roots = Roots::default();
                roots.insert(Root {
                    is_folder: path.is_dir(),
                    path,
                    shown: typed.to_owned(),
                    is_temporary: true,
                });
                (roots, absent, Some(copy))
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
            && absent.is_empty()
        {
            return Err(Failure::new(format!(
                "{} is not a logic file; diff takes logic files, trees of them, library folders and binaries",
                typed.display()
            )));
        }
        let mut side = Self::new(workspace, inventory, absent, copy);
        side.logic.retain(|name, _| !same.contains(name));
        Ok(side)
    }

    /// Some files of a repository: `blobs`, each with its name, and files of the working tree.
    /// `shown` stands before the name of a blob in a message.
    pub(super) fn of_files(
        repository: &Repository,
        shown: PathBuf,
        blobs: &[(String, PathBuf)],
        mut files: Vec<PathBuf>,
    ) -> Result<Self, Failure> {
        let copy = temporary_folder()?;
        let place = |(id, name): &(String, PathBuf)| (id.clone(), copy.path().join(name));
        let copies = Vec::from_iter(blobs.iter().map(place));
        let absent = repository.write_present_blobs(&copies)?;
        files.extend(
            copies
                .into_iter()
                .map(|(_, path)| path)
                .filter(|it| it.exists()),
        );
        let mut roots = Roots::default();
        roots.insert(Root {
            shown: PathBuf::new(),
            ..Root::folder(&repository.top)
        });
        roots.insert(Root {
            shown,
            is_temporary: true,
            ..Root::folder(copy.path())
        });
        let workspace = Workspace::new(roots);
        let inventory = Inventory::of(&workspace, &[], files, false);
        Ok(Self::new(workspace, inventory, absent, Some(copy)))
    }

    fn new(
        workspace: Workspace,
        inventory: Inventory,
        absent: Vec<PathBuf>,
        copy: Option<Temporary>,
    ) -> Self {
        let logic = inventory.of_kind(Kind::Logic).filter_map(|entry| {
            Some((
                name_in(&workspace.roots, &entry.path)?.to_owned(),
                entry.path.clone(),
            ))
        });
        Self {
            logic: logic.collect(),
            workspace,
            inventory,
            absent,
            _copy: copy,
        }
    }

    /// The names of the files that could not be opened, and so are neither added nor removed.
    pub(super) fn unopened(&self) -> impl Iterator<Item = &Path> {
        let unreadable = self.inventory.unreadable.iter().map(|(path, _)| path);
        (self.absent.iter().chain(unreadable)).filter_map(|it| name_in(&self.workspace.roots, it))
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
            path: self.workspace.roots.show(path).replacen(
                ":/",
                ":",
                usize::from(self._copy.is_some()),
            ),
            why: why.to_string(),
        }
    }

    pub(super) fn unreadable(&self) -> impl Iterator<Item = Unreadable> {
        let unreadable = self.inventory.unreadable.iter();
        let unreadable = unreadable.filter(|(path, _)| !self.absent.contains(path));
        (unreadable.map(|(path, why)| self.cannot_read(path, why))).chain(
            self.absent
                .iter()
                .map(|path| self.cannot_read(path, ABSENT)),
        )
    }
}

fn name_in<'p>(roots: &Roots, path: &'p Path) -> Option<&'p Path> {
    path.strip_prefix(&roots.containing(path)?.path).ok()
}
