//! The GPU models that LLVM knows. The list grows with every release, so a name or number that
//! is not here means "cannot tell", never "wrong".

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Processor {
    pub(crate) name: &'static str,
    /// The low byte of a code object's `e_flags`.
    pub(crate) elf_number: u8,
    pub(crate) has_xnack: bool,
    pub(crate) has_sramecc: bool,
    /// The generic target whose code this processor also runs.
    pub(crate) generic: Option<&'static str>,
}

impl Processor {
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        ALL.iter()
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|processor| processor.name == name)
    }

    pub(crate) fn numbered(elf_number: u8) -> Option<&'static Self> {
        ALL.iter()
            .find(|processor| processor.elf_number == elf_number)
    }

    const fn new(name: &'static str, elf_number: u8) -> Self {
        Self {
            name,
            elf_number,
            has_xnack: false,
            has_sramecc: false,
            generic: None,
        }
    }

    const fn xnack(self) -> Self {
        Self {
            has_xnack: true,
            ..self
        }
    }

    const fn both(self) -> Self {
        Self {
            has_sramecc: true,
            ..self.xnack()
        }
    }

    const fn runs(self, generic: &'static str) -> Self {
        Self {
            generic: Some(generic),
            ..self
        }
    }
}

#[rustfmt::skip]
static ALL: &[Processor] = &[
    Processor::new("gfx600", 0x20),
    Processor::new("gfx601", 0x21),
    Processor::new("gfx602", 0x3a),
    Processor::new("gfx700", 0x22),
    Processor::new("gfx701", 0x23),
    Processor::new("gfx702", 0x24),
    Processor::new("gfx703", 0x25),
    Processor::new("gfx704", 0x26),
    Processor::new("gfx705", 0x3b),
    Processor::new("gfx801", 0x28).xnack(),
    Processor::new("gfx802", 0x29),
    Processor::new("gfx803", 0x2a),
    Processor::new("gfx805", 0x3c),
    Processor::new("gfx810", 0x2b).xnack(),
    Processor::new("gfx900", 0x2c).xnack().runs("gfx9-generic"),
    Processor::new("gfx902", 0x2d).xnack().runs("gfx9-generic"),
    Processor::new("gfx904", 0x2e).xnack().runs("gfx9-generic"),
    Processor::new("gfx906", 0x2f).both().runs("gfx9-generic"),
    Processor::new("gfx908", 0x30).both(),
    Processor::new("gfx909", 0x31).xnack().runs("gfx9-generic"),
    Processor::new("gfx90a", 0x3f).both(),
    Processor::new("gfx90c", 0x32).xnack().runs("gfx9-generic"),
    Processor::new("gfx940", 0x40).both(),
    Processor::new("gfx941", 0x4b).both(),
    Processor::new("gfx942", 0x4c).both().runs("gfx9-4-generic"),
    Processor::new("gfx950", 0x4f).both().runs("gfx9-4-generic"),
    Processor::new("gfx1010", 0x33).xnack().runs("gfx10-1-generic"),
    Processor::new("gfx1011", 0x34).xnack().runs("gfx10-1-generic"),
    Processor::new("gfx1012", 0x35).xnack().runs("gfx10-1-generic"),
    Processor::new("gfx1013", 0x42).xnack().runs("gfx10-1-generic"),
    Processor::new("gfx1030", 0x36).runs("gfx10-3-generic"),
    Processor::new("gfx1031", 0x37).runs("gfx10-3-generic"),
    Processor::new("gfx1032", 0x38).runs("gfx10-3-generic"),
    Processor::new("gfx1033", 0x39).runs("gfx10-3-generic"),
    Processor::new("gfx1034", 0x3e).runs("gfx10-3-generic"),
    Processor::new("gfx1035", 0x3d).runs("gfx10-3-generic"),
    Processor::new("gfx1036", 0x45).runs("gfx10-3-generic"),
    Processor::new("gfx1100", 0x41).runs("gfx11-generic"),
    Processor::new("gfx1101", 0x46).runs("gfx11-generic"),
    Processor::new("gfx1102", 0x47).runs("gfx11-generic"),
    Processor::new("gfx1103", 0x44).runs("gfx11-generic"),
    Processor::new("gfx1150", 0x43).runs("gfx11-generic"),
    Processor::new("gfx1151", 0x4a).runs("gfx11-generic"),
    Processor::new("gfx1152", 0x55).runs("gfx11-generic"),
    Processor::new("gfx1153", 0x58).runs("gfx11-generic"),
    Processor::new("gfx1170", 0x5d),
    Processor::new("gfx1171", 0x5e),
    Processor::new("gfx1172", 0x5c),
    Processor::new("gfx1200", 0x48).runs("gfx12-generic"),
    Processor::new("gfx1201", 0x4e).runs("gfx12-generic"),
    Processor::new("gfx1250", 0x49).both(),
    Processor::new("gfx1251", 0x5a).both(),
    Processor::new("gfx9-4-generic", 0x5f).both(),
    Processor::new("gfx9-generic", 0x51).xnack(),
    Processor::new("gfx10-1-generic", 0x52).xnack(),
    Processor::new("gfx10-3-generic", 0x53),
    Processor::new("gfx11-7-generic", 0x62),
    Processor::new("gfx11-generic", 0x54),
    Processor::new("gfx12-5-generic", 0x5b).both(),
    Processor::new("gfx12-generic", 0x59),
    Processor::new("gfx13-generic", 0x63),
];
