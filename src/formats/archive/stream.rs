//! The compression around a tar file, told by its first bytes.

use std::io::{self, BufRead, Read};

use super::damaged;

const MAX_XZ_MEMORY: u64 = 768 << 20;
/// The largest window that zstd can make, as `zstd --long` does.
const MAX_ZSTD_WINDOW_LOG: u32 = if usize::BITS == 64 { 31 } else { 30 };

/// What `stream` holds, which is itself if it is not compressed.
pub(super) fn decompress<'a>(mut stream: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match stream.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            let decoder = liblzma::stream::Stream::new_stream_decoder(
                MAX_XZ_MEMORY,
                liblzma::stream::CONCATENATED,
            )?;
            Box::new(liblzma::bufread::XzDecoder::new_stream(stream, decoder))
        }
        // Parallel compressors start with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(stream)?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => {
            return Err(damaged(
                "it is compressed with bzip2, which is not supported",
            ));
        }
        _ => Box::new(stream),
    })
}
