//! The solution keys that rules ask for. They are interned first, so that a key's id is its slot.

macro_rules! keys {
    ($($name:ident)+) => {
        /// Each is spelt as in the files.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::upper_case_acronyms, non_camel_case_types)]
        pub(crate) enum Key {
            $($name),+
        }

        pub(super) const NAMES: &[&str] = &[$(stringify!($name)),+];
    };
}

keys! {
    AssertFree0ElementMultiple AssertFree1ElementMultiple AssertSummationElementMultiple
    CustomKernel CustomKernelName DepthU EnableF32XdlMathOp EnableMatrixInstruction ISA
    InternalSupportParams KernelLanguage LdsNumBytes LdsNumElements MFMA_BF16_1K
    MIBlock MIInputPerThread MIInputPerThreadMetadata MIWaveGroup MIWaveTile MacroTile0 MacroTile1
    MatrixInstB MatrixInstBM MatrixInstK MatrixInstM MatrixInstN MatrixInstruction NoReject
    NumThreads ProblemType SolutionIndex SolutionNameMin SolutionUID SourceSwap
    StoreRemapVectorWidth SubGroup0 SubGroup1 ThreadTile ThreadTile0 ThreadTile1 Valid
    WavefrontSize WorkGroup WorkGroupMappingXCC WorkGroupMappingXCCGroup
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
