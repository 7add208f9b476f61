//! Chooses the problems that a solution is tried on.

use super::case::{LARGEST_ADDRESSED, check_size};
use super::demands::Demands;
use super::{COMPUTE_UNITS, Case, Solution, Unsupported, activations};
use crate::exec::element::{Element, Value};
use crate::exec::problem::{Activation, Axis, Bias, Matrix, Operand, Problem, Scaling, Size};
use crate::model::catalog::{InputScale, Tensor, VectorAxis};

/// The fewest passes of the loop that the runtime gives each part of a sum that it splits itself.
const PASSES_PER_PART: usize = 3;
/// The most workgroups that share all tiles. Few, so that each takes several.
const SHARED_GRID: usize = 3;
/// How many tiles one of those may have to take, before there are more of them.
const MOST_TILES_IN_TURN: usize = 8;

/// Kernels have separate code for whole and partial tiles, and for alpha 1 and beta 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Whole and partial tiles, the main and the tail loop, and every operand that there is.
    Everything,
    /// One whole tile and a bare product, with null pointers for what is optional.
    FastPath,
    /// Less than a tile and less than one pass of the loop, with beta 0 and ReLU.
    Small,
    /// The same size, with what else a caller may choose: another activation, and vectors along N.
    Options,
    /// Every operand that there is, for a caller that sets the size and varies the rest.
    Plain,
}

impl Solution {
    /// The first has several tiles and batches, unless `size` says otherwise. The seed decides which
    /// of the activations besides ReLU is tried.
    pub(crate) fn cases(&self, size: Option<Size>, seed: u64) -> Result<Vec<Case>, Unsupported> {
        let demands = Demands::of(self)?;
        let (_, compute) = self.types()?;
        let (usual, relu, others) = self.activations(&demands, compute)?;
        let other = others.get(self.turn(seed, others.len())).copied();
        let mut purposes = vec![
            (Purpose::Everything, usual),
            (Purpose::FastPath, usual),
            (Purpose::Small, relu.unwrap_or(usual)),
        ];
        if other.is_some() || self.listed.problem.has_vector_along_either_axis() {
            purposes.push((Purpose::Options, other.unwrap_or(usual)));
        }
        (purposes.into_iter())
            .map(|(purpose, activation)| self.case(purpose, activation, size, &demands))
            .collect()
    }

    /// Which of `count` choices this solution gets from the seed.
    pub(super) fn turn(&self, seed: u64, count: usize) -> usize {
        (seed.wrapping_add(self.listed.index as u64) % count.max(1) as u64) as usize
    }

    /// The activation of a plain call, ReLU if the caller may choose it, and the other choices.
    pub(super) fn activations(
        &self,
        demands: &Demands<'_>,
        compute: Element,
    ) -> Result<(Activation, Option<Activation>, Vec<Activation>), Unsupported> {
        let kind = &self.listed.problem;
        let element = self.activation_element(compute);
        let named = |name: &str| activations::named(name, element.is_integer());
        let fixed = (kind.activation.as_deref()).filter(|_| self.listed.mapping.fuses_activation);
        if !self.chooses_activation() {
            let name = fixed.unwrap_or("None");
            let unknown = || Unsupported::not_implemented(format!("the activation {name}"));
            return Ok((named(name).ok_or_else(unknown)?, None, Vec::new()));
        }
        let mut choices: Vec<_> = match demands.activations {
            Some(names) => names.iter().filter_map(|name| named(name)).collect(),
            None if kind.is_gradient => vec![Activation::GeluDerivative],
            None => vec![Activation::Relu],
        };
        // The tolerance for curves is that of f32.
        let is_precise = matches!(element, Element::F32 | Element::F64);
        choices.retain(|it| is_precise || !it.is_curved());
        if kind.is_gradient && kind.writes_e {
            choices.retain(|it| it.is_derivative());
            let (&first, rest) = (choices.split_first())
                .ok_or_else(|| Unsupported::not_implemented("this gradient's activation"))?;
            return Ok((first, None, rest.to_vec()));
        }
        let relu = choices.iter().copied().find(|&it| it == Activation::Relu);
        choices
            .retain(|it| !matches!(it, Activation::None | Activation::Relu) && !it.is_derivative());
        Ok((Activation::None, relu, choices))
    }

