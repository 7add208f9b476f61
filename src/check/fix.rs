//! Applies the edits that rules attach to their occurrences.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use crate::finding::{Edit, Fix, Occurrence, Rearrangement};
use crate::formats::span::Span;
use crate::input::rewrite;
use crate::input::temporary::Temporary;
use crate::input::workspace::Workspace;
use crate::model::logic::{Logic, Renumbering};

/// What `--fix` has done so far.
#[derive(Debug, Default)]
pub(crate) struct Fixes {
    pub(crate) files: BTreeSet<PathBuf>,
    pub(crate) occurrences: u64,
    /// Files that could not be written, with the reason.
    pub(crate) failed: BTreeMap<PathBuf, String>,
    /// Under `--diff`, what is written in place of each file.
    drafts: Option<BTreeMap<PathBuf, Draft>>,
}

#[derive(Debug)]
struct Draft {
    file: Temporary,
    /// The text before the first fix, and after the last.
    texts: [Vec<u8>; 2],
}

impl Fixes {
    /// Fixes that leave every file as it is.
    pub(crate) fn drafting() -> Self {
        Self {
            drafts: Some(BTreeMap::new()),
            ..Self::default()
        }
    }

    /// Lets the next check see the drafts.
    pub(crate) fn show_to(&self, workspace: &mut Workspace) {
        let drafts = self.drafts.iter().flatten();
        (workspace.drafts)
            .extend(drafts.map(|(path, it)| (path.clone(), it.file.path().to_owned())));
    }

    /// Each file that has a draft, with its text before and after.
    pub(crate) fn drafted(&self) -> impl Iterator<Item = (&Path, &[Vec<u8>; 2])> {
        (self.drafts.iter().flatten()).map(|(path, draft)| (&**path, &draft.texts))
    }

    /// Applies the edits of a check that began at `checked`, and tells whether a file changed.
    pub(crate) fn apply(
        &mut self,
        workspace: &Workspace,
        occurrences: &[Occurrence],
        checked: SystemTime,
    ) -> bool {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for occurrence in occurrences.iter().filter(|it| !it.fix.is_empty()) {
            let of_file = by_file.entry(occurrence.path.as_path());
            of_file.or_default().push(occurrence);
        }
        let mut written = BTreeSet::new();
        let before = self.occurrences;
        for (path, occurrences) in by_file {
            // Through a link, a file that was just written would get the same edits again.
            if !written.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())) {
                continue;
            }
            match self.fix_file(workspace, path, &occurrences, checked) {
                Ok(0) => {}
                Ok(count) => {
                    self.occurrences += count;
                    self.files.insert(path.to_owned());
                }
                Err(error) => drop(self.failed.insert(path.to_owned(), error.to_string())),
            }
        }
        self.occurrences > before
    }

    fn fix_file(
        &mut self,
        workspace: &Workspace,
        path: &Path,
        occurrences: &[&Occurrence],
        checked: SystemTime,
    ) -> io::Result<u64> {
        let source = workspace.read_source(path).map_err(io::Error::other)?;
        if (checked..=SystemTime::now()).contains(&fs::metadata(path)?.modified()?) {
            return Err(io::Error::other("it changed while it was being checked"));
        }
        let rearranged = rearranged(path, &source.text, occurrences);
        let fixes = (occurrences.iter().map(|it| (&*it.fix.edits, it.count)))
            .filter(|(edits, _)| !edits.is_empty())
            .chain(rearranged.as_ref().map(|(edits, count)| (&**edits, *count)));
        let (edits, count) = compatible(fixes.collect(), source.text.len());
        let text = edited(&source.text, edits);
        if text == *source.text {
            return Ok(0);
        }
        let bytes = source.encoding.encode(&text);
        let Some(drafts) = &mut self.drafts else {
            return rewrite::replace(path, &bytes).map(|()| count);
        };
        let file = rewrite::draft(&bytes)?;
        let first = drafts.remove(path).map(
            |Draft {
                 texts: [first, _], ..
             }| first,
        );
        let texts = [first.unwrap_or_else(|| source.text.into()), text];
        drafts.insert(path.to_owned(), Draft { file, texts });
        Ok(count)
    }
}

