# Tensile, as rocBLAS uses it.
GlobalParameters:
  MinimumRequiredVersion: 4.40.0
  MergeFiles: True

BenchmarkProblems:
  - - {OperationType: GEMM, DataType: double, TransposeA: False, TransposeB: False}
    - BenchmarkCommonParameters:
        - EdgeType: [ShiftPtr]
      ForkParameters:
        - ThreadTile: [[4, 4], [6, 4]]
        - WorkGroup: [[16, 16, 1], [16, 8, 1]]
      BenchmarkFinalParameters:
        - ProblemSizes:
            - Range: [[127, 1, 129], 0, [64]]
