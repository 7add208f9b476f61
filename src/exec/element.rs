//! The types that a matrix element can have, and their conversions to and from numbers.

mod narrow;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use narrow::NarrowFloat;

/// The bits of an f32 that matrix units keep when they treat it as xf32.
const XF32_MASK: u32 = 0xffff_e000;

/// A number that holds any element exactly. Real types leave `im` at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Value {
    pub(crate) re: f64,
    pub(crate) im: f64,
}

impl From<f64> for Value {
    fn from(re: f64) -> Self {
        Self { re, im: 0.0 }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.im == 0.0 {
            write!(f, "{}", self.re)
        } else {
            write!(f, "{}{:+}i", self.re, self.im)
        }
    }
}

/// How one element is stored. All are little-endian; a complex one is its real part, then its
/// imaginary part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Element {
    F64,
    F32,
    /// Stored as an f32, of whose mantissa only the top ten bits count.
    XF32,
    F16,
    BF16,
    /// OCP E4M3.
    F8,
    /// OCP E5M2.
    BF8,
    /// gfx942's E4M3.
    F8Fnuz,
    /// gfx942's E5M2.
    BF8Fnuz,
    I8,
    I32,
    ComplexF32,
    ComplexF64,
}

impl Element {
    pub(crate) const ALL: [Self; 13] = [
        Self::F64,
        Self::F32,
        Self::XF32,
        Self::F16,
        Self::BF16,
        Self::F8,
        Self::BF8,
        Self::F8Fnuz,
        Self::BF8Fnuz,
        Self::I8,
        Self::I32,
        Self::ComplexF32,
        Self::ComplexF64,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::F64 => "f64",
            Self::F32 => "f32",
            Self::XF32 => "xf32",
            Self::F16 => "f16",
            Self::BF16 => "bf16",
            Self::F8 => "f8",
            Self::BF8 => "bf8",
            Self::F8Fnuz => "f8_fnuz",
            Self::BF8Fnuz => "bf8_fnuz",
            Self::I8 => "i8",
            Self::I32 => "i32",
            Self::ComplexF32 => "complex_f32",
            Self::ComplexF64 => "complex_f64",
        }
    }

    /// Its size in bytes.
    pub(crate) fn size(self) -> usize {
        match self {
            Self::F8 | Self::BF8 | Self::F8Fnuz | Self::BF8Fnuz | Self::I8 => 1,
            Self::F16 | Self::BF16 => 2,
            Self::F32 | Self::XF32 | Self::I32 => 4,
            Self::F64 | Self::ComplexF32 => 8,
            Self::ComplexF64 => 16,
        }
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, Self::ComplexF32 | Self::ComplexF64)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I32)
    }

    /// How many real numbers one element holds.
    pub(crate) fn parts(self) -> usize {
        1 + usize::from(self.is_complex())
    }

    /// The format of a float that is narrower than f32.
    pub(crate) fn narrow(self) -> Option<NarrowFloat> {
        match self {
            Self::F16 => Some(NarrowFloat::F16),
            Self::BF16 => Some(NarrowFloat::BF16),
            Self::F8 => Some(NarrowFloat::F8),
            Self::BF8 => Some(NarrowFloat::BF8),
            Self::F8Fnuz => Some(NarrowFloat::F8_FNUZ),
            Self::BF8Fnuz => Some(NarrowFloat::BF8_FNUZ),
            _ => None,
        }
    }

    /// Reads the element at the start of `bytes`.
    pub(crate) fn decode(self, bytes: &[u8]) -> Value {
        let mut parts = [0.0; 2];
        self.decode_run(&bytes[..self.size()], &mut parts, |part| part);
        let [re, im] = parts;
        Value { re, im }
    }

    /// Writes `value` at the start of `bytes`, rounded as by [`Self::encode_run`].
    pub(crate) fn encode(self, value: Value, bytes: &mut [u8]) {
        self.encode_run(&[value.re, value.im], &mut bytes[..self.size()]);
    }

    /// Reads adjacent elements, part by part, until `bytes` or `parts` ends.
    #[inline(always)]
    pub(crate) fn decode_run<T>(self, bytes: &[u8], parts: &mut [T], convert: impl Fn(f64) -> T) {
        #[inline(always)]
        fn each<T, const N: usize>(bytes: &[u8], parts: &mut [T], read: impl Fn([u8; N]) -> T) {
            for (part, stored) in parts.iter_mut().zip(bytes.as_chunks().0) {
                *part = read(*stored);
            }
        }
        let narrow = |format: NarrowFloat, code: u16| convert(format.decode(code).into());
        match self {
            Self::F64 | Self::ComplexF64 => each(bytes, parts, |b| convert(f64::from_le_bytes(b))),
            Self::F32 | Self::ComplexF32 => {
                each(bytes, parts, |b| convert(f32::from_le_bytes(b).into()));
            }
            Self::XF32 => each(bytes, parts, |b| {
                convert(f32::from_bits(u32::from_le_bytes(b) & XF32_MASK).into())
            }),
            Self::F16 => each(bytes, parts, |b| {
                narrow(NarrowFloat::F16, u16::from_le_bytes(b))
            }),
            Self::BF16 => each(bytes, parts, |b| {
                narrow(NarrowFloat::BF16, u16::from_le_bytes(b))
            }),
            Self::F8 => each(bytes, parts, |[b]| narrow(NarrowFloat::F8, b.into())),
            Self::BF8 => each(bytes, parts, |[b]| narrow(NarrowFloat::BF8, b.into())),
            Self::F8Fnuz => each(bytes, parts, |[b]| narrow(NarrowFloat::F8_FNUZ, b.into())),
            Self::BF8Fnuz => each(bytes, parts, |[b]| narrow(NarrowFloat::BF8_FNUZ, b.into())),
            Self::I8 => each(bytes, parts, |b| convert(i8::from_le_bytes(b).into())),
            Self::I32 => each(bytes, parts, |b| convert(i32::from_le_bytes(b).into())),
        }
    }

    /// Writes adjacent elements, part by part, until `parts` or `bytes` ends.
    ///
    /// Each is rounded once, to nearest with ties to even, except that xf32 is a truncated f32.
    /// Integers and 8-bit floats saturate, as they do in Tensile's kernels; wider floats overflow
    /// to infinity.
    #[inline(always)]
    pub(crate) fn encode_run(self, parts: &[f64], bytes: &mut [u8]) {
        #[inline(always)]
        fn each<const N: usize>(parts: &[f64], bytes: &mut [u8], write: impl Fn(f64) -> [u8; N]) {
            for (stored, part) in bytes.as_chunks_mut().0.iter_mut().zip(parts) {
                *stored = write(*part);
            }
        }
        let byte = |format: NarrowFloat, x: f64| [format.encode_saturating(x) as u8];
        match self {
            Self::F64 | Self::ComplexF64 => each(parts, bytes, f64::to_le_bytes),
            Self::F32 | Self::ComplexF32 => each(parts, bytes, |x| (x as f32).to_le_bytes()),
            Self::XF32 => each(parts, bytes, |x| {
                ((x as f32).to_bits() & XF32_MASK).to_le_bytes()
            }),
            Self::F16 => each(parts, bytes, |x| NarrowFloat::F16.encode(x).to_le_bytes()),
            Self::BF16 => each(parts, bytes, |x| NarrowFloat::BF16.encode(x).to_le_bytes()),
            Self::F8 => each(parts, bytes, |x| byte(NarrowFloat::F8, x)),
            Self::BF8 => each(parts, bytes, |x| byte(NarrowFloat::BF8, x)),
            Self::F8Fnuz => each(parts, bytes, |x| byte(NarrowFloat::F8_FNUZ, x)),
            Self::BF8Fnuz => each(parts, bytes, |x| byte(NarrowFloat::BF8_FNUZ, x)),
            Self::I8 => each(parts, bytes, |x| (x.round_ties_even() as i8).to_le_bytes()),
            Self::I32 => each(parts, bytes, |x| (x.round_ties_even() as i32).to_le_bytes()),
        }
    }

    /// How many representable values apart two values of this type are, in their worse part.
    ///
    /// The zeros are equal, and so are all NaNs; a NaN is `u64::MAX` from any number.
    pub(crate) fn steps(self, a: Value, b: Value) -> u64 {
        let between = |a: f64, b: f64| match (a.is_nan(), b.is_nan()) {
            (true, true) => 0,
            (false, false) => self.rank(a).abs_diff(self.rank(b)),
            _ => u64::MAX,
        };
        between(a.re, b.re).max(between(a.im, b.im))
    }

    /// The place of `x` among this type's values, counted from zero.
    fn rank(self, x: f64) -> i64 {
        let magnitude = match (self, self.narrow()) {
            (_, Some(format)) => format.encode(x.abs()).into(),
            (Self::I8 | Self::I32, _) => x.abs() as i64,
            (Self::XF32, _) => ((x.abs() as f32).to_bits() >> XF32_MASK.trailing_zeros()).into(),
            (Self::F32 | Self::ComplexF32, _) => (x.abs() as f32).to_bits().into(),
            _ => x.abs().to_bits().cast_signed(),
        };
        if x < 0.0 { -magnitude } else { magnitude }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(element: Element, x: f64) -> f64 {
        let mut bytes = [0; 16];
        element.encode(x.into(), &mut bytes);
        element.decode(&bytes).re
    }

    #[test]
    fn small_integers_are_exact_in_every_type() {
        for element in Element::ALL {
            for x in -8..=8 {
                assert_eq!(rounded(element, x.into()), f64::from(x), "{element}");
            }
        }
    }

    #[test]
    fn each_type_rounds_and_overflows_in_its_own_way() {
        for (element, x, expected) in [
            (Element::BF16, 409.0, 408.0),
            (Element::BF16, 411.0, 412.0),
            (Element::F16, 65520.0, f64::INFINITY),
            (Element::XF32, 2051.0, 2050.0),
            (Element::F8, 1000.0, 448.0),
            (Element::F8Fnuz, -1000.0, -240.0),
            (Element::BF8, 1e6, 57344.0),
            (Element::BF8Fnuz, 1e6, 57344.0),
            (Element::I8, 2.5, 2.0),
            (Element::I8, -300.0, -128.0),
            (Element::I32, 1e10, 2_147_483_647.0),
        ] {
            assert_eq!(rounded(element, x), expected, "{x} as {element}");
        }
    }

    #[test]
    fn steps_count_representable_values() {
        let steps = |element: Element, a: f64, b: f64| element.steps(a.into(), b.into());
        assert_eq!(steps(Element::BF16, 169.0, 170.0), 1);
        assert_eq!(steps(Element::F16, 169.0, 170.0), 8);
        assert_eq!(steps(Element::I8, -1.0, 2.0), 3);
        assert_eq!(steps(Element::F64, 0.0, -0.0), 0);
        assert_eq!(steps(Element::F32, f64::NAN, 1.0), u64::MAX);
        let one_up = Value {
            re: 0.0,
            im: 1f32.next_up().into(),
        };
        assert_eq!(
            Element::ComplexF32.steps(Value { re: 0.0, im: 1.0 }, one_up),
            1
        );
    }
}
