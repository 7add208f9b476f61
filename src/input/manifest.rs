//! Finds the files that a manifest speaks of, which may have been moved or staged since.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::inventory::Inventory;
use super::kind::{self, Kind};
use super::library::host_product;
use super::roots::Root;
use super::source::ReadError;
use super::workspace::Workspace;
use crate::model::layout::file_name;
use crate::model::library::name::{self, MANIFEST};
use crate::model::manifest::Manifest;
use crate::model::target::TargetId;

/// A manifest, and where its files are today.
pub(crate) struct Placed {
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    /// The folder that it covers. `None` if its files are nowhere to be found.
    pub(crate) base: Option<PathBuf>,
    /// The place of each line's file, if there is a base.
    pub(crate) places: Vec<PathBuf>,
}

impl Placed {
    /// Whether Tensile wrote it, and not CMake.
    pub(crate) fn is_of_library(&self) -> bool {
        file_name(&self.path) == MANIFEST
    }
}

impl Workspace {
    /// `is_named` manifests are placed wherever some of their files are; others, where most are.
    pub(crate) fn place_manifest(
        &self,
        path: &Path,
        is_named: bool,
        inventory: &Inventory,
    ) -> Result<Placed, ReadError> {
        let manifest = Manifest::parse(&self.read_source(path)?.text);
        let folder = path.parent().unwrap_or(path);
        let (base, places) = if file_name(path) == MANIFEST {
            let base = self.library_of(&manifest, folder);
            let places = manifest
                .lines
                .iter()
                .map(|line| line.in_library(&base))
                .collect();
            (Some(base), places)
        } else {
            let depth = manifest.common_depth();
            let relative: Vec<_> = manifest
                .lines
                .iter()
                .map(|line| line.below(depth))
                .collect();
            let base = self.prefix_of(&manifest, &relative, folder, is_named, inventory);
            let places = base
                .iter()
                .flat_map(|base| relative.iter().map(|path| base.join(path)))
                .collect();
            (base, places)
        };
        Ok(Placed {
            path: path.to_owned(),
            manifest,
            base,
            places,
        })
    }

    /// Whether anything is at `path`, be it a link to nothing.
    pub(crate) fn has_entry(&self, path: &Path) -> bool {
        fs::symlink_metadata(path).is_ok() || self.roots.resolve(path).is_ok()
    }

    /// Makes roots of the libraries that named manifests speak of, so that they are checked too.
    pub(crate) fn include_manifest_subjects(&mut self) {
        let is_manifest = |root: &&Root| {
            !root.is_folder && kind::by_name(file_name(&root.path)) == Some(Kind::Manifest)
        };
        let manifests: Vec<_> = self
            .roots
            .list
            .iter()
            .filter(is_manifest)
            .map(|root| root.path.clone())
            .collect();
        if manifests.is_empty() {
            return;
        }
        let inventory = Inventory::take(self, true);
        let mut subjects = BTreeSet::new();
        for placed in manifests
            .iter()
            .filter_map(|path| self.place_manifest(path, true, &inventory).ok())
        {
            subjects.extend(placed.base.clone().filter(|_| placed.is_of_library()));
            subjects.extend(
                placed
                    .places
                    .iter()
                    .filter_map(|place| subject_of(place))
                    .map(Path::to_owned),
            );
        }
        for path in subjects {
            if self.roots.containing(&path).is_none() && path.exists() {
                let shown = self.roots.show(&path).into();
                self.roots.insert(Root {
                    is_folder: path.is_dir(),
                    path,
                    shown,
                    is_temporary: false,
                });
            }
        }
    }

    /// The manifest's own folder, unless it was copied away from its library.
    fn library_of(&self, manifest: &Manifest, folder: &Path) -> PathBuf {
        let is_library = |place: &PathBuf| {
            self.list_library(place)
                .is_ok_and(|library| library.files().next().is_some())
        };
        let given = self
            .roots
            .list
            .iter()
            .filter(|root| root.is_folder)
            .map(|root| root.path.clone());
        let written = (manifest.lines.first().filter(|_| !self.is_packaged(folder)))
            .and_then(|line| subject_of(Path::new(&line.path)))
            .filter(|path| path.is_absolute());
        ([folder.to_owned(), folder.join("library")]
            .into_iter()
            .chain(given)
            .chain(written.map(Path::to_owned)))
        .find(is_library)
        .unwrap_or_else(|| folder.to_owned())
    }

