//! The counts that close a comparison.

use serde::Serialize;

use super::built;
use crate::finding::plural;
use crate::model::difference::{Difference, FileChange};

#[derive(Default, Serialize)]
pub(super) struct Totals {
    files: usize,
    solutions_added: usize,
    solutions_removed: usize,
    solutions_changed: usize,
    sizes_added: usize,
    sizes_dropped: usize,
    sizes_rerouted: usize,
    sizes_slower: usize,
    #[serde(flatten)]
    built: built::Totals,
    unreadable: usize,
}

impl Totals {
    pub(super) fn of(difference: &Difference) -> Self {
        let mut totals = Self {
            files: difference.files.len(),
            unreadable: difference.unreadable.len(),
            built: built::Totals::of(&difference.built),
            ..Self::default()
        };
        for FileChange { changes, .. } in &difference.files {
            totals.solutions_added += changes.solutions.added.len();
            totals.solutions_removed += changes.solutions.removed.len();
            totals.solutions_changed += changes.solutions.changed.len();
            totals.sizes_added += changes.sizes.added.len();
            totals.sizes_dropped += changes.sizes.dropped.len();
            totals.sizes_rerouted += changes.sizes.rerouted.len();
            totals.sizes_slower += changes.sizes.slower.len();
        }
        totals
    }

    pub(super) fn sentence(&self) -> String {
        let parts = [
            (self.files, "logic file", "changed"),
            (self.solutions_added, "solution", "added"),
            (self.solutions_removed, "solution", "removed"),
            (self.solutions_changed, "solution", "changed"),
            (self.sizes_added, "size", "added"),
            (self.sizes_dropped, "size", "dropped"),
            (self.sizes_rerouted, "size", "sent to another kernel"),
            (self.sizes_slower, "speed", "fell"),
        ];
        let unreadable = (self.unreadable, "file", "not compared");
        let parts = parts
            .into_iter()
            .chain(self.built.parts())
            .chain([unreadable]);
        let told = parts.filter(|&(count, ..)| count > 0);
        match Vec::from_iter(
            told.map(|(count, noun, verb)| format!("{} {verb}", plural(count, noun))),
        ) {
            told if told.is_empty() => "No changes.".to_owned(),
            told => told.join(", ") + ".",
        }
    }
}
