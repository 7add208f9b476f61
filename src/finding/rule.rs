//! A rule's identity and documentation.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// `family/what-is-wrong`.
    pub(crate) id: &'static str,
    /// The usual severity; an occurrence may have another.
    pub(crate) severity: Severity,
    pub(crate) on_by_default: bool,
    pub(crate) doc_lines: &'static [&'static str],
}

impl Rule {
    pub(crate) fn family(&self) -> &'static str {
        self.id.split('/').next().unwrap_or_default()
    }

    /// "error", "warning" or "off".
    pub(crate) fn default_level(&self) -> &'static str {
        if self.on_by_default {
            self.severity.name()
        } else {
            "off"
        }
    }

    /// The doc comment, as Markdown.
    pub(crate) fn docs(&self) -> String {
        self.unindented().flat_map(|line| [line, "\n"]).collect()
    }

    /// The first sentence under the first heading.
    pub(crate) fn summary(&self) -> String {
        let paragraph: Vec<_> = self
            .unindented()
            .skip(1)
            .take_while(|line| !line.is_empty())
            .collect();
        let paragraph = paragraph.join(" ");
        paragraph
            .split_inclusive(". ")
            .next()
            .unwrap_or_default()
            .trim_end()
            .to_owned()
    }

    fn unindented(&self) -> impl Iterator<Item = &'static str> {
        self.doc_lines
            .iter()
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
    }
}

/// Declares a rule. The doc comment is its documentation, with the headings "What it does",
/// "Why it matters" and "How to fix". `off` after the severity turns it off by default.
macro_rules! declare_rule {
    ($(#[doc = $doc:literal])+ $name:ident = $id:literal, $severity:ident) => {
        $crate::finding::declare_rule!(@define $name, $id, $severity, true, $($doc)+);
    };
    ($(#[doc = $doc:literal])+ $name:ident = $id:literal, $severity:ident, off) => {
        $crate::finding::declare_rule!(@define $name, $id, $severity, false, $($doc)+);
    };
    (@define $name:ident, $id:literal, $severity:ident, $on:literal, $($doc:literal)+) => {
        pub(crate) static $name: $crate::finding::Rule = $crate::finding::Rule {
            id: $id,
            severity: $crate::finding::Severity::$severity,
            on_by_default: $on,
            doc_lines: &[$($doc),+],
        };
    };
}
pub(crate) use declare_rule;
