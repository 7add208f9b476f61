//! Writes an outcome, one file per format. Nothing here decides what is wrong.

mod brevity;
mod concise;
pub(crate) mod difference;
mod github;
mod human;
pub(crate) mod json;
mod junit;
mod markdown;
pub(crate) mod merge;
pub(crate) mod outline;
pub(crate) mod patch;
mod plain;
pub(crate) mod printable;
pub(crate) mod reference;
mod sarif;
pub(crate) mod shard;
pub(crate) mod statistics;
mod summary;
pub(crate) mod which;

use std::io::{self, Write};

use crate::finding::{Finding, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each finding with its source line and advice
    #[default]
    Human,
    /// One line for each finding
    Concise,
    /// For scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, for GitLab and Jenkins
    Junit,
    /// A summary for a pull request
    Markdown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) colour: bool,
    /// Whether warnings fail the run.
    pub(crate) strict: bool,
}

/// Tells apart the findings that have one rule, file and subject.
#[derive(Default)]
struct Namesakes<'a>(rustc_hash::FxHashMap<[&'a str; 3], usize>);

impl<'a> Namesakes<'a> {
    /// How many of its namesakes came before `finding`.
    fn earlier(&mut self, finding: &'a Finding) -> usize {
        let name = [
            finding.rule.id,
            &finding.location.stable_path,
            &finding.subject,
        ];
        let seen = self.0.entry(name).or_default();
        *seen += 1;
        *seen - 1
    }
}

pub(crate) fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    format: Format,
    style: Style,
) -> io::Result<()> {
    match format {
        Format::Human => human::write(out, outcome, style.colour),
        Format::Concise => concise::write(out, outcome),
        Format::Json => json::write(out, outcome),
        Format::Sarif => sarif::write(out, outcome),
        Format::Github => github::write(out, outcome),
        Format::Junit => junit::write(out, outcome, style.strict),
        Format::Markdown => markdown::write(out, outcome),
    }
}
