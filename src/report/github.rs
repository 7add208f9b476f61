//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use super::printable::printable;
use super::{plain, summary};
use crate::finding::Outcome;

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for finding in &outcome.findings {
        let location = &finding.location;
        let command = finding.severity.name();
        write!(out, "::{command} file={}", property(location.for_hosts()))?;
        if let Some(excerpt) = &location.excerpt {
            write!(out, ",line={},col={}", excerpt.line, excerpt.column)?;
        }
        // The log shows only the message, so it repeats the place.
        let lines = plain::details(finding).map(|line| data(&line));
        let message = lines.collect::<Vec<_>>().join("%0A");
        writeln!(out, ",title={}::{message}", property(finding.rule.id))?;
    }
    for entry in &outcome.not_checked {
        let message = format!("[{}] {}: {}", entry.id, entry.what, entry.why);
        writeln!(out, "::notice title=Not checked::{}", data(&message))?;
    }
    summary::write_closing(out, outcome)
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
