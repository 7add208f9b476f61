//! `tl-lint run`: execute a library's kernels against a reference.

use std::collections::BTreeSet;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::Status;
use crate::check::run::{Choice, Request};
use crate::check::{self, Context};
use crate::commands::options::Common;
use crate::commands::progress::Bar;
use crate::exec::hardware::{Hardware, Usage};
use crate::exec::problem::Size;
use crate::failure::Failure;
use crate::finding::{Assignment, Report, Share, list};
use crate::input::inventory::Inventory;
use crate::input::library::Targeted;
use crate::input::roots::Roots;
use crate::input::scope::{ConfigScope, Scope};
use crate::input::workspace::Workspace;
use crate::model::library::Resolution;
use crate::settings::Shard;

#[derive(Debug, Args)]
pub(crate) struct Options {
    /// A library folder, or a prefix or package that holds some
    #[arg(value_name = "LIBRARY_DIR")]
    pub(crate) path: PathBuf,

    /// How many solutions to take from each .dat file
    #[arg(long, value_name = "N", default_value = "1", group = "choice")]
    sample: NonZeroUsize,

    /// Run every solution
    #[arg(long, group = "choice")]
    all: bool,

    /// Run the solutions with these indices
    #[arg(long, value_name = "INDEX", value_delimiter = ',', group = "choice")]
    solution: Vec<i64>,

    /// Run only these kernels for softmax, layer norm or amax
    #[arg(long, value_name = "KERNEL", value_delimiter = ',', group = "choice")]
    ext_op: Vec<String>,

    /// The problem size [default: sizes that suit each solution's tile]
    #[arg(long, value_name = "MxNxKxBATCH")]
    size: Option<Size>,

    /// Decides the sample and the input values
    #[arg(long, default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    least: MinCoverage,

    /// What executes the kernels
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,

    /// What computes the expected results
    #[arg(long, value_enum, default_value_t)]
    reference: Reference,

    /// How long a kernel may take on a GPU before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    kernel_timeout: NonZeroU32,
}

