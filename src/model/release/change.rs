//! What `tl-lint diff` found between two built releases.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{KernelChanges, Loss, Offer, Reading, losses};
use crate::model::difference::Fate;

#[derive(Debug, Default, Serialize)]
pub(crate) struct ReleaseChange {
    pub(crate) targets: Vec<TargetChange>,
    pub(crate) libraries: Vec<LibraryChange>,
    pub(crate) binaries: Vec<BinaryChange>,
    /// What the sides hold that may differ unseen, in words.
    pub(crate) not_compared: Vec<String>,
}

/// One GPU of a device library.
#[derive(Debug, Serialize)]
pub(crate) struct TargetChange {
    /// The processor, after its product if the sides hold several.
    pub(crate) target: String,
    pub(crate) library: &'static str,
    pub(crate) processor: String,
    pub(crate) status: Fate,
    pub(crate) old_solutions: usize,
    pub(crate) new_solutions: usize,
    pub(crate) old_bytes: u64,
    pub(crate) new_bytes: u64,
    pub(crate) gained: Vec<Loss>,
    pub(crate) lost: Vec<Loss>,
    /// The problem types that `gained` touches, as catalogs spell them.
    pub(crate) problem_types_gained: Vec<String>,
    pub(crate) problem_types_lost: Vec<String>,
    /// `None` unless both sides have the GPU.
    pub(crate) kernels: Option<KernelChanges>,
}

/// A device library as a whole.
#[derive(Debug, Serialize)]
pub(crate) struct LibraryChange {
    pub(crate) name: &'static str,
    pub(crate) status: Fate,
    pub(crate) old_bytes: u64,
    pub(crate) new_bytes: u64,
    /// The masters and shards that differ, or that one side lacks, on the GPUs that both have.
    pub(crate) catalogs_changed: Vec<String>,
}

/// A host library, or the code objects that lie in no library.
#[derive(Debug, Serialize)]
pub(crate) struct BinaryChange {
    pub(crate) name: String,
    pub(crate) status: Fate,
    pub(crate) old_bytes: u64,
    pub(crate) new_bytes: u64,
    pub(crate) old_soname: Option<String>,
    pub(crate) new_soname: Option<String>,
    pub(crate) exports_added: Vec<String>,
    pub(crate) exports_removed: Vec<String>,
    /// By processor, for those whose kernels differ.
    pub(crate) kernels: BTreeMap<String, KernelChanges>,
}

impl Serialize for Loss {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl TargetChange {
    /// `None` if nothing changed.
    pub(crate) fn between(
        library: &'static str,
        processor: &str,
        [old, new]: &[Option<Offer>; 2],
        kernels: Option<KernelChanges>,
    ) -> Option<Self> {
        let none = Offer::default();
        let [before, after] = [old, new].map(|offer| offer.as_ref().unwrap_or(&none));
        // What cannot be read is not known to be lacking.
        let only_in = |own, other: &Offer| match other.reading {
            Reading::Partial => Default::default(),
            _ => losses(own, other),
        };
        let (gained, problem_types_gained) = only_in(after, before);
        let (lost, problem_types_lost) = only_in(before, after);
        let status = Fate::of(old.as_ref(), new.as_ref());
        let is_same = status == Fate::Changed
            && before.solutions == after.solutions
            && (gained.is_empty() && lost.is_empty())
            && kernels.as_ref().is_none_or(KernelChanges::is_empty);
        (!is_same).then(|| Self {
            target: processor.to_owned(),
            library,
            processor: processor.to_owned(),
            status,
            old_solutions: before.solutions,
            new_solutions: after.solutions,
            old_bytes: before.bytes,
            new_bytes: after.bytes,
            gained,
            lost,
            problem_types_gained,
            problem_types_lost,
            kernels,
        })
    }
}

impl BinaryChange {
    pub(crate) fn is_empty(&self) -> bool {
        self.status == Fate::Changed
            && (self.old_bytes, &self.old_soname) == (self.new_bytes, &self.new_soname)
            && (self.exports_added.is_empty() && self.exports_removed.is_empty())
            && self.kernels.is_empty()
    }
}
