//! Asks git which files differ between two states of a repository.

use std::env;
use std::path::{Path, PathBuf};

use super::repository::{Repository, fields, is_regular_file, pathspec};
use crate::failure::Failure;

const SUBMODULE_MODE: &str = "160000";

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
    /// The base that `--staged` stands for: the index, or the range of commits that pre-commit
    /// names in CI and before a push, where nothing is staged.
    pub(crate) fn staged() -> Self {
        match variable("PRE_COMMIT_FROM_REF") {
            Some(from) => Self::Range {
                from,
                to: variable("PRE_COMMIT_TO_REF").unwrap_or_else(|| "HEAD".to_owned()),
            },
            None => Self::Index,
        }
    }

    /// The base of the change that pre-commit is checking, if pre-commit started this run.
    pub(crate) fn of_pre_commit() -> Option<Self> {
        variable("PRE_COMMIT").map(|_| Self::staged())
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The two states that a [`Base`] stands for in one repository.
pub(crate) struct Sides {
    /// The older commit. `None` is `HEAD`, which a new repository lacks.
    pub(crate) old: Option<String>,
    pub(crate) new: Tip,
}

/// The newer side of a change.
#[derive(Clone)]
pub(crate) enum Tip {
    Index,
    WorkingTree,
    Commit(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Added,
    Modified,
    Deleted,
}

/// One record of `git diff --raw`.
pub(crate) struct Record {
    pub(crate) path: PathBuf,
    /// A file that moved counts as modified.
    pub(crate) touch: Touch,
    /// Where the file was before, if it moved.
    pub(crate) old_path: Option<PathBuf>,
    /// The blob on the older side, if that was a regular file.
    pub(crate) old_blob: Option<String>,
    /// The same on the newer side, unless only the working tree has that content.
    pub(crate) new_blob: Option<String>,
    pub(crate) submodule: Option<Bump>,
}

/// The commits that a submodule points at on either side.
pub(crate) struct Bump {
    /// `None` if the submodule is added.
    pub(crate) old: Option<String>,
    /// `None` if the submodule is removed, or if only its working tree tells.
    pub(crate) new: Option<String>,
}

impl Repository {
    pub(crate) fn merge_base(&self, a: &str, b: &str) -> Option<String> {
        self.line(["merge-base", a, b])
    }

    pub(crate) fn sides(&self, base: &Base) -> Result<Sides, Failure> {
        let (old, new) = match base {
            Base::Index => (None, Tip::Index),
            Base::Range { from, to } => {
                let (from, to) = (self.commit(from)?, self.commit(to)?);
                // As pre-commit does in a shallow clone.
                let from = self.merge_base(&from, &to).unwrap_or(from);
                (Some(from), Tip::Commit(to))
            }
            Base::Since(revision) => {
                let from = self.merge_base(&self.commit(revision)?, "HEAD").ok_or_else(|| {
                    Failure::new(format!(
                        "`{revision}` and HEAD have no commit in common; a shallow clone needs more history (`git fetch --unshallow`)"
                    ))
                })?;
                (Some(from), Tip::WorkingTree)
            }
        };
        Ok(Sides { old, new })
    }

    /// The tracked files and the submodules that differ between the sides.
    pub(crate) fn compare(&self, Sides { old, new }: &Sides) -> Result<Vec<Record>, Failure> {
        let sides = match new {
            Tip::Index => [Some("--cached"), old.as_deref()],
            Tip::WorkingTree => [old.as_deref(), None],
            Tip::Commit(new) => [old.as_deref(), Some(&**new)],
        };
        let sides = Vec::from_iter(sides.into_iter().flatten());
        let with = |renames| self.diff(&[&[renames], &sides[..]].concat());
        // To see that an edited file moved, git must read it, and a partial clone may lack it.
        with("-M")
            .or_else(|_| with("-M100%"))
            .or_else(|_| with("--no-renames"))
    }

    /// The commits besides the older side that a merge joins in the newer one. There are none
    /// unless that is a merge, be it still in progress.
    pub(crate) fn merged_into(&self, sides: &Sides) -> Vec<String> {
        let parents_of = |commit: &str| {
            let parents = self.line(["rev-parse", &format!("{commit}^@")]);
            parents.filter(|parents| parents.contains('\n'))
        };
        let being_merged = || self.line(["rev-parse", "--verify", "--quiet", "MERGE_HEAD"]);
        let commits = match &sides.new {
            Tip::Index => being_merged(),
            Tip::WorkingTree => match being_merged() {
                Some(theirs) => self
                    .commit("HEAD")
                    .ok()
                    .map(|ours| format!("{ours}\n{theirs}")),
                None => parents_of("HEAD"),
            },
            Tip::Commit(commit) => parents_of(commit),
        };
        (commits.iter().flat_map(|commits| commits.lines()))
            .filter(|&commit| sides.old.as_deref() != Some(commit))
            .map(str::to_owned)
            .collect()
    }

    pub(crate) fn diff(&self, sides: &[&str]) -> Result<Vec<Record>, Failure> {
        let options = [
            "diff",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-ext-diff",
            "--no-textconv",
            // To find edits in a submodule, git would run there with that one's own settings.
            "--ignore-submodules=dirty",
        ];
        let output = self.output(options.iter().chain(sides).chain(&["--"]))?;
        let mut records = Vec::new();
        let mut fields = fields(&output);
        while let Some(line) = fields.next() {
            let line = String::from_utf8_lossy(line);
            let unexpected = || self.failure(format!("unexpected output `{line}`"));
            let words = Vec::from_iter(line.trim_start_matches(':').split(' '));
            let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
                return Err(unexpected());
            };
            let mut name = || fields.next().map(|name| self.path(name));
            let old_path = status.starts_with('R').then(&mut name).flatten();
            let known = |id: &str| id.bytes().any(|digit| digit != b'0').then(|| id.to_owned());
            let commit = |mode: &str, id: &str| known(id).filter(|_| mode == SUBMODULE_MODE);
            records.push(Record {
                path: name().ok_or_else(unexpected)?,
                touch: match status {
                    "A" => Touch::Added,
                    "D" => Touch::Deleted,
                    _ => Touch::Modified,
                },
                old_path,
                old_blob: is_regular_file(old_mode).then(|| old_id.to_owned()),
                new_blob: known(new_id).filter(|_| is_regular_file(new_mode)),
                submodule: [old_mode, new_mode]
                    .contains(&SUBMODULE_MODE)
                    .then(|| Bump {
                        old: commit(old_mode, old_id),
                        new: commit(new_mode, new_id),
                    }),
            });
        }
        Ok(records)
    }

    /// The files that differ in the newest commit that touches `path`.
    pub(crate) fn last_commit_of(&self, path: &Path) -> Option<Vec<Record>> {
        let arguments = ["rev-list", "-1", "--first-parent", "HEAD", "--"].map(Path::new);
        let inside = pathspec(path.strip_prefix(&self.top).ok()?);
        let commit = self.output(arguments.into_iter().chain([&*inside])).ok()?;
        let commit = str::from_utf8(&commit).ok()?.lines().next()?;
        let sides = Sides {
            old: Some(format!("{commit}^")),
            new: Tip::Commit(commit.to_owned()),
        };
        self.compare(&sides).ok()
    }
}