    fn size_for(&self, purpose: Purpose) -> Size {
        let mapping = &self.listed.mapping;
        let [rows, columns] = mapping.macro_tile.map(|extent| extent as usize);
        let (depth, gsu) = (self.depth(), mapping.global_split.max(1) as usize);
        let passes = match self.chooses_split() {
            true => 2 * PASSES_PER_PART,
            false => gsu + 2,
        };
        // The odd remainders differ, so that no two extents can be mistaken for each other.
        let (m, n, k, batch) = match purpose {
            Purpose::Everything => (rows + 3, columns + 5, passes * depth + 7, 2),
            Purpose::FastPath => (rows, columns, gsu.max(2) * depth, 1),
            Purpose::Small | Purpose::Options | Purpose::Plain => {
                (rows / 2 + 1, columns / 2 + 3, depth / 2 + 1, 1)
            }
        };
        Size { m, n, k, batch }
    }

    pub(super) fn case(
        &self,
        purpose: Purpose,
        activation: Activation,
        size: Option<Size>,
        demands: &Demands<'_>,
    ) -> Result<Case, Unsupported> {
        let kind = &self.listed.problem;
        let bias_type = match purpose {
            Purpose::Small => kind.bias_types.last(),
            _ => kind.bias_types.first(),
        };
        let is_along_n = purpose == Purpose::Options && kind.has_vector_along_either_axis();
        let mut case = Case {
            problems: Vec::new(),
            bias_type: self.element_or(bias_type, self.types()?.1)?,
            vector_axis: if is_along_n { Axis::N } else { Axis::M },
            is_in_place: demands.is_in_place,
            gsu: 1,
            overrides_split: false,
            shared_grid: 1,
            excerpt: None,
        };
        let fitted = |purpose| demands.fit(self.size_for(purpose));
        let mut sizes = vec![size.unwrap_or_else(|| fitted(purpose))];
        if kind.is_grouped && purpose == Purpose::Everything {
            sizes.push(fitted(Purpose::Small));
        }
        for size in sizes {
            let mut problem = self.bare_product(purpose, size, demands)?;
            problem.activation = activation;
            if purpose != Purpose::FastPath {
                self.set_factors(&mut problem, purpose);
                self.add_vectors(&mut problem, &case);
            }
            problem.alpha = demands.alpha.map_or(problem.alpha, Value::from);
            problem.beta = demands.beta.map_or(problem.beta, Value::from);
            demands.verify(&problem)?;
            check_size(&problem, LARGEST_ADDRESSED)?;
            case.problems.push(problem);
        }
        case.gsu = self.gsu_for(case.first());
        case.shared_grid = self.shared_grid_for(&case);
        self.within_memory(case)
    }

    /// The matrices in their types and with their padding, and no epilogue.
    fn bare_product(
        &self,
        purpose: Purpose,
        size: Size,
        demands: &Demands<'_>,
    ) -> Result<Problem, Unsupported> {
        let kind = &self.listed.problem;
        let (types @ [.., d], compute) = self.types()?;
        // Each matrix has its own padding, so that a stride taken from another one shows.
        let padding @ [.., d_padding] = match purpose {
            Purpose::FastPath => [0; 4],
            _ if self.needs_dense_output() => [3, 5, 0, 0],
            _ if demands.has_equal_strides => [3, 5, 2, 2],
            _ => [3, 5, 1, 2],
        };
        let mut problem =
            Problem::plain(size, types, compute, self.transforms()?).with_padding(padding);
        if kind.writes_e {
            let element = self.element_or(kind.e_type.as_ref(), d)?;
            problem.e = Some(Matrix::padded(element, size.m, size.n, 2 * d_padding));
        }
        problem.sparse = kind.sparse.and_then(operand);
        problem.has_amax = kind.writes_amax;
        Ok(problem)
    }

