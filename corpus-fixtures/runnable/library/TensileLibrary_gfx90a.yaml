solutions:
- index: 0
  name: gemm_Half_16x16
  kernelName: gemm_Half_16x16
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx90a}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [Half, Half, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: Half, bType: Half,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [16, 16, 1], depthU: 16, globalSplitU: 1}
  internalArgsSupport: {version: 2}
library:
  type: Problem
  rows:
  - {predicate: {type: TypesEqual, value: [Half, Half, Float, Float]}, library: {type: Single, index: 0}}
