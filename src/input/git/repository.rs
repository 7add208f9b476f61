//! Runs git in a tree that is being linted, without running anything that the tree configures.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::failure::Failure;

/// The environment variables that are hidden from git. A hook inherits them for the repository that
/// ran it, which need not be the one being checked.
const INHERITED: [&str; 14] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_NAMESPACE",
    "GIT_CONFIG",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

const NO_FOLDER: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Where a checkout keeps its index. In a linked work tree or a submodule, `.git` is a file.
pub(super) fn git_folder(top: &Path) -> PathBuf {
    let dot_git = top.join(".git");
    let link = dot_git.is_file().then(|| fs::read_to_string(&dot_git).ok());
    link.flatten()
        .and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim())))
        .unwrap_or(dot_git)
}

#[derive(Debug)]
pub(crate) struct Repository {
    pub(crate) top: PathBuf,
    /// Settings that take precedence over every config file.
    overrides: Vec<(String, &'static str)>,
}

impl Repository {
    pub(crate) fn open(top: &Path) -> Result<Self, Failure> {
        let overrides = [
            ("core.fsmonitor", ""),
            ("core.hooksPath", NO_FOLDER),
            ("diff.autoRefreshIndex", "true"),
        ];
        let mut repository = Self {
            top: top.to_owned(),
            overrides: overrides.map(|(key, value)| (key.to_owned(), value)).into(),
        };
        // Git may refuse the repository, as it does another user's. Only this command says so.
        repository.output(["rev-parse", "--git-dir"])?;
        // To compare a file with the index, git pipes it through the filter that its attributes name.
        let keys = repository.output(["config", "--list", "--name-only", "-z"])?;
        for key in fields(&keys).filter(|key| key.starts_with(b"filter.")) {
            let key = str::from_utf8(key).map_err(|_| {
                Failure::new(format!(
                    "git is not run in {}: it has a filter whose name is not UTF-8",
                    top.display()
                ))
            })?;
            repository.overrides.push((key.to_owned(), ""));
        }
        Ok(repository)
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new("git");
        for name in INHERITED {
            command.env_remove(name);
        }
        command
            .current_dir(&self.top)
            .stdin(Stdio::null())
            .env("GIT_WORK_TREE", &self.top)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_LITERAL_PATHSPECS", "1")
            // A partial clone would fetch what it lacks, with a transport of its own choice.
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "none")
            .envs(self.index_in_use().map(|file| ("GIT_INDEX_FILE", file)))
            .arg("--no-pager");
        for (key, value) in &self.overrides {
            if key.contains('=') {
                // `-c` cannot spell such a key. Only filters have them, and those are emptied.
                command.env("TL_LINT_EMPTY", "");
                command.arg(format!("--config-env={key}=TL_LINT_EMPTY"));
            } else {
                command.args(["-c", &format!("{key}={value}")]);
            }
        }
        command
    }

    /// The index file that git named to this hook, if it is this repository's. `git commit -a` and
    /// `git commit FILE` commit such a temporary index.
    fn index_in_use(&self) -> Option<PathBuf> {
        let file = std::path::absolute(env::var_os("GIT_INDEX_FILE")?).ok()?;
        let folder = fs::canonicalize(file.parent()?).ok()?;
        let is_anothers =
            folder.join("HEAD").exists() && fs::canonicalize(git_folder(&self.top)).ok()? != folder;
        (file.is_file() && !is_anothers).then_some(file)
    }

    pub(super) fn output<S: AsRef<OsStr>>(
        &self,
        arguments: impl IntoIterator<Item = S>,
    ) -> Result<Vec<u8>, Failure> {
        let output = self.command().args(arguments).output();
        let output = output.map_err(|error| self.failure(error))?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(self.failure(String::from_utf8_lossy(&output.stderr).trim()))
        }
    }

    pub(super) fn line<const N: usize>(&self, arguments: [&str; N]) -> Option<String> {
        let output = self.output(arguments).ok()?;
        Some(String::from_utf8_lossy(&output).trim().to_owned())
    }

    pub(super) fn failure(&self, why: impl std::fmt::Display) -> Failure {
        Failure::new(format!("cannot run git in {}: {why}", self.top.display()))
    }

    /// The id of the commit that `revision` names.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, Failure> {
        let peeled = format!("{revision}^{{commit}}");
        self.line(["rev-parse", "--verify", "--end-of-options", &peeled])
            .ok_or_else(|| {
                Failure::new(format!(
                    "`{revision}` is not a commit in {}; in CI, fetch it first",
                    self.top.display()
                ))
            })
    }

    pub(crate) fn untracked(&self) -> Result<Vec<PathBuf>, Failure> {
        let listing = self.output(["ls-files", "-z", "--others", "--exclude-standard"])?;
        // A name that ends in a slash is another repository.
        let files = fields(&listing).filter(|name| !name.ends_with(b"/"));
        Ok(files.map(|name| self.path(name)).collect())
    }

    /// The absolute path of a name that git printed.
    pub(super) fn path(&self, name: &[u8]) -> PathBuf {
        self.top.iter().chain(&relative_path(name)).collect()
    }
}

/// Whether a mode, as git prints it, is that of a regular file and not of a link, a folder or a
/// submodule.
pub(super) fn is_regular_file(mode: &str) -> bool {
    mode.starts_with("100")
}

/// A relative path as git spells it, with `/` between the parts on any system.
pub(super) fn pathspec(path: &Path) -> PathBuf {
    Vec::from_iter(path).join(OsStr::new("/")).into()
}

/// The parts of output that was asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
}

#[cfg(unix)]
pub(super) fn relative_path(name: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
pub(super) fn relative_path(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}
