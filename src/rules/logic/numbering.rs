//! `SolutionIndex` against a solution's position, which is what rows really refer to.

use rustc_hash::FxHashMap;

use super::File;
use crate::finding::{Occurrence, Rearrangement, Report, Severity, declare_rule, plural};
use crate::model::logic::{Key, Meaning, Renumbering, Solution};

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
    /// Number the solutions in order, and correct the rows that were meant for the later one. `--fix`
    /// does so where the file shows what the rows mean.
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
    /// Number the solutions in order, and check which ones the rows were meant for. `--fix` does so
    /// where the file shows that: rows that all name a `SolutionIndex` follow their solutions.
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
            report.add(with_fix(file, repeated(file, index, first, solution)));
        } else if index != solution.position as i64 {
            let message =
                format!("{solution} has `SolutionIndex: {index}`, but rows choose by position");
            report.add(with_fix(
                file,
                file.at(
                    &INDEX_OUT_OF_STEP,
                    solution.span_of(Key::SolutionIndex),
                    message,
                )
                .subject(solution.subject())
                .cause("SolutionIndex")
                .help(RENUMBER),
            ));
        }
    }
}

/// Gives an occurrence the renumbering of its file, if the file shows what its rows mean.
pub(super) fn with_fix(file: &File<'_>, occurrence: Occurrence) -> Occurrence {
    let Some(meaning) = *file
        .meaning
        .get_or_init(|| Some(Renumbering::of(file.logic)?.meaning))
    else {
        return occurrence;
    };
    let (is_unsafe, how) = match meaning {
        Meaning::Positions => (false, "`--fix` leaves the rows as they are"),
        Meaning::Indices => (
            false,
            "`--fix` lets each row follow the `SolutionIndex` that it names",
        ),
        Meaning::DoubtfulIndices => (
            true,
            "`--fix --unsafe-fixes` lets each row follow the `SolutionIndex` that it names",
        ),
        Meaning::Appended => (
            true,
            "`--fix --unsafe-fixes` gives the last rows to the last solutions",
        ),
    };
    let help = format!("{}; {how}", occurrence.help.as_deref().unwrap_or(RENUMBER));
    occurrence
        .help(help)
        .fix_by(Rearrangement::Renumber, is_unsafe)
}

/// Gives an unused solution's occurrence its deletion, in a file that [`may_prune`] allows.
pub(super) fn with_removal(
    file: &File<'_>,
    solution: &Solution<'_>,
    occurrence: Occurrence,
) -> Occurrence {
    // An anchor in it may have users.
    if file.source.text[solution.fields.span.range()].contains(&b'&') {
        return occurrence;
    }
    let help = occurrence.help.as_deref().unwrap_or_default();
    let help = format!("{help}; `--fix --unsafe-fixes` deletes it");
    (occurrence.help(help)).fix_by(Rearrangement::Remove(solution.position), true)
}

/// Whether the solutions that no row leads to are surely unused. While numbers are wrong, they are
/// likely the ones that some rows were meant for.
pub(super) fn may_prune(file: &File<'_>) -> bool {
    let is_in_step = |it: &Solution<'_>| it.index().is_none_or(|index| index == it.position as i64);
    file.logic.solutions.iter().all(is_in_step)
        && file.row_counts.iter().sum::<usize>() == file.logic.table.rows().len()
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
