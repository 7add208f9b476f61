//! The sections of a PE file.

use super::binary::{BinaryError, Region, little_endian};

const SECTION_HEADER_SIZE: u64 = 40;

/// The contents of the section `name`, of which a PE file keeps eight bytes.
pub(crate) fn section<'a>(
    file: Region<'a>,
    name: &[u8; 8],
) -> Result<Option<Region<'a>>, BinaryError> {
    const WHAT: &str = "the PE header";
    let start = little_endian(&file.read(60, 4, WHAT)?, 0, 4);
    let header = file.read(start, 24, WHAT)?;
    let (count, optional_size) = (little_endian(&header, 6, 2), little_endian(&header, 20, 2));
    let table = file.read(
        start + 24 + optional_size,
        count * SECTION_HEADER_SIZE,
        "the section table",
    )?;
    (table
        .chunks(SECTION_HEADER_SIZE as usize)
        .find(|section| section.starts_with(name)))
    .map(|section| {
        file.slice(
            little_endian(section, 20, 4),
            little_endian(section, 16, 4),
            "a section",
        )
    })
    .transpose()
}
