//! The selection tree in the order that the runtime searches it. Few commands need more than its
//! [routes](super::Tree), so it is read on request.

use std::cell::OnceCell;
use std::ops::Deref;

use super::tree::type_of;
use super::{Forest, Hardware, Predicate, Table, Tree};
use crate::formats::binary::BinaryError;
use crate::formats::msgpack::Reader;

#[derive(Debug)]
pub(crate) enum Node {
    /// The first row that holds and yields a solution wins.
    Hardware(Vec<(Hardware, Node)>),
    /// The same, where all of a row's predicates must hold. A `ProblemMap` is read as one too.
    Problem(Vec<(RowPredicates, Node)>),
    /// The name of a shard, without an extension.
    Shard(String),
    Single(i64),
    Table(Table),
    Forest(Forest),
    /// Solutions that a model in the host library ranks, with the node's type.
    Ranked(String, Vec<i64>),
    /// Solutions that no search by size yields.
    Unsearched(Vec<i64>),
    /// The type of a node that is newer than this reader.
    Unknown(String),
}

/// The parts of a row's predicate. A search gets to few rows, so they are decoded on first use.
#[derive(Debug)]
pub(crate) struct RowPredicates {
    bytes: Box<[u8]>,
    parts: OnceCell<Vec<Predicate>>,
}

impl RowPredicates {
    fn read(mut reader: Reader<'_>) -> Result<Self, BinaryError> {
        Ok(Self {
            bytes: reader.raw()?.into(),
            parts: OnceCell::new(),
        })
    }
}

impl Deref for RowPredicates {
    type Target = [Predicate];

    fn deref(&self) -> &[Predicate] {
        self.parts.get_or_init(|| {
            let read = Predicate::read_parts(Reader::new(&self.bytes));
            read.unwrap_or_else(|_| vec![Predicate::unreadable()])
        })
    }
}

impl Node {
    pub(super) fn read(reader: &mut Reader<'_>, depth: usize) -> Result<Self, BinaryError> {
        let depth = reader.deeper(depth)?;
        let kind = type_of(reader)?;
        let indices = |reader: &mut Reader<'_>| -> Result<Vec<i64>, BinaryError> {
            let routes = Tree::read(reader)?.routes.into_iter();
            Ok(routes.flat_map(|route| route.indices).collect())
        };
        Ok(match kind {
            "Hardware" => Self::Hardware(rows(reader, depth, |mut predicate| {
                Ok(Hardware::read(&mut predicate, depth)?)
            })?),
            "Problem" => Self::Problem(rows(reader, depth, RowPredicates::read)?),
            "ProblemMap" => Self::Problem(only_field(reader, "map", |map| {
                let count = map.map()?;
                map.may_keep(count)?;
                let row = |_| {
                    let operation = Predicate::of_operation(map.string()?);
                    let predicates = RowPredicates {
                        bytes: Box::default(),
                        parts: vec![operation].into(),
                    };
                    Ok((predicates, Self::read(map, depth)?))
                };
                (0..count).map(row).collect()
            })?),
            "Placeholder" => {
                Self::Shard(only_field(reader, "value", |it| Ok(it.string()?))?.into())
            }
            "Single" => Self::Single(only_field(reader, "index", |it| Ok(it.integer()?))?),
            "Matching" => Table::read(reader)?.map_or(Self::Unknown(kind.into()), Self::Table),
            "DecisionTree" if reader.field("features")?.is_some() => {
                Self::Forest(Forest::read(reader)?)
            }
            "DecisionTree" | "Prediction" | "MLPClassification" | "GranularitySelection" => {
                Self::Ranked(kind.into(), indices(reader)?)
            }
            "FreeSize" => Self::Unsearched(indices(reader)?),
            _ => {
                reader.skip()?;
                Self::Unknown(kind.into())
            }
        })
    }

    /// The solutions that this node itself names, sorted and each once.
    pub(crate) fn indices(&self) -> Vec<i64> {
        let mut indices = match self {
            Self::Single(index) => vec![*index],
            Self::Table(table) => table.rows.iter().map(|row| row.index).collect(),
            Self::Forest(forest) => forest.indices().collect(),
            Self::Ranked(_, indices) | Self::Unsearched(indices) => indices.clone(),
            Self::Hardware(_) | Self::Problem(_) | Self::Shard(_) | Self::Unknown(_) => Vec::new(),
        };
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

fn rows<P>(
    reader: &mut Reader<'_>,
    depth: usize,
    predicate: impl Fn(Reader<'_>) -> Result<P, BinaryError>,
) -> Result<Vec<(P, Node)>, BinaryError> {
    only_field(reader, "rows", |rows| {
        let count = rows.array()?;
        rows.may_keep(count)?;
        let row = |_| {
            let incomplete = rows.invalid("a row without `predicate` or `library`");
            let asked = predicate(rows.field("predicate")?.ok_or(incomplete)?)?;
            let node = only_field(rows, "library", |node| Node::read(node, depth))?;
            Ok((asked, node))
        };
        (0..count).map(row).collect()
    })
}

/// Passes over a map, and returns what `read` makes of the value of `key`.
fn only_field<'a, T>(
    reader: &mut Reader<'a>,
    key: &str,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T, BinaryError>,
) -> Result<T, BinaryError> {
    let (lacking, mut value) = (
        reader.invalid("a node of the tree that lacks its contents"),
        None,
    );
    for _ in 0..reader.map()? {
        match reader.key()? == key.as_bytes() {
            true => value = Some(read(reader)?),
            false => reader.skip()?,
        }
    }
    Ok(value.ok_or(lacking)?)
}
