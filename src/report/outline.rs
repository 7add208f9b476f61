//! A JSON description for people: its plain fields as a list, and its lists of records as tables.

use std::io::{self, Write};

use serde_json::{Map, Value};

use super::printable::printable;

/// One absurd name must not pad every line.
const MOST_PADDING: usize = 120;

pub(crate) fn write(out: &mut dyn Write, description: &Map<String, Value>) -> io::Result<()> {
    let (tables, fields): (Vec<_>, Vec<_>) = (description.iter())
        .filter(|(_, value)| !is_blank(value))
        .partition(|(_, value)| is_table(value));
    let lines = fields
        .iter()
        .map(|(key, value)| vec![format!("{}:", label(key)), cell(key, value)]);
    write_columns(out, &lines.collect::<Vec<_>>(), &[], "")?;
    for (key, value) in tables {
        let rows: Vec<_> = value
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_object)
            .collect();
        if rows.iter().flat_map(|row| row.values()).any(is_table) {
            for row in rows {
                writeln!(out)?;
                write(out, row)?;
            }
        } else {
            writeln!(out, "\n{}:", label(key))?;
            write_table(out, &rows)?;
        }
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, rows: &[&Map<String, Value>]) -> io::Result<()> {
    let has_values = |key: &&String| {
        rows.iter()
            .filter_map(|row| row.get(*key))
            .any(|value| !is_blank(value))
    };
    let keys: Vec<_> = rows
        .first()
        .into_iter()
        .flat_map(|row| row.keys())
        .filter(has_values)
        .collect();
    let is_number: Vec<_> = keys.iter().map(|&key| rows[0][key].is_number()).collect();
    let header = keys.iter().map(|key| label(key)).collect();
    let body = rows.iter().map(|row| {
        keys.iter()
            .map(|&key| cell(key, row.get(key).unwrap_or(&Value::Null)))
            .collect()
    });
    write_columns(
        out,
        &std::iter::once(header).chain(body).collect::<Vec<_>>(),
        &is_number,
        "  ",
    )
}

pub(super) fn write_columns(
    out: &mut dyn Write,
    lines: &[Vec<String>],
    is_number: &[bool],
    indent: &str,
) -> io::Result<()> {
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(MOST_PADDING)
    };
    let widths: Vec<_> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    lines.iter().try_for_each(|line| {
        let cells = line
            .iter()
            .zip(&widths)
            .enumerate()
            .map(|(column, (cell, &width))| match is_number.get(column) {
                Some(true) => format!("{cell:>width$}"),
                _ => format!("{cell:width$}"),
            });
        writeln!(
            out,
            "{indent}{}",
            cells.collect::<Vec<_>>().join("  ").trim_end()
        )
    })
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn is_table(value: &Value) -> bool {
    value.get(0).is_some_and(Value::is_object)
}

fn label(key: &str) -> String {
    key.replace('_', " ")
}

fn cell(key: &str, value: &Value) -> String {
    match value {
        _ if is_blank(value) => "-".to_owned(),
        Value::String(text) => printable(text).into_owned(),
        Value::Array(items) => items
            .iter()
            .map(|item| cell(key, item))
            .collect::<Vec<_>>()
            .join(", "),
        Value::Number(number) if key.ends_with("bytes") => {
            size(number.as_f64().unwrap_or_default())
        }
        other => other.to_string(),
    }
}

pub(super) fn size(bytes: f64) -> String {
    let units =
        [("GiB", 30), ("MiB", 20), ("KiB", 10)].map(|(unit, bits)| (unit, f64::from(1 << bits)));
    match units.into_iter().find(|&(_, scale)| bytes >= scale) {
        Some((unit, scale)) => format!("{:.1} {unit}", bytes / scale),
        None => format!("{bytes} B"),
    }
}
