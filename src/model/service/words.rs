//! Data types and problems as the libraries' users call them: `f16 TN`.

use std::fmt;

use super::layout_in;

/// Each data type as catalogs spell it, as logic does, and as the bench programs do.
const DATA_TYPES: [(&str, &str, &str); 23] = [
    ("Float", "S", "f32"),
    ("Double", "D", "f64"),
    ("ComplexFloat", "C", "f32_c"),
    ("ComplexDouble", "Z", "f64_c"),
    ("Half", "H", "f16"),
    ("BFloat16", "B", "bf16"),
    ("XFloat32", "X", "xf32"),
    ("Int4", "I4", "i4"),
    ("Int8", "I8", "i8"),
    ("Int8x4", "4xi8", "i8x4"),
    ("Int32", "I", "i32"),
    ("Int64", "I64", "i64"),
    ("Float4", "F4", "f4"),
    ("Float6", "F6", "f6"),
    ("BFloat6", "B6", "bf6"),
    ("Float8", "F8", "f8"),
    ("BFloat8", "B8", "bf8"),
    ("Float8BFloat8", "F8B8", "f8*bf8"),
    ("BFloat8Float8", "B8F8", "bf8*f8"),
    ("Float8_fnuz", "F8N", "f8_fnuz"),
    ("BFloat8_fnuz", "B8N", "bf8_fnuz"),
    ("Float8BFloat8_fnuz", "F8B8N", "f8_fnuz*bf8_fnuz"),
    ("BFloat8Float8_fnuz", "B8F8N", "bf8_fnuz*f8_fnuz"),
];

/// The mode of a GEMM that hipBLASLt tries again as plain f32 if it has no solution.
pub(super) const XF32_MATH: &str = "xf32 math";

/// `f16` for a catalog's `Half` or logic's `H`. A name that is not known stays as it is.
pub(crate) fn data_type(name: &str) -> &str {
    let known = (DATA_TYPES.iter()).find(|&&(long, letter, _)| name == long || name == letter);
    // The cap keeps one long string in a damaged file from being copied for every route.
    known.map_or(&name[..name.floor_char_boundary(40)], |&(.., word)| word)
}

/// The types of A and B as one word: `f16`, or `f8*bf8`. Logic may give a mixed type for each.
pub(super) fn inputs(a: &str, b: &str) -> String {
    let a = data_type(a).split('*').next().unwrap_or_default();
    let b = data_type(b).rsplit('*').next().unwrap_or_default();
    match a == b {
        true => a.to_owned(),
        false => format!("{a}*{b}"),
    }
}

/// "a, b or c", with `conjunction` before the last.
pub(crate) fn series(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// All that a problem must match exactly. It is shown as `f16->f32 TN (grouped)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Gemm {
    /// The inputs, and the output if that differs: `f16`, `f16->f32`, `f8*bf8->f16`.
    pub(crate) types: String,
    /// What else a problem must match, such as `grouped`.
    pub(crate) modes: Vec<String>,
    /// `TN`; or the identifier of an operation that is no GEMM, for which users have no word.
    pub(crate) layout: String,
}

impl Gemm {
    /// The GEMM with this operation identifier, and with these `types` of A, B, C and D. Either may
    /// be empty, and is then left out.
    pub(crate) fn new(operation: &str, types: &[String]) -> Self {
        let layout = layout_in(operation);
        let mut gemm = Self {
            layout: layout.map_or_else(|| format!("{operation:.100}"), String::from_iter),
            ..Self::default()
        };
        if let [a, b, c, d, ..] = types {
            gemm.types = match (inputs(a, b), data_type(d)) {
                (inputs, output) if inputs == output => inputs,
                (inputs, output) => format!("{inputs}->{output}"),
            };
            (gemm.modes).extend((c != d).then(|| format!("C in {}", data_type(c))));
        }
        gemm
    }

    pub(crate) fn without_xf32(&self) -> Self {
        let mut plain = self.clone();
        plain.modes.retain(|mode| mode != XF32_MATH);
        plain
    }

    /// The same in another layout, or in several: `NN/NT`.
    pub(crate) fn in_layout(&self, layout: impl Into<String>) -> Self {
        Self {
            layout: layout.into(),
            ..self.clone()
        }
    }
}

impl fmt::Display for Gemm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(format!("{} {}", self.types, self.layout).trim())?;
        match self.modes.is_empty() {
            true => Ok(()),
            false => write!(out, " ({})", self.modes.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gemm_is_named_by_its_inputs_output_and_layout() {
        for (operation, types, words) in [
            ("Alik_Bljk", "Half Half Half Half", "f16 TN"),
            ("Ailk_Bjlk", "Half Half Float Float", "f16->f32 NT"),
            ("AlikC_Bljk", "Float8 BFloat8 Half Half", "f8*bf8->f16 CN"),
            ("Ailk_Bljk", "Int8 Int8 Int32 Int8", "i8 NN (C in i32)"),
            ("Ailk_Bljk", "Float2 Float2 Half Half", "Float2->f16 NN"),
            ("Ailk_Bljk", "", "NN"),
            ("Aik_Bkj", "", "Contraction_l_Aik_Bkj_Cijk_Dijk"),
        ] {
            let types = Vec::from_iter(types.split_whitespace().map(String::from));
            let operation = format!("Contraction_l_{operation}_Cijk_Dijk");
            assert_eq!(Gemm::new(&operation, &types).to_string(), words);
        }
    }
}
