//! The file of accepted findings: YAML with one sorted entry a line, so that it merges well.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::document::{Document, span_of};
use crate::failure::Failure;
use crate::formats::span::Span;
use crate::formats::stand_in::is_conflict_marker;

const SCHEMA: &str = include_str!("../../schemas/baseline.schema.json");
const TITLE: &str =
    "# Findings that tl-lint accepts. `tl-lint --write-baseline FILE` refreshes them.";
const HEAD: [&[u8]; 2] = [b"version: 1", b"findings:"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Key {
    /// Relative, with `/` between the parts.
    pub(crate) path: String,
    pub(crate) rule: String,
    pub(crate) subject: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    pub(crate) count: u64,
    /// Its line in the file.
    pub(crate) span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Baseline {
    pub(crate) path: PathBuf,
    pub(crate) entries: BTreeMap<Key, Allowance>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line<S> {
    path: S,
    rule: S,
    subject: S,
    count: u64,
}

#[derive(Deserialize)]
struct Whole {
    findings: Option<Vec<Line<String>>>,
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self, Failure> {
        Self::parse(path, &Document::read(path, "baseline")?)
    }

    /// The baseline that is about to be written again. It may be absent, or in a merge conflict.
    /// Any other file is refused, so that a slip does not overwrite it.
    pub(crate) fn read_for_update(path: &Path) -> Result<Self, Failure> {
        // Writing to a FIFO would wait for a reader, so `Document::read` is left to refuse it.
        if path.metadata().map_or(true, |about| about.len() == 0) && !is_fifo(path) {
            return Ok(Self::of(path, Vec::new()));
        }
        let document = Document::read(path, "baseline")?;
        let lines = document.text.split_inclusive(|&byte| byte == b'\n');
        let kept = lines.filter(|line| !is_conflict_marker(line));
        Self::parse(
            path,
            &Document::new(path, kept.flatten().copied().collect()),
        )
        .map_err(|why| {
            Failure::new(format!(
                "{why}\nit is not a baseline, so it is not overwritten"
            ))
        })
    }

    /// Whether the file at `path` starts as the baselines that tl-lint writes.
    pub(crate) fn is_written_at(path: &Path) -> bool {
        let mut start = [0; TITLE.len()];
        File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
            && start == TITLE.as_bytes()
    }

    /// Makes here the changes that led from `before` to `after`, and keeps all other entries.
    pub(crate) fn apply(&mut self, before: &Self, after: &Self) {
        for key in before.entries.keys() {
            if !after.entries.contains_key(key) {
                self.entries.remove(key);
            }
        }
        for (key, &allowance) in &after.entries {
            if before.entries.get(key).map(|it| it.count) != Some(allowance.count) {
                self.entries.insert(key.clone(), allowance);
            }
        }
    }

    fn parse(path: &Path, document: &Document<'_>) -> Result<Self, Failure> {
        if let Some(lines) = as_written(&document.text) {
            return Ok(Self::of(path, lines));
        }
        let (whole, tree) = document.parse::<Whole>(SCHEMA)?;
        let numbered = whole.findings.into_iter().flatten().enumerate();
        let lines = numbered.map(|(at, line)| (line, span_of(&tree, &format!("/findings/{at}"))));
        Ok(Self::of(path, lines.collect()))
    }

    fn of(path: &Path, lines: Vec<(Line<String>, Option<Span>)>) -> Self {
        let mut entries = BTreeMap::<_, Allowance>::new();
        for (line, span) in lines {
            let key = Key {
                path: line.path,
                rule: line.rule,
                subject: line.subject,
            };
            // A merge may leave an entry twice.
            let allowance = entries.entry(key).or_default();
            allowance.count = allowance.count.max(line.count);
            allowance.span = span;
        }
        Self {
            path: path.to_owned(),
            entries,
        }
    }

    pub(crate) fn to_text(&self) -> Vec<u8> {
        let mut text = [TITLE.as_bytes(), HEAD[0], HEAD[1], b""].join(&b'\n');
        for (key, allowance) in &self.entries {
            let line = Line {
                path: &key.path,
                rule: &key.rule,
                subject: &key.subject,
                count: allowance.count,
            };
            text.extend(format!("- {}\n", serde_json::json!(line)).bytes());
        }
        text
    }
}

/// Whether `path` is itself a FIFO, and not a link to one such as `/dev/stdout`.
#[cfg(unix)]
fn is_fifo(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.symlink_metadata()
        .is_ok_and(|about| about.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_fifo(_: &Path) -> bool {
    false
}

/// Reads the form that we write. A hook loads the baseline on every commit, and a general YAML
/// parser would need seconds for a large one.
fn as_written(text: &[u8]) -> Option<Vec<(Line<String>, Option<Span>)>> {
    let mut end = 0;
    let mut lines = (text.split_inclusive(|&byte| byte == b'\n'))
        .map(|line| {
            let (start, content) = (end, line.trim_ascii_end());
            end += line.len();
            (content, Span::new(start, start + content.len()))
        })
        .filter(|(line, _)| !line.is_empty() && !line.starts_with(b"#"));
    if [lines.next()?.0, lines.next()?.0] != HEAD {
        return None;
    }
    let entry = |(line, span): (&[u8], Span)| {
        let line = serde_json::from_slice(line.strip_prefix(b"- ")?).ok()?;
        Some((line, Some(span)))
    };
    lines.map(entry).collect()
}

/// Reads a baseline and drops it, for the fuzzer.
pub(crate) fn parse_bytes(bytes: &[u8]) {
    let path = Path::new("baseline.yaml");
    let _ = Baseline::parse(path, &Document::new(path, bytes.to_vec()));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_subject_is_read_back_and_damage_never_panics(
            subject in ".*", at in any::<prop::sample::Index>(), byte in any::<u8>()
        ) {
            let path = Path::new("baseline.yaml");
            let line = Line { path: "a.yaml".into(), rule: "a/b".into(), subject, count: 2 };
            let written = Baseline::of(path, vec![(line, None)]);
            let mut text = written.to_text();
            let read = Baseline::parse(path, &Document::new(path, text.clone())).unwrap();
            prop_assert!(read.entries.keys().eq(written.entries.keys()));
            *at.get_mut(&mut text) = byte;
            parse_bytes(&text);
        }
    }
}
