//! The solution keys that rules ask for. They are interned first, so that a key's id is its slot.

macro_rules! keys {
    ($($name:ident)+; $($other:ident = $spelling:literal)+) => {
        /// Each is spelt as in the files, where Rust allows that.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::upper_case_acronyms, non_camel_case_types)]
        pub(crate) enum Key {
            $($name,)+
            $($other,)+
        }

        pub(super) const NAMES: &[&str] = &[$(stringify!($name),)+ $($spelling,)+];
    };
}

keys! {
    ActivationAlt ActivationFused AssertFree0ElementMultiple AssertFree1ElementMultiple
    AssertSummationElementMultiple BufferLoad BufferStore ClusterLocalRead ConvertAfterDS
    CustomKernel CustomKernelName DepthU DepthULdsDivisor DirectToLds DirectToVgprA DirectToVgprB
    EnableF32XdlMathOp EnableMatrixInstruction GlobalReadPerMfma GlobalReadVectorWidthA
    GlobalReadVectorWidthB GlobalSplitU GlobalSplitUAlgorithm GroupLoadStore ISA InnerUnroll
    InterleaveAlpha InternalSupportParams KernelLanguage KernelNameMin LDSTrInst
    LdsBlockSizePerPadA LdsBlockSizePerPadB LdsNumBytes LdsNumElements LocalReadVectorWidth
    LocalReadVectorWidthA LocalReadVectorWidthB LocalSplitU MFMA_BF16_1K MIArchVgpr MIBlock
    MIInputPerThread MIInputPerThreadA MIInputPerThreadMetadata MIWaveGroup MIWaveTile MacroTile0 MacroTile1
    MatrixInstB MatrixInstBM MatrixInstK MatrixInstM MatrixInstN MatrixInstruction NoReject
    NumLoadsCoalescedA NumLoadsCoalescedB NumThreads PrefetchGlobalRead
    PrefetchLocalRead ProblemType ScheduleIterAlg ScheduleLocalWrite SolutionIndex SolutionNameMin
    SolutionUID SourceSwap StaggerU StoreRemapVectorWidth StoreVectorWidth StreamK StreamKAtomic
    StreamKForceDPOnly SubGroup0 SubGroup1 TDMInst ThreadTile ThreadTile0 ThreadTile1
    TileProcessingStrategy TransposeLDS UnrollLoopSwapGlobalReadOrder UseSubtileImpl Valid
    VectorWidthA VectorWidthB WaveSeparateGlobalReadA WaveSeparateGlobalReadB WavefrontSize
    WorkAssignment WorkGroup WorkGroupMappingXCC WorkGroupMappingXCCGroup;
    OneLdsBuffer = "1LDSBuffer"
}

impl Key {
    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name())
    }
}
