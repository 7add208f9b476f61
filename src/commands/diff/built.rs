//! What the built libraries of one side offer.

use super::side::Side;
use crate::model::catalog::ProblemType;
use crate::model::difference::{Offer, Unreadable};
use crate::model::library::Contents;
use crate::settings::Targets;

/// Counts the solutions that each target's master reaches. Of several libraries, as in a whole
/// prefix, each target is named with its product.
pub(super) fn offer(side: &Side, given: &Targets, unreadable: &mut Vec<Unreadable>) -> Offer {
    let workspace = &side.workspace;
    let folders = workspace.find_libraries(&side.inventory);
    let mut offer = Offer::new();
    for folder in &folders {
        let mut library = match workspace.list_library(folder) {
            Ok(library) => library,
            Err(why) => {
                unreadable.push(side.cannot_read(folder, why));
                continue;
            }
        };
        let targets = workspace.read_for_targets(&mut library, given);
        let product = library.product().filter(|_| folders.len() > 1);
        for resolution in library
            .resolve(&targets)
            .iter()
            .filter(|it| it.master.is_some())
        {
            let target = match product {
                Some(product) => format!("{} {}", product.name(), resolution.processor()),
                None => resolution.processor().to_owned(),
            };
            let counts = offer.entry(target).or_default();
            for solution in resolution.catalogs.iter().flat_map(|it| &it.solutions) {
                *counts.entry(describe(&solution.problem)).or_default() += 1;
            }
        }
        for file in library.files() {
            if let Contents::Unreadable(why) = &file.contents {
                unreadable.push(side.cannot_read(&file.path, format_args!("it {why}")));
            }
        }
    }
    offer
}

/// A problem type in words, with the features that a caller can ask for.
fn describe(problem: &ProblemType) -> String {
    let features = [
        (problem.uses_pointer_arrays, "pointer arrays"),
        (problem.is_grouped, "grouped"),
        (problem.is_gradient, "gradient"),
        (problem.writes_e, "auxiliary output"),
        (problem.bias.is_present(), "bias"),
        (problem.alpha_vector.is_present(), "alpha vector"),
        (problem.scale_ab.is_some(), "scaled A and B"),
        (problem.scales_cd, "scaled C and D"),
        (problem.activation.is_some(), "activation"),
    ];
    let present = features.into_iter().filter(|&(has, _)| has);
    present.fold(problem.identifier(), |text, (_, name)| {
        format!("{text}, {name}")
    })
}
