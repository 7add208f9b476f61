//! The command as its users see it. One binary keeps the link time down.
#![allow(clippy::unwrap_used)]

mod advice;
mod arch;
mod assertions;
mod bad_input;
mod baseline;
mod built;
mod change;
mod changes;
mod cli;
mod code;
mod combine;
mod config;
mod config_file;
mod custom_kernel;
mod diff;
#[cfg(target_os = "linux")]
mod emulate;
mod encodings;
mod fix;
#[cfg(target_os = "linux")]
mod gpu;
mod growth;
mod header;
mod hooks;
mod host_library;
mod human;
mod init;
mod input_layers;
mod inspect;
mod install;
mod known_bugs;
mod logic;
mod losses;
mod merge;
mod monorepo;
mod ninja;
mod packages;
mod reference;
mod released;
mod reports;
mod run;
mod support;
mod tables;
mod which;
