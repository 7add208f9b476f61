//! Finds the config file of each input: the nearest one above it, however the input was reached.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inventory::Inventory;
use super::roots::Root;
use super::scope::Scope;
use super::workspace::Workspace;
use crate::failure::Failure;
use crate::finding::Rule;
use crate::settings::{CONFIG_NAME, ConfigFile};

/// A config, and the `borders` of its [`super::scope::Territory`].
type Governor = (ConfigFile, Vec<(PathBuf, bool)>);

/// Where the search for a root's config starts. A package goes by the place of its file: nothing
/// inside it may steer the gate that judges it.
pub(crate) fn home(root: &Root) -> PathBuf {
    if root.is_temporary {
        std::path::absolute(&root.shown).unwrap_or_default()
    } else {
        root.path.clone()
    }
}

/// Every config that governs a part of the run, and an empty one if a part has none.
pub(crate) fn governing(
    workspace: &Workspace,
    inventory: &Inventory,
    scope: &Scope,
    rules: &[&'static Rule],
) -> Result<Vec<Governor>, Failure> {
    let roots = &workspace.roots;
    let mut borders: BTreeMap<PathBuf, Option<PathBuf>> = BTreeMap::new();
    let mut configs: BTreeMap<Option<PathBuf>, ConfigFile> = BTreeMap::new();
    let mut searched = BTreeSet::new();
    for root in &roots.list {
        let home = home(root);
        let folder = if root.is_folder {
            Some(&*home)
        } else {
            home.parent()
        };
        let Some(folder) =
            folder.filter(|it| root.is_temporary || searched.insert(it.to_path_buf()))
        else {
            continue;
        };
        let found = ConfigFile::find(folder);
        let border = match &found {
            _ if root.is_temporary => Some(&*root.path),
            found => found.as_deref().and_then(Path::parent),
        };
        borders.extend(border.map(|border| (border.to_owned(), found.clone())));
        if let Entry::Vacant(place) = configs.entry(found) {
            let read = place
                .key()
                .as_ref()
                .map(|path| ConfigFile::read(path, rules));
            place.insert(read.transpose()?.unwrap_or_default());
        }
    }

    let changed = scope.change.iter().flat_map(|change| change.files.keys());
    let files = (inventory.entries.iter().map(|entry| &entry.path))
        .chain(changed.filter(|path| scope.is_direct(roots, path)))
        .filter(|path| !roots.containing(path).is_some_and(|root| root.is_temporary));
    let parents: BTreeSet<_> = files.filter_map(|path| path.parent()).collect();
    let folders: BTreeSet<_> = parents.into_iter().flat_map(Path::ancestors).collect();
    // Outer folders come first, and what they exclude is not looked into.
    for folder in folders {
        let is_excluded = |config: &ConfigFile| {
            let inside = config.folder().and_then(|it| folder.strip_prefix(it).ok());
            inside.is_some_and(|inside| config.exclude.matches(inside))
        };
        let path = folder.join(CONFIG_NAME);
        let is_new = !borders.contains_key(folder)
            && (scope.is_whole(roots, folder) || roots.containing(folder).is_some());
        if is_new && path.exists() && !configs.values().any(is_excluded) {
            configs.insert(Some(path.clone()), ConfigFile::read(&path, rules)?);
            borders.insert(folder.to_owned(), Some(path));
        }
    }

    if configs.is_empty() {
        configs.insert(None, ConfigFile::default());
    }
    let with_borders = |(path, config): (Option<PathBuf>, ConfigFile)| {
        let borders = borders.iter().filter(|(_, other)| other.is_some());
        let borders = borders.map(|(folder, other)| (folder.clone(), *other == path));
        (config, borders.collect())
    };
    Ok(configs.into_iter().map(with_borders).collect())
}
