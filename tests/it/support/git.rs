//! A project as a git repository, and the smallest configs that pass and fail.

use std::process::Command;

use super::{Project, Ran};

pub(crate) const UNKNOWN_GLOBAL: &str = "config/unknown-global-parameter";
pub(crate) const GOOD: &str = "GlobalParameters:\n  NumWarmups: 1\n";
pub(crate) const BAD: &str = "GlobalParameters:\n  NumWarmups: 1\n  Bogus: 1\n";

/// The tests may themselves run in a hook, or under a user's own git settings.
pub(crate) fn isolate(command: &mut Command) -> &mut Command {
    for (name, _) in std::env::vars_os() {
        if ["GIT_", "PRE_COMMIT"]
            .iter()
            .any(|it| name.to_string_lossy().starts_with(it))
        {
            command.env_remove(name);
        }
    }
    command
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
}

impl Project {
    pub(crate) fn git_command(&self) -> Command {
        let mut command = Command::new("git");
        isolate(&mut command).current_dir(self.path(""));
        command.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        command
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &[&str]) -> &Self {
        let ran = Ran::of(self.git_command().args(arguments));
        assert_eq!(ran.status, 0, "git {arguments:?}: {}", ran.stderr);
        self
    }

    /// Commits all that there is, to a new repository with the branch `main` if need be.
    pub(crate) fn commit(&self) -> &Self {
        if !self.path(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"])
            .git(&["commit", "-q", "--allow-empty", "-m", "step"])
    }
}

impl Ran {
    /// Each finding as "path rule".
    #[track_caller]
    pub(crate) fn places(&self) -> Vec<String> {
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let place = |it: &serde_json::Value| text(&it["path"]) + " " + &text(&it["rule"]);
        self.findings().iter().map(place).collect()
    }

    /// The files that have findings.
    #[track_caller]
    pub(crate) fn paths(&self) -> Vec<&str> {
        let mut paths = Vec::from_iter(
            self.findings()
                .iter()
                .map(|it| it["path"].as_str().unwrap()),
        );
        paths.dedup();
        paths
    }
}
