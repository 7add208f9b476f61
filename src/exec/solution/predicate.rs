//! What a solution's predicates demand of a problem.

use serde::Deserialize;
use serde_json::Value;

use super::{Solution, Unsupported};
use crate::exec::problem::{Matrix, Problem, Size};

/// Predicates that restate the solution's problem type or ask for a setting of the caller's. The
/// problems are made from that type, so they hold.
const DESCRIPTIVE: &[&str] = &[
    "Activation",
    "ActivationComputeType",
    "ActivationNoGuard",
    "AmaxDCheck",
    "ArithmeticUnitCompatible",
    "BiasDataTypeWhiteList",
    "BiasSrcWhiteList",
    "DataTypeE",
    "DeterministicMode",
    "F32XdlMathOp",
    "Fp16AltImpl",
    "Fp16AltImplRound",
    "GroupedGemm",
    "HighPrecisionAccumulate",
    "KernelLanguageCompatible",
    "Sparse",
    "StochasticRounding",
    "StridedBatched",
    "SupportDeviceUserArguments",
    "SwizzleTensorA",
    "SwizzleTensorB",
    "TruePred",
    "UseBias",
    "UseE",
    "UseGradient",
    "UseScaleAB",
    "UseScaleAlphaVec",
    "UseScaleCD",
    "WorkgroupMappingXCCCheck",
    "WorkspaceCheck",
];

/// The positions of the sizes in Tensile's order.
const M: usize = 0;
const N: usize = 1;
const BATCH: usize = 2;
const K: usize = 3;

/// The runtime's bounds on a grid, and on the counters of a fused split.
const MOST_WORKGROUPS: u64 = 1 << 24;
pub(super) const SYNCHRONIZER_COUNTERS: u64 = 40960;

#[derive(Debug, Deserialize)]
pub(super) struct Predicate {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    index: i64,
    #[serde(default)]
    value: Value,
}

/// The values that one size may take.
#[derive(Clone, Copy, Debug)]
struct Allowed {
    least: u64,
    most: u64,
    multiple: u64,
}

impl Allowed {
    const ANY: Self = Self {
        least: 1,
        most: u32::MAX as u64,
        multiple: 1,
    };

    fn narrow(&mut self, least: u64, most: u64, multiple: u64) {
        self.least = self.least.max(least);
        self.most = self.most.min(most);
        // The least common multiple, by way of the greatest common divisor.
        let (mut divisor, mut rest) = (self.multiple, multiple);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        self.multiple = self.multiple.saturating_mul((multiple / divisor).max(1));
    }

    fn admits(self, size: u64) -> bool {
        (self.least..=self.most).contains(&size) && size.is_multiple_of(self.multiple)
    }

    /// The next allowed size from `wanted` upward, or else the largest.
    fn nearest(self, wanted: usize) -> usize {
        let above = (wanted as u64)
            .max(self.least)
            .checked_next_multiple_of(self.multiple);
        let largest = self.most / self.multiple * self.multiple;
        above.map_or(largest, |above| above.min(largest)) as usize
    }
}

#[derive(Debug)]
pub(super) struct Demands {
    sizes: [Allowed; 4],
    /// The predicates that only a large problem can break.
    limits: Vec<Predicate>,
    pub(super) allows_relu: bool,
}

impl Demands {
    pub(super) fn of(solution: &Solution) -> Result<Self, Unsupported> {
        let mut demands = Self {
            sizes: [Allowed::ANY; 4],
            limits: Vec::new(),
            allows_relu: true,
        };
        for predicate in
            std::iter::once(&solution.problem_predicate).chain(&solution.task_predicate)
        {
            demands.add(&predicate.kind, predicate.index, &predicate.value, solution)?;
        }
        Ok(demands)
    }

