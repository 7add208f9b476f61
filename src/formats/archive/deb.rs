//! A Debian package, which is an `ar` archive of tar files.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use super::{BUFFER_BYTES, damaged};

const MAGIC: [u8; 8] = *b"!<arch>\n";
const MEMBER_HEADER_BYTES: usize = 60;
/// Where a member's header has its size, in decimal.
const SIZE_FIELD: Range<usize> = 48..58;

/// The `data.tar` member, which holds what gets installed.
pub(super) fn payload<R: Read>(mut file: BufReader<R>) -> io::Result<impl BufRead> {
    let mut magic = [0; MAGIC.len()];
    if file.read_exact(&mut magic).is_err() || magic != MAGIC {
        return Err(damaged("it does not begin like a Debian package"));
    }
    loop {
        let mut header = [0; MEMBER_HEADER_BYTES];
        file.read_exact(&mut header)
            .map_err(|_| damaged("it ends before its `data.tar` member"))?;
        let size: u64 = (str::from_utf8(&header[SIZE_FIELD]).ok())
            .and_then(|digits| digits.trim().parse().ok())
            .ok_or_else(|| damaged("a member's header has no size"))?;
        if header.starts_with(b"data.tar") {
            return Ok(BufReader::with_capacity(BUFFER_BYTES, file.take(size)));
        }
        let padded = size.next_multiple_of(2);
        io::copy(&mut file.by_ref().take(padded), &mut io::sink())?;
    }
}
