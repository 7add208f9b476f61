//! `tl-lint init`: write a repository's config and baseline, and say how to turn the gates on.

use std::fs;
use std::path::Path;

use super::options::{Common, LintOptions};
use super::{Status, lint};
use crate::failure::Failure;
use crate::finding::{Outcome, list, plural};
use crate::input::git::work_trees::WorkTrees;
use crate::input::rewrite;
use crate::paths::{absolute, current_folder, relative};
use crate::report::printable::printable;
use crate::rules;
use crate::settings::baseline::Baseline;
use crate::settings::{CONFIG_NAME, ConfigFile};

const BASELINE_NAME: &str = ".tl-lint-baseline.yaml";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn run(common: &Common) -> Result<Status, Failure> {
    let here = current_folder()?;
    let top = WorkTrees::default().top_of(&here);
    let mut setup = Setup {
        top: top.unwrap_or(&here),
        here: &here,
        said: Vec::new(),
    };
    if top.is_none() {
        setup.say("This folder is in no git repository; the hook and the merge driver need one.");
    }
    // The baseline is made under the config, as later runs will be.
    let is_new = setup.write_config(common)?;
    let outcome = setup.write_baseline().inspect_err(|_| {
        if is_new {
            let _ = fs::remove_file(setup.top.join(CONFIG_NAME));
        }
    })?;
    let gaps = outcome.not_checked.iter().filter(|entry| !entry.accepted);
    let mut gaps = Vec::from_iter(gaps.map(|entry| entry.id));
    gaps.dedup();
    if !gaps.is_empty() {
        setup.say(format!(
            "Not checked: {}. `tl-lint` says why; once that is mended, add --require-complete in CI.",
            list(&gaps, 5)
        ));
    }
    // Not `common`, whose `--output` would overwrite a file.
    Common::default().emit(|out| {
        for line in &setup.said {
            writeln!(out, "{}", printable(line))?;
        }
        write!(
            out,
            include_str!("init/next_steps.txt"),
            version = VERSION,
            gate = if gaps.is_empty() {
                " --require-complete"
            } else {
                ""
            },
            repository = env!("CARGO_PKG_REPOSITORY"),
        )
    })?;
    Ok(Status::Passed)
}

struct Setup<'a> {
    /// The top of the repository.
    top: &'a Path,
    here: &'a Path,
    /// What was done, for the user.
    said: Vec<String>,
}

impl Setup<'_> {
    fn say(&mut self, line: impl Into<String>) {
        self.said.push(line.into());
    }

    /// Returns whether the config is new.
    fn write_config(&mut self, common: &Common) -> Result<bool, Failure> {
        let path = self.top.join(CONFIG_NAME);
        let shown = relative(self.here, &path);
        let keys = common.as_config_keys(self.top)?;
        if is_taken(&path) {
            if let Some((key, _)) = keys.first() {
                return Err(Failure::new(format!(
                    "{shown} exists, and init overwrites nothing; set `{key}` there, and leave out --{key}"
                )));
            }
            self.say(format!("Kept {shown}."));
            return Ok(false);
        }
        let mut text = format!(
            "# The settings of tl-lint, which checks Tensile logic, configs and kernels.\n\
             version: 1\n\
             # The findings that are accepted. `tl-lint --no-baseline` shows them.\n\
             baseline: {BASELINE_NAME}\n"
        );
        text.extend(keys.iter().map(|(key, value)| format!("{key}: {value}\n")));
        create(&path, &shown, text.as_bytes())?;
        self.say(format!("Wrote {shown}."));
        Ok(true)
    }

    /// Checks the repository, and records its findings unless there is a baseline.
    fn write_baseline(&mut self) -> Result<Outcome, Failure> {
        let config = ConfigFile::read(&self.top.join(CONFIG_NAME), &rules::all())?;
        let named = config.baseline.as_deref();
        let path = absolute(self.top, named.unwrap_or(BASELINE_NAME.as_ref()));
        let shown = relative(self.here, &path);
        if !path.starts_with(self.top) && !is_taken(&path) {
            return Err(Failure::new(format!(
                "{CONFIG_NAME} names the baseline {shown}, outside the repository; write it with --write-baseline"
            )));
        }
        let recorded = lint::record(&LintOptions {
            paths: vec![Path::new(".").join(relative(self.here, self.top))],
            write_baseline: Some(path.clone()),
            ..LintOptions::default()
        })?;
        if is_taken(&path) {
            Baseline::read(&path)?;
            self.say(format!("Kept {shown}."));
        } else {
            create(&path, &shown, &recorded.baseline.to_text())?;
            let entries = plural(recorded.baseline.entries.len(), "entry");
            self.say(format!(
                "Wrote {shown}, with {entries} for today's findings; `tl-lint --no-baseline` shows them."
            ));
        }
        // A folder with a config of its own takes nothing from the one above it.
        for config in recorded.configs {
            if ConfigFile::read(&config, &rules::all())?.baseline.is_some() {
                continue;
            }
            let name = relative(config.parent().unwrap_or(&config), &path);
            let config = relative(self.here, &config);
            self.say(format!(
                "For it to apply, add `baseline: {name}` to {config}."
            ));
        }
        Ok(recorded.outcome)
    }
}

/// Whether anything has this name, even a link that leads nowhere.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn create(path: &Path, shown: &str, text: &[u8]) -> Result<(), Failure> {
    rewrite::replace(path, text)
        .map_err(|error| Failure::new(format!("cannot write {shown}: {error}")))
}
