//! GPUs, problem types and features that the earlier release served.

use std::collections::BTreeMap;
use std::path::Path;

use super::{FAMILY, IF_MEANT};
use crate::finding::{Report, Severity, declare_rule, list};
use crate::model::release::{LibraryPair, Loss, LossKind, Reading, across_layouts, losses};

declare_rule! {
    /// ## What it does
    /// Under `--previous`, reports a GPU that the earlier release has solutions for, and this one has
    /// none. A generic target serves its members. Losing the code for one setting of `xnack` counts,
    /// and so does losing a whole product.
    ///
    /// ## Why it matters
    /// After the upgrade, every GEMM fails on that GPU.
    ///
    /// ## How to fix
    /// Add the GPU to the build's `GPU_TARGETS`. For a deliberate removal, write a baseline.
    LOST_GPU = "release/lost-gpu", Error
}

declare_rule! {
    /// ## What it does
    /// Under `--previous`, reports a GEMM for which the earlier release can choose a solution on some
    /// GPU, and this one cannot. A GEMM is its data types, its layout, and the modes that a problem
    /// must match, such as grouped or sparse. A table for one number of compute units does not make
    /// up for one for all cards. Lost xf32 math is a warning where plain f32 stands in, and so is
    /// packed i8x4, which rocBLAS's interface dropped in ROCm 6.
    ///
    /// ## Why it matters
    /// Applications that worked get "not supported" after the upgrade.
    ///
    /// ## How to fix
    /// Put its logic back, and build with no logic filter. For a deliberate removal, write a baseline.
    LOST_PROBLEM_TYPE = "release/lost-problem-type", Error
}

declare_rule! {
    /// ## What it does
    /// Under `--previous`, reports a type of bias, an activation or a kind of scale that a GEMM has
    /// lost on some GPU, and two of them that no longer come together. It also reports a lost
    /// extension operation, such as softmax.
    ///
    /// ## Why it matters
    /// The plain GEMM still works, so a quick test passes, and a problem that uses the feature gets
    /// "not supported".
    ///
    /// ## How to fix
    /// Turn the feature on again in the logic's problem type. For a deliberate removal, write a
    /// baseline.
    LOST_FEATURE = "release/lost-feature", Error
}

/// `owner` is the library's folder, or the release's if it has lost the product.
pub(crate) fn check(library: &LibraryPair, owner: &Path, report: &mut Report) {
    let name = library.name();
    let mut lost_gpus = Vec::new();
    let mut gpus_of = BTreeMap::<Loss, Vec<&str>>::new();
    for (gpu, [old, new]) in &library.gpus {
        let Some(old) = old else { continue };
        let mut skip =
            |why| report.skip(&FAMILY, owner, format!("what {name} served on {gpu}"), why);
        if old.reading != Reading::Whole {
            skip("some catalogs of the earlier release are missing or cannot be read");
        }
        match new {
            // The missing or damaged file is the cause, and has a finding of its own.
            Some(new) if new.reading != Reading::Whole => {
                skip("some catalogs are missing or cannot be read");
            }
            Some(new) if !new.served.is_empty() => {
                for loss in losses(old, new).0 {
                    match loss.kind {
                        LossKind::Variant => lost_gpus.push(format!("{gpu}:{loss}")),
                        _ => gpus_of.entry(loss).or_default().push(gpu),
                    }
                }
            }
            _ => lost_gpus.extend((!old.served.is_empty()).then(|| gpu.clone())),
        }
    }
    report_gpus(library, &lost_gpus, owner, report);
    let mut losses_of = BTreeMap::<_, Vec<_>>::new();
    for (loss, gpus) in gpus_of {
        losses_of.entry(gpus).or_default().push(loss);
    }
    for (gpus, losses) in losses_of {
        for (whole, parts) in across_layouts(&losses) {
            report_loss(name, &gpus, &whole, &parts, owner, report);
        }
    }
}

fn report_gpus(library: &LibraryPair, lost: &[String], owner: &Path, report: &mut Report) {
    let (name, gpus) = (library.name(), list(lost, usize::MAX));
    let (message, remedy) = match library.folders[1].is_empty() {
        true => (
            format!("{name} is gone, which the earlier release has for {gpus}"),
            "name all of the release's packages or folders",
        ),
        false => (
            format!("{name} no longer serves {gpus}, which the earlier release has solutions for"),
            "add it to the build's GPU_TARGETS",
        ),
    };
    for gpu in lost {
        let occurrence = LOST_GPU
            .in_file(owner, &message)
            .subject(format!("{name} {gpu}"));
        report.add(occurrence.cause(name).help(format!("{remedy}; {IF_MEANT}")));
    }
}

/// One finding for `whole`. A baseline accepts each of its `parts` on each GPU by itself.
fn report_loss(
    name: &str,
    gpus: &[&str],
    whole: &Loss,
    parts: &[&Loss],
    owner: &Path,
    report: &mut Report,
) {
    let (rule, remedy) = match whole.kind {
        LossKind::Feature => (
            &LOST_FEATURE,
            "turn it on again in the logic's problem type",
        ),
        LossKind::Extension => (&LOST_FEATURE, "build and ship the extension operations"),
        _ => (&LOST_PROBLEM_TYPE, "put its logic back into the build"),
    };
    let (severity, outcome) = match whole.kind {
        LossKind::FastMath => (Severity::Warning, "; plain f32 stands in, more slowly"),
        _ if whole.gemm.types.starts_with("i8x4") => {
            (Severity::Warning, "; no caller can ask for it since ROCm 6")
        }
        _ => (Severity::Error, ""),
    };
    let message = format!(
        "{name} no longer serves {whole} on {}{outcome}",
        list(gpus, usize::MAX)
    );
    for (gpu, part) in gpus
        .iter()
        .flat_map(|gpu| parts.iter().map(move |part| (gpu, part)))
    {
        let occurrence = rule.in_file(owner, &message).severity(severity);
        let occurrence = occurrence.subject(format!("{gpu} {part}")).cause(&message);
        report.add(occurrence.help(format!("{remedy}; {IF_MEANT}")));
    }
}
