solutions:
- index: 5
  name: gemm_Half_16x32
  kernelName: gemm_Half_16x32
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx950}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [Half, Half, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: Half, bType: Half,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [16, 16, 1], depthU: 32, globalSplitU: 1}
  internalArgsSupport: {version: 2}
- index: 6
  name: gemm_BFloat16_32x16
  kernelName: gemm_BFloat16_32x16
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx950}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [BFloat16, BFloat16, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: BFloat16, bType: BFloat16,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [32, 32, 1], depthU: 16, globalSplitU: 1}
  internalArgsSupport: {version: 2}
- index: 7
  name: gemm_Float8_16x128
  kernelName: gemm_Float8_16x128
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx950}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [Float8, Float8, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: Float8, bType: Float8,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [16, 16, 1], depthU: 128, globalSplitU: 1}
  internalArgsSupport: {version: 2}
library:
  type: Problem
  rows:
  - {predicate: {type: TypesEqual, value: [Half, Half, Float, Float]}, library: {type: Single, index: 5}}
  - {predicate: {type: TypesEqual, value: [BFloat16, BFloat16, Float, Float]}, library: {type: Single, index: 6}}
  - {predicate: {type: TypesEqual, value: [Float8, Float8, Float, Float]}, library: {type: Single, index: 7}}
