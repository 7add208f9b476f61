//! Why a problem has no solution: what the GPU has that comes nearest, in the users' words.

use serde_json::Value;

use super::fit::{Fit, Task};
use super::opened::Opened;
use super::search::Search;
use crate::model::catalog::{Bound, Condition, Hardware, Limit, Node, Predicate};
use crate::model::library::name::Role;
use crate::model::service::Gemm;
use crate::model::service::words::{data_type, series};
use crate::model::workload::ProblemKind;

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

/// All of `phrases`, with one "not with" for those that start so.
fn joined(mut phrases: Vec<String>) -> String {
    const NOT_WITH: &str = "not with ";
    let lacking = Vec::from_iter(phrases.extract_if(.., |it| it.starts_with(NOT_WITH)));
    let lacking = Vec::from_iter(lacking.iter().map(|it| it[NOT_WITH.len()..].to_owned()));
    if !lacking.is_empty() {
        phrases.insert(0, format!("{NOT_WITH}{}", series(&lacking, "and")));
    }
    phrases.join(" and ")
}

/// "only with X" if the solution insists on it, and else "not with X".
fn only_if(insists: bool, what: &str) -> String {
    format!("{} {what}", if insists { "only" } else { "not" })
}

/// What a predicate that does not hold asks for, to follow "gfx942 has f16 TN, but".
fn phrase(predicate: &Predicate, task: &Task<'_>) -> String {
    let kind = &task.asked.kind;
    let too_large = |what: &str| format!("not with {what} this large");
    match &predicate.condition {
        &Condition::Size(dimension, bound) => {
            let name = ["M", "N", "the batch", "K"][dimension as usize];
            match bound {
                Bound::MultipleOf(step) => format!("only where {name} is a multiple of {step}"),
                Bound::AtLeast(least) => format!("only where {name} is at least {least}"),
                Bound::AtMost(most) => format!("only where {name} is at most {most}"),
                Bound::Exactly(size) => format!("only where {name} is {size}"),
            }
        }
        Condition::DepthOfEachPart(_) => "only with a larger K".into(),
        Condition::EqualStrides => "only where C and D have the same strides".into(),
        Condition::InPlace => "only where C and D are one buffer".into(),
        Condition::Alpha(Some(due)) => format!("only where alpha is {due}"),
        Condition::Beta(Some(due)) => format!("only where beta is {due}"),
        Condition::Stride { .. } => "only with other strides".into(),
        Condition::Limit(Limit::InputOffsets(_)) => too_large("lda or ldb"),
        Condition::Limit(Limit::OffsetsInC(_)) => too_large("ldc"),
        Condition::Limit(Limit::OffsetsInD(_)) => too_large("ldd"),
        Condition::Limit(_) => too_large("M, N and the batch"),
        Condition::Types(_) => format!("not multiplied as {}", kind.multiplied_as()),
        Condition::Activations(_) => not_activated(kind),
        _ if predicate.name == "WorkspaceCheck" => {
            format!(
                "only with a workspace of more than {} bytes",
                task.workspace
            )
        }
        Condition::Setting(value) | Condition::Other(value) => {
            setting(&predicate.name, value, kind)
        }
        _ => setting(&predicate.name, &Value::Null, kind),
    }
}

fn not_activated(kind: &ProblemKind) -> String {
    format!("not with {}", kind.activation_word().unwrap_or_default())
}

fn setting(name: &str, value: &Value, kind: &ProblemKind) -> String {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let types = Vec::from_iter(items.iter().filter_map(Value::as_str).map(data_type)).join(" or ");
    match name {
        "UseBias" => "not with a bias".into(),
        "BiasDataTypeWhiteList" if types.is_empty() => "not with a bias".into(),
        "BiasDataTypeWhiteList" => format!("only with {types} bias"),
        "BiasSrcWhiteList" => {
            let source = kind.bias.map_or('D', |bias| bias.source);
            format!("not with the bias gradient of {source}")
        }
        "Activation" => not_activated(kind),
        "HighPrecisionAccumulate" | "ActivationComputeType" => {
            format!("not with {} compute", data_type(kind.compute))
        }
        "DataTypeE" if kind.aux.is_some() => format!("only with {types} aux"),
        "UseScaleAB" => match value.as_str().filter(|it| !it.is_empty()) {
            Some(how) => format!("only with {:.40} A/B scales", how.to_lowercase()),
            None => "not with A/B scales".into(),
        },
        "UseScaleCD" => "not with C/D scales".into(),
        "UseScaleAlphaVec" => "not with an alpha vector".into(),
        "UseE" => only_if(kind.aux.is_none(), "with an aux tensor"),
        "UseGradient" => only_if(!kind.is_gradient, "with a gradient"),
        "AmaxDCheck" => only_if(!kind.writes_amax, "with amax"),
        "GroupedGemm" | "SupportDeviceUserArguments" => only_if(!kind.is_grouped, "grouped"),
        "StridedBatched" => only_if(!kind.uses_pointer_arrays, "with pointer arrays"),
        "F32XdlMathOp" => only_if(!kind.has_xf32_math, "with xf32 math"),
        "DeterministicMode" => "only where atomics are allowed".into(),
        "SwizzleTensorA" => only_if(!kind.swizzled[0], "with A swizzled"),
        "SwizzleTensorB" => only_if(!kind.swizzled[1], "with B swizzled"),
        "MXBlockA" | "MXBlockB" => only_if(kind.scale_blocks == [0; 2], "with block scales"),
        "Sparse" | "SparseA" => "only sparse".into(),
        "StochasticRounding" => "only with stochastic rounding".into(),
        "Fp16AltImpl" | "Fp16AltImplRound" | "CUEfficiency" => "only with other `--flags`".into(),
        _ => format!("only where its `{name:.40}` holds"),
    }
}
