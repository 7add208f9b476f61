//! What a solution may have that `run` does not try: features that it refuses, and those that its
//! problems leave out.

use super::fields::accumulation;
use super::{Solution, Split};

/// Real tiles are a few hundred long. The test problems grow with them.
const LARGEST_TILE: u16 = 2048;
const NEWEST_ARGUMENT_VERSION: u32 = 2;

impl Solution {
    /// What the solution can do that its cases leave out.
    pub(crate) fn unexercised(&self) -> Vec<&'static str> {
        let problem = &self.problem_type;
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
            (problem.grouped_gemm, "grouped launches of several problems"),
            (
                problem.has_vector_along_either_axis(),
                "a bias or alpha vector along N, where the caller may choose",
            ),
        ];
        present(gaps).collect()
    }

    pub(super) fn unsupported_feature(&self) -> Option<&'static str> {
        (self.unsupported_kind_of_kernel())
            .or_else(|| self.unsupported_problem())
            .or_else(|| self.unsupported_launch())
    }

    fn unsupported_kind_of_kernel(&self) -> Option<&'static str> {
        let mapping = &self.size_mapping;
        let strategy = mapping
            .tile_processing_strategy
            .as_deref()
            .unwrap_or("None");
        let last_accumulation = match self.is_lite() {
            true => accumulation::FUSED,
            false => accumulation::MULTIPLE_BUFFERS,
        };
        let is_packed = mapping.pack_batch_dims != 0 || mapping.pack_summation_dims != 0;
        let [rows, columns, _] = mapping.macro_tile;
        let is_usual = |extent| (1..=LARGEST_TILE).contains(&extent);
        let has_usual_tile = [rows, columns, mapping.depth_u].into_iter().all(is_usual);
        let features = [
            (mapping.source_kernel, "a kernel compiled from source"),
            (mapping.stream_k != 0 || strategy == "StreamK", "Stream-K"),
            (
                mapping.persistent_kernel != 0 || strategy != "None",
                "a persistent kernel",
            ),
            (is_packed, "a packed dimension"),
            (
                mapping.global_accumulation > last_accumulation,
                "this globalAccumulation",
            ),
            (!has_usual_tile, "a tile that is empty or longer than 2048"),
            (self.debug_kernel, "a debug kernel"),
        ];
        present(features).next()
    }

    fn unsupported_problem(&self) -> Option<&'static str> {
        let problem = &self.problem_type;
        let is_universal = self.internal_args_support.use_universal_args == Some(true);
        let is_swizzled = problem.swizzle_tensor_a || problem.swizzle_tensor_b;
        let is_block_scaled = problem.mx_block_a != 0 || problem.mx_block_b != 0;
        let has_initial_stride = problem.use_initial_strides_ab || problem.use_initial_strides_cd;
        let activation = problem.activation_type.as_deref().unwrap_or("None");
        let is_known_activation = matches!(activation, "None" | "Relu" | "All" | "Hipblaslt_all");
        let features = [
            (
                problem.grouped_gemm && !is_universal,
                "a kernel that takes only groups of problems",
            ),
            (problem.use_gradient, "a gradient epilogue"),
            (problem.use_gate_residual.is_on(), "a gated residual"),
            (problem.fused_all_to_all.is_on(), "a fused all-to-all"),
            (problem.sparse.is_on(), "a sparse operand"),
            (is_swizzled, "a swizzled operand"),
            (is_block_scaled, "block scaling"),
            (problem.output_amax_d, "the amax output"),
            (problem.stochastic_rounding, "stochastic rounding"),
            (has_initial_stride, "an initial stride"),
            (!is_known_activation, "a fixed activation other than ReLU"),
        ];
        present(features).next()
    }

    fn unsupported_launch(&self) -> Option<&'static str> {
        let (support, is_lite) = (&self.internal_args_support, self.is_lite());
        let is_atomic = self.gsu() > 1
            && self.size_mapping.global_accumulation < accumulation::MULTIPLE_BUFFERS;
        let lists_its_launch = (self.custom_kernel.as_ref()).is_some_and(|it| it.is_hand_written());
        let features = [
            (is_lite && is_atomic, "TensileLite's atomic split"),
            (
                is_lite && self.uses_pointer_arrays(),
                "TensileLite's pointer arrays",
            ),
            (
                support.version > NEWEST_ARGUMENT_VERSION,
                "this version of the argument layout",
            ),
            (
                support.uses_space_filling_curve.is_on(),
                "a space-filling order of the tiles",
            ),
            (
                lists_its_launch,
                "a hand-written kernel whose launch `customKernel` describes",
            ),
        ];
        present(features).next()
    }
}

fn present<const N: usize>(
    features: [(bool, &'static str); N],
) -> impl Iterator<Item = &'static str> {
    features
        .into_iter()
        .filter_map(|(is_present, name)| is_present.then_some(name))
}
