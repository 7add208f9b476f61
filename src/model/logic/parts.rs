//! Finds the parts of a logic file, by position in the list form and by key in the mapping forms.

use super::{Fields, Located, Parsed, dialect};
use crate::formats::span::Span;
use crate::formats::yaml::Typing;
use crate::formats::yaml::interned::{Body, Record, Root, Section, Value};
use crate::model::dialect::Dialect;

const FEWEST_ITEMS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    List,
    /// Version 5's mapping form, with `ExactLogic`.
    Mapping,
    /// The older mapping form, whose table is under `Library`.
    OlderMapping,
}

/// A fault in the shape of a logic file.
#[derive(Clone, Debug)]
pub(crate) struct ShapeError {
    pub(crate) span: Option<Span>,
    /// The part that is at fault.
    pub(crate) part: &'static str,
    pub(crate) message: String,
    /// Whether it lies where the build never looks.
    pub(crate) is_unread: bool,
}

impl ShapeError {
    pub(super) fn at(
        span: impl Into<Option<Span>>,
        part: &'static str,
        message: impl Into<String>,
    ) -> Self {
        Self {
            span: span.into(),
            part,
            message: message.into(),
            is_unread: false,
        }
    }

    pub(super) fn unread_if(self, is_unread: bool) -> Self {
        Self { is_unread, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Version,
    Schedule,
    Architecture,
    CuCount,
    IsApu,
    Devices,
    ProblemType,
    Solutions,
    IndexOrder,
    Rows,
    Metric,
    LibraryType,
    DefaultSolution,
    Library,
    Fp16AltImpl,
    Fp16AltImplRound,
}

impl Part {
    /// Its key in a mapping, and its position in a list.
    fn place(self, dialect: Dialect) -> (&'static str, Option<usize>) {
        let is_classic = dialect == Dialect::Classic;
        match self {
            Self::Version => ("MinimumRequiredVersion", Some(0)),
            Self::Schedule => ("ScheduleName", Some(1)),
            Self::Architecture => ("ArchitectureName", Some(2)),
            Self::CuCount => ("CUCount", None),
            Self::IsApu => ("IsAPU", None),
            Self::Devices => ("DeviceNames", Some(3)),
            Self::ProblemType => ("ProblemType", Some(4)),
            Self::Solutions => ("Solutions", Some(5)),
            Self::IndexOrder => ("IndexOrder", Some(6)),
            Self::Rows => ("ExactLogic", Some(7)),
            Self::Metric => ("PerfMetric", Some(10)),
            Self::LibraryType => ("LibraryType", Some(if is_classic { 12 } else { 11 })),
            Self::DefaultSolution => ("DefaultSolution", (dialect == Dialect::Lite).then_some(12)),
            Self::Library => ("Library", None),
            Self::Fp16AltImpl => ("Fp16AltImpl", is_classic.then_some(11)),
            Self::Fp16AltImplRound => ("Fp16AltImplRound", is_classic.then_some(13)),
        }
    }
}

/// The names of the list form's items, in order.
pub(crate) fn list_form_names(dialect: Dialect) -> Vec<&'static str> {
    use Part::*;
    let name = |part: Part| part.place(dialect).0;
    let first = [
        Version,
        Schedule,
        Architecture,
        Devices,
        ProblemType,
        Solutions,
        IndexOrder,
        Rows,
    ];
    let last: &[_] = match dialect {
        Dialect::Classic => &[Metric, Fp16AltImpl, LibraryType, Fp16AltImplRound],
        _ => &[Metric, LibraryType, DefaultSolution],
    };
    let unread = ["RangeLogic", "TileSelectionIndices"];
    (first.map(name).into_iter().chain(unread))
        .chain(last.iter().copied().map(name))
        .collect()
}

pub(super) struct Parts<'a> {
    pub(super) parsed: &'a Parsed<'a>,
    pub(super) form: Form,
    pub(super) dialect: Dialect,
    pub(super) typing: Typing,
}

