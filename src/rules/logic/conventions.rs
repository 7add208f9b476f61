//! House rules for version 5's logic that a team may choose to enforce.

use super::{File, rows};
use crate::finding::{Report, declare_rule};
use crate::formats::span::Span;
use crate::model::logic::Form;

/// The keys that lead in the mapping form, in this order. The others follow in byte order.
const LEADING_KEYS: [&str; 4] = [
    "SolutionIndex",
    "SolutionUID",
    "KernelNameMin",
    "SolutionNameMin",
];

declare_rule! {
    /// ## What it does
    /// Checks that a new TensileLite logic file is in the mapping form. A file is new if the change
    /// adds it, or if it is named.
    ///
    /// ## Why it matters
    /// The mapping form leaves defaults out, so it is far smaller and easier to review.
    ///
    /// ## How to fix
    /// Write the file again with version 5's tools.
    LIST_FORM = "logic/list-form", Error, off
}

declare_rule! {
    /// ## What it does
    /// Checks that solutions in the mapping form keep the order of keys that the tools write.
    /// That is the index, the id and the two names, then the rest in byte order.
    ///
    /// ## Why it matters
    /// The next tool to write the file sorts the keys, and buries its real change in the diff.
    ///
    /// ## How to fix
    /// Move the key to its place.
    KEY_ORDER = "logic/key-order", Error, off
}

declare_rule! {
    /// ## What it does
    /// Checks that every row's speed is zero.
    ///
    /// ## Why it matters
    /// Some teams do not publish measured speeds.
    ///
    /// ## How to fix
    /// Set the speeds to `0.0`.
    RECORDED_SPEED = "logic/recorded-speed", Error, off
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    check_form(file, report);
    check_key_order(file, report);
    check_speeds(file, report);
}

fn check_form(file: &File<'_>, report: &mut Report) {
    let logic = file.logic;
    if file.is_new && logic.form == Form::List && logic.dialect.name.is_lite() {
        let message = "this new file is in the list form";
        let first_line = logic.header.version.span.whole_lines(&file.source.text);
        let dash = Span::new(first_line.range().start, first_line.range().start + 1);
        let help = "write it again with TensileLite 5's tools, which use the mapping form";
        report.add(file.at(&LIST_FORM, dash, message).help(help));
    }
}

fn check_key_order(file: &File<'_>, report: &mut Report) {
    let logic = file.logic;
    if logic.form == Form::Mapping && file.selection.has(&KEY_ORDER) {
        let rank = |key| {
            (
                LEADING_KEYS
                    .iter()
                    .position(|&leading| leading == key)
                    .unwrap_or(LEADING_KEYS.len()),
                key,
            )
        };
        for solution in &logic.solutions {
            let mut neighbours = solution.fields.iter().zip(solution.fields.iter().skip(1));
            if let Some((before, field)) =
                neighbours.find(|(before, field)| rank(before.key) > rank(field.key))
            {
                let message = format!(
                    "`{}` comes after `{}`, in {solution}",
                    field.key, before.key
                );
                let mut keys = solution.fields.iter().map(|it| it.key);
                let next = keys.find(|&key| rank(key) > rank(field.key));
                report.add(
                    file.at(&KEY_ORDER, field.span, message)
                        .subject(solution.subject())
                        .cause(field.key)
                        .help(format!("move it before `{}`", next.unwrap_or(before.key))),
                );
            }
        }
    }
}

fn check_speeds(file: &File<'_>, report: &mut Report) {
    let logic = file.logic;
    if file.selection.has(&RECORDED_SPEED) {
        let mut measured = logic.table.rows().iter().filter(|row| row.score != 0.0);
        if let Some(row) = measured.next() {
            let message = format!("the size {} records the speed {}", row.numbers, row.score);
            report.add(
                file.at(&RECORDED_SPEED, rows::speed_span(file, row), message)
                    .times(1 + measured.count())
                    .help("write `0.0`"),
            );
        }
    }
}
