//! The answers for people: a few in full, and a log summed up.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::{Answers, MOST_LISTED, Tally, TargetAnswers, notes};
use crate::finding::{list, plural};
use crate::model::layout::file_name;
use crate::model::selection::{Answer, Outcome};
use crate::model::workload::{Call, Problem};
use crate::report::printable::printable;

/// A log with no more problems than this has each shown in full.
const MOST_IN_FULL: usize = 3;

pub(super) fn write(
    out: &mut dyn Write,
    answers: &Answers<'_>,
    is_concise: bool,
) -> io::Result<()> {
    let Answers { workload, logs, .. } = answers;
    let counted = workload.calls_by_problem();
    let mut is_asked_alone = vec![false; counted.len()];
    for call in &workload.calls {
        is_asked_alone[call.problem] |= logs[call.place.log].name.is_none();
    }
    let mut blocks = Vec::new();
    for (position, problem) in workload.problems.iter().enumerate() {
        for (target, answer) in answers.of(position) {
            if is_concise {
                let place = counted[position].0.place.describe(logs);
                let line = format!("{place}: {}: {problem}: {}", target.target, brief(answer));
                writeln!(out, "{}", printable(&line))?;
            } else if is_asked_alone[position] || counted.len() <= MOST_IN_FULL {
                blocks.push(in_full(answers, problem, target, answer));
            }
        }
    }
    if !is_concise && logs.iter().any(|log| log.name.is_some()) {
        blocks.extend(
            answers
                .targets
                .iter()
                .map(|it| summary(answers, it, &counted)),
        );
        blocks.push(vec![totals(answers)]);
    }
    for (position, block) in blocks.iter().enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        (block.iter()).try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    Ok(())
}

fn heading(target: &TargetAnswers) -> String {
    match target.card.compute_units {
        Some(count) => format!("{} with {count} compute units", target.target),
        None => target.target.clone(),
    }
}

fn indices(answer: &Answer) -> String {
    list(
        answer.choices.iter().map(|it| it.solution.index),
        MOST_LISTED,
    )
}

fn brief(answer: &Answer) -> String {
    let what = match (answer.choices.len(), answer.is_certain) {
        (0, true) if answer.outcome == Outcome::None => "no solution".to_owned(),
        (0, true) => return answer.reason.clone(),
        (0, false) => "cannot tell".to_owned(),
        (_, true) => format!("solution {}", indices(answer)),
        (1, false) => format!("perhaps solution {}", indices(answer)),
        (_, false) => format!("one of the solutions {}", indices(answer)),
    };
    format!("{what}: {}", answer.reason)
}

fn in_full(
    answers: &Answers<'_>,
    problem: &Problem,
    target: &TargetAnswers,
    answer: &Answer,
) -> Vec<String> {
    let mut fields = Vec::new();
    match (&answer.choices[..], answer.is_certain) {
        ([], true) => fields.push(("solution", "none".to_owned())),
        ([], false) => fields.push(("solution", "cannot tell".to_owned())),
        ([choice], true) => {
            let solution = &choice.solution;
            fields.extend([
                ("solution", solution.index.to_string()),
                ("kernel", solution.kernel.clone()),
                ("file", (answers.show)(&solution.code[0])),
                (
                    "table",
                    format!("{} in {}", choice.table, file_name(&solution.catalog)),
                ),
            ]);
            fields.extend(choice.row.map(|[m, n, batch, k]| {
                let sizes = [m, n, k, batch].into_iter().flatten();
                (
                    "row",
                    Vec::from_iter(sizes.map(|it| it.to_string())).join("x"),
                )
            }));
        }
        (choices, _) => {
            let or_none = if answer.may_have_none {
                ", or none"
            } else {
                ""
            };
            let count = plural(choices.len(), "candidate");
            fields.push(("solution", format!("cannot tell: {count}{or_none}")));
            for solution in choices.iter().take(MOST_LISTED).map(|it| &it.solution) {
                fields.push(("", format!("{} {}", solution.index, solution.kernel)));
            }
            if choices.len() > MOST_LISTED {
                fields.push(("", "--format json lists them all".to_owned()));
            }
        }
    }
    fields.push(("why", answer.reason.clone()));
    fields.extend(
        notes(problem, target, answer)
            .into_iter()
            .map(|it| ("note", it)),
    );
    fields.extend(
        answers
            .run_command(problem, target, answer)
            .map(|it| ("try it", it)),
    );
    let mut lines = vec![format!("{problem} on {}", heading(target))];
    lines.extend(
        fields
            .iter()
            .map(|(name, value)| format!("  {name:8}  {value}")),
    );
    lines
}

