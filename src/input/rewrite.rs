//! Replaces a file in one step, so that an interrupted run or a full disk loses nothing.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Gives the file at `path` new content, or creates it. Its permissions and any symbolic link to it
/// are kept.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if old.is_file() => old,
        Err(_) if !path.is_symlink() => return create(path, bytes),
        // There is nothing to lose, and renaming would put a file in the place of a device.
        _ => return fs::write(path, bytes),
    };
    let path = fs::canonicalize(path)?;
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::NamedTempFile::with_prefix_in(".tl-lint-", folder)?;
    new.as_file_mut().write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, as in a container; for others it is theirs already.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_data()?;
    new.persist(&path)?;
    Ok(())
}

/// A temporary file with this content, which goes when the path is dropped.
pub(crate) fn draft(bytes: &[u8]) -> io::Result<tempfile::TempPath> {
    let mut file = tempfile::NamedTempFile::with_prefix("tl-lint-")?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

/// Writes a new file. On failure it is removed, since a part could pass for the whole.
fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = fs::File::create_new(path)?.write_all(bytes);
    written.inspect_err(|_| drop(fs::remove_file(path)))
}
