//! Every file under the roots, with its kind.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::kind::{self, Kind};
use super::roots::Root;
use super::workspace::Workspace;
use crate::formats::archive;
use crate::model::layout;

/// A file or a symbolic link. Links to folders are listed and not entered.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    pub(crate) kind: Kind,
    /// Of the link's target, for a link; 0 for what is not a readable file.
    pub(crate) size: u64,
    pub(crate) is_link: bool,
    /// Given on the command line, not found in a folder.
    pub(crate) is_named: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Inventory {
    /// Sorted by path.
    pub(crate) entries: Vec<Entry>,
    /// Folders that cannot be listed, and files that may be ours and cannot be opened.
    pub(crate) unreadable: Vec<(PathBuf, String)>,
    /// Links to folders outside the roots.
    pub(crate) unentered: Vec<PathBuf>,
    /// Files of a change that the working tree lacks, as a sparse checkout may.
    pub(crate) absent: Vec<PathBuf>,
}

impl Inventory {
    /// With `include_ignored`, git-ignored folders are entered too; build trees usually are such.
    pub(crate) fn take(workspace: &Workspace, include_ignored: bool) -> Self {
        Self::of(
            workspace,
            &workspace.roots.list,
            Vec::new(),
            include_ignored,
        )
    }

    /// What `roots` hold, and `files` as if a walk had found them.
    pub(crate) fn of(
        workspace: &Workspace,
        roots: &[Root],
        files: Vec<PathBuf>,
        include_ignored: bool,
    ) -> Self {
        let mut walk = Walk::default();
        walk.files.extend(files.into_iter().map(|path| Found {
            is_link: path.is_symlink(),
            path,
            is_named: false,
        }));
        for root in roots {
            if root.is_folder {
                walk.folder(
                    &root.path,
                    (!include_ignored && honours_ignores(root))
                        .then(Vec::new)
                        .as_mut(),
                );
            } else {
                walk.files.push(Found {
                    path: root.path.clone(),
                    is_link: root.path.is_symlink(),
                    is_named: true,
                });
            }
        }
        walk.files
            .par_sort_by(|a, b| a.path.cmp(&b.path).then(b.is_named.cmp(&a.is_named)));
        walk.files.dedup_by(|a, b| a.path == b.path);
        walk.files
            .retain(|found| workspace.staged.stand_in(&found.path) != Some(None));

        let mut inventory = Self {
            unreadable: walk.unreadable,
            ..Self::default()
        };
        let examined: Vec<_> = walk
            .files
            .into_par_iter()
            .map(|found| examine(workspace, found))
            .collect();
        for (entry, error) in examined {
            match error {
                Some(error) if error.kind() == io::ErrorKind::IsADirectory => {
                    let leaves = leaves_roots(workspace, &entry.path);
                    inventory
                        .unentered
                        .extend(leaves.then(|| entry.path.clone()));
                }
                Some(error) if may_be_ours(&entry, &error) => inventory
                    .unreadable
                    .push((entry.path.clone(), describe(&entry, &error))),
                _ => {}
            }
            inventory.entries.push(entry);
        }
        inventory
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.kind == kind)
    }

    /// The entries at any depth below `folder`.
    pub(crate) fn under(&self, folder: &Path) -> &[Entry] {
        let rest = &self.entries[self
            .entries
            .partition_point(|entry| entry.path.as_path() < folder)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(folder))]
    }
}

struct Found {
    path: PathBuf,
    is_link: bool,
    is_named: bool,
}

#[derive(Default)]
struct Walk {
    files: Vec<Found>,
    unreadable: Vec<(PathBuf, String)>,
}

