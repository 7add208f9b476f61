MinimumRequiredVersion: 5.0.0
ScheduleName: aquavanjaram
ArchitectureName: gfx942
CUCount: 38
DeviceNames: [Device 74a0, Device 74a1]
ProblemType:
  Batched: true
  ComputeDataType: 0
  DataType: 4
  DestDataType: 4
  HighPrecisionAccumulate: true
  OperationType: GEMM
  TransposeA: false
  TransposeB: false
DefaultSolution:
  DepthU: 32
  EnableMatrixInstruction: true
  ISA: [9, 4, 2]
  MIBlock: [16, 16, 16, 1, 1, 1]
  MIInputPerThread: 4
  MIWaveGroup: [2, 2]
  MatrixInstBM: 1
  MatrixInstruction: [16, 16, 16, 1]
  WavefrontSize: 64
  WorkGroup: [32, 8, 1]
Solutions:
- SolutionIndex: 0
  SolutionUID: 0u7Kq2
  SolutionNameMin: Cijk_Ailk_Bljk_HHS_BH_MT64x64x32
  MIWaveTile: [2, 2]
  MacroTile0: 64
  MacroTile1: 64
  SourceSwap: 1
- SolutionIndex: 1
  SolutionUID: 0u7Kq3
  SolutionNameMin: Cijk_Ailk_Bljk_HHS_BH_MT128x128x32
  MIWaveTile: [4, 4]
  MacroTile0: 128
  MacroTile1: 128
  WorkGroupMappingXCC: 4
IndexOrder: [2, 3, 0, 1]
ExactLogic:
- - [256, 256, 1, 256]
  - [0, 0.0]
- - [4096, 4096, 1, 256]
  - [1, 0.0]
- - [8192, 8192, 1, 256]
  - [2, 0.0]
RangeLogic: null
PerfMetric: DeviceEfficiency
LibraryType: GridBased
