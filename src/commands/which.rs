//! `tl-lint which`: the solution that each problem gets, or why it gets none.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{ArgMatches, Args, Command, FromArgMatches};
use rayon::prelude::*;

use super::Status;
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::finding::list;
use crate::input::roots::Roots;
use crate::input::workload::{Seat, read_log, read_workload};
use crate::input::workspace::Workspace;
use crate::model::product::Product;
use crate::model::selection::{Card, Outcome};
use crate::model::workload::{Log, Workload};
use crate::report::which::{Answers, TargetAnswers};
use crate::report::{self, Format};

/// The most unread lines that standard error names.
const MOST_COMPLAINTS: usize = 10;

#[derive(Debug, Args)]
pub(crate) struct Options {
    /// A library folder, or a prefix or package that holds some
    #[arg(value_name = "LIBRARY")]
    path: PathBuf,

    #[command(flatten)]
    sources: Sources,

    /// What HIP reports as multiProcessorCount [default: that of the target's best-known card]
    #[arg(long, value_name = "N")]
    compute_units: Option<NonZeroU32>,

    /// The GPU shares its memory with the host, as MI300A does
    #[arg(long)]
    apu: bool,
}

#[derive(Debug, Args)]
#[group(required = true)]
struct SourceOptions {
    /// A hipblaslt-bench or rocblas-bench line, or just its options
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    problem: Vec<String>,

    /// A log of such lines, or - for standard input
    #[arg(long, value_name = "FILE")]
    problems: Vec<PathBuf>,
}

#[derive(Debug)]
enum Source {
    Line(String),
    File(PathBuf),
}

/// The [`SourceOptions`] in the order in which they were typed, which a derived parser forgets.
#[derive(Debug)]
struct Sources(Vec<Source>);

impl FromArgMatches for Sources {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let SourceOptions { problem, problems } = SourceOptions::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let mut sources = Vec::from_iter(problem.into_iter().map(Source::Line));
        for (earlier, (place, file)) in places("problems").zip(problems).enumerate() {
            let lines_before = places("problem").filter(|&line| line < place).count();
            sources.insert(lines_before + earlier, Source::File(file));
        }
        Ok(Self(sources))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl Args for Sources {
    fn augment_args(command: Command) -> Command {
        SourceOptions::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        SourceOptions::augment_args_for_update(command)
    }
}

pub(crate) fn run(options: &Options, common: &Common) -> Result<Status, Failure> {
    if !matches!(
        common.format,
        Format::Human | Format::Concise | Format::Json
    ) {
        return Err(Failure::new(
            "`which` writes human, concise or json; `--manifest --problems` has every format",
        ));
    }
    let read = |source: &Source| match source {
        Source::File(path) => read_log(path),
        Source::Line(line) => Ok(Log {
            name: None,
            text: line.clone(),
        }),
    };
    let logs: Vec<Log> = options
        .sources
        .0
        .iter()
        .map(read)
        .collect::<Result<_, _>>()?;
    let settings = common.settings_for(&options.path)?;
    let roots = Roots::unpacked_whole(std::slice::from_ref(&options.path), common.overlay)?;
    let workspace = Workspace::new(roots);
    let mut libraries = workspace.libraries_at_roots(&settings.targets)?;
    let seats = workspace.seats(&mut libraries, &settings.targets);
    let workload = read_workload(&logs, &seats)?;

    let ask = |seat| ask(&workspace, seat, options, &workload);
    let mut targets: Vec<_> = seats.par_iter().map(ask).collect();
    targets.retain(|target| target.answers.iter().any(Option::is_some));
    let answers = Answers {
        library: options.path.display().to_string(),
        show: &|path| workspace.roots.show(path),
        logs: &logs,
        workload: &workload,
        targets: &targets,
    };
    if !targets.is_empty() {
        common.emit(|out| report::which::write(out, &answers, common.format))?;
    }
    require_all_asked(&answers)?;
    let mut all = targets.iter().flat_map(|it| it.answers.iter().flatten());
    Ok(Status::failed_if(all.any(|it| it.outcome == Outcome::None)))
}

fn ask(
    workspace: &Workspace,
    seat: &Seat<'_>,
    options: &Options,
    workload: &Workload,
) -> TargetAnswers {
    let mut card = Card::best_known(seat.gpu.processor());
    card.compute_units = options.compute_units.map(u32::from).or(card.compute_units);
    card.is_apu = options.apu;
    let mut answers = Vec::new();
    workspace.with_selector(seat, card, &mut |selector| {
        answers = selector.answer_all(&workload.problems, &|product| seat.serves(product));
    });
    TargetAnswers {
        target: seat.target.clone(),
        library: seat.library.root.path.clone(),
        card,
        answers,
    }
}

/// Fails for lines that could not be read, and for a question that no library here is for.
fn require_all_asked(answers: &Answers<'_>) -> Result<(), Failure> {
    let Answers { workload, logs, .. } = answers;
    let mut complaints = Vec::new();
    for (place, why) in workload.unread.iter().take(MOST_COMPLAINTS) {
        complaints.push(format!("{}: {why}", place.describe(logs)));
    }
    if let Some(more @ 1..) = workload.unread.len().checked_sub(MOST_COMPLAINTS) {
        complaints.push(format!("and {more} more that cannot be read"));
    }
    // A log may well have lines of both products.
    let is_due = |log: usize| logs[log].name.is_none() || answers.targets.is_empty();
    let strays = (workload.calls.iter())
        .filter(|call| is_due(call.place.log) && answers.of(call.problem).next().is_none());
    let mut products = Vec::from_iter(strays.map(|it| workload.problems[it.problem].kind.product));
    products.sort();
    products.dedup();
    if !products.is_empty() {
        complaints.push(format!(
            "the problems are for {}, and {} holds no such library for any GPU",
            list(products.into_iter().map(Product::title), 2),
            answers.library
        ));
    }
    match complaints.is_empty() {
        true => Ok(()),
        false => Err(Failure::new(complaints.join("\n"))),
    }
}
