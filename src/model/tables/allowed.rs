//! The values that a parameter allows. Upstream lists each one, millions in all.

use serde::{Deserialize, Serialize};

use super::Value;
use super::integers::Integers;
use super::value::EXACT_INTEGERS;
use crate::formats::python::Literal;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Allowed {
    #[serde(skip_serializing_if = "Integers::is_empty")]
    pub(super) integers: Integers,
    /// Floats, times 100.
    #[serde(skip_serializing_if = "Integers::is_empty")]
    pub(super) hundredths: Integers,
    /// Each row stands for every list that takes one number from each of its columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) lists: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) others: Vec<Value>,
}

pub(super) type Row = Vec<Integers>;

impl Allowed {
    /// `None` if any of the items is unknown.
    pub(super) fn from_items(items: &[Literal]) -> Option<Self> {
        let (mut integers, mut hundredths, mut rows, mut others) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let row_of = |item: &Literal| -> Option<Row> {
            item.items()?
                .iter()
                .map(|number| Some(Integers::from_iter([number.as_int()?])))
                .collect()
        };
        for item in items {
            if let Literal::Int(number) = item {
                integers.push(*number);
            } else if let Literal::Float(number) = item
                && let Some(count) = in_hundredths(*number)
            {
                hundredths.push(count);
            } else if let Literal::Product(columns) = item {
                rows.push(
                    columns
                        .iter()
                        .map(|column| column.iter().copied().collect())
                        .collect(),
                );
            } else if let Some(row) = row_of(item) {
                rows.push(row);
            } else {
                others.push(Value::from_literal(item)?);
            }
        }
        let (integers, hundredths) = (
            Integers::from_iter(integers),
            Integers::from_iter(hundredths),
        );
        Some(Self {
            integers,
            hundredths,
            lists: merge(rows),
            others,
        })
    }

    pub(crate) fn has_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    /// Python's `in`.
    pub(crate) fn contains(&self, value: &Value) -> bool {
        if let Value::List(items) = value
            && self
                .lists
                .iter()
                .any(|row| matched(row, items) == Some(items.len()))
        {
            return true;
        }
        let hundredths = value.number().and_then(in_hundredths);
        value
            .integer()
            .is_some_and(|number| self.integers.contains(number))
            || hundredths.is_some_and(|count| self.hundredths.contains(count))
            || self.others.iter().any(|other| other.equals(value))
    }

    /// What is allowed, in words. For a list, it is said of the first item that is out of place.
    pub(super) fn describe(&self, rejected: &Value) -> String {
        if !self.lists.is_empty() {
            return self.describe_lists(rejected);
        }
        format!("valid values are {}", self.scalars())
    }

    /// All that is allowed: a line for the single values, and one for each form of list.
    pub(super) fn lines(&self) -> Vec<String> {
        let column = |numbers: &Integers| match numbers.to_string() {
            several if several.contains(',') => format!("{{{several}}}"),
            one => one,
        };
        let row = |row: &Row| format!("[{}]", Vec::from_iter(row.iter().map(column)).join(", "));
        let scalars = Some(self.scalars()).filter(|it| !it.is_empty());
        scalars
            .into_iter()
            .chain(self.lists.iter().map(row))
            .collect()
    }

    fn scalars(&self) -> String {
        let integers = (!self.integers.is_empty()).then(|| self.integers.to_string());
        let floats = self.hundredths.runs().iter().map(|&(first, last)| {
            match (first as f64 / 100.0, last as f64 / 100.0) {
                (only, _) if first == last => format!("{only:?}"),
                (first, last) => format!("{first:?}..{last:?} in steps of 0.01"),
            }
        });
        let parts: Vec<_> = integers
            .into_iter()
            .chain(floats)
            .chain(self.others.iter().map(Value::to_string))
            .collect();
        parts.join(", ")
    }

    fn describe_lists(&self, rejected: &Value) -> String {
        if let Value::List(items) = rejected
            && let Some(good) = self
                .lists
                .iter()
                .filter_map(|row| matched(row, items))
                .max()
            && good < items.len()
        {
            let nearest = self
                .lists
                .iter()
                .filter(|row| matched(row, items) == Some(good));
            let choices = Integers::union(nearest.map(|row| &row[good]));
            return match good {
                0 => format!("valid values for the first item are {choices}"),
                _ => format!(
                    "after {}, valid values for item {} are {choices}",
                    Value::List(items[..good].to_vec()),
                    good + 1
                ),
            };
        }
        let lengths: Integers = self.lists.iter().map(|row| row.len() as i64).collect();
        format!("each value is itself a list of integers, of length {lengths}")
    }
}

fn in_hundredths(number: f64) -> Option<i64> {
    let count = (number * 100.0).round();
    (count / 100.0 == number && count.abs() < EXACT_INTEGERS).then_some(count as i64)
}

/// How many of the first items fit the row, if its length is right.
fn matched(row: &Row, items: &[Value]) -> Option<usize> {
    let fits = |(column, item): &(&Integers, &Value)| {
        item.integer().is_some_and(|number| column.contains(number))
    };
    (row.len() == items.len()).then(|| row.iter().zip(items).take_while(fits).count())
}

/// Joins rows that differ in one of their first columns only. Longer rows come as products.
fn merge(mut rows: Vec<Row>) -> Vec<Row> {
    const COLUMNS: usize = 3;
    fn rest(row: &Row, column: usize) -> (usize, &[Integers], &[Integers]) {
        (
            row.len(),
            &row[..column.min(row.len())],
            row.get(column + 1..).unwrap_or_default(),
        )
    }
    for column in (0..COLUMNS).rev() {
        rows.sort_unstable_by(|left, right| rest(left, column).cmp(&rest(right, column)));
        let groups = rows.chunk_by_mut(|left, right| rest(left, column) == rest(right, column));
        rows = groups
            .map(|group| {
                if group.len() > 1 && column < group[0].len() {
                    group[0][column] = Integers::union(group.iter().map(|row| &row[column]));
                }
                std::mem::take(&mut group[0])
            })
            .collect();
    }
    rows.sort_unstable();
    rows
}
