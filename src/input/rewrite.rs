//! Writes a file in one step, so that an interrupted run or a full disk loses nothing.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::temporary::Temporary;

/// A lock is held while one file is written. One that lasts this long was left by a killed run.
const LONGEST_LOCK: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(10);
/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Gives the file at `path` new content, or creates it. Its permissions and any symbolic link to it
/// are kept.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some(path) = regular_target(path)? else {
        // There is nothing to lose, and renaming would put a file in the place of a device.
        return fs::write(path, bytes);
    };
    let (mut file, new) = Temporary::file_in(path.parent().unwrap_or(&path))?;
    if let Ok(old) = fs::metadata(&path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, as in a container; for others it is theirs already.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
        }
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_data()?;
    drop(file);
    new.keep_as(&path)
}

/// A temporary file with this content.
pub(crate) fn draft(bytes: &[u8]) -> io::Result<Temporary> {
    let (mut file, draft) = Temporary::file()?;
    file.write_all(bytes)?;
    Ok(draft)
}

/// Keeps other runs from locking `path` until the result is dropped. The lock is a file beside it,
/// as in git, since that also works between the nodes of a cluster. A device needs none.
pub(crate) fn lock(path: &Path) -> io::Result<Option<Temporary>> {
    let Some(mut marker) = regular_target(path)? else {
        return Ok(None);
    };
    marker.as_mut_os_string().push(".lock");
    let stamp = || fs::metadata(&marker).and_then(|it| it.modified()).ok();
    let mut holder = (None, Instant::now());
    loop {
        match Temporary::marker(&marker) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            taken => return taken.map(Some),
        }
        // Many shards may go first, so each new holder starts the wait anew.
        if stamp() != holder.0 {
            holder = (stamp(), Instant::now());
        } else if holder.1.elapsed() > LONGEST_LOCK {
            let marker = marker.display();
            let why = format!("{marker} exists; if no other run is writing, delete it");
            return Err(io::Error::other(why));
        }
        std::thread::sleep(POLL);
    }
}

/// The place that `path` leads to, which need not exist yet. `None` if that is no regular file.
fn regular_target(path: &Path) -> io::Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|about| !about.is_file()) {
        return Ok(None);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("it is a loop of symbolic links"))
}
