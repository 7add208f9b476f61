//! Why a launch did not run to its end.

use std::fmt;

/// A launch that stopped early.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stop {
    pub(crate) cause: Cause,
    /// `None` if no instruction is to blame.
    pub(crate) place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Cause {
    /// The interpreter's shortcoming. Every other cause is the kernel's.
    #[error("{0} is not implemented")]
    Unsupported(String),
    #[error("{verb} {bytes} bytes at {address:#x}, {whereabouts}")]
    StrayAccess {
        verb: &'static str,
        bytes: usize,
        address: u64,
        whereabouts: String,
    },
    #[error("uses {register} before a wait has covered the {load} into it")]
    MissingWait {
        register: String,
        load: &'static str,
    },
    #[error("a wave is still running after {0} instructions")]
    Runaway(u64),
    #[error("execution leaves the kernel's code")]
    LeftKernel,
    #[error("uses {register}, but the kernel descriptor allocates {allocated} such registers")]
    Unallocated { register: String, allocated: u32 },
    #[error("{0}")]
    CannotLaunch(String),
}

/// An instruction, and the wave that was running it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) mnemonic: Option<&'static str>,
    /// Bytes from the kernel's entry.
    pub(crate) offset: u32,
    pub(crate) workgroup: [u32; 3],
    pub(crate) wave: usize,
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self { cause, place: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(mnemonic) = self.mnemonic {
            write!(f, "{mnemonic} at ")?;
        }
        let ([x, y, z], offset, wave) = (self.workgroup, self.offset, self.wave);
        write!(
            f,
            "kernel offset {offset:#x}, wave {wave} of workgroup ({x}, {y}, {z})"
        )
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{}: {place}", self.cause),
            None => self.cause.fmt(f),
        }
    }
}
