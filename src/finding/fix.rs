//! How an occurrence can be mended.

use crate::formats::span::Span;

/// A change to the owning file. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fix {
    pub(crate) edits: Vec<Edit>,
    pub(crate) rearrangement: Option<Rearrangement>,
    /// Whether it deletes work or rests on a guess, and so needs `--unsafe-fixes`.
    pub(crate) is_unsafe: bool,
}

/// A change to a logic file's solutions. Its edits depend on which others are made with it, so they
/// are worked out last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rearrangement {
    Renumber,
    /// Deletes the solution at this position.
    Remove(usize),
}

impl Fix {
    pub(crate) fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.rearrangement.is_none()
    }
}

/// New text for some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edit {
    pub(crate) span: Span,
    pub(crate) replacement: String,
}

impl Edit {
    pub(crate) fn replace(span: Span, replacement: impl Into<String>) -> Self {
        Self {
            span,
            replacement: replacement.into(),
        }
    }

    /// Removes a mapping entry that has its lines to itself, and keeps a comment that follows it.
    /// Gives `None` where the entry shares a line, or holds a comment or an anchor.
    pub(crate) fn remove_entry(text: &[u8], entry: Span) -> Option<Self> {
        let lines = entry.whole_lines(text);
        let before = text.get(lines.start as usize..entry.start as usize)?;
        let after = text.get(entry.end as usize..lines.end as usize)?;
        if !before.trim_ascii().is_empty()
            || text[entry.range()]
                .iter()
                .any(|byte| matches!(byte, b'#' | b'&'))
        {
            return None;
        }
        match after.trim_ascii_start() {
            [] => Some(Self::replace(lines, "")),
            comment @ [b'#', ..] => Some(Self::replace(
                Span::new(entry.start as usize, lines.end as usize - comment.len()),
                "",
            )),
            _ => None,
        }
    }
}
