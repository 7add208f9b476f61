# Today's TensileLite: a half-precision GEMM with a bias.
TestParameters:
  marks: [skip-gfx908, skip-gfx90a, skip-gfx942]

GlobalParameters:
  MinimumRequiredVersion: 5.0.0
  NumElementsToValidate: -1
  CSVExportWinner: true

BenchmarkProblems:
  - - OperationType: GEMM
      DataType: h
      DestDataType: h
      ComputeDataType: s
      HighPrecisionAccumulate: true
      TransposeA: true
      TransposeB: false
      Batched: true
      UseBias: 1
      BiasDataTypeList: [h, s]
    - BenchmarkCommonParameters:
        - KernelLanguage: [Assembly]
      ForkParameters:
        - MatrixInstruction:
            - [16, 16, 32, 1, 1, 4, 4, 2, 2]
        - DepthU: [64, 128]
        - SourceSwap: [true]
        - Groups:
            - - {LdsPadA: 0, LdsPadB: 0}
              - {LdsPadA: [4, 8], LdsPadB: 8}
      BenchmarkFinalParameters:
        - ProblemSizes:
            - Exact: [512, 256, 1, 1024]
            - Range: [[128, 128, 512], 0, [1], [256]]
        - BiasTypeArgs: [s]

LibraryLogic:
  ScheduleName: gfx950
  ArchitectureName: gfx950
  DeviceNames: [Device 75a0]
