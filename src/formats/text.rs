//! Text encodings, as editors save them.

/// How a text file is stored. Spans always count bytes of the decoded text: UTF-8 with no mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

impl Encoding {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => Self::Utf8WithMark,
            [0xff, 0xfe, ..] => Self::Utf16Le,
            [0xfe, 0xff, ..] => Self::Utf16Be,
            _ => Self::Utf8,
        }
    }

    pub(crate) fn is_utf16(self) -> bool {
        matches!(self, Self::Utf16Le | Self::Utf16Be)
    }

    /// The inverse of [`decode`].
    pub(crate) fn encode(self, text: &[u8]) -> Vec<u8> {
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            let text = String::from_utf8_lossy(text);
            std::iter::once(0xfeff)
                .chain(text.encode_utf16())
                .flat_map(unit)
                .collect()
        };
        match self {
            Self::Utf8 => text.to_vec(),
            Self::Utf8WithMark => [UTF8_MARK, text].concat(),
            Self::Utf16Le => utf16(u16::to_le_bytes),
            Self::Utf16Be => utf16(u16::to_be_bytes),
        }
    }
}

/// Drops a byte-order mark and turns UTF-16 into UTF-8, in place.
///
/// Nothing is validated: broken UTF-16 becomes a byte that is not UTF-8 either, so that a
/// reader reports it at the right position.
pub(crate) fn decode(bytes: &mut Vec<u8>) -> Encoding {
    let encoding = Encoding::of(bytes);
    match encoding {
        Encoding::Utf8 => {}
        Encoding::Utf8WithMark => drop(bytes.drain(..UTF8_MARK.len())),
        Encoding::Utf16Le => *bytes = from_utf16(&bytes[2..], u16::from_le_bytes),
        Encoding::Utf16Be => *bytes = from_utf16(&bytes[2..], u16::from_be_bytes),
    }
    encoding
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    const NOT_UTF8: u8 = 0xff;
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = Vec::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(character) => text.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            Err(_) => text.push(NOT_UTF8),
        }
    }
    if !odd.is_empty() {
        text.push(NOT_UTF8);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        let text = "a: caf\u{e9} \u{1f600}\r\n".as_bytes();
        for encoding in [
            Encoding::Utf8,
            Encoding::Utf8WithMark,
            Encoding::Utf16Le,
            Encoding::Utf16Be,
        ] {
            let mut bytes = encoding.encode(text);
            assert_eq!(decode(&mut bytes), encoding);
            assert_eq!(bytes, text);
        }
    }
}
