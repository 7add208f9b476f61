//! Which solutions of the three versions are one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Versions;
use crate::formats::conflict::{BASE, OURS, THEIRS};
use crate::model::difference::{ChangedValue, Lineage};
use crate::model::logic::Logic;

/// Here a kernel is a solution through all versions, and its id is its place in `positions`.
pub(super) struct Kernels {
    /// For each kernel, its position in each version that has it.
    pub(super) positions: Vec<[Option<usize>; 3]>,
    /// For each version, the kernel at each position.
    pub(super) ids: [Vec<usize>; 3],
    /// From the base to each side.
    lineages: [Option<Lineage>; 3],
    /// From ours to theirs.
    pub(super) across: Lineage,
    /// For each side, the keys that it changed in most solutions, as a new generator calls for.
    pub(super) sweeps: [Vec<String>; 3],
}

impl Kernels {
    pub(super) fn of(versions: &Versions<'_>) -> Self {
        let [ours, theirs] = [OURS, THEIRS].map(|side| versions.side(side).logic);
        let base = versions.get(BASE).map(|base| base.logic);
        let count = base.map_or(0, |base| base.solutions.len());
        let mut kernels = Self {
            positions: (0..count).map(|at| [Some(at), None, None]).collect(),
            ids: [(0..count).collect(), Vec::new(), Vec::new()],
            lineages: [None, Some(ours), Some(theirs)]
                .map(|side| Some(Lineage::between(base?, side?))),
            across: Lineage::between(ours, theirs),
            sweeps: Default::default(),
        };
        for (side, logic) in [(OURS, ours), (THEIRS, theirs)] {
            let origins = match base.zip(kernels.lineages[side].as_ref()) {
                Some((base, lineage)) => origins(base, logic, lineage),
                None => vec![None; logic.solutions.len()],
            };
            for (at, origin) in origins.into_iter().enumerate() {
                let twin = || (side == THEIRS).then(|| kernels.twin(at, [ours, theirs]))?;
                let id = origin.or_else(twin).unwrap_or(kernels.positions.len());
                kernels
                    .positions
                    .resize(kernels.positions.len().max(id + 1), [None; 3]);
                kernels.positions[id][side] = Some(at);
                kernels.ids[side].push(id);
            }
            kernels.sweeps[side] = kernels.sweep(side);
        }
        kernels
    }

    /// The kernel that ours added too, if there is one like the solution that theirs has `at`.
    fn twin(&self, at: usize, [ours, theirs]: [&Logic<'_>; 2]) -> Option<usize> {
        let origin = self.across.origin(at)?;
        let id = self.ids[OURS][origin];
        let uids = ours.solutions[origin].uid().zip(theirs.solutions[at].uid());
        (self.positions[id][BASE].is_none()
            && self.across.has_same_parameters(origin, at)
            && uids.is_none_or(|(a, b)| a == b))
        .then_some(id)
    }

    fn sweep(&self, side: usize) -> Vec<String> {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        let kept = self.ids[side]
            .iter()
            .filter(|&&id| self.positions[id][BASE].is_some());
        for change in kept.clone().flat_map(|&id| self.edits(side, id)) {
            *counts.entry(change.name).or_default() += 1;
        }
        let half = (kept.count() / 2).max(1);
        let mut keys = Vec::from_iter(counts.into_iter().filter(|it| it.1 > half).map(|it| it.0));
        keys.sort();
        keys
    }

    fn edits(&self, side: usize, id: usize) -> Vec<ChangedValue> {
        let positions = self.positions[id];
        match (&self.lineages[side], positions[BASE], positions[side]) {
            (Some(lineage), Some(old), Some(new)) => lineage.differences(old, new),
            _ => Vec::new(),
        }
    }

    /// What `side` changed in this kernel in particular, unless the other side has the result too.
    pub(super) fn own_edits(&self, side: usize, id: usize) -> Vec<ChangedValue> {
        let pair = self.positions[id][side].and_then(|at| match side {
            OURS => Some((at, self.across.successor(at)?)),
            THEIRS => Some((self.across.origin(at)?, at)),
            _ => None,
        });
        if pair.is_some_and(|(ours, theirs)| self.across.has_same_parameters(ours, theirs)) {
            return Vec::new();
        }
        let swept = FxHashSet::from_iter(&self.sweeps[side]);
        let mut edits = self.edits(side, id);
        edits.retain(|change| !swept.contains(&change.name));
        edits
    }

    /// The kernel that a row of `side` names.
    pub(super) fn named(&self, side: usize, number: i32) -> Option<usize> {
        self.ids[side].get(usize::try_from(number).ok()?).copied()
    }

    /// Whether rows of two versions, the earlier first, lead to one kernel or to equal ones.
    pub(super) fn is_same(&self, (first, a): (usize, i32), (second, b): (usize, i32)) -> bool {
        let lineage = match first {
            BASE => self.lineages[second].as_ref(),
            _ => Some(&self.across),
        };
        match (self.named(first, a), self.named(second, b)) {
            (Some(x), Some(y)) => {
                x == y || lineage.is_some_and(|it| it.has_same_parameters(a as usize, b as usize))
            }
            (None, None) => a == b,
            _ => false,
        }
    }
}

/// The base's position of each solution of a side. Names leave parameters out, so retuning may
/// remove a solution and append a namesake. That is another kernel, not an edit to be blended with
/// the other side's: it has left its place for the end, while the unchanged ones keep their order.
fn origins(base: &Logic<'_>, side: &Logic<'_>, lineage: &Lineage) -> Vec<Option<usize>> {
    let mut origins = Vec::from_iter((0..side.solutions.len()).map(|at| lineage.origin(at)));
    let is_sure = |old: usize, new: usize| {
        let uid = side.solutions[new].uid();
        lineage.has_same_parameters(old, new) || (uid.is_some() && uid == base.solutions[old].uid())
    };
    let sure = (origins.iter().enumerate()).filter_map(|(new, &old)| Some((old?, new)));
    let sure = Vec::from_iter(sure.filter(|&(old, new)| is_sure(old, new)));
    if let Some(&(last_old, last_new)) = sure.last().filter(|_| sure.is_sorted()) {
        for (new, origin) in origins.iter_mut().enumerate() {
            origin.take_if(|old| *old < last_old && new > last_new);
        }
    }
    origins
}
