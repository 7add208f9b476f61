//! The report for people, drawn by miette.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::printable::printable;
use super::{brevity, plain, statistics, summary};
use crate::finding::{Excerpt, Finding, Location, Outcome, Severity, list, plural};

/// Past this many findings, the reader is better served by a few of each rule and the table.
const SHOWN_IN_ALL: usize = 100;
const SHOWN_ERRORS_OF_A_RULE: usize = 10;
const SHOWN_WARNINGS_OF_A_RULE: usize = 3;
const SHOWN_RELATED: usize = 8;

/// A terminal shows the end of a report, so what matters most comes last.
pub(super) fn write(out: &mut dyn Write, outcome: &Outcome, colour: bool) -> io::Result<()> {
    let theme = if colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_wrap_lines(false)
        .with_links(false);
    let findings = &outcome.findings;
    let warnings_left = draw(out, &handler, findings, Severity::Warning)?;
    summary::write_not_checked(out, outcome, brevity::with_short_paths)?;
    if !outcome.not_checked.is_empty() && !findings.is_empty() {
        writeln!(out)?;
    }
    let errors_left = draw(out, &handler, findings, Severity::Error)?;
    if findings.len() > 1 {
        statistics::write_table(out, findings)?;
    }
    let left = [(errors_left, "error"), (warnings_left, "warning")];
    let left = left.into_iter().filter(|&(count, _)| count > 0);
    let left = Vec::from_iter(left.map(|(count, noun)| plural(count, noun)));
    if !left.is_empty() {
        let left = list(left, 2);
        writeln!(out, "Not shown: {left}; `--format concise` lists all.")?;
    }
    summary::write_closing(out, outcome)
}

/// Draws the findings of one severity, and returns how many of them it left out.
fn draw(
    out: &mut dyn Write,
    handler: &GraphicalReportHandler,
    findings: &[Finding],
    severity: Severity,
) -> io::Result<usize> {
    let most = match severity {
        _ if findings.len() <= SHOWN_IN_ALL => SHOWN_IN_ALL,
        Severity::Error => SHOWN_ERRORS_OF_A_RULE,
        Severity::Warning => SHOWN_WARNINGS_OF_A_RULE,
    };
    let mut seen: BTreeMap<_, usize> = BTreeMap::new();
    for finding in findings.iter().filter(|it| it.severity == severity) {
        let seen = seen.entry(finding.rule.id).or_default();
        *seen += 1;
        if *seen <= most {
            let mut text = String::new();
            handler
                .render_report(&mut text, &Shown::new(finding))
                .map_err(io::Error::other)?;
            writeln!(out, "{text}")?;
        }
    }
    Ok(seen.values().map(|count| count.saturating_sub(most)).sum())
}

#[derive(Debug)]
struct Shown<'a> {
    finding: &'a Finding,
    /// The finding's message, then those of the related places that are shown.
    messages: Vec<String>,
    line: Option<SourceLine>,
}

impl<'a> Shown<'a> {
    fn new(finding: &'a Finding) -> Self {
        let line = finding
            .location
            .excerpt
            .as_ref()
            .map(|excerpt| SourceLine::new(&finding.location.path, excerpt));
        let mut messages = vec![plain::counted_message(finding)];
        let related = finding.related.iter().take(SHOWN_RELATED);
        messages.extend(related.map(|(_, message)| message.clone()));
        brevity::shorten_names(&mut messages);
        Self {
            finding,
            messages,
            line,
        }
    }

    /// A related place and what is said of it.
    fn related(&self, location: &Location, message: &str) -> String {
        let own = &self.finding.location.path;
        match location.line() {
            Some(line) if location.path == *own => format!("line {line}: {message}"),
            _ if brevity::is_long(&location.path) => {
                let place = brevity::path_beside(&location.to_string(), own);
                format!("{message}: {place}")
            }
            _ => format!("{location}: {message}"),
        }
    }
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = printable(&self.finding.location.path);
        let message = printable(&self.messages[0]);
        match self.line {
            Some(_) => write!(out, "{message}"),
            None if brevity::is_long(&path) => write!(out, "{message}\nin {path}"),
            None => write!(out, "{path}: {message}"),
        }
    }
}

impl std::error::Error for Shown<'_> {}

impl Diagnostic for Shown<'_> {
    fn code<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(format!(
            "{} {}",
            self.finding.severity.name(),
            self.finding.rule.id
        )))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.finding.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        let Finding { help, related, .. } = self.finding;
        // The advice keeps its names whole, since it may say to type them.
        let mut lines: Vec<String> = help.iter().cloned().collect();
        let places = related.iter().zip(&self.messages[1..]);
        lines.extend(places.map(|((location, _), message)| self.related(location, message)));
        if related.len() > SHOWN_RELATED {
            lines.push(format!("and {} more", related.len() - SHOWN_RELATED));
        }
        let text = lines
            .iter()
            .map(|line| printable(line))
            .collect::<Vec<_>>()
            .join("\n");
        (!text.is_empty()).then(|| Box::new(text) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.line.as_ref().map(|line| line as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = LabeledSpan::new_primary_with_span(None, self.line.as_ref()?.marked);
        Some(Box::new(std::iter::once(label)))
    }
}

/// One line that knows its number, so that miette never scans a file.
#[derive(Debug)]
struct SourceLine {
    path: String,
    line: usize,
    column: usize,
    text: String,
    marked: SourceSpan,
}

impl SourceLine {
    fn new(path: &str, excerpt: &Excerpt) -> Self {
        let [before, marked, after] = excerpt.parts.each_ref().map(|part| printable(part));
        Self {
            path: printable(path).into_owned(),
            line: excerpt.line,
            column: excerpt.column,
            text: format!("{before}{marked}{after}\n"),
            marked: (before.len(), marked.len()).into(),
        }
    }
}

impl SourceCode for SourceLine {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = (0, self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.path.clone(),
            self.text.as_bytes(),
            whole,
            self.line - 1,
            self.column - 1,
            1,
        )))
    }
}
