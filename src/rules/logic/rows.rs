//! The size table against the solution list.

use super::{File, numbering};
use crate::finding::{Report, Severity, declare_rule, list, plural};
use crate::formats::span::Span;
use crate::formats::yaml::interned::Row;
use crate::model::logic::{Lookup, RowPlaces};

declare_rule! {
    /// ## What it does
    /// Checks that every row of the size table, and every decision tree, names a position in the
    /// file's solution list.
    ///
    /// ## Why it matters
    /// Too large a number stops the build. A negative one counts from the end without a word. In
    /// TensileLite that is a warning, unless it leaves another solution without a row.
    ///
    /// ## How to fix
    /// Point the row at the solution that it was tuned for, or delete it. A solution that no row
    /// uses is often the one.
    ROW_OUT_OF_RANGE = "logic/row-out-of-range", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that some row leads to each solution, in the library types that have rows.
    ///
    /// ## Why it matters
    /// The kernel is built and shipped but never chosen. Its row may point elsewhere by mistake.
    ///
    /// ## How to fix
    /// Give the solution its row, or delete it and number the rest again. `--fix --unsafe-fixes`
    /// deletes it, once the file's numbering is right.
    UNUSED_SOLUTION = "logic/unused-solution", Warning
}

declare_rule! {
    /// ## What it does
    /// Checks that a file has solutions and, in the library types that have rows, at least one row.
    ///
    /// ## Why it matters
    /// No problem is ever answered from this file. Null in place of the rows stops the build, and
    /// is an error.
    ///
    /// ## How to fix
    /// Restore the rows, or delete the file.
    EMPTY_TABLE = "logic/empty-table", Warning
}

declare_rule! {
    /// ## What it does
    /// Reports rows whose speed is zero or infinite. Many working files record no speeds.
    ///
    /// ## Why it matters
    /// Where two rows have one key, the speed decides between them, as it does when logic is merged.
    ///
    /// ## How to fix
    /// Benchmark the size again.
    UNMEASURED_SPEED = "logic/unmeasured-speed", Warning, off
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let (logic, rows) = (file.logic, file.logic.table.rows());
    if file.row_counts.iter().sum::<usize>() < rows.len() || !logic.table.tree_choices.is_empty() {
        check_range(file, report);
    }

    if logic.table.is_unknown_type && logic.flaws.is_empty() {
        let why = format!(
            "the library type `{}` is not known",
            logic.header.library_type.value
        );
        report.skip(
            &ROW_OUT_OF_RANGE,
            file.path,
            "how solutions are chosen",
            why,
        );
    }
    check_use(file, report);
    check_speeds(file, report);
}

fn check_use(file: &File<'_>, report: &mut Report) {
    let (logic, rows) = (file.logic, file.logic.table.rows());
    let has_rows = logic.table.lookup != Lookup::NoRows;
    if logic.solutions.is_empty() {
        report.add(
            file.at(
                &EMPTY_TABLE,
                logic.solutions_span,
                "the file has no solutions",
            )
            .help("restore them, or delete the file"),
        );
    } else if has_rows && rows.is_empty() && logic.flaws.is_empty() {
        let message = format!(
            "the size table is empty, so nothing leads to the file's {}",
            plural(logic.solutions.len(), "solution")
        );
        report.add(
            file.at(&EMPTY_TABLE, logic.table.span, message)
                .severity(Severity::error_unless(!logic.table.is_null))
                .help("restore the rows, or delete the file"),
        );
    } else if has_rows && logic.flaws.is_empty() {
        let may_prune = file.row_counts.contains(&0) && numbering::may_prune(file);
        for solution in logic
            .solutions
            .iter()
            .filter(|solution| file.row_counts[solution.position] == 0)
        {
            let occurrence = file.at(
                &UNUSED_SOLUTION,
                solution.fields.span,
                format!("no row leads to {solution}"),
            );
            let occurrence = occurrence
                    .subject(solution.subject())
                    .cause("unused")
                    .help("give it its row, or delete it and lower the number of each later solution, in its rows too");
            report.add(match may_prune {
                true => numbering::with_removal(file, solution, occurrence),
                false => occurrence,
            });
        }
    }
}

fn check_speeds(file: &File<'_>, report: &mut Report) {
    let rows = file.logic.table.rows();
    if file.selection.has(&UNMEASURED_SPEED) {
        let mut unmeasured = rows
            .iter()
            .filter(|row| row.score == 0.0 || row.score.is_infinite());
        if let Some(row) = unmeasured.next() {
            let message = format!("the size {} has the speed {}", row.numbers, row.score);
            report.add(
                file.at(&UNMEASURED_SPEED, speed_span(file, row), message)
                    .times(1 + unmeasured.count())
                    .help("benchmark it again"),
            );
        }
    }
}

/// The speed of a row, or else the row.
pub(super) fn speed_span(file: &File<'_>, row: Row<'_>) -> Span {
    RowPlaces::of(&file.source.text, row, row.span).map_or(row.span, |places| places.speed)
}

fn check_range(file: &File<'_>, report: &mut Report) {
    let (logic, count) = (file.logic, file.logic.solutions.len());
    let valid = if count == 0 {
        "the file has none".to_owned()
    } else {
        format!(
            "the file has {}, at positions 0 to {}",
            plural(count, "solution"),
            count - 1
        )
    };
    let unused: Vec<_> = (0..count)
        .filter(|&position| file.row_counts[position] == 0 && logic.table.lookup != Lookup::NoRows)
        .collect();
    let hint = if unused.is_empty() {
        String::new()
    } else {
        format!("; no row uses solution {}", list(&unused, 5))
    };

    let by_rows = logic
        .table
        .rows()
        .iter()
        .map(|row| (i64::from(row.index), row.span, Some(row.numbers)));
    let by_trees = logic
        .table
        .tree_choices
        .iter()
        .map(|&(position, span)| (position, span, None));
    for (position, span, size) in by_rows
        .chain(by_trees)
        .filter(|&(position, ..)| !(0..count as i64).contains(&position))
    {
        let (who, subject) = size
            .map_or(("a decision tree".to_owned(), "tree".to_owned()), |size| {
                (format!("the row for {size}"), size.to_string())
            });
        let from_end = usize::try_from(count as i64 + position.min(0)).ok();
        let is_plausible = logic.dialect.name.is_lite()
            && size.is_some()
            && from_end.is_some_and(|it| it < count && unused.iter().all(|&other| other == it));
        let occurrence = file
            .at(
                &ROW_OUT_OF_RANGE,
                span,
                format!("{who} names solution {position}, but {valid}"),
            )
            .severity(Severity::error_unless(is_plausible))
            .subject(subject)
            .cause(format!("solution {position}"));
        report.add(numbering::with_fix(
            file,
            occurrence
                .help(format!(
                    "point it at the solution that it was tuned for, or delete it{hint}"
                ))
                .related(file.path, logic.solutions_span, "the solutions start here"),
        ));
    }
}
