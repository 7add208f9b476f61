# A value out of range, a wrong type, a misspelt name and a size that is too short.
GlobalParameters:
  MinimumRequiredVersion: 5.0.0

BenchmarkProblems:
  - - {OperationType: GEMM, DataType: s, Batched: true}
    - ForkParameters:
        - ScheduleIterAlg: [3, 11]
        - SourceSwap: [1]
        - PrefetchGlobalReed: [2]
      BenchmarkFinalParameters:
        - ProblemSizes:
            - Exact: [256, 256, 256]
