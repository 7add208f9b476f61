//! Reads an interned value.

use std::fmt;

use super::store::{Node, Pair, Store, ValueId};
use crate::formats::yaml::{Scalar, Typing, scalar};

/// An interned value, as one loader types it.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    store: &'a Store,
    pub(crate) id: ValueId,
    typing: Typing,
}

impl Store {
    #[inline]
    pub(crate) fn value(&self, id: ValueId, typing: Typing) -> Value<'_> {
        Value {
            store: self,
            id,
            typing,
        }
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn scalar(self) -> Option<Scalar> {
        match self.store.node(self.id) {
            Node::Scalar {
                agreed: Some(scalar),
                ..
            } => Some(*scalar),
            Node::Scalar { text, quoted, .. } => {
                Some(self.typing.resolve(self.store.text(text), *quoted))
            }
            _ => None,
        }
    }

    /// The text of any scalar.
    pub(crate) fn text(self) -> Option<&'a str> {
        self.store.spelling(self.id).map(|(text, _)| text)
    }

    /// The text of a scalar that is a string.
    pub(crate) fn string(self) -> Option<&'a str> {
        self.text().filter(|_| self.scalar() == Some(Scalar::Str))
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        self.scalar() == Some(Scalar::Null)
    }

    /// The integer that Python holds this equal to: `1`, `1.0` and `true` are all 1.
    #[inline]
    pub(crate) fn integer(self) -> Option<i64> {
        match self.store.small_integer(self.id) {
            Some(small) => Some(small.into()),
            None => self.other_integer(),
        }
    }

    #[inline(never)]
    fn other_integer(self) -> Option<i64> {
        self.scalar()?.integer()
    }

    /// Whether Python's `bool` takes the value for true.
    pub(crate) fn is_truthy(self) -> bool {
        if let Some(small) = self.store.small_integer(self.id) {
            return small != 0;
        }
        match self.store.node(self.id) {
            Node::Sequence(items, _) => !items.is_empty(),
            Node::Mapping(pairs, _) => !pairs.is_empty(),
            Node::Scalar { text, .. } => {
                !text.is_empty() && !self.is_null() && self.integer() != Some(0)
            }
        }
    }

    pub(crate) fn items(self) -> Option<impl ExactSizeIterator<Item = Value<'a>> + Clone> {
        Some(
            self.store
                .items(self.id)?
                .iter()
                .map(move |&id| Self { id, ..self }),
        )
    }

    /// A list of exactly `N` integers.
    pub(crate) fn integers<const N: usize>(self) -> Option<[i64; N]> {
        let mut numbers = [0; N];
        for (number, item) in numbers
            .iter_mut()
            .zip(self.items().filter(|items| items.len() == N)?)
        {
            *number = item.integer()?;
        }
        Some(numbers)
    }

    pub(crate) fn pairs(self) -> Option<&'a [Pair]> {
        self.store.pairs_of(self.id)
    }

    pub(crate) fn entries(self) -> Option<impl Iterator<Item = (&'a str, Value<'a>)> + Clone> {
        Some(
            self.pairs()?
                .iter()
                .map(move |&Pair { key, value: id }| (self.store.key(key), Self { id, ..self })),
        )
    }

    pub(crate) fn get(self, key: &str) -> Option<Value<'a>> {
        self.entries()?
            .find(|&(name, _)| name == key)
            .map(|(_, value)| value)
    }
}

/// Flow style, for messages.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((text, quoted)) = self.store.spelling(self.id) {
            scalar::write(out, text, quoted)
        } else if let Some(items) = self.items() {
            write!(
                out,
                "[{}]",
                items
                    .map(|item| item.to_string())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        } else {
            let entries: Vec<_> = self
                .entries()
                .into_iter()
                .flatten()
                .map(|(key, value)| format!("{key}: {value}"))
                .collect();
            write!(out, "{{{}}}", entries.join(", "))
        }
    }
}
