//! Keys, values and pairs, each kept once. A store outlives a document, so that the next one
//! finds nearly all of its lines already there.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::known_lines::KnownLines;
use crate::formats::yaml::sink::Extent;
use crate::formats::yaml::{Scalar, Typing, scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct KeyId(pub(crate) u32);

/// Equal ids mean equal spelling, but for layout and the kind of quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValueId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PairId(pub(crate) u32);

enum Node {
    /// `agreed` is the meaning, where it does not depend on the loader.
    Scalar {
        text: Range<u32>,
        quoted: bool,
        agreed: Option<Scalar>,
    },
    Sequence(Box<[ValueId]>, Extent),
    Mapping(Box<[PairId]>, Extent),
}

#[derive(Default)]
pub(crate) struct Store {
    key_ids: FxHashMap<Box<str>, KeyId>,
    keys: Vec<Box<str>>,
    texts: String,
    nodes: Vec<Node>,
    /// With each id its hash, so that growing does not hash the long names again.
    value_ids: HashTable<(u64, ValueId)>,
    pair_ids: FxHashMap<(KeyId, ValueId), PairId>,
    pub(super) pairs: Vec<(KeyId, ValueId)>,
    pub(super) known_lines: KnownLines,
    /// For each key, the number of the last mapping that held it.
    pub(super) key_seen_in: Vec<u64>,
    pub(super) mappings_closed: u64,
}

impl Store {
    /// The given keys get the ids 0, 1, 2 and so on.
    pub(crate) fn with_keys(keys: &[&str]) -> Self {
        let mut store = Self::default();
        for key in keys {
            store.intern_key(key);
        }
        store
    }

    /// Roughly the memory in use.
    pub(crate) fn bytes(&self) -> usize {
        self.texts.len()
            + self.known_lines.bytes()
            + 96 * self.nodes.len()
            + 32 * self.pairs.len()
            + 96 * self.keys.len()
    }

    pub(crate) fn key_id(&self, key: &str) -> Option<KeyId> {
        self.key_ids.get(key).copied()
    }

    #[inline]
    pub(crate) fn key(&self, id: KeyId) -> &str {
        &self.keys[id.0 as usize]
    }

    #[inline]
    pub(crate) fn pair(&self, id: PairId) -> (KeyId, ValueId) {
        self.pairs[id.0 as usize]
    }

    pub(crate) fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    #[inline]
    pub(crate) fn value(&self, id: ValueId, typing: Typing) -> Value<'_> {
        Value {
            store: self,
            id,
            typing,
        }
    }

    pub(super) fn intern_key(&mut self, key: &str) -> KeyId {
        self.key_id(key).unwrap_or_else(|| {
            let id = KeyId(self.keys.len() as u32);
            self.keys.push(key.into());
            self.key_seen_in.push(0);
            self.key_ids.insert(key.into(), id);
            id
        })
    }

    pub(super) fn intern_pair(&mut self, key: KeyId, value: ValueId) -> PairId {
        *self.pair_ids.entry((key, value)).or_insert_with(|| {
            self.pairs.push((key, value));
            PairId(self.pairs.len() as u32 - 1)
        })
    }

    pub(super) fn intern_scalar(&mut self, text: &str, quoted: bool) -> ValueId {
        let hash = FxBuildHasher.hash_one((text, quoted));
        let is_same = |node: &Node| matches!(node, Node::Scalar { text: range, quoted: q, .. } if *q == quoted && self.text(range) == text);
        self.find(hash, is_same).unwrap_or_else(|| {
            let start = self.texts.len() as u32;
            self.texts.push_str(text);
            self.insert(
                hash,
                Node::Scalar {
                    text: start..self.texts.len() as u32,
                    quoted,
                    agreed: scalar::agreed(text, quoted),
                },
            )
        })
    }

    pub(super) fn intern_sequence(&mut self, items: &[ValueId]) -> ValueId {
        let hash = FxBuildHasher.hash_one(items);
        self.find(
            hash,
            |node| matches!(node, Node::Sequence(known, _) if **known == *items),
        )
        .unwrap_or_else(|| {
            let extent = self.extent_around(items.iter().copied());
            self.insert(hash, Node::Sequence(items.into(), extent))
        })
    }

    pub(super) fn intern_mapping(&mut self, pairs: &[PairId]) -> ValueId {
        let hash = FxBuildHasher.hash_one(pairs);
        self.find(
            hash,
            |node| matches!(node, Node::Mapping(known, _) if **known == *pairs),
        )
        .unwrap_or_else(|| {
            let extent = self.extent_around(pairs.iter().map(|&pair| self.pair(pair).1));
            self.insert(hash, Node::Mapping(pairs.into(), extent))
        })
    }

    pub(super) fn extent(&self, id: ValueId) -> Extent {
        match self.node(id) {
            Node::Scalar { .. } => Extent::LEAF,
            Node::Sequence(_, extent) | Node::Mapping(_, extent) => *extent,
        }
    }

    #[inline]
    pub(super) fn items(&self, id: ValueId) -> Option<&[ValueId]> {
        match self.node(id) {
            Node::Sequence(items, _) => Some(items),
            _ => None,
        }
    }

    pub(super) fn pairs_of(&self, id: ValueId) -> Option<&[PairId]> {
        match self.node(id) {
            Node::Mapping(pairs, _) => Some(pairs),
            _ => None,
        }
    }

    pub(super) fn spelling(&self, id: ValueId) -> Option<(&str, bool)> {
        match self.node(id) {
            Node::Scalar { text, quoted, .. } => Some((self.text(text), *quoted)),
            _ => None,
        }
    }

    fn extent_around(&self, children: impl Iterator<Item = ValueId>) -> Extent {
        let mut extent = Extent::EMPTY_COLLECTION;
        children.for_each(|child| extent.include(self.extent(child)));
        extent
    }

    #[inline]
    fn node(&self, id: ValueId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    fn text(&self, range: &Range<u32>) -> &str {
        &self.texts[range.start as usize..range.end as usize]
    }

    fn find(&self, hash: u64, is_same: impl Fn(&Node) -> bool) -> Option<ValueId> {
        self.value_ids
            .find(hash, |&(known, id)| known == hash && is_same(self.node(id)))
            .map(|&(_, id)| id)
    }

    fn insert(&mut self, hash: u64, node: Node) -> ValueId {
        let id = ValueId(self.nodes.len() as u32);
        self.nodes.push(node);
        self.value_ids
            .insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }
}

/// An interned value, as one loader types it.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    store: &'a Store,
    pub(crate) id: ValueId,
    typing: Typing,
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
        match self.scalar()? {
            Scalar::Int(value) => Some(value),
            Scalar::Bool(value) => Some(value.into()),
            Scalar::Float(value) if value.fract() == 0.0 => Some(value as i64),
            _ => None,
        }
    }

    /// As Python's `bool` has it.
    pub(crate) fn is_truthy(self) -> bool {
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

    pub(crate) fn entries(self) -> Option<impl Iterator<Item = (&'a str, Value<'a>)> + Clone> {
        Some(self.store.pairs_of(self.id)?.iter().map(move |&pair| {
            let (key, id) = self.store.pair(pair);
            (self.store.key(key), Self { id, ..self })
        }))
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
