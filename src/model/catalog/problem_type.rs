//! A solution's `problemType`: the operation, its data types and its epilogue.

use super::scalar::{level, switch, text};
use crate::formats::msgpack::{Error, Kind, Reader};
use crate::model::service::Capability;

/// A, B, C and D. A predicate may list further types after theirs.
const MATRICES: usize = 4;

/// The problems that a solution serves. Releases differ in their keys, so each has a default.
#[derive(Debug, Default)]
pub(crate) struct ProblemType {
    /// The operation identifier, such as `Contraction_l_Alik_Bljk_Cijk_Dijk`.
    pub(crate) operation: String,
    /// The types of A, B, C and D.
    pub(crate) types: [String; MATRICES],
    /// What A and B are converted to before they are multiplied. Empty in classic Tensile.
    pub(crate) multiplied_types: [String; 2],
    pub(crate) has_xf32_math: bool,
    pub(crate) e_type: Option<String>,
    /// The type of alpha and beta. Classic Tensile does not record it.
    pub(crate) compute_type: Option<String>,
    pub(crate) accumulates_in_high_precision: bool,
    pub(crate) ignores_beta: bool,
    pub(crate) uses_pointer_arrays: bool,
    pub(crate) is_grouped: bool,
    pub(crate) is_gradient: bool,
    pub(crate) writes_e: bool,
    pub(crate) bias: VectorAxis,
    pub(crate) bias_types: Vec<String>,
    /// The tensors that a bias gradient may sum.
    pub(crate) bias_sources: Vec<Tensor>,
    pub(crate) alpha_vector: VectorAxis,
    pub(crate) scale_ab: Option<InputScale>,
    pub(crate) scales_cd: bool,
    /// One activation's name, or `All` or `Hipblaslt_all` where the caller chooses.
    pub(crate) activation: Option<String>,
    pub(crate) activation_type: String,
    pub(crate) activation_arguments: u32,
    pub(crate) activation_is_unguarded: bool,
    pub(crate) has_gated_residual: bool,
    pub(crate) has_fused_all_to_all: bool,
    pub(crate) is_sparse: bool,
    /// Which of A and B is sparse, if its number is known.
    pub(crate) sparse: Option<Tensor>,
    /// Whether the sparse operand's metadata is laid out in any but the original way.
    pub(crate) has_metadata_layout: bool,
    /// Whether A is swizzled, and whether B is.
    pub(crate) swizzled: [bool; 2],
    /// How many elements of A, and of B, share a scale; 0 for no block scales.
    pub(crate) scale_blocks: [i64; 2],
    pub(crate) writes_amax: bool,
    pub(crate) rounds_stochastically: bool,
    pub(crate) has_initial_strides: bool,
}

/// The dimension that a bias or an alpha vector runs along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum VectorAxis {
    /// There is no such vector.
    #[default]
    None,
    M,
    N,
    /// The caller chooses, with the argument `factorDim`.
    Either,
    /// A number that is newer than this reader.
    Other,
}

impl VectorAxis {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        Ok(Self::numbered(level(reader)?.into()))
    }

    pub(crate) fn numbered(number: i64) -> Self {
        match number {
            0 => Self::None,
            1 => Self::M,
            2 => Self::N,
            3 => Self::Either,
            _ => Self::Other,
        }
    }

    pub(crate) fn is_present(self) -> bool {
        self != Self::None
    }

    /// The axes that a kernel with both vectors has to serve.
    pub(crate) fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::M, Self::N) | (Self::N, Self::M) => Self::Either,
            _ => self.max(other),
        }
    }
}

/// The tensors of a GEMM, in the order of their numbers in a catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tensor {
    A,
    B,
    C,
    D,
    E,
}

impl Tensor {
    /// `None` for the number of any other tensor, such as the bias itself.
    fn read(reader: &mut Reader<'_>) -> Result<Option<Self>, Error> {
        let known = [Self::A, Self::B, Self::C, Self::D, Self::E];
        Ok(known.get(usize::from(level(reader)?)).copied())
    }

    /// The operand that a value of `Sparse` stands for.
    pub(crate) fn sparse(number: i64) -> Option<Self> {
        match number {
            1 => Some(Self::A),
            2 => Some(Self::B),
            _ => None,
        }
    }
}

/// How A and B are scaled.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum InputScale {
    Scalar,
    Vector,
    /// A name that is newer than this reader.
    Other(String),
}

impl InputScale {
    fn read(reader: &mut Reader<'_>) -> Result<Option<Self>, Error> {
        // It was a boolean before there were vector scales.
        if reader.peek()? == Kind::Boolean {
            return Ok(reader.boolean()?.then_some(Self::Scalar));
        }
        let name = reader.string()?;
        Ok((!name.is_empty()).then(|| Self::named(name)))
    }

    pub(crate) fn named(name: &str) -> Self {
        match name {
            "Scalar" => Self::Scalar,
            "Vector" => Self::Vector,
            other => Self::Other(other.into()),
        }
    }
}

