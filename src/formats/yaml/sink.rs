//! What the parsers tell a builder.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Remarks;
use super::remarks::{Error, MAX_ALIASED_NODES};
use crate::formats::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Collection {
    Sequence,
    Mapping,
}

/// Receives one document. Inside a mapping, nodes alternate between key and value.
pub(super) trait Sink {
    /// Names the node that comes next.
    fn anchor(&mut self, name: &str, span: Span) -> Result<(), Error>;
    fn alias(&mut self, name: &str, span: Span) -> Result<(), Error>;
    fn scalar(&mut self, text: &str, quoted: bool, span: Span) -> Result<(), Error>;
    fn open(&mut self, collection: Collection, start: usize) -> Result<(), Error>;
    /// `end` is the end of the closing bracket, or else of the last node inside.
    fn close(&mut self, end: usize) -> Result<(), Error>;
    fn remarks(&mut self) -> &mut Remarks;

    /// Offers the lines from `line` on, where an entry or item of the open block collection is
    /// due at `indent`. The sink may take whole entries that it recognises without parsing.
    fn take_lines(&mut self, _text: &[u8], _line: usize, _indent: usize) -> Option<Taken> {
        None
    }

    /// The entry just delivered fills exactly these lines, so the same bytes mean the same again.
    fn entry_filled(&mut self, _text: &[u8], _lines: Range<usize>, _indent: usize) {}
}

/// How far [`Sink::take_lines`] got.
pub(super) struct Taken {
    pub(super) next_line: usize,
    pub(super) last_node_end: usize,
}

/// Anchored nodes, and the budget for expanding them.
pub(super) struct Anchors<T> {
    pending: Option<String>,
    /// `None` while the node is still open.
    named: FxHashMap<String, Option<(T, Extent)>>,
    expanded: u64,
}

/// The size of a node with its aliases expanded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub(super) nodes: u64,
    pub(super) depth: usize,
}

impl Extent {
    pub(super) const LEAF: Self = Self { nodes: 1, depth: 0 };
    pub(super) const EMPTY_COLLECTION: Self = Self { nodes: 1, depth: 1 };

    /// A long scalar counts as several nodes, since every alias of it may become a copy.
    pub(super) fn of_text(text: &str) -> Self {
        Self {
            nodes: 1 + text.len() as u64 / 32,
            ..Self::LEAF
        }
    }

    pub(super) fn include(&mut self, child: Self) {
        self.nodes = self.nodes.saturating_add(child.nodes);
        self.depth = self.depth.max(child.depth + 1);
    }
}

impl<T> Default for Anchors<T> {
    fn default() -> Self {
        Self {
            pending: None,
            named: FxHashMap::default(),
            expanded: 0,
        }
    }
}

impl<T: Clone> Anchors<T> {
    pub(super) fn announce(&mut self, name: &str, span: Span) -> Result<(), Error> {
        // YAML allows an anchor to be defined again; PyYAML does not.
        if self.named.insert(name.to_owned(), None).is_some() {
            return Err(Error::syntax(
                span,
                format!("the anchor `&{name}` is defined twice"),
            ));
        }
        self.pending = Some(name.to_owned());
        Ok(())
    }

    /// The name announced for the node that starts now.
    pub(super) fn claim(&mut self) -> Option<String> {
        self.pending.take()
    }

    pub(super) fn define(&mut self, name: String, node: T, extent: Extent) {
        self.named.insert(name, Some((node, extent)));
    }

    pub(super) fn expand(
        &mut self,
        name: &str,
        span: Span,
        depth: usize,
    ) -> Result<(T, Extent), Error> {
        let (node, extent) = match self.named.get(name) {
            Some(Some(defined)) => defined.clone(),
            Some(None) => {
                return Err(Error::syntax(
                    span,
                    format!("the alias `*{name}` is inside its own anchor"),
                ));
            }
            None => {
                return Err(Error::syntax(
                    span,
                    format!("the alias `*{name}` has no anchor"),
                ));
            }
        };
        self.expanded = self.expanded.saturating_add(extent.nodes);
        if self.expanded > MAX_ALIASED_NODES {
            let message = format!("aliases expand past the limit of {MAX_ALIASED_NODES} nodes");
            return Err(Error::limit(span, message));
        }
        if depth + extent.depth > super::remarks::MAX_DEPTH {
            return Err(Error::too_deep(span));
        }
        Ok((node, extent))
    }
}
