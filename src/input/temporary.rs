//! Temporary files and folders. Each is removed when it is dropped, and on Unix also when a signal
//! ends the process.

#[cfg(unix)]
mod signals;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Those that exist now. Whoever makes, moves or removes one holds the lock, so that the process
/// cannot end on one thread while another is halfway through.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
pub(crate) struct Temporary(PathBuf);

impl Temporary {
    /// A folder that only this user may enter.
    pub(crate) fn folder() -> io::Result<Self> {
        let parent = system_folder()?;
        let make = || Ok(((), named("tl-lint-", 0o700).tempdir_in(parent)?.keep()));
        Ok(Self::track(make)?.1)
    }

    /// A file that only this user may read.
    pub(crate) fn file() -> io::Result<(File, Self)> {
        let parent = system_folder()?;
        Self::track(|| Ok(named("tl-lint-", 0o600).tempfile_in(parent)?.keep()?))
    }

    /// A hidden file in `folder`, with the permissions that any new file gets.
    pub(super) fn file_in(folder: &Path) -> io::Result<(File, Self)> {
        Self::track(|| Ok(named(".tl-lint-", 0o666).tempfile_in(folder)?.keep()?))
    }

    /// An empty file of exactly this name. Fails if there is one already.
    pub(super) fn marker(path: &Path) -> io::Result<Self> {
        Ok(Self::track(|| Ok((File::create_new(path)?, path.to_owned())))?.1)
    }

    fn track<T>(make: impl FnOnce() -> io::Result<(T, PathBuf)>) -> io::Result<(T, Self)> {
        #[cfg(unix)]
        signals::watch(remove_all)?;
        let mut live = live();
        let (made, path) = make()?;
        live.push(path.clone());
        Ok((made, Self(path)))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Gives it its final name, in place of whatever has that.
    pub(super) fn keep_as(self, path: &Path) -> io::Result<()> {
        let mut live = live();
        fs::rename(&self.0, path)?;
        live.retain(|other| *other != self.0);
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut live = live();
        if let Some(position) = live.iter().rposition(|other| *other == self.0) {
            remove(&live.swap_remove(position));
        }
    }
}

fn system_folder() -> io::Result<PathBuf> {
    let here = std::env::current_dir()?;
    Ok(crate::paths::absolute(&here, &std::env::temp_dir()))
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn named(prefix: &'static str, mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder
}

/// There is nobody left to tell of a failure.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// For the end of the process. The lock is never given back, so no other thread makes a new one.
#[cfg(unix)]
fn remove_all() {
    let live = live();
    for path in live.iter() {
        // Under another name, a thread that unpacks can add nothing more to a folder.
        let moved = path.with_extension("removed");
        let is_moved = path.is_dir() && fs::rename(path, &moved).is_ok();
        remove(if is_moved { &moved } else { path });
    }
    std::mem::forget(live);
}
