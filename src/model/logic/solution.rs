//! Typed views of a mapping in a logic file, and of a solution.

use std::sync::Arc;

use super::LogicDialect;
use super::key::{Key, NAMES};
use crate::formats::span::Span;
use crate::formats::yaml::Typing;
use crate::formats::yaml::interned::{Entry, KeyId, Pair, Store, Value, ValueId};
use crate::model::custom_kernel::CustomKernel;
use crate::model::tables;

/// The entries of a mapping, as written.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub(super) store: &'a Store,
    pub(super) entries: &'a [Entry],
    pub(super) typing: Typing,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) key: &'a str,
    pub(crate) value: Value<'a>,
    /// The same for every entry with this key and value, within one file.
    pub(crate) pair: Pair,
    pub(crate) span: Span,
    pub(crate) value_span: Span,
}

impl Field<'_> {
    pub(crate) fn is(&self, key: Key) -> bool {
        self.pair.key.0 == key as u32
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn iter(self) -> impl Iterator<Item = Field<'a>> {
        self.entries.iter().map(move |&entry| self.field(entry))
    }

    pub(crate) fn get(self, key: &str) -> Option<Field<'a>> {
        self.find(self.store.key_id(key)?)
    }

    fn find(self, key: KeyId) -> Option<Field<'a>> {
        self.entries
            .iter()
            .find(|&&entry| self.store.pair(entry).key == key)
            .map(|&entry| self.field(entry))
    }

    /// The first entry of each key in `records`, with the record that holds it.
    pub(crate) fn first_of_each_key(records: impl Iterator<Item = Self>) -> Vec<(Field<'a>, Self)> {
        let (mut seen, mut firsts) = (Vec::new(), Vec::new());
        for record in records {
            seen.resize(record.store.key_count(), false);
            for &entry in record.entries {
                if !std::mem::replace(&mut seen[record.store.pair(entry).key.0 as usize], true) {
                    firsts.push((record.field(entry), record));
                }
            }
        }
        firsts
    }

    pub(super) fn field(self, entry: Entry) -> Field<'a> {
        let pair = self.store.pair(entry);
        Field {
            key: self.store.key(pair.key),
            value: self.store.value(pair.value, self.typing),
            pair,
            span: self.store.span(entry),
            value_span: self.store.value_span(entry),
        }
    }
}

impl From<Value<'_>> for tables::Value {
    fn from(value: Value<'_>) -> Self {
        if let Some(scalar) = value.scalar() {
            Self::from_scalar(scalar, value.text().unwrap_or_default())
        } else if let Some(items) = value.items() {
            Self::List(items.map(Self::from).collect())
        } else {
            let key = |key| Self::from_scalar(Typing::Yaml11.resolve(key, false), key);
            Self::Map {
                entries: value
                    .entries()
                    .into_iter()
                    .flatten()
                    .map(|(name, value)| (key(name), value.into()))
                    .collect(),
            }
        }
    }
}

/// One kernel's parameters. `integer`, `integers` and `flag` answer as the build would: from the
/// custom kernel, else the solution, else `DefaultSolution`, else the generator's defaults.
#[derive(Clone)]
pub(crate) struct Solution<'a> {
    /// What the rows of the table call it.
    pub(crate) position: usize,
    pub(crate) fields: Fields<'a>,
    /// Set by whoever can look the kernel up.
    pub(crate) custom_kernel: Option<Arc<CustomKernel>>,
    slots: Slots,
    defaults: Option<Arc<Defaults<'a>>>,
    dialect: &'a LogicDialect,
}

/// The values that a mapping gives the keys which rules ask for. All other keys share a last slot.
#[derive(Clone)]
struct Slots([Option<ValueId>; NAMES.len() + 1]);

impl Slots {
    fn of(fields: Fields<'_>) -> Self {
        let mut slots = [None; _];
        for &entry in fields.entries {
            let Pair { key, value } = fields.store.pair(entry);
            slots[NAMES.len().min(key.0 as usize)] = Some(value);
        }
        Self(slots)
    }
}

/// A file's `DefaultSolution`.
pub(super) struct Defaults<'a> {
    fields: Fields<'a>,
    slots: Slots,
}

impl<'a> Defaults<'a> {
    pub(super) fn new(fields: Fields<'a>) -> Arc<Self> {
        let mut slots = Slots::of(fields);
        slots.0[Key::SolutionUID as usize] = None;
        Arc::new(Self { fields, slots })
    }
}

impl<'a> Solution<'a> {
    pub(super) fn new(
        position: usize,
        fields: Fields<'a>,
        defaults: Option<Arc<Defaults<'a>>>,
        dialect: &'a LogicDialect,
    ) -> Self {
        Self {
            position,
            fields,
            custom_kernel: None,
            slots: Slots::of(fields),
            defaults,
            dialect,
        }
    }

