//! The conversions and transpositions that the compiler does not find vector instructions for.
//!
//! Each `unsafe` block needs AVX2 or F16C, which `Simd::avx2` vouches for, and transmutes between
//! plain numbers of one size.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use super::Simd;
use crate::number::{from_f16, to_f16};
use crate::wave::{Lanes, ROW, lane_bits};

impl Simd {
    /// Like [`Lanes::from_fn`], for where the compiler would otherwise work in odd pieces, which
    /// the next whole load then has to wait for.
    #[inline(always)]
    pub(crate) fn lanes(self, value: impl Fn(usize) -> u32) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for (index, eight) in lanes.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let at = |lane: usize| value(8 * index + lane);
            *eight = [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)];
            #[cfg(target_arch = "x86_64")]
            if self.avx2 {
                // SAFETY: see the module's comment.
                *eight = unsafe {
                    transmute::<__m256i, [u32; 8]>(whole(transmute::<[u32; 8], __m256i>(*eight)))
                };
            }
        }
        lanes
    }

    /// The lanes whose value is below `limit`.
    #[inline(always)]
    pub(crate) fn below(self, lanes: &Lanes, limit: u32) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            let mut reached = 0;
            for (index, &eight) in lanes.as_chunks::<8>().0.iter().enumerate() {
                // SAFETY: see the module's comment.
                let bits = unsafe {
                    let eight = transmute::<[u32; 8], __m256i>(eight);
                    let larger = _mm256_max_epu32(eight, _mm256_set1_epi32(limit as i32));
                    _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(eight, larger)))
                };
                reached |= (bits as u32) << (8 * index);
            }
            return !reached;
        }
        self.top_bits(&Lanes::from_fn(|lane| u32::from(lanes[lane] < limit) << 31))
    }

    /// A mask of each lane's top bit.
    #[inline(always)]
    pub(crate) fn top_bits(self, lanes: &Lanes) -> u32 {
        let mut mask = 0;
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            for (index, &eight) in lanes.as_chunks::<8>().0.iter().enumerate() {
                // SAFETY: see the module's comment.
                let bits = unsafe {
                    let eight = whole(transmute::<[u32; 8], __m256i>(eight));
                    _mm256_movemask_ps(_mm256_castsi256_ps(eight))
                };
                mask |= (bits as u32) << (8 * index);
            }
            return mask;
        }
        for (bit, lane) in lane_bits().iter().zip(lanes.iter()) {
            mask |= bit & (*lane as i32 >> 31) as u32;
        }
        mask
    }

    /// The low and the high `f16` of each lane.
    #[inline(always)]
    pub(crate) fn widen_halves(self, lanes: &Lanes) -> [[f32; ROW]; 2] {
        let mut halves = [[0.0; ROW]; 2];
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            for (index, &eight) in lanes.as_chunks::<8>().0.iter().enumerate() {
                // SAFETY: see the module's comment.
                let [low, high] = unsafe {
                    let apart = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
                    let [a, b] = transmute::<[u32; 8], [__m128i; 2]>(eight);
                    let (a, b) = (_mm_shuffle_epi8(a, apart), _mm_shuffle_epi8(b, apart));
                    transmute::<[__m256; 2], [[f32; 8]; 2]>([
                        _mm256_cvtph_ps(_mm_unpacklo_epi64(a, b)),
                        _mm256_cvtph_ps(_mm_unpackhi_epi64(a, b)),
                    ])
                };
                halves[0].as_chunks_mut().0[index] = low;
                halves[1].as_chunks_mut().0[index] = high;
            }
            return halves;
        }
        for (lane, &bits) in lanes.iter().enumerate() {
            (halves[0][lane], halves[1][lane]) = (from_f16(bits), from_f16(bits >> 16));
        }
        halves
    }

    /// Each value rounded to an `f16`, in the low half of its lane.
    #[inline(always)]
    pub(crate) fn narrow_halves(self, values: &[f32; ROW]) -> Lanes {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            let mut lanes = Lanes::ZERO;
            for (index, &eight) in values.as_chunks::<8>().0.iter().enumerate() {
                // SAFETY: see the module's comment.
                lanes.as_chunks_mut().0[index] = unsafe {
                    let wide = transmute::<[f32; 8], __m256>(eight);
                    let narrow = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(wide);
                    transmute::<__m256i, [u32; 8]>(_mm256_cvtepu16_epi32(narrow))
                };
            }
            return lanes;
        }
        Lanes::from_fn(|lane| to_f16(values[lane]))
    }

    /// Turns four words of each of eight lanes into eight lanes of each of four words.
    #[inline(always)]
    pub(crate) fn by_word(self, lanes: [[u32; 4]; 8]) -> [[u32; 8]; 4] {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: see the module's comment.
            return unsafe {
                let lanes = transmute::<[[u32; 4]; 8], [__m128i; 8]>(lanes);
                transmute::<[__m256i; 4], [[u32; 8]; 4]>(transpose([
                    _mm256_set_m128i(lanes[4], lanes[0]),
                    _mm256_set_m128i(lanes[5], lanes[1]),
                    _mm256_set_m128i(lanes[6], lanes[2]),
                    _mm256_set_m128i(lanes[7], lanes[3]),
                ]))
            };
        }
        std::array::from_fn(|word| lanes.map(|lane| lane[word]))
    }

    /// The reverse of [`Self::by_word`].
    #[inline(always)]
    pub(crate) fn by_lane(self, words: [[u32; 8]; 4]) -> [[u32; 4]; 8] {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: see the module's comment.
            let [a, e, b, f, c, g, d, h] = unsafe {
                let words = transmute::<[[u32; 8]; 4], [__m256i; 4]>(words);
                transmute::<[__m256i; 4], [[u32; 4]; 8]>(transpose(words))
            };
            return [a, b, c, d, e, f, g, h];
        }
        std::array::from_fn(|lane| words.map(|word| word[lane]))
    }
}

/// Makes the compiler hold a value in one register.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn whole(mut value: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(ymm_reg) value, options(pure, nomem, nostack, preserves_flags))
    }
    value
}

/// Transposes the 4 x 4 words of the low halves, and those of the high halves.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn transpose([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (low_ab, high_ab) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (low_cd, high_cd) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(low_ab, low_cd),
        _mm256_unpackhi_epi64(low_ab, low_cd),
        _mm256_unpacklo_epi64(high_ab, high_cd),
        _mm256_unpackhi_epi64(high_ab, high_cd),
    ]
}
