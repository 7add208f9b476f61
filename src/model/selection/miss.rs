//! Why a problem has no solution: what the GPU has that comes nearest, in the users' words.

use super::fit::Fit;
use super::opened::Opened;
use super::phrase::{joined, only_if, phrase};
use super::search::Search;
use super::task::Task;
use crate::model::catalog::{Bound, Condition, Hardware, Node, Predicate};
use crate::model::library::name::Role;
use crate::model::service::Gemm;
use crate::model::service::words::series;

/// The most ways out that are named.
const MOST_ALTERNATIVES: usize = 3;

/// Where the first predicate fails, the second one's failure adds nothing.
const CONSEQUENCES: [(&str, &str); 4] = [
    ("UseE", "DataTypeE"),
    ("UseBias", "BiasDataTypeWhiteList"),
    ("Activation", "ActivationComputeType"),
    ("GroupedGemm", "SupportDeviceUserArguments"),
];

pub(super) struct Miss {
    pub(super) words: String,
    /// Whether no size would do either.
    pub(super) holds_for_all_sizes: bool,
}

pub(super) fn nearest(search: &Search<'_, '_>, master: &Opened<'_>) -> Miss {
    let mut survey = Survey {
        search,
        task: search.task(),
        gemms: Vec::new(),
        nearest: None,
        has_its_kind: false,
    };
    survey.node(master, &master.root, &Way::default());
    let (gpu, gemm) = (&search.selector.gpu.gpu.processor, search.asked.kind.gemm());
    let words = match &survey.nearest {
        Some((_, ways)) => format!("{gpu} has {gemm}, but {}", ways.join(", or ")),
        None => other_gemms(gpu, &gemm, survey.gemms),
    };
    Miss {
        words,
        holds_for_all_sizes: !survey.has_its_kind,
    }
}

/// For a GPU that lacks the types or the layout.
fn other_gemms(gpu: &str, gemm: &Gemm, mut others: Vec<Gemm>) -> String {
    others.sort();
    let named = |name: &dyn Fn(&Gemm) -> Option<String>| {
        let mut names = Vec::from_iter(others.iter().filter_map(name));
        names.sort();
        names.dedup();
        series(&names, "and")
    };
    let inputs = |gemm: &Gemm| gemm.types.split("->").next().unwrap_or_default().to_owned();
    let types = gemm.in_layout("");
    let layouts = named(&|it| (it.in_layout("") == types).then(|| it.layout.clone()));
    let outputs = named(&|it| (inputs(it) == inputs(gemm)).then(|| it.in_layout("").to_string()));
    let all_inputs = named(&|it| Some(inputs(it)).filter(|name| !name.is_empty()));
    if !layouts.is_empty() {
        format!("{gpu} has {types}, but only as {layouts}")
    } else if !outputs.is_empty() {
        format!("{gpu} has no {types}; with those inputs it has {outputs}")
    } else if !all_inputs.is_empty() {
        format!(
            "{gpu} has no kernels for {} inputs; it has {all_inputs}",
            inputs(gemm)
        )
    } else {
        format!("no row of the catalogs for {gpu} takes {gemm}")
    }
}

/// What the rows on the way to a node ask for.
#[derive(Clone, Default)]
struct Way<'n> {
    operation: &'n str,
    types: &'n [String],
    /// The predicates that do not hold.
    unmet: Vec<&'n Predicate>,
    /// A row for other cards.
    card: Option<&'n Hardware>,
}

struct Survey<'s, 'a> {
    search: &'s Search<'s, 'a>,
    task: Task<'s>,
    /// Those that the GPU has, if they are not the problem's.
    gemms: Vec<Gemm>,
    /// How far off the nearest solutions for the problem's GEMM are, and in which ways.
    nearest: Option<([u64; 4], Vec<String>)>,
    /// Whether some solution fails only on the sizes.
    has_its_kind: bool,
}

