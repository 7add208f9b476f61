//! The files that a commit or a branch touches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::index::Staged;
use super::{Repository, fields, is_regular_file, top_of};
use crate::failure::Failure;
use crate::input::roots::{Root, Roots};

/// What a change is measured from.
#[derive(Clone, Debug)]
pub(crate) enum Base {
    /// The index, against `HEAD`.
    Index,
    /// The working tree, against its merge base with this revision.
    Since(String),
    /// The commits that pre-commit was asked about.
    Range { from: String, to: String },
}

impl Base {
    /// The meaning of `--staged`. In CI and before a push nothing is staged, and pre-commit names
    /// a range of commits.
    pub(crate) fn staged() -> Self {
        let named = |variable| env::var(variable).ok().filter(|value| !value.is_empty());
        match named("PRE_COMMIT_FROM_REF") {
            Some(from) => Self::Range {
                from,
                to: named("PRE_COMMIT_TO_REF").unwrap_or_else(|| "HEAD".to_owned()),
            },
            None => Self::Index,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Added,
    Modified,
    Deleted,
}

#[derive(Debug, Default)]
pub(crate) struct Change {
    /// Of the whole repositories, also outside the roots.
    pub(crate) files: BTreeMap<PathBuf, Touch>,
}

impl Change {
    /// Also gives what the index holds where the working tree differs, if the index is the change.
    pub(crate) fn read(roots: &Roots, base: &Base) -> Result<(Self, Staged), Failure> {
        let mut tops = BTreeSet::new();
        let mut links = Vec::new();
        for root in &roots.list {
            let real = past_links(root);
            let top = top_of(&real).ok_or_else(|| {
                Failure::new(format!(
                    "{} is not in a git repository, so it has no changes to check",
                    roots.show(&root.path)
                ))
            })?;
            tops.insert(top.to_owned());
            if real != root.path {
                links.push((real, &root.path));
            }
        }
        let as_named = |path: PathBuf| {
            let mut linked = links.iter().filter_map(|(real, named)| {
                Some(named.iter().chain(path.strip_prefix(real).ok()?).collect())
            });
            linked.next().unwrap_or(path)
        };

        let (mut change, mut staged) = (Self::default(), Staged::default());
        for top in tops {
            let repository = Repository::open(&top)?;
            let touched = repository.touched(base)?;
            if matches!(base, Base::Index) && !touched.is_empty() {
                staged.add(&repository, as_named)?;
            }
            let touched = touched.into_iter();
            change
                .files
                .extend(touched.map(|(path, touch)| (as_named(path), touch)));
        }
        Ok((change, staged))
    }

    /// The touched files that are `path` or lie under it.
    pub(crate) fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from = (std::ops::Bound::Included(path), std::ops::Bound::Unbounded);
        let files = self.files.range::<Path, _>(from).map(|(file, _)| file);
        files.take_while(move |file| file.starts_with(path))
    }
}

/// Git knows a folder by its own place, not by a link to it.
fn past_links(root: &Root) -> PathBuf {
    let top = top_of(&root.path);
    let is_linked = (root.path.ancestors())
        .take_while(|&above| Some(above) != top)
        .any(|above| above.is_symlink() && above.is_dir());
    let real = is_linked.then(|| fs::canonicalize(&root.path).ok());
    real.flatten().unwrap_or_else(|| root.path.clone())
}

/// One record of `git diff --raw`.
pub(super) struct Record {
    pub(super) path: PathBuf,
    pub(super) touch: Touch,
    /// The blob on the older side, if that was a regular file.
    pub(super) old_blob: Option<String>,
}

impl Repository {
    fn touched(&self, base: &Base) -> Result<Vec<(PathBuf, Touch)>, Failure> {
        let merge_base = |a: &str, b: &str| self.line(["merge-base", a, b]);
        // A file that moved is not new. Git must read files to tell, which a partial clone may lack.
        let compare = |sides: &[&str]| {
            let with = |renames| self.diff(&[&[renames], sides].concat());
            with("-M").or_else(|_| with("--no-renames"))
        };
        let mut touched = Vec::new();
        let records = match base {
            Base::Index => compare(&["--cached"])?,
            Base::Range { from, to } => {
                let (from, to) = (self.commit(from)?, self.commit(to)?);
                // As pre-commit does in a shallow clone.
                let from = merge_base(&from, &to).unwrap_or(from);
                compare(&[&from, &to])?
            }
            Base::Since(revision) => {
                let from = merge_base(&self.commit(revision)?, "HEAD").ok_or_else(|| {
                    Failure::new(format!(
                        "`{revision}` and HEAD have no commit in common; a shallow clone needs more history (`git fetch --unshallow`)"
                    ))
                })?;
                let untracked = self.untracked()?.into_iter();
                touched.extend(untracked.map(|path| (path, Touch::Added)));
                compare(&[&from])?
            }
        };
        // Later entries win, and a file that is deleted from the index alone is still there.
        touched.splice(..0, records.into_iter().map(|it| (it.path, it.touch)));
        Ok(touched)
    }

    pub(super) fn diff(&self, sides: &[&str]) -> Result<Vec<Record>, Failure> {
        let options = [
            "diff",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=all",
        ];
        let output = self.output(options.iter().chain(sides).chain(&["--"]))?;
        let mut records = Vec::new();
        let mut fields = fields(&output);
        while let Some(line) = fields.next() {
            let line = String::from_utf8_lossy(line);
            let [old_mode, _, old_blob, _, status] = line.split(' ').collect::<Vec<_>>()[..] else {
                return Err(self.failure(format!("unexpected output `{line}`")));
            };
            let touches = match status.as_bytes().first() {
                Some(b'A') => &[Touch::Added][..],
                Some(b'D') => &[Touch::Deleted],
                // Its old name comes first, then its new one.
                Some(b'R') => &[Touch::Deleted, Touch::Modified],
                _ => &[Touch::Modified],
            };
            records.extend(
                touches
                    .iter()
                    .zip(&mut fields)
                    .map(|(&touch, name)| Record {
                        path: self.path(name),
                        touch,
                        old_blob: is_regular_file(old_mode.trim_start_matches(':'))
                            .then(|| old_blob.to_owned()),
                    }),
            );
        }
        Ok(records)
    }
}
