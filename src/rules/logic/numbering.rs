//! `SolutionIndex` against a solution's position, which is what rows really refer to.

use rustc_hash::FxHashMap;

use super::File;
use crate::finding::{Occurrence, Report, Severity, declare_rule, plural};
use crate::model::logic::{Key, Solution};

const RENUMBER: &str = "number the solutions 0, 1, 2... in order, \
    and make each row name the position of the solution that it was tuned for";

declare_rule! {
    /// ## What it does
    /// Checks that no two solutions have the same `SolutionIndex`. It is an error if rows use that
    /// number, and a warning if none does.
    ///
    /// ## Why it matters
    /// Rows choose by position, not by `SolutionIndex`. After a bad merge, the rows that were meant
    /// for the second solution silently get the kernel at that position.
    ///
    /// ## How to fix
    /// Number the solutions in order, and correct the rows that were meant for the later one.
    DUPLICATE_SOLUTION_INDEX = "logic/duplicate-solution-index", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that each solution's `SolutionIndex`, if it has one, is its position in the list.
    ///
    /// ## Why it matters
    /// Rows choose by position. If they were written against the indices, they get other kernels.
    ///
    /// ## How to fix
    /// Number the solutions in order, and check which ones the rows were meant for.
    INDEX_OUT_OF_STEP = "logic/index-out-of-step", Warning
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let numbered = || {
        file.logic
            .solutions
            .iter()
            .filter_map(|solution| Some((solution.value(Key::SolutionIndex)?.integer()?, solution)))
    };
    if numbered().all(|(index, solution)| index == solution.position as i64) {
        return;
    }
    let mut first_with = FxHashMap::default();
    for (index, solution) in numbered() {
        let first = *first_with.entry(index).or_insert(solution);
        if first.position != solution.position {
            report.add(repeated(file, index, first, solution));
        } else if index != solution.position as i64 {
            let message =
                format!("{solution} has `SolutionIndex: {index}`, but rows choose by position");
            report.add(
                file.at(
                    &INDEX_OUT_OF_STEP,
                    solution.span_of(Key::SolutionIndex),
                    message,
                )
                .subject(solution.subject())
                .cause("SolutionIndex")
                .help(RENUMBER),
            );
        }
    }
}

fn repeated(
    file: &File<'_>,
    index: i64,
    first: &Solution<'_>,
    second: &Solution<'_>,
) -> Occurrence {
    let uses = usize::try_from(index)
        .ok()
        .and_then(|position| file.row_counts.get(position))
        .copied()
        .unwrap_or(0);
    let mut message = format!(
        "`SolutionIndex: {index}` is repeated: the solutions at positions {} and {} both have it",
        first.position, second.position
    );
    if uses > 0 {
        message += &format!(
            "; {} with that number will get position {index}, whichever was meant: {}",
            plural(uses, "row"),
            file.sizes_of(index as usize)
        );
    }
    file.at(
        &DUPLICATE_SOLUTION_INDEX,
        second.span_of(Key::SolutionIndex),
        message,
    )
    .severity(if uses > 0 {
        Severity::Error
    } else {
        Severity::Warning
    })
    .subject(second.subject())
    .cause("SolutionIndex")
    .help(RENUMBER)
    .related(
        file.path,
        first.span_of(Key::SolutionIndex),
        "first used here",
    )
}