impl Survey<'_, '_> {
    fn node<'n>(&mut self, catalog: &Opened<'_>, node: &'n Node, way: &Way<'n>) {
        let selector = self.search.selector;
        match node {
            Node::Hardware(rows) => {
                for (hardware, node) in rows {
                    if hardware.admits(&|name| selector.gpu.answers_to(name)) {
                        let card = (selector.fit(hardware) == Fit::No).then_some(hardware);
                        let card = card.or(way.card);
                        self.node(
                            catalog,
                            node,
                            &Way {
                                card,
                                ..way.clone()
                            },
                        );
                    }
                }
            }
            Node::Problem(rows) => {
                for (predicates, node) in rows {
                    if let Some(way) = self.extended(way, predicates) {
                        self.node(catalog, node, &way);
                    }
                }
            }
            _ if way.unmet.iter().any(|it| self.is_of_other_gemm(it)) => {
                self.gemms.push(Gemm::new(way.operation, way.types));
            }
            _ if !way.unmet.is_empty() => self.consider(way, &[], false),
            Node::Shard(stem) if catalog.file.role == Role::Master => {
                if let Some(shard) = selector
                    .open(stem)
                    .ok()
                    .filter(|it| it.file.role != Role::Master)
                {
                    let way = Way {
                        card: way.card,
                        ..Way::default()
                    };
                    self.node(&shard, &shard.root, &way);
                }
            }
            _ => {
                for listed in node
                    .indices()
                    .into_iter()
                    .filter_map(|it| catalog.solution(it))
                {
                    let solution = &listed.solution;
                    let is_unmet = |it: &&Predicate| self.task.fit(it, Some(solution)) == Fit::No;
                    let unmet = Vec::from_iter(catalog.predicates(listed).iter().filter(is_unmet));
                    if unmet.iter().any(|it| self.is_of_other_gemm(it)) {
                        let problem = &solution.problem;
                        self.gemms
                            .push(Gemm::new(&problem.operation, &problem.types));
                    } else {
                        self.consider(way, &unmet, !self.task.asked.has_block_scales_of(solution));
                    }
                }
            }
        }
    }

    /// `None` for a row that no bench line can ask for.
    fn extended<'n>(&self, way: &Way<'n>, predicates: &'n [Predicate]) -> Option<Way<'n>> {
        let mut way = way.clone();
        for predicate in predicates {
            match &predicate.condition {
                Condition::Operation(operation) => way.operation = operation,
                Condition::Types(types) => way.types = types,
                _ if predicate.name.starts_with("Experimental") => return None,
                _ => {}
            }
            if self.task.fit(predicate, None) == Fit::No {
                way.unmet.push(predicate);
            }
        }
        Some(way)
    }

    fn is_of_other_gemm(&self, unmet: &Predicate) -> bool {
        match &unmet.condition {
            Condition::Operation(_) => true,
            Condition::Types(types) => {
                !types.starts_with(&self.task.asked.kind.types.map(String::from))
            }
            _ => false,
        }
    }

    /// Takes note of a solution, or of all below a row, for the problem's own GEMM.
    fn consider(&mut self, way: &Way<'_>, own: &[&Predicate], has_other_blocks: bool) {
        let mut unmet = [&way.unmet[..], own].concat();
        for (cause, consequence) in CONSEQUENCES {
            if unmet.iter().any(|it| it.name == cause) {
                unmet.retain(|it| it.name != consequence);
            }
        }
        let of_kind = unmet.iter().filter(|it| self.task.asked.fit(it) == Fit::No);
        let of_kind = of_kind.count() + usize::from(has_other_blocks);
        self.has_its_kind |= of_kind == 0 && way.card.is_none();
        // The words for a kind that does not fit are given for all of its sizes.
        unmet.retain(|it| of_kind == 0 || self.task.asked.fit(it) == Fit::No);
        let sizes = self.task.problem.shapes[0].sizes;
        let distance = [
            of_kind as u64,
            u64::from(!way.unmet.is_empty()),
            unmet.len() as u64 + u64::from(way.card.is_some()),
            unmet.iter().map(|it| gap(it, sizes)).max().unwrap_or(0),
        ];
        let ways = match &mut self.nearest {
            Some((least, _)) if *least < distance => return,
            Some((least, ways)) if *least == distance => ways,
            other => &mut other.insert((distance, Vec::new())).1,
        };
        if ways.len() == MOST_ALTERNATIVES {
            return;
        }
        let mut phrases = Vec::from_iter(way.card.map(|card| match card.compute_units() {
            Some(count) => format!("only on cards with {count} compute units"),
            None => "only on other cards".to_owned(),
        }));
        phrases.extend(has_other_blocks.then(|| {
            only_if(
                self.task.asked.kind.scale_blocks == [0; 2],
                "with block scales",
            )
        }));
        for phrase in unmet.iter().map(|it| phrase(it, &self.task)) {
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        let words = match phrases.is_empty() {
            true => "only for the sizes that it is tuned for".to_owned(),
            false => joined(phrases),
        };
        if !ways.contains(&words) {
            ways.push(words);
        }
    }
}

/// How far a size is from what a predicate asks of it.
fn gap(unmet: &Predicate, sizes: [u64; 4]) -> u64 {
    match unmet.condition {
        Condition::Size(_, Bound::MultipleOf(step)) => step,
        Condition::Size(
            dimension,
            Bound::AtLeast(due) | Bound::AtMost(due) | Bound::Exactly(due),
        ) => sizes[dimension as usize].abs_diff(due),
        _ => 0,
    }
}
