//! One problem's way through the tree.

use rustc_hash::FxHashSet;

use super::answer::LAST_RESORT;
use super::fit::{Asked, Fit};
use super::opened::{Listed, Opened};
use super::table::{Method, ties};
use super::task::Task;
use super::{Answer, Choice, Loss, Outcome, Selector, rocblas};
use crate::model::catalog::{Condition, Node, Predicate, Table, TableRow};
use crate::model::library::name::Role;
use crate::model::product::Product;
use crate::model::workload::Problem;

/// The workspace that `hipblaslt-bench` allows. The log does not have the application's.
const HIPBLASLT_WORKSPACE: u64 = 128 << 20;

/// After this many solutions of a table that may or may not pass, all its others are candidates.
const MOST_DOUBTS: usize = 8;

pub(super) struct Search<'s, 'a> {
    pub(super) selector: &'s Selector<'a>,
    pub(super) problem: &'s Problem,
    pub(super) asked: &'s Asked,
    /// The solutions at which the runtime may have stopped so far.
    choices: Vec<Choice>,
    /// Their indices.
    taken: FxHashSet<i64>,
    /// How the first of them came to be chosen.
    outcome: Option<(Outcome, String)>,
    /// The first thing that the files leave open.
    doubt: Option<String>,
    loss: Option<Loss>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub(super) fn new(selector: &'s Selector<'a>, problem: &'s Problem, asked: &'s Asked) -> Self {
        Self {
            selector,
            problem,
            asked,
            choices: Vec::new(),
            taken: FxHashSet::default(),
            outcome: None,
            doubt: None,
            loss: None,
        }
    }

