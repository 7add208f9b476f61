//! Writes an outcome, one file per format. Nothing here decides what is wrong.

mod concise;
mod human;
mod json;
pub(crate) mod outline;
pub(crate) mod printable;
mod summary;

use std::io::{self, Write};

use crate::finding::Outcome;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each finding with its source line and advice
    #[default]
    Human,
    /// One line for each finding
    Concise,
    Json,
}

pub(crate) fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    format: Format,
    colour: bool,
) -> io::Result<()> {
    match format {
        Format::Human => human::write(out, outcome, colour),
        Format::Concise => concise::write(out, outcome),
        Format::Json => json::write(out, outcome),
    }
}
