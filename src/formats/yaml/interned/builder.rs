//! Builds a [`Document`] from either parser's events.

mod repeated_keys;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::store::Mark;
use super::{Body, Document, Entry, KeyId, List, Pair, Record, Root, Section, Store, ValueId};
use crate::formats::span::Span;
use crate::formats::yaml::sink::{Anchors, Collection, Sink, Taken};
use crate::formats::yaml::{Error, Remarks};
use repeated_keys::KeysSeen;

/// Known lines skip the nesting limit, so they are used only far below it.
const SHALLOW: usize = 8;
/// Each takes some 100 bytes. Real logic has two for each solution, its names, and few others.
const MAX_DISTINCT: usize = 2_000_000;
/// A guess that spares most real files any growing.
const BYTES_PER_ENTRY: usize = 32;
const MOST_ENTRIES_RESERVED: usize = 1 << 18;

/// What an open collection will become.
enum Role {
    Root,
    List(Box<List>),
    Record,
    /// An interned value. An anchored node is always one, so that an alias is only an id.
    Value,
}

struct Frame {
    role: Role,
    collection: Collection,
    start: usize,
    anchor: Option<String>,
    /// Where its children begin, in `Document::entries` or `Builder::items`.
    first_child: usize,
    /// In a mapping, the key whose value is due, and where it starts.
    key: Option<(KeyId, u32)>,
    opened_at: Mark,
}

pub(super) struct Builder<'s> {
    store: &'s mut Store,
    document: Document,
    open: Vec<Frame>,
    items: Vec<ValueId>,
    anchors: Anchors<ValueId>,
    /// Where the last anchor, alias or repeated key was. Lines that hold one must be parsed each time.
    irregular_at: Option<usize>,
    /// Where each key of the root was last given, and its value if that is a scalar.
    root_entries: FxHashMap<KeyId, (Span, Option<ValueId>)>,
    keys_seen: KeysSeen,
}

impl<'s> Builder<'s> {
    pub(super) fn new(store: &'s mut Store, text_length: usize) -> Self {
        let entries =
            Vec::with_capacity((text_length / BYTES_PER_ENTRY).min(MOST_ENTRIES_RESERVED));
        let document = Document {
            entries,
            ..Document::default()
        };
        Self {
            store,
            document,
            open: Vec::new(),
            items: Vec::new(),
            anchors: Anchors::default(),
            irregular_at: None,
            root_entries: FxHashMap::default(),
            keys_seen: KeysSeen::default(),
        }
    }

    pub(super) fn finish(self) -> Document {
        self.document
    }

    fn check_room(&self, span: Span) -> Result<(), Error> {
        if self.store.distinct() > MAX_DISTINCT {
            let message =
                format!("the file has more than {MAX_DISTINCT} different keys and values");
            return Err(Error::limit(span, message));
        }
        Ok(())
    }

    fn frame_that_wants_key(&mut self) -> Option<&mut Frame> {
        self.open
            .last_mut()
            .filter(|frame| frame.collection == Collection::Mapping && frame.key.is_none())
    }

    fn add_value(
        &mut self,
        value: ValueId,
        span: Span,
        anchor: Option<String>,
    ) -> Result<(), Error> {
        if let Some(name) = anchor {
            self.anchors.define(name, value, self.store.extent(value));
        }
        let Some(frame) = self.open.last_mut() else {
            self.document.root = Root::Scalar;
            return Ok(());
        };
        match (&mut frame.role, frame.collection, frame.key) {
            (_, Collection::Mapping, None) => {
                let key = self
                    .store
                    .spelling(value)
                    .ok_or_else(|| Error::collection_as_key(span))?
                    .0
                    .to_owned();
                frame.key = Some((self.store.intern_key(&key), span.start));
            }
            (Role::Root, ..) => {
                let body = self.spread(value, span);
                self.add_section(body, span);
            }
            (Role::List(list), ..) => {
                add_item(self.store, &mut self.document.entries, list, value, span)
            }
            (_, Collection::Sequence, _) => self.items.push(value),
            (_, Collection::Mapping, Some((key, key_start))) => {
                frame.key = None;
                let entry = self.store.entry(Pair { key, value }, key_start, span);
                self.document.entries.push(entry);
            }
        }
        Ok(())
    }

    /// A section from an interned value. Everything in it gets the span of the whole.
    fn spread(&mut self, value: ValueId, span: Span) -> Body {
        if let Some(items) = self.store.items(value).map(<[_]>::to_vec) {
            let mut list = Box::<List>::default();
            for item in items {
                add_item(
                    self.store,
                    &mut self.document.entries,
                    &mut list,
                    item,
                    span,
                );
            }
            return Body::List(list);
        }
        record_of(self.store, &mut self.document.entries, value, span)
            .map_or(Body::Scalar(value), Body::Record)
    }

    /// Whether `value` became a row, and is needed no more. Rows in an unusual layout come through
    /// the store, and millions of them would fill it.
    fn add_row(&mut self, value: ValueId, span: Span) -> bool {
        let holds_anchor = self.irregular_at >= Some(span.start as usize);
        match self.open.last_mut().map(|parent| &mut parent.role) {
            Some(Role::List(list)) if !holds_anchor => {
                list.rows.push_value(self.store, value, span)
            }
            _ => false,
        }
    }

    fn add_section(&mut self, body: Body, span: Span) {
        let key = self.open.last_mut().and_then(|root| root.key.take());
        if let Some((key, start)) = key {
            self.note_root_key(
                key,
                Span {
                    start,
                    end: span.end,
                },
                &body,
            );
        }
        self.document.sections.push(Section {
            key: key.map(|(key, _)| key),
            span,
            body,
        });
    }
}

