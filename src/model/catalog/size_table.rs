//! A catalog's size tables. Few checks need their rows, so they are read on request.

use std::fmt;

use super::scalar::{real, switch};
use super::tree::type_of;
use super::{Dimension, Node};
use crate::formats::binary::BinaryError;
use crate::formats::msgpack::{Error, Kind, Reader};

/// A `Range` table has two bounds for each of four sizes.
const LONGEST_KEY: usize = 8;

/// The numbers that a row is looked up by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SizeKey {
    numbers: [i32; LONGEST_KEY],
    length: u8,
}

impl SizeKey {
    pub(crate) fn numbers(&self) -> &[i32] {
        &self.numbers[..self.length.into()]
    }

    fn push(&mut self, number: i64) {
        if let Some(slot) = self.numbers.get_mut(usize::from(self.length)) {
            *slot = number.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            self.length += 1;
        }
    }
}

impl FromIterator<i64> for SizeKey {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        let mut key = Self::default();
        numbers.into_iter().for_each(|number| key.push(number));
        key
    }
}

impl fmt::Display for SizeKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.numbers())
    }
}

/// How a table matches sizes, and on which cards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TableKind {
    /// `Equality`, `GridBased` and so on.
    pub(crate) distance: String,
    /// The count that the hardware rows on the way to it ask for.
    pub(crate) compute_units: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeRow {
    /// The index of the solution that it leads to.
    pub(crate) index: i64,
    pub(crate) key: SizeKey,
    /// Some kinds of table do not record it.
    pub(crate) speed: Option<f32>,
    /// The position of its table in [`SizeTables::kinds`].
    pub(crate) table: u32,
}

#[derive(Debug, Default)]
pub(crate) struct SizeTables {
    pub(crate) kinds: Vec<TableKind>,
    /// The rows of all tables, sorted by solution.
    rows: Vec<SizeRow>,
    /// Whether a table keeps its rows in a form that this reader does not know.
    pub(crate) has_unread_rows: bool,
}

impl SizeTables {
    /// Reads the tables of a whole catalog. `compute_units` is what the way to the file asks for.
    pub(crate) fn read(catalog: &[u8], compute_units: Option<i64>) -> Result<Self, BinaryError> {
        let mut tables = Self::default();
        if let Some(mut tree) = Reader::new(catalog).field("library")? {
            tables.add(Node::read(&mut tree, 0)?, compute_units);
        }
        tables.rows.sort_by_key(|row| row.index);
        Ok(tables)
    }

    /// The rows that lead to the solution with this index.
    pub(crate) fn rows_of(&self, index: i64) -> &[SizeRow] {
        let rest = &self.rows[self.rows.partition_point(|row| row.index < index)..];
        &rest[..rest.partition_point(|row| row.index == index)]
    }

    fn add(&mut self, node: Node, compute_units: Option<i64>) {
        match node {
            Node::Hardware(rows) => (rows.into_iter())
                .for_each(|(asked, node)| self.add(node, asked.compute_units().or(compute_units))),
            Node::Problem(rows) => {
                (rows.into_iter()).for_each(|(_, node)| self.add(node, compute_units))
            }
            Node::Table(Table { distance, rows, .. }) => {
                let table = self.kinds.len() as u32;
                self.rows.extend(rows.iter().map(|row| SizeRow {
                    index: row.index,
                    key: row.key,
                    speed: row.speed.map(|speed| speed as f32),
                    table,
                }));
                self.kinds.push(TableKind {
                    distance,
                    compute_units,
                });
            }
            Node::Unknown(kind) => self.has_unread_rows |= kind == "Matching",
            _ => {}
        }
    }
}

/// A `Matching` node.
#[derive(Debug, Default)]
pub(crate) struct Table {
    /// `Equality`, `GridBased` and so on.
    pub(crate) distance: String,
    /// What each number of a key stands for, or `None` for anything but a size.
    pub(crate) properties: Vec<Option<Dimension>>,
    /// As the loader sorts them: by key, and then by falling speed.
    pub(crate) rows: Vec<TableRow>,
    pub(crate) uses_kd_tree: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TableRow {
    pub(crate) index: i64,
    pub(crate) key: SizeKey,
    pub(crate) speed: Option<f64>,
}

impl Table {
    /// `None` if it keeps its rows in a form that this reader does not know.
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Option<Self>, Error> {
        let (mut table, mut rows) = (Self::default(), None);
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"distance" => table.distance = reader.string()?.into(),
                b"properties" => table.properties = reader.list(property)?,
                b"useKdTree" => table.uses_kd_tree = switch(reader)?,
                b"table" if rows.is_none() => rows = Some(reader.list(row)?),
                b"table_bin" if reader.peek()? == Kind::Binary => rows = Some(packed_rows(reader)?),
                _ => reader.skip()?,
            }
        }
        Ok(rows.map(|mut rows| {
            let speed = |row: &TableRow| row.speed.unwrap_or(0.0);
            rows.sort_by(|a, b| a.key.cmp(&b.key).then(speed(b).total_cmp(&speed(a))));
            Self { rows, ..table }
        }))
    }
}

fn property(reader: &mut Reader<'_>) -> Result<Option<Dimension>, Error> {
    let kind = type_of(reader)?;
    reader.skip()?;
    Ok(match kind {
        "FreeSizeA" => Some(Dimension::M),
        "FreeSizeB" => Some(Dimension::N),
        "BatchSize" => Some(Dimension::Batch),
        "BoundSize" => Some(Dimension::K),
        _ => None,
    })
}

fn row(reader: &mut Reader<'_>) -> Result<TableRow, Error> {
    let mut chosen = Err(reader.invalid("a row that leads to no solution"));
    let (mut key, mut speed) = (SizeKey::default(), None);
    for _ in 0..reader.map()? {
        match reader.key()? {
            b"key" => {
                for _ in 0..reader.array()? {
                    key.push(reader.integer()?);
                }
            }
            b"index" | b"value" => chosen = Ok(index(reader)?),
            b"speed" => speed = real(reader)?,
            _ => reader.skip()?,
        }
    }
    Ok(TableRow {
        index: chosen?,
        key,
        speed,
    })
}

/// Reads `table_bin`, in which a row is four sizes and an index, each of 32 bits.
fn packed_rows(reader: &mut Reader<'_>) -> Result<Vec<TableRow>, Error> {
    let partial = reader.invalid("a `table_bin` that ends inside a row");
    let (rows, []) = reader.binary()?.as_chunks::<20>() else {
        return Err(partial);
    };
    reader.may_keep(rows.len())?;
    let row = |row: &[u8; 20]| {
        let number = |at: usize| i64::from(i32::from_le_bytes(row.as_chunks().0[at]));
        TableRow {
            index: number(4),
            key: (0..4).map(number).collect(),
            speed: None,
        }
    };
    Ok(rows.iter().map(row).collect())
}

/// Reads a solution's index, which may be wrapped in a `Single` node.
pub(super) fn index(reader: &mut Reader<'_>) -> Result<i64, Error> {
    if reader.peek()? != Kind::Map {
        return reader.integer();
    }
    let lacking = reader.invalid("a node of the tree that lacks its contents");
    let index = reader.field("index")?.ok_or(lacking)?.integer();
    reader.skip()?;
    index
}
