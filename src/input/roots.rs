//! The paths that the user named, how files under them are shown, and where their links lead.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::unpacked::Packages;
use crate::failure::Failure;
use crate::paths::{absolute, current_folder, in_stored_case, is_plainly_under};

/// The most symbolic links that are followed in one path, as in Linux.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub(crate) path: PathBuf,
    /// What stands for `path` in reports.
    pub(crate) shown: PathBuf,
    pub(crate) is_folder: bool,
    /// Whether tl-lint unpacked or copied it. No link may lead out of such a root.
    pub(crate) is_temporary: bool,
}

impl Root {
    /// A folder to walk that the user did not name.
    pub(crate) fn folder(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            shown: path.to_owned(),
            is_folder: true,
            is_temporary: false,
        }
    }

    /// The root itself, or the folder that it lies in if it is a file.
    pub(crate) fn nearest_folder(&self) -> &Path {
        match self.path.parent() {
            Some(parent) if !self.is_folder => parent,
            _ => &self.path,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Roots {
    pub(crate) list: Vec<Root>,
    pub(crate) packages: Packages,
    current_folder: PathBuf,
}

impl Roots {
    pub(crate) fn named(paths: &[PathBuf]) -> Result<Self, Failure> {
        let current_folder = current_folder()?;
        let mut list = Vec::new();
        for typed in paths {
            fs::symlink_metadata(typed).map_err(|error| {
                Failure::new(format!("cannot read {}: {error}", typed.display()))
            })?;
            let shown = typed
                .components()
                .filter(|part| *part != Component::CurDir)
                .collect();
            list.push(Root {
                path: in_stored_case(absolute(&current_folder, typed)),
                shown,
                is_folder: typed.is_dir(),
                is_temporary: false,
            });
        }
        list.sort_by(|a, b| (&a.path, &a.shown).cmp(&(&b.path, &b.shown)));
        list.dedup_by(|a, b| a.path == b.path);
        Ok(Self {
            list,
            packages: Packages::default(),
            current_folder,
        })
    }

    /// The innermost root that `path` is or lies under.
    pub(crate) fn containing(&self, path: &Path) -> Option<&Root> {
        if let [only] = &self.list[..]
            && is_plainly_under(path, &only.path)
        {
            return Some(only);
        }
        // pre-commit names thousands of files, so look up each ancestor and do not scan.
        path.ancestors().find_map(|ancestor| {
            self.list
                .binary_search_by(|root| root.path.as_path().cmp(ancestor))
                .ok()
                .map(|index| &self.list[index])
        })
    }

    /// Whether `path` lies in something that we unpacked or copied.
    pub(crate) fn is_temporary(&self, path: &Path) -> bool {
        self.containing(path).is_some_and(|root| root.is_temporary)
    }

    /// Adds a root, and keeps the list sorted for [`Self::containing`].
    pub(crate) fn insert(&mut self, root: Root) {
        let position = self.list.partition_point(|other| other.path < root.path);
        self.list.insert(position, root);
    }

    /// `path` as reports show it: in the terms of its root, else relative to the current folder.
    pub(crate) fn show(&self, path: &Path) -> String {
        let shown: PathBuf = match self.containing(path) {
            _ if let Some(origin) = self.packages.origin(path) => origin,
            Some(root) => root
                .shown
                .iter()
                .chain(path.iter().skip(root.path.iter().count()))
                .collect(),
            None => path
                .strip_prefix(&self.current_folder)
                .unwrap_or(path)
                .to_owned(),
        };
        match shown.to_string_lossy() {
            text if text.is_empty() => ".".to_owned(),
            text if cfg!(windows) => text.replace('\\', "/"),
            text => text.into_owned(),
        }
    }

    /// Follows the links in `path` as they will lead once its root is installed: an absolute link
    /// is looked for inside the root first.
    pub(crate) fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let Some(root) = self.containing(path).filter(|root| root.is_folder) else {
            return fs::metadata(path).map(|_| path.to_owned());
        };
        let inside = path.strip_prefix(&root.path).unwrap_or(path);
        match resolve_inside(&root.path, inside) {
            // A folder of links into a package store is a working library.
            Err(_) if !root.is_temporary && path.exists() => Ok(path.to_owned()),
            resolved => resolved,
        }
    }
}

/// Follows the links in `relative` as if `root` were `/`.
pub(crate) fn resolve_inside(root: &Path, relative: &Path) -> io::Result<PathBuf> {
    let mut resolved = root.to_owned();
    let mut rest = relative.to_owned();
    let mut links = 0;
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else {
            return Ok(resolved);
        };
        let mut after = parts.as_path().to_owned();
        match part {
            Component::CurDir => {}
            Component::Prefix(_) | Component::RootDir => root.clone_into(&mut resolved),
            Component::ParentDir if resolved == root => {
                return Err(io::Error::new(
                    io::ErrorKind::NotFound,
                    "a link leads out of the tree",
                ));
            }
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                resolved.push(name);
                if fs::symlink_metadata(&resolved)?.is_symlink() {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(io::Error::other("its symbolic links form a loop"));
                    }
                    after = fs::read_link(&resolved)?
                        .components()
                        .chain(after.components())
                        .collect();
                    resolved.pop();
                }
            }
        }
        rest = after;
    }
}
