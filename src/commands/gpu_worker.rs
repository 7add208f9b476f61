//! The hidden command that tl-lint starts for itself to hold a GPU's driver.

use std::io::{self, BufWriter};

use super::Status;
use crate::exec::gpu;
use crate::failure::Failure;

pub(crate) fn run() -> Result<Status, Failure> {
    gpu::serve(io::stdin(), BufWriter::new(io::stdout().lock()))
        .map_err(|error| Failure::new(format!("the GPU worker lost its parent: {error}")))?;
    Ok(Status::Passed)
}