impl Walk {
    /// Only folders are ever ignored: upstream tracks files that its own patterns match.
    fn folder(&mut self, folder: &Path, mut ignores: Option<&mut Vec<Gitignore>>) {
        let listing = match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Ok(listing) => listing,
            Err(error) => return self.unreadable.push((folder.to_owned(), error.to_string())),
        };
        let outer_count = ignores.as_ref().map_or(0, |ignores| ignores.len());
        if let Some(ignores) = &mut ignores
            && listing.iter().any(|child| {
                child.file_name() == ".gitignore"
                    && child.file_type().is_ok_and(|kind| kind.is_file())
            })
        {
            ignores.push(Gitignore::new(folder.join(".gitignore")).0);
        }
        for child in listing {
            let path = child.path();
            match child.file_type() {
                Ok(kind) if kind.is_dir() => {
                    let is_ignored = ignores
                        .as_ref()
                        .is_some_and(|ignores| is_ignored(ignores, &path));
                    if !is_ignored && !is_skipped(layout::file_name(&path)) {
                        self.folder(&path, ignores.as_deref_mut());
                    }
                }
                Ok(kind) => self.files.push(Found {
                    path,
                    is_link: kind.is_symlink(),
                    is_named: false,
                }),
                Err(error) => self.unreadable.push((path, error.to_string())),
            }
        }
        if let Some(ignores) = ignores {
            ignores.truncate(outer_count);
        }
    }
}

/// Upstream's `test_data` folders hold files that are broken on purpose.
pub(crate) fn is_skipped(folder_name: &str) -> bool {
    matches!(folder_name, ".git" | "test_data")
}

fn is_ignored(ignores: &[Gitignore], folder: &Path) -> bool {
    ignores
        .iter()
        .rev()
        .map(|ignore| ignore.matched(folder, true))
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

/// Ignore files count in a git checkout, but not where the root is a build tree that ignores itself.
fn honours_ignores(root: &Root) -> bool {
    let own = root.path.join(".gitignore");
    let ignores_itself = own.is_file()
        && fs::read_to_string(own).is_ok_and(|text| text.lines().any(|line| line == "*"));
    !root.is_temporary && !ignores_itself && super::git::top_of(&root.path).is_some()
}

fn examine(workspace: &Workspace, found: Found) -> (Entry, Option<io::Error>) {
    let Found {
        path,
        is_link,
        is_named,
    } = found;
    let examined = workspace
        .regular_file(&path)
        .and_then(|(_, size)| Ok((workspace.classify(&path, is_named)?, size)));
    let (kind, size) = examined
        .as_ref()
        .map_or((Kind::Other, 0), |&examined| examined);
    (
        Entry {
            path,
            kind,
            size,
            is_link,
            is_named,
        },
        examined.err(),
    )
}

fn leaves_roots(workspace: &Workspace, link: &Path) -> bool {
    let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    workspace.roots.resolve(link).is_ok_and(|target| {
        let target = real(&target);
        !workspace
            .roots
            .list
            .iter()
            .any(|root| root.is_folder && target.starts_with(real(&root.path)))
    })
}

fn may_be_ours(entry: &Entry, error: &io::Error) -> bool {
    let name = layout::file_name(&entry.path);
    let is_yaml = name.ends_with(".yaml") || name.ends_with(".yml");
    let is_kernel = name.ends_with(".s") && entry.path.iter().any(|part| part == "CustomKernels");
    let kind = kind::by_name(name);
    if error.kind() != io::ErrorKind::NotFound {
        entry.is_named || is_yaml || is_kernel || kind.is_some()
    } else if entry.is_named {
        is_yaml || is_kernel || kind.is_some() || archive::Format::from_name(name).is_some()
    } else {
        // A dangling link to a binary is for the rules that know what it was needed for.
        let is_in_our_tree =
            || layout::is_in_logic_tree(&entry.path) || layout::is_in_config_tree(&entry.path);
        is_kernel
            || matches!(kind, Some(Kind::Manifest | Kind::NinjaGraph))
            || (is_yaml && is_in_our_tree())
    }
}

fn describe(entry: &Entry, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound if entry.is_link => "it is a symbolic link to nothing".to_owned(),
        _ => error.to_string(),
    }
}
