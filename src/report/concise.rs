//! One line for each finding, as editors and `grep` like it.

use std::io::{self, Write};

use super::printable::printable;
use super::{plain, summary};
use crate::finding::Outcome;

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for finding in &outcome.findings {
        let line = format!(
            "{}: {} {}: {}",
            finding.location,
            finding.severity.name(),
            finding.rule.id,
            plain::counted_message(finding)
        );
        writeln!(out, "{}", printable(&line))?;
    }
    summary::write_not_checked(out, outcome, str::to_owned)?;
    summary::write_closing(out, outcome)
}
