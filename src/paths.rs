//! The form that every path has inside the program: absolute, with no `.` or `..`.

use std::ffi::OsStr;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

use crate::failure::Failure;

pub(crate) fn current_folder() -> Result<PathBuf, Failure> {
    (std::env::current_dir().map(in_stored_case))
        .map_err(|error| Failure::new(format!("cannot tell the current folder: {error}")))
}

/// A path as the user typed it.
pub(crate) fn from_here(typed: &Path) -> Result<PathBuf, Failure> {
    Ok(in_stored_case(absolute(&current_folder()?, typed)))
}

/// Joins `path` to `base` and removes `.` and `..`. Links stay, unless a `..` climbs out of one.
pub(crate) fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                if joined.is_symlink() {
                    joined = dunce::canonicalize(&joined).unwrap_or(joined);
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

/// `path` with its names in the case that the disk has them in. Windows opens a file under any case,
/// but git, patterns and baselines know only one.
pub(crate) fn in_stored_case(path: PathBuf) -> PathBuf {
    match cfg!(windows).then(|| dunce::canonicalize(&path)) {
        Some(Ok(real)) => with_case_of(&real, &path),
        _ => path,
    }
}

/// `typed`, with as many of its last names from `real` as differ only in case. Those before them
/// may be a link or a mapped drive, and stay.
fn with_case_of(real: &Path, typed: &Path) -> PathBuf {
    let lower = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let pairs = real.iter().rev().zip(typed.iter().rev());
    let alike = pairs.take_while(|(a, b)| lower(a) == lower(b)).count();
    let start = typed.iter().take(typed.iter().count() - alike);
    let end = real.iter().skip(real.iter().count() - alike);
    start.chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_takes_the_stored_case_of_its_names_after_the_last_link() {
        let real = Path::new("/disk/Repo/Logic/a.yaml");
        for (typed, expected) in [
            ("/DISK/repo/LOGIC/A.yaml", "/disk/Repo/Logic/a.yaml"),
            ("/Link/logic/a.YAML", "/Link/Logic/a.yaml"),
            ("/disk/repo/other.yaml", "/disk/repo/other.yaml"),
        ] {
            assert_eq!(with_case_of(real, Path::new(typed)), Path::new(expected));
        }
    }
}