/// The edits of a rearrangement of the logic file `text`, and how many occurrences it mends.
fn rearranged(path: &Path, text: &[u8], occurrences: &[&Occurrence]) -> Option<(Vec<Edit>, u64)> {
    let (mut removed, mut count) = (Vec::new(), 0);
    for occurrence in occurrences {
        match occurrence.fix.rearrangement {
            Some(Rearrangement::Remove(position)) => removed.push(position),
            Some(Rearrangement::Renumber) => {}
            None => continue,
        }
        count += occurrence.count;
    }
    if count == 0 {
        return None;
    }
    let edits = |logic: &Logic<'_>| Renumbering::of(logic)?.edits(logic, text, &removed);
    let edits = Logic::lend(path, text, edits).ok()??.into_iter();
    Some((
        edits.map(|(span, new)| Edit::replace(span, new)).collect(),
        count,
    ))
}

/// Takes away the fixes that need `--unsafe-fixes`, and tells how many occurrences had one.
pub(crate) fn withhold_unsafe(occurrences: &mut [Occurrence]) -> u64 {
    let withhold = |occurrence: &mut Occurrence| {
        occurrence.fix = Fix::default();
        occurrence.count
    };
    occurrences
        .iter_mut()
        .filter(|it| it.fix.is_unsafe)
        .map(withhold)
        .sum()
}

/// The edits of each fix that overlaps no earlier one, and how many occurrences they mend.
fn compatible(mut fixes: Vec<(&[Edit], u64)>, length: usize) -> (BTreeMap<Span, &str>, u64) {
    fixes.sort();
    let mut taken: BTreeMap<Span, &str> = BTreeMap::new();
    let mut count = 0;
    for (edits, mended) in fixes {
        let mut added = Vec::new();
        let fits = edits.iter().all(|Edit { span, replacement }| {
            if let Some(&other) = taken.get(span) {
                return other == replacement;
            }
            let before = taken.range(..span).next_back();
            let after = taken.range(span..).next();
            let is_free = span.start <= span.end
                && span.end as usize <= length
                && before.is_none_or(|(other, _)| other.end <= span.start)
                && after.is_none_or(|(other, _)| span.end <= other.start);
            if is_free {
                taken.insert(*span, replacement);
                added.push(span);
            }
            is_free
        });
        if fits {
            count += mended;
        } else {
            for span in added {
                taken.remove(span);
            }
        }
    }
    (taken, count)
}

/// The text with `edits` applied. Inserted lines end as the file's first line does.
fn edited(text: &[u8], edits: BTreeMap<Span, &str>) -> Vec<u8> {
    let is_crlf = memchr::memchr(b'\n', text).is_some_and(|at| text[..at].ends_with(b"\r"));
    let mut result = Vec::with_capacity(text.len());
    let mut at = 0;
    for (span, replacement) in edits {
        result.extend(&text[at..span.start as usize]);
        if is_crlf && !replacement.contains('\r') {
            result.extend(replacement.replace('\n', "\r\n").bytes());
        } else {
            result.extend(replacement.bytes());
        }
        at = span.end as usize;
    }
    result.extend(&text[at..]);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixed(text: &str, occurrences: &[&[(usize, usize, &str)]]) -> (String, u64) {
        let edit = |&(start, end, new): &(_, _, &str)| Edit::replace(Span::new(start, end), new);
        let fixes = occurrences
            .iter()
            .map(|edits| Vec::from_iter(edits.iter().map(edit)));
        let fixes = Vec::from_iter(fixes);
        let (edits, count) = compatible(fixes.iter().map(|it| (&**it, 1)).collect(), text.len());
        (
            String::from_utf8(edited(text.as_bytes(), edits)).unwrap(),
            count,
        )
    }

    #[test]
    fn an_occurrence_that_overlaps_an_earlier_one_is_left_whole() {
        let overlapping: &[_] = &[(1, 2, "B"), (3, 5, "")];
        let result = fixed("abcdef", &[overlapping, &[(0, 1, "A"), (4, 6, "E")]]);
        assert_eq!(result, ("AbcdE".to_owned(), 1));
    }

    #[test]
    fn the_same_edit_is_made_once_and_one_past_the_end_never() {
        let result = fixed("abc", &[&[(0, 0, "#")], &[(0, 0, "#")], &[(2, 9, "")]]);
        assert_eq!(result, ("#abc".to_owned(), 2));
    }

    #[test]
    fn an_inserted_line_ends_like_the_others() {
        assert_eq!(fixed("a\r\n", &[&[(0, 0, "#\n")]]).0, "#\r\na\r\n");
    }
}
