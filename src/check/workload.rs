//! Puts the problems that `--problems` names to each library, for each of its targets.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::context::Job;
use crate::failure::Failure;
use crate::finding::{Report, list, plural};
use crate::formats::bundle::Hashes;
use crate::input::workload::{Seat, read_workload};
use crate::model::layout::file_name;
use crate::model::library::Contents;
use crate::model::product::Product;
use crate::model::selection::{Answer, Card, Chosen, Loss};
use crate::model::workload::Workload;
use crate::rules::library;
use crate::rules::workload::{self as rules, FAMILY, Question};

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    let settings = context.settings;
    if !settings.problems.is_empty() && settings.selection.covers(FAMILY.id) {
        let checked = check_all(context, &mut report);
        report.failures.extend(checked.err());
    }
    report
}

fn check_all(context: &Context<'_>, report: &mut Report) -> Result<(), Failure> {
    let (workspace, logs) = (context.workspace, &context.settings.problems);
    let Some(root) = workspace.roots.list.first().map(|root| &root.path) else {
        return Ok(());
    };
    // A folder that cannot be listed has its finding already.
    let folders = workspace.find_libraries(context.inventory);
    let mut libraries = Vec::from_iter(folders.iter().flat_map(|it| workspace.list_library(it)));
    let seats = workspace.seats(&mut libraries, &context.settings.targets);
    let workload = read_workload(logs, &seats)?;
    for (place, why) in &workload.unread {
        report.add(rules::unread_line(root, &place.describe(logs), why));
    }

    let is_asked = |product| {
        workload
            .problems
            .iter()
            .any(|it| it.kind.product == product)
    };
    let (served, absent): (Vec<_>, Vec<_>) = (Product::ALL.into_iter().filter(|&it| is_asked(it)))
        .partition(|&product| seats.iter().any(|seat| seat.serves(product)));
    if served.is_empty() && !absent.is_empty() && workspace.roots.packages.faults.is_empty() {
        return Err(Failure::new(format!(
            "--problems: the problems are for {}, and the paths hold no such library for any GPU",
            list(absent.into_iter().map(Product::title), 2)
        )));
    }
    for product in absent {
        let what = format!("the problems for {}", product.title());
        report.skip(
            &FAMILY,
            root,
            what,
            "the paths hold no library of that product",
        );
    }

    let is_due = |seat: &&Seat<'_>| served.iter().any(|&product| seat.serves(product));
    let mut due = Vec::from_iter(seats.iter().filter(is_due));
    let count = plural(workload.problems.len(), "problem");
    report.note(format!("asked for {count} on each target"));
    // The check of `library/` names the libraries otherwise.
    if !context.settings.selection.covers(library::FAMILY.id) {
        for seat in &due {
            (context.judged(seat.library, report).targets).insert(seat.target.clone());
        }
    }
    due.retain(|seat| context.owns(seat.path()));
    context.each("problems", &due, report, |seat, report| {
        check_seat(context, seat, &workload, report)
    });
    Ok(())
}

fn check_seat(context: &Context<'_>, seat: &Seat<'_>, workload: &Workload, report: &mut Report) {
    let (workspace, settings) = (context.workspace, context.settings);
    let mut own = Card::best_known(seat.gpu.processor());
    own.compute_units = settings.compute_units.or(own.compute_units);
    let calls = workload.calls_by_problem();
    let mut code = CodeObjects {
        context,
        seat,
        read: FxHashMap::default(),
        sound: FxHashSet::default(),
    };
    // A problem that fails on one card is not reported again for the next.
    let mut has_failed = vec![false; calls.len()];
    let mut cards = vec![own];
    while let Some(card) = cards.pop() {
        let mut answers = Vec::new();
        workspace.with_selector(seat, card, &mut |selector| {
            answers = selector.answer_all(&workload.problems, &|product| seat.serves(product));
            if card == own && settings.compute_units.is_none() {
                cards = selector.other_cards();
            }
        });
        let other_card = (card != own).then(|| match card.compute_units {
            _ if card.is_apu => format!("{} as an APU", seat.target),
            Some(count) if count > 0 => format!("{} with {count} compute units", seat.target),
            _ => format!("the other cards of {}", seat.target),
        });
        for (position, answer) in answers.iter().enumerate() {
            let Some(answer) = answer.as_ref().filter(|_| !has_failed[position]) else {
                continue;
            };
            let question = Question {
                path: seat.path(),
                target: &seat.target,
                other_card: other_card.as_deref(),
                problem: &workload.problems[position],
                place: &|| calls[position].0.place.describe(&settings.problems),
            };
            let loss = code.first_loss(answer);
            has_failed[position] = !rules::check(&question, answer, loss.as_ref(), report);
        }
    }
}

/// The code objects that one target's answers lead to.
struct CodeObjects<'a> {
    context: &'a Context<'a>,
    seat: &'a Seat<'a>,
    read: FxHashMap<PathBuf, Contents>,
    /// The solutions whose kernels were found.
    sound: FxHashSet<i64>,
}

impl CodeObjects<'_> {
    fn first_loss(&mut self, answer: &Answer) -> Option<Loss> {
        let mut solutions = answer.choices.iter().map(|it| &it.solution);
        (answer.loss.clone()).or_else(|| solutions.find_map(|it| self.loss_of(it)))
    }

    fn loss_of(&mut self, solution: &Chosen) -> Option<Loss> {
        if self.sound.contains(&solution.index) {
            return None;
        }
        let in_code = || {
            solution
                .code
                .iter()
                .find_map(|path| self.loss_in(solution, path))
        };
        let loss = solution.loss.clone().or_else(in_code);
        self.sound.extend(loss.is_none().then_some(solution.index));
        loss
    }

    fn loss_in(&mut self, solution: &Chosen, path: &Path) -> Option<Loss> {
        let gpu = &self.seat.gpu;
        // An unmerged build has a file for each kernel, which the rules of `library/` match up.
        let file =
            (gpu.folder.files.get(file_name(path))).filter(|it| !it.name.starts_with("Cijk"))?;
        let contents = (self.read.entry(path.to_owned()))
            .or_insert_with(|| self.context.workspace.read_contents(file, Hashes::Skip));
        let fault = match contents {
            Contents::Unreadable(error) => return Some(Loss::unreadable(file, error)),
            Contents::Code(code) => {
                let objects = Vec::from_iter(code.images_for(gpu.processor()).map(|it| &it.object));
                let mut readable = objects.iter().filter(|object| object.is_readable());
                if objects.is_empty() {
                    format!("has no code for {}", gpu.processor())
                } else if readable.any(|object| object.kernel(&solution.kernel).is_none()) {
                    format!("lacks the kernel of solution {}", solution.index)
                } else {
                    return None;
                }
            }
            _ => return None,
        };
        Some(Loss {
            file: file.name.clone(),
            fault,
            is_doubtful: false,
        })
    }
}

impl Job for &Seat<'_> {
    fn path(&self) -> &Path {
        Seat::path(self)
    }

    fn weight(&self) -> u64 {
        self.gpu.master.map_or(0, |master| master.size)
    }
}
