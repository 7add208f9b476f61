//! A catalog that a search has opened, with what is known so far of its solutions.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fit::{Asked, Fit};
use super::{Chosen, Loss};
use crate::formats::binary::BinaryError;
use crate::model::catalog::{Catalog, Node, Predicate, Solution};
use crate::model::library::{Contents, LibraryFile, Need, Resolution, helpers};

pub(super) struct Opened<'a> {
    pub(super) file: &'a LibraryFile,
    pub(super) root: Node,
    /// Whether its solutions have the shape of late 2024.
    pub(super) predates_mapping: bool,
    bytes: Vec<u8>,
    solutions: FxHashMap<i64, Listed>,
}

/// A solution. Most are never looked at, so the rest is worked out on request.
pub(super) struct Listed {
    pub(super) solution: Solution,
    predicates: OnceCell<Vec<Predicate>>,
    /// The number of the latest kind of problem that it was held to, and how that fits.
    kind_fit: Cell<Option<(usize, Fit)>>,
    chosen: OnceCell<Arc<Chosen>>,
}

impl<'a> Opened<'a> {
    pub(super) fn parse(file: &'a LibraryFile, bytes: Vec<u8>) -> Result<Self, BinaryError> {
        let (solutions, root) = Catalog::parse_for_search(&bytes)?;
        let listed = |solution: Solution| {
            let listed = Listed {
                solution,
                predicates: OnceCell::new(),
                kind_fit: Cell::new(None),
                chosen: OnceCell::new(),
            };
            (listed.solution.index, listed)
        };
        Ok(Self {
            file,
            root,
            predates_mapping: solutions.first().is_some_and(|it| it.predates_mapping),
            bytes,
            solutions: solutions.into_iter().map(listed).collect(),
        })
    }

    pub(super) fn solution(&self, index: i64) -> Option<&Listed> {
        self.solutions.get(&index)
    }

    pub(super) fn predicates<'s>(&self, listed: &'s Listed) -> &'s [Predicate] {
        listed.predicates.get_or_init(|| {
            let read = Solution::predicates(&self.bytes[listed.solution.raw.clone()]);
            read.unwrap_or_else(|_| vec![Predicate::unreadable()])
        })
    }

    /// How the solution fits a kind of problem, whatever its sizes.
    pub(super) fn kind_fit(&self, listed: &Listed, asked: &Asked) -> Fit {
        match listed.kind_fit.get() {
            Some((number, fit)) if number == asked.number => fit,
            _ => {
                let fit = match asked.has_block_scales_of(&listed.solution) {
                    true => Fit::all(self.predicates(listed).iter().map(|it| asked.fit(it))),
                    false => Fit::No,
                };
                listed.kind_fit.set(Some((asked.number, fit)));
                fit
            }
        }
    }

    pub(super) fn chosen(&self, listed: &Listed, gpu: &Resolution<'_>) -> Arc<Chosen> {
        let solution = &listed.solution;
        let loss_of = |need: &Need<'_>| match need.found.first() {
            None => Some(Loss::missing(gpu.folder, &need.name)),
            Some(file) => match &file.contents {
                Contents::Unreadable(error) => Some(Loss::unreadable(file, error)),
                _ => None,
            },
        };
        let chosen = || {
            let code = gpu.kernel_file(self.file, solution);
            let has_helpers = helpers::of(solution).is_ok_and(|helpers| !helpers.is_empty());
            let lost_helpers = || loss_of(&gpu.helper_file()).filter(|_| has_helpers);
            Arc::new(Chosen {
                index: solution.index,
                kernel: solution.kernel.to_string(),
                catalog: self.file.path.clone(),
                code: match &code.found[..] {
                    [] => vec![gpu.folder.path.join(&code.name)],
                    found => found.iter().map(|file| file.path.clone()).collect(),
                },
                is_fallback: solution.mapping.is_source || self.file.name.contains("_fallback"),
                loss: loss_of(&code).or_else(lost_helpers),
            })
        };
        Arc::clone(listed.chosen.get_or_init(chosen))
    }
}
