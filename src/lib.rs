//! The library behind the `tl-lint` command. The command line is the interface; the only public
//! item is [`main`].

#[doc(hidden)]
pub mod __internal;
mod check;
mod cli;
mod commands;
mod exec;
mod failure;
mod finding;
mod formats;
mod input;
mod model;
mod paths;
mod report;
mod rules;
mod settings;

/// Runs the `tl-lint` command with this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