impl ProblemType {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut problem = Self::default();
        for _ in 0..reader.map()? {
            problem.read_field(reader)?;
        }
        Ok(problem)
    }

    fn read_field(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        match reader.key()? {
            b"operationIdentifier" => self.operation = text(reader)?,
            [tensor @ b'a'..=b'd', b'T', b'y', b'p', b'e'] => {
                self.types[usize::from(tensor - b'a')] = text(reader)?
            }
            b"computeInputType" => {
                let name = text(reader)?;
                self.multiplied_types = [name.clone(), name];
            }
            b"computeInputTypeA" => self.multiplied_types[0] = text(reader)?,
            b"computeInputTypeB" => self.multiplied_types[1] = text(reader)?,
            b"f32XdlMathOp" => self.has_xf32_math = text(reader)? == "XFloat32",
            b"eType" => self.e_type = Some(text(reader)?),
            b"computeType" => self.compute_type = Some(text(reader)?),
            b"highPrecisionAccumulate" => self.accumulates_in_high_precision = switch(reader)?,
            b"useBeta" => self.ignores_beta = !switch(reader)?,
            b"stridedBatched" => self.uses_pointer_arrays = level(reader)? == 0,
            b"groupedGemm" => self.is_grouped = level(reader)? != 0,
            b"useGradient" => self.is_gradient = level(reader)? != 0,
            b"useE" => self.writes_e = level(reader)? != 0,
            b"useBias" => self.bias = VectorAxis::read(reader)?,
            b"biasDataTypeWhiteList" => self.bias_types = short_list(reader, text)?,
            b"biasSrcWhiteList" => {
                let sources = short_list(reader, Tensor::read)?;
                self.bias_sources = sources.into_iter().flatten().collect();
            }
            b"useScaleAlphaVec" => self.alpha_vector = VectorAxis::read(reader)?,
            b"useScaleAB" => self.scale_ab = InputScale::read(reader)?,
            b"useScaleCD" => self.scales_cd = level(reader)? != 0,
            b"activationType" => {
                let is_named = |name: &String| !matches!(name.as_str(), "" | "None" | "none");
                self.activation = Some(text(reader)?).filter(is_named);
            }
            b"activationComputeDataType" => self.activation_type = text(reader)?,
            b"activationArgLength" => self.activation_arguments = reader.integer()?,
            b"activationNoGuard" => self.activation_is_unguarded = level(reader)? != 0,
            b"useGateResidual" => self.has_gated_residual = switch(reader)?,
            b"fusedGemmA2A" => self.has_fused_all_to_all = switch(reader)?,
            b"sparse" => {
                let side = level(reader)?;
                self.is_sparse = side != 0;
                self.sparse = Tensor::sparse(side.into());
            }
            b"metadataLayout" => self.has_metadata_layout = switch(reader)?,
            b"swizzleTensorA" => self.swizzled[0] = switch(reader)?,
            b"swizzleTensorB" => self.swizzled[1] = switch(reader)?,
            b"mxBlockA" => self.scale_blocks[0] = level(reader)?.into(),
            b"mxBlockB" => self.scale_blocks[1] = level(reader)?.into(),
            b"outputAmaxD" => self.writes_amax = switch(reader)?,
            b"stochasticRounding" => self.rounds_stochastically = switch(reader)?,
            b"useInitialStridesAB" | b"useInitialStridesCD" => {
                self.has_initial_strides |= switch(reader)?
            }
            _ => reader.skip()?,
        }
        Ok(())
    }

    /// Whether it has the sizes M, N, batch and K, and no others.
    pub(super) fn is_gemm(&self) -> bool {
        self.operation.starts_with("Contraction_l_") && self.operation.ends_with("_Cijk_Dijk")
    }

    pub(crate) fn has_vector_along_either_axis(&self) -> bool {
        [self.bias, self.alpha_vector].contains(&VectorAxis::Either)
    }

    pub(crate) fn is_swizzled(&self) -> bool {
        self.swizzled.contains(&true)
    }

    pub(crate) fn is_block_scaled(&self) -> bool {
        self.scale_blocks != [0; 2]
    }

    /// What it serves in its users' words, such as "f16 TN with bias".
    pub(crate) fn describe(&self) -> String {
        Capability::of_catalog(self, &[]).to_string()
    }

    /// Its data types and operation as the catalog spells them, and then its features.
    pub(crate) fn identifier_with_features(&self) -> String {
        let features = [
            (self.uses_pointer_arrays, "pointer arrays"),
            (self.is_grouped, "grouped"),
            (self.is_gradient, "gradient"),
            (self.writes_e, "auxiliary output"),
            (self.bias.is_present(), "bias"),
            (self.alpha_vector.is_present(), "alpha vector"),
            (self.scale_ab.is_some(), "scaled A and B"),
            (self.scales_cd, "scaled C and D"),
            (self.activation.is_some(), "activation"),
        ];
        let present = features.into_iter().filter(|&(has, _)| has);
        present.fold(
            identifier(&self.operation, &self.types),
            |text, (_, name)| format!("{text}, {name}"),
        )
    }
}

/// `Half/Half/Float/Float Contraction_l_Alik_Bljk_Cijk_Dijk`, with the types of A to D. Baselines
/// and JSON reports hold this, and messages do not.
pub(super) fn identifier(operation: &str, types: &[String]) -> String {
    // The cap keeps one long string in a damaged file from being copied for every route.
    let mut types: Vec<_> = types
        .iter()
        .take(MATRICES)
        .map(|name| format!("{name:.40}"))
        .collect();
    if types.iter().all(|name| *name == types[0]) {
        types.truncate(1);
    }
    format!("{} {operation:.100}", types.join("/"))
        .trim()
        .into()
}

/// Reads a list of data types or tensors. Each item adds helper names, so their number is bounded.
fn short_list<'a, T>(
    reader: &mut Reader<'a>,
    item: fn(&mut Reader<'a>) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    const MAX_ITEMS: usize = 256;
    if { *reader }.array()? > MAX_ITEMS {
        return Err(reader.invalid("more types or sources of bias than the limit of 256"));
    }
    reader.list(item)
}
