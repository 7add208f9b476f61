//! `REV:PATH`: a file or a folder as a commit has it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::git::repository::Repository;
use super::git::work_trees::WorkTrees;
use super::kind;
use crate::failure::Failure;
use crate::model::layout::file_name;
use crate::paths::{absolute, current_folder, from_here};

pub(crate) struct Revision {
    repository: Repository,
    commit: String,
    /// The path of the file or folder from the top of the repository.
    path: PathBuf,
    /// The ids of its files, by their place under `path`.
    blobs: BTreeMap<PathBuf, String>,
}

impl Revision {
    /// The revision that an argument names. `None` if the argument exists on disk, or has no colon.
    /// As in git, the path counts from the top of the current repository, unless it starts with a
    /// dot or is only found from here.
    pub(crate) fn named(typed: &Path) -> Result<Option<Self>, Failure> {
        let parts = typed.to_str().and_then(|text| text.split_once(':'));
        let is_path = typed.is_absolute() || typed.symlink_metadata().is_ok();
        let Some((revision, inside)) = parts.filter(|_| !is_path) else {
            return Ok(None);
        };
        let here = current_folder()?;
        let top = WorkTrees::default().top_of(&here).ok_or_else(|| {
            let typed = typed.display();
            Failure::new(format!(
                "{typed} does not exist, and REV:PATH needs a git repository"
            ))
        })?;
        let repository = Repository::open(top)?;
        let commit = repository.commit(revision)?;
        let is_from_here = matches!(inside.split(['/', '\\']).next(), Some("." | ".."));
        for start in [top, &here].into_iter().skip(usize::from(is_from_here)) {
            let Ok(path) = absolute(start, inside.as_ref())
                .strip_prefix(top)
                .map(Path::to_owned)
            else {
                continue;
            };
            let blobs: BTreeMap<_, _> = (repository.blobs(&commit, &path)?.into_iter())
                .filter_map(|blob| Some((blob.path.strip_prefix(&path).ok()?.to_owned(), blob.id)))
                .collect();
            if !blobs.is_empty() {
                return Ok(Some(Self {
                    repository,
                    commit,
                    path,
                    blobs,
                }));
            }
        }
        Err(Failure::new(format!("`{revision}` has no `{inside}`")))
    }

    /// The YAML files of a folder that are the same in `other`.
    pub(crate) fn same_in_revision(&self, other: &Self) -> BTreeSet<PathBuf> {
        self.yaml_files(|name, id| other.blobs.get(name) == Some(id))
    }

    /// The YAML files of a folder that are the same in `typed`, if that is its working copy.
    pub(crate) fn same_on_disk(&self, typed: &Path) -> Result<BTreeSet<PathBuf>, Failure> {
        let working = self.repository.top.join(&self.path);
        if from_here(typed)? != working {
            return Ok(BTreeSet::new());
        }
        let records = self.repository.diff(&["--no-renames", &self.commit])?;
        let changed: BTreeSet<_> = records.into_iter().map(|it| it.path).collect();
        Ok(self.yaml_files(|name, _| !changed.contains(&working.join(name))))
    }

    fn yaml_files(&self, is_same: impl Fn(&Path, &String) -> bool) -> BTreeSet<PathBuf> {
        let same = self
            .blobs
            .iter()
            .filter(|(name, id)| is_yaml(name) && is_same(name, id));
        same.map(|(name, _)| name.clone()).collect()
    }

    /// Writes the YAML and built files under `folder`, apart from `skipped`, and returns the path
    /// of the copy, with those of the files that the clone lacks. The folders above it are kept,
    /// since they show the product.
    pub(crate) fn copy_out(
        &self,
        folder: &Path,
        skipped: &BTreeSet<PathBuf>,
    ) -> Result<(PathBuf, Vec<PathBuf>), Failure> {
        let place: PathBuf = folder.iter().chain(&self.path).collect();
        if let Some(id) = self.blobs.get(Path::new("")) {
            let absent = (self.repository).write_present_blobs(&[(id.clone(), place.clone())])?;
            return Ok((place, absent));
        }
        std::fs::create_dir_all(&place)
            .map_err(|error| Failure::new(format!("cannot make a temporary folder: {error}")))?;
        let is_wanted = |name: &Path| {
            (is_yaml(name) && !skipped.contains(name)) || kind::by_name(file_name(name)).is_some()
        };
        let wanted = self.blobs.iter().filter(|(name, _)| is_wanted(name));
        let copies: Vec<_> = wanted
            .map(|(name, id)| (id.clone(), place.join(name)))
            .collect();
        Ok((place, self.repository.write_present_blobs(&copies)?))
    }
}

pub(crate) fn is_yaml(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}
