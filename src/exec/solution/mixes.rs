//! Further problems of one tile or four, for the code that the first ones may not have reached.

use super::cases::Purpose;
use super::demands::Demands;
use super::{Case, Solution, Unsupported};
use crate::exec::problem::{Activation, Axis, Size};
use crate::model::catalog::Accumulation;

/// No kernel loads more elements at once, and an edge has code for each remainder of that number.
const WIDEST_LOAD: usize = 16;

/// What an epilogue branches on, and the length of the sum.
#[derive(Clone, Copy)]
struct Mix {
    purpose: Purpose,
    /// `None` stands for a value that no kernel has a shortcut for.
    alpha: Option<f64>,
    beta: Option<f64>,
    /// The tiles along M and along N.
    tiles: usize,
    /// The rows and columns that the last tile lacks.
    missing: [usize; 2],
    /// The whole passes of the loop for each part of the sum, and the steps of its tail.
    passes: usize,
    tail: usize,
}

const ANY: Option<f64> = None;
const ZERO: Option<f64> = Some(0.0);
const ONE: Option<f64> = Some(1.0);
const WHOLE: [usize; 2] = [0, 0];
/// A tail that lacks only one step of a whole pass, so that all of its loads count.
const LONGEST: usize = usize::MAX;

const fn mix(alpha: Option<f64>, beta: Option<f64>, missing: [usize; 2], k: [usize; 2]) -> Mix {
    let [passes, tail] = k;
    Mix {
        purpose: Purpose::Plain,
        alpha,
        beta,
        tiles: 1,
        missing,
        passes,
        tail,
    }
}

/// Tiles that are not the first, so that a workgroup's own offsets count.
const fn four_tiles(alpha: Option<f64>, missing: [usize; 2]) -> Mix {
    Mix {
        tiles: 2,
        ..mix(alpha, ZERO, missing, [1, 0])
    }
}

/// Each is tried once. Loops that prefetch leave by another way after one, two or three passes.
/// Alpha is never 0, since the libraries then launch another problem, with K of 0.
const FACTORS: [Mix; 8] = [
    four_tiles(ANY, WHOLE),
    four_tiles(ANY, [1, 1]),
    mix(ONE, ANY, WHOLE, [3, 0]),
    four_tiles(ONE, WHOLE),
    // Only its edge keeps each of these from the fast epilogue.
    mix(ONE, ZERO, [1, 0], [1, 0]),
    mix(ONE, ZERO, [0, 1], [2, 0]),
    mix(ONE, ZERO, [1, 0], [2, 1]),
    mix(ONE, ONE, [0, 1], [1, 2]),
];

/// Each is tried once, with ReLU. An edge along N keeps the wide stores that one along M gives up,
/// and these tiles are so nearly whole that every register of sums is stored. Only a long sum is
/// staggered.
const EDGES: [Mix; 4] = [
    mix(ANY, ZERO, [0, 1], [0, LONGEST]),
    mix(ANY, ZERO, [1, 0], [1, LONGEST]),
    mix(ANY, ANY, [0, 1], [9, 0]),
    mix(ANY, ANY, [1, 0], [1, 0]),
];

/// No power of two, so that the kernel's division by it counts.
const GIVEN_SPLIT: usize = 5;

/// Each is tried once with that split. A kernel then only stores its parts, and has code of its own
/// for that: for a whole tile, and for each kind of edge.
const PARTS: [Mix; 3] = [
    mix(ANY, ANY, WHOLE, [1, 1]),
    mix(ANY, ZERO, [1, 0], [1, 0]),
    mix(ANY, ZERO, [0, 1], [1, 0]),
];

/// With null pointers for what is optional, which the first problems only give the fast epilogue.
const BARE: Mix = Mix {
    purpose: Purpose::FastPath,
    ..mix(ONE, ONE, [1, 1], [1, 0])
};

/// For each type of bias, in the general epilogue after a tail loop, and in the fast one.
const BIASES: [Mix; 2] = [
    Mix {
        tiles: 2,
        ..mix(ANY, ANY, [2, 2], [0, 1])
    },
    four_tiles(ONE, WHOLE),
];

/// Each may have its own copy of every activation.
const EPILOGUES: [Mix; 5] = [
    mix(ANY, ANY, [2, 2], [1, 0]),
    mix(ANY, ZERO, WHOLE, [1, 0]),
    mix(ANY, ANY, WHOLE, [1, 0]),
    mix(ANY, ZERO, [3, 3], [1, 0]),
    mix(ONE, ZERO, WHOLE, [1, 0]),
];

