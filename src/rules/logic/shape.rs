//! Parts of a logic file that are missing or of the wrong kind.

use std::path::Path;

use super::File;
use crate::finding::{Occurrence, Report, Severity, declare_rule};
use crate::model::logic::ShapeError;

declare_rule! {
    /// ## What it does
    /// Checks that a logic file has each of its parts, in the right place and of the right kind.
    /// The parts are the version, schedule, architecture, problem type, solutions, index order, size
    /// rows and, in TensileLite, the library type.
    ///
    /// ## Why it matters
    /// The build stops on the file, usually with a Python traceback that does not name it. It is a
    /// warning where the 2024 TensileLite never looks: the schedule, a row's leading dimensions, and
    /// the speed in a `GridBased` table.
    ///
    /// ## How to fix
    /// Compare the file with a working one. In the list form a missing item shifts all after it.
    SHAPE = "logic/shape", Error, stops_others
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    for flaw in &file.logic.flaws {
        report.add(flawed(file.path, flaw));
    }
}

pub(crate) fn flawed(path: &Path, flaw: &ShapeError) -> Occurrence {
    Occurrence {
        span: flaw.span,
        severity: Severity::error_unless(flaw.is_unread),
        ..SHAPE.in_file(path, &flaw.message)
    }
    .subject(flaw.part)
    .cause(flaw.part)
    .help("compare the file with a working logic file, or generate it again")
}
