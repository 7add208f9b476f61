//! One file for each command, and the options, output and progress bar that they share.

pub(crate) mod combine;
pub(crate) mod completions;
pub(crate) mod diff;
pub(crate) mod emulate;
pub(crate) mod explain;
pub(crate) mod files;
pub(crate) mod gpu_worker;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod lint;
pub(crate) mod merge;
pub(crate) mod options;
mod output;
mod overwrite;
mod progress;
pub(crate) mod rules;
pub(crate) mod run;
pub(crate) mod schema;
pub(crate) mod selftest;
pub(crate) mod shard;
pub(crate) mod which;

/// How a command that did its job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Passed,
    Failed,
    /// An emulated program ended with this status, which is not 0.
    #[cfg(target_os = "linux")]
    Program(u8),
}

impl Status {
    pub(crate) fn failed_if(has_failed: bool) -> Self {
        if has_failed {
            Self::Failed
        } else {
            Self::Passed
        }
    }
}