fn summary(
    answers: &Answers<'_>,
    target: &TargetAnswers,
    counted: &[(&Call, usize)],
) -> Vec<String> {
    let (tallies, uncertain) = target.tallies(answers.workload);
    let mut lines = vec![
        format!("{} on {}", (answers.show)(&target.library), heading(target)),
        format!("  {:28}{:>10}{:>10}", "", "problems", "calls"),
    ];
    let rows = Outcome::ALL
        .into_iter()
        .zip(tallies)
        .map(|(outcome, tally)| match outcome {
            Outcome::Exact => ("tuned exactly", tally, true),
            Outcome::Neighbour => ("served by a neighbour", tally, true),
            Outcome::Predicted => ("chosen by a model", tally, false),
            Outcome::Fallback => ("served by a fallback kernel", tally, true),
            Outcome::Host => ("left to rocBLAS itself", tally, false),
            Outcome::None => ("not served", tally, true),
        });
    for (name, tally, is_usual) in rows.chain([("of all these, not certain", uncertain, false)]) {
        if is_usual || tally.problems > 0 {
            lines.push(format!(
                "  {name:28}{:>10}{:>10}",
                tally.problems, tally.calls
            ));
        }
    }

    // The unserved problems that have one reason are one entry, with the first of them.
    let (mut unserved, mut untuned) = (Vec::<(Tally, usize)>::new(), Vec::new());
    let mut entries = FxHashMap::default();
    for (position, answer) in target.answers.iter().enumerate() {
        let mut tally = Tally::default();
        match answer.as_ref().map(|it| (it.outcome, it.reason.as_str())) {
            Some((Outcome::None, reason)) => {
                let entry = *entries.entry(reason).or_insert(unserved.len());
                unserved.extend((entry == unserved.len()).then_some((tally, position)));
                unserved[entry].0.add(counted[position].1);
            }
            Some((Outcome::Neighbour | Outcome::Predicted | Outcome::Fallback, _)) => {
                tally.add(counted[position].1);
                untuned.push((tally, position));
            }
            _ => {}
        }
    }
    let lists = [
        ("Not served:", unserved),
        ("Called most, and not tuned exactly:", untuned),
    ];
    for (title, mut entries) in lists.into_iter().filter(|it| !it.1.is_empty()) {
        entries.sort_by_key(|(tally, _)| std::cmp::Reverse(tally.calls));
        lines.push(format!("  {title}"));
        for &(tally, position) in entries.iter().take(MOST_LISTED) {
            let place = counted[position].0.place.describe(answers.logs);
            let others = match tally.problems - 1 {
                0 => String::new(),
                count => format!(", and {}", plural(count, "other")),
            };
            let (problem, calls) = (
                &answers.workload.problems[position],
                plural(tally.calls, "call"),
            );
            lines.push(format!("    {problem} ({place}){others}: {calls}"));
            lines
                .extend((target.answers[position].iter()).map(|it| format!("      {}", brief(it))));
        }
        if entries.len() > MOST_LISTED {
            let more = entries.len() - MOST_LISTED;
            lines.push(format!(
                "    and {more} more; --format concise lists every problem"
            ));
        }
    }
    lines
}

fn totals(answers: &Answers<'_>) -> String {
    let workload = answers.workload;
    let mut text = format!(
        "Read {} of {}, and passed over {}.",
        plural(workload.calls.len(), "call"),
        plural(workload.problems.len(), "problem"),
        plural(workload.passed_over, "other line")
    );
    if let count @ 1.. = answers.calls_of_other_products() {
        let calls = plural(count, "call");
        text += &format!(
            " {} has no library of the product for {calls}.",
            answers.library
        );
    }
    text
}
