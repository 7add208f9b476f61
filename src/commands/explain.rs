//! `tl-lint explain NAME`: a rule's documentation, or what a parameter of the generator may be.

mod parameter;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use self::parameter::Entry;
use super::Status;
use super::rules::as_json;
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::finding::nearest;
use crate::input::roots::Roots;
use crate::input::tables::TableChoice;
use crate::input::workspace::Workspace;
use crate::model::dialect::Dialect;
use crate::model::tables::Tables;
use crate::report::Format;
use crate::{rules, settings};

pub(crate) fn run(name: &str, common: &Common) -> Result<Status, Failure> {
    let named = match settings::matching(&rules::all(), name) {
        Ok(named) => named,
        Err(no_rule) if name.contains(['/', '-']) => return Err(no_rule),
        Err(no_rule) => return explain_parameter(name, no_rule, common),
    };
    common.emit(|out| {
        named.iter().try_for_each(|rule| match common.format {
            Format::Json => writeln!(out, "{:#}", as_json(rule)),
            _ => writeln!(
                out,
                "# {} ({})\n\n{}",
                rule.id,
                rule.default_level(),
                rule.docs()
            ),
        })
    })?;
    Ok(Status::Passed)
}

/// Goes by the tables that a config in the current folder would be checked with.
fn explain_parameter(name: &str, no_rule: Failure, common: &Common) -> Result<Status, Failure> {
    let settings = common.settings()?;
    let workspace = Workspace::new(Roots::named(&[PathBuf::from(".")])?);
    workspace.require_tables(&settings)?;
    let here = workspace.roots.list.first();
    let checkout = here.and_then(|here| workspace.checkout_for(&settings, &here.path));
    let candidates = TableChoice::new(checkout, settings.dialect, &[]).candidates;
    let mut entries = parameter::find(name, &candidates);
    if entries.is_empty() {
        entries.push(in_place_of(name, &candidates, no_rule)?);
    }
    common.emit(|out| match common.format {
        Format::Json => writeln!(
            out,
            "{:#}",
            Value::from_iter(entries.iter().map(|it| it.as_json()))
        ),
        _ => entries.iter().try_for_each(|entry| entry.write(out)),
    })?;
    Ok(Status::Passed)
}

/// For a name that is no parameter: what to write instead, or else the key that only logic has.
fn in_place_of(name: &str, candidates: &[Arc<Tables>], no_rule: Failure) -> Result<Entry, Failure> {
    let is_in = |name: &str, tables: &[Arc<Tables>]| !parameter::find(name, tables).is_empty();
    let has_it = |&dialect: &Dialect| is_in(name, std::slice::from_ref(Tables::bundled(dialect)));
    let names = candidates
        .iter()
        .flat_map(|tables| parameter::names(tables));
    let advice = if is_in(&format!("{name}A"), candidates) && is_in(&format!("{name}B"), candidates)
    {
        format!("it is set for each operand, as `{name}A` and `{name}B`")
    } else if let Some(dialect) = Dialect::ALL.into_iter().rev().find(has_it) {
        format!("{dialect} has it, and this generator does not")
    } else if let Some(stored) = parameter::stored(name, candidates) {
        return Ok(stored);
    } else if let Some(near) = nearest(name, names) {
        format!("did you mean `{near}`?")
    } else {
        return Err(Failure::new(format!(
            "{no_rule}\nIt is no parameter of the generator either."
        )));
    };
    Err(Failure::new(format!(
        "`{name}` is neither a rule nor a parameter; {advice}"
    )))
}
