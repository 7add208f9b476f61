//! The solution that the runtime picks for a problem, found by following the catalogs as it does.

mod answer;
mod fit;
mod miss;
mod opened;
mod phrase;
mod rocblas;
mod search;
mod table;
mod task;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use amdgpu::Processor;
use rustc_hash::FxHashMap;

pub(crate) use self::answer::{Answer, Choice, Chosen, Loss, Outcome};
use self::fit::{Asked, Fit};
use self::opened::Opened;
use self::search::Search;
use super::catalog::{Hardware, Node};
use super::library::{LibraryFile, Resolution};
use super::product::Product;
use super::workload::{Problem, ProblemKind};
use crate::formats::binary::BinaryError;

/// What hardware predicates ask about a GPU, besides its processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Card {
    /// `None` for a processor that tl-lint does not know.
    pub(crate) compute_units: Option<u32>,
    /// Whether it shares its memory with the host, as MI300A does.
    pub(crate) is_apu: bool,
}

impl Card {
    pub(crate) fn best_known(processor: &str) -> Self {
        Self {
            compute_units: Processor::named(processor).map(|it| it.card.compute_units),
            is_apu: false,
        }
    }
}

/// Gives a catalog's plain bytes.
pub(crate) type ReadCatalog<'a> = &'a dyn Fn(&LibraryFile) -> Result<Vec<u8>, BinaryError>;

