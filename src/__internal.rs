//! For this repository's benchmarks, fuzzers and test library. Not an API: it changes at will.

pub mod fuzz;
pub mod gpu;
pub mod interpreter;
