//! Refuses an output that would take the place of an input.

use std::fs;
use std::path::{Path, PathBuf};

use super::options::Common;
use crate::failure::Failure;
use crate::input::files::Files;
use crate::input::kind::classify;
use crate::model::kind::Kind;
use crate::paths::from_here;
use crate::settings::CONFIG_NAME;
use crate::settings::baseline::Baseline;

impl Common {
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        let further = self.also_write.iter().map(|(_, file)| file);
        self.output.iter().chain(further)
    }

    /// Fails, before any work is done, if a report would go to a file that the command line names
    /// otherwise, or to one of a kind that tl-lint reads. The output of `files` `may_be_manifest`.
    pub(crate) fn check_outputs(&self, may_be_manifest: bool) -> Result<(), Failure> {
        self.spare(self.line.paths.iter(), "is also given to this command")?;
        let mut earlier = Vec::new();
        for output in self.outputs() {
            if earlier.iter().any(|&it| is_same_file(it, output)) {
                return Err(refusal(output, "is named for two reports"));
            }
            earlier.push(output.as_path());
            // An empty file, such as `mktemp` makes, has nothing to lose.
            if !fs::metadata(output).is_ok_and(|about| about.is_file() && about.len() > 0) {
                continue;
            }
            let real = fs::canonicalize(output).or_else(|_| from_here(output))?;
            if real.ends_with(CONFIG_NAME) || Baseline::is_written_at(&real) {
                return Err(refusal(output, "holds settings of tl-lint"));
            }
            if is_input(&real, may_be_manifest) {
                return Err(refusal(output, "is a file of a kind that tl-lint reads"));
            }
        }
        Ok(())
    }

    /// Fails if a report would go to one of `inputs`. `why` follows the file's name.
    pub(super) fn spare<'a>(
        &self,
        inputs: impl Iterator<Item = &'a PathBuf>,
        why: &str,
    ) -> Result<(), Failure> {
        for input in inputs {
            if let Some(output) = self.outputs().find(|it| is_same_file(it, input)) {
                return Err(refusal(output, why));
            }
        }
        Ok(())
    }
}

/// Whether tl-lint checks such a file, or takes tables or a list of GPUs from it.
fn is_input(path: &Path, may_be_manifest: bool) -> bool {
    const SOURCES: [&str; 5] = ["py", "cmake", "cpp", "hpp", "h"];
    let extension = path.extension().unwrap_or_default();
    match classify(&Files::default(), path, false).unwrap_or(Kind::Other) {
        Kind::Other => {
            path.ends_with("CMakeLists.txt") || SOURCES.iter().any(|it| extension == *it)
        }
        Kind::Manifest => !may_be_manifest,
        // The JSON that tl-lint writes about these has some of their keys.
        Kind::Config | Kind::Catalog => extension != "json",
        _ => true,
    }
}

/// Whether both lead to one regular file, or to one place where there is none yet.
fn is_same_file(one: &Path, other: &Path) -> bool {
    match [one, other].map(fs::metadata) {
        [Ok(a), Ok(b)] if a.is_file() && b.is_file() => {
            same_file::is_same_file(one, other).unwrap_or(false)
        }
        [Err(_), Err(_)] => from_here(one).ok() == from_here(other).ok(),
        _ => false,
    }
}

fn refusal(output: &Path, why: &str) -> Failure {
    let output = output.display();
    Failure::new(format!(
        "{output} {why}, so the report is not written over it; name another file"
    ))
}
