//! Applies `code/` to the kernels that a batch has executed.

use std::collections::BTreeMap;

use amdgpu::FlawKind;

use super::code::Pairing;
use crate::check::Context;
use crate::exec::execution::Site;
use crate::exec::trial::{FailureKind, TrialResult};
use crate::finding::Report;
use crate::rules::code as rules;

pub(super) fn check(
    context: &Context<'_>,
    processor: &str,
    (pairing, site): (&Pairing<'_, '_>, &Site<'_>),
    outcomes: &[TrialResult],
    report: &mut Report,
) {
    if !context.settings.selection.covers(rules::FAMILY.id) {
        return;
    }
    let mut kernels = BTreeMap::<_, Vec<_>>::new();
    for outcome in outcomes {
        for kernel in &outcome.kernels {
            kernels.entry(kernel).or_default().push(outcome);
        }
    }
    let own = Some(pairing.own).filter(|_| !pairing.repeats_own);
    for ((code, name), outcomes) in kernels {
        let Some(file) = [own, pairing.helpers][*code].and_then(|it| it.file) else {
            continue;
        };
        let (image, analyser) = (site.images[*code], &context.workspace.analyser);
        let isa = match &site.isa {
            Ok(isa) => isa,
            Err(why) => {
                return report.skip(&rules::FAMILY, &file.path, "kernels' instructions", &why.0);
            }
        };
        let kernel = image.object.kernel(name);
        if let Some(mut analysis) = kernel.and_then(|it| image.analyse(it, isa, analyser)) {
            (analysis.flaws).retain(|flaw| !outcomes.iter().any(|it| has_shown(it, flaw.kind)));
            // An empty kernel has shown as a wrong result, unless it was not needed.
            analysis.is_empty &= outcomes.iter().all(|it| it.is_right());
            rules::check(&file.path, processor, name, &analysis, report);
        }
    }
}

/// Whether executing the kernel has run into a flaw of this kind, which `run/` then reports.
fn has_shown(outcome: &TrialResult, flaw: FlawKind) -> bool {
    let kind = match flaw {
        FlawKind::IllegalInstruction => FailureKind::IllegalInstruction,
        FlawKind::LeavesKernel => FailureKind::Runaway,
        FlawKind::MissingWait => FailureKind::MissingWait,
        // Unlike a read past a buffer, it stops the kernel.
        FlawKind::UnallocatedRegister if outcome.result.is_none() => FailureKind::StrayAccess,
        _ => return false,
    };
    outcome.failures.iter().any(|it| it.kind == kind)
}
