# TensileLite of 2024, which still has MinKForGSU and takes 1 for true.
GlobalParameters:
  MinimumRequiredVersion: 4.33.0
  MinKForGSU: 64
  CSVExportWinner: 1

BenchmarkProblems:
  - - {OperationType: GEMM, DataType: s, TransposeA: 0, TransposeB: 1, Batched: True}
    - InitialSolutionParameters:
      ForkParameters:
        - MatrixInstruction: [[16, 16, 4, 1, 1, 2, 2, 2, 2]]
        - GlobalReadVectorWidthA: [1, 4]
        - GlobalSplitU: [1, 4]
        - SourceSwap: [0, 1]
      BenchmarkFinalParameters:
        - ProblemSizes:
            - Exact: [256, 256, 1, 4096]
