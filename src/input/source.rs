//! Reads text files.

use std::io::{self, Read};
use std::path::Path;

use super::workspace::Workspace;
use crate::formats::text::{self, Encoding};

const MAX_TEXT_BYTES: u64 = 2 << 30;

/// A text file, decoded but not validated: it may hold bytes that are not UTF-8.
#[derive(Debug, Default)]
pub(crate) struct Source {
    pub(crate) text: Vec<u8>,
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
}

impl Source {
    fn fill(&mut self, mut file: impl Read, length: u64) -> Result<(), ReadError> {
        if length > MAX_TEXT_BYTES {
            return Err(ReadError::TooLarge(length));
        }
        // One byte more shows a file that grew. What the buffer holds already need not be zeroed.
        let room = length as usize + 1;
        self.text
            .try_reserve_exact(room.saturating_sub(self.text.len()))
            .map_err(|_| ReadError::OutOfMemory(length))?;
        self.text.resize(room, 0);
        let mut read = 0;
        // `read_to_end` would start with small reads, and make several calls for each file.
        while read < room {
            match file.read(&mut self.text[read..]) {
                Ok(0) => break,
                Ok(count) => read += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        self.text.truncate(read);
        let read = read as u64;
        if read != length {
            return Err(ReadError::Changed(length, read));
        }
        self.encoding = text::decode(&mut self.text);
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
