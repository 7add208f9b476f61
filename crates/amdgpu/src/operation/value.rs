//! The types of operands, which a row's closure gives by its signature.

/// How an operand's bits are read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Absent,
    /// A lane's bit of a mask, or SCC.
    Mask,
    U8,
    U16,
    I16,
    /// Widened to `f32` before the closure sees it, and rounded afterwards.
    F16,
    /// Two 16-bit floats, which `op_sel` chooses.
    Halves,
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
}

impl Type {
    #[inline(always)]
    pub(crate) const fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::I64 | Self::F64)
    }

    pub(crate) const fn bits(self) -> u8 {
        match self {
            Self::Absent | Self::Mask => 0,
            Self::U8 => 8,
            Self::U16 | Self::I16 | Self::F16 => 16,
            Self::Halves | Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    /// The same kind of number in 16 bits.
    pub(crate) const fn halved(self) -> Self {
        match self {
            Self::U32 => Self::U16,
            Self::I32 => Self::I16,
            Self::F32 => Self::F16,
            other => other,
        }
    }
}

pub(crate) trait Value {
    const TYPE: Type;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! values {
    ($($rust:ty: $type:ident, $from:expr, $to:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = Type::$type;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from(bits)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

values! {
    (): Absent, |_| (), |()| 0;
    bool: Mask, |bits| bits as u32 != 0, u64::from;
    u8: U8, |bits| bits as u8, u64::from;
    u16: U16, |bits| bits as u16, u64::from;
    i16: I16, |bits| bits as i16, |it| u64::from(it as u32);
    u32: U32, |bits| bits as u32, u64::from;
    i32: I32, |bits| bits as i32, |it| u64::from(it as u32);
    f32: F32, |bits| f32::from_bits(bits as u32), |it: f32| u64::from(it.to_bits());
    u64: U64, u64::from, u64::from;
    i64: I64, u64::cast_signed, i64::cast_unsigned;
    f64: F64, f64::from_bits, f64::to_bits;
}

/// A closure's parameters.
pub(crate) trait Sources {
    const TYPES: [Type; 3];
    fn from_bits(bits: [u64; 3]) -> Self;
}

impl<A: Value> Sources for (A,) {
    const TYPES: [Type; 3] = [A::TYPE, Type::Absent, Type::Absent];

    #[inline(always)]
    fn from_bits([a, _, _]: [u64; 3]) -> Self {
        (A::from_bits(a),)
    }
}

impl<A: Value, B: Value> Sources for (A, B) {
    const TYPES: [Type; 3] = [A::TYPE, B::TYPE, Type::Absent];

    #[inline(always)]
    fn from_bits([a, b, _]: [u64; 3]) -> Self {
        (A::from_bits(a), B::from_bits(b))
    }
}

impl<A: Value, B: Value, C: Value> Sources for (A, B, C) {
    const TYPES: [Type; 3] = [A::TYPE, B::TYPE, C::TYPE];

    #[inline(always)]
    fn from_bits([a, b, c]: [u64; 3]) -> Self {
        (A::from_bits(a), B::from_bits(b), C::from_bits(c))
    }
}

/// What a closure returns: a value, or a value and a flag. A comparison gives `((), flag)`.
pub(crate) trait Results {
    const TYPE: Type;
    const HAS_FLAG: bool;
    fn into_bits(self) -> (u64, bool);
}

impl<T: Value> Results for T {
    const TYPE: Type = T::TYPE;
    const HAS_FLAG: bool = false;

    #[inline(always)]
    fn into_bits(self) -> (u64, bool) {
        (self.bits(), false)
    }
}

impl<T: Value> Results for (T, bool) {
    const TYPE: Type = T::TYPE;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn into_bits(self) -> (u64, bool) {
        (self.0.bits(), self.1)
    }
}
