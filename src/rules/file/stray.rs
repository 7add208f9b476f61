//! Files that do not belong in a logic tree.

use std::path::Path;

use crate::finding::{Occurrence, Report, declare_rule};
use crate::model::layout;
use crate::model::logic::Summary;

declare_rule! {
    /// ## What it does
    /// Reports a file in a logic tree that the build passes over. That is a backup or a leftover of
    /// a merge, and logic under another extension than `.yaml`. Classic Tensile takes `.yml` too.
    ///
    /// ## Why it matters
    /// If it was meant to ship, its solutions are missing without a word.
    ///
    /// ## How to fix
    /// Rename it, or delete it.
    STRAY = "file/stray", Warning
}

declare_rule! {
    /// ## What it does
    /// Reports a logic file that has the same bytes as another which feeds the same table.
    ///
    /// ## Why it matters
    /// Every solution is built and listed twice, and later tuning will change only one of the two.
    ///
    /// ## How to fix
    /// Delete the copy.
    TWIN = "file/twin", Warning
}

/// Whether the name is one that an editor, `patch` or a merge leaves beside a YAML file.
pub(crate) fn is_leftover(name: &str) -> bool {
    name.contains(".yaml.") || name.ends_with(".yaml~")
}

pub(crate) fn stray(path: &Path) -> Occurrence {
    let message = format!(
        "the build takes only `*.yaml` from a logic tree, so it passes over `{}`",
        layout::file_name(path)
    );
    STRAY
        .in_file(path, message)
        .help("rename it if it is meant to ship, or else delete it")
}

/// Pairs files with the same bytes. In a large group each meets only the first, to keep the report
/// no larger than the group.
pub(crate) fn twins(group: &[&Summary], report: &mut Report) {
    const MOST_IN_ALL_PAIRS: usize = 8;
    for (position, one) in group.iter().enumerate().skip(1) {
        let partners = if group.len() > MOST_IN_ALL_PAIRS {
            1
        } else {
            position
        };
        for other in &group[..partners] {
            pair(one, other, report);
        }
    }
}

/// Tells the one whose name looks like a copy's, or else both.
fn pair(one: &Summary, other: &Summary, report: &mut Report) {
    let is_copy_of = |copy: &Summary, original: &Summary| {
        let stem = original.name().trim_end_matches(".yaml");
        copy.name() != original.name() && copy.name().contains(stem)
    };
    for (copy, original) in [(one, other), (other, one)] {
        if !is_copy_of(original, copy) {
            let occurrence = TWIN.in_file(
                &copy.path,
                format!("this is an identical twin of `{}`", original.name()),
            );
            report.add(
                occurrence
                    .subject(original.name())
                    .help("delete the copy")
                    .related(&original.path, None, "its twin"),
            );
        }
    }
}
