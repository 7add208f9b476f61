//! Finds built libraries, and lists their folders.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::finding::list;
use crate::formats::binary::BinaryError;
use crate::input::inventory::{Entry, Inventory};
use crate::input::unpacked::Packaging;
use crate::input::workspace::Workspace;
use crate::model::host_library::host_product;
use crate::model::kind::Kind;
use crate::model::layout::file_name;
use crate::model::library::name::{self, Role};
use crate::model::library::{Contents, Folder, Library, LibraryFile};
use crate::model::target::TargetId;

impl Entry {
    /// The entry as a catalog or code object outside a library, where it may have any name.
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
        let walked = inventory.entries.iter().filter(|entry| !entry.is_named);
        let found = walked.filter_map(|entry| {
            let (role, root) = name::place_in_library(&entry.path)?;
            if role.is_code() && file_name(root) != "library" {
                return None;
            }
            // One GPU's subfolder may have been named by itself.
            match self.roots.containing(root) {
                Some(_) => Some(root),
                None => entry.path.parent(),
            }
        });
        found.map(Path::to_owned).collect()
    }

    /// Whether `folder` has any file of a library.
    pub(in crate::input) fn holds_library(&self, folder: &Path) -> bool {
        (self.list_library(folder)).is_ok_and(|library| library.files().next().is_some())
    }

    /// The libraries at or under the roots, for a command that needs at least one.
    pub(crate) fn libraries(&self, inventory: &Inventory) -> Result<Vec<Library>, Failure> {
        let show = |path: &Path| self.roots.show(path);
        let folders = self.find_libraries(inventory);
        if folders.is_empty() {
            return Err(Failure::new(format!(
                "there is no built library in {}: expected a folder of `TensileLibrary*` files",
                list(self.roots.list.iter().map(|root| show(&root.path)), 3)
            )));
        }
        let listed = folders.iter().map(|path| {
            (self.list_library(path))
                .map_err(|error| Failure::new(format!("cannot read {}: {error}", show(path))))
        });
        listed.collect()
    }

    /// The files of the library at `root`, none of them read yet.
    pub(crate) fn list_library(&self, root: &Path) -> io::Result<Library> {
        self.list_part_of_library(root, &|_| true)
    }

    /// The same, with only the files and subfolders whose names `is_wanted` accepts.
    pub(in crate::input) fn list_part_of_library(
        &self,
        root: &Path,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> io::Result<Library> {
        let wanted_in = |folder: &Path| -> io::Result<BTreeSet<String>> {
            let mut names = self.names_in(folder)?;
            names.retain(|name| is_wanted(name));
            Ok(names)
        };
        let (names, mut subfolders) = (wanted_in(root)?, Vec::new());
        for name in &names {
            let path = root.join(name);
            if let Ok(target) = name.parse()
                && self
                    .roots
                    .resolve(&path)
                    .is_ok_and(|resolved| resolved.is_dir())
            {
                let names = wanted_in(&path)?;
                subfolders.push(self.list_folder(path, names, Some(target)));
            }
        }
        let mut library = Library {
            root: self.list_folder(root.to_owned(), names, None),
            subfolders,
        };
        library.root.has_generic_sibling = self.has_generic_sibling(&library);
        Ok(library)
    }

    /// Whether the library is all that a package for some GPUs holds of a product. Such a package
    /// has no host library. It is named for its GPUs, or is an artifact or wheel with no shared file.
    fn has_generic_sibling(&self, library: &Library) -> bool {
        let folder = &library.root.path;
        let Some(package) =
            (self.roots.containing(folder)).and_then(|it| self.roots.packages.lone(&it.path))
        else {
            return false;
        };
        let is_split = matches!(package.packaging, Packaging::Artifact | Packaging::Wheel)
            && library.files().all(|file| file.target.is_some());
        let mut above = folder
            .ancestors()
            .take_while(|it| it.starts_with(&package.root));
        let holds_host = |folder| {
            let names = self.names_in(folder).unwrap_or_default();
            names
                .iter()
                .any(|name| host_product(name.as_ref()).is_some())
        };
        (package.names_gpu || is_split) && !above.any(holds_host)
    }

    fn list_folder(
        &self,
        path: PathBuf,
        names: BTreeSet<String>,
        target: Option<TargetId>,
    ) -> Folder {
        let mut files = BTreeMap::new();
        for name in names {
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
        Folder {
            path,
            target,
            files,
            has_generic_sibling: false,
        }
    }
}
