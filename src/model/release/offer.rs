//! What a built library offers on one GPU.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::catalog::{Catalog, Route};
use crate::model::library::{Library, LibraryFile, Purpose, Resolution};
use crate::model::service::{Capability, words};

#[derive(Debug, Default)]
pub(crate) struct Offer {
    pub(crate) served: BTreeSet<Served>,
    /// What it can do besides GEMMs, such as `Softmax of f32`.
    pub(crate) extensions: BTreeSet<String>,
    /// Whether it has code for a GPU with `xnack` off, and with it on.
    pub(crate) xnack: [bool; 2],
    pub(crate) reading: Reading,
    pub(crate) solutions: usize,
    /// The size of the files that it shares with no other GPU.
    pub(crate) bytes: u64,
    /// The master and its shards, each after its name without the extension.
    pub(crate) catalogs: Vec<(String, PathBuf)>,
    pub(crate) code: Vec<PathBuf>,
}

/// Problems that some solution can be chosen for.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Served {
    pub(crate) capability: Capability,
    /// The number of compute units that a card must have.
    pub(crate) compute_units: Option<i64>,
    /// The problem type as the JSON of `diff` spells it.
    pub(crate) identifier: String,
}

/// How much of an offer is known, from the best case to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reading {
    #[default]
    Whole,
    /// A file is missing, and with it what it served.
    FileMissing,
    /// A catalog cannot be read or understood, so more may be served than is listed.
    Partial,
}

impl Offer {
    /// Adds what one folder offers. Its catalogs must have been read.
    pub(crate) fn add(&mut self, library: &Library, resolution: &Resolution<'_>) {
        self.solutions += resolution.solution_count();
        self.add_served(resolution);
        self.add_needs(resolution);
        let mut seen = FxHashSet::default();
        let files = resolution
            .files()
            .chain(library.files_named_for(resolution));
        for file in files.filter(|file| seen.insert(&file.path)) {
            if file.target.is_some() || resolution.folder.target.is_some() {
                self.bytes += file.size;
            }
            (self.code).extend(file.role.is_code().then(|| file.path.clone()));
        }
        let stem = |file: &LibraryFile| file.stem_and_format().0.to_owned();
        let catalogs = resolution.catalogs.iter();
        (self.catalogs).extend(catalogs.map(|it| (stem(it.file), it.file.path.clone())));
    }

    fn add_served(&mut self, resolution: &Resolution<'_>) {
        let Some((master, shards)) = resolution.catalogs.split_first() else {
            return;
        };
        let mut rows_to = FxHashMap::<_, Vec<_>>::default();
        for route in resolution.routes(master.catalog) {
            for shard in &route.shards {
                rows_to.entry(shard.as_str()).or_default().push(Some(route));
            }
        }
        self.add_catalog(resolution, master.catalog, &[None]);
        for shard in shards.iter().filter(|shard| shard.is_routed) {
            let rows = rows_to.get(shard.file.stem_and_format().0);
            self.add_catalog(resolution, shard.catalog, rows.map_or(&[None], |it| it));
        }
        if !master.catalog.tree.unknown_nodes.is_empty() && master.solutions.is_empty() {
            self.reading = Reading::Partial;
        }
    }

    /// Adds the solutions that the tables of `catalog` name, and that one of the master's `rows`
    /// lets through. `None` stands for a way that asks for nothing.
    fn add_catalog(
        &mut self,
        resolution: &Resolution<'_>,
        catalog: &Catalog,
        rows: &[Option<&Route>],
    ) {
        let units = |route: &Route| route.hardware.iter().find_map(|it| it.compute_units());
        let mut selected = FxHashMap::<_, Vec<_>>::default();
        for route in resolution.routes(catalog) {
            for &index in &route.indices {
                selected.entry(index).or_default().push(units(route));
            }
        }
        // A table that is newer than this reader may name any of them.
        let otherwise = Vec::from_iter((!catalog.tree.unknown_nodes.is_empty()).then_some(None));
        for group in &catalog.groups {
            let solutions = &catalog.solutions[group.solutions.clone()];
            let mut limits = FxHashSet::default();
            for solution in solutions {
                if (solution.hardware).admits(&|processor| resolution.answers_to(processor)) {
                    let own = solution.hardware.compute_units();
                    let of_tables = selected.get(&solution.index).unwrap_or(&otherwise);
                    limits.extend(of_tables.iter().map(|&of_table| own.or(of_table)));
                }
            }
            let lets_through = |row: &Route| {
                (group.samples.iter()).any(|sample| {
                    (row.classes.iter()).all(|it| it.conflicts(sample).next().is_none())
                })
            };
            let problem = &solutions[0].problem;
            for row in rows.iter().filter(|row| row.is_none_or(lets_through)) {
                self.served.extend(limits.iter().map(|&limit| Served {
                    capability: Capability::of_catalog(problem, group.samples[0].activations()),
                    compute_units: row.and_then(units).or(limit),
                    identifier: problem.identifier_with_features(),
                }));
            }
        }
    }

    fn add_needs(&mut self, resolution: &Resolution<'_>) {
        let mut helpers: &[&LibraryFile] = &[];
        for need in &resolution.needs {
            let is_read = match need.purpose {
                Purpose::Master | Purpose::Shard => {
                    need.found.first().map(|it| it.catalog().is_some())
                }
                Purpose::ExtOps => need.found.first().map(|_| resolution.ext_ops().is_some()),
                Purpose::Transform if !need.found.is_empty() => {
                    self.extensions.insert(need.serves.clone());
                    continue;
                }
                Purpose::Helpers => {
                    helpers = &need.found;
                    continue;
                }
                _ => continue,
            };
            self.reading = self.reading.max(match is_read {
                Some(true) => Reading::Whole,
                None => Reading::FileMissing,
                Some(false) => Reading::Partial,
            });
        }
        if let Some((_, ext_ops)) = resolution.ext_ops() {
            for (operation, types) in ext_ops.offered(&resolution.key) {
                let types = Vec::from_iter(types.split('_').map(words::data_type)).join("/");
                self.extensions.insert(format!("{operation} of {types}"));
            }
        }
        // The helpers are compiled once for each setting, and named for it.
        for setting in [false, true] {
            let suits = |file: &&LibraryFile| file.xnack().is_none_or(|own| own == setting);
            self.xnack[usize::from(setting)] |= resolution.gpu.takes(Some(setting))
                && (helpers.is_empty() || helpers.iter().any(suits));
        }
    }
}