/// One card's view of a library. Like the runtime, it opens a shard when a problem first gets there.
pub(crate) struct Selector<'a> {
    gpu: &'a Resolution<'a>,
    card: Card,
    /// Whether the host library is a rocBLAS from before ROCm 7.
    is_before_7: bool,
    read: ReadCatalog<'a>,
    /// The lists of candidates that a model or the last resort gave, by their indices.
    lists: RefCell<FxHashMap<Vec<i64>, Arc<[Choice]>>>,
    /// How many kinds of problem were asked for.
    kinds: Cell<usize>,
    opened: RefCell<FxHashMap<String, Result<Rc<Opened<'a>>, Loss>>>,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(
        gpu: &'a Resolution<'a>,
        card: Card,
        is_before_7: bool,
        read: ReadCatalog<'a>,
    ) -> Self {
        Self {
            gpu,
            card,
            is_before_7,
            read,
            lists: RefCell::default(),
            kinds: Cell::new(0),
            opened: RefCell::default(),
        }
    }

    /// An answer for each of `problems` whose product `is_ours` accepts.
    pub(crate) fn answer_all(
        &self,
        problems: &[Problem],
        is_ours: &dyn Fn(Product) -> bool,
    ) -> Vec<Option<Answer>> {
        let mut by_kind: FxHashMap<&ProblemKind, Vec<usize>> = FxHashMap::default();
        for (position, problem) in problems.iter().enumerate() {
            by_kind.entry(&problem.kind).or_default().push(position);
        }
        let mut answers = vec![None; problems.len()];
        by_kind.retain(|kind, _| is_ours(kind.product));
        for (kind, positions) in by_kind {
            let mut kind = kind.clone();
            kind.allows_atomics.get_or_insert(self.is_before_7);
            let asked = self.asked(kind.clone());
            // With no solution for xf32 math, both libraries search again for plain f32.
            let second = std::mem::take(&mut kind.has_xf32_math);
            let second = second.then(|| self.asked(kind));
            let mut for_all_sizes = None;
            for position in positions {
                let problem = &problems[position];
                let answer = (self.answer_of_host(problem))
                    .or_else(|| for_all_sizes.clone())
                    .unwrap_or_else(|| {
                        self.answer(problem, &asked, second.as_ref(), &mut for_all_sizes)
                    });
                answers[position] = Some(self.with_doubts_of_host(answer, &problem.kind));
            }
        }
        answers
    }

    /// The cards that the master tells from this one. One with 0 compute units stands for every
    /// count that it does not name.
    pub(crate) fn other_cards(&self) -> Vec<Card> {
        let master = self.master().and_then(Result::ok);
        let Some(Node::Hardware(rows)) = master.as_ref().map(|it| &it.root) else {
            return Vec::new();
        };
        let mut cards = vec![self.card];
        for (hardware, _) in rows
            .iter()
            .filter(|it| it.0.admits(&|name| self.gpu.answers_to(name)))
        {
            let named = hardware
                .compute_units()
                .and_then(|it| u32::try_from(it).ok());
            let by_count = named.map(|count| Card {
                compute_units: Some(if named == self.card.compute_units {
                    0
                } else {
                    count
                }),
                ..self.card
            });
            let is_apu = hardware.asks_about_apu();
            for card in by_count.into_iter().chain([Card {
                is_apu,
                ..self.card
            }]) {
                cards.extend((!cards.contains(&card)).then_some(card));
            }
        }
        cards.split_off(1)
    }

    /// A table may have a thousand candidates, and they are the same for most sizes.
    fn shared(&self, choices: Vec<Choice>) -> Arc<[Choice]> {
        if choices.len() < 2 || choices[0].row.is_some() {
            return choices.into();
        }
        let indices = Vec::from_iter(choices.iter().map(|it| it.solution.index));
        let mut lists = self.lists.borrow_mut();
        Arc::clone(lists.entry(indices).or_insert_with(|| choices.into()))
    }

    fn asked(&self, kind: ProblemKind) -> Asked {
        Asked::new(kind, self.kinds.replace(self.kinds.get() + 1))
    }

    /// The answer for a problem that the host library does not put to its catalogs.
    fn answer_of_host(&self, problem: &Problem) -> Option<Answer> {
        match (problem.kind.refusal, problem.kind.product) {
            (Some(taken), product) => {
                Some(Answer::none(format!("{} takes {taken}", product.title())))
            }
            (None, Product::RocBlas) if self.gpu.master.is_some() => {
                rocblas::own_answer(problem, self.gpu.processor(), self.is_before_7)
            }
            _ => None,
        }
    }

    /// Takes the certainty from an answer where hipBLASLt's releases do not go by their catalogs.
    fn with_doubts_of_host(&self, mut answer: Answer, kind: &ProblemKind) -> Answer {
        let has_none = answer.choices.is_empty();
        answer.reason = match kind.activation {
            _ if answer.loss.is_some() || self.gpu.master.is_none() => return answer,
            Some("Sigmoid") if answer.outcome != Outcome::None => {
                "the catalogs list sigmoid, yet hipBLASLt 7.2.4 finds nothing for it".into()
            }
            _ if has_none && kind.scale_blocks != [0; 2] && self.gpu.processor() == "gfx950" => {
                format!(
                    "{}; hipBLASLt may have rocRoller make a kernel",
                    answer.reason
                )
            }
            _ => return answer,
        };
        (answer.is_certain, answer.may_have_none) = (false, true);
        answer
    }

    /// Sets `for_all_sizes` if no problem of this kind has a solution.
    fn answer(
        &self,
        problem: &Problem,
        asked: &Asked,
        second: Option<&Asked>,
        for_all_sizes: &mut Option<Answer>,
    ) -> Answer {
        let master = match self.master() {
            None => {
                let reason = format!("the library has no catalog for {}", self.gpu.gpu.processor);
                return Answer::none(reason);
            }
            Some(Err(loss)) => return Answer::lost(loss),
            Some(Ok(master)) => master,
        };
        let mut search = Search::new(self, problem, asked);
        let mut is_settled = search.node(&master, &master.root);
        if let Some(second) = second.filter(|_| !is_settled) {
            search.asked = second;
            is_settled = search.node(&master, &master.root);
            search.asked = asked;
        }
        if !is_settled && problem.kind.product == Product::HipBlasLt {
            is_settled = search.last_resort(&master);
        }
        search.asked = second.unwrap_or(asked);
        search.conclude(is_settled).unwrap_or_else(|| {
            let miss = miss::nearest(&search, &master);
            let mut answer = Answer::none(miss.words);
            if problem.kind.product == Product::RocBlas
                && !problem.kind.is_extended
                && !self.is_before_7
            {
                answer.reason += "; rocBLAS then takes a slow generic kernel of its own";
            }
            *for_all_sizes = (miss.holds_for_all_sizes && second.is_none()).then(|| answer.clone());
            answer
        })
    }

    fn master(&self) -> Option<Result<Rc<Opened<'a>>, Loss>> {
        Some(self.open(self.gpu.master?.stem_and_format().0))
    }

    /// The catalog with this name, or what keeps it from being opened.
    fn open(&self, stem: &str) -> Result<Rc<Opened<'a>>, Loss> {
        if let Some(known) = self.opened.borrow().get(stem) {
            return known.clone();
        }
        let opened = self.find(stem).and_then(|file| {
            let read = (self.read)(file).and_then(|bytes| Opened::parse(file, bytes));
            read.map(Rc::new)
                .map_err(|error| Loss::unreadable(file, &error))
        });
        self.opened.borrow_mut().insert(stem.into(), opened.clone());
        opened
    }

    fn find(&self, stem: &str) -> Result<&'a LibraryFile, Loss> {
        let folder = self.gpu.folder;
        let format = self.gpu.master.map(|master| master.stem_and_format().1);
        let found = format.and_then(|format| folder.catalogs(stem, format).first().copied());
        found.ok_or_else(|| {
            let extension = format.map_or("", |format| format.extensions()[0]);
            Loss::missing(folder, &format!("{stem}{extension}"))
        })
    }

    fn fit(&self, hardware: &Hardware) -> Fit {
        match hardware {
            Hardware::Any => Fit::Yes,
            Hardware::Processor(name) => self.gpu.answers_to(name).into(),
            Hardware::All(parts) => Fit::all(parts.iter().map(|part| self.fit(part))),
            Hardware::OneOf(parts) => Fit::any(parts.iter().map(|part| self.fit(part))),
            Hardware::Not(inner) => !self.fit(inner),
            &Hardware::ComputeUnits(count) => (self.card.compute_units)
                .map_or(Fit::Unknown, |own| (i64::from(own) == count).into()),
            &Hardware::IsApu(is_apu) => (self.card.is_apu == is_apu).into(),
            Hardware::Other => Fit::Unknown,
        }
    }
}
