//! The library behind the `tl-lint` command.

mod exec;
mod formats;
mod model;
