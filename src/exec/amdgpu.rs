//! An interpreter for AMD GPU machine code.
//!
//! `opcodes` names an opcode, `meaning` says which `op` a name stands for, `decode` resolves the
//! operands, and `execute` runs the result. Only the first and the third differ between GPUs.

mod decode;
mod descriptor;
mod execute;
mod image;
mod instruction;
mod isa;
mod machine;
mod meaning;
mod memory;
mod number;
mod op;
mod opcodes;
mod pending;
mod program;
mod stop;
#[cfg(test)]
mod tests;
mod wave;

use super::simd;
pub(crate) use image::{Image, Signature};
pub(crate) use isa::Isa;
pub(crate) use machine::{Dispatch, Machine};
pub(crate) use memory::Memory;
pub(crate) use program::Program;
pub(crate) use simd::Simd;
pub(crate) use stop::{Cause, Place, Stop};
