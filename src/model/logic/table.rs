//! The table from problem size to solution.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::parts::{Form, Part, Parts, ShapeError};
use super::{Header, Located};
use crate::formats::span::Span;
use crate::formats::yaml::Scalar;
use crate::formats::yaml::interned::{Body, Row, Rows, Value};
use crate::model::dialect::Dialect;

const KNOWN_TYPES: [&str; 13] = [
    "DecisionTree",
    "Equality",
    "Euclidean",
    "FreeSize",
    "GridBased",
    "JSD",
    "MLPClassification",
    "Manhattan",
    "Matching",
    "Prediction",
    "Random",
    "Range",
    "Ratio",
];

/// How the runtime uses a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    /// A row serves its own size only.
    Exact,
    /// A row also serves the sizes nearest to it.
    Nearest { uses_batch: bool },
    /// A row holds a lower and an upper bound for each dimension.
    Range,
    /// Every solution is a candidate, or something else than rows chooses.
    NoRows,
}

pub(crate) struct Table<'a> {
    pub(crate) lookup: Lookup,
    /// Whether it chooses in a way that we do not know.
    pub(crate) is_unknown_type: bool,
    pub(crate) span: Span,
    /// Whether null stands where its rows belong.
    pub(crate) is_null: bool,
    /// `PerfMetric`, where it is written.
    pub(crate) metric: Option<Located<String>>,
    /// Whether a size is M, N, batch and K.
    pub(crate) is_batched_gemm: bool,
    /// The positions that decision trees name, each with its place.
    pub(crate) tree_choices: Vec<(i64, Span)>,
    index_count: Option<usize>,
    listed: Option<&'a Rows>,
    /// The rows of the older mapping form, which lie too deep to be read in place.
    nested: Rows,
}

impl<'a> Table<'a> {
    pub(super) fn new(
        parts: &Parts<'a>,
        header: &Header,
        index_count: Option<usize>,
        flaws: &mut Vec<ShapeError>,
    ) -> Self {
        // Version 5's generator keeps gaining types that choose by a model, and have no rows.
        let has_rows = parts
            .get(Part::Rows)
            .is_some_and(|rows| !parts.is_null(rows));
        let is_unknown_type = parts.dialect == Dialect::Lite
            && !has_rows
            && !KNOWN_TYPES.contains(&header.library_type.value.as_str());
        let lookup = match header.library_type.value.as_str() {
            "Equality" => Lookup::Exact,
            "Range" => Lookup::Range,
            "FreeSize" | "Prediction" | "MLPClassification" | "DecisionTree" => Lookup::NoRows,
            _ if is_unknown_type => Lookup::NoRows,
            name => Lookup::Nearest {
                uses_batch: name == "GridBased" && parts.dialect != Dialect::Classic,
            },
        };
        let mut table = Self {
            lookup,
            is_unknown_type,
            span: header.library_type.span,
            is_null: false,
            metric: parts.text(Part::Metric),
            is_batched_gemm: index_count == Some(4),
            tree_choices: Vec::new(),
            index_count,
            listed: None,
            nested: Rows::default(),
        };
        match (lookup, parts.form) {
            (Lookup::NoRows, _) => table.read_trees(parts),
            (_, Form::OlderMapping) if !has_rows => table.read_nested_rows(parts, flaws),
            _ => {
                table.read_rows(parts, flaws);
                // Where a part is missing or misplaced, the index order is a consequence.
                if flaws.iter().all(|it| it.is_unread) && !table.is_null {
                    flaws.extend(table.index_order_flaw(parts));
                }
            }
        }
        if let Some(section) = parts.get(Part::Metric)
            && matches!(&section.body, Body::List(list) if !list.others.is_empty())
        {
            let message = "the metric belongs here, a name such as `DeviceEfficiency`";
            flaws.push(ShapeError::at(section.span, "PerfMetric", message));
        }
        let fewest = if lookup == Lookup::Range {
            index_count.map(|count| 2 * count)
        } else {
            index_count
        };
        if let Some(fewest) = fewest {
            let short = table.rows().iter().filter(|row| row.numbers.len() < fewest);
            flaws.extend(short.map(|row| {
                ShapeError::at(
                    row.span,
                    "size",
                    format!(
                        "the size {} has {} numbers, and needs {fewest}",
                        row.numbers,
                        row.numbers.len()
                    ),
                )
            }));
        }
        table
    }

    fn read_rows(&mut self, parts: &Parts<'a>, flaws: &mut Vec<ShapeError>) {
        let section = match parts.require(Part::Rows) {
            Ok(section) => section,
            Err(missing) => return flaws.push(missing),
        };
        self.span = section.span;
        match &section.body {
            Body::List(list) => {
                self.listed = Some(&list.rows);
                flaws.extend(list.others.iter().map(|&(item, span)| {
                    let item = parts.parsed.store.value(item, parts.typing);
                    not_a_row(span).unread_if(self.is_readable_row(parts, item) == Some(true))
                }));
                flaws.extend(list.records.iter().map(|record| not_a_row(record.span)));
            }
            _ if parts.is_null(section) => self.is_null = true,
            _ => flaws.push(ShapeError::at(
                section.span,
                "ExactLogic",
                "the size table belongs here, and must be a list",
            )),
        }
    }

