//! What a solution or a logic file can do for a caller: one GEMM, and the features that it may use.

use std::fmt;

use super::Service;
use super::words::{Gemm, XF32_MATH, data_type, inputs, series};
use crate::model::catalog::{self, InputScale, Tensor, VectorAxis};
use crate::model::logic;

/// Kernels with the activation `All` have these too, yet only hipSPARSELt could ever ask for them.
const SPARSE_ACTIVATIONS: &str = "abs clippedrelu exp geluscaling leakyrelu sigmoid tanh";

/// Features are compared in pairs, so a damaged file must not have thousands. Upstream has 17.
const MOST_ACTIVATIONS: usize = 64;

/// It is shown as `f16 TN with bias and activation`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Capability {
    pub(crate) gemm: Gemm,
    /// Sorted, and each once.
    pub(crate) features: Vec<Feature>,
}

/// Something that a problem may use or leave unused.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature {
    pub(crate) kind: FeatureKind,
    /// Which of its kind, such as a bias's type. A problem takes one choice of a kind at most.
    pub(crate) choice: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FeatureKind {
    Bias,
    BiasAlongN,
    BiasGradient,
    /// With no choice, it stands for all that the caller may choose from.
    Activation,
    InputScales,
    OutputScales,
    AlphaVector,
    AlphaVectorAlongN,
    GatedResidual,
}

impl FeatureKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Bias => "bias",
            Self::BiasAlongN => "bias along N",
            Self::BiasGradient => "bias gradient",
            Self::Activation => "activation",
            Self::InputScales => "A/B scales",
            Self::OutputScales => "C/D scales",
            Self::AlphaVector => "alpha vector",
            Self::AlphaVectorAlongN => "alpha vector along N",
            Self::GatedResidual => "gated residual",
        }
    }
}

impl Feature {
    /// Sorted `features` with those of one kind together: `f16/f32 bias`, `alpha vector`.
    pub(crate) fn phrases(features: &[Self]) -> Vec<String> {
        let phrase = |alike: &[Self]| {
            let choices = Vec::from_iter(alike.iter().map(|feature| feature.choice.as_str()));
            match choices[0] {
                "" => alike[0].kind.noun().to_owned(),
                _ => format!("{} {}", choices.join("/"), alike[0].kind.noun()),
            }
        };
        (features.chunk_by(|a, b| a.kind == b.kind).map(phrase)).collect()
    }
}

impl Capability {
    /// `activations` are those that the solution's predicate lets a caller choose, if it is at hand.
    pub(crate) fn of_catalog(problem: &catalog::ProblemType, activations: &[String]) -> Self {
        let mut this = Self {
            gemm: Gemm::new(&problem.operation, &problem.types),
            features: Vec::new(),
        };
        this.add_modes(problem);
        if problem.bias.is_present() {
            this.add_bias(&problem.bias_types);
            let sources = problem.bias_sources.iter().filter(|_| problem.is_gradient);
            for source in sources {
                this.add(FeatureKind::BiasGradient, &format!("{source:?}"));
            }
        }
        match problem.activation.as_deref() {
            None => {}
            Some(all @ ("All" | "Hipblaslt_all")) => {
                this.add(FeatureKind::Activation, "");
                for name in activations
                    .iter()
                    .take(MOST_ACTIVATIONS)
                    .map(|name| name.to_lowercase())
                {
                    let is_unasked = all == "All"
                        && !problem.is_sparse
                        && SPARSE_ACTIVATIONS.split(' ').any(|other| other == name);
                    if !is_unasked && name != "none" {
                        this.add(FeatureKind::Activation, &name);
                    }
                }
            }
            Some(only) => this.add(FeatureKind::Activation, &only.to_lowercase()),
        }
        match &problem.scale_ab {
            None => {}
            Some(InputScale::Scalar) => this.add(FeatureKind::InputScales, "scalar"),
            Some(InputScale::Vector) => this.add(FeatureKind::InputScales, "vector"),
            Some(InputScale::Other(name)) => this.add(FeatureKind::InputScales, name),
        }
        let is_along_n = |axis| matches!(axis, VectorAxis::N | VectorAxis::Either);
        this.with_switches(&[
            (is_along_n(problem.bias), FeatureKind::BiasAlongN),
            (problem.scales_cd, FeatureKind::OutputScales),
            (problem.alpha_vector.is_present(), FeatureKind::AlphaVector),
            (
                is_along_n(problem.alpha_vector),
                FeatureKind::AlphaVectorAlongN,
            ),
            (problem.has_gated_residual, FeatureKind::GatedResidual),
        ])
    }

