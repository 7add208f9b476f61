//! Reads as much of a listed library as its GPUs need.

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::finding::list;
use crate::formats::bundle::Hashes;
use crate::input::roots::Roots;
use crate::input::workspace::Workspace;
use crate::model::library::name::Role;
use crate::model::library::{Contents, Library, LibraryFile};
use crate::model::target::{TargetId, runs_on};
use crate::settings::Targets;

/// A library whose catalogs are read, and the targets that they were read for.
pub(crate) struct Targeted {
    pub(crate) library: Library,
    pub(crate) targets: Vec<TargetId>,
    /// The targets that only other libraries of the prefix have files for.
    pub(crate) passed_over: Vec<TargetId>,
}

impl Targeted {
    /// A sentence on the targets that were passed over, if there are any.
    pub(crate) fn note(&self, roots: &Roots) -> Option<String> {
        let folder = roots.show(&self.library.root.path);
        let targets = list(&self.passed_over, usize::MAX);
        (!self.passed_over.is_empty()).then(|| format!("{folder} has no files for {targets}"))
    }
}

impl Workspace {
    /// Reads the catalogs that the library's targets can reach, and no code object. Gives those
    /// targets: the `given` ones, else those of a CMake cache above it, else its own.
    pub(crate) fn read_for_targets(&self, library: &mut Library, given: &Targets) -> Vec<TargetId> {
        let targets = self.targets_of(library, given);
        read_reachable_catalogs(library, &targets, |files| self.read_in_parallel(files));
        targets
    }

    /// The targets of [`Self::read_for_targets`]. At most the masters are read.
    pub(crate) fn targets_of(&self, library: &mut Library, given: &Targets) -> Vec<TargetId> {
        let read = |files: &[&LibraryFile]| self.read_in_parallel(files);
        let mut targets = match given.requested(library.product()) {
            Some(requested) => requested.to_vec(),
            None if given.is_given(library.product()) => Vec::new(),
            None => (self.configured_targets(&library.root.path))
                .and_then(|configured| configured.targets.ok())
                .unwrap_or_default(),
        };
        if targets.is_empty() {
            read_files(library, |file| file.role == Role::Master, read);
            targets.extend(library.own_processors().into_iter().map(TargetId::bare));
        }
        targets
    }

    /// As [`Self::read_for_targets`], for each of a prefix's libraries. A list for all products asks
    /// nothing of one that has no file for a GPU, if another has: such targets are passed over.
    pub(crate) fn read_each(&self, libraries: Vec<Library>, given: &Targets) -> Vec<Targeted> {
        let read = |mut library| Targeted {
            targets: self.read_for_targets(&mut library, given),
            passed_over: Vec::new(),
            library,
        };
        let mut all = Vec::from_iter(libraries.into_iter().map(read));
        let serves = |library: &Library, target: &TargetId| {
            let own = library.own_processors();
            (own.iter()).any(|own| runs_on(own, &target.processor) != Some(false))
        };
        let served = all
            .iter()
            .flat_map(|one| (one.targets.iter()).filter(|target| serves(&one.library, target)));
        let served = Vec::from_iter(served.cloned());
        for Targeted {
            library,
            targets,
            passed_over,
        } in &mut all
        {
            if !given.is_given_by_name(library.product()) {
                let is_others = |it: &mut TargetId| served.contains(it) && !serves(library, it);
                passed_over.extend(targets.extract_if(.., is_others));
            }
        }
        all
    }

    /// Reads the files of a library that are for `targets`, or all of them if there are none.
    pub(crate) fn read_library(&self, library: &mut Library, targets: &[TargetId]) {
        read_all_for(library, targets, &mut |files| self.read_in_parallel(files));
    }

    pub(super) fn read_in_parallel(&self, files: &[&LibraryFile]) -> Vec<Contents> {
        files
            .par_iter()
            .map(|file| self.read_contents(file, Hashes::Skip))
            .collect()
    }
}

/// Fills in each `wanted` file that is still unread with what `read` returns for it. Returns
/// whether there was any.
pub(crate) fn read_files(
    library: &mut Library,
    wanted: impl Fn(&LibraryFile) -> bool,
    read: impl FnOnce(&[&LibraryFile]) -> Vec<Contents>,
) -> bool {
    let unread = |file: &&mut LibraryFile| !file.is_read() && wanted(file);
    let mut files: Vec<_> = library.files_mut().filter(unread).collect();
    if files.is_empty() {
        return false;
    }
    let contents = read(&files.iter().map(|file| &**file).collect::<Vec<_>>());
    for (file, contents) in files.iter_mut().zip(contents) {
        file.contents = contents;
    }
    true
}

/// Reads the files that are for `targets`, or all of them if there are none.
pub(crate) fn read_all_for(
    library: &mut Library,
    targets: &[TargetId],
    read: &mut dyn FnMut(&[&LibraryFile]) -> Vec<Contents>,
) {
    if targets.is_empty() {
        read_files(library, |_| true, read);
        return;
    }
    // Catalogs first: they are what tells which files the targets use.
    read_reachable_catalogs(library, targets, &mut *read);
    let wanted: FxHashSet<_> = (library.resolve(targets).iter())
        .flat_map(|resolution| {
            resolution
                .files()
                .chain(library.files_named_for(resolution))
        })
        .map(|file| file.path.clone())
        .collect();
    read_files(library, |file| wanted.contains(&file.path), read);
}

/// Reads the catalogs that `targets` need, until those that were read name no more.
pub(crate) fn read_reachable_catalogs(
    library: &mut Library,
    targets: &[TargetId],
    mut read: impl FnMut(&[&LibraryFile]) -> Vec<Contents>,
) {
    loop {
        let needed: FxHashSet<PathBuf> = (library.resolve(targets).iter())
            .flat_map(|resolution| resolution.files())
            .filter(|file| !file.role.is_code() && !file.is_read())
            .map(|file| file.path.clone())
            .collect();
        if !read_files(library, |file| needed.contains(&file.path), &mut read) {
            return;
        }
    }
}
