//! Keys, values and entries, each kept once. A store outlives a document, so that the next one
//! finds nearly all of its lines already there.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Entry;
use super::known_lines::KnownLines;
use crate::formats::span::Span;
use crate::formats::yaml::sink::Extent;
use crate::formats::yaml::{Scalar, scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct KeyId(pub(crate) u32);

/// Equal ids mean equal spelling, but for layout and the kind of quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueId(NonZeroU32);

impl ValueId {
    /// Ids count from 1, so that an `Option` of one takes no more room.
    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pair {
    pub(crate) key: KeyId,
    pub(crate) value: ValueId,
}

/// A pair in one layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Written {
    pair: Pair,
    /// Counted from the start of the key.
    value_span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WrittenId(pub(crate) u32);

pub(super) enum Node {
    /// `agreed` is the meaning, where it does not depend on the loader.
    Scalar {
        text: Range<u32>,
        quoted: bool,
        agreed: Option<Scalar>,
    },
    Sequence(Box<[ValueId]>, Extent),
    Mapping(Box<[Pair]>, Extent),
}

#[derive(Default)]
pub(crate) struct Store {
    key_ids: FxHashMap<Box<str>, KeyId>,
    keys: Vec<Box<str>>,
    texts: String,
    nodes: Vec<Node>,
    /// For each node, the small integer or boolean that it is to every loader. Rules read little
    /// else, and these stay in the processor's nearest cache.
    small_integers: Vec<Option<i16>>,
    /// The id of each value, with its hash, so that growing does not hash the long names again.
    value_ids: HashTable<(u32, ValueId)>,
    written: Vec<Written>,
    /// The first entry that held each value. A name has no other, and so costs no second hash.
    first_written: Vec<Option<WrittenId>>,
    later_written: FxHashMap<Written, WrittenId>,
    pub(super) known_lines: KnownLines,
}

/// A moment in the life of a store.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    nodes: usize,
    texts: usize,
    written: usize,
}

impl Store {
    /// Forgets everything and keeps the memory. The given keys get the ids 0, 1, 2 and so on.
    pub(crate) fn reset(&mut self, keys: &[&str]) {
        self.key_ids.clear();
        self.keys.clear();
        self.texts.clear();
        self.nodes.clear();
        self.small_integers.clear();
        self.value_ids.clear();
        self.written.clear();
        self.first_written.clear();
        self.later_written.clear();
        self.known_lines.clear();
        for key in keys {
            self.intern_key(key);
        }
    }

    /// Roughly the memory in use.
    pub(crate) fn bytes(&self) -> usize {
        self.texts.len()
            + self.known_lines.bytes()
            + 96 * self.nodes.len()
            + 32 * self.written.len()
            + 96 * self.keys.len()
    }

    /// How many keys and values it holds.
    pub(super) fn distinct(&self) -> usize {
        self.keys.len() + self.nodes.len()
    }

    pub(crate) fn key_id(&self, key: &str) -> Option<KeyId> {
        self.key_ids.get(key).copied()
    }

    #[inline]
    pub(crate) fn key(&self, id: KeyId) -> &str {
        &self.keys[id.0 as usize]
    }

    pub(crate) fn key_count(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub(crate) fn pair(&self, entry: Entry) -> Pair {
        self.written[entry.written.0 as usize].pair
    }

    pub(crate) fn value_span(&self, entry: Entry) -> Span {
        let Span { start, end } = self.written[entry.written.0 as usize].value_span;
        Span {
            start: entry.start + start,
            end: entry.start + end,
        }
    }

    /// An entry's bytes, from its key to the end of its value.
    pub(crate) fn span(&self, entry: Entry) -> Span {
        Span {
            start: entry.start,
            ..self.value_span(entry)
        }
    }

    /// One more than the highest [`WrittenId`].
    pub(crate) fn written_count(&self) -> usize {
        self.written.len()
    }

    pub(super) fn intern_key(&mut self, key: &str) -> KeyId {
        self.key_id(key).unwrap_or_else(|| {
            let id = KeyId(self.keys.len() as u32);
            self.keys.push(key.into());
            self.key_ids.insert(key.into(), id);
            id
        })
    }

    /// The entry of `pair` whose key is at `start`.
    pub(super) fn entry(&mut self, pair: Pair, start: u32, value_span: Span) -> Entry {
        let written = Written {
            pair,
            value_span: Span {
                start: value_span.start.saturating_sub(start),
                end: value_span.end.saturating_sub(start),
            },
        };
        let fresh = WrittenId(self.written.len() as u32);
        let first = *self.first_written[pair.value.index()].get_or_insert(fresh);
        let id = if first == fresh || self.written[first.0 as usize] == written {
            first
        } else {
            *self.later_written.entry(written).or_insert(fresh)
        };
        if id == fresh {
            self.written.push(written);
        }
        Entry { written: id, start }
    }

    pub(super) fn intern_scalar(&mut self, text: &str, quoted: bool) -> ValueId {
        let hash = hash_of((text, quoted));
        let is_same = |node: &Node| self.spelling_of(node) == Some((text, quoted));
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
        let hash = hash_of(items);
        self.find(
            hash,
            |node| matches!(node, Node::Sequence(known, _) if **known == *items),
        )
        .unwrap_or_else(|| {
            let extent = self.extent_around(items.iter().copied());
            self.insert(hash, Node::Sequence(items.into(), extent))
        })
    }

    pub(super) fn intern_mapping(&mut self, pairs: &[Pair]) -> ValueId {
        let hash = hash_of(pairs);
        self.find(
            hash,
            |node| matches!(node, Node::Mapping(known, _) if **known == *pairs),
        )
        .unwrap_or_else(|| {
            let extent = self.extent_around(pairs.iter().map(|pair| pair.value));
            self.insert(hash, Node::Mapping(pairs.into(), extent))
        })
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            nodes: self.nodes.len(),
            texts: self.texts.len(),
            written: self.written.len(),
        }
    }

    /// Forgets the values made since `mark`, unless an entry may hold one. The caller holds none.
    pub(super) fn forget_values_since(&mut self, mark: Mark) {
        if self.written.len() != mark.written {
            return;
        }
        for (id, node) in (mark.nodes..).zip(&self.nodes[mark.nodes..]) {
            let hash = match node {
                Node::Scalar { text, quoted, .. } => hash_of((self.text(text), *quoted)),
                Node::Sequence(items, _) => hash_of(&**items),
                Node::Mapping(pairs, _) => hash_of(&**pairs),
            };
            let is_same = |&(_, known): &(u32, ValueId)| known.index() == id;
            if let Ok(found) = self.value_ids.find_entry(widen(hash), is_same) {
                found.remove();
            }
        }
        self.nodes.truncate(mark.nodes);
        self.small_integers.truncate(mark.nodes);
        self.first_written.truncate(mark.nodes);
        self.texts.truncate(mark.texts);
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

    pub(super) fn pairs_of(&self, id: ValueId) -> Option<&[Pair]> {
        match self.node(id) {
            Node::Mapping(pairs, _) => Some(pairs),
            _ => None,
        }
    }

    pub(super) fn spelling(&self, id: ValueId) -> Option<(&str, bool)> {
        self.spelling_of(self.node(id))
    }

    fn spelling_of(&self, node: &Node) -> Option<(&str, bool)> {
        match node {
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
    pub(super) fn node(&self, id: ValueId) -> &Node {
        &self.nodes[id.index()]
    }

    #[inline]
    pub(super) fn small_integer(&self, id: ValueId) -> Option<i16> {
        self.small_integers[id.index()]
    }

    pub(super) fn text(&self, range: &Range<u32>) -> &str {
        &self.texts[range.start as usize..range.end as usize]
    }

    fn find(&self, hash: u32, is_same: impl Fn(&Node) -> bool) -> Option<ValueId> {
        self.value_ids
            .find(widen(hash), |&(known, id)| {
                known == hash && is_same(self.node(id))
            })
            .map(|&(_, id)| id)
    }

    fn insert(&mut self, hash: u32, node: Node) -> ValueId {
        let id = ValueId::at(self.nodes.len());
        let integer = match node {
            Node::Scalar { agreed, .. } => agreed.and_then(Scalar::integer),
            _ => None,
        };
        (self.small_integers).push(integer.and_then(|it| it.try_into().ok()));
        self.nodes.push(node);
        self.first_written.push(None);
        self.value_ids
            .insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
        id
    }
}

fn hash_of(value: impl Hash) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// The table takes a slot from the low bits of a hash, and a tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
