//! What stops the cursor, and where.

use super::Kind;
use crate::formats::binary::BinaryError;

/// Small and `Copy`, so that results travel in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    Ended {
        length: usize,
    },
    Unexpected {
        offset: usize,
        due: Kind,
        found: Kind,
    },
    Invalid {
        offset: usize,
        what: &'static str,
    },
}

impl From<Error> for BinaryError {
    fn from(error: Error) -> Self {
        Self::Malformed(match error {
            Error::Ended { length } => {
                format!("its MessagePack is cut short: it ends inside a value, at byte {length}")
            }
            Error::Unexpected { offset, due, found } => {
                format!(
                    "its MessagePack has {} where {} is due, at byte {offset}",
                    found.name(),
                    due.name()
                )
            }
            Error::Invalid { offset, what } => {
                format!("its MessagePack has {what}, at byte {offset}")
            }
        })
    }
}
