//! Finds the source of a custom kernel in a package.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memo::Memo;
use super::workspace::{Lookup, Workspace};

/// By package, the sources in the subfolders of its `CustomKernels`, by kernel name.
pub(super) type NestedKernels = Memo<PathBuf, Arc<BTreeMap<String, PathBuf>>>;

impl Workspace {
    /// `CustomKernels/<name>.s`, or else the first of that name in a subfolder.
    pub(crate) fn custom_kernel_source(&self, package: &Path, name: &str) -> Lookup<PathBuf> {
        let folder = package.join("CustomKernels");
        let direct = self.locate(&folder.join(format!("{name}.s")));
        if direct != Lookup::Missing {
            return direct;
        }
        let nested = self.nested_kernels.get(package.to_owned(), || {
            let walk = ignore::WalkBuilder::new(&folder)
                .standard_filters(false)
                .sort_by_file_name(Ord::cmp)
                .build();
            let mut sources = BTreeMap::new();
            for path in walk.flatten().map(ignore::DirEntry::into_path).chain(
                self.left_out(&folder)
                    .into_iter()
                    .map(|path| path.to_owned()),
            ) {
                if let Some(name) = path
                    .file_name()
                    .and_then(|name| name.to_str()?.strip_suffix(".s"))
                {
                    sources.entry(name.to_owned()).or_insert(path.clone());
                }
            }
            Arc::new(sources)
        });
        nested
            .get(name)
            .map_or(Lookup::Missing, |path| self.locate(path))
    }
}
