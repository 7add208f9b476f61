//! What can go wrong on the way to a GPU, and who is to blame for it.

use serde::{Deserialize, Serialize};

/// The status with which either driver says that it is out of memory.
pub(super) const OUT_OF_MEMORY: i32 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Error {
    /// There is no library, no device, or no way to talk to one.
    #[error("{0}")]
    Unavailable(String),
    #[error("{call} failed with {name} ({status})")]
    Call {
        call: String,
        name: String,
        status: i32,
    },
    #[error("the kernel did not compile: {0}")]
    Compile(String),
    /// The driver would not load a code object, find a kernel in it, or launch that.
    #[error("{0}")]
    Refused(String),
    /// The driver reported a failure of a running kernel.
    #[error("{0}")]
    Faulted(String),
    #[error("the kernel wrote to {0}")]
    StrayWrite(String),
    #[error("the driver's process ended ({0})")]
    Died(String),
    #[error("the GPU did not finish within {0} s")]
    TimedOut(u64),
}

impl Error {
    /// Whether the code that the driver was given is to blame, rather than the machine.
    pub(crate) fn is_the_codes_fault(&self) -> bool {
        match self {
            Self::Unavailable(_) | Self::Call { .. } | Self::Compile(_) => false,
            Self::Refused(_)
            | Self::Faulted(_)
            | Self::StrayWrite(_)
            | Self::Died(_)
            | Self::TimedOut(_) => true,
        }
    }

    /// Puts the failure of a step down to `cause`, unless it is plainly the machine's.
    pub(super) fn blame(self, cause: fn(String) -> Self) -> Self {
        match self {
            Self::Unavailable(_)
            | Self::Compile(_)
            | Self::Call {
                status: OUT_OF_MEMORY,
                ..
            } => self,
            _ => cause(self.to_string()),
        }
    }
}
