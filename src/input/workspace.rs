//! The files of a run, together with the look-ups that remember their answers.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkout::{Checkout, Checkouts};
use super::custom_kernel::{CustomKernels, PackageKernels};
use super::files::Files;
use super::layouts::Layouts;
use super::roots::Roots;
use super::tables::TableChoice;
use crate::failure::Failure;
use crate::model::dialect::Dialect;
use crate::settings::Settings;

/// What checks and commands ask about files. It also has the fields and methods of [`Files`].
#[derive(Default)]
pub(crate) struct Workspace {
    files: Files,
    checkouts: Checkouts,
    custom_kernels: CustomKernels,
    /// Remembers the kernels that it has read, since GPUs of one family share most of theirs.
    pub(crate) analyser: amdgpu::Analyser,
}

impl Workspace {
    pub(crate) fn new(roots: Roots) -> Self {
        Self {
            files: Files {
                roots,
                ..Files::default()
            },
            ..Self::default()
        }
    }

    /// The table of upstream's layouts.
    pub(crate) fn layouts(&self) -> &Layouts {
        &self.checkouts.layouts
    }

    /// The checkout that a file or folder belongs to, whatever `--tensile` says.
    pub(crate) fn checkout_of(&self, path: &Path) -> Option<Arc<Checkout>> {
        self.checkouts.of(&self.files, path)
    }

    /// The checkout that `--tensile` names, or else the one that a file or folder belongs to.
    pub(crate) fn checkout_for(&self, settings: &Settings, path: &Path) -> Option<Arc<Checkout>> {
        match &settings.tensile {
            Some(folder) => self.checkouts.named(&self.files, folder, path),
            None => self.checkout_of(path),
        }
    }

    /// The checkouts of the generators in `folder`, if that is the monorepo. TensileLite comes first.
    pub(crate) fn checkouts_in_monorepo(&self, folder: &Path) -> Vec<Arc<Checkout>> {
        let projects = self.layouts().generator_projects().into_iter().rev();
        let projects = projects.map(|project| folder.join(project));
        (projects.filter_map(|it| self.checkouts.named(&self.files, &it, &it))).collect()
    }

    /// The root of the project that holds a checkout's package.
    pub(super) fn project_of<'c>(&self, checkout: &'c Checkout) -> &'c Path {
        self.checkouts.project_of(&self.files, checkout)
    }

    /// Fails if `--tensile` names a folder that holds no tables.
    pub(crate) fn require_tables(&self, settings: &Settings) -> Result<(), Failure> {
        match &settings.tensile {
            Some(folder) if !self.checkouts.exist_in(&self.files, folder) => {
                Err(Failure::new(format!(
                    "--tensile {}: it holds neither a Common.py nor a Common/GlobalParameters.py with globalParameters",
                    self.roots.show(folder)
                )))
            }
            _ => Ok(()),
        }
    }

    /// The tables for a file whose form allows only the `fitting` dialects.
    pub(crate) fn tables_for(
        &self,
        settings: &Settings,
        path: &Path,
        fitting: &[Dialect],
    ) -> TableChoice {
        TableChoice::of_same_generator(self.checkout_for(settings, path), settings.dialect, fitting)
    }

    /// The nearest package above `file` that has custom kernels, for a file that has no checkout.
    pub(crate) fn kernel_package_above(&self, file: &Path) -> Option<PathBuf> {
        self.checkouts.kernel_package_of(&self.files, file)
    }

    /// The custom kernels of a package. The error says why a file has no package.
    pub(crate) fn kernels_in(&self, package: Result<PathBuf, &'static str>) -> PackageKernels<'_> {
        PackageKernels {
            files: &self.files,
            layouts: self.layouts(),
            kernels: &self.custom_kernels,
            package,
        }
    }
}

impl Deref for Workspace {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl DerefMut for Workspace {
    fn deref_mut(&mut self) -> &mut Files {
        &mut self.files
    }
}