impl<'a> Parts<'a> {
    pub(super) fn new(parsed: &'a Parsed<'a>, dialect: Dialect) -> Result<Self, ShapeError> {
        let mut parts = Self {
            parsed,
            form: Form::Mapping,
            dialect,
            typing: dialect::typing(dialect),
        };
        let is_older = || {
            matches!(
                parts.text(Part::LibraryType).map(|it| it.value).as_deref(),
                Some("Matching" | "DecisionTree" | "FreeSize")
            ) && parts.get(Part::Library).is_some()
        };
        parts.form = match parsed.document.root {
            Root::Sequence => Form::List,
            Root::Mapping if is_older() => Form::OlderMapping,
            Root::Mapping => Form::Mapping,
            Root::Absent | Root::Scalar => {
                return Err(ShapeError::at(
                    None,
                    "root",
                    "the file holds neither a list nor a mapping",
                ));
            }
        };
        Ok(parts)
    }

    pub(super) fn check_length(&self) -> Result<(), ShapeError> {
        let sections = &self.parsed.document.sections;
        if self.form == Form::List && sections.len() < FEWEST_ITEMS {
            let message = format!(
                "the file's list has {} of at least {FEWEST_ITEMS} items; it may have been cut short",
                sections.len()
            );
            return Err(ShapeError::at(self.last_span(), "root", message));
        }
        Ok(())
    }

    pub(super) fn last_span(&self) -> Option<Span> {
        self.parsed.document.sections.last().map(|last| last.span)
    }

    pub(super) fn get(&self, part: Part) -> Option<&'a Section> {
        let (key, position) = part.place(self.dialect);
        let sections = &self.parsed.document.sections;
        match self.form {
            // Some files hold a stray word where version 5's optional DefaultSolution goes.
            Form::List if matches!(part, Part::DefaultSolution) => sections
                .get(position?)
                .filter(|section| matches!(section.body, Body::Record(_))),
            Form::List => sections.get(position?),
            _ => {
                let key = self.parsed.store.key_id(key)?;
                sections.iter().rfind(|section| section.key == Some(key))
            }
        }
    }

    pub(super) fn name(&self, part: Part) -> &'static str {
        part.place(self.dialect).0
    }

    pub(super) fn require(&self, part: Part) -> Result<&'a Section, ShapeError> {
        let name = self.name(part);
        self.get(part)
            .ok_or_else(|| ShapeError::at(None, name, format!("the file has no `{name}`")))
    }

    pub(super) fn scalar(&self, section: &Section) -> Option<Value<'a>> {
        match section.body {
            Body::Scalar(value) => Some(self.parsed.store.value(value, self.typing)),
            _ => None,
        }
    }

    pub(super) fn is_null(&self, section: &Section) -> bool {
        self.scalar(section).is_some_and(Value::is_null)
    }

    /// A part that is a scalar other than null.
    pub(super) fn text(&self, part: Part) -> Option<Located<String>> {
        let section = self.get(part)?;
        Located::text(self.scalar(section)?, section.span)
    }

    pub(super) fn mapping(&self, part: Part) -> Result<Fields<'a>, ShapeError> {
        let section = self.require(part)?;
        match &section.body {
            Body::Record(record) => Ok(self.fields(record)),
            _ => Err(ShapeError::at(
                section.span,
                self.name(part),
                format!("`{}` belongs here, and must be a mapping", self.name(part)),
            )),
        }
    }

    pub(super) fn fields(&self, record: &Record) -> Fields<'a> {
        Fields {
            store: self.parsed.store,
            entries: self.parsed.document.entries(record),
            typing: self.typing,
            span: record.span,
        }
    }

    pub(super) fn version(&self) -> Option<Located<String>> {
        if self.form != Form::List {
            return self.text(Part::Version);
        }
        let field = self
            .mapping(Part::Version)
            .ok()?
            .get(self.name(Part::Version))?;
        Located::text(field.value, field.value_span)
    }
}