    pub(super) fn task(&self) -> Task<'s> {
        let usual = || match self.problem.kind.product {
            Product::RocBlas => rocblas::usual_workspace(self.selector.gpu.processor()),
            _ => HIPBLASLT_WORKSPACE,
        };
        Task {
            asked: self.asked,
            problem: self.problem,
            card: self.selector.card,
            workspace: self.problem.workspace.unwrap_or_else(usual),
        }
    }

    /// Searches below `node`, and returns whether the runtime is sure to stop there.
    pub(super) fn node(&mut self, catalog: &Opened<'_>, node: &Node) -> bool {
        let (task, sizes) = (self.task(), self.sizes());
        match node {
            Node::Hardware(rows) => rows.iter().any(|(hardware, node)| {
                let doubt = || "a row is for some cards only, by their PCI id or the like".into();
                self.row(self.selector.fit(hardware), &doubt, catalog, node)
            }),
            Node::Problem(rows) => rows.iter().any(|(predicates, node)| {
                let fit = Fit::all(predicates.iter().map(|it| task.fit(it, None)));
                let doubt = || doubt_about("a row", predicates, &|it| task.fit(it, None));
                self.row(fit, &doubt, catalog, node)
            }),
            Node::Shard(stem) if catalog.file.role == Role::Master => {
                match self.selector.open(stem) {
                    Ok(shard) if shard.file.role == Role::Master => self.unknown("Placeholder"),
                    Ok(shard) => self.node(&shard, &shard.root),
                    Err(loss) => {
                        self.loss.get_or_insert(loss);
                        true
                    }
                }
            }
            Node::Shard(_) => self.unknown("Placeholder"),
            &Node::Single(index) => self.offer(catalog, index, "Single", None) == Fit::Yes,
            Node::Table(table) => {
                let is_lite = self.problem.kind.product != Product::RocBlas;
                match Method::all_for(table, is_lite, catalog.predates_mapping) {
                    [] => self.one_of(catalog, &node.indices(), &table.distance),
                    methods => self.table(catalog, node, table, methods),
                }
            }
            Node::Forest(forest) => match forest.choices(sizes) {
                Some(choices) => (choices.into_iter())
                    .any(|index| self.offer(catalog, index, "DecisionTree", None) == Fit::Yes),
                None => self.one_of(catalog, &node.indices(), "DecisionTree"),
            },
            Node::Ranked(kind, indices) => self.one_of(catalog, indices, kind),
            Node::Unsearched(_) => false,
            Node::Unknown(kind) => self.unknown(kind),
        }
    }

    /// hipBLASLt's way out if no table yields a solution: any that passes, in the order of their
    /// addresses in memory.
    pub(super) fn last_resort(&mut self, master: &Opened<'_>) -> bool {
        let (before, mut unopened) = (self.choices.len(), None);
        let is_settled = self.gather(master, &master.root, true, &mut unopened);
        match self.choices.len() - before {
            0 => return false,
            1 => {}
            _ => self.doubts(|| {
                "no table yields a solution, so hipBLASLt takes whichever of those that pass lies first in memory".into()
            }),
        }
        self.loss = self.loss.take().or(unopened);
        is_settled
    }

    /// `is_ours` says that the rows on the way may hold. The runtime opens the other shards too.
    fn gather(
        &mut self,
        catalog: &Opened<'_>,
        node: &Node,
        is_ours: bool,
        unopened: &mut Option<Loss>,
    ) -> bool {
        let (selector, task, mut is_settled) = (self.selector, self.task(), false);
        match node {
            Node::Hardware(rows) => {
                for (hardware, node) in rows {
                    let fit = selector.fit(hardware);
                    is_settled |= fit != Fit::No
                        && self.gather(catalog, node, is_ours, unopened)
                        && fit == Fit::Yes;
                }
            }
            Node::Problem(rows) => {
                for (predicates, node) in rows {
                    let is_passed_by = |it: &Predicate| match &it.condition {
                        Condition::Operation(_) => task.fit(it, None) == Fit::No,
                        _ => it.name == "ExperimentalStreamK",
                    };
                    let asked = predicates.iter().filter(|it| it.name != "ExperimentalMLP");
                    let fit = Fit::all(asked.map(|it| task.fit(it, None)));
                    is_settled |= !predicates.iter().any(is_passed_by)
                        && self.gather(catalog, node, is_ours && fit != Fit::No, unopened)
                        && fit == Fit::Yes;
                }
            }
            Node::Shard(_) if catalog.file.role != Role::Master => {}
            Node::Shard(stem) if is_ours => match selector.open(stem) {
                Ok(shard) if shard.file.role == Role::Master => {}
                Ok(shard) => is_settled = self.gather(&shard, &shard.root, true, unopened),
                Err(loss) => *unopened = Some(loss),
            },
            Node::Shard(stem) => *unopened = unopened.take().or(selector.find(stem).err()),
            _ if is_ours => {
                for index in node.indices() {
                    let computes = catalog
                        .solution(index)
                        .map(|it| &it.solution.problem.compute_type);
                    if computes.and_then(Option::as_deref) == Some(self.asked.kind.compute) {
                        is_settled |= self.offer(catalog, index, LAST_RESORT, None) == Fit::Yes;
                    }
                }
            }
            _ => {}
        }
        is_settled
    }

    /// The answer, unless the search found nothing at all.
    pub(super) fn conclude(&mut self, is_settled: bool) -> Option<Answer> {
        let (choices, doubt) = (std::mem::take(&mut self.choices), self.doubt.take());
        if let Some(loss) = self.loss.take() {
            let mut answer = Answer::lost(loss);
            answer.is_certain &= doubt.is_none();
            return Some(answer);
        }
        let is_certain = is_settled && choices.len() == 1 && doubt.is_none();
        let (mut outcome, mut reason) = match (self.outcome.take(), doubt) {
            (found, Some(doubt)) => (found.map_or(Outcome::None, |it| it.0), doubt),
            (found, None) => found?,
        };
        if let Some(loss) = choices.first().and_then(|it| it.solution.loss.as_ref()) {
            (outcome, reason) = (
                Outcome::None,
                format!("its solution cannot be launched: {loss}"),
            );
        }
        Some(Answer {
            outcome,
            is_certain,
            may_have_none: !is_settled,
            choices: self.selector.shared(choices),
            reason,
            loss: None,
        })
    }

    /// M, N, the batch and K, as the tables are asked for them.
    fn sizes(&self) -> [u64; 4] {
        self.problem.shapes[0].sizes
    }

    fn row(
        &mut self,
        fit: Fit,
        doubt: &dyn Fn() -> String,
        catalog: &Opened<'_>,
        node: &Node,
    ) -> bool {
        if fit != Fit::Unknown {
            return fit == Fit::Yes && self.node(catalog, node);
        }
        let before = self.choices.len();
        if self.node(catalog, node) || self.choices.len() > before {
            self.doubts(doubt);
        }
        false
    }

    fn table(
        &mut self,
        catalog: &Opened<'_>,
        node: &Node,
        table: &Table,
        methods: &[Method],
    ) -> bool {
        let mut is_settled = true;
        for (position, &method) in methods.iter().enumerate() {
            let before = self.choices.len();
            is_settled &= self.table_by(catalog, node, table, method);
            if position > 0 && self.choices.len() > before {
                self.doubts(|| {
                    "the releases that read this catalog search its grid in two ways".into()
                });
            }
        }
        is_settled
    }

    fn table_by(
        &mut self,
        catalog: &Opened<'_>,
        node: &Node,
        table: &Table,
        method: Method,
    ) -> bool {
        let mut doubtful = Vec::new();
        while doubtful.len() < MOST_DOUBTS {
            let mut passes = |index| {
                !doubtful.contains(&index)
                    && (catalog.solution(index)).is_some_and(|it| self.fit(catalog, it) != Fit::No)
            };
            let Some(at) = method.row(table, self.sizes(), &mut passes) else {
                return false;
            };
            let (tied, before) = (ties(&table.rows, at), self.choices.len());
            let (mut least, mut most) = (Fit::Yes, Fit::No);
            for row in std::iter::once(&table.rows[at]).chain(tied) {
                let fit = self.offer(catalog, row.index, &table.distance, Some((table, row)));
                (least, most) = (least.min(fit), most.max(fit));
            }
            let is_sure = if method.tries_others() { most } else { least } == Fit::Yes;
            if self.choices.len() > before + usize::from(is_sure) && tied.len() > 1 {
                self.doubts(|| {
                    "several rows have one size and one speed, and the loader's sort leaves their order open".into()
                });
            }
            if is_sure || !method.tries_others() {
                return is_sure;
            }
            doubtful.push(table.rows[at].index);
        }
        self.one_of(catalog, &node.indices(), &table.distance)
    }

    /// Takes the solutions among which the host library chooses in a way that is not followed.
    fn one_of(&mut self, catalog: &Opened<'_>, indices: &[i64], kind: &str) -> bool {
        let before = self.choices.len();
        let most = Fit::any(
            indices
                .iter()
                .map(|&it| self.offer(catalog, it, kind, None)),
        );
        if self.choices.len() > before + 1 {
            self.doubts(|| match kind {
                "Prediction" => "origami's model in the host library ranks the candidates".into(),
                _ => {
                    format!("tl-lint cannot follow how this {kind:.40} table ranks the candidates")
                }
            });
        }
        most == Fit::Yes
    }

    fn unknown(&mut self, kind: &str) -> bool {
        self.doubts(|| format!("a `{kind:.40}` node on the way is one that tl-lint cannot follow"));
        false
    }

    fn doubts(&mut self, what: impl FnOnce() -> String) {
        self.doubt.get_or_insert_with(what);
    }

    fn fit(&self, catalog: &Opened<'_>, listed: &Listed) -> Fit {
        let (kind_fit, solution) = (catalog.kind_fit(listed, self.asked), &listed.solution);
        if kind_fit == Fit::No {
            return Fit::No;
        }
        let task = self.task();
        let sizes = catalog.predicates(listed).iter();
        let sizes = Fit::all(sizes.map(|it| task.size_fit(it, Some(solution))));
        kind_fit
            .min(sizes)
            .min(self.selector.fit(&solution.hardware))
    }

    /// Makes a solution a candidate unless it is sure to fail, and returns how it fits.
    fn offer(
        &mut self,
        catalog: &Opened<'_>,
        index: i64,
        kind: &str,
        row: Option<(&Table, &TableRow)>,
    ) -> Fit {
        let Some(listed) = catalog.solution(index) else {
            return Fit::No;
        };
        let (fit, task) = (self.fit(catalog, listed), self.task());
        if fit == Fit::No || !self.taken.insert(index) {
            return fit;
        }
        if fit == Fit::Unknown {
            let fit = |it: &Predicate| task.fit(it, Some(&listed.solution));
            let whose = format!("solution {index}");
            self.doubts(|| doubt_about(&whose, catalog.predicates(listed), &fit));
        }
        let choice = Choice {
            solution: catalog.chosen(listed, self.selector.gpu),
            table: format!("{kind:.40}"),
            row: row.filter(|_| kind != "Range").map(|(table, row)| {
                let mut sizes = [None; 4];
                for (dimension, &number) in table.properties.iter().flatten().zip(row.key.numbers())
                {
                    sizes[*dimension as usize] = u64::try_from(number).ok();
                }
                sizes
            }),
        };
        if self.outcome.is_none() {
            self.outcome = Some(choice.judge(self.sizes()));
        }
        self.choices.push(choice);
        fit
    }
}

fn doubt_about(whose: &str, predicates: &[Predicate], fit: &dyn Fn(&Predicate) -> Fit) -> String {
    let open = predicates.iter().find(|it| fit(it) == Fit::Unknown);
    let name = open.map_or("hardwarePredicate", |it| &it.name);
    format!("the files do not tell whether {whose} passes its `{name:.40}`")
}
