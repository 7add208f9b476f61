//! The answers of `which`.

mod json;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Format;
use crate::finding::shell_word;
use crate::model::product::Product;
use crate::model::selection::{Answer, Card, Outcome};
use crate::model::workload::{Log, Problem, Workload};

/// How many entries a list for people has.
const MOST_LISTED: usize = 10;

pub(crate) struct Answers<'a> {
    /// The path that the user gave.
    pub(crate) library: String,
    pub(crate) show: &'a dyn Fn(&Path) -> String,
    pub(crate) logs: &'a [Log],
    pub(crate) workload: &'a Workload,
    pub(crate) targets: &'a [TargetAnswers],
}

/// The answers of one library for one target.
pub(crate) struct TargetAnswers {
    pub(crate) target: String,
    pub(crate) library: PathBuf,
    pub(crate) card: Card,
    /// One for each problem of the workload, or `None` if that is for another product.
    pub(crate) answers: Vec<Option<Answer>>,
}

/// A number of distinct problems, and of the lines that ask for them.
#[derive(Clone, Copy, Default)]
struct Tally {
    problems: usize,
    calls: usize,
}

impl Tally {
    fn add(&mut self, calls: usize) {
        self.problems += 1;
        self.calls += calls;
    }
}

pub(crate) fn write(out: &mut dyn Write, answers: &Answers<'_>, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write(out, answers),
        _ => text::write(out, answers, format == Format::Concise),
    }
}

impl Answers<'_> {
    /// The answers for the problem at this position.
    pub(crate) fn of(&self, problem: usize) -> impl Iterator<Item = (&TargetAnswers, &Answer)> {
        (self.targets.iter()).filter_map(move |it| Some((it, it.answers[problem].as_ref()?)))
    }

    /// How many bench lines are for a product that is not here.
    fn calls_of_other_products(&self) -> usize {
        let calls = self.workload.calls.iter();
        calls
            .filter(|call| self.of(call.problem).next().is_none())
            .count()
    }

    /// The command that executes an answer's solution, or its first candidates, on the problem's size.
    fn run_command(
        &self,
        problem: &Problem,
        target: &TargetAnswers,
        answer: &Answer,
    ) -> Option<String> {
        if answer.outcome == Outcome::None || answer.choices.is_empty() {
            return None;
        }
        // In a prefix, an index may be in both products. A folder in a package cannot be named.
        let folder = (self.show)(&target.library);
        let path = if Path::new(&folder).is_dir() {
            &folder
        } else {
            &self.library
        };
        let indices =
            (answer.choices.iter().take(MOST_LISTED)).map(|it| it.solution.index.to_string());
        let mut command = format!(
            "tl-lint run {} --gpu-targets {} --solution {}",
            shell_word(path),
            target.target,
            Vec::from_iter(indices).join(",")
        );
        if !problem.shapes[0].sizes.contains(&0) {
            command += &format!(" --size {}", problem.shapes[0]);
        }
        Some(command)
    }
}

impl TargetAnswers {
    /// A tally for each of [`Outcome::ALL`], and one of the answers that are not certain.
    fn tallies(&self, workload: &Workload) -> ([Tally; Outcome::ALL.len()], Tally) {
        let (mut tallies, mut uncertain) = ([Tally::default(); _], Tally::default());
        for (answer, (_, calls)) in self.answers.iter().zip(workload.calls_by_problem()) {
            let Some(answer) = answer else { continue };
            tallies[answer.outcome as usize].add(calls);
            if !answer.is_certain {
                uncertain.add(calls);
            }
        }
        (tallies, uncertain)
    }
}

/// What else the reader should know, where the application may not get the catalogs' choice.
fn notes(problem: &Problem, target: &TargetAnswers, answer: &Answer) -> Vec<String> {
    let is_chosen = |index| answer.choices.iter().any(|it| it.solution.index == index);
    let named = problem.named_solution.filter(|&index| !is_chosen(index));
    let mut notes = Vec::from_iter(named.map(|index| {
        format!("the line names solution {index}: the application chose it, or had another library, GPU or workspace")
    }));
    let tries_hipblaslt = ["gfx950", "gfx1200", "gfx1201"]
        .iter()
        .any(|it| target.target.starts_with(it));
    if problem.kind.product == Product::RocBlas && tries_hipblaslt {
        notes.push("on this GPU, a rocBLAS that is built with hipBLASLt asks that first".into());
    }
    notes
}
