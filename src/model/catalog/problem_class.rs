//! The type of problem that a route through the tree asks for, and the types that solutions take.

use std::ops::Range;
use std::sync::Arc;

use super::{Condition, InputScale, Predicate, ProblemType, Solution, Tensor, VectorAxis};
use crate::model::service::{Gemm, words};

/// A row and its solutions differ on this setting in working libraries.
const OPTIONAL_SETTING: &str = "SupportDeviceUserArguments";

/// The parts of a predicate that are about the operation, the data types and the settings.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct ProblemClass(Vec<Predicate>);

/// Adjacent solutions of a catalog that have one `problemType`.
#[derive(Debug)]
pub(crate) struct SolutionGroup {
    /// Their positions in the catalog.
    pub(crate) solutions: Range<usize>,
    /// What the first and the last of them take. The generator derives that from `problemType`, so
    /// the others need not be read, and with two a fault in one solution is not taken for all.
    pub(crate) samples: Vec<ProblemClass>,
}

/// A point on which a route and a solution differ, in words.
pub(crate) struct Conflict {
    pub(crate) what: String,
    pub(crate) asked: String,
    pub(crate) taken: String,
}

impl ProblemClass {
    pub(super) fn of(mut parts: Vec<Predicate>) -> Self {
        use Condition::{Activations, Operation, Setting, Types};
        parts.retain(|part| {
            matches!(
                part.condition,
                Operation(_) | Types(_) | Setting(_) | Activations(_)
            ) && part.name != OPTIONAL_SETTING
        });
        parts.sort_by(|a, b| a.name.cmp(&b.name));
        parts.dedup_by(|a, b| a.name == b.name);
        parts.shrink_to_fit();
        Self(parts)
    }

    pub(super) fn of_operation(operation: &str) -> Self {
        Self(vec![Predicate::of_operation(operation)])
    }

    /// What a solution's `problemType` states, which is what its kernel is launched for.
    pub(crate) fn stated_by(solution: &Solution) -> Self {
        let problem = &solution.problem;
        let mut class = match problem.operation.as_str() {
            "" => Self::default(),
            operation => Self::of_operation(operation),
        };
        if problem.types.iter().all(|name| !name.is_empty()) {
            class.0.push(Predicate {
                name: "TypesEqual".into(),
                condition: Condition::Types(problem.types.to_vec()),
            });
        }
        class
    }

    pub(super) fn types(&self) -> Option<&[String]> {
        self.0.iter().find_map(|part| match &part.condition {
            Condition::Types(types) => Some(&types[..]),
            _ => None,
        })
    }

    /// The activations that a caller may choose. Empty if it does not list them.
    pub(crate) fn activations(&self) -> &[String] {
        let listed = self.0.iter().find_map(|part| match &part.condition {
            Condition::Activations(names) => Some(&names[..]),
            _ => None,
        });
        listed.unwrap_or_default()
    }

    /// The problem type that `classes` ask for together, as far as they state it.
    pub(super) fn asked_by(classes: &[Arc<Self>]) -> ProblemType {
        let mut problem = ProblemType {
            accumulates_in_high_precision: true,
            ..ProblemType::default()
        };
        for part in classes.iter().flat_map(|class| &class.0) {
            match &part.condition {
                Condition::Operation(operation) => problem.operation = format!("{operation:.100}"),
                Condition::Types(types) => {
                    let name = |position| {
                        types
                            .get(position)
                            .map(|name: &String| format!("{name:.40}"))
                    };
                    problem.types = [0, 1, 2, 3].map(|it| name(it).unwrap_or_default());
                    problem.multiplied_types =
                        [name(4), name(5).or(name(4))].map(Option::unwrap_or_default);
                }
                Condition::Setting(value) => set(&mut problem, &part.name, value),
                _ => {}
            }
        }
        problem
    }

    /// The points that both state, and on which they differ.
    pub(crate) fn conflicts<'a>(&'a self, taken: &'a Self) -> impl Iterator<Item = Conflict> + 'a {
        self.0.iter().filter_map(|asked| {
            let taken = taken.0.iter().find(|taken| taken.name == asked.name)?;
            let (what, asked, taken) = match (&asked.condition, &taken.condition) {
                (Condition::Operation(a), Condition::Operation(b)) if a != b => {
                    let layout = |operation| Gemm::new(operation, &[]).layout;
                    ("the layout".into(), layout(a), layout(b))
                }
                (Condition::Types(a), Condition::Types(b))
                    if a.iter().zip(b).any(|(a, b)| a != b) =>
                {
                    let each = |names: &[String]| {
                        Vec::from_iter(names.iter().map(|it| words::data_type(it))).join("/")
                    };
                    ("the types".into(), each(a), each(b))
                }
                (Condition::Setting(a), Condition::Setting(b)) if a != b => {
                    (format!("`{}`", asked.name), a.to_string(), b.to_string())
                }
                _ => return None,
            };
            Some(Conflict { what, asked, taken })
        })
    }
}

/// Gives `problem` the `value` that the predicate `name` asks for.
fn set(problem: &mut ProblemType, name: &str, value: &serde_json::Value) {
    let number = (value.as_i64()).unwrap_or(i64::from(value.as_bool() == Some(true)));
    let (is_on, text) = (number != 0, value.as_str().filter(|it| !it.is_empty()));
    match name {
        "HighPrecisionAccumulate" => problem.accumulates_in_high_precision = is_on,
        "F32XdlMathOp" => problem.has_xf32_math = text == Some("XFloat32"),
        "StridedBatched" => problem.uses_pointer_arrays = !is_on,
        "GroupedGemm" => problem.is_grouped = is_on,
        "UseGradient" => problem.is_gradient = is_on,
        "UseE" => problem.writes_e = is_on,
        "DataTypeE" => problem.e_type = text.map(|it| format!("{it:.40}")),
        "UseBias" => problem.bias = VectorAxis::numbered(number),
        "UseScaleAlphaVec" => problem.alpha_vector = VectorAxis::numbered(number),
        "UseScaleAB" => {
            problem.scale_ab = (is_on || text.is_some()).then_some(InputScale::Scalar);
        }
        "UseScaleCD" => problem.scales_cd = is_on,
        "Activation" => {
            problem.activation = text
                .filter(|&it| it != "None")
                .map(|it| format!("{it:.40}"));
        }
        "Sparse" => (problem.is_sparse, problem.sparse) = (is_on, Tensor::sparse(number)),
        "SwizzleTensorA" => problem.swizzled[0] = is_on,
        "SwizzleTensorB" => problem.swizzled[1] = is_on,
        "AmaxDCheck" => problem.writes_amax = is_on,
        "StochasticRounding" => problem.rounds_stochastically = is_on,
        _ => {}
    }
}

impl SolutionGroup {
    /// Groups the `solutions` that were read from `bytes`.
    pub(super) fn all_of(solutions: &[Solution], bytes: &[u8]) -> Vec<Self> {
        // A predicate that cannot be read states nothing; the schema judges it.
        let sample = |solution: &Solution| {
            ProblemClass::of(Solution::predicates(&bytes[solution.raw.clone()]).unwrap_or_default())
        };
        let mut end = 0;
        (solutions.chunk_by(|a, b| Arc::ptr_eq(&a.problem, &b.problem)))
            .map(|group| {
                let mut samples = vec![sample(&group[0])];
                samples.extend(group[1..].last().map(sample));
                samples.dedup();
                end += group.len();
                Self {
                    solutions: end - group.len()..end,
                    samples,
                }
            })
            .collect()
    }
}
