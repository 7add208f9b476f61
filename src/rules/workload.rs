//! `workload/`: a built library against the problems that `--problems` names.

use std::path::Path;

use crate::finding::{Applies, Family, Occurrence, Report, Severity, declare_rule};
use crate::model::kind::Kind;
use crate::model::selection::{Answer, Loss, Outcome};
use crate::model::workload::Problem;

pub(crate) static FAMILY: Family = Family {
    id: "workload/",
    kinds: &[Kind::Catalog],
    applies: Applies::UnderProblems,
    rules: &[&LOST_KERNEL, &NO_SOLUTION, &UNREAD_LINE],
};

declare_rule! {
    /// ## What it does
    /// Under `--problems`, follows the catalogs for each problem of the log on each target, and
    /// reports those that get no solution. It is a warning if only other cards of the target than
    /// its best-known one are concerned; `--compute-units` names the one card that counts.
    ///
    /// ## Why it matters
    /// The application fails there with "no solution found" or `NOT_SUPPORTED`.
    ///
    /// ## How to fix
    /// Build the library with logic for the problem on that GPU, or change the problem to what the
    /// finding says that the GPU has.
    NO_SOLUTION = "workload/no-solution", Error
}

declare_rule! {
    /// ## What it does
    /// Under `--problems`, checks that each catalog on a problem's way can be read, that the code
    /// object of its solution has the kernel, and that the file of its helper kernels is there.
    /// Where the files leave the choice open, that must hold for every candidate. Files that no
    /// problem needs are not judged, so it suits a bundle that is pruned to a workload.
    ///
    /// ## Why it matters
    /// The runtime does not go on to another solution. It crashes on a missing catalog, and the
    /// call fails on a missing kernel.
    ///
    /// ## How to fix
    /// Put the file back, from the same build as the others.
    LOST_KERNEL = "workload/lost-kernel", Error
}

declare_rule! {
    /// ## What it does
    /// Under `--problems`, reports a bench line with an option or a value that tl-lint does not know.
    ///
    /// ## Why it matters
    /// The option may change the choice, so nothing is known of the problem.
    ///
    /// ## How to fix
    /// Correct the line, or remove the option if it has no bearing on the choice.
    UNREAD_LINE = "workload/unread-line", Error
}

/// One problem on one card.
pub(crate) struct Question<'a> {
    /// The master, or the library that lacks one.
    pub(crate) path: &'a Path,
    pub(crate) target: &'a str,
    /// The card in words, if it is not the one that counts.
    pub(crate) other_card: Option<&'a str>,
    pub(crate) problem: &'a Problem,
    /// Where the log first has it.
    pub(crate) place: &'a dyn Fn() -> String,
}

/// `loss` is the first file that the answer needs and cannot use. Returns whether all is well.
pub(crate) fn check(
    question: &Question<'_>,
    answer: &Answer,
    loss: Option<&Loss>,
    report: &mut Report,
) -> bool {
    let Question {
        path,
        target,
        problem,
        ..
    } = *question;
    let asked = || {
        let card = question.other_card.unwrap_or(target);
        format!("{problem} ({}) on {card}", (question.place)())
    };
    let mut skip = |why: String| {
        report.skip(&FAMILY, path, format!("{} on {target}", problem.kind), why);
        false
    };
    let occurrence = match loss {
        Some(loss) if loss.is_doubtful => return skip(loss.to_string()),
        Some(loss) => {
            let verb = if answer.is_certain {
                "needs"
            } else {
                "may need"
            };
            let message = format!("{} {verb} `{}`, which {}", asked(), loss.file, loss.fault);
            (LOST_KERNEL.in_file(path, message))
                .cause(&loss.file)
                .help("put the file back, from the same build as the others")
        }
        None if answer.may_have_none => return skip(answer.reason.clone()),
        None if answer.outcome != Outcome::None => return true,
        None => {
            let message = format!("{} has no solution: {}", asked(), answer.reason);
            (NO_SOLUTION.in_file(path, message))
                .cause(&answer.reason)
                .help("build the library with logic for this problem, or change the problem")
        }
    };
    report.add(match question.other_card {
        None => occurrence.subject(format!("{target} {}", problem.kind)),
        Some(card) => {
            let cause = format!(
                "{card}: {}",
                occurrence.cause.as_deref().unwrap_or_default()
            );
            (occurrence
                .subject(format!("{card} {}", problem.kind))
                .cause(cause))
            .severity(Severity::Warning)
        }
    });
    false
}

/// `root` owns it, since the log is none of the run's files.
pub(crate) fn unread_line(root: &Path, place: &str, why: &str) -> Occurrence {
    (UNREAD_LINE.in_file(root, format!("{place} cannot be read: {why}")))
        .subject(why)
        .cause(why)
        .help("correct the line in the log")
}
