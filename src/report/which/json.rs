//! The answers for scripts, one on each line, since a log may have very many.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{Answers, Tally, TargetAnswers, notes};
use crate::model::selection::{Answer, Outcome};
use crate::model::workload::Call;

pub(super) fn write(out: &mut dyn Write, answers: &Answers<'_>) -> io::Result<()> {
    write!(out, "{{\n  \"version\": 1,\n  \"problems\": [")?;
    let mut separator = "";
    for call in &answers.workload.calls {
        for (target, answer) in answers.of(call.problem) {
            let line = serde_json::to_string(&entry(answers, call, target, answer))?;
            write!(out, "{separator}\n    {line}")?;
            separator = ",";
        }
    }
    let unread = answers.workload.unread.iter().map(
        |(place, why)| json!({"log": answers.logs[place.log].name, "line": place.line, "reason": why}),
    );
    let rest = json!({"unread": Vec::from_iter(unread), "summary": summary(answers)});
    writeln!(out, "\n  ],{}", &format!("{rest:#}")[1..])
}

fn entry(answers: &Answers<'_>, call: &Call, target: &TargetAnswers, answer: &Answer) -> Value {
    let problem = &answers.workload.problems[call.problem];
    let first = answer.choices.first();
    let row = first.and_then(|it| it.row);
    let mut entry = json!({
        "problem": call.text,
        "target": target.target,
        "solution": first.map(|it| it.solution.index),
        "kernel": first.map(|it| &it.solution.kernel),
        "certain": answer.is_certain,
        "reason": answer.reason,
        "outcome": answer.outcome.name(),
        "description": problem.to_string(),
        "file": first.map(|it| (answers.show)(&it.solution.code[0])),
        "catalog": first.map(|it| (answers.show)(&it.solution.catalog)),
        "table": first.map(|it| &it.table),
        "row": row.map(|[m, n, batch, k]| json!({"m": m, "n": n, "k": k, "batch": batch})),
        "run": answers.run_command(problem, target, answer),
        "notes": notes(problem, target, answer),
        "log": answers.logs[call.place.log].name,
        "line": call.place.line,
    });
    if !answer.is_certain {
        entry["may_have_none"] = answer.may_have_none.into();
        entry["candidates"] = answer.choices.iter().map(|it| it.solution.index).collect();
    }
    entry
}

fn summary(answers: &Answers<'_>) -> Value {
    let workload = answers.workload;
    let counted = |Tally { problems, calls }| json!({"problems": problems, "calls": calls});
    let described = answers.targets.iter().map(|target| {
        let (tallies, uncertain) = target.tallies(workload);
        let outcomes = Outcome::ALL.into_iter().zip(tallies);
        json!({
            "target": target.target,
            "library": (answers.show)(&target.library),
            "compute_units": target.card.compute_units,
            "outcomes": Map::from_iter(outcomes.map(|(it, tally)| (it.name().into(), counted(tally)))),
            "uncertain": counted(uncertain),
        })
    });
    let mut targets = Vec::from_iter(answers.targets.iter().map(|it| it.target.clone()));
    targets.sort();
    targets.dedup();
    json!({
        "targets": targets,
        "calls": workload.calls.len(),
        "problems": workload.problems.len(),
        "passed_over": workload.passed_over,
        "for_other_products": answers.calls_of_other_products(),
        "by_target": Vec::from_iter(described),
    })
}
