//! Where a command's output goes, and what an outcome means for the exit status.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use console::Term;

use super::options::Common;
use crate::commands::Status;
use crate::failure::Failure;
use crate::finding::{Gate, Outcome, list};
use crate::report;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stream {
    Output,
    /// For when the output is another program's.
    Error,
}

impl Common {
    /// Fails, before any work is done, if the report that is asked for cannot be written.
    pub(crate) fn check_format(&self) -> Result<(), Failure> {
        if self.statistics && !report::statistics::can_write(self.format) {
            return Err(Failure::new(
                "--statistics writes --format human or json; --also-write gives a full report beside it",
            ));
        }
        Ok(())
    }

    /// Lets `write` fill `--output`, or else standard output.
    pub(crate) fn emit(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        emit_to(self.output.as_deref(), Stream::Output, write)
    }

    /// Writes the report and gives the verdict.
    pub(crate) fn deliver(&self, outcome: &Outcome) -> Result<Status, Failure> {
        self.deliver_through(self.gate(), outcome)
    }

    pub(super) fn gate(&self) -> Gate {
        Gate {
            strict: self.strict,
            require_complete: self.require_complete,
        }
    }

    pub(super) fn deliver_through(&self, gate: Gate, outcome: &Outcome) -> Result<Status, Failure> {
        self.write_reports(Stream::Output, gate, outcome)?;
        verdict(gate, outcome)
    }

    /// `stream` takes the report unless there is `--output`.
    pub(super) fn write_reports(
        &self,
        stream: Stream,
        gate: Gate,
        outcome: &Outcome,
    ) -> Result<(), Failure> {
        let terminal = match stream {
            Stream::Output => Term::stdout(),
            Stream::Error => Term::stderr(),
        };
        let style = report::Style {
            // This heeds `NO_COLOR`, and turns colours on in a console of Windows.
            colour: self.output.is_none() && terminal.features().colors_supported(),
            strict: gate.strict,
        };
        emit_to(self.output.as_deref(), stream, |out| {
            if self.statistics {
                report::statistics::write(out, outcome, self.format)
            } else {
                report::write(out, outcome, self.format, style)
            }
        })?;
        for (format, file) in &self.also_write {
            let style = report::Style {
                colour: false,
                ..style
            };
            emit_to(Some(file), stream, |out| {
                report::write(out, outcome, *format, style)
            })?;
        }
        Ok(())
    }
}

pub(super) fn verdict(gate: Gate, outcome: &Outcome) -> Result<Status, Failure> {
    let gaps = outcome.not_checked.iter().filter(|entry| !entry.accepted);
    let mut ids: Vec<_> = gaps.map(|entry| entry.id).collect();
    if gate.require_complete && !ids.is_empty() {
        ids.dedup();
        return Err(Failure::new(format!(
            "the run is not complete: {} could not be checked; supply what is lacking, or accept that with --ignore",
            list(ids, 5)
        )));
    }
    let failed = outcome.summary.errors > 0 || (gate.strict && outcome.summary.warnings > 0);
    Ok(Status::failed_if(failed))
}

fn emit_to(
    file: Option<&Path>,
    stream: Stream,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let buffered = |sink: &mut dyn Write| {
        let mut out = BufWriter::new(sink);
        write(&mut out)?;
        out.flush()
    };
    let (written, place) = match file {
        Some(path) => (
            File::create(path).and_then(|mut file| buffered(&mut file)),
            path.display().to_string(),
        ),
        None if stream == Stream::Error => (
            buffered(&mut io::stderr().lock()),
            "standard error".to_owned(),
        ),
        None => (
            buffered(&mut io::stdout().lock()),
            "standard output".to_owned(),
        ),
    };
    match written {
        // A reader such as `head` has all that it wants; the verdict still stands.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            let _ = writeln!(
                io::stderr(),
                "tl-lint: the pipe at {place} was closed, so the output is cut short"
            );
            Ok(())
        }
        written => {
            written.map_err(|error| Failure::new(format!("cannot write to {place}: {error}")))
        }
    }
}