    fn set_factors(&self, problem: &mut Problem, purpose: Purpose) {
        let is_complex = problem.compute.is_complex();
        let scalar = |re, im| Value {
            re,
            im: if is_complex { im } else { 0.0 },
        };
        let (mut alpha, mut beta) = (scalar(2.0, -1.0), scalar(3.0, 2.0));
        if problem.activation.is_curved() && !problem.activation.is_derivative() {
            // Sums grow with the root of K, and curves are straight beyond about 4.
            let scales = if self.listed.problem.scale_ab.is_some() {
                4
            } else {
                1
            };
            let spread = problem.size.k.isqrt().next_power_of_two() * scales;
            (alpha, beta) = ((1.0 / spread as f64).into(), 0.5.into());
        }
        problem.alpha = alpha;
        if purpose != Purpose::Small && !self.listed.problem.ignores_beta {
            problem.beta = beta;
        }
    }

    pub(super) fn add_vectors(&self, problem: &mut Problem, case: &Case) {
        let kind = &self.listed.problem;
        let axis = |axis: VectorAxis| match axis {
            VectorAxis::None => None,
            VectorAxis::N => Some(Axis::N),
            VectorAxis::Either => Some(case.vector_axis),
            _ => Some(Axis::M),
        };
        problem.bias_sums = self.bias_source();
        let bias_axis = match problem.bias_sums {
            Some(Operand::B) => Some(Axis::N),
            Some(_) => Some(Axis::M),
            None => axis(kind.bias),
        };
        problem.bias = bias_axis.map(|along| Bias {
            element: case.bias_type,
            along,
            batch_stride: 0,
        });
        problem.alpha_vector = axis(kind.alpha_vector);
        problem.scale_cd = kind.scales_cd;
        problem.scale_ab = kind.scale_ab.as_ref().map(|scale| match scale {
            InputScale::Vector => Scaling::Vector,
            _ => Scaling::Scalar,
        });
    }

    /// What a gradient sums into the bias.
    pub(super) fn bias_source(&self) -> Option<Operand> {
        let kind = &self.listed.problem;
        let first = kind.bias_sources.first().copied().unwrap_or(Tensor::D);
        operand(first).filter(|_| kind.is_gradient && kind.bias.is_present())
    }

    /// The split as the catalog has it, or as the runtime would choose it to fill the GPU.
    pub(super) fn gsu_for(&self, problem: &Problem) -> usize {
        if !self.chooses_split() {
            return self.usual_gsu();
        }
        let by_depth = problem.size.k / self.depth() / PASSES_PER_PART;
        (COMPUTE_UNITS / self.all_tiles(problem))
            .min(by_depth)
            .max(1)
    }

    /// The runtime goes by the GPU's compute units, of which a small problem would leave most idle.
    pub(super) fn shared_grid_for(&self, case: &Case) -> usize {
        let problem = case.first();
        let (tiles, shares) = match self.listed.mapping.is_stream_k {
            true => (
                self.all_tiles(problem),
                self.all_tiles(problem) * self.passes(problem),
            ),
            false => {
                let tiles = self.all_tiles(problem) / problem.size.batch * case.gsu;
                (tiles, tiles)
            }
        };
        (tiles / MOST_TILES_IN_TURN)
            .clamp(SHARED_GRID, COMPUTE_UNITS)
            .min(shares)
    }
}

fn operand(tensor: Tensor) -> Option<Operand> {
    match tensor {
        Tensor::A => Some(Operand::A),
        Tensor::B => Some(Operand::B),
        Tensor::D => Some(Operand::D),
        Tensor::C | Tensor::E => None,
    }
}