impl Solution {
    /// Series of cases that each vary one thing, the most telling first. A series is worth following
    /// for as long as it reaches new code.
    pub(crate) fn series(
        &self,
        seed: u64,
        has_helpers: bool,
    ) -> Result<Vec<Vec<Case>>, Unsupported> {
        let mut series = self.series_with(None, seed)?;
        if self.may_be_given_split() && has_helpers {
            let demands = Demands::of(self)?;
            let (usual, ..) = self.activations(&demands, self.types()?.1)?;
            let case = |mix| self.mixed(mix, usual, Some(GIVEN_SPLIT), &demands).ok();
            // They come before the long series, which may use all the effort up.
            series.splice(
                FACTORS.len()..FACTORS.len(),
                PARTS.map(|it| Vec::from_iter(case(it))),
            );
        }
        // An application may take the split away. Only then does such a kernel run its own epilogue.
        if self.listed.arguments.takes_split && self.usual_gsu() > 1 {
            series.extend(self.series_with(Some(1), seed)?);
        }
        Ok(series)
    }

    /// Whether an application may have it split a sum that it would not, and a helper add the parts.
    pub(crate) fn may_be_given_split(&self) -> bool {
        let mapping = &self.listed.mapping;
        self.listed.arguments.takes_split
            && mapping.global_split == 1
            && !mapping.is_stream_k
            && mapping.accumulation == Accumulation::MultipleBuffers
    }

    fn series_with(&self, gsu: Option<usize>, seed: u64) -> Result<Vec<Vec<Case>>, Unsupported> {
        let (demands, kind) = (Demands::of(self)?, &self.listed.problem);
        let (usual, relu, mut others) = self.activations(&demands, self.types()?.1)?;
        // The first cases had the seed's own activation, so it comes last here.
        let turn = (self.turn(seed, others.len()) + 1).min(others.len());
        others.rotate_left(turn);
        others.extend(relu);
        // One that the predicates refuse is no case of this solution.
        let case = |mix, activation| self.mixed(mix, activation, gsu, &demands).ok();

        let mut series = Vec::from(FACTORS.map(|mix| Vec::from_iter(case(mix, usual))));
        series.extend(EDGES.map(|mix| Vec::from_iter(case(mix, relu.unwrap_or(usual)))));
        if self.listed.is_lite {
            series.push(Vec::from_iter(case(BARE, usual)));
        }
        let [general, fast] = BIASES;
        for (axis, mix) in [(Axis::M, general), (Axis::N, general), (Axis::M, fast)] {
            let with_bias = |name| {
                let mut case = case(mix, usual)?;
                (case.bias_type, case.vector_axis) = (self.element(name).ok()?, axis);
                Some(self.with_vectors(case))
            };
            if axis == Axis::M || kind.has_vector_along_either_axis() {
                let types = kind.bias_types.iter().rev();
                series.push(types.filter_map(|name| with_bias(name)).collect());
            }
        }
        let activated = |mix| Vec::from_iter(others.iter().filter_map(|&it| case(mix, it)));
        series.extend(EPILOGUES.map(activated));
        let edge = |missing| case(mix(ANY, ZERO, [missing; 2], [1, missing]), usual);
        // The mixes above lack up to three.
        series.push((4..WIDEST_LOAD).filter_map(edge).collect());
        Ok(series)
    }

    fn mixed(
        &self,
        mix: Mix,
        activation: Activation,
        gsu: Option<usize>,
        demands: &Demands<'_>,
    ) -> Result<Case, Unsupported> {
        let mapping = &self.listed.mapping;
        let [m, n] = [0, 1].map(|axis| {
            let extent = mapping.macro_tile[axis] as usize;
            mix.tiles * extent - mix.missing[axis] % extent
        });
        let parts = gsu.unwrap_or(mapping.global_split.max(1) as usize);
        let tail = mix.tail.min(self.depth() - 1);
        let k = (mix.passes * parts * self.depth() + tail).max(1);
        let size = demands.fit(Size { m, n, k, batch: 1 });
        let mut case = self.case(mix.purpose, activation, Some(size), demands)?;
        if let Some(gsu) = gsu {
            (case.gsu, case.overrides_split) = (gsu, true);
            case.shared_grid = self.shared_grid_for(&case);
        }
        let problem = &mut case.problems[0];
        if let (Some(alpha), None) = (mix.alpha, demands.alpha) {
            problem.alpha = alpha.into();
        }
        if let (Some(beta), None, false) =
            (mix.beta, demands.beta, self.listed.problem.ignores_beta)
        {
            problem.beta = beta.into();
        }
        Ok(case)
    }

    /// The case with the vectors that its bias type and axis now call for.
    fn with_vectors(&self, mut case: Case) -> Case {
        let mut problem = case.first().clone();
        self.add_vectors(&mut problem, &case);
        case.problems = vec![problem];
        case
    }
}
