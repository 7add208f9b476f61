//! Records for the summary which library was judged, and for which GPUs.

use std::collections::BTreeSet;

use super::Context;
use crate::finding::{JudgedLibrary, Report, list};
use crate::model::library::{Library, Resolution};
use crate::model::target::TargetId;

impl Context<'_> {
    /// Of `targets`, those count that have one of the `resolutions`.
    pub(crate) fn record_judged(
        &self,
        library: &Library,
        targets: &[TargetId],
        resolutions: &[Resolution<'_>],
        report: &mut Report,
    ) {
        let is_judged = |target: &&TargetId| {
            (resolutions.iter()).any(|it| it.gpu.processor == target.processor)
        };
        let judged = self.judged(library, report);
        (judged.targets).extend(targets.iter().filter(is_judged).map(TargetId::to_string));
        let untuned: BTreeSet<_> = (resolutions.iter().filter(|it| has_only_fallbacks(it)))
            .map(|resolution| &resolution.gpu.processor)
            .collect();
        if !untuned.is_empty() {
            let note = format!(
                "{} has only fallback kernels for {}, and none that is tuned.",
                judged.product.map_or(&*judged.path, |it| it.name()),
                list(untuned, usize::MAX)
            );
            report.note(note);
        }
    }

    /// The report's entry for a library, which starts with no targets.
    pub(super) fn judged<'r>(
        &self,
        library: &Library,
        report: &'r mut Report,
    ) -> &'r mut JudgedLibrary {
        let folder = &library.root.path;
        (report.libraries.entry(folder.clone())).or_insert_with(|| JudgedLibrary {
            path: self.workspace.roots.show(folder),
            product: library.product(),
            targets: BTreeSet::new(),
        })
    }
}

/// A master that is not lazy has no `fallback` shards, and holds the same source kernels itself.
fn has_only_fallbacks(resolution: &Resolution<'_>) -> bool {
    resolution.is_complete()
        && resolution.solution_count() > 0
        && resolution.catalogs.iter().all(|reached| {
            reached.file.name.contains("fallback")
                || reached.solutions.iter().all(|it| it.mapping.is_source)
        })
}
