# Four unknown global parameters, each for another reason.
GlobalParameters:
  MinimumRequiredVersion: 5.0.0
  MergeFiles: false
  DeviceLDS: 163840
  MaxLDS: 163840
  NumWarmup: 10

BenchmarkProblems:
  - - {OperationType: GEMM, DataType: s, Batched: true}
    - BenchmarkFinalParameters:
        - ProblemSizes:
            - Exact: [256, 256, 1, 256]
