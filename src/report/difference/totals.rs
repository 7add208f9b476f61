//! The counts that close a comparison.

use serde::Serialize;

use crate::finding::plural;
use crate::model::difference::{Difference, Fate, FileChange};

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
    targets_gained: usize,
    targets_lost: usize,
    targets_changed: usize,
    problem_types_gained: usize,
    problem_types_lost: usize,
    unreadable: usize,
}

impl Totals {
    pub(super) fn of(difference: &Difference) -> Self {
        let mut totals = Self {
            files: difference.files.len(),
            unreadable: difference.unreadable.len(),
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
        for target in &difference.targets {
            match target.status {
                Fate::Added => totals.targets_gained += 1,
                Fate::Removed => totals.targets_lost += 1,
                Fate::Changed => {
                    totals.targets_changed += 1;
                    totals.problem_types_gained += target.problem_types_gained.len();
                    totals.problem_types_lost += target.problem_types_lost.len();
                }
            }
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
            (self.targets_gained, "target", "gained"),
            (self.targets_lost, "target", "lost"),
            (self.targets_changed, "target", "changed"),
            (self.problem_types_gained, "problem type", "gained"),
            (self.problem_types_lost, "problem type", "lost"),
            (self.unreadable, "file", "not compared"),
        ];
        let told = parts.into_iter().filter(|&(count, ..)| count > 0);
        match Vec::from_iter(
            told.map(|(count, noun, verb)| format!("{} {verb}", plural(count, noun))),
        ) {
            told if told.is_empty() => "No changes.".to_owned(),
            told => told.join(", ") + ".",
        }
    }
}
