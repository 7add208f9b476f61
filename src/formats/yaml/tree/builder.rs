//! Builds a [`Tree`] from either parser's events.

use rustc_hash::FxHashMap;

use super::{Content, Node, Tree};
use crate::formats::span::Span;
use crate::formats::yaml::sink::{Anchors, Collection, Extent, Sink};
use crate::formats::yaml::{DuplicateKey, Error, Remarks};

/// A node takes about 100 bytes, and may be written in two.
const MOST_NODES: usize = 5_000_000;

struct Frame {
    collection: Collection,
    start: usize,
    anchor: Option<String>,
    extent: Extent,
    /// Each child with the place where it is written, which for an alias is not its own span.
    children: Vec<(Node, Span)>,
}

#[derive(Default)]
pub(super) struct Builder {
    open: Vec<Frame>,
    anchors: Anchors<Node>,
    root: Option<Node>,
    remarks: Remarks,
    node_count: usize,
}

impl Builder {
    pub(super) fn finish(self) -> Tree {
        Tree {
            root: self.root,
            remarks: self.remarks,
        }
    }

    fn complete(
        &mut self,
        node: Node,
        written: Span,
        extent: Extent,
        anchor: Option<String>,
    ) -> Result<(), Error> {
        self.node_count += 1;
        if self.node_count > MOST_NODES {
            return Err(Error::limit(
                written,
                format!("the file is past the limit of {MOST_NODES} nodes"),
            ));
        }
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
        Ok(())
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
        self.complete(node, span, extent, None)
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
        )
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
        self.complete(Node { span, content }, span, frame.extent, frame.anchor)
    }

    fn remarks(&mut self) -> &mut Remarks {
        &mut self.remarks
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::yaml::{ErrorKind, general};

    #[test]
    fn a_node_past_the_limit_is_refused() {
        let parse = |text: &str| {
            let node_count = MOST_NODES - 3;
            let mut builder = Builder {
                node_count,
                ..Builder::default()
            };
            general::parse(text.as_bytes(), &mut builder).map_err(|error| error.kind)
        };
        assert_eq!(parse("[1, 2]"), Ok(()));
        assert_eq!(parse("[1, 2, 3]"), Err(ErrorKind::Limit));
    }
}