    fn add(
        &mut self,
        kind: &str,
        index: i64,
        value: &Value,
        solution: &Solution,
    ) -> Result<(), Unsupported> {
        let unknown = || Unsupported::not_implemented(format!("the predicate {kind}"));
        let number = |value: &Value| value.as_u64().ok_or_else(unknown);
        let indexed = || {
            usize::try_from(index)
                .ok()
                .filter(|&i| i <= K)
                .ok_or_else(unknown)
        };
        let (any, types) = (u64::MAX, &solution.problem_type);
        let agrees = |agrees: bool| match agrees {
            true => Ok(()),
            false => Err(Unsupported(format!(
                "the predicate {kind} contradicts the problem type"
            ))),
        };
        match kind {
            "And" => {
                for part in value.as_array().ok_or_else(unknown)? {
                    let kind = part["type"].as_str().ok_or_else(unknown)?;
                    self.add(
                        kind,
                        part["index"].as_i64().unwrap_or(0),
                        &part["value"],
                        solution,
                    )?;
                }
            }
            "Free0SizeMultiple" => self.sizes[M].narrow(0, any, number(value)?),
            "Free1SizeMultiple" => self.sizes[N].narrow(0, any, number(value)?),
            "BatchSizeMultiple" => self.sizes[BATCH].narrow(0, any, number(value)?),
            "BoundSizeMultiple" => self.sizes[K].narrow(0, any, number(value)?),
            "SizeMultiple" => self.sizes[indexed()?].narrow(0, any, number(value)?),
            "LeadingFree0SizesGreaterOrEqual" => self.sizes[M].narrow(number(value)?, any, 1),
            "LeadingFree1SizesGreaterOrEqual" => self.sizes[N].narrow(number(value)?, any, 1),
            "BatchSizeEqual" => self.sizes[BATCH].narrow(number(value)?, number(value)?, 1),
            "SizeEqual" => self.sizes[indexed()?].narrow(number(value)?, number(value)?, 1),
            "SizeGreaterThan" => {
                self.sizes[indexed()?].narrow(number(value)?.saturating_add(1), any, 1)
            }
            "SizeLessThan" => self.sizes[indexed()?].narrow(0, number(value)?.saturating_sub(1), 1),
            "GlobalSplitUCheckMinK" => {
                let least = match (value.is_array(), solution.gsu() as u64) {
                    (false, _) => number(value)?,
                    (true, 1) => 0,
                    (true, gsu) => number(&value[0])?.saturating_mul(gsu),
                };
                self.sizes[K].narrow(least, any, 1);
            }
            "StrideAEqual" | "StrideBEqual" | "StrideCEqual" | "StrideDEqual"
                if index == 0 && value == 1 => {}
            "ActivationEnumWhiteList" => {
                self.allows_relu = value
                    .as_array()
                    .is_some_and(|names| names.iter().any(|name| name == "Relu"));
            }
            "OperationIdentifierEqual" => agrees(*value == types.operation_identifier)?,
            "TypesEqual" => {
                let names = [&types.a_type, &types.b_type, &types.c_type, &types.d_type];
                agrees(names.iter().enumerate().all(|(i, name)| value[i] == **name))?;
            }
            "BufferLoadOffsetLimitCheck"
            | "BufferLoadOffsetLimitCheck_Beta"
            | "BufferStoreOffsetLimitCheck"
            | "WorkgroupNumberCheck"
            | "SynchronizerSizeCheck" => self.limits.push(Predicate {
                kind: kind.to_owned(),
                index,
                value: value.clone(),
            }),
            _ if DESCRIPTIVE.contains(&kind) => {}
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// The size nearest to `wanted` that the predicates allow.
    pub(super) fn fit(&self, wanted: Size) -> Size {
        Size {
            m: self.sizes[M].nearest(wanted.m),
            n: self.sizes[N].nearest(wanted.n),
            k: self.sizes[K].nearest(wanted.k),
            batch: self.sizes[BATCH].nearest(wanted.batch),
        }
    }

    pub(super) fn verify(&self, problem: &Problem) -> Result<(), Unsupported> {
        let Size { m, n, k, batch } = problem.size;
        let refusal = |why: &str| Unsupported(format!("the solution's predicates {why}"));
        for ((name, size), allowed) in [("M", m), ("N", n), ("the batch", batch), ("K", k)]
            .into_iter()
            .zip(self.sizes)
        {
            if !allowed.admits(size as u64) {
                return Err(refusal(&format!("do not allow {name} to be {size}")));
            }
        }
        match self
            .limits
            .iter()
            .find(|limit| within(limit, problem) != Some(true))
        {
            Some(limit) => Err(refusal(&format!("do not allow the size ({})", limit.kind))),
            None => Ok(()),
        }
    }
}

/// `None` if the predicate lacks the usual fields.
fn within(Predicate { kind, value, .. }: &Predicate, problem: &Problem) -> Option<bool> {
    let product = |factors: &[u64]| {
        factors
            .iter()
            .fold(1, |all: u64, &one| all.saturating_mul(one))
    };
    let reaches = |matrix: Matrix, columns: &Value, shift: u64| {
        let elements = product(&[matrix.leading as u64, columns.as_u64()?]).saturating_add(shift);
        Some(product(&[elements, matrix.element.size() as u64]) < 1 << 32)
    };
    let number = |index: usize| value[index].as_u64();
    let tiles = || {
        let along = |size: usize, index| Some((size as u64).div_ceil(number(index)?.max(1)));
        Some(product(&[
            along(problem.size.m, 0)?,
            along(problem.size.n, 1)?,
        ]))
    };
    Some(match kind.as_str() {
        "BufferLoadOffsetLimitCheck" => {
            reaches(
                problem.a,
                &value["DUorMT0"],
                value["ShiftPtrElemA"].as_u64()?,
            )? && reaches(
                problem.b,
                &value["DUorMT1"],
                value["ShiftPtrElemB"].as_u64()?,
            )?
        }
        "BufferLoadOffsetLimitCheck_Beta" => reaches(problem.c, value, 0)?,
        "BufferStoreOffsetLimitCheck" => reaches(problem.d, value, 0)?,
        "WorkgroupNumberCheck" => {
            let gsu = value[2].as_i64()?.max(1) as u64;
            product(&[tiles()?, gsu, problem.size.batch as u64]) <= MOST_WORKGROUPS
        }
        // SynchronizerSizeCheck, whose last number counts threads, of which 64 share a counter.
        _ => product(&[tiles()?, number(2)?, number(3)?, number(4)? / 64]) <= SYNCHRONIZER_COUNTERS,
    })
}
