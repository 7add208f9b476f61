//! The instruction sets that the interpreter knows, and the few ways in which they differ beyond
//! their opcode numbers.

use std::sync::OnceLock;

use super::number::Fp8;
use super::opcodes::Opcodes;
use crate::model::code_object::Limits;

/// Decides where the fields of each encoding lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

/// Where the accumulator registers `a0..` are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Accumulators {
    None,
    /// A bank of their own, as large as the first, which matrix results always go to.
    Separate,
    /// The vector registers from an offset that the kernel descriptor gives.
    Unified,
}

/// One instruction set.
pub(crate) struct Isa {
    processors: &'static [&'static str],
    pub(super) generation: Generation,
    pub(super) accumulators: Accumulators,
    /// The formats that instructions call `fp8` and `bf8`.
    pub(super) fp8: [Fp8; 2],
    /// The unit in which LDS is handed out.
    pub(super) lds_granule: u32,
    table: &'static str,
    opcodes: OnceLock<Opcodes>,
}

static ALL: [Isa; 7] = {
    use Accumulators::{Separate, Unified};
    use Generation::{Gfx9, Gfx10, Gfx11, Gfx12};
    const RDNA2: &[&str] = &[
        "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036",
    ];
    const RDNA3: &[&str] = &[
        "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153",
    ];
    const RDNA4: &[&str] = &["gfx1200", "gfx1201"];
    [
        Isa::new(&["gfx908"], Gfx9, include_str!("opcodes/gfx908.txt")).with_accumulators(Separate),
        Isa::new(&["gfx90a"], Gfx9, include_str!("opcodes/gfx90a.txt")).with_accumulators(Unified),
        Isa::new(&["gfx942"], Gfx9, include_str!("opcodes/gfx942.txt"))
            .with_accumulators(Unified)
            .with_fp8([Fp8::E4M3Fnuz, Fp8::E5M2Fnuz]),
        Isa::new(&["gfx950"], Gfx9, include_str!("opcodes/gfx950.txt"))
            .with_accumulators(Unified)
            .with_lds_granule(1280),
        Isa::new(RDNA2, Gfx10, include_str!("opcodes/gfx1030.txt")),
        Isa::new(RDNA3, Gfx11, include_str!("opcodes/gfx1100.txt")),
        Isa::new(RDNA4, Gfx12, include_str!("opcodes/gfx1200.txt")),
    ]
};

impl Isa {
    /// The instruction set of a processor such as `gfx90a`, if the interpreter has it.
    pub(crate) fn of(processor: &str) -> Option<&'static Self> {
        ALL.iter().find(|isa| isa.processors.contains(&processor))
    }

    /// Every instruction set, from the oldest.
    pub(crate) fn all() -> &'static [Self] {
        &ALL
    }

    pub(super) fn limits(&self) -> Limits {
        Limits::of(self.processors[0]).expect("the model knows every interpreted processor")
    }

    pub(super) fn opcodes(&self) -> &Opcodes {
        self.opcodes
            .get_or_init(|| Opcodes::parse(self.table, self))
    }

    const fn new(
        processors: &'static [&'static str],
        generation: Generation,
        table: &'static str,
    ) -> Self {
        Self {
            processors,
            generation,
            accumulators: Accumulators::None,
            fp8: [Fp8::E4M3, Fp8::E5M2],
            lds_granule: 512,
            table,
            opcodes: OnceLock::new(),
        }
    }

    const fn with_accumulators(mut self, accumulators: Accumulators) -> Self {
        self.accumulators = accumulators;
        self
    }

    const fn with_fp8(mut self, formats: [Fp8; 2]) -> Self {
        self.fp8 = formats;
        self
    }

    const fn with_lds_granule(mut self, granule: u32) -> Self {
        self.lds_granule = granule;
        self
    }
}
