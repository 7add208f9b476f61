//! A line that fits in three vector registers, where it is cut, hashed and compared.

use wide::u8x16;

const LANES: usize = 16;
/// The most bytes of a short line, with its line end.
const LONGEST: usize = 3 * LANES;

/// Zeros follow the line end.
#[derive(Clone, Copy, Default)]
pub(super) struct ShortLine([u8x16; 3]);

impl ShortLine {
    /// The first line of `text` and its length, if it is short and not at the very end.
    #[inline(always)]
    pub(super) fn first_of(text: &[u8]) -> Option<(Self, usize)> {
        let [a, b, c] = vectors(text.first_chunk()?);
        let ends = |part: u8x16| u64::from(part.simd_eq(u8x16::splat(b'\n')).to_bitmask());
        let length =
            (ends(a) | ends(b) << LANES | ends(c) << (2 * LANES)).trailing_zeros() as usize + 1;
        Some((Self::cut(text, length)?, length))
    }

    /// Whether `text` starts with this line, which has `length` bytes.
    #[inline(always)]
    pub(super) fn starts(&self, text: &[u8], length: usize) -> bool {
        Self::cut(text, length).is_some_and(|it| it == *self)
    }

    /// The first `length` bytes of `text`, if they are few enough and not at the very end.
    #[inline(always)]
    fn cut(text: &[u8], length: usize) -> Option<Self> {
        static KEEP_THEN_DROP: [[u8; LONGEST]; 2] = [[0xff; LONGEST], [0; LONGEST]];

        let [a, b, c] = vectors(text.first_chunk()?);
        let keep =
            vectors(KEEP_THEN_DROP.as_flattened()[LONGEST.checked_sub(length)?..].first_chunk()?);
        Some(Self([a & keep[0], b & keep[1], c & keep[2]]))
    }

    /// `None` unless `text` is one short line.
    pub(super) fn exactly(text: &[u8]) -> Option<Self> {
        let mut padded = [0; LONGEST];
        padded.get_mut(..text.len())?.copy_from_slice(text);
        Self::first_of(&padded).and_then(|(line, length)| (length == text.len()).then_some(line))
    }

    #[inline(always)]
    pub(super) fn hash(&self) -> u64 {
        // Digits of pi; any bits would do that keep the factors from being small.
        const NOISE: [u64; 2] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344];

        let [a, b, c] = self.0;
        let sum = u128::from_ne_bytes((a + b + b + b + c).to_array());
        let product = u128::from(sum as u64 ^ NOISE[0]) * u128::from((sum >> 64) as u64 ^ NOISE[1]);
        product as u64 ^ (product >> 64) as u64
    }
}

impl PartialEq for ShortLine {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        (a ^ x) | (b ^ y) | (c ^ z) == u8x16::ZERO
    }
}

#[inline(always)]
fn vectors(bytes: &[u8; LONGEST]) -> [u8x16; 3] {
    let (parts, _) = bytes.as_chunks();
    [parts[0], parts[1], parts[2]].map(u8x16::from_array)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_told_by_all_of_its_bytes_and_by_none_after_it() {
        for length in 1..=LONGEST {
            let line = [&vec![b'a'; length - 1][..], b"\n"].concat();
            let known = ShortLine::exactly(&line).unwrap();
            let text = [&line[..], &[b'z'; LONGEST]].concat();
            assert!(ShortLine::first_of(&text) == Some((known, length)));
            for at in 0..length - 1 {
                let mut other = text.clone();
                other[at] = b'b';
                assert!(ShortLine::first_of(&other).unwrap().0 != known);
            }
        }
    }

    #[test]
    fn a_longer_line_or_two_lines_are_not_short() {
        assert!(ShortLine::first_of(&[b'a'; 2 * LONGEST]).is_none());
        assert!(ShortLine::exactly(b"a:\n  b: 1\n").is_none());
    }
}
