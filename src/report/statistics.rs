//! The findings counted by rule: the table that ends the human report, and `--statistics`.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Format, outline, summary};
use crate::finding::{Finding, Outcome, Severity, list};

/// The findings of one rule at one severity.
struct Row<'a> {
    rule: &'static str,
    severity: Severity,
    findings: usize,
    files: usize,
    fixable: usize,
    /// The file of the last finding that was counted.
    last_path: Option<&'a str>,
}

/// Errors last, and of one severity the most frequent first. `findings` are sorted by path.
fn rows(findings: &[Finding]) -> Vec<Row<'_>> {
    let mut rows: Vec<Row<'_>> = Vec::new();
    for finding in findings {
        let (rule, severity) = (finding.rule.id, finding.severity);
        let known = (rows.iter()).position(|row| (row.severity, row.rule) == (severity, rule));
        let at = known.unwrap_or_else(|| {
            rows.push(Row {
                rule,
                severity,
                findings: 0,
                files: 0,
                fixable: 0,
                last_path: None,
            });
            rows.len() - 1
        });
        let (row, path) = (&mut rows[at], &*finding.location.path);
        row.findings += 1;
        row.files += usize::from(row.last_path.replace(path) != Some(path));
        row.fixable += usize::from(finding.fixable);
    }
    rows.sort_by_key(|row| (row.severity, Reverse(row.findings), row.rule));
    rows
}

/// Whether `--statistics` has this format.
pub(crate) fn can_write(format: Format) -> bool {
    matches!(format, Format::Human | Format::Concise | Format::Json)
}

/// The report of `--statistics`.
pub(crate) fn write(out: &mut dyn Write, outcome: &Outcome, format: Format) -> io::Result<()> {
    if format == Format::Json {
        let rows = rows(&outcome.findings).into_iter().map(|row| {
            json!({
                "rule": row.rule,
                "severity": row.severity,
                "count": row.findings,
                "files": row.files,
                "fixable": row.fixable,
            })
        });
        return writeln!(out, "{:#}", Value::from_iter(rows));
    }
    write_table(out, &outcome.findings)?;
    let mut gaps = Vec::from_iter(outcome.not_checked.iter().map(|entry| entry.id));
    gaps.dedup();
    if !gaps.is_empty() {
        let gaps = list(gaps, 5);
        writeln!(out, "Not checked: {gaps}; the full report says why.")?;
    }
    writeln!(out, "{}", summary::headline(&outcome.summary))
}

/// The table and an empty line, or nothing if there are no findings.
pub(super) fn write_table(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    let heading = ["Findings", "Rule", "Severity", "Files", "Fixable"];
    let mut lines = vec![heading.map(str::to_owned).to_vec()];
    for row in rows(findings) {
        lines.push(vec![
            row.findings.to_string(),
            row.rule.to_owned(),
            row.severity.name().to_owned(),
            row.files.to_string(),
            match row.fixable {
                0 => String::new(),
                fixable => fixable.to_string(),
            },
        ]);
    }
    outline::write_columns(out, &lines, &[true, false, false, true, true], "")?;
    writeln!(out)
}
