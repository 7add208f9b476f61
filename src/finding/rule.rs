//! Rules and their families: identity and documentation.

use serde::{Deserialize, Serialize};

use crate::model::kind::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub(crate) fn error_unless(is_harmless: bool) -> Self {
        match is_harmless {
            true => Self::Warning,
            false => Self::Error,
        }
    }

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
    /// Whether a finding of this rule means that the other rules could not judge the file.
    pub(crate) stops_others: bool,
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

/// The rules whose ids start alike.
#[derive(Debug)]
pub(crate) struct Family {
    /// What their ids start with, such as `logic/`.
    pub(crate) id: &'static str,
    /// The kinds of file that its rules cannot judge if one is damaged.
    pub(crate) kinds: &'static [Kind],
    pub(crate) applies: Applies,
    pub(crate) rules: &'static [&'static Rule],
}

impl Family {
    pub(crate) fn has(&self, rule: &Rule) -> bool {
        rule.id.starts_with(self.id)
    }
}

/// When a lint run applies a family's rules, if they are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Applies {
    Always,
    UnderManifest,
    UnderLogic,
    UnderPrevious,
    UnderProblems,
    ToNewFiles,
    /// They compare with the base of a change. Another run has another base, so their silence never
    /// makes a waiver stale.
    ToChanges,
    /// They belong to another command, or judge the waivers once linting is done.
    OutsideLinting,
}

/// A rule or a whole family: what `--ignore` can name.
pub(crate) trait RuleOrFamily {
    fn id(&self) -> &'static str;
}

impl RuleOrFamily for Rule {
    fn id(&self) -> &'static str {
        self.id
    }
}

impl RuleOrFamily for Family {
    fn id(&self) -> &'static str {
        self.id
    }
}

/// Declares a rule. The doc comment is its documentation, with the headings "What it does",
/// "Why it matters" and "How to fix". After the severity, `off` turns it off by default, and
/// `stops_others` sets [`Rule::stops_others`].
macro_rules! declare_rule {
    ($(#[doc = $doc:literal])+ $name:ident = $id:literal, $severity:ident) => {
        $crate::finding::declare_rule!(@define $name, $id, $severity, true, false, $($doc)+);
    };
    ($(#[doc = $doc:literal])+ $name:ident = $id:literal, $severity:ident, off) => {
        $crate::finding::declare_rule!(@define $name, $id, $severity, false, false, $($doc)+);
    };
    ($(#[doc = $doc:literal])+ $name:ident = $id:literal, $severity:ident, stops_others) => {
        $crate::finding::declare_rule!(@define $name, $id, $severity, true, true, $($doc)+);
    };
    (@define $name:ident, $id:literal, $severity:ident, $on:literal, $stops:literal, $($doc:literal)+) => {
        pub(crate) static $name: $crate::finding::Rule = $crate::finding::Rule {
            id: $id,
            severity: $crate::finding::Severity::$severity,
            on_by_default: $on,
            stops_others: $stops,
            doc_lines: &[$($doc),+],
        };
    };
}
pub(crate) use declare_rule;
