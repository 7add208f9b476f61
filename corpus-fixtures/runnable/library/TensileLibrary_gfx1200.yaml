solutions:
- index: 9
  name: gemm_BFloat8_16x16
  kernelName: gemm_BFloat8_16x16
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx1200}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [BFloat8, BFloat8, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: BFloat8, bType: BFloat8,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [32, 1, 1], macroTile: [16, 16, 1], depthU: 16, globalSplitU: 1}
  internalArgsSupport: {version: 2}
library:
  type: Problem
  rows:
  - {predicate: {type: TypesEqual, value: [BFloat8, BFloat8, Float, Float]}, library: {type: Single, index: 9}}
