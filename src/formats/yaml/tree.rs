//! A whole document as a tree with a span on every node, for files that are small.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sink::{Anchors, Collection, Extent, Sink};
use super::{DuplicateKey, Error, Remarks, Scalar, Typing, general, reader};
use crate::formats::span::Span;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    /// `None` if the text holds no document.
    pub(crate) root: Option<Node>,
    pub(crate) remarks: Remarks,
}

/// An alias is a copy of its anchor's node, spans included.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Scalar {
        text: Arc<str>,
        quoted: bool,
    },
    Sequence(Arc<[Node]>),
    /// As a loader sees it: merges are applied, and a repeated key has only its last entry.
    /// Every key is a scalar.
    Mapping(Arc<[(Node, Node)]>),
}

impl Tree {
    pub(crate) fn parse(text: &[u8]) -> Result<Self, Error> {
        Self::by_reader(text).map_or_else(|| Self::by_general_parser(text), Ok)
    }

    /// `None` if our own reader declines the text.
    pub(crate) fn by_reader(text: &[u8]) -> Option<Self> {
        let mut builder = Builder::default();
        reader::parse(text, &mut builder)
            .ok()
            .map(|()| builder.finish())
    }

    pub(crate) fn by_general_parser(text: &[u8]) -> Result<Self, Error> {
        let mut builder = Builder::default();
        general::parse(text, &mut builder)?;
        Ok(builder.finish())
    }
}

impl Node {
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub(crate) fn scalar(&self, typing: Typing) -> Option<Scalar> {
        match &self.content {
            Content::Scalar { text, quoted } => Some(typing.resolve(text, *quoted)),
            _ => None,
        }
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        match self.scalar(Typing::Yaml11)? {
            Scalar::Int(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        self.scalar(Typing::Yaml11) == Some(Scalar::Null)
    }

    pub(crate) fn items(&self) -> Option<&[Node]> {
        match &self.content {
            Content::Sequence(items) => Some(items),
            _ => None,
        }
    }

    pub(crate) fn entries(&self) -> Option<&[(Node, Node)]> {
        match &self.content {
            Content::Mapping(entries) => Some(entries),
            _ => None,
        }
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&(Node, Node)> {
        self.entries()?
            .iter()
            .find(|(name, _)| name.text() == Some(key))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|(_, value)| value)
    }

    /// Whether two nodes say the same, wherever they stand and however they are spelt.
    pub(crate) fn same_value(&self, other: &Node) -> bool {
        match (&self.content, &other.content) {
            (
                Content::Scalar { text, quoted },
                Content::Scalar {
                    text: other,
                    quoted: other_quoted,
                },
            ) => super::scalar::same_meaning((text, *quoted), (other, *other_quoted)),
            (Content::Sequence(left), Content::Sequence(right)) => {
                left.len() == right.len()
                    && left.iter().zip(right.iter()).all(|(a, b)| a.same_value(b))
            }
            (Content::Mapping(left), Content::Mapping(right)) => {
                left.len() == right.len()
                    && left
                        .iter()
                        .zip(right.iter())
                        .all(|(a, b)| a.0.text() == b.0.text() && a.1.same_value(&b.1))
            }
            _ => false,
        }
    }
}

/// Flow style, for messages.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content {
            Content::Scalar { text, quoted } => super::scalar::write(out, text, *quoted),
            Content::Sequence(items) => write!(
                out,
                "[{}]",
                items
                    .iter()
                    .map(Node::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Content::Mapping(entries) => {
                let entries: Vec<_> = entries
                    .iter()
                    .map(|(key, value)| format!("{key}: {value}"))
                    .collect();
                write!(out, "{{{}}}", entries.join(", "))
            }
        }
    }
}

struct Frame {
    collection: Collection,
    start: usize,
    anchor: Option<String>,
    extent: Extent,
    /// Each child with the place where it is written, which for an alias is not its own span.
    children: Vec<(Node, Span)>,
}

#[derive(Default)]
struct Builder {
    open: Vec<Frame>,
    anchors: Anchors<Node>,
    root: Option<Node>,
    remarks: Remarks,
}

impl Builder {
    fn finish(self) -> Tree {
        Tree {
            root: self.root,
            remarks: self.remarks,
        }
    }

