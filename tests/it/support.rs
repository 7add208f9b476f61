//! A temporary tree to run `tl-lint` in, and assertions on what it said.

pub(crate) mod archive;
pub(crate) mod checkout;
pub(crate) mod config;
pub(crate) mod damage;
pub(crate) mod device;
pub(crate) mod git;
pub(crate) mod host_library;
pub(crate) mod library;
pub(crate) mod logic;
mod ran;
pub(crate) mod rpm;
pub(crate) mod snapshot;
pub(crate) mod tuning;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use ran::Ran;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tl-lint");

/// `text` as Windows programs save it: little-endian UTF-16 behind a byte order mark.
pub(crate) fn as_utf16(text: &str) -> Vec<u8> {
    let units = std::iter::once(0xfeff).chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

pub(crate) struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
        }
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        assert!(
            path.starts_with(self.folder.path()),
            "{relative} is outside the project"
        );
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Copies the files of a folder of `corpus-fixtures` into `folder`.
    pub(crate) fn copy_fixture(&self, relative: &str, folder: &str) {
        for entry in fs::read_dir(fixture(relative)).unwrap() {
            let entry = entry.unwrap();
            let name = format!("{folder}/{}", entry.file_name().to_str().unwrap());
            self.write(&name, fs::read(entry.path()).unwrap());
        }
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The command, set to run in this project.
    pub(crate) fn command(&self) -> Command {
        self.isolated(Command::new(PROGRAM))
    }

    /// The command, under what `ulimit` makes of `limit`. Past `-f`, a write fails as on a full disk.
    #[cfg(target_os = "linux")]
    pub(crate) fn limited_command(&self, limit: &str) -> Command {
        let mut shell = self.isolated(Command::new("sh"));
        let script = format!(r#"trap '' XFSZ && ulimit {limit} && exec "$0" "$@""#);
        shell.args(["-c", &script, PROGRAM]);
        shell
    }

    /// As [`Self::lint`], with 1 GiB of address space where that can be set.
    pub(crate) fn lint_capped(&self, arguments: &[&str]) -> Ran {
        #[cfg(target_os = "linux")]
        let mut command = self.limited_command("-v 1048576");
        #[cfg(not(target_os = "linux"))]
        let mut command = self.command();
        Ran::with_reports(command.args(arguments))
    }

    fn isolated(&self, mut command: Command) -> Command {
        // No test may depend on the GPUs of the machine that it runs on.
        command.env("TL_LINT_HIP_LIBRARY", "no-such-libamdhip64.so");
        command.env("TL_LINT_CUDA_LIBRARY", "no-such-libcuda.so");
        git::isolate(&mut command).current_dir(self.folder.path());
        command
    }

    /// Runs with exactly these arguments.
    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command().args(arguments))
    }

    /// Runs with `--format json`, which the assertions on findings need.
    pub(crate) fn lint(&self, arguments: &[&str]) -> Ran {
        Ran::with_reports(self.command().args(arguments))
    }
}

/// A path in `corpus-fixtures/`.
pub(crate) fn fixture(relative: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("corpus-fixtures")
        .join(relative)
        .to_str()
        .unwrap()
        .to_owned()
}
