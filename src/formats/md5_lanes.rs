//! MD5 (RFC 1321) of several messages at once.
//!
//! Each step of MD5 waits for the one before, so one message leaves most of a core idle. Here every
//! message has a lane of a vector, and all take their steps together.

use std::array::from_fn;
use std::sync::LazyLock;

use wide::u32x4;

/// The most messages that [`advance`] takes.
pub(super) const LANES: usize = 8;

const BLOCK: usize = 64;
type Block = [u8; BLOCK];

/// What each step adds: the first 32 bits of the fraction of |sin(step)|, counting from 1.
static SINES: LazyLock<[u32; 64]> =
    LazyLock::new(|| from_fn(|step| ((step as f64 + 1.0).sin().abs() * 4_294_967_296.0) as u32));

/// A message, and how far it has been hashed.
pub(super) struct Message<B> {
    bytes: B,
    blocks_done: usize,
    state: [u32; 4],
}

impl<B: AsRef<[u8]>> Message<B> {
    pub(super) fn new(bytes: B) -> Self {
        Self {
            bytes,
            blocks_done: 0,
            state: [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476],
        }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.as_ref().len()
    }

    fn blocks_left(&self) -> &[Block] {
        &self.bytes.as_ref().as_chunks().0[self.blocks_done..]
    }

    /// `None` while whole blocks are left.
    pub(super) fn digest(&self) -> Option<[u8; 16]> {
        if !self.blocks_left().is_empty() {
            return None;
        }
        let mut tail = [self.bytes.as_ref().as_chunks::<BLOCK>().1, &[0x80]].concat();
        tail.resize((tail.len() + 8).next_multiple_of(BLOCK) - 8, 0);
        tail.extend((self.len() as u64).wrapping_mul(8).to_le_bytes());
        let mut states = [self.state];
        hash::<1>(&mut states, &[tail.as_chunks().0]);
        Some(bytemuck::cast(states[0].map(u32::to_le_bytes)))
    }
}

/// Hashes up to [`LANES`] messages until the first of them has a digest.
pub(super) fn advance<B: AsRef<[u8]>>(messages: &mut [&mut Message<B>]) {
    let Some(count) = messages.iter().map(|it| it.blocks_left().len()).min() else {
        return;
    };
    let blocks = Vec::from_iter(messages.iter().map(|it| &it.blocks_left()[..count]));
    let mut states = Vec::from_iter(messages.iter().map(|it| it.state));
    match messages.len() {
        ..=4 => hash::<1>(&mut states, &blocks),
        _ => hash::<2>(&mut states, &blocks),
    }
    for (message, state) in messages.iter_mut().zip(states) {
        message.state = state;
        message.blocks_done += count;
    }
}

/// Takes equally many blocks of each message into its state, in `VECTORS` vectors of four lanes.
fn hash<const VECTORS: usize>(states: &mut [[u32; 4]], blocks: &[&[Block]]) {
    // Spare lanes repeat the last message.
    let last = states.len() - 1;
    let owners: [[usize; 4]; VECTORS] = from_fn(|it| from_fn(|lane| last.min(4 * it + lane)));
    let lanes = owners.map(|it| it.map(|owner| blocks[owner]));
    let mut sums = owners.map(|it| u32x4::transpose(it.map(|owner| states[owner].into())));
    let sines = SINES.map(u32x4::splat);
    let mut words = [[[u32x4::ZERO; 4]; 4]; VECTORS];
    for number in 0..blocks[0].len() {
        for (words, lanes) in words.iter_mut().zip(&lanes) {
            let rows: [[u32x4; 4]; 4] = from_fn(|lane| little_endian(&lanes[lane][number]));
            *words = from_fn(|quarter| u32x4::transpose(from_fn(|lane| rows[lane][quarter])));
        }
        let mut now = sums;
        // The mixing function, the order of the words and the rotations of each round. The
        // functions are arranged so that `b`, which is ready last, is needed last.
        macro_rules! round {
            ($round:literal, $mix:expr, $first:literal, $stride:literal, $rotations:tt) => {
                for quad in 0..4 {
                    round!(@ $round, quad, $mix, $first, $stride, $rotations, 0 1 2 3);
                }
            };
            (@ $round:literal, $quad:ident, $mix:expr, $first:literal, $stride:literal,
             $rotations:tt, $($place:literal)+) => {$(
                let (step, rotation): (usize, u32) = (4 * $quad + $place, $rotations[$place]);
                for (now, words) in now.iter_mut().zip(&words) {
                    let [a, b, c, d] = *now;
                    let word = words.as_flattened()[($first + $stride * step) % 16];
                    let sum = a + word + sines[16 * $round + step] + $mix(b, c, d);
                    *now = [d, b + (sum << rotation | sum >> (32 - rotation)), b, c];
                }
            )+};
        }
        type V = u32x4;
        round!(
            0,
            |b: V, c: V, d: V| d ^ (b & (c ^ d)),
            0,
            1,
            [7, 12, 17, 22]
        );
        round!(
            1,
            |b: V, c: V, d: V| (c & !d) + (b & d),
            1,
            5,
            [5, 9, 14, 20]
        );
        round!(2, |b: V, c: V, d: V| b ^ (c ^ d), 5, 3, [4, 11, 16, 23]);
        round!(3, |b: V, c: V, d: V| c ^ (b | !d), 0, 7, [6, 10, 15, 21]);
        for (sum, now) in sums.as_flattened_mut().iter_mut().zip(now.as_flattened()) {
            *sum += *now;
        }
    }
    for (state, sum) in states
        .iter_mut()
        .zip(sums.into_iter().flat_map(u32x4::transpose))
    {
        *state = sum.into();
    }
}

#[inline(always)]
fn little_endian(block: &Block) -> [u32x4; 4] {
    let bytes = block.as_chunks().0;
    bytemuck::cast::<[u32; 16], _>(from_fn(|word| u32::from_le_bytes(bytes[word])))
}

#[cfg(test)]
mod tests {
    use md5::{Digest, Md5};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_mix_of_lengths_gives_the_digests_of_plain_md5(
            texts in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..400), 1..=LANES),
        ) {
            let mut messages = Vec::from_iter(texts.iter().map(Message::new));
            while messages.iter().any(|it| it.digest().is_none()) {
                advance(&mut Vec::from_iter(messages.iter_mut().filter(|it| it.digest().is_none())));
            }
            for (message, text) in messages.iter().zip(&texts) {
                prop_assert_eq!(message.digest(), Some(Md5::digest(text).into()));
            }
        }
    }
}
