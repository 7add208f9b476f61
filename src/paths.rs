//! The form that every path has inside the program: absolute, with no `.` or `..`.

use std::fs;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

use crate::failure::Failure;

pub(crate) fn current_folder() -> Result<PathBuf, Failure> {
    std::env::current_dir()
        .map_err(|error| Failure::new(format!("cannot tell the current folder: {error}")))
}

/// A path as the user typed it.
pub(crate) fn from_here(typed: &Path) -> Result<PathBuf, Failure> {
    Ok(absolute(&current_folder()?, typed))
}

/// Joins `path` to `base` and removes `.` and `..`. Links stay, unless a `..` climbs out of one.
pub(crate) fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                if joined.is_symlink() {
                    joined = fs::canonicalize(&joined).unwrap_or(joined);
                }
                joined.pop();
            }
            other => joined.push(other),
        }
    }
    joined
}

/// The way from the folder `from` to `to`, with `/` between the parts on any system.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".into());
    let down = to.iter().skip(shared).map(|part| part.to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// A quick test by bytes, where `Path::starts_with` parses both. It may miss, but is never wrong.
pub(crate) fn is_plainly_under(path: &Path, folder: &Path) -> bool {
    let [path, folder] = [path, folder].map(|it| it.as_os_str().as_encoded_bytes());
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.starts_with(MAIN_SEPARATOR_STR.as_bytes()))
}
