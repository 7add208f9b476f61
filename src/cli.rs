//! Arguments and exit status.

mod help;
mod threads;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::options::{Common, LintOptions};
use crate::commands::shard::CommandLine;
use crate::commands::{self, Status};
use crate::failure::Failure;
use crate::report::printable::printable;

/// Lint and validate Tensile and TensileLite GEMM libraries, as sources or as built.
#[derive(Debug, Parser)]
#[command(
    name = "tl-lint",
    version,
    after_help = "Exit status: 0 no errors, 1 errors found, 2 could not do the job."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) lint: LintOptions,
    #[command(flatten)]
    pub(crate) common: Common,
}

impl Arguments {
    /// Tells the common options what the others imply for them.
    pub(crate) fn settle(&mut self) {
        let is_run = matches!(self.command, Some(Command::Run(_)));
        self.common.implies_code = is_run || self.lint.assembler.is_some();
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Execute a built library's kernels, and compare their results with a reference
    Run(commands::run::Options),
    /// Run a HIP program, such as hipblaslt-test, with the interpreter as its GPU
    Emulate(commands::emulate::Options),
    /// Make one report from the JSON reports of all shards of a run
    Combine(commands::combine::Options),
    /// Write a checkout's parameter tables as a JSON Schema for configs
    Schema(commands::schema::Options),
    /// Show the GPUs, and hold their reference GEMM to the CPU's
    Selftest(commands::selftest::Options),
    #[command(name = crate::exec::gpu::WORKER_COMMAND, hide = true)]
    GpuWorker,
    /// List the files of a built library that --gpu-targets need
    Files(commands::files::FilesOptions),
    /// Show the solution that a problem gets, or why it gets none
    Which(commands::which::Options),
    /// Show what a library or a tree of logic serves, or what a config or another file holds
    Inspect(commands::inspect::InspectOptions),
    /// Show what changed between two revisions, logic files, trees or built libraries
    Diff(commands::diff::DiffOptions),
    /// Merge two versions of a logic file, as git's merge driver: `tl-lint merge %O %A %B %P`
    Merge(commands::merge::Options),
    /// Set a repository up: write its config and baseline, and show the lines for its hook and CI
    Init,
    /// Write a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// List the rules, each cut to the terminal's width unless the format is concise
    Rules,
    /// Show what a rule checks and how to mend its findings, or what a parameter may be
    Explain {
        /// A rule id, a family such as `logic/`, or a parameter such as DepthU
        #[arg(value_name = "NAME")]
        rule: String,
    },
}

pub(crate) fn main() -> ExitCode {
    let arguments = parse();
    // A panic inside a check becomes a finding, so the default message would only be noise.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let result = std::panic::catch_unwind(|| dispatch(&arguments)).unwrap_or_else(|_| {
        Err(Failure::new(
            "internal error; please run again with RUST_BACKTRACE=1 and report the bug",
        ))
    });
    match result {
        Ok(Status::Passed) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        #[cfg(target_os = "linux")]
        Ok(Status::Program(status)) => ExitCode::from(status),
        Err(failure) => {
            let lines: Vec<_> = failure
                .to_string()
                .lines()
                .map(|line| printable(line).into_owned())
                .collect();
            // With standard error gone too, the status is all that is left to say it.
            let _ = writeln!(std::io::stderr(), "tl-lint: {}", lines.join("\n  "));
            ExitCode::from(2)
        }
    }
}

fn parse() -> Arguments {
    let matches = help::tailored(Arguments::command()).get_matches();
    let mut arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    arguments.common.line = CommandLine::of(&Arguments::command(), &matches);
    arguments.settle();
    arguments
}

fn dispatch(
    Arguments {
        command,
        lint,
        common,
    }: &Arguments,
) -> Result<Status, Failure> {
    common.check_format()?;
    common.check_outputs(matches!(command, Some(Command::Files(_))))?;
    threads::start(common.jobs)?;
    match command {
        None => commands::lint::run(lint, common),
        Some(Command::Run(options)) => commands::run::run(options, common),
        Some(Command::Emulate(options)) => commands::emulate::run(options, common),
        Some(Command::Combine(options)) => commands::combine::run(options, common),
        Some(Command::Schema(options)) => commands::schema::run(options, common),
        Some(Command::Selftest(options)) => commands::selftest::run(options, common),
        Some(Command::GpuWorker) => commands::gpu_worker::run(),
        Some(Command::Files(options)) => commands::files::run(options, common),
        Some(Command::Which(options)) => commands::which::run(options, common),
        Some(Command::Inspect(options)) => commands::inspect::run(options, common),
        Some(Command::Diff(options)) => commands::diff::run(options, common),
        Some(Command::Merge(options)) => commands::merge::run(options, common),
        Some(Command::Completions { shell }) => {
            commands::completions::run(*shell, Arguments::command(), common)
        }
        Some(Command::Init) => commands::init::run(common),
        Some(Command::Rules) => commands::rules::run(common),
        Some(Command::Explain { rule }) => commands::explain::run(rule, common),
    }
}
