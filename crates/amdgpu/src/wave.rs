//! The registers of one wave.
//!
//! Vector registers are kept in rows of 32 lanes, so a 64-lane wave runs the same loops twice. Both
//! files have a few places that only lowered code names.

use std::ops::{Deref, DerefMut};

use crate::register;
use crate::simd::Simd;
use crate::step::Source;

/// What registers and memory hold before a kernel writes them: a NaN as `f32`, `f16` and `bf16`.
pub(crate) const POISON: u32 = 0x7fc1_7fc1;
pub(crate) const ROW: usize = 32;

/// A place in the scalar file. The registers have their own codes.
pub(crate) type Slot = u8;
pub(crate) const VCC: Slot = register::VCC as Slot;
pub(crate) const M0: Slot = register::M0 as Slot;
pub(crate) const EXEC: Slot = register::EXEC as Slot;
/// Four words that stay zero.
pub(crate) const ZEROS: Slot = 128;
pub(crate) const SCC: Slot = 132;
/// Two pairs for what one instruction needs in between.
pub(crate) const SAVED: Slot = 134;
pub(crate) const SPARE: Slot = 136;
/// Takes what is written to the null register.
pub(crate) const SINK: Slot = 138;

/// The registers that start the vector file: two of zeros, each lane's number, and temporaries.
pub(crate) const LANE_NUMBERS: u16 = 2;
pub(crate) const FIRST_TEMPORARY: u16 = 3;
pub(crate) const FIRST_OWN: u16 = FIRST_TEMPORARY + 32;

/// One register of 32 lanes.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [u32; ROW]);

impl Lanes {
    pub(crate) const ZERO: Self = Self([0; ROW]);

    /// A plain loop, since `array::from_fn` is not reliably inlined and vectorised.
    #[inline(always)]
    pub(crate) fn from_fn(value: impl Fn(usize) -> u32) -> Self {
        let mut lanes = Self::ZERO;
        for (lane, slot) in lanes.iter_mut().enumerate() {
            *slot = value(lane);
        }
        lanes
    }
}

impl Deref for Lanes {
    type Target = [u32; ROW];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Each lane's own bit. It is hidden from the optimiser, which would otherwise treat the first
/// and last lane specially and then fail to vectorise.
#[inline(always)]
pub(crate) fn lane_bits() -> &'static Lanes {
    static BITS: Lanes = {
        let (mut bits, mut lane) = ([0; ROW], 0);
        while lane < ROW {
            bits[lane] = 1 << lane;
            lane += 1;
        }
        Lanes(bits)
    };
    std::hint::black_box(&BITS)
}

/// The numbers of the lanes that a mask has.
#[inline(always)]
pub(crate) fn set_lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[inline(always)]
pub(crate) fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// Any slot has room for the longest load. So a pair is one load or store, which a later one can take
/// straight from the host's store buffer.
pub(crate) type Scalars = [u32; 256 + 16];

pub(crate) struct Wave {
    pub(crate) scalars: Scalars,
    /// The rows that each vector register takes: 1 or 2.
    pub(crate) rows: usize,
    /// Steps name a register by the index of its first row.
    pub(crate) vectors: Vec<Lanes>,
    /// The private memory of each lane, one after another.
    pub(crate) private: Vec<u8>,
}

impl Wave {
    pub(crate) fn new() -> Self {
        Self {
            scalars: [0; _],
            rows: 1,
            vectors: Vec::new(),
            private: Vec::new(),
        }
    }

    /// Gives the wave `count` vector registers of its own, and poisons all its registers.
    #[inline(always)]
    pub(crate) fn reset(&mut self, lanes: usize, count: u16) {
        self.scalars[..ZEROS.into()].fill(POISON);
        self.scalars[SCC as usize] = 0;
        self.rows = lanes / ROW;
        // A spare register at the end lets any source be read as a pair.
        let rows = usize::from(FIRST_OWN + count + 1) * self.rows;
        self.vectors.resize(rows, Lanes::ZERO);
        let numbers = usize::from(LANE_NUMBERS) * self.rows;
        self.vectors[..numbers].fill(Lanes::ZERO);
        for row in 0..self.rows {
            self.vectors[numbers + row] = Lanes::from_fn(|lane| (row * ROW + lane) as u32);
        }
        self.vectors[usize::from(FIRST_OWN) * self.rows..].fill(Lanes([POISON; ROW]));
    }

