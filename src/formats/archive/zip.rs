//! The entries of a zip file.

use std::io::{self, Read, Seek};

use super::limits::{Budget, Content};
use super::{Entry, Error, Kind, Visitor, damaged};

/// Linux's `PATH_MAX`.
const MAX_LINK_BYTES: u64 = 4096;

pub(super) fn read(
    mut file: impl Read + Seek,
    budget: &mut Budget,
    visit: &mut Visitor<'_>,
) -> Result<(), Error> {
    if !has_end_record(&mut file)? {
        return Err(damaged("it is cut short, or its list of entries is damaged").into());
    }
    let mut archive = zip::ZipArchive::new(file).map_err(|error| {
        damaged(format!(
            "it is cut short, or its list of entries is damaged ({error})"
        ))
    })?;
    for index in 0..archive.len() {
        // Archivers on Windows write backslashes, against the format's rule.
        let name = archive
            .name_for_index(index)
            .unwrap_or_default()
            .replace('\\', "/");
        let entry = archive
            .by_index(index)
            .map_err(|error| damaged(format!("`{name}`: {error}")))?;
        budget.charge_entry(&name, entry.size())?;
        let is_symlink = entry.is_symlink();
        let mut content = Content {
            name: &name,
            left: entry.size(),
            reader: entry,
        };
        let kind = if name.ends_with('/') {
            Kind::Folder
        } else if is_symlink {
            let mut target = Vec::new();
            content
                .by_ref()
                .take(MAX_LINK_BYTES)
                .read_to_end(&mut target)?;
            Kind::Symlink(String::from_utf8_lossy(&target).into_owned())
        } else {
            Kind::File(&mut content)
        };
        visit(Entry {
            name: name.clone(),
            kind,
        })?;
        io::copy(&mut content, &mut io::sink())?;
    }
    Ok(())
}

/// The `zip` crate would search all of the file for it, which is slow where a failed write has
/// left gigabytes of zeros. Python and `unzip` look no further than this.
fn has_end_record(mut file: impl Read + Seek) -> io::Result<bool> {
    const RECORD_AND_LONGEST_COMMENT: u64 = 22 + u16::MAX as u64;
    let size = file.seek(io::SeekFrom::End(0))?;
    file.seek(io::SeekFrom::Start(
        size.saturating_sub(RECORD_AND_LONGEST_COMMENT),
    ))?;
    let mut tail = Vec::new();
    file.take(RECORD_AND_LONGEST_COMMENT)
        .read_to_end(&mut tail)?;
    Ok(memchr::memmem::rfind(&tail, b"PK\x05\x06").is_some())
}
