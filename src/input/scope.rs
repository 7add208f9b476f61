//! Which files a run reports on. All others stay readable as context.

use std::path::Path;

use super::roots::Roots;

#[derive(Debug, Default)]
pub(crate) struct Scope {}

impl Scope {
    /// Whether occurrences that `path` owns belong in this run's report.
    pub(crate) fn owns(&self, roots: &Roots, path: &Path) -> bool {
        roots.containing(path).is_some()
    }

    /// Whether the run was narrowed to some files, so that finding none of ours is no failure.
    pub(crate) fn is_narrowed(&self, roots: &Roots) -> bool {
        roots.list.iter().all(|root| !root.is_folder)
    }
}
