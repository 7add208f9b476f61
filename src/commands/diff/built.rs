//! Compares the built files of two sides: device libraries, host libraries and loose code objects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::side::Side;
use crate::finding::{list, plural};
use crate::formats::binary::{BinaryError, Region};
use crate::formats::bundle::Hashes;
use crate::formats::mangling::demangle;
use crate::input::inventory::Entry;
use crate::input::library::Releases;
use crate::model::code_object::{Image, ObjectFile, each_image};
use crate::model::difference::{Fate, Unreadable};
use crate::model::host_library::{HostLibrary, LibraryName, host_product, symbols::is_public_api};
use crate::model::kind::Kind;
use crate::model::layout::file_name;
use crate::model::product::Product;
use crate::model::release::{
    BinaryChange, KernelChanges, Kernels, LibraryChange, LibraryPair, Reading, ReleaseChange,
    TargetChange, checksum, exports_only_in,
};
use crate::model::target::TargetId;
use crate::settings::Targets;

/// What changed, and whether each side holds anything built. Binaries that lie among logic are no
/// release, unless a device library is there too.
pub(super) fn compare(
    sides: &[Side; 2],
    targets: &Targets,
    unreadable: &mut Vec<Unreadable>,
) -> (ReleaseChange, [bool; 2]) {
    let mut comparer = Comparer {
        sides,
        targets,
        releases: Releases::new(sides.each_ref().map(|it| (&it.workspace, &it.inventory))),
        change: ReleaseChange::default(),
    };
    let libraries = comparer.releases.libraries(targets);
    for library in &libraries {
        comparer.library(library, libraries.len() > 1);
    }
    let has = |side: &Side, kind| side.inventory.of_kind(kind).next().is_some();
    let has_logic = sides.iter().any(|side| has(side, Kind::Logic));
    let is_built = [0, 1].map(|position| {
        let side = &sides[position];
        let has_binary = has(side, Kind::HostLibrary) || has(side, Kind::CodeObject);
        libraries.iter().any(|it| !it.folders[position].is_empty())
            || has_binary && (!has_logic || is_file(side))
    });
    if !libraries.is_empty() || !has_logic {
        comparer.hosts();
        comparer.rest(&libraries);
    }
    for (side, mut files) in sides.iter().zip(comparer.releases.unreadable) {
        files.sort();
        files.dedup_by(|a, b| a.0 == b.0);
        let told = |(path, why): &(PathBuf, _)| side.cannot_read(path, format_args!("it {why}"));
        unreadable.extend(files.iter().map(told));
    }
    (comparer.change, is_built)
}

fn is_file(side: &Side) -> bool {
    side.workspace.roots.list.iter().all(|root| !root.is_folder)
}

struct Comparer<'a> {
    sides: &'a [Side; 2],
    targets: &'a Targets,
    releases: Releases<'a>,
    change: ReleaseChange,
}

/// The processor under which an image's kernels are compared, if they are.
type Filing<'f> = &'f (dyn Fn(&Image) -> Option<String> + Sync);

