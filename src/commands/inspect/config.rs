//! The description of a benchmark config: how many kernels it builds, and how many sizes it times.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::{Value, json};

use super::{Look, cannot_inspect};
use crate::failure::Failure;
use crate::formats::yaml::{Node, Tree};
use crate::input::tables::TableChoice;
use crate::model::config::{self, Config, Group, Problem};
use crate::model::logic::ProblemType;
use crate::model::service::Capability;
use crate::model::tables::{self, Tables};

/// How many of a search's forks are named, unless all are asked for.
const FORKS_NAMED: usize = 4;

pub(super) fn file(look: &Look<'_>, path: &Path) -> Result<Value, Failure> {
    let Look {
        workspace,
        settings,
        ..
    } = look;
    let failed = |why: &dyn std::fmt::Display| {
        let why = format_args!("cannot be inspected: {why}; lint it to see where");
        cannot_inspect(workspace, path, why)
    };
    let source = workspace
        .read_source(path)
        .map_err(|error| failed(&error))?;
    let tree = Tree::parse(&source.text).map_err(|error| failed(&error.message))?;
    let root = tree.root.ok_or_else(|| failed(&"it is empty"))?;
    let config = Config::read(&root);
    if let Some(first) = config.misshapen.first() {
        return Err(failed(&format_args!(
            "{} must be {}",
            first.part, first.expected
        )));
    }
    let checkout = workspace.checkout_for(settings, path);
    let choice = TableChoice::new(checkout, settings.dialect, &config.fitting_dialects(path));
    let tables = &choice.candidates[choice.candidates.len() - 1];

    let mut searches = Vec::new();
    for problem in &config.problems {
        let words = describe(problem, tables);
        for group in &problem.groups {
            let search =
                Search::of(group, tables, config.is_alternate).map_err(|why| failed(&why))?;
            searches.push((words.clone(), group, search));
        }
    }
    let total = |of: fn(&Search) -> Option<u64>| {
        (searches.iter()).try_fold(0_u64, |sum, (.., search)| {
            Some(sum.saturating_add(of(search)?))
        })
    };
    let mut notes =
        vec!["the generator drops invalid and repeated kernels, so these are upper bounds"];
    notes.extend(
        config
            .is_alternate
            .then_some("the sizes are in another file"),
    );
    if config.groups().any(takes_all_custom_kernels) {
        notes.push("the custom kernels that `*` stands for are not counted");
    }
    let rows = searches.iter().map(|(problem, group, search)| {
        json!({
            "problem": problem,
            "kernels": search.kernels,
            "sizes": search.sizes,
            "variants": search.variants,
            "benchmarks": search.benchmarks(),
            "forks": forks(group, look.details || look.is_json),
        })
    });
    Ok(json!({
        "kind": "config",
        "dialect": tables.dialect.to_string(),
        "kernels": total(|search| Some(search.kernels)),
        "sizes": total(|search| search.sizes),
        "benchmarks": total(Search::benchmarks),
        "note": notes.join("; "),
        "searches": Vec::from_iter(rows),
    }))
}

struct Search {
    kernels: u64,
    /// `None` if they are in another file.
    sizes: Option<u64>,
    variants: u64,
}

impl Search {
    fn of(group: &Group<'_>, tables: &Tables, is_alternate: bool) -> Result<Self, &'static str> {
        let forked = group
            .combinations(tables)
            .ok_or("its `Groups` are too many to count")?;
        let custom = match takes_all_custom_kernels(group) {
            true => 0,
            false => group.custom_kernels.len() as u64,
        };
        let sizes = group
            .size_count()
            .ok_or("a `Range` is not valid, or has no end")?;
        Ok(Self {
            kernels: forked.saturating_add(custom),
            sizes: (!is_alternate).then_some(sizes),
            variants: group.variant_count(),
        })
    }

    fn benchmarks(&self) -> Option<u64> {
        Some(
            self.kernels
                .saturating_mul(self.sizes?)
                .saturating_mul(self.variants),
        )
    }
}

fn takes_all_custom_kernels(group: &Group<'_>) -> bool {
    Vec::from_iter(group.custom_kernels.iter().copied().map(Node::text)) == [Some("*")]
}

fn describe(problem: &Problem<'_>, tables: &Tables) -> String {
    let typing = config::typing(tables.dialect);
    let given =
        config::settings(problem.problem_type).filter(|it| tables.problem_type.has(it.name));
    let given = given.map(|it| (it.name, tables::Value::from_yaml(it.value, typing)));
    Capability::of_logic(&ProblemType::new(given, tables)).to_string()
}

/// What multiplies the kernels, the widest first: `8 MatrixInstruction`.
fn forks(group: &Group<'_>, wants_all: bool) -> Vec<String> {
    let entries = group
        .choices
        .iter()
        .map(|entries| ("entries of Groups", entries.len() as u64));
    let mut forks = Vec::from_iter(group.forks().into_iter().chain(entries));
    forks.sort_by_key(|&(_, count)| Reverse(count));
    let mut words = Vec::from_iter(forks.iter().map(|(name, count)| format!("{count} {name}")));
    if !wants_all && words.len() > FORKS_NAMED + 1 {
        let more = words.split_off(FORKS_NAMED).len();
        words.push(format!("and {more} more"));
    }
    words
}
