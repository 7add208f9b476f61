//! The command as its users see it. One binary keeps the link time down.
#![allow(clippy::unwrap_used)]

mod architectures;
mod bad_input;
mod baseline;
mod built;
mod changes;
mod cli;
mod config_file;
mod configs;
mod diff;
mod fix;
#[cfg(target_os = "linux")]
mod gpu;
#[cfg(target_os = "linux")]
mod headers;
mod install;
mod kernels;
mod known_bugs;
mod logic;
mod ninja;
mod packages;
mod reference;
mod reports;
mod run;
mod support;
mod symbols;
mod tables;
