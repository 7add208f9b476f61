//! Parses logic files one after another, and remembers what they have in common.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Field, Fields, LogicDialect, ProblemType, dialect, key};
use crate::formats::yaml::interned::{Document, Pair, Store, Value};
use crate::formats::yaml::{Error, Remarks};

/// Names never come again, so the store is emptied when they have filled this much. A larger one
/// is slower, since its tables leave the processor's caches.
const STORE_BUDGET: usize = 3 << 20;

pub(crate) struct LogicReader {
    store: Store,
    memos: RefCell<Vec<Memo>>,
}

/// Which sides of an entry call for a closer look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Doubts(u8);

impl Doubts {
    pub(crate) const NONE: Self = Self(0);
    const UNJUDGED: Self = Self(4);

    pub(crate) fn new(of_type: bool, of_value: bool) -> Self {
        Self(u8::from(of_type) | u8::from(of_value) << 1)
    }

    pub(crate) fn of_type(self) -> bool {
        self.0 & 1 != 0
    }

    pub(crate) fn of_value(self) -> bool {
        self.0 & 2 != 0
    }
}

/// What is known about the store's entries under one dialect.
struct Memo {
    dialect: LogicDialect,
    doubts: Vec<Doubts>,
    problem_types: FxHashMap<Vec<Pair>, Arc<ProblemType>>,
}

impl Default for LogicReader {
    fn default() -> Self {
        let mut store = Store::default();
        store.reset(key::NAMES);
        Self {
            store,
            memos: RefCell::default(),
        }
    }
}

impl LogicReader {
    pub(crate) fn parse(&mut self, text: &[u8]) -> Result<Parsed<'_>, Error> {
        if self.store.bytes() > STORE_BUDGET {
            self.store.reset(key::NAMES);
            self.memos.get_mut().clear();
        }
        let document = Document::parse(text, &mut self.store)?;
        Ok(Parsed {
            store: &self.store,
            memos: &self.memos,
            document,
        })
    }
}

/// YAML that is yet to be understood as logic, which takes a [`LogicDialect`].
pub(crate) struct Parsed<'a> {
    pub(super) store: &'a Store,
    pub(super) document: Document,
    memos: &'a RefCell<Vec<Memo>>,
}

impl Parsed<'_> {
    pub(crate) fn remarks(&self) -> &Remarks {
        &self.document.remarks
    }

    /// The solution entries that `judge` does not find clean, each with the number of its record.
    /// It is asked once for each key and value, however many solutions and files repeat them; so it
    /// must be the same test every time, and may depend on nothing but the dialect.
    pub(crate) fn suspects<'a>(
        &self,
        dialect: &LogicDialect,
        records: impl Iterator<Item = Fields<'a>>,
        judge: impl Fn(Field<'a>) -> Doubts,
    ) -> Vec<(usize, Field<'a>, Doubts)> {
        self.with_memo(dialect, |memo| {
            memo.doubts
                .resize(self.store.written_count(), Doubts::UNJUDGED);
            let mut suspects = Vec::new();
            for (number, fields) in records.enumerate() {
                for &entry in fields.entries {
                    let doubts = &mut memo.doubts[entry.written.0 as usize];
                    if *doubts != Doubts::NONE {
                        let field = fields.field(entry);
                        if *doubts == Doubts::UNJUDGED {
                            *doubts = judge(field);
                        }
                        if *doubts != Doubts::NONE {
                            suspects.push((number, field, *doubts));
                        }
                    }
                }
            }
            suspects
        })
    }

    pub(super) fn problem_type(
        &self,
        fields: Fields<'_>,
        dialect: &LogicDialect,
    ) -> Arc<ProblemType> {
        let pairs: Vec<_> = fields
            .entries
            .iter()
            .map(|&entry| self.store.pair(entry))
            .collect();
        self.problem_type_of(&pairs, dialect)
    }

    /// The problem type that a solution holds, if it holds a mapping.
    pub(crate) fn nested_problem_type(
        &self,
        value: Value<'_>,
        dialect: &LogicDialect,
    ) -> Option<Arc<ProblemType>> {
        Some(self.problem_type_of(value.pairs()?, dialect))
    }

    fn problem_type_of(&self, pairs: &[Pair], dialect: &LogicDialect) -> Arc<ProblemType> {
        self.with_memo(dialect, |memo| {
            let known = memo.problem_types.entry(pairs.to_vec()).or_insert_with(|| {
                let (store, typing) = (self.store, dialect::typing(dialect.name));
                let given = pairs
                    .iter()
                    .map(|pair| (store.key(pair.key), store.value(pair.value, typing)))
                    .filter(|(key, _)| dialect.tables.problem_type.has(key))
                    .map(|(key, value)| (key, value.into()));
                Arc::new(ProblemType::new(given, &dialect.tables))
            });
            Arc::clone(known)
        })
    }

    fn with_memo<T>(&self, dialect: &LogicDialect, act: impl FnOnce(&mut Memo) -> T) -> T {
        let mut memos = self.memos.borrow_mut();
        let position = memos
            .iter()
            .position(|memo| memo.dialect.is(dialect))
            .unwrap_or_else(|| {
                memos.push(Memo {
                    dialect: dialect.clone(),
                    doubts: Vec::new(),
                    problem_types: FxHashMap::default(),
                });
                memos.len() - 1
            });
        act(&mut memos[position])
    }
}