impl Comparer<'_> {
    fn library(&mut self, library: &LibraryPair, has_others: bool) {
        let name = library.name();
        let mut catalogs = BTreeMap::<_, [Option<&PathBuf>; 2]>::new();
        for (processor, offers) in &library.gpus {
            let mut kernels = None;
            if let [Some(old), Some(new)] = offers {
                let filing = |image: &Image| image.may_run_on(processor).then(String::new);
                kernels = self
                    .kernels([&old.code, &new.code], &filing)
                    .into_values()
                    .next();
                for (side, offer) in [old, new].into_iter().enumerate() {
                    for (stem, path) in &offer.catalogs {
                        catalogs.entry(stem).or_default()[side] = Some(path);
                    }
                }
            }
            if offers
                .iter()
                .flatten()
                .any(|it| it.reading == Reading::Partial)
            {
                let what = format!("the problems that {name} serves on {processor}, in part");
                self.change.not_compared.push(what);
            }
            if let Some(mut change) = TargetChange::between(name, processor, offers, kernels) {
                if has_others && library.product.is_some() {
                    change.target = format!("{name} {processor}");
                }
                self.change.targets.push(change);
            }
        }
        let sum = |side: usize, path: Option<&PathBuf>| {
            let bytes = self.sides[side].workspace.catalog_bytes(path?);
            bytes.ok().map(|bytes| checksum(&bytes))
        };
        let changed = Vec::from_iter(catalogs)
            .into_par_iter()
            .filter_map(|(stem, [old, new])| (sum(0, old) != sum(1, new)).then(|| stem.clone()));
        let catalogs_changed: Vec<_> = changed.collect();
        if !catalogs_changed.is_empty() {
            self.change.not_compared.push(format!(
                "which kernel each size gets, and with what launch parameters, in the {} of {name}",
                plural(catalogs_changed.len(), "changed catalog")
            ));
        }
        let [old, new] = library.folders.each_ref().map(|it| it.first());
        let [old_bytes, new_bytes] = library.bytes;
        if old_bytes != new_bytes || !catalogs_changed.is_empty() {
            self.change.libraries.push(LibraryChange {
                name,
                status: Fate::of(old, new),
                old_bytes,
                new_bytes,
                catalogs_changed,
            });
        }
    }

    fn hosts(&mut self) {
        let mut names = Vec::new();
        for [old, new] in self.releases.hosts() {
            let Some(host) = new.as_ref().or(old.as_ref()) else {
                continue;
            };
            // A library that cannot be read has not gone.
            let is_it =
                |path: &Path| LibraryName::of_shared(file_name(path)).as_ref() == Some(&host.name);
            let is_unread = |side| {
                self.releases
                    .cannot_read(side, |path| is_file(&self.sides[side]) || is_it(path))
            };
            if old.is_none() && is_unread(0) || new.is_none() && is_unread(1) {
                continue;
            }
            let files = [&old, &new].map(|it| Vec::from_iter(it.iter().map(|it| it.path.clone())));
            let product = host.name.product().or(host_product(&host.path));
            let mut change = self.binary(host.file_name().into_owned(), &files, product);
            [change.old_soname, change.new_soname] =
                [&old, &new].map(|it| it.as_ref().and_then(|it| it.tables.soname.clone()));
            if let (Some(old), Some(new)) = (&old, &new) {
                change.exports_removed = exports(old, new);
                change.exports_added = exports(new, old);
                names.push(change.name.clone());
            }
            self.change
                .binaries
                .extend((!change.is_empty()).then_some(change));
        }
        if !names.is_empty() {
            let what = format!(
                "the host code and the functions' types in {}",
                list(names, 3)
            );
            self.change.not_compared.push(what);
        }
    }

    /// Compares the code objects outside the `libraries`, and counts the files that are left.
    fn rest(&mut self, libraries: &[LibraryPair]) {
        let mut others = 0;
        let code = [0, 1].map(|side| {
            let Side {
                workspace,
                inventory,
                ..
            } = &self.sides[side];
            let folders = Vec::from_iter(libraries.iter().flat_map(|it| &it.folders[side]));
            let is_loose = |entry: &&Entry| !folders.iter().any(|it| entry.path.starts_with(it));
            let loose = inventory.entries.iter().filter(is_loose);
            let is_code = |it: &&Entry| it.kind == Kind::CodeObject && workspace.is_built_file(it);
            let is_other = |it: &&Entry| {
                !matches!(it.kind, Kind::HostLibrary | Kind::Logic) && !it.is_link && !is_code(it)
            };
            others = others.max(loose.clone().filter(is_other).count());
            Vec::from_iter(loose.filter(is_code).map(|entry| entry.path.clone()))
        });
        if let Some(path) = code[1].first().or(code[0].first()) {
            let name = match code.iter().all(|files| files.len() <= 1) {
                true => file_name(path),
                false => "code objects outside a library",
            };
            let change = self.binary(name.to_owned(), &code, None);
            self.change
                .binaries
                .extend((!change.is_empty()).then_some(change));
        }
        let has_binaries = self
            .sides
            .iter()
            .any(|it| it.inventory.of_kind(Kind::HostLibrary).next().is_some());
        if others > 0 && (has_binaries || !libraries.is_empty() || !code.concat().is_empty()) {
            let what = format!("{} of other kinds, such as headers", plural(others, "file"));
            self.change.not_compared.push(what);
        }
    }

    /// The sizes and the kernels of some `files` of each side.
    fn binary(
        &mut self,
        name: String,
        files: &[Vec<PathBuf>; 2],
        product: Option<Product>,
    ) -> BinaryChange {
        let requested = self.targets.requested(product);
        let filing = |image: &Image| {
            let is_for = |target: &TargetId| image.may_run_on(&target.processor);
            let processor = image.target.as_ref().map(|target| target.processor.clone());
            (requested.is_none_or(|targets| targets.iter().any(is_for)))
                .then(|| processor.unwrap_or_else(|| image.describe_target()))
        };
        let status = Fate::of(files[0].first(), files[1].first());
        let mut kernels = BTreeMap::new();
        if status == Fate::Changed {
            kernels = self.kernels([&files[0], &files[1]], &filing);
            kernels.retain(|_, changes| !changes.is_empty());
        }
        let [old_bytes, new_bytes] = [0, 1].map(|side| {
            let entries = files[side]
                .iter()
                .filter_map(|it| self.sides[side].inventory.under(it).first());
            entries.map(|entry| entry.size).sum()
        });
        BinaryChange {
            name,
            status,
            old_bytes,
            new_bytes,
            old_soname: None,
            new_soname: None,
            exports_added: Vec::new(),
            exports_removed: Vec::new(),
            kernels,
        }
    }

    /// How the kernels in the `files` of each side differ, under each key that `filing` gives.
    fn kernels(
        &mut self,
        files: [&[PathBuf]; 2],
        filing: Filing<'_>,
    ) -> BTreeMap<String, KernelChanges> {
        let jobs =
            Vec::from_iter((0..2).flat_map(|side| files[side].iter().map(move |it| (side, it))));
        let read: Vec<_> = (jobs.par_iter())
            .map(|&(side, path)| kernels_in(&self.sides[side], path, filing))
            .collect();
        // The kernels of a damaged file are not known to be gone, so its counterpart is left out.
        let mut damaged = BTreeSet::new();
        for (&(side, path), result) in jobs.iter().zip(&read) {
            if let Err(why) = result {
                self.releases.unreadable[side].push((path.clone(), why.to_string()));
                damaged.insert(file_name(path));
            }
        }
        let is_lone_pair = jobs.len() == 2 && !damaged.is_empty();
        let mut all = BTreeMap::<_, [Kernels; 2]>::new();
        for (&(side, path), result) in jobs.iter().zip(read) {
            if !is_lone_pair && !damaged.contains(file_name(path)) {
                for (key, kernels) in result.unwrap_or_default() {
                    all.entry(key).or_default()[side].merge(kernels);
                }
            }
        }
        let compared = all.into_iter();
        (compared.map(|(key, [old, new])| (key, KernelChanges::between(old, new)))).collect()
    }
}

