//! The command as its users see it. One binary keeps the link time down.
#![allow(clippy::unwrap_used)]

mod cli;
mod install;
mod ninja;
mod packages;
mod support;
mod symbols;