    #[inline(always)]
    pub(crate) fn lanes(&self) -> usize {
        self.rows * ROW
    }

    /// The `index`th word from `slot` on.
    #[inline(always)]
    pub(crate) fn word(&self, slot: Slot, index: usize) -> u32 {
        self.scalars[usize::from(slot) + index]
    }

    #[inline(always)]
    pub(crate) fn set_word(&mut self, slot: Slot, index: usize, value: u32) {
        self.scalars[usize::from(slot) + index] = value;
    }

    #[inline(always)]
    pub(crate) fn set_pair(&mut self, slot: Slot, value: u64) {
        let words = [value as u32, (value >> 32) as u32];
        self.scalars[slot.into()..][..2].copy_from_slice(&words);
    }

    /// A lane mask, of which a 32-lane wave has only the low word.
    #[inline(always)]
    pub(crate) fn mask(&self, slot: Slot) -> u64 {
        match self.rows {
            1 => self.word(slot, 0).into(),
            _ => join(self.word(slot, 0), self.word(slot, 1)),
        }
    }

    #[inline(always)]
    pub(crate) fn set_mask(&mut self, slot: Slot, mask: u64) {
        match self.rows {
            1 => self.set_word(slot, 0, mask as u32),
            _ => self.set_pair(slot, mask),
        }
    }

    #[inline(always)]
    pub(crate) fn exec(&self, row: usize) -> u32 {
        self.word(EXEC, row % 2)
    }

    /// What all lanes share of one word of a source.
    #[inline(always)]
    pub(crate) fn uniform(&self, source: Source, word: usize) -> u32 {
        self.word(source.slot(), word) ^ source.constant.unbounded_shr(32 * word as u32) as u32
    }

    #[inline(always)]
    pub(crate) fn uniform_pair(&self, source: Source) -> u64 {
        join(self.word(source.slot(), 0), self.word(source.slot(), 1)) ^ source.constant
    }

    /// One row of the `word`th register from `register` on.
    #[inline(always)]
    pub(crate) fn row(&self, register: u16, word: usize, row: usize) -> &Lanes {
        &self.vectors[usize::from(register) + word * self.rows + row]
    }

    /// One row of a 32-bit source.
    #[inline(always)]
    pub(crate) fn read(&self, source: Source, row: usize) -> Lanes {
        let (own, shared) = (self.row(source.row(), 0, row), self.uniform(source, 0));
        Lanes::from_fn(|lane| own[lane] ^ shared)
    }

    /// One word of a source in one of up to 64 lanes.
    #[inline]
    pub(crate) fn lane(&self, source: Source, word: usize, lane: usize) -> u32 {
        self.row(source.row(), word, lane / ROW)[lane % ROW] ^ self.uniform(source, word)
    }

    #[inline]
    pub(crate) fn lane_mut(&mut self, register: u16, word: usize, lane: usize) -> &mut u32 {
        &mut self.vectors[usize::from(register) + word * self.rows + lane / ROW][lane % ROW]
    }

    /// Writes the enabled lanes of one row of the `word`th register from `register` on.
    #[inline(always)]
    pub(crate) fn write(&mut self, simd: Simd, register: u16, word: usize, row: usize, new: Lanes) {
        let exec = self.exec(row);
        let target = &mut self.vectors[usize::from(register) + word * self.rows + row];
        if exec == u32::MAX {
            *target = new;
            return;
        }
        simd.run(
            #[inline(always)]
            move || {
                let bits = lane_bits();
                *target = Lanes::from_fn(|lane| {
                    let enabled = u32::from(bits[lane] & exec != 0).wrapping_neg();
                    new[lane] & enabled | target[lane] & !enabled
                });
            },
        );
    }
}
