solutions:
- index: 1
  name: gemm_Half_16x16
  kernelName: gemm_Half_16x16
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx942}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [Half, Half, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: Half, bType: Half,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [16, 16, 1], depthU: 16, globalSplitU: 1}
  internalArgsSupport: {version: 2}
- index: 2
  name: gemm_BFloat16_32x8
  kernelName: gemm_BFloat16_32x8
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx942}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [BFloat16, BFloat16, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: BFloat16, bType: BFloat16,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [32, 32, 1], depthU: 8, globalSplitU: 1}
  internalArgsSupport: {version: 2}
- index: 3
  name: gemm_Float8_16x32
  kernelName: gemm_Float8_16x32
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx942}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [Float8, Float8, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: Float8, bType: Float8,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [16, 16, 1], depthU: 32, globalSplitU: 1}
  internalArgsSupport: {version: 2}
- index: 4
  name: gemm_Float_16x8
  kernelName: gemm_Float_16x8
  hardwarePredicate: {type: AMDGPU, value: {type: Processor, value: gfx942}}
  problemPredicate: {type: And, value: [{type: TypesEqual, value: [Float, Float, Float, Float]}]}
  problemType: {operationIdentifier: Contraction_l_Alik_Bljk_Cijk_Dijk, aType: Float, bType: Float,
    cType: Float, dType: Float, computeType: Float}
  sizeMapping: {workGroup: [64, 1, 1], macroTile: [16, 16, 1], depthU: 8, globalSplitU: 1}
  internalArgsSupport: {version: 2}
library:
  type: Problem
  rows:
  - {predicate: {type: TypesEqual, value: [Half, Half, Float, Float]}, library: {type: Single, index: 1}}
  - {predicate: {type: TypesEqual, value: [BFloat16, BFloat16, Float, Float]}, library: {type: Single, index: 2}}
  - {predicate: {type: TypesEqual, value: [Float8, Float8, Float, Float]}, library: {type: Single, index: 3}}
  - {predicate: {type: TypesEqual, value: [Float, Float, Float, Float]}, library: {type: Single, index: 4}}
