//! One release against another: what each offers on a GPU, and what it exports.

mod change;
mod exports;
mod kernels;
mod losses;
mod offer;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use self::change::{BinaryChange, LibraryChange, ReleaseChange, TargetChange};
pub(crate) use self::exports::{exports_only_in, pair_hosts};
pub(crate) use self::kernels::{KernelChanges, Kernels, checksum};
pub(crate) use self::losses::{Loss, LossKind, across_layouts, losses};
pub(crate) use self::offer::{Offer, Reading};
use super::product::Product;

/// One product's device library in two releases. Each array has the earlier release first.
#[derive(Debug, Default)]
pub(crate) struct LibraryPair {
    /// `None` if neither files nor folders tell.
    pub(crate) product: Option<Product>,
    /// A release may lack the product, or have it in several folders or packages.
    pub(crate) folders: [Vec<PathBuf>; 2],
    /// The size of the files that are for the GPUs in question, or for all GPUs.
    pub(crate) bytes: [u64; 2],
    /// By processor. At least one of the releases has an offer.
    pub(crate) gpus: BTreeMap<String, [Option<Offer>; 2]>,
    /// The GPUs that only the earlier release has files for, and that were not asked for.
    pub(crate) dropped_unasked: Vec<String>,
}

impl LibraryPair {
    pub(crate) fn name(&self) -> &'static str {
        self.product.map_or("the library", Product::name)
    }
}
