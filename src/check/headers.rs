//! Checks the licence headers of new files.

use super::Context;
use crate::finding::Report;
use crate::formats::comments::Style;
use crate::input::inventory::Entry;
use crate::input::kind::Kind;
use crate::model::layout::file_name;
use crate::rules::file::unreadable;
use crate::rules::header::licence::{self, LONG_LICENCE, MISSING_HEADER};

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    if !context.wants(&MISSING_HEADER) && !context.wants(&LONG_LICENCE) {
        return report;
    }
    if context.scope.change.is_none()
        && context
            .workspace
            .roots
            .list
            .iter()
            .any(|root| root.is_folder)
    {
        report
            .note("header/ checks new files only: name them, or pass --staged or --changed-since");
    }
    let is_new =
        |entry: &&Entry| !entry.is_link && context.is_new(&entry.path) && context.owns(&entry.path);
    let sources: Vec<_> = context
        .inventory
        .entries
        .iter()
        .filter(is_new)
        .filter(|entry| style(entry).is_some())
        .collect();
    context.each("headers", &sources, &mut report, |entry, report| {
        report.files_checked += u64::from(entry.kind == Kind::Other);
        match context.workspace.read_source(&entry.path) {
            Ok(source) => {
                // Positions count bytes, so stop at the first one that is not UTF-8.
                let text = source
                    .text
                    .utf8_chunks()
                    .next()
                    .map_or("", |chunk| chunk.valid());
                licence::check(
                    &entry.path,
                    text,
                    style(entry)?,
                    &context.settings.header,
                    report,
                );
            }
            Err(error) if entry.kind == Kind::Other => {
                report.add(unreadable::read_failed(&entry.path, &error))
            }
            // The file's own check has said so.
            Err(_) => {}
        }
        Some(())
    });
    report
}

fn style(entry: &Entry) -> Option<Style> {
    match entry.kind {
        Kind::Config if !file_name(&entry.path).ends_with(".json") => Some(Style::Hash),
        Kind::CustomKernel | Kind::Other => Style::of(file_name(&entry.path)),
        _ => None,
    }
}
