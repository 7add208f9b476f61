//! `tl-lint rules`: list the rules.

use std::io::{self, Write};

use console::Term;

use super::Status;
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::finding::Rule;
use crate::report::{self, Format};
use crate::rules;

/// The width that is assumed where nothing tells the terminal's.
const USUAL_WIDTH: usize = 80;

pub(crate) fn run(common: &Common) -> Result<Status, Failure> {
    let rules = rules::all();
    common.emit(|out| match common.format {
        Format::Json => {
            let described = rules.iter().copied().map(as_json);
            writeln!(out, "{:#}", serde_json::Value::from_iter(described))
        }
        Format::Markdown => report::reference::write(out, &rules),
        Format::Human => write_list(out, &rules, terminal_width()),
        _ => write_list(out, &rules, usize::MAX),
    })?;
    Ok(Status::Passed)
}

fn terminal_width() -> usize {
    let stated = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    // Before a pager, only standard error is still the terminal.
    let size = || (Term::stdout().size_checked()).or(Term::stderr().size_checked());
    let measured = || size().map(|(_, columns)| columns.into());
    stated.or_else(measured).unwrap_or(USUAL_WIDTH)
}

/// One line for each rule, with as many words of its summary as fit in `width`.
fn write_list(out: &mut dyn Write, rules: &[&Rule], width: usize) -> io::Result<()> {
    let id_width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in rules {
        let start = format!("{:id_width$}  {:7}  ", rule.id, rule.default_level());
        let (summary, room) = (rule.summary(), width.saturating_sub(start.len()));
        let shown = match summary.char_indices().nth(room) {
            None => summary,
            Some((end, _)) => match summary[..end].rsplit_once(' ') {
                Some((words, _)) => format!("{words}…"),
                None => String::new(),
            },
        };
        writeln!(out, "{}", (start + &shown).trim_end())?;
    }
    Ok(())
}

pub(super) fn as_json(rule: &Rule) -> serde_json::Value {
    serde_json::json!({"id": rule.id, "severity": rule.severity, "default": rule.on_by_default, "summary": rule.summary(), "docs": rule.docs()})
}