    /// The entry in this solution or in `DefaultSolution`. It is searched for, unlike a value.
    pub(crate) fn field(&self, key: Key) -> Option<Field<'a>> {
        self.value(key)?;
        let fields = match self.sets(key) {
            true => self.fields,
            false => self.defaults.as_ref()?.fields,
        };
        fields.find(KeyId(key as u32))
    }

    #[inline]
    pub(crate) fn value(&self, key: Key) -> Option<Value<'a>> {
        let inherited = || self.defaults.as_ref()?.slots.0[key as usize];
        let value = self.slots.0[key as usize].or_else(inherited)?;
        Some(self.fields.store.value(value, self.fields.typing))
    }

    /// Whether the solution writes `key` itself, rather than take it from `DefaultSolution`.
    pub(crate) fn sets(&self, key: Key) -> bool {
        self.slots.0[key as usize].is_some()
    }

    /// Where `key` is written, or else where the solution starts.
    pub(crate) fn span_of(&self, key: Key) -> Span {
        self.field(key).map_or(self.fields.span, |field| field.span)
    }

    pub(crate) fn integer(&self, key: Key) -> Option<i64> {
        self.resolve(key, Value::integer, tables::Value::integer)
    }

    pub(crate) fn integers<const N: usize>(&self, key: Key) -> Option<[i64; N]> {
        self.resolve(key, Value::integers, |value| match value {
            tables::Value::List(items) => items
                .iter()
                .map(tables::Value::integer)
                .collect::<Option<Vec<_>>>()?
                .try_into()
                .ok(),
            _ => None,
        })
    }

    pub(crate) fn flag(&self, key: Key) -> Option<bool> {
        self.resolve(
            key,
            |value| Some(value.is_truthy()),
            |value| Some(value.is_truthy()),
        )
    }

    /// The value that the build would use, for a message.
    pub(crate) fn shown(&self, key: Key) -> String {
        self.resolve(
            key,
            |value| Some(value.to_string()),
            |value| Some(value.to_string()),
        )
        .unwrap_or_else(|| "missing".to_owned())
    }

    fn resolve<T>(
        &self,
        key: Key,
        written: impl FnOnce(Value<'a>) -> Option<T>,
        given: impl FnOnce(&tables::Value) -> Option<T>,
    ) -> Option<T> {
        if let Some(value) = self
            .custom_kernel
            .as_ref()
            .and_then(|kernel| kernel.parameters.get(key.name()))
        {
            return given(value);
        }
        match self.value(key) {
            Some(value) => written(value),
            None => given(self.dialect.tables.solution_defaults.get(key.name())?),
        }
    }

    pub(crate) fn name(&self) -> Option<&'a str> {
        self.value(Key::SolutionNameMin)?
            .string()
            .filter(|name| !name.is_empty())
    }

    /// Its `SolutionUID`, if that is well formed and not zero, which stands for none.
    pub(crate) fn uid(&self) -> Option<u64> {
        super::parse_uid(self.value(Key::SolutionUID)?.text()?).filter(|&uid| uid != 0)
    }

    /// What a waiver knows this solution by. Positions change with every merge, and names do not.
    pub(crate) fn subject(&self) -> &'a str {
        self.name()
            .or_else(|| self.custom_kernel_name().map(|(name, _)| name))
            .unwrap_or("unnamed solution")
    }

    /// The hand-written kernel that it stands for, and where it says so.
    pub(crate) fn custom_kernel_name(&self) -> Option<(&'a str, Span)> {
        let described = self
            .value(Key::CustomKernel)
            .filter(|block| !block.get("generated").is_some_and(Value::is_truthy));
        let names = [
            (
                Key::CustomKernel,
                described.and_then(|block| block.get("name")),
            ),
            (Key::CustomKernelName, self.value(Key::CustomKernelName)),
        ];
        names.into_iter().find_map(|(key, name)| {
            Some((
                name?.string().filter(|name| !name.is_empty())?,
                self.span_of(key),
            ))
        })
    }

    /// Whether it is compiled from HIP source, and so for no ISA in particular.
    pub(crate) fn is_source(&self) -> bool {
        self.value(Key::KernelLanguage).and_then(Value::text) == Some("Source")
    }
}

/// "solution 3 (Cijk_Ailk_Bljk_HHS_BH_MT64x64x32…)", for a message.
impl std::fmt::Display for Solution<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const SHOWN: usize = 120;
        write!(out, "solution {}", self.position)?;
        self.name().map_or(Ok(()), |name| {
            write!(
                out,
                " ({name:.SHOWN$}{})",
                if name.len() > SHOWN { "\u{2026}" } else { "" }
            )
        })
    }
}
