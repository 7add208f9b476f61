//! Readers of the small values whose type differs between releases.

use crate::formats::msgpack::{Error, Kind, Reader};

pub(super) fn text(reader: &mut Reader<'_>) -> Result<String, Error> {
    reader.string().map(String::from)
}

/// Reads a small number. Older releases wrote some of these as booleans.
pub(super) fn level(reader: &mut Reader<'_>) -> Result<u8, Error> {
    match reader.peek()? {
        Kind::Boolean => reader.boolean().map(u8::from),
        _ => reader.integer(),
    }
}

/// Reads whether a feature is on. Later releases turn some switches into a number or a word.
pub(super) fn switch(reader: &mut Reader<'_>) -> Result<bool, Error> {
    match reader.peek()? {
        Kind::Boolean => reader.boolean(),
        Kind::String => Ok(!reader.key()?.is_empty()),
        _ => Ok(reader.integer::<i64>()? != 0),
    }
}

/// Reads a number of either kind, or passes over any other value.
pub(super) fn real(reader: &mut Reader<'_>) -> Result<Option<f64>, Error> {
    Ok(rmp_serde::from_slice(reader.raw()?).ok())
}
