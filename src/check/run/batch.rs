//! Chooses the solutions to run, and groups them by code object.

use std::path::Path;

use super::Request;
use crate::check::Context;
use crate::check::context::Job;
use crate::exec::hardware::Runner;
use crate::exec::problem::SplitMix;
use crate::exec::trial::Flaw;
use crate::finding::Report;
use crate::model::catalog::Solution;
use crate::model::library::{Contents, LibraryFile, Need, Purpose, Resolution};
use crate::rules::run::CANNOT_LAUNCH;

/// About how many bytes of a packed code object load in the time that a solution takes to run.
const BYTES_PER_SOLUTION: u64 = 50_000;

pub(crate) enum Choice {
    /// This many from each catalog.
    Sample(usize),
    Indices(Vec<i64>),
}

/// Solutions of one catalog, for one processor.
pub(super) struct Batch<'l> {
    pub(super) processor: &'l str,
    /// The GPU for that processor, if the run has one.
    pub(super) runner: Option<&'l Runner>,
    pub(super) catalog: &'l LibraryFile,
    /// The code object of the assembly kernels, if it is there.
    pub(super) code: Option<&'l LibraryFile>,
    pub(super) code_name: &'l str,
    pub(super) solutions: Vec<&'l Solution>,
}

impl Batch<'_> {
    pub(super) fn loading_cost(&self) -> u64 {
        self.code.map_or(0, |code| code.size / BYTES_PER_SOLUTION)
    }

    pub(super) fn cost(&self) -> u64 {
        self.loading_cost()
            + self
                .solutions
                .iter()
                .copied()
                .map(solution_cost)
                .sum::<u64>()
    }
}

pub(super) fn solution_cost(solution: &Solution) -> u64 {
    solution.global_split.max(1) as u64
}

impl Job for &Batch<'_> {
    fn path(&self) -> &Path {
        &self.catalog.path
    }

    fn weight(&self) -> u64 {
        self.cost()
    }
}

pub(super) fn choose<'l>(
    context: &Context<'_>,
    resolution: &'l Resolution<'l>,
    request: &'l Request,
    report: &mut Report,
) -> Vec<Batch<'l>> {
    let runner = super::runner_for(resolution, request);
    report_lost_catalogs(resolution, report);
    let mut batches = Vec::new();
    for reached in resolution
        .catalogs
        .iter()
        .filter(|reached| context.owns(&reached.file.path))
    {
        let mut solutions = reached.solutions.clone();
        match &request.choice {
            Choice::Indices(indices) => {
                solutions.retain(|solution| indices.contains(&solution.index))
            }
            Choice::Sample(count) => {
                // Source kernels cannot run, so they only fill what the others leave of the sample.
                let seed = SplitMix(request.seed).next();
                let rank = |solution: &&Solution| {
                    (
                        solution.is_source,
                        SplitMix(seed ^ solution.index as u64).next(),
                    )
                };
                solutions.sort_by_cached_key(rank);
                solutions.truncate(*count);
                solutions.sort_by_key(|solution| solution.index);
            }
        }
        if solutions.is_empty() {
            continue;
        }
        let holds_assembly = |need: &&Need<'_>| {
            need.referrer
                .is_some_and(|referrer| referrer.path == reached.file.path)
                && need.solutions.iter().any(|solution| !solution.is_source)
        };
        let need = resolution.needs.iter().find(holds_assembly);
        let mut variants = need.map_or_else(Vec::new, |need| need.found.clone());
        if let Some(own) = runner.and_then(|runner| runner.target.xnack) {
            variants.sort_by_key(|variant| variant.xnack() == Some(!own));
        }
        for other in variants.iter().skip(1) {
            let why = "only one xnack variant is run; name the other with --gpu-targets";
            report.skip("run/", &other.path, "a code object's kernels", why);
        }
        batches.push(Batch {
            processor: &resolution.gpu.processor,
            runner,
            catalog: reached.file,
            code: variants.first().copied(),
            code_name: need.map_or("", |need| &need.name),
            solutions,
        });
    }
    batches
}

/// The catalogs whose solutions cannot even be listed.
fn report_lost_catalogs(resolution: &Resolution<'_>, report: &mut Report) {
    let is_catalog = |need: &&Need<'_>| matches!(need.purpose, Purpose::Master | Purpose::Shard);
    for need in resolution.needs.iter().filter(is_catalog) {
        let (path, failure) = match (need.found.first(), need.referrer) {
            (
                Some(LibraryFile {
                    contents: Contents::Unreadable(error),
                    path,
                    name,
                    ..
                }),
                _,
            ) => (path, super::unreadable(name, error)),
            (None, Some(referrer)) => {
                let failure = super::Failure::cannot_launch(format!("`{}` is missing", need.name));
                (&referrer.path, failure)
            }
            _ => continue,
        };
        if failure.flaw == Flaw::Unsupported {
            report.skip("run/", path, "a catalog's solutions", failure.reason);
        } else {
            let message = format!("a catalog's solutions cannot run: {}", failure.reason);
            let occurrence = CANNOT_LAUNCH
                .in_file(path, message)
                .subject(&need.name)
                .cause(&need.name);
            report.add(occurrence.help("run `tl-lint` on the folder to check all its files"));
        }
    }
}
