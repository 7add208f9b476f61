//! The closing lines of the reports for people.

use std::fmt::Display;
use std::io::{self, Write};

use super::printable::printable;
use crate::finding::{Extent, Outcome, RunCounts, Summary, list, plural};

/// `word` may shorten the description of what was not checked.
pub(super) fn write_not_checked(
    out: &mut dyn Write,
    outcome: &Outcome,
    word: fn(&str) -> String,
) -> io::Result<()> {
    for entry in &outcome.not_checked {
        writeln!(
            out,
            "Not checked [{}]: {}: {}",
            entry.id,
            printable(&word(&entry.what)),
            printable(&entry.why)
        )?;
    }
    Ok(())
}

/// All but what was not checked.
pub(super) fn write_closing(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let summary = &outcome.summary;
    for note in &summary.notes {
        writeln!(out, "Note: {}", printable(note))?;
    }
    if !summary.tables.is_empty() {
        writeln!(out, "Tables: {}", printable(&summary.tables.join("; ")))?;
    }
    let fixable = outcome
        .findings
        .iter()
        .filter(|finding| finding.fixable)
        .count();
    if fixable > 0 {
        writeln!(out, "`--fix` mends {}.", plural(fixable, "finding"))?;
    }
    for line in judged(summary).chain(extent(outcome)) {
        writeln!(out, "{}", printable(&line))?;
    }
    writeln!(out, "{}", headline(summary))
}

/// For each built library, "Judged rocblas (lib/rocblas/library) for gfx90a and gfx942."
pub(super) fn judged(summary: &Summary) -> impl Iterator<Item = String> {
    let libraries = summary.judged.iter().flat_map(|judged| &judged.libraries);
    libraries.map(|library| {
        let product = library.product.map_or("a library", |it| it.name());
        let targets = match library.targets.len() {
            0 => "no GPU".to_owned(),
            count => list(&library.targets, count),
        };
        format!("Judged {product} ({}) for {targets}.", library.path)
    })
}

/// How much was done: whether this is one shard, and what `run` executed for each target.
pub(super) fn extent(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::from_iter(outcome.share.iter().map(|share| {
        let (index, count) = (share.index, share.count);
        format!("This is shard {index}/{count}; `tl-lint combine` judges the whole run.")
    }));
    lines.extend(outcome.summary.emulation.iter().map(|it| {
        let kernels = plural(outcome.summary.counts.kernels, "kernel");
        let instructions = plural(it.instructions, "wave instruction");
        format!(
            "{}: {} of {kernels}, {instructions}",
            it.target,
            plural(it.launches, "launch")
        )
    }));
    let Some((coverage, counts)) = outcome.summary.coverage.as_ref().zip(outcome.summary.runs)
    else {
        return lines;
    };
    for covered in &coverage.0 {
        let name = coverage.name(&covered.holding, " ");
        lines.push(format!(
            "{name}: {}",
            verdicts(covered.extent, covered.extent.tried, covered.verdicts)
        ));
        let ext_ops = covered.ext_ops;
        if ext_ops.kernels > 0 {
            let all = plural(ext_ops.kernels, "ExtOp kernel");
            let ran = format!("{} of {all}", ext_ops.executed);
            let line = verdicts(ran, ext_ops.tried, covered.ext_op_verdicts);
            lines.push(format!("{name}: {line}"));
        }
    }
    if coverage.0.len() > 1 {
        let total = Extent::total(coverage.0.iter().map(|it| it.extent));
        lines.push(format!("In all: {}", verdicts(total, total.tried, counts)));
    }
    if let Some(share) = counts
        .blocks_executed
        .saturating_mul(100)
        .checked_div(counts.blocks)
    {
        lines.push(format!(
            "The problems reached {share}% of the interpreted kernels' blocks."
        ));
    }
    lines
}

/// "ran 46 of 1223 solutions (3.7%); tried 58: 45 exact, 1 close, 0 wrong, 0 fault, 12 unsupported"
fn verdicts(extent: impl Display, tried: u64, counts: RunCounts) -> String {
    let RunCounts {
        exact,
        close,
        wrong,
        fault,
        unsupported,
        ..
    } = counts;
    match tried {
        0 => format!("ran {extent}; tried 0"),
        tried => format!(
            "ran {extent}; tried {tried}: {exact} exact, {close} close, {wrong} wrong, {fault} fault, {unsupported} unsupported"
        ),
    }
}

/// "Checked 3 logic files and 12 solutions: 1 error, 0 warnings."
pub(super) fn headline(summary: &Summary) -> String {
    let counts = summary.counts;
    let checked: Vec<_> = [
        (counts.logic_files, "logic file"),
        (counts.config_files, "config"),
        (counts.custom_kernels, "custom kernel"),
        (counts.catalogs, "catalog"),
        (counts.solutions, "solution"),
        (counts.code_objects, "code object"),
        (counts.kernels, "kernel"),
        (counts.host_libraries, "host library"),
        (counts.installed_files, "installed file"),
        (counts.build_graphs, "build graph"),
    ]
    .into_iter()
    .filter(|&(count, _)| count > 0)
    .map(|(count, noun)| plural(count, noun))
    .collect();
    let checked = if checked.is_empty() {
        "Found".to_owned()
    } else {
        format!("Checked {}:", list(checked, usize::MAX))
    };
    let waived = if summary.waived > 0 {
        format!(", {} waived", summary.waived)
    } else {
        String::new()
    };
    format!(
        "{checked} {}, {}{waived}.",
        plural(summary.errors, "error"),
        plural(summary.warnings, "warning")
    )
}
