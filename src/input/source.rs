//! Reads text files.

use std::io::{self, Read};
use std::path::Path;

use super::read_buffer::ReadBuffer;
use super::workspace::Workspace;
use crate::formats::text::{self, Encoding};

const MAX_TEXT_BYTES: u64 = 2 << 30;

/// A text file, decoded but not validated: it may hold bytes that are not UTF-8.
#[derive(Debug, Default)]
pub(crate) struct Source {
    pub(crate) text: ReadBuffer,
    pub(crate) encoding: Encoding,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("its {0} bytes are past the limit of 2 GiB for a text file")]
    TooLarge(u64),
    #[error("there is not enough memory for its {0} bytes")]
    OutOfMemory(u64),
    #[error("it changed from {0} to {1} bytes while it was being read")]
    Changed(u64, u64),
}

impl Workspace {
    pub(crate) fn read_source(&self, path: &Path) -> Result<Source, ReadError> {
        let mut source = Source::default();
        self.read_source_into(path, &mut source)?;
        Ok(source)
    }

    /// As [`Self::read_source`], into a buffer that is used again.
    pub(crate) fn read_source_into(
        &self,
        path: &Path,
        source: &mut Source,
    ) -> Result<(), ReadError> {
        let (file, length) = self.open(path)?;
        source.fill(file, length)
    }

    /// As [`Self::read_source_into`], but what follows the first `wanted` bytes of the text may be
    /// missing.
    pub(crate) fn read_start_into(
        &self,
        path: &Path,
        wanted: usize,
        source: &mut Source,
    ) -> Result<(), ReadError> {
        let (file, length) = self.open(path)?;
        // Enough for UTF-16 and its mark.
        let length = length.min(2 * wanted as u64 + 4);
        source.fill(file.take(length), length)
    }
}

impl Source {
    fn fill(&mut self, file: impl Read, length: u64) -> Result<(), ReadError> {
        if length > MAX_TEXT_BYTES {
            return Err(ReadError::TooLarge(length));
        }
        // One byte more shows a file that grew.
        self.text
            .make_room(length as usize + 1)
            .ok_or(ReadError::OutOfMemory(length))?;
        let read = self.text.fill_from(file)? as u64;
        if read != length {
            return Err(ReadError::Changed(length, read));
        }
        self.encoding = Encoding::of(&self.text);
        if self.encoding != Encoding::Utf8 {
            let mut bytes = std::mem::take(&mut self.text).into();
            text::decode(&mut bytes);
            self.text = bytes.into();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_while_it_is_read_is_named_as_such() {
        let error = Source::default().fill(&b"- a\n"[..], 100).unwrap_err();
        assert_eq!(
            error.to_string(),
            "it changed from 100 to 4 bytes while it was being read"
        );
    }
}
