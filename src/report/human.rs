//! The report for people, drawn by miette.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::printable::printable;
use super::{plain, summary};
use crate::finding::{Excerpt, Finding, Outcome, Severity, plural};

/// Past this many findings, the reader is better served by a few of each rule and a count.
const SHOWN_IN_ALL: usize = 100;
const SHOWN_OF_A_RULE: usize = 10;
const SHOWN_RELATED: usize = 8;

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
    let most = if outcome.findings.len() > SHOWN_IN_ALL {
        SHOWN_OF_A_RULE
    } else {
        SHOWN_IN_ALL
    };
    let mut seen: BTreeMap<_, usize> = BTreeMap::new();
    for finding in &outcome.findings {
        let seen = seen.entry((finding.rule.id, finding.severity)).or_default();
        *seen += 1;
        if *seen <= most {
            let mut text = String::new();
            handler
                .render_report(&mut text, &Shown::new(finding))
                .map_err(io::Error::other)?;
            writeln!(out, "{text}")?;
        }
    }
    for ((id, severity), count) in seen.into_iter().filter(|&(_, count)| count > most) {
        writeln!(
            out,
            "Not shown: {} of {id}; `--format concise` lists all.",
            plural(count - most, &format!("more {}", severity.name()))
        )?;
    }
    summary::write(out, outcome)
}

#[derive(Debug)]
struct Shown<'a> {
    finding: &'a Finding,
    line: Option<SourceLine>,
}

impl<'a> Shown<'a> {
    fn new(finding: &'a Finding) -> Self {
        let line = finding
            .location
            .excerpt
            .as_ref()
            .map(|excerpt| SourceLine::new(&finding.location.path, excerpt));
        Self { finding, line }
    }
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line.is_none() {
            write!(out, "{}: ", printable(&self.finding.location.path))?;
        }
        out.write_str(&printable(&plain::counted_message(self.finding)))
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
        let Finding {
            help,
            related,
            location: own,
            ..
        } = self.finding;
        let mut lines: Vec<String> = help.iter().cloned().collect();
        lines.extend(
            related
                .iter()
                .take(SHOWN_RELATED)
                .map(|(location, message)| match location.line() {
                    Some(line) if location.path == own.path => format!("line {line}: {message}"),
                    _ => format!("{location}: {message}"),
                }),
        );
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
