//! One place where a rule is broken.

use std::path::{Path, PathBuf};

use super::{Edit, Fix, Rearrangement, Rule, Severity};
use crate::formats::span::Span;

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    /// The one file or folder that owns this occurrence, as an absolute path.
    pub(crate) path: PathBuf,
    /// The file that owns it in a run on the whole tree, if this run reports it at another end.
    pub(crate) usual_path: Option<PathBuf>,
    pub(crate) span: Option<Span>,
    pub(crate) subject: String,
    pub(crate) cause: Option<String>,
    pub(crate) count: u64,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) related: Vec<Related>,
    pub(crate) fix: Fix,
}

/// The other end of a finding: the original of a duplicate, or the definition that is broken.
#[derive(Clone, Debug)]
pub(crate) struct Related {
    pub(crate) path: PathBuf,
    pub(crate) span: Option<Span>,
    pub(crate) message: String,
}

impl Rule {
    /// Starts an occurrence in `path`. The message says what is wrong, with the values.
    pub(crate) fn in_file(&'static self, path: &Path, message: impl Into<String>) -> Occurrence {
        Occurrence {
            rule: self,
            severity: self.severity,
            path: path.to_owned(),
            usual_path: None,
            span: None,
            subject: String::new(),
            cause: None,
            count: 1,
            message: message.into(),
            help: None,
            related: Vec::new(),
            fix: Fix::default(),
        }
    }

    /// Starts an occurrence at a place in a text file.
    pub(crate) fn at(
        &'static self,
        path: &Path,
        span: Span,
        message: impl Into<String>,
    ) -> Occurrence {
        Occurrence {
            span: Some(span),
            ..self.in_file(path, message)
        }
    }
}

impl Occurrence {
    /// What the occurrence is about: a solution's name, a key, a size. Baselines store it, so it
    /// must not hold a line, a position or an absolute path.
    pub(crate) fn subject(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    /// Occurrences of one rule in one file that have the same cause are shown as one finding:
    /// the first of them, with the count of all.
    pub(crate) fn cause(self, cause: impl Into<String>) -> Self {
        Self {
            cause: Some(cause.into()),
            ..self
        }
    }

    /// Lets this stand for `count` occurrences with the same subject.
    pub(crate) fn times(self, count: usize) -> Self {
        Self {
            count: count as u64,
            ..self
        }
    }

    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// What to do about it.
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub(crate) fn related(
        mut self,
        path: &Path,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        // Most have one, and a list would make room for four.
        self.related.reserve_exact(1);
        self.related.push(Related {
            path: path.to_owned(),
            span: span.into(),
            message: message.into(),
        });
        self
    }

    pub(crate) fn fix(mut self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.fix.edits.extend(edits);
        self
    }

    pub(crate) fn fix_by(mut self, rearrangement: Rearrangement, is_unsafe: bool) -> Self {
        self.fix.rearrangement = Some(rearrangement);
        self.fix.is_unsafe = is_unsafe;
        self
    }
}
