//! A catalog's solution, as far as launching its kernel needs it, and the launches that test it.

mod arguments;
mod cases;
mod launch;
mod order;
mod predicate;
#[cfg(test)]
mod tests;

use serde::Deserialize;

pub(crate) use self::cases::Case;
pub(crate) use self::launch::{Grid, Launch, Output};
use self::predicate::Predicate;
use super::element::Element;
use super::problem::Transform;
use crate::formats::msgpack;

/// Real tiles are a few hundred long. The test problems grow with them.
const LARGEST_TILE: u16 = 2048;

/// Something that tl-lint cannot try, as a whole sentence.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unsupported(pub(crate) String);

impl Unsupported {
    fn not_implemented(what: impl std::fmt::Display) -> Self {
        Self(format!("{what} is not implemented"))
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Solution {
    #[serde(skip)]
    processor: String,
    name: String,
    /// Only TensileLite has it.
    kernel_name: Option<String>,
    #[serde(default)]
    debug_kernel: bool,
    size_mapping: SizeMapping,
    problem_type: ProblemType,
    #[serde(default)]
    internal_args_support: InternalArguments,
    problem_predicate: Predicate,
    task_predicate: Option<Predicate>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SizeMapping {
    work_group: [u16; 3],
    macro_tile: [u16; 3],
    depth_u: u16,
    global_split_u: i16,
    global_accumulation: u8,
    global_split_u_coalesced: bool,
    global_split_u_work_group_mapping_round_robin: bool,
    stagger_u: u32,
    stagger_stride_shift: u32,
    stagger_u_mapping: u32,
    work_group_mapping: i32,
    #[serde(rename = "workGroupMappingXCC")]
    mapping_xcc: i32,
    #[serde(rename = "workGroupMappingXCCGroup")]
    mapping_xcc_group: i32,
    workspace_size_per_elem_c: u16,
    #[serde(rename = "CustomKernelName")]
    custom_kernel_name: String,
    activation_fused: bool,
    source_kernel: bool,
    stream_k: i32,
    persistent_kernel: i32,
    pack_batch_dims: i32,
    pack_summation_dims: i32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ProblemType {
    operation_identifier: String,
    a_type: String,
    b_type: String,
    c_type: String,
    d_type: String,
    e_type: Option<String>,
    compute_type: Option<String>,
    high_precision_accumulate: bool,
    use_beta: Option<bool>,
    strided_batched: Option<bool>,
    use_bias: Flag,
    bias_data_type_white_list: Vec<String>,
    use_e: bool,
    #[serde(rename = "useScaleAB")]
    use_scale_ab: Flag,
    #[serde(rename = "useScaleCD")]
    use_scale_cd: bool,
    use_scale_alpha_vec: Flag,
    activation_type: Option<String>,
    activation_arg_length: u32,
    grouped_gemm: bool,
    use_gradient: bool,
    sparse: Flag,
    swizzle_tensor_a: bool,
    swizzle_tensor_b: bool,
    output_amax_d: bool,
    stochastic_rounding: bool,
    mx_block_a: u32,
    mx_block_b: u32,
    #[serde(rename = "useInitialStridesAB")]
    use_initial_strides_ab: bool,
    #[serde(rename = "useInitialStridesCD")]
    use_initial_strides_cd: bool,
}

/// A switch that has grown into a number or a word in later releases.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(untagged)]
enum Flag {
    Bool(bool),
    Number(i64),
    Word(String),
}

impl Default for Flag {
    fn default() -> Self {
        Self::Bool(false)
    }
}

impl Flag {
    fn is_on(&self) -> bool {
        match self {
            Self::Bool(on) => *on,
            Self::Number(number) => *number != 0,
            Self::Word(word) => !word.is_empty(),
        }
    }
}

/// Which launch parameters a TensileLite kernel takes as arguments, and in which layout.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct InternalArguments {
    version: u32,
    use_universal_args: Option<bool>,
    wgm: bool,
    stagger_u: bool,
}

/// Where the workgroups that share one sum leave their parts of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Split {
    /// One workgroup has the whole sum.
    None,
    /// They add to D, which another kernel has set to `beta * C`.
    IntoD,
    /// In a workspace of this many slices, which another kernel sums and finishes.
    Workspace { slices: usize },
    /// In a workspace that the last of them to arrive sums and finishes.
    Fused,
}

impl Solution {
    /// Reads a solution's MessagePack map.
    pub(crate) fn parse(bytes: &[u8], processor: &str) -> Result<Self, Unsupported> {
        let mut solution: Self = msgpack::deserialize(bytes)
            .map_err(|error| Unsupported(format!("the solution {error}")))?;
        solution.processor = processor.to_owned();
        match solution.unsupported_feature() {
            Some(feature) => Err(Unsupported::not_implemented(feature)),
            None => Ok(solution),
        }
    }

    pub(crate) fn kernel(&self) -> &str {
        self.kernel_name.as_ref().unwrap_or(&self.name)
    }

    /// What the solution can do that its cases leave out.
    pub(crate) fn unexercised(&self) -> Vec<&'static str> {
        let gaps = [
            (
                self.leaves_epilogue(),
                "the second kernel of a split sum, which applies alpha, beta and the epilogue",
            ),
            (
                self.split() == Split::IntoD,
                "the kernel that scales C before an atomic split sum",
            ),
            (self.chooses_activation(), "activations other than ReLU"),
            (
                self.problem_type.grouped_gemm,
                "grouped launches of several problems",
            ),
        ];
        gaps.into_iter()
            .filter_map(|(applies, gap)| applies.then_some(gap))
            .collect()
    }

    /// Whether a second kernel applies alpha, beta and the rest.
    fn leaves_epilogue(&self) -> bool {
        matches!(self.split(), Split::Workspace { .. })
    }

    fn is_lite(&self) -> bool {
        self.kernel_name.is_some()
    }

    fn is_custom(&self) -> bool {
        !self.size_mapping.custom_kernel_name.is_empty()
    }

    fn chooses_activation(&self) -> bool {
        let kind = self.problem_type.activation_type.as_deref();
        self.size_mapping.activation_fused && matches!(kind, Some("All" | "Hipblaslt_all"))
    }

    fn uses_pointer_arrays(&self) -> bool {
        self.problem_type.strided_batched == Some(false)
    }

    fn unsupported_feature(&self) -> Option<&'static str> {
        let (mapping, problem) = (&self.size_mapping, &self.problem_type);
        let activation = problem.activation_type.as_deref().unwrap_or("None");
        let is_atomic = self.gsu() > 1 && mapping.global_accumulation < 2;
        let extents = [
            mapping.macro_tile[0],
            mapping.macro_tile[1],
            mapping.depth_u,
        ];
        let is_odd_tile = extents
            .iter()
            .any(|extent| !(1..=LARGEST_TILE).contains(extent));
        let features = [
            (mapping.source_kernel, "a kernel compiled from source"),
            (mapping.stream_k != 0, "Stream-K"),
            (mapping.persistent_kernel != 0, "a persistent kernel"),
            (
                mapping.pack_batch_dims != 0 || mapping.pack_summation_dims != 0,
                "a packed dimension",
            ),
            (
                mapping.global_accumulation > 2 + u8::from(self.is_lite()),
                "this globalAccumulation",
            ),
            (is_odd_tile, "a tile that is empty or longer than 2048"),
            (self.debug_kernel, "a debug kernel"),
            (
                problem.grouped_gemm && self.internal_args_support.use_universal_args != Some(true),
                "a kernel that takes only groups of problems",
            ),
            (problem.use_gradient, "a gradient epilogue"),
            (problem.sparse.is_on(), "a sparse operand"),
            (
                problem.swizzle_tensor_a || problem.swizzle_tensor_b,
                "a swizzled operand",
            ),
            (
                problem.mx_block_a != 0 || problem.mx_block_b != 0,
                "block scaling",
            ),
            (problem.output_amax_d, "the amax output"),
            (problem.stochastic_rounding, "stochastic rounding"),
            (
                problem.use_initial_strides_ab || problem.use_initial_strides_cd,
                "an initial stride",
            ),
            (
                !matches!(activation, "None" | "Relu" | "All" | "Hipblaslt_all"),
                "a fixed activation other than ReLU",
            ),
            (self.is_lite() && is_atomic, "TensileLite's atomic split"),
            (
                self.is_lite() && self.uses_pointer_arrays(),
                "TensileLite's pointer arrays",
            ),
            (
                self.internal_args_support.version > 2,
                "this version of the argument layout",
            ),
        ];
        features
            .into_iter()
            .find(|&(present, _)| present)
            .map(|(_, name)| name)
    }