    fn complete(&mut self, node: Node, written: Span, extent: Extent, anchor: Option<String>) {
        if let Some(name) = anchor {
            self.anchors.define(name, node.clone(), extent);
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.extent.include(extent);
                parent.children.push((node, written));
            }
            None => self.root = Some(node),
        }
    }

    fn mapping(&mut self, children: &[(Node, Span)]) -> Result<Content, Error> {
        let mut entries: Vec<(Node, Node)> = Vec::with_capacity(children.len() / 2);
        let mut seen: FxHashMap<&str, (usize, Span)> = FxHashMap::default();
        let mut merged = Vec::new();
        for [(key, key_span), (value, value_span)] in children.as_chunks::<2>().0 {
            let name = key
                .text()
                .ok_or_else(|| Error::collection_as_key(*key_span))?;
            let later = key_span.through(*value_span);
            if matches!(key.content, Content::Scalar { quoted: false, .. }) && name == "<<" {
                let sources = value.items().unwrap_or(std::slice::from_ref(value));
                merged.extend(sources.iter().filter_map(Node::entries).flatten());
            } else if let Some((position, earlier)) = seen.get_mut(name) {
                let same_value = entries[*position].1.same_value(value);
                self.remarks.duplicate_keys.push(DuplicateKey {
                    key: name.to_owned(),
                    earlier: *earlier,
                    later,
                    same_value,
                });
                entries[*position] = (key.clone(), value.clone());
                *earlier = later;
            } else {
                seen.insert(name, (entries.len(), later));
                entries.push((key.clone(), value.clone()));
            }
        }
        for entry in merged {
            if seen
                .insert(entry.0.text().unwrap_or_default(), Default::default())
                .is_none()
            {
                entries.push(entry.clone());
            }
        }
        Ok(Content::Mapping(entries.into()))
    }
}

impl Sink for Builder {
    fn anchor(&mut self, name: &str, span: Span) -> Result<(), Error> {
        self.anchors.announce(name, span)
    }

    fn alias(&mut self, name: &str, span: Span) -> Result<(), Error> {
        let (node, extent) = self.anchors.expand(name, span, self.open.len())?;
        self.remarks.aliases.push(span);
        self.complete(node, span, extent, None);
        Ok(())
    }

    fn scalar(&mut self, text: &str, quoted: bool, span: Span) -> Result<(), Error> {
        let anchor = self.anchors.claim();
        self.complete(
            Node {
                span,
                content: Content::Scalar {
                    text: text.into(),
                    quoted,
                },
            },
            span,
            Extent::of_text(text),
            anchor,
        );
        Ok(())
    }

    fn open(&mut self, collection: Collection, start: usize) -> Result<(), Error> {
        let anchor = self.anchors.claim();
        self.open.push(Frame {
            collection,
            start,
            anchor,
            extent: Extent::EMPTY_COLLECTION,
            children: Vec::new(),
        });
        Ok(())
    }

    fn close(&mut self, end: usize) -> Result<(), Error> {
        let Some(frame) = self.open.pop() else {
            return Ok(());
        };
        let content = match frame.collection {
            Collection::Sequence => {
                Content::Sequence(frame.children.into_iter().map(|(node, _)| node).collect())
            }
            Collection::Mapping => self.mapping(&frame.children)?,
        };
        let span = Span::new(frame.start, end);
        self.complete(Node { span, content }, span, frame.extent, frame.anchor);
        Ok(())
    }

    fn remarks(&mut self) -> &mut Remarks {
        &mut self.remarks
    }
}