    /// Where the folder is that all lines have in common.
    fn prefix_of(
        &self,
        manifest: &Manifest,
        relative: &[PathBuf],
        folder: &Path,
        is_named: bool,
        inventory: &Inventory,
    ) -> Option<PathBuf> {
        let common: Vec<_> = manifest
            .lines
            .first()?
            .parts()
            .into_iter()
            .take(manifest.common_depth())
            .collect();
        let mut candidates = bases_in(inventory, relative);
        if is_named || !self.is_packaged(folder) {
            // A staged tree may lie beside the manifest, or the manifest inside its prefix.
            let children = self
                .names_in(folder)
                .unwrap_or_default()
                .into_iter()
                .map(|name| folder.join(name));
            let near = folder
                .ancestors()
                .take(2)
                .map(Path::to_owned)
                .chain(children.filter(|child| child.is_dir()));
            candidates.extend(near.flat_map(|near| {
                (0..=common.len())
                    .map(|skipped| {
                        common[skipped..]
                            .iter()
                            .fold(near.clone(), |path, part| path.join(part))
                    })
                    .collect::<Vec<_>>()
            }));
            let written = Path::new(&manifest.lines[0].path)
                .ancestors()
                .nth(relative[0].iter().count());
            candidates.extend(
                written
                    .filter(|written| written.is_absolute())
                    .map(Path::to_owned),
            );
        }
        let counted: Vec<_> = (candidates.into_iter().filter(|base| base.is_dir()))
            .map(|base| {
                (
                    relative
                        .iter()
                        .filter(|path| self.has_entry(&base.join(path)))
                        .count(),
                    base,
                )
            })
            .collect();
        // What was given wins over a copy elsewhere, even if that is more complete.
        let mostly_there = counted
            .iter()
            .find(|(found, _)| 2 * found >= relative.len());
        let partly_there = || {
            counted
                .iter()
                .rev()
                .filter(|(found, _)| is_named && *found > 0)
                .max_by_key(|(found, _)| *found)
        };
        mostly_there
            .or_else(partly_there)
            .map(|(_, base)| base.clone())
    }

    fn is_packaged(&self, path: &Path) -> bool {
        self.roots
            .containing(path)
            .is_some_and(|root| root.is_temporary)
    }
}

/// The library folder that `file` is part of, or the file itself if it is a product's host library.
fn subject_of(file: &Path) -> Option<&Path> {
    let name = file_name(file);
    if name::role_of(name).is_some_and(|role| role != name::Role::OtherCode) {
        let folder = file.parent()?;
        return if file_name(folder).parse::<TargetId>().is_ok() {
            folder.parent()
        } else {
            Some(folder)
        };
    }
    host_product(file).map(|_| file)
}

/// The folders of the inventory that hold the most of these paths, the best first.
fn bases_in(inventory: &Inventory, relative: &[PathBuf]) -> Vec<PathBuf> {
    let mut by_name = FxHashMap::<&OsStr, Vec<&Path>>::default();
    for path in relative {
        by_name
            .entry(path.file_name().unwrap_or_default())
            .or_default()
            .push(path);
    }
    let mut votes = BTreeMap::<&Path, usize>::new();
    for entry in &inventory.entries {
        let listed = by_name
            .get(entry.path.file_name().unwrap_or_default())
            .into_iter()
            .flatten();
        for path in listed.filter(|path| entry.path.ends_with(path)) {
            *votes
                .entry(
                    entry
                        .path
                        .ancestors()
                        .nth(path.iter().count())
                        .unwrap_or(&entry.path),
                )
                .or_default() += 1;
        }
    }
    let mut bases = Vec::from_iter(votes);
    bases.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));
    bases
        .into_iter()
        .take(3)
        .map(|(base, _)| base.to_owned())
        .collect()
}
