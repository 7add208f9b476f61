//! Bytes that a whole row of lanes reads or writes at once, with one test of bounds for all.
//!
//! Workgroups on several threads share device memory, as they do on a GPU. A kernel that races
//! with itself therefore reads torn values, but never outside a window.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicU8;

use crate::simd::Simd;
use crate::wave::{Lanes, ROW, set_lanes};

/// The words that the lanes of a row move. An access has four at most.
pub(crate) type Words = [Lanes; 4];

#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    start: *mut u8,
    length: usize,
    is_writable: bool,
    bytes: PhantomData<&'a [AtomicU8]>,
}

impl<'a> Window<'a> {
    pub(crate) const EMPTY: Self = Self::reading(&[]);

    pub(crate) const fn reading(bytes: &'a [u8]) -> Self {
        Self::new(bytes.as_ptr().cast_mut(), bytes.len(), false)
    }

    pub(crate) fn shared(bytes: &'a [AtomicU8]) -> Self {
        Self::new(bytes.as_ptr().cast_mut().cast(), bytes.len(), true)
    }

    pub(crate) fn exclusive(bytes: &'a mut [u8]) -> Self {
        Self::new(bytes.as_mut_ptr(), bytes.len(), true)
    }

    const fn new(start: *mut u8, length: usize, is_writable: bool) -> Self {
        Self {
            start,
            length,
            is_writable,
            bytes: PhantomData,
        }
    }

    pub(crate) fn len(self) -> u64 {
        self.length as u64
    }

    /// As much of `range` as lies inside.
    #[inline(always)]
    pub(crate) fn part(self, range: Range<u64>) -> Self {
        let end = range.end.min(self.len()) as usize;
        let start = range.start.min(end as u64) as usize;
        Self::new(
            self.start.wrapping_add(start),
            end - start,
            self.is_writable,
        )
    }

    /// Fills `bytes` from `offset` on. `false` if they do not all lie inside.
    #[inline]
    pub(crate) fn read(self, offset: u64, bytes: &mut [u8]) -> bool {
        let part = self.part(offset..u64::MAX);
        let fits = bytes.len() <= part.length;
        if fits {
            // SAFETY: the part has that many bytes.
            unsafe { ptr::copy(part.start, bytes.as_mut_ptr(), bytes.len()) }
        }
        fits
    }

    /// `false`, with nothing written, if the bytes do not all lie inside or may not be written.
    #[inline]
    pub(crate) fn write(self, offset: u64, bytes: &[u8]) -> bool {
        let part = self.part(offset..u64::MAX);
        let fits = bytes.len() <= part.length && self.is_writable;
        if fits {
            // SAFETY: the part has that many bytes, and they came from a mutable or atomic slice.
            unsafe { ptr::copy(bytes.as_ptr(), part.start, bytes.len()) }
        }
        fits
    }

    /// The lanes whose `bytes` lie wholly inside.
    #[inline(always)]
    pub(crate) fn holds(self, simd: Simd, offsets: &Lanes, bytes: usize) -> u32 {
        match self.last_offset(bytes) {
            Some(last) => simd.below(offsets, last + 1),
            None => 0,
        }
    }

    /// The last offset at which `bytes` fit. It is never `u32::MAX`, so that stands for "nowhere".
    #[inline(always)]
    pub(crate) fn last_offset(self, bytes: usize) -> Option<u32> {
        (u32::try_from(self.length).unwrap_or(u32::MAX)).checked_sub(bytes as u32)
    }

    /// Reads `N` bytes for each lane, which are zeros unless they lie wholly inside.
    #[inline(always)]
    pub(crate) fn gather<const N: usize>(self, simd: Simd, offsets: &Lanes) -> Words {
        let mut words = [Lanes::ZERO; 4];
        let Some(last) = self.last_offset(N) else {
            return words;
        };
        // An edge tile sends whole rows out of range.
        if offsets[0] > last && self.holds(simd, offsets, N) == 0 {
            return words;
        }
        let inside = simd.lanes(|lane| offsets[lane].min(last));
        // Offsets that are read back from memory cost less than those taken out of a vector.
        let inside = std::hint::black_box(&inside);
        let read = |lane: usize| {
            let mut read = [0_u32; 4];
            // SAFETY: `N` bytes fit at any offset up to `last`, and `N` is at most 16.
            unsafe {
                copy::<N>(
                    self.start.add(inside[lane] as usize),
                    read.as_mut_ptr().cast(),
                )
            }
            read
        };
        if N <= 4 {
            words[0] = simd.lanes(|lane| read(lane)[0]);
        } else {
            for chunk in 0..ROW / 8 {
                let at = |lane: usize| read(8 * chunk + lane);
                let lanes = [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)];
                for (word, eight) in words.iter_mut().zip(simd.by_word(lanes)) {
                    word.as_chunks_mut().0[chunk] = eight;
                }
            }
        }
        for word in &mut words[..N.div_ceil(4)] {
            *word = simd.lanes(|lane| {
                u32::from_le(word[lane]) & u32::from(offsets[lane] == inside[lane]).wrapping_neg()
            });
        }
        words
    }

    /// Writes `N` bytes for each of the `enabled` lanes, if they lie wholly inside.
    #[inline(always)]
    pub(crate) fn scatter<const N: usize>(
        self,
        simd: Simd,
        offsets: &Lanes,
        enabled: u32,
        words: [&Lanes; 4],
    ) {
        let enabled = enabled & self.holds(simd, offsets, N);
        if enabled == 0 || !self.is_writable {
            return;
        }
        let offsets = std::hint::black_box(offsets);
        let put = |lane: usize, value: [u32; 4]| {
            let value = value.map(u32::to_le);
            // SAFETY: only lanes that the window holds get here, and it may be written.
            unsafe {
                copy::<N>(
                    value.as_ptr().cast(),
                    self.start.add(offsets[lane] as usize),
                )
            }
        };
        if enabled != u32::MAX {
            for lane in set_lanes(enabled.into()) {
                let lane = lane % ROW;
                put(
                    lane,
                    [
                        words[0][lane],
                        words[1][lane],
                        words[2][lane],
                        words[3][lane],
                    ],
                );
            }
        } else if N <= 8 {
            for (lane, (&low, &high)) in words[0].iter().zip(words[1].iter()).enumerate() {
                put(lane, [low, high, 0, 0]);
            }
        } else {
            for chunk in 0..ROW / 8 {
                let eight = |word: usize| words[word].as_chunks().0[chunk];
                let lanes = simd.by_lane([eight(0), eight(1), eight(2), eight(3)]);
                for (lane, value) in lanes.into_iter().enumerate() {
                    put(8 * chunk + lane, value);
                }
            }
        }
    }
}

/// # Safety
///
/// `N` bytes must be readable at `from` and writable at `to`.
#[inline(always)]
unsafe fn copy<const N: usize>(from: *const u8, to: *mut u8) {
    const { assert!(N <= 16) }
    // SAFETY: the caller's promise.
    unsafe { ptr::copy_nonoverlapping(from, to, N) }
}