    /// Whether the 2024 build finds all that it reads in a malformed row. It reads no leading
    /// dimensions, and in a `GridBased` table no speed.
    fn is_readable_row(&self, parts: &Parts<'a>, row: Value<'_>) -> Option<bool> {
        let mut halves = row.items()?;
        let (size, mut choice) = (halves.next()?.items()?, halves.next()?.items()?);
        let whole = |value: Value<'_>| match value.scalar()? {
            Scalar::Int(number) => usize::try_from(number).ok(),
            _ => None,
        };
        let index = choice.next()?;
        let Body::List(solutions) = &parts.get(Part::Solutions)?.body else {
            return None;
        };
        let has_size = size.map_while(whole).count() >= self.index_count?;
        // To Python a boolean is an index too.
        let position = match index.scalar()? {
            Scalar::Bool(flag) => usize::from(flag),
            _ => whole(index)?,
        };
        let has_solution = position < solutions.records.len();
        let speed = choice.next().and_then(Value::scalar);
        let has_speed = matches!(speed, Some(Scalar::Int(_) | Scalar::Float(_)));
        let is_grid = self.lookup == Lookup::Nearest { uses_batch: true };
        let is_read_whole = parts.dialect != Dialect::Lite2024 || self.lookup == Lookup::Range;
        Some(!is_read_whole && has_size && has_solution && (has_speed || is_grid))
    }

    /// The index order says, for each number of a size, what the runtime compares it with:
    /// 2 stands for M, 3 for N, 0 for the batch and 1 for K.
    fn index_order_flaw(&self, parts: &Parts<'a>) -> Option<ShapeError> {
        const BATCHED_GEMM: [i64; 4] = [2, 3, 0, 1];
        let section = match parts.require(Part::IndexOrder) {
            Ok(section) => section,
            Err(missing) => return Some(missing),
        };
        let flaw = |message| Some(ShapeError::at(section.span, "IndexOrder", message));
        let Body::List(list) = &section.body else {
            return flaw("the index order belongs here, as in `[2, 3, 0, 1]`");
        };
        let code = |&(item, _): &(_, Span)| parts.parsed.store.value(item, parts.typing).integer();
        let is_usual = list
            .others
            .iter()
            .take(4)
            .map(code)
            .eq(BATCHED_GEMM.map(Some));
        if self.is_batched_gemm && !is_usual && !self.rows().is_empty() {
            return flaw(
                "the index order is not `[2, 3, 0, 1]`, so sizes are not looked up by M, N, batch and K",
            );
        }
        None
    }

    fn read_nested_rows(&mut self, parts: &Parts<'a>, flaws: &mut Vec<ShapeError>) {
        let Some(field) = parts
            .mapping(Part::Library)
            .ok()
            .and_then(|library| library.get("table"))
        else {
            return flaws.push(ShapeError::at(
                self.span,
                "Library",
                "`Library` has no `table`",
            ));
        };
        self.span = field.span;
        for row in field.value.items().into_iter().flatten() {
            if !self
                .nested
                .push_value(parts.parsed.store, row.id, field.span)
            {
                flaws.push(not_a_row(field.span));
            }
        }
    }

    fn read_trees(&mut self, parts: &Parts<'a>) {
        let Some(Body::List(list)) = parts.get(Part::Library).map(|section| &section.body) else {
            return;
        };
        for region in list.records.iter().map(|record| parts.fields(record)) {
            if let Some(fallback) = region.get("fallback") {
                self.tree_choices.extend(
                    fallback
                        .value
                        .integer()
                        .map(|position| (position, fallback.span)),
                );
            }
            if let Some(trees) = region.get("trees") {
                let positions = trees
                    .value
                    .items()
                    .into_iter()
                    .flatten()
                    .filter_map(|tree| tree.get("solution")?.integer());
                self.tree_choices
                    .extend(positions.map(|position| (position, trees.span)));
            }
        }
    }

    /// The size rows. Empty for a library type that ignores them.
    pub(crate) fn rows(&self) -> &Rows {
        self.listed.unwrap_or(&self.nested)
    }

    /// Whether its rows, if any, are under the older mapping form's `Library`.
    pub(super) fn is_nested(&self) -> bool {
        self.listed.is_none() && self.lookup != Lookup::NoRows
    }

    /// The numbers of a row without its leading dimensions, filled up with zeros.
    #[inline]
    pub(crate) fn size(&self, row: Row<'_>) -> [i64; 8] {
        let mut key = [0; 8];
        let length = self
            .index_count
            .filter(|_| self.lookup != Lookup::Range)
            .unwrap_or(key.len());
        key.iter_mut()
            .zip(row.numbers.iter())
            .take(length)
            .for_each(|(slot, number)| *slot = number);
        // A fused all-to-all appends two numbers of its own to a size.
        if let (true, count @ (6 | 10)) = (self.is_batched_gemm && length == 4, row.numbers.len()) {
            [key[4], key[5]] = [count - 2, count - 1].map(|place| row.numbers.at(place));
        }
        key
    }

    /// The numbers of a row that the runtime looks it up by; the others are zero.
    #[inline]
    pub(crate) fn key(&self, row: Row<'_>) -> [i64; 8] {
        let mut key = self.size(row);
        if self.is_batched_gemm && self.lookup == (Lookup::Nearest { uses_batch: false }) {
            key[2] = 0;
        }
        key
    }

    pub(crate) fn key_hash(&self, row: Row<'_>) -> u64 {
        FxBuildHasher.hash_one(self.key(row))
    }

    /// The hashes of all keys, sorted. Equal neighbours are the only sign of repeats that a large
    /// table can afford.
    pub(crate) fn sorted_key_hashes(&self) -> Vec<u64> {
        let mut hashes: Vec<_> = self.rows().iter().map(|row| self.key_hash(row)).collect();
        hashes.sort_unstable();
        hashes
    }
}

fn not_a_row(span: Span) -> ShapeError {
    ShapeError::at(
        span,
        "row",
        "this row is not of the form `[[sizes...], [solution, speed]]`",
    )
}