fn add_item(
    store: &mut Store,
    entries: &mut Vec<Entry>,
    list: &mut List,
    value: ValueId,
    span: Span,
) {
    if let Some(record) = record_of(store, entries, value, span) {
        list.records.push(record);
    } else if !list.rows.push_value(store, value, span) {
        list.others.push((value, span));
    }
}

fn record_of(
    store: &mut Store,
    entries: &mut Vec<Entry>,
    value: ValueId,
    span: Span,
) -> Option<Record> {
    let first = entries.len();
    let pairs = store.pairs_of(value)?.to_vec();
    entries.extend(
        pairs
            .into_iter()
            .map(|pair| store.entry(pair, span.start, span)),
    );
    Some(Record {
        span,
        entries: first..entries.len(),
    })
}

impl Sink for Builder<'_> {
    fn anchor(&mut self, name: &str, span: Span) -> Result<(), Error> {
        self.irregular_at = Some(span.start as usize);
        self.anchors.announce(name, span)
    }

    fn alias(&mut self, name: &str, span: Span) -> Result<(), Error> {
        self.irregular_at = Some(span.start as usize);
        let (value, _) = self.anchors.expand(name, span, self.open.len())?;
        self.document.remarks.aliases.push(span);
        self.add_value(value, span, None)
    }

    fn scalar(&mut self, text: &str, quoted: bool, span: Span) -> Result<(), Error> {
        self.check_room(span)?;
        let anchor = self.anchors.claim();
        if anchor.is_none() && self.frame_that_wants_key().is_some() {
            let key = self.store.intern_key(text);
            self.open
                .last_mut()
                .into_iter()
                .for_each(|frame| frame.key = Some((key, span.start)));
            return Ok(());
        }
        let value = self.store.intern_scalar(text, quoted);
        self.add_value(value, span, anchor)
    }

    fn open(&mut self, collection: Collection, start: usize) -> Result<(), Error> {
        self.check_room(Span::new(start, start))?;
        let anchor = self.anchors.claim();
        let is_key = self.frame_that_wants_key().is_some();
        let role = match (self.open.last().map(|parent| &parent.role), collection) {
            (None, _) => Role::Root,
            _ if anchor.is_some() || is_key => Role::Value,
            (Some(Role::Root), Collection::Sequence) => Role::List(Box::default()),
            (Some(Role::Root | Role::List(_)), Collection::Mapping) => Role::Record,
            _ => Role::Value,
        };
        let first_child = if collection == Collection::Mapping {
            self.document.entries.len()
        } else {
            self.items.len()
        };
        self.open.push(Frame {
            role,
            collection,
            start,
            anchor,
            first_child,
            key: None,
            opened_at: self.store.mark(),
        });
        Ok(())
    }

    fn close(&mut self, end: usize) -> Result<(), Error> {
        let Some(frame) = self.open.pop() else {
            return Ok(());
        };
        let (span, first_child) = (Span::new(frame.start, end), frame.first_child);
        match (frame.role, frame.collection) {
            (Role::Root, Collection::Sequence) => self.document.root = Root::Sequence,
            (Role::Root, Collection::Mapping) => self.document.root = Root::Mapping,
            (Role::List(list), _) => self.add_section(Body::List(list), span),
            (Role::Record, _) => {
                self.settle_entries(first_child);
                let record = Record {
                    span,
                    entries: first_child..self.document.entries.len(),
                };
                match self.open.last_mut().map(|parent| &mut parent.role) {
                    Some(Role::List(list)) => list.records.push(record),
                    _ => self.add_section(Body::Record(record), span),
                }
            }
            (Role::Value, Collection::Sequence) => {
                let value = self.store.intern_sequence(&self.items[first_child..]);
                self.items.truncate(first_child);
                if self.add_row(value, span) {
                    self.store.forget_values_since(frame.opened_at);
                } else {
                    self.add_value(value, span, frame.anchor)?;
                }
            }
            (Role::Value, Collection::Mapping) => {
                self.settle_entries(first_child);
                let pairs: Vec<Pair> = self
                    .document
                    .entries
                    .drain(first_child..)
                    .map(|entry| self.store.pair(entry))
                    .collect();
                let value = self.store.intern_mapping(&pairs);
                self.add_value(value, span, frame.anchor)?;
            }
        }
        Ok(())
    }

    fn remarks(&mut self) -> &mut Remarks {
        &mut self.document.remarks
    }

    fn take_lines(&mut self, text: &[u8], line: usize, indent: usize) -> Option<Taken> {
        let is_shallow = self.open.len() <= SHALLOW;
        let frame = self.open.last_mut()?;
        match (&mut frame.role, frame.collection) {
            (Role::List(list), _) => list.rows.take(text, line, indent),
            (Role::Record | Role::Value, Collection::Mapping) if is_shallow => {
                let entries = &mut self.document.entries;
                let next_line = self.store.known_lines.take(text, line, indent, entries);
                let last = entries.last().filter(|_| next_line > line)?;
                Some(Taken {
                    next_line,
                    last_node_end: self.store.span(*last).end as usize,
                })
            }
            _ => None,
        }
    }

    fn entry_filled(&mut self, text: &[u8], lines: Range<usize>, indent: usize) {
        if let Some(&entry) = self
            .document
            .entries
            .last()
            .filter(|_| self.open.len() > 1 && self.irregular_at < Some(lines.start))
            && self.store.extent(self.store.pair(entry).value).depth <= SHALLOW
        {
            let key = self.store.pair(entry).key;
            (self.store.known_lines).learn(&text[lines], indent, key, entry.written);
        }
    }
}
