//! The entries of a zip file.

use std::io::{self, Read, Seek};

use super::limits::{Budget, Content};
use super::{Entry, Error, Kind, Visitor, damaged};

/// Linux's `PATH_MAX`.
const MAX_LINK_BYTES: u64 = 4096;

pub(super) fn read(
    file: impl Read + Seek,
    budget: &mut Budget,
    visit: &mut Visitor<'_>,
) -> Result<(), Error> {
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
