//! The 64 bytes from which the hardware starts a kernel.

use crate::formats::binary::little_endian;

/// The bit of [`Descriptor::properties`] that asks for waves of 32.
const WAVE32: u16 = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Descriptor {
    /// The descriptor's own address.
    pub(crate) address: u64,
    pub(crate) lds_bytes: u32,
    pub(crate) scratch_bytes: u32,
    /// 0 means that it is not stated, as in all assembly kernels.
    pub(crate) kernarg_bytes: u32,
    /// The address of the first instruction.
    pub(crate) entry: u64,
    pub(crate) rsrc1: u32,
    pub(crate) rsrc2: u32,
    pub(crate) rsrc3: u32,
    /// Which user SGPRs are set up, and the wave size.
    pub(crate) properties: u16,
    pub(crate) kernarg_preload: u16,
}

impl Descriptor {
    pub(crate) const SIZE: usize = 64;

    pub(crate) fn parse(bytes: &[u8; Self::SIZE], address: u64) -> Self {
        let word = |offset| little_endian(bytes, offset, 4) as u32;
        Self {
            address,
            lds_bytes: word(0),
            scratch_bytes: word(4),
            kernarg_bytes: word(8),
            entry: address.wrapping_add(little_endian(bytes, 16, 8)),
            rsrc3: word(44),
            rsrc1: word(48),
            rsrc2: word(52),
            properties: word(56) as u16,
            kernarg_preload: (word(56) >> 16) as u16,
        }
    }

    pub(crate) fn wave_size(&self) -> u32 {
        if self.properties & WAVE32 == 0 {
            64
        } else {
            32
        }
    }

    /// The vector registers to allocate, in blocks whose size depends on the processor.
    pub(crate) fn vgpr_blocks(&self) -> u32 {
        (self.rsrc1 & 0x3f) + 1
    }
}
