//! zlib and zstd streams, decompressed into budgeted buffers. No declared size is trusted.

use std::io::{self, BufReader, Read};

use super::binary::{BinaryError, Region};
use super::budget::{self, Buffer};

/// The most that one payload may hold.
pub(crate) const MAX_PAYLOAD: u64 = 8 << 30;
/// A payload above this size must also keep to [`MAX_RATIO`].
const MAX_UNQUESTIONED: u64 = 768 << 20;
/// Shipped kernels shrink about 30 times; runs of one byte shrink 1,000 times or more.
const MAX_RATIO: u64 = 400;
/// Room for a stream of unknown size at the first try, as a multiple of its own.
const LIKELY_RATIO: u64 = 64;
const MAX_FIRST_TRY: u64 = 64 << 20;
/// zstd's default cap is 128 MiB, which shipped files already reach.
const MAX_WINDOW_LOG: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Zlib,
    Zstd,
}

impl Codec {
    /// The codec whose stream begins with `head`.
    pub(crate) fn sniff(head: &[u8]) -> Option<Self> {
        match *head {
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            // Deflate with a valid header checksum and no preset dictionary.
            [method, flags, ..]
                if method & 0x8f == 0x08
                    && flags & 0x20 == 0
                    && u16::from_be_bytes([method, flags]).is_multiple_of(31) =>
            {
                Some(Self::Zlib)
            }
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }

    fn damage(self, error: io::Error) -> BinaryError {
        let name = self.name();
        BinaryError::Malformed(match error.kind() {
            io::ErrorKind::UnexpectedEof => format!("its {name} stream is cut short"),
            _ => format!("its {name} stream does not decompress ({error})"),
        })
    }

    /// Gives the first stream of `input` to `consume`, and returns how much of `input` that took.
    fn stream(
        self,
        input: Region<'_>,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<()>,
    ) -> Result<u64, BinaryError> {
        let mut reader = BufReader::with_capacity(1 << 16, input);
        match self {
            Self::Zlib => consume(&mut flate2::bufread::ZlibDecoder::new(&mut reader)),
            Self::Zstd => zstd::Decoder::with_buffer(&mut reader).and_then(|mut decoder| {
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                consume(&mut decoder.single_frame())
            }),
        }
        .map_err(|error| self.damage(error))?;
        Ok(input.len() - reader.get_ref().len() - reader.buffer().len() as u64)
    }

    /// Decompresses at most `most` bytes of the first stream of `input`.
    fn stream_into_buffer(
        self,
        input: Region<'_>,
        most: u64,
    ) -> Result<(Buffer, u64), BinaryError> {
        let mut buffer = budget::lease(most)?;
        let used = self.stream(input, |stream| {
            stream.take(most).read_to_end(&mut buffer).map(drop)
        })?;
        Ok((buffer, used))
    }
}

/// The most that `compressed` bytes may grow to.
fn allowance(compressed: u64) -> u64 {
    (compressed.saturating_mul(MAX_RATIO)).clamp(MAX_UNQUESTIONED, MAX_PAYLOAD)
}

fn over_limit(compressed: u64, grows_to: &str) -> BinaryError {
    BinaryError::OverLimit(format!(
        "{compressed} compressed bytes would grow to {grows_to} bytes, which looks like a \
         decompression bomb or a false header (the limit is {} GiB, and {MAX_RATIO} times the \
         compressed size above {} MiB)",
        MAX_PAYLOAD >> 30,
        MAX_UNQUESTIONED >> 20,
    ))
}

fn check_allowance(input: Region<'_>, declared: u64) -> Result<(), BinaryError> {
    if declared > allowance(input.len()) {
        return Err(over_limit(input.len(), &declared.to_string()));
    }
    Ok(())
}

fn check_size(actual: u64, declared: u64) -> Result<(), BinaryError> {
    let holds = match actual.cmp(&declared) {
        std::cmp::Ordering::Equal => return Ok(()),
        std::cmp::Ordering::Less => format!("only {actual}"),
        std::cmp::Ordering::Greater => "more".into(),
    };
    Err(BinaryError::Malformed(format!(
        "its header declares {declared} bytes of payload, but the stream holds {holds}"
    )))
}

/// Decompresses all of `input`, which is said to hold `declared` bytes.
pub(crate) fn decompress_whole(
    codec: Codec,
    input: Region<'_>,
    declared: u64,
) -> Result<Buffer, BinaryError> {
    if codec == Codec::Zlib {
        return decompress_leading(codec, input, declared).map(|(buffer, _)| buffer);
    }
    check_allowance(input, declared)?;
    // One call needs no window beside the output, and no copy out of it.
    let mut buffer = budget::lease(declared)?;
    let compressed = input.read_all()?;
    if let Ok(Some(framed)) = zstd::zstd_safe::get_frame_content_size(&compressed) {
        check_size(framed, declared)?;
    }
    zstd::bulk::Decompressor::new()
        .and_then(|mut decoder| decoder.decompress_to_buffer(&compressed, &mut *buffer))
        .map_err(|error| codec.damage(error))?;
    check_size(buffer.len() as u64, declared)?;
    Ok(buffer)
}

/// Decompresses the stream that `input` starts with, and also returns that stream's length.
pub(crate) fn decompress_leading(
    codec: Codec,
    input: Region<'_>,
    declared: u64,
) -> Result<(Buffer, u64), BinaryError> {
    check_allowance(input, declared)?;
    let (buffer, used) = codec.stream_into_buffer(input, declared + 1)?;
    check_size(buffer.len() as u64, declared)?;
    Ok((buffer, used))
}

/// Decompresses a stream that does not say how much it holds.
pub(crate) fn decompress_unsized(codec: Codec, input: Region<'_>) -> Result<Buffer, BinaryError> {
    let guess = input.len().saturating_mul(LIKELY_RATIO).min(MAX_FIRST_TRY);
    let (buffer, _) = codec.stream_into_buffer(input, guess)?;
    if (buffer.len() as u64) < guess {
        return Ok(buffer);
    }
    drop(buffer);
    // Measure it without keeping it, so that a bomb costs no memory.
    let most = allowance(input.len());
    let mut size = 0;
    codec.stream(input, |stream| {
        size = io::copy(&mut stream.take(most + 1), &mut io::sink())?;
        Ok(())
    })?;
    if size > most {
        return Err(over_limit(input.len(), &format!("more than {most}")));
    }
    decompress_leading(codec, input, size).map(|(buffer, _)| buffer)
}