    /// What the solutions of a logic file can do once they are built.
    pub(crate) fn of_logic(problem: &logic::ProblemType) -> Self {
        let service = Service::of_logic(problem);
        let letter = |key| problem.letter(key).unwrap_or("?").to_owned();
        let number = |key| problem.get(key).and_then(|value| value.integer());
        let axis = |key| VectorAxis::numbered(number(key).unwrap_or(0));
        let built = catalog::ProblemType {
            types: ["DataTypeA", "DataTypeB", "DestDataType", "DestDataType"].map(letter),
            multiplied_types: ["MacDataTypeA", "MacDataTypeB"].map(letter),
            e_type: problem.letter("DataTypeE").map(String::from),
            accumulates_in_high_precision: problem.flag("HighPrecisionAccumulate"),
            has_xf32_math: problem.letter("F32XdlMathOp") == Some("X"),
            uses_pointer_arrays: service.has_pointer_arrays(),
            is_grouped: problem.flag("GroupedGemm"),
            is_gradient: problem.flag("Gradient"),
            writes_e: problem.flag("UseE"),
            bias: axis("UseBias"),
            bias_types: service.bias_types,
            bias_sources: vec![match problem.letter("BiasSrc") {
                Some("A") => Tensor::A,
                Some("B") => Tensor::B,
                _ => Tensor::D,
            }],
            alpha_vector: axis("UseScaleAlphaVec"),
            scale_ab: problem.flag("UseScaleAB").then(|| {
                // It was a boolean before there were vector scales.
                InputScale::named(problem.letter("UseScaleAB").unwrap_or("Scalar"))
            }),
            scales_cd: problem.flag("UseScaleCD"),
            activation: problem.flag("Activation").then(|| "All".to_owned()),
            has_gated_residual: problem.flag("UseGateResidual"),
            is_sparse: problem.flag("Sparse"),
            sparse: Tensor::sparse(number("Sparse").unwrap_or(0)),
            swizzled: ["SwizzleTensorA", "SwizzleTensorB"].map(|key| problem.flag(key)),
            scale_blocks: ["MXBlockA", "MXBlockB"].map(|key| number(key).unwrap_or(0)),
            writes_amax: problem.flag("OutputAmaxD"),
            rounds_stochastically: problem.flag("StochasticRounding"),
            ..catalog::ProblemType::default()
        };
        let mut this = Self::of_catalog(&built, &[]);
        this.gemm.layout = match problem.is_gemm() {
            true => String::from_iter(service.layout),
            false => letter("OperationType"),
        };
        this
    }

    /// Whether a problem may use `feature`.
    pub(crate) fn has(&self, feature: &Feature) -> bool {
        let mut alike = self.features.iter().filter(|own| own.kind == feature.kind);
        // Where the choices are not listed, none is ruled out.
        alike.clone().any(|own| own == feature)
            || alike.next_back().is_some_and(|last| last.choice.is_empty())
    }

    fn add_modes(&mut self, problem: &catalog::ProblemType) {
        let [a, b, _, d] = &problem.types;
        let stored = inputs(a, b);
        let multiplied = inputs(&problem.multiplied_types[0], &problem.multiplied_types[1]);
        let modes = &mut self.gemm.modes;
        if !multiplied.is_empty() && multiplied != stored {
            modes.push(format!("multiplied as {multiplied}"));
        }
        if matches!(&*stored, "f16" | "bf16") && !problem.accumulates_in_high_precision {
            modes.push(format!("{stored} compute"));
        }
        if problem.is_sparse {
            modes.push(match problem.sparse {
                Some(tensor) => format!("sparse {tensor:?}"),
                None => "sparse".to_owned(),
            });
        }
        if problem.writes_e {
            modes.push(match problem.e_type.as_ref().filter(|&e| e != d) {
                Some(e) => format!("{} aux", data_type(e)),
                None => "aux".to_owned(),
            });
        }
        let switches = [
            (problem.has_xf32_math, XF32_MATH),
            (problem.is_gradient, "gradient"),
            (problem.is_grouped, "grouped"),
            (problem.uses_pointer_arrays, "pointer arrays"),
            (problem.writes_amax, "amax"),
            (problem.swizzled[0], "A swizzled"),
            (problem.swizzled[1], "B swizzled"),
            (problem.rounds_stochastically, "stochastic rounding"),
            (problem.has_fused_all_to_all, "fused all-to-all"),
        ];
        let on = switches.into_iter().filter(|&(is_on, _)| is_on);
        modes.extend(on.map(|(_, words)| words.to_owned()));
        for (side, block) in ["A", "B"].into_iter().zip(problem.scale_blocks) {
            modes.extend((block != 0).then(|| format!("{side} scaled by blocks of {block}")));
        }
    }

    fn add_bias(&mut self, types: &[String]) {
        if types.is_empty() {
            self.add(FeatureKind::Bias, "");
        }
        for name in types {
            self.add(FeatureKind::Bias, data_type(name));
        }
    }

    fn add(&mut self, kind: FeatureKind, choice: &str) {
        let choice = format!("{choice:.40}");
        self.features.push(Feature { kind, choice });
    }

    fn with_switches(mut self, switches: &[(bool, FeatureKind)]) -> Self {
        for &(_, kind) in switches.iter().filter(|(is_on, _)| *is_on) {
            self.add(kind, "");
        }
        self.features.sort();
        self.features.dedup();
        self
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = self.features.iter().map(|it| it.kind.noun().to_owned());
        let mut kinds = Vec::from_iter(kinds);
        kinds.dedup();
        match kinds.is_empty() {
            true => self.gemm.fmt(out),
            false => write!(out, "{} with {}", self.gemm, series(&kinds, "and")),
        }
    }
}