    /// How many workgroups share one sum. Where the runtime would choose, it is 1.
    fn gsu(&self) -> usize {
        self.size_mapping.global_split_u.max(1) as usize
    }

    fn split(&self) -> Split {
        let gsu = self.gsu();
        match self.size_mapping.global_accumulation {
            0 if gsu > 1 => Split::IntoD,
            0 => Split::None,
            _ if gsu == 1 && self.is_lite() => Split::None,
            1 => Split::Workspace { slices: 1 },
            2 => Split::Workspace { slices: gsu },
            _ => Split::Fused,
        }
    }

    /// Reads `Contraction_l_Alik_BjlkC_Cijk_Dijk`, where a last `C` means conjugated.
    fn transforms(&self) -> Result<[Transform; 2], Unsupported> {
        let operation = &self.problem_type.operation_identifier;
        let transform = |indices: &str, plain: &str, transposed: &str| {
            let (order, conjugate) = indices
                .strip_suffix('C')
                .map_or((indices, false), |rest| (rest, true));
            let transpose = order == transposed;
            (transpose || order == plain).then_some(Transform {
                transpose,
                conjugate,
            })
        };
        (operation.strip_prefix("Contraction_l_"))
            .and_then(|rest| rest.strip_suffix("_Cijk_Dijk")?.split_once('_'))
            .and_then(|(a, b)| Some([transform(a, "Ailk", "Alik")?, transform(b, "Bljk", "Bjlk")?]))
            .ok_or_else(|| Unsupported::not_implemented(format!("the operation {operation}")))
    }
}

/// A catalog's name for a type. Releases up to 2024 call gfx942's 8-bit floats by the plain names.
fn element(name: &str, processor: &str) -> Result<Element, Unsupported> {
    let is_fnuz = processor.starts_with("gfx94");
    Ok(match name {
        "Double" => Element::F64,
        "Float" => Element::F32,
        "XFloat32" => Element::XF32,
        "Half" => Element::F16,
        "BFloat16" => Element::BF16,
        "Float8" if !is_fnuz => Element::F8,
        "BFloat8" if !is_fnuz => Element::BF8,
        "Float8" | "Float8_fnuz" => Element::F8Fnuz,
        "BFloat8" | "BFloat8_fnuz" => Element::BF8Fnuz,
        "Int8" => Element::I8,
        "Int32" => Element::I32,
        "ComplexFloat" => Element::ComplexF32,
        "ComplexDouble" => Element::ComplexF64,
        _ => return Err(Unsupported::not_implemented(format!("the type {name}"))),
    })
}
