//! Finds the source of a custom kernel in a package.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memo::Memo;
use super::tables::PLACES;
use super::workspace::{Lookup, Workspace};
use crate::model::custom_kernel::CustomKernel;

/// By package and name.
pub(super) type CustomKernels = Memo<(PathBuf, String), Lookup<Arc<CustomKernel>>>;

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

    /// The package whose `CustomKernels` a logic file draws on, where it has no tables to be found by.
    pub(crate) fn kernel_package_above(&self, path: &Path) -> Option<PathBuf> {
        let top = path
            .ancestors()
            .position(|folder| folder.join(".git").exists())
            .unwrap_or(usize::MAX - 1);
        let above = path.ancestors().take(top + 1).skip(1);
        let mut packages = above.flat_map(|folder| {
            PLACES
                .iter()
                .map(move |place| folder.join(place).components().collect::<PathBuf>())
        });
        packages.find(|package| package.join("CustomKernels").is_dir())
    }

    /// The kernel that a solution names, read once however many do.
    pub(crate) fn custom_kernel(&self, package: &Path, name: &str) -> Lookup<Arc<CustomKernel>> {
        self.custom_kernels
            .get((package.to_owned(), name.to_owned()), || {
                self.custom_kernel_source(package, name).and_then(|path| {
                    match self.read_source(&path) {
                        Ok(source) => {
                            Lookup::Found(Arc::new(CustomKernel::parse(&path, &source.text)))
                        }
                        Err(error) => Lookup::Damaged(error.to_string()),
                    }
                })
            })
    }
}
