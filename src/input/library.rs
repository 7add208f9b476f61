//! Finds built libraries, lists their folders, and reads what their GPUs need.

mod contents;
mod host;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub(crate) use self::host::host_product;
use super::inventory::{Entry, Inventory};
use super::kind::Kind;
use super::workspace::Workspace;
use crate::failure::Failure;
use crate::formats::binary::BinaryError;
use crate::formats::bundle::Hashes;
use crate::model::layout::file_name;
use crate::model::library::name::{self, Role};
use crate::model::library::{Contents, Folder, Library, LibraryFile};
use crate::model::target::TargetId;
use crate::settings::Targets;

impl Entry {
    /// A catalog or code object by itself, which may have any name.
    pub(crate) fn as_built_file(&self) -> LibraryFile {
        let by_kind = if self.kind == Kind::Catalog {
            Role::Shard
        } else {
            Role::OtherCode
        };
        let role = name::role_of(file_name(&self.path)).unwrap_or(by_kind);
        LibraryFile::new(self.path.clone(), role, self.size)
    }
}

impl Workspace {
    /// The library folders under the roots.
    ///
    /// Code objects alone do not make one, for a build leaves them in its scratch folders too.
    pub(crate) fn find_libraries(&self, inventory: &Inventory) -> BTreeSet<PathBuf> {
        let found = inventory
            .entries
            .iter()
            .filter(|entry| !entry.is_named)
            .filter_map(|entry| {
                let role = name::role_of(file_name(&entry.path))
                    .filter(|&role| role != Role::OtherCode)?;
                let folder = entry.path.parent()?;
                let above = folder
                    .parent()
                    .filter(|_| file_name(folder).parse::<TargetId>().is_ok());
                let is_library = !role.is_code() || file_name(above.unwrap_or(folder)) == "library";
                is_library.then(|| {
                    above
                        .filter(|above| self.roots.containing(above).is_some())
                        .unwrap_or(folder)
                })
            });
        found.map(Path::to_owned).collect()
    }

    /// The one library folder at or under the roots, for a command that works on one.
    pub(crate) fn sole_library(&self, inventory: &Inventory) -> Result<Library, Failure> {
        let show = |path: &Path| self.roots.show(path);
        match &Vec::from_iter(self.find_libraries(inventory))[..] {
            [path] => (self.list_library(path))
                .map_err(|error| Failure::new(format!("cannot read {}: {error}", show(path)))),
            [] => Err(Failure::new(format!(
                "there is no built library in {}: expected a folder of `TensileLibrary*` files",
                crate::finding::list(self.roots.list.iter().map(|root| show(&root.path)), 3)
            ))),
            several => Err(Failure::new(format!(
                "there are several built libraries; name one of {}",
                crate::finding::list(several.iter().map(|path| show(path)), 5)
            ))),
        }
    }

    /// The files of the library at `root`, none of them read yet.
    pub(crate) fn list_library(&self, root: &Path) -> io::Result<Library> {
        let mut subfolders = Vec::new();
        for name in self.names_in(root)? {
            let path = root.join(&name);
            if let Ok(target) = name.parse()
                && self
                    .roots
                    .resolve(&path)
                    .is_ok_and(|resolved| resolved.is_dir())
            {
                subfolders.push(self.list_folder(path, Some(target))?);
            }
        }
        Ok(Library {
            root: self.list_folder(root.to_owned(), None)?,
            subfolders,
        })
    }

    fn list_folder(&self, path: PathBuf, target: Option<TargetId>) -> io::Result<Folder> {
        let mut files = BTreeMap::new();
        for name in self.names_in(&path)? {
            let Some(role) = name::role_of(&name) else {
                continue;
            };
            let mut file = LibraryFile::new(path.join(&name), role, 0);
            match self.regular_file(&file.path) {
                Ok((_, size)) => file.size = size,
                // To the runtime, a link to nothing is a file that is missing.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => file.contents = Contents::Unreadable(BinaryError::from(error)),
            }
            files.insert(name, file);
        }
        Ok(Folder {
            path,
            target,
            files,
        })
    }

    /// The names in a folder, sorted.
    pub(crate) fn names_in(&self, folder: &Path) -> io::Result<BTreeSet<String>> {
        (fs::read_dir(self.roots.resolve(folder)?)?)
            .map(|child| Ok(child?.file_name().to_string_lossy().into_owned()))
            .collect()
    }

    /// Reads the catalogs that the library's targets can reach, and no code object. Gives those
    /// targets: the `given` ones, else those of a CMake cache above it, else its own.
    pub(crate) fn read_for_targets(&self, library: &mut Library, given: &Targets) -> Vec<TargetId> {
        let read = |files: &[&LibraryFile]| self.read_in_parallel(files);
        let mut targets = match given.requested(library.product()) {
            Some(requested) => requested.to_vec(),
            None if given.is_given(library.product()) => Vec::new(),
            None => (self.configured_targets(&library.root.path))
                .and_then(|configured| configured.targets.ok())
                .unwrap_or_default(),
        };
        if targets.is_empty() {
            read_files(library, |file| file.role == Role::Master, read);
            targets.extend(library.own_processors().into_iter().map(TargetId::bare));
        }
        read_reachable_catalogs(library, &targets, read);
        targets
    }

    /// Reads every file of a library.
    pub(crate) fn read_library(&self, library: &mut Library) {
        read_files(library, |_| true, |files| self.read_in_parallel(files));
    }

    fn read_in_parallel(&self, files: &[&LibraryFile]) -> Vec<Contents> {
        files
            .par_iter()
            .map(|file| self.read_contents(file, Hashes::Skip))
            .collect()
    }
}

/// Has `read` give the contents of each `wanted` file that is not read yet. Says if there was any.
pub(crate) fn read_files(
    library: &mut Library,
    wanted: impl Fn(&LibraryFile) -> bool,
    read: impl FnOnce(&[&LibraryFile]) -> Vec<Contents>,
) -> bool {
    let unread =
        |file: &&mut LibraryFile| matches!(file.contents, Contents::NotRead) && wanted(file);
    let mut files: Vec<_> = library.files_mut().filter(unread).collect();
    if files.is_empty() {
        return false;
    }
    let contents = read(&files.iter().map(|file| &**file).collect::<Vec<_>>());
    for (file, contents) in files.iter_mut().zip(contents) {
        file.contents = contents;
    }
    true
}

/// Reads the catalogs that `targets` need, until those that were read name no more.
pub(crate) fn read_reachable_catalogs(
    library: &mut Library,
    targets: &[TargetId],
    mut read: impl FnMut(&[&LibraryFile]) -> Vec<Contents>,
) {
    loop {
        let needed: FxHashSet<PathBuf> = (library.resolve(targets).iter())
            .flat_map(|resolution| resolution.files())
            .filter(|file| !file.role.is_code() && matches!(file.contents, Contents::NotRead))
            .map(|file| file.path.clone())
            .collect();
        if !read_files(library, |file| needed.contains(&file.path), &mut read) {
            return;
        }
    }
}
