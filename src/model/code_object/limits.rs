//! What one kernel may use of a processor.

use crate::model::processor::Processor;
use crate::model::target::Isa;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub(crate) lds_bytes: u32,
    /// With the accumulator registers, where the two share one file.
    pub(crate) vgprs: u32,
    pub(crate) agprs: u32,
    /// With the six special registers that a count may include.
    pub(crate) sgprs: u32,
    pub(crate) has_wave32: bool,
    /// The vector registers in each block that a descriptor allocates, for 64 lanes.
    wave64_block: u32,
    wave32_block: u32,
}

impl Limits {
    pub(crate) const WORKGROUP_SIZE: u32 = 1024;

    /// `None` where they are not known.
    pub(crate) fn of(processor: &str) -> Option<Self> {
        // A generic target has the limits of the least of its members, which is the first.
        let member = Processor::all().find(|member| member.generic == Some(processor));
        let isa = Isa::of(member.map_or(processor, |member| member.name))?;
        let base = Self {
            lds_bytes: 64 << 10,
            vgprs: 256,
            agprs: 0,
            sgprs: if isa.0 < 10 { 108 } else { 112 },
            has_wave32: isa.0 >= 10,
            wave64_block: 4,
            wave32_block: 8,
        };
        let unified = Self {
            vgprs: 512,
            agprs: 256,
            wave64_block: 8,
            ..base
        };
        Some(match isa {
            Isa(6, ..) => Self {
                lds_bytes: 32 << 10,
                sgprs: 110,
                ..base
            },
            Isa(7, ..) => Self { sgprs: 110, ..base },
            Isa(9, 0, 8) => Self { agprs: 256, ..base },
            Isa(9, 0, 10) | Isa(9, 4, _) => unified,
            Isa(9, 5, _) => Self {
                lds_bytes: 160 << 10,
                ..unified
            },
            Isa(12, 5, _) => Self {
                lds_bytes: 320 << 10,
                vgprs: 1024,
                wave64_block: 8,
                wave32_block: 16,
                ..base
            },
            Isa(8..=11, ..) | Isa(12, 0, _) => base,
            _ => return None,
        })
    }

    /// The vector registers that a wave of this kernel is given.
    pub(crate) fn allocated_vgprs(&self, descriptor: &super::Descriptor) -> u32 {
        let block = if descriptor.wave_size() == 32 {
            self.wave32_block
        } else {
            self.wave64_block
        };
        descriptor.vgpr_blocks() * block
    }
}
