//! A catalog: a `.dat` file of solutions, and the tree that selects among them.

mod ext_ops;
mod forest;
mod hardware;
mod limit;
mod mapping;
mod node;
mod predicate;
mod problem_class;
mod problem_type;
mod scalar;
mod schema;
mod size_mapping;
mod size_table;
mod solution;
mod survey;
mod tree;

pub(crate) use self::ext_ops::{ExtOps, ListedExtOp};
pub(crate) use self::forest::Forest;
pub(crate) use self::hardware::Hardware;
pub(crate) use self::limit::{Extents, Limit, Reach, product};
pub(crate) use self::mapping::Mapping;
pub(crate) use self::node::Node;
pub(crate) use self::predicate::{Bound, Condition, Dimension, Predicate};
pub(crate) use self::problem_class::{Conflict, ProblemClass, SolutionGroup};
pub(crate) use self::problem_type::{InputScale, ProblemType, Tensor, VectorAxis};
pub(crate) use self::schema::{Family, LAST_KNOWN_RELEASE, Need, Section};
pub(crate) use self::size_mapping::{Accumulation, ArgumentSupport, SizeMapping};
pub(crate) use self::size_table::{SizeKey, SizeTables, Table, TableKind, TableRow};
pub(crate) use self::solution::Solution;
use self::solution::SolutionReader;
pub(crate) use self::survey::{Breach, Form, Place, Survey, Tally, UnknownName};
pub(crate) use self::tree::{Route, Tree};
use crate::formats::binary::BinaryError;
use crate::formats::msgpack::{Error, Reader};

/// The `format_version` of the layout that keeps its solutions in one blob, behind an index.
const INDEXED_LAYOUT: i64 = 2;

/// A master or a shard, which have one shape. A lazy master has no solutions of its own.
#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) solutions: Vec<Solution>,
    /// Whether it keeps its solutions in one blob, behind an index.
    pub(crate) is_indexed: bool,
    pub(crate) groups: Vec<SolutionGroup>,
    pub(crate) tree: Tree,
    pub(crate) survey: Survey,
}

impl Catalog {
    /// Whether `head` begins a plain catalog, which has no magic number.
    pub(crate) fn begins(head: &[u8]) -> bool {
        let has = |key| {
            Reader::new(head)
                .field(key)
                .is_ok_and(|value| value.is_some())
        };
        ["solutions", "solutions_index", "library"]
            .into_iter()
            .any(has)
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, BinaryError> {
        // The schema can name the key where the reader has only a byte's position.
        let mut catalog = Self::read(bytes).map_err(|error| match error {
            BinaryError::Malformed(what) => {
                BinaryError::Malformed(Survey::explain(bytes).unwrap_or(what))
            }
            other => other,
        })?;
        catalog.survey = Survey::of(bytes, &catalog)?;
        Ok(catalog)
    }

    fn read(bytes: &[u8]) -> Result<Self, BinaryError> {
        let (solutions, is_indexed, tree) = read_parts(bytes, |tree| Ok(Tree::read(tree)?))?;
        let groups = SolutionGroup::all_of(&solutions, bytes);
        Ok(Self {
            solutions,
            is_indexed,
            groups,
            tree,
            survey: Survey::default(),
        })
    }

    /// Reads what a search for a solution needs, and does not hold it to the loader's schema.
    pub(crate) fn parse_for_search(bytes: &[u8]) -> Result<(Vec<Solution>, Node), BinaryError> {
        let (solutions, _, root) = read_parts(bytes, |tree| Node::read(tree, 0))?;
        Ok((solutions, root))
    }
}

/// The solutions, whether they are behind an index, and what `read_tree` makes of the tree.
fn read_parts<T>(
    bytes: &[u8],
    read_tree: fn(&mut Reader<'_>) -> Result<T, BinaryError>,
) -> Result<(Vec<Solution>, bool, T), BinaryError> {
    let mut reader = Reader::new(bytes);
    let mut solution_reader = SolutionReader::default();
    let (mut solutions, mut tree, mut index, mut blob) = (None, None, None, None);
    for _ in 0..reader.map()? {
        match reader.key()? {
            b"solutions" => solutions = Some(reader.list(|reader| solution_reader.read(reader))?),
            b"library" => tree = Some(read_tree(&mut reader)?),
            b"solutions_index" => index = Some(reader.list(Reader::integer::<i64>)?),
            b"solutions_blob" => {
                let length = reader.binary()?.len();
                blob = Some(reader.position() - length..reader.position());
            }
            b"format_version" => match reader.integer::<i64>()? {
                ..=INDEXED_LAYOUT => {}
                version => {
                    return Err(BinaryError::Unknown(format!("catalog format {version}")));
                }
            },
            _ => reader.skip()?,
        }
    }
    let is_indexed = solutions.is_none();
    let mut solutions = match (index.zip(blob), solutions) {
        (Some((index, blob)), _) => indexed_solutions(&index, &bytes[..blob.end], blob.start)?,
        (None, Some(solutions)) => solutions,
        (None, None) => return Err(BinaryError::malformed("it has no `solutions`")),
    };
    solutions.shrink_to_fit();
    let tree = tree.ok_or_else(|| BinaryError::malformed("it has no `library`"))?;
    Ok((solutions, is_indexed, tree))
}

/// Reads the solutions that (index, offset, length) triples place in the blob at `bytes[start..]`.
fn indexed_solutions(
    index: &[i64],
    bytes: &[u8],
    start: usize,
) -> Result<Vec<Solution>, BinaryError> {
    let (triples, []) = index.as_chunks::<3>() else {
        return Err(BinaryError::malformed(
            "its `solutions_index` is not a list of triples",
        ));
    };
    let mut solution_reader = SolutionReader::default();
    let mut unclaimed = bytes.len() - start;
    let read = |&[index, offset, length]: &[i64; 3]| {
        let misplaced = || {
            BinaryError::Malformed(format!(
                "`solutions_index` misplaces solution {index} in the blob"
            ))
        };
        let (offset, length) = (usize::try_from(offset)
            .ok()
            .zip(usize::try_from(length).ok()))
        .ok_or_else(misplaced)?;
        unclaimed = unclaimed.checked_sub(length).ok_or_else(misplaced)?;
        let slice = bytes
            .get(..(start + length).saturating_add(offset))
            .ok_or_else(misplaced)?;
        match solution_reader.read(&mut Reader::at(slice, start + offset)) {
            Ok(solution) if solution.index == index => Ok(solution),
            Ok(_) | Err(Error::Ended { .. }) => Err(misplaced()),
            Err(error) => Err(error.into()),
        }
    };
    triples.iter().map(read).collect()
}
