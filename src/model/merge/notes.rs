//! Where one side's work has not met the other's, though the two merged.

use super::Versions;
use super::choices::Choices;
use super::kernels::Kernels;
use crate::finding::{list, plural};
use crate::formats::conflict::{NAMES, OURS, THEIRS, other};
use crate::model::difference::Alike;

pub(super) fn of(choices: &Choices, versions: &Versions<'_>, kernels: &Kernels) -> Vec<String> {
    let mut notes = Vec::new();
    for side in [OURS, THEIRS] {
        let (name, others) = (NAMES[side], NAMES[other(side)]);
        let lacked = choices
            .solutions
            .iter()
            .filter(|&&id| kernels.positions[id][side].is_none());
        if let (count @ 1.., keys @ [_, ..]) = (lacked.count(), &kernels.sweeps[side][..]) {
            let (keys, solutions) = (list(keys, 5), plural(count, "solution"));
            notes.push(format!("{name} changed {keys} in most solutions, which did not reach {solutions} from {others}"));
        }
        let mut gained = vec![0; kernels.positions.len()];
        for size in choices
            .rows
            .iter()
            .filter(|size| size.givers().eq([other(side)]))
        {
            let id = size.kernel(versions, kernels, other(side));
            let id = id.filter(|_| id != size.kernel(versions, kernels, side));
            id.into_iter().for_each(|id| gained[id] += 1);
        }
        for (id, &count) in gained.iter().enumerate().filter(|(_, count)| **count > 0) {
            let edits = kernels.own_edits(side, id);
            if !edits.is_empty() {
                let solution = choices.named(versions, kernels, id);
                let solution = solution.told(&Alike::among(solution.name.as_deref().as_slice()));
                let (sizes, edits) = (plural(count, "size"), list(edits, 5));
                notes.push(format!(
                    "{others} sent {sizes} to {solution}, in which {name} changed {edits}"
                ));
            }
        }
    }
    notes
}
