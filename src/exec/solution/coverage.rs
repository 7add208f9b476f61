//! What a solution may have that `run` does not try: features that it refuses, and those that its
//! problems leave out.

use super::Solution;
use crate::model::catalog::Accumulation;

/// Real tiles are a few hundred long. The test problems grow with them.
const LARGEST_TILE: u32 = 2048;
const NEWEST_ARGUMENT_VERSION: u32 = 3;

impl Solution {
    /// What the solution can do that its cases leave out.
    pub(crate) fn unexercised(&self) -> Vec<&'static str> {
        let (problem, mapping) = (&self.listed.problem, &self.listed.mapping);
        let gaps = [
            (
                problem.is_grouped,
                "grouped launches whose arguments the application writes",
            ),
            (
                mapping.is_stream_k && self.listed.is_lite,
                "Stream-K's reduction in a second kernel",
            ),
            (
                mapping.is_stream_k && !self.listed.is_lite,
                "the kernel that clears Stream-K's flags",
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
        let mapping = &self.listed.mapping;
        let last_accumulation = match self.listed.is_lite {
            true => Accumulation::Fused,
            false => Accumulation::MultipleBuffers,
        };
        let [rows, columns] = mapping.macro_tile;
        let is_usual = |extent| (1..=LARGEST_TILE).contains(&extent);
        let has_usual_tile = [rows, columns, mapping.depth_u].into_iter().all(is_usual);
        let features = [
            (
                mapping.is_source && self.listed.is_lite,
                "a kernel that TensileLite compiles from source",
            ),
            (
                mapping.is_stream_k && mapping.is_stream_k_atomic,
                "atomic Stream-K",
            ),
            (
                mapping.is_persistent && self.listed.is_lite,
                "a persistent kernel of TensileLite",
            ),
            (mapping.packs_dimensions, "a packed dimension"),
            (
                mapping.accumulation > last_accumulation && !mapping.is_stream_k,
                "this globalAccumulation",
            ),
            (!has_usual_tile, "a tile that is empty or longer than 2048"),
            (self.listed.is_debug_kernel, "a debug kernel"),
        ];
        present(features).next()
    }

    fn unsupported_problem(&self) -> Option<&'static str> {
        let problem = &self.listed.problem;
        let is_universal = self.listed.arguments.is_universal == Some(true);
        let features = [
            (
                problem.is_grouped && !is_universal,
                "a kernel that takes only groups of problems",
            ),
            (problem.has_gated_residual, "a gated residual"),
            (problem.has_fused_all_to_all, "a fused all-to-all"),
            (
                problem.is_sparse && problem.sparse.is_none(),
                "this kind of sparsity",
            ),
            (
                problem.has_metadata_layout,
                "this layout of sparse metadata",
            ),
            (problem.is_swizzled(), "a swizzled operand"),
            (problem.is_block_scaled(), "block scaling"),
            (problem.has_initial_strides, "an initial stride"),
        ];
        present(features).next()
    }

    fn unsupported_launch(&self) -> Option<&'static str> {
        let (support, is_lite) = (&self.listed.arguments, self.listed.is_lite);
        let is_atomic = self.usual_gsu() > 1 && self.listed.mapping.accumulation.adds_in_place();
        let features = [
            (is_lite && is_atomic, "TensileLite's atomic split"),
            (
                is_lite && self.listed.problem.uses_pointer_arrays,
                "TensileLite's pointer arrays",
            ),
            (
                support.version > NEWEST_ARGUMENT_VERSION,
                "this version of the argument layout",
            ),
            (
                support.uses_space_filling_curve,
                "a space-filling order of the tiles",
            ),
            (
                self.listed.mapping.is_custom
                    && (self.listed.mapping.is_stream_k || support.version > 2),
                "a hand-written kernel with Stream-K or argument version 3",
            ),
            (
                self.listed.lists_its_launch,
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
