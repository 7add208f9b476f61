//! A logic file: one problem type, its solutions, and a table from problem size to solution.

mod dialect;
mod header;
mod kernel;
mod key;
mod parts;
mod places;
mod problem_type;
mod reader;
mod renumbering;
mod solution;
mod summary;
mod table;

use std::path::Path;
use std::sync::Arc;

pub(crate) use dialect::LogicDialect;
pub(crate) use header::{Header, Located};
pub(crate) use kernel::{Kernel, Operand, Operands};
pub(crate) use key::Key;
pub(crate) use parts::{Form, ShapeError, list_form_names};
pub(crate) use places::{Places, RowPlaces, numbers_in};
pub(crate) use problem_type::ProblemType;
pub(crate) use reader::{Doubts, LogicReader, Parsed};
pub(crate) use renumbering::{Meaning, Renumbering};
pub(crate) use solution::{Field, Fields, Solution};
pub(crate) use summary::{Heading, Summary, parse_uid, spell_uid};
pub(crate) use table::{Lookup, Table};

use crate::formats::span::Span;
use crate::formats::stand_in::StandIn;
use crate::formats::yaml::interned::Body;
use crate::model::product::Product;
use parts::{Part, Parts};
use solution::Defaults;

pub(crate) struct Logic<'a> {
    pub(crate) parsed: &'a Parsed<'a>,
    pub(crate) dialect: &'a LogicDialect,
    pub(crate) form: Form,
    pub(crate) header: Header,
    pub(crate) problem_type: Arc<ProblemType>,
    /// The ProblemType as it is written.
    pub(crate) problem_fields: Fields<'a>,
    pub(crate) default_solution: Option<Fields<'a>>,
    pub(crate) solutions: Vec<Solution<'a>>,
    pub(crate) solutions_span: Span,
    pub(crate) table: Table<'a>,
    /// Faults of shape that leave the rest readable.
    pub(crate) flaws: Vec<ShapeError>,
}

impl<'a> Logic<'a> {
    /// Reads parsed YAML as logic. Fails if the file's shape leaves nothing to judge.
    pub(crate) fn new(
        parsed: &'a Parsed<'a>,
        dialect: &'a LogicDialect,
    ) -> Result<Self, ShapeError> {
        let parts = Parts::new(parsed, dialect.name)?;
        parts.check_length()?;
        let mut flaws = Vec::new();
        let header = Header::new(&parts, &mut flaws)?;
        let problem_fields = parts.mapping(Part::ProblemType)?;
        let default_solution = match parts
            .get(Part::DefaultSolution)
            .filter(|section| !parts.is_null(section))
        {
            Some(_) => Some(parts.mapping(Part::DefaultSolution)?),
            None => None,
        };

        let section = parts.require(Part::Solutions)?;
        let Body::List(list) = &section.body else {
            return Err(ShapeError::at(
                section.span,
                "Solutions",
                "the solutions are not a list",
            ));
        };
        let stray = list
            .others
            .first()
            .map(|&(_, span)| span)
            .or_else(|| list.rows.iter().next().map(|row| row.span));
        if let Some(span) = stray {
            return Err(ShapeError::at(
                span,
                "Solutions",
                "this item of the solution list is not a mapping",
            ));
        }
        let defaults = default_solution.map(Defaults::new);
        let solutions = list
            .records
            .iter()
            .enumerate()
            .map(|(position, record)| {
                Solution::new(position, parts.fields(record), defaults.clone(), dialect)
            })
            .collect();

        let problem_type = parsed.problem_type(problem_fields, dialect);
        let table = Table::new(&parts, &header, problem_type.index_count(), &mut flaws);
        Ok(Self {
            parsed,
            dialect,
            form: parts.form,
            header,
            problem_type,
            problem_fields,
            default_solution,
            solutions,
            solutions_span: section.span,
            table,
            flaws,
        })
    }

    /// Reads a file by the bundled tables that fit it, for a caller that judges nothing. The model
    /// borrows from its reader, so it can only be lent.
    pub(crate) fn lend<T>(
        path: &Path,
        text: &[u8],
        work: impl FnOnce(&Logic<'_>) -> T,
    ) -> Result<T, String> {
        let mut reader = LogicReader::default();
        let cause = |message| StandIn::of(text).map_or(message, |it| it.to_string());
        let parsed = reader.parse(text).map_err(|error| cause(error.message))?;
        let expected = Product::of_path(path).map(Product::oldest_dialect);
        let dialect = LogicDialect::guess(&parsed, parsed.likely_dialect(expected));
        Ok(work(
            &Logic::new(&parsed, &dialect).map_err(|flaw| cause(flaw.message))?,
        ))
    }

    /// Reads only the header and the problem type, which is all that the start of a file holds.
    pub(crate) fn heading(
        parsed: &Parsed<'_>,
        dialect: &LogicDialect,
    ) -> Option<(Header, Arc<ProblemType>)> {
        let parts = Parts::new(parsed, dialect.name).ok()?;
        let header = Header::new(&parts, &mut Vec::new()).ok()?;
        Some((
            header,
            parsed.problem_type(parts.mapping(Part::ProblemType).ok()?, dialect),
        ))
    }

    /// The solution that a row names by its position.
    pub(crate) fn solution(&self, position: i32) -> Option<&Solution<'a>> {
        self.solutions.get(usize::try_from(position).ok()?)
    }

    /// The solutions' own entries, and those of `DefaultSolution`.
    pub(crate) fn solution_fields(&self) -> impl Iterator<Item = Fields<'a>> {
        self.default_solution
            .into_iter()
            .chain(self.solutions.iter().map(|solution| solution.fields))
    }
}