fn kernels_in(
    side: &Side,
    path: &Path,
    filing: Filing<'_>,
) -> Result<BTreeMap<String, Kernels>, BinaryError> {
    let mut kernels = BTreeMap::<_, Kernels>::new();
    let mut add = |image: Image, bytes: Region<'_>| match filing(&image) {
        Some(key) => kernels.entry(key).or_default().add(&image, bytes),
        None => Ok(()),
    };
    let is_code = side
        .inventory
        .under(path)
        .first()
        .is_none_or(|it| it.kind != Kind::HostLibrary);
    side.workspace.with_bytes(path, |region| {
        // `each_image` takes whatever is no device code for a host library without any.
        if is_code && !ObjectFile::is_device_code(&region.signature()?) {
            return ObjectFile::parse(region, Hashes::Skip).map(drop);
        }
        each_image(region, &mut add)
    })?;
    Ok(kernels)
}

/// The exports that `own` has and `other` lacks, as source spells them, with the public ones first.
fn exports(own: &HostLibrary, other: &HostLibrary) -> Vec<String> {
    let only = exports_only_in(own, &[other]);
    let is_public = |name: &str| (own.name.product()).is_some_and(|it| is_public_api(name, it));
    let (public, internal): (Vec<_>, Vec<_>) = only.into_iter().partition(|it| is_public(&it.name));
    let mut names =
        Vec::from_iter(
            public
                .into_iter()
                .chain(internal)
                .map(|symbol| match &symbol.version {
                    Some(version) => format!("{}@{version}", demangle(&symbol.name)),
                    None => demangle(&symbol.name),
                }),
        );
    // A constructor has several symbols.
    names.dedup();
    names
}
