//! MessagePack: small documents through serde, and large ones through a cursor.

mod error;
mod marker;
mod reader;

pub(crate) use self::error::Error;
pub(crate) use self::marker::Kind;
pub(crate) use self::reader::Reader;
use super::binary::BinaryError;

/// The deepest nesting that is followed.
const MAX_DEPTH: usize = 128;

/// The most bytes that [`deserialize`] takes.
const MAX_SMALL_DOCUMENT: usize = 32 << 20;

/// Reads a small document into a struct.
pub(crate) fn deserialize<'a, T: serde::Deserialize<'a>>(
    bytes: &'a [u8],
) -> Result<T, BinaryError> {
    // This finds a false length before anything is allocated for it.
    if Reader::new(bytes).raw()?.len() > MAX_SMALL_DOCUMENT {
        return Err(BinaryError::OverLimit(format!(
            "a table in it is past the limit of {} MiB",
            MAX_SMALL_DOCUMENT >> 20
        )));
    }
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut deserializer).map_err(|error| {
        BinaryError::Malformed(format!("its MessagePack has the wrong shape ({error})"))
    })
}
