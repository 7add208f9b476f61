//! One GEMM, as the host library puts it to its catalogs. Data types have the catalogs' names.

use std::fmt;

use crate::model::product::Product;
use crate::model::service::Gemm;
use crate::model::service::words::{data_type, series};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    pub(crate) kind: ProblemKind,
    /// One, or in a grouped GEMM one for each member.
    pub(crate) shapes: Vec<Shape>,
    pub(crate) alpha: Factor,
    pub(crate) beta: Factor,
    /// Whether C and D are one buffer.
    pub(crate) is_in_place: bool,
    /// Whether rocBLAS could take it for a matrix times a vector.
    pub(crate) suits_gemv: bool,
    /// The bytes of workspace, if the line gives them.
    pub(crate) workspace: Option<u64>,
    /// The index of the solution that the line says was run.
    pub(crate) named_solution: Option<i64>,
}

/// All about a problem but its sizes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProblemKind {
    pub(crate) product: Product,
    /// Those of A, B, C and D.
    pub(crate) types: [&'static str; 4],
    /// What A and B are converted to before they are multiplied.
    pub(crate) multiplied: [&'static str; 2],
    /// The type of the sums, of alpha and of beta.
    pub(crate) compute: &'static str,
    /// `N`, `T` or `C` for each of A and B.
    pub(crate) layout: [char; 2],
    /// Why the host library refuses it without a look at its catalogs.
    pub(crate) refusal: Option<&'static str>,
    pub(crate) has_xf32_math: bool,
    pub(crate) is_grouped: bool,
    pub(crate) uses_pointer_arrays: bool,
    /// `None` leaves it to the release.
    pub(crate) allows_atomics: Option<bool>,
    pub(crate) prefers_few_compute_units: bool,
    /// Whether gfx90a's other way to multiply f16 is asked for, and whether its other rounding.
    pub(crate) alternative_f16: [bool; 2],
    /// Whether it came through rocBLAS's `_ex` functions.
    pub(crate) is_extended: bool,
    pub(crate) activation: Option<&'static str>,
    pub(crate) bias: Option<Bias>,
    /// The type of the auxiliary tensor E.
    pub(crate) aux: Option<&'static str>,
    pub(crate) is_gradient: bool,
    /// `Scalar` or `Vector`.
    pub(crate) input_scales: Option<&'static str>,
    /// For each of A and B, how many elements share a scale; or 0.
    pub(crate) scale_blocks: [i64; 2],
    pub(crate) scales_cd: bool,
    pub(crate) has_alpha_vector: bool,
    pub(crate) writes_amax: bool,
    pub(crate) swizzled: [bool; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bias {
    pub(crate) data_type: &'static str,
    /// The tensor that a gradient sums: `A`, `B` or `D`.
    pub(crate) source: char,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// M, N, the batch and K.
    pub(crate) sizes: [u64; 4],
    /// Those of A, B, C and D.
    pub(crate) leading: [u64; 4],
    /// Whether C and D have the same strides.
    pub(crate) has_equal_strides: bool,
}

/// The values of alpha and beta that predicates tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Factor {
    Zero,
    One,
    MinusOne,
    Other,
}

impl Factor {
    pub(crate) fn of(value: f64) -> Self {
        match value {
            0.0 => Self::Zero,
            1.0 => Self::One,
            -1.0 => Self::MinusOne,
            _ => Self::Other,
        }
    }
}

/// The size of an element. The types of less than a byte count as one.
pub(crate) fn element_bytes(data_type: &str) -> u64 {
    match data_type {
        "Half" | "BFloat16" => 2,
        "Float" | "Int32" => 4,
        "Double" | "ComplexFloat" => 8,
        "ComplexDouble" => 16,
        _ => 1,
    }
}

impl ProblemKind {
    /// A GEMM with no epilogue and no special mode.
    pub(super) fn plain(
        product: Product,
        types: [&'static str; 4],
        compute: &'static str,
        layout: [char; 2],
    ) -> Self {
        Self {
            product,
            types,
            multiplied: [types[0], types[1]],
            compute,
            layout,
            refusal: None,
            has_xf32_math: false,
            is_grouped: false,
            uses_pointer_arrays: false,
            allows_atomics: Some(true),
            prefers_few_compute_units: false,
            alternative_f16: [false; 2],
            is_extended: false,
            activation: None,
            bias: None,
            aux: None,
            is_gradient: false,
            input_scales: None,
            scale_blocks: [0; 2],
            scales_cd: false,
            has_alpha_vector: false,
            writes_amax: false,
            swizzled: [false; 2],
        }
    }

    /// Its operation identifier, such as `Contraction_l_Alik_Bljk_Cijk_Dijk`.
    pub(crate) fn operation(&self) -> String {
        let side = |letter, plain: &str, transposed: &str| match letter {
            'N' => plain.to_owned(),
            'T' => transposed.to_owned(),
            _ => format!("{transposed}C"),
        };
        let a = side(self.layout[0], "Ailk", "Alik");
        let b = side(self.layout[1], "Bljk", "Bjlk");
        format!("Contraction_l_{a}_{b}_Cijk_Dijk")
    }

    pub(crate) fn accumulates_in_high_precision(&self) -> bool {
        element_bytes(self.compute) > element_bytes(self.types[0])
    }

    /// Its data types and layout alone.
    pub(crate) fn gemm(&self) -> Gemm {
        Gemm::new(&self.operation(), &self.types.map(String::from))
    }

    /// The activation as the bench program calls it.
    pub(crate) fn activation_word(&self) -> Option<String> {
        (self.activation).map(|name| name.replace("Silu", "swish").to_lowercase())
    }

    /// What A and B are multiplied as, in the users' words: `f16`, `f8*bf8`.
    pub(crate) fn multiplied_as(&self) -> String {
        let mut words = self.multiplied.map(data_type).to_vec();
        words.dedup();
        words.join("*")
    }
}

/// As in `f16 TN (grouped) with f32 bias, relu`.
impl fmt::Display for ProblemKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chosen = |choices: Vec<(bool, String)>| {
            Vec::from_iter(
                choices
                    .into_iter()
                    .filter_map(|(is_on, words)| is_on.then_some(words)),
            )
        };
        let is_usual_compute = match self.types[0] {
            "Int8" => self.compute == "Int32",
            input if element_bytes(input) <= 4 => self.compute == "Float",
            input => self.compute == input,
        };
        let is_converted = self.multiplied != self.types[..2];
        let mut gemm = self.gemm();
        gemm.modes.extend(chosen(vec![
            (
                is_converted,
                format!("multiplied as {}", self.multiplied_as()),
            ),
            (
                !is_usual_compute,
                format!("{} compute", data_type(self.compute)),
            ),
            (self.has_xf32_math, "xf32 math".into()),
            (self.is_grouped, "grouped".into()),
            (self.uses_pointer_arrays, "pointer arrays".into()),
            (self.alternative_f16[0], "alternative f16".into()),
            (self.swizzled[0], "A swizzled".into()),
            (self.swizzled[1], "B swizzled".into()),
        ]));
        let bias = self.bias.map(
            |Bias {
                 data_type: name,
                 source,
             }| match self.is_gradient {
                true => format!("{} bias gradient of {source}", data_type(name)),
                false => format!("{} bias", data_type(name)),
            },
        );
        let mut features = Vec::from_iter(bias);
        features.extend(self.activation_word());
        features.extend(self.aux.map(|name| format!("{} aux", data_type(name))));
        features
            .extend((self.input_scales).map(|how| format!("{} A/B scales", how.to_lowercase())));
        features.extend(chosen(vec![
            (self.scale_blocks != [0; 2], "block scales".into()),
            (self.scales_cd, "C/D scales".into()),
            (self.has_alpha_vector, "alpha vector".into()),
            (self.writes_amax, "amax".into()),
        ]));
        match features.is_empty() {
            true => gemm.fmt(out),
            false => write!(out, "{gemm} with {}", series(&features, "and")),
        }
    }
}

/// As `run --size` takes it: `MxNxKxBATCH`.
impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [m, n, batch, k] = self.sizes;
        write!(out, "{m}x{n}x{k}x{batch}")
    }
}

/// As in `f16 TN with relu, 1024x512x64x1`.
impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {}", self.kind, self.shapes[0])?;
        match self.shapes.len() - 1 {
            0 => Ok(()),
            more => write!(out, " and {more} more"),
        }
    }
}
