//! Why a text is not YAML, and what is odd about one that is.

use crate::formats::span::Span;

pub(super) const MAX_DEPTH: usize = 128;
pub(super) const MAX_ALIASED_NODES: u64 = 10_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    pub(crate) span: Span,
    /// The construct that was being read, and where it began.
    pub(crate) context: Option<(String, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    Syntax,
    Limit,
}

impl Error {
    pub(super) fn syntax(span: Span, message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Syntax,
            message: message.into(),
            span,
            context: None,
        }
    }

    pub(super) fn limit(span: Span, message: String) -> Self {
        Self {
            kind: ErrorKind::Limit,
            ..Self::syntax(span, message)
        }
    }

    pub(super) fn too_deep(span: Span) -> Self {
        Self::limit(
            span,
            format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
        )
    }

    pub(super) fn collection_as_key(span: Span) -> Self {
        Self::syntax(span, "a list or a mapping is used as a key")
    }
}

/// What a parse noticed without failing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Remarks {
    pub(crate) duplicate_keys: Vec<DuplicateKey>,
    pub(crate) aliases: Vec<Span>,
    /// The start of a second document, which is not read.
    pub(crate) second_document: Option<Span>,
    /// The first tag that a safe loader has no constructor for.
    pub(crate) unknown_tag: Option<(String, Span)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DuplicateKey {
    pub(crate) key: String,
    /// The key and value that are overridden.
    pub(crate) earlier: Span,
    /// The key and value that override them.
    pub(crate) later: Span,
    pub(crate) same_value: bool,
}