#[derive(Debug, Args)]
pub(super) struct MinCoverage {
    /// Exit with status 2 if a smaller share of any target's solutions was executed
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub(super) min_coverage: Option<f64>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    (number.filter(|it| (0.0..=100.0).contains(it))).ok_or("write a number from 0 to 100")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Backend {
    /// A GPU where one matches the target, and else the interpreter
    #[default]
    Auto,
    /// The built-in interpreter
    Cpu,
    /// An AMD GPU
    Hip,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Reference {
    /// A GPU, if there is one, for problems that are large enough to gain
    #[default]
    Auto,
    Cpu,
    /// An AMD or NVIDIA GPU
    Gpu,
}

impl Options {
    fn hardware(&self) -> Result<Hardware, Failure> {
        let for_kernels = match self.backend {
            Backend::Auto => Usage::WhereItSuits,
            Backend::Cpu => Usage::Never,
            Backend::Hip => Usage::Always,
        };
        let for_reference = match self.reference {
            Reference::Auto => Usage::WhereItSuits,
            Reference::Cpu => Usage::Never,
            Reference::Gpu => Usage::Always,
        };
        let limit = Duration::from_secs(self.kernel_timeout.get().into());
        Hardware::find(for_kernels, for_reference, limit).map_err(Failure::new)
    }

    fn request(&self, hardware: Hardware, shard: Option<Shard>) -> Request {
        let choice = match (&self.solution[..], &self.ext_op[..]) {
            ([], []) if self.all => Choice::Sample(usize::MAX),
            ([], []) => Choice::Sample(self.sample.get()),
            (indices, ext_ops) => Choice::Named {
                indices: indices.to_vec(),
                ext_ops: ext_ops.to_vec(),
            },
        };
        Request {
            choice,
            size: self.size,
            seed: self.seed,
            hardware,
            shard,
            library: self.path.display().to_string(),
            helpers: Default::default(),
        }
    }
}

pub(crate) fn run(options: &Options, common: &Common) -> Result<Status, Failure> {
    let settings = common.settings_for(&options.path)?;
    let workspace = Workspace::new(Roots::unpacked_whole(
        std::slice::from_ref(&options.path),
        common.overlay,
    )?);
    let mut request = options.request(options.hardware()?, common.shard);
    let inventory = Inventory::take(&workspace, true);
    let libraries = workspace.read_each(workspace.libraries(&inventory)?, &settings.targets);
    let resolve = libraries
        .iter()
        .map(|one| one.library.resolve(&one.targets));
    let mut resolutions = Vec::from_iter(resolve);
    let is_requested = |one: &Targeted| settings.targets.requested(one.library.product()).is_some();
    if options.backend == Backend::Hip {
        keep_those_with_a_gpu(
            &mut resolutions,
            &request,
            libraries.iter().any(is_requested),
        )?;
    }

    let bar = Bar::new();
    let context = Context {
        settings: &settings,
        workspace: &workspace,
        inventory: &inventory,
        // Shards are dealt solutions, not files, so each may report on any file.
        scope: &Scope {
            config_scope: ConfigScope::waiving(&settings),
            ..Scope::default()
        },
        progress: &bar,
    };
    let mut report = Report::default();
    let mut runs = Vec::new();
    let mut assignment = Assignment {
        holdings: Vec::new(),
        solutions: options.solution.clone(),
        ext_ops: options.ext_op.clone(),
        min_coverage: options.least.min_coverage,
    };
    for (one, resolutions) in libraries.iter().zip(&resolutions) {
        let Targeted {
            library, targets, ..
        } = one;
        report.notes.extend(one.note(&workspace.roots));
        if targets.is_empty() && !one.passed_over.is_empty() {
            continue;
        }
        // An index means another solution in each library. A folder in a package cannot be named.
        if libraries.len() > 1 && !workspace.roots.is_temporary(&library.root.path) {
            request.library = workspace.roots.show(&library.root.path);
        }
        context.record_judged(library, targets, resolutions, &mut report);
        let (holdings, own_runs) =
            check::run::check(&context, library, resolutions, &request, &mut report);
        assignment.holdings.extend(holdings);
        runs.extend(own_runs);
    }
    let mut outcome = check::conclude(&context, report);
    drop(bar);

    outcome.runs = Some(runs);
    let share = common.share(&workspace, &inventory, [&settings], false);
    outcome.share = share.map(|share| Share {
        assignment: Some(assignment.clone()),
        ..share
    });
    check::run::tally(&mut outcome, &assignment);
    let shortfall = check::run::shortfall(&outcome, &assignment);
    let status = common.deliver(&outcome)?;
    shortfall.map_or(Ok(status), |reason| Err(Failure::new(reason)))
}

/// Drops the targets that no GPU here can run. Fails if one was requested, or if none is left.
fn keep_those_with_a_gpu(
    resolutions: &mut [Vec<Resolution<'_>>],
    request: &Request,
    is_requested: bool,
) -> Result<(), Failure> {
    let processors = |resolutions: &[Vec<Resolution<'_>>]| -> BTreeSet<String> {
        resolutions
            .iter()
            .flatten()
            .map(|it| it.gpu.processor.clone())
            .collect()
    };
    let wanted = processors(resolutions);
    for of_library in &mut *resolutions {
        of_library.retain(|resolution| check::run::runner_for(resolution, request).is_some());
    }
    let lacking = &wanted - &processors(resolutions);
    if lacking.is_empty() || !(is_requested || lacking == wanted) {
        return Ok(());
    }
    let devices = request
        .hardware
        .runners()
        .iter()
        .map(|runner| &runner.target);
    Err(Failure::new(format!(
        "cannot use --backend hip: no GPU here runs the code for {}; this machine has {}",
        list(lacking, 12),
        list(devices, 8)
    )))
}
