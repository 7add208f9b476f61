//! Files that git tracks and a sparse checkout leaves out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Repository, fields, git_folder, top_of};
use crate::input::workspace::Workspace;

impl Workspace {
    /// The tracked files that are `path` or lie under it, and that a sparse checkout lacks.
    pub(crate) fn left_out(&self, path: &Path) -> Vec<PathBuf> {
        let Some(top) = top_of(path) else {
            return Vec::new();
        };
        let all = self.left_out.get(top.to_owned(), || list(top));
        let rest = &all[all.partition_point(|file| file.as_path() < path)..];
        let under = rest.iter().take_while(|file| file.starts_with(path));
        under.cloned().collect()
    }
}

/// Sorted. Git is started only in a checkout that has patterns.
fn list(top: &Path) -> Arc<[PathBuf]> {
    let skipped = || {
        let repository = Repository::open(top).ok()?;
        let listing = repository.output(["ls-files", "-z", "-t"]).ok()?;
        let names = fields(&listing).filter_map(|record| record.strip_prefix(b"S "));
        Some(names.map(|name| repository.path(name)).collect())
    };
    let is_sparse = git_folder(top).join("info/sparse-checkout").exists();
    let mut files: Vec<_> = is_sparse.then(skipped).flatten().unwrap_or_default();
    files.sort();
    files.into()
}
