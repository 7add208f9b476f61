//! Executes the chosen solutions of a library, and turns their verdicts into occurrences.

mod batch;
mod code;
mod deal;
mod driver;
mod entry;
mod execute;
mod flaws;
mod tally;
mod unlisted;
mod verdicts;

use self::batch::Batch;
pub(crate) use self::batch::Choice;
pub(crate) use self::code::LoadedHelpers;
pub(crate) use self::driver::runner_for;
pub(crate) use self::tally::{shortfall, tally};
#[cfg(target_os = "linux")]
pub(super) use self::verdicts::judgement;
use super::Context;
use super::progress::Silent;
use crate::exec::hardware::Hardware;
use crate::exec::problem::Size;
use crate::finding::{Holding, Report, Run};
use crate::model::layout::file_name;
use crate::model::library::{Library, LibraryFile, Resolution};
use crate::model::product::Product;
use crate::settings::Shard;

/// How many solutions for each thread a batch needs to keep all threads busy by itself.
const SOLUTIONS_PER_THREAD: usize = 8;

pub(crate) struct Request {
    pub(crate) choice: Choice,
    pub(crate) size: Option<Size>,
    pub(crate) seed: u64,
    pub(crate) hardware: Hardware,
    pub(crate) shard: Option<Shard>,
    /// The library as the user named it, for the command that repeats a finding.
    pub(crate) library: String,
    pub(crate) helpers: LoadedHelpers,
}

/// Executes the chosen solutions, and returns what the library has for each GPU, and the runs.
pub(crate) fn check(
    context: &Context<'_>,
    library: &Library,
    resolutions: &[Resolution<'_>],
    request: &Request,
    report: &mut Report,
) -> (Vec<Holding>, Vec<Run>) {
    driver::check(context, resolutions, request, report);
    let origin = Origin {
        library,
        shown: context.workspace.roots.show(&library.root.path),
        product: library.product(),
    };
    let (mut holdings, mut batches) = (Vec::new(), Vec::new());
    let mut unlisted = Report::default();
    // A GPU has two resolutions if each `xnack` setting has a folder.
    for of_gpu in resolutions.chunk_by(|a, b| a.gpu.processor == b.gpu.processor) {
        let mut holding = origin.holding(context, &of_gpu[0].gpu.processor);
        for resolution in of_gpu {
            holding.is_complete &= unlisted::check(resolution, &mut unlisted);
            holding.solutions += resolution.solution_count() as u64;
            for batch in batch::choose(resolution, request, &mut unlisted) {
                holding.chosen += batch.entries.len() as u64;
                batches.push(batch);
            }
            unlisted::check_ext_ops(resolution, &mut unlisted);
            if let Some((_, ext_ops)) = resolution.ext_ops() {
                holding.ext_ops += ext_ops.listed(&resolution.key).count() as u64;
            }
            batches.extend(batch::choose_ext_ops(resolution, request));
        }
        holdings.push(holding);
    }
    if request.shard.is_none_or(Shard::is_first) {
        report.merge(unlisted);
    }
    if let Some(shard) = request.shard {
        deal::keep_share(&mut batches, shard);
    }
    let runs = run_all(context, &batches, &origin, request, report);
    driver::note_places(resolutions, request, &runs, report);
    (holdings, runs)
}

/// The library that is being run.
struct Origin<'l> {
    library: &'l Library,
    shown: String,
    product: Option<Product>,
}

impl Origin<'_> {
    /// A holding to which the GPU's catalogs have yet to be added.
    fn holding(&self, context: &Context<'_>, processor: &str) -> Holding {
        let own_targets = self.library.own_processors().into_iter();
        Holding {
            library: self.shown.clone(),
            product: self.product,
            target: processor.to_owned(),
            solutions: 0,
            is_complete: true,
            chosen: 0,
            ext_ops: 0,
            is_requested: context.settings.targets.requested(self.product).is_some(),
            own_targets: own_targets.map(String::from).collect(),
        }
    }

    /// A file's path within the library.
    fn name(&self, file: &LibraryFile) -> String {
        match file
            .path
            .parent()
            .filter(|&it| it != self.library.root.path)
        {
            Some(subfolder) => format!("{}/{}", file_name(subfolder), file.name),
            None => file.name.clone(),
        }
    }
}

fn run_all(
    context: &Context<'_>,
    batches: &[Batch<'_>],
    origin: &Origin<'_>,
    request: &Request,
    report: &mut Report,
) -> Vec<Run> {
    let progress = context.progress;
    progress.begin("Running", batches.iter().map(Batch::cost).sum());
    let quiet = Context {
        progress: &Silent,
        ..*context
    };
    // Small batches are mostly unpacking, and run side by side. Large ones take turns, with every
    // thread on their solutions, so that memory holds one large code object at a time.
    let enough = SOLUTIONS_PER_THREAD * rayon::current_num_threads();
    let (large, small): (Vec<_>, Vec<_>) = batches
        .iter()
        .partition(|batch| batch.entries.len() >= enough);
    let mut runs = Vec::new();
    for jobs in large.chunks(1).chain([&small[..]]) {
        let done = quiet.each("", jobs, report, |batch, report| {
            let is_alone = jobs.len() == 1;
            let attempts = execute::try_batch(context, batch, request, is_alone, report);
            let tried = batch.entries.iter().zip(&attempts);
            Vec::from_iter(tried.map(|(&entry, attempts)| {
                verdicts::record(batch, entry, attempts, origin, request, report)
            }))
        });
        runs.extend(done.into_iter().flatten().flatten());
    }
    runs
}
