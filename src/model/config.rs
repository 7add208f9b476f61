//! A benchmark config.

/// Steps of a benchmark that no version runs any more.
pub(crate) const RETIRED_STEPS: [&str; 4] = [
    "InitialSolutionParameters",
    "BenchmarkForkParameters",
    "JoinParameters",
    "BenchmarkJoinParameters",
];

/// What may follow `ProblemSizes` in `BenchmarkFinalParameters`.
pub(crate) const FINAL_ARGUMENTS: [&str; 5] = [
    "BiasTypeArgs",
    "ActivationArgs",
    "FactorDimArgs",
    "ICacheFlush",
    "GateTypeArgs",
];
