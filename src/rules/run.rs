//! What `tl-lint run` finds by executing kernels.

use crate::finding::{Applies, Family, declare_rule};

pub(crate) static FAMILY: Family = Family {
    id: "run/",
    kinds: &[],
    applies: Applies::OutsideLinting,
    rules: &[
        &CANNOT_LAUNCH,
        &DEVICE_FAULT,
        &ILLEGAL_INSTRUCTION,
        &INEXACT_RESULT,
        &LDS_RACE,
        &LEFTOVER_STATE,
        &MISSING_WAIT,
        &OUTPUT_RACE,
        &REFUSED_BY_DRIVER,
        &RUNAWAY_KERNEL,
        &SIZE_LIMIT,
        &SPLIT_OVERRIDE,
        &STRAY_ACCESS,
        &WRONG_RESULT,
    ],
};

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a solution whose output differs from the reference by more than
    /// one step of its type. The inputs are small whole numbers, so the order of the sum cannot
    /// explain a difference.
    ///
    /// ## Why it matters
    /// Whoever is handed this solution gets wrong numbers, with no error.
    ///
    /// ## How to fix
    /// Check that the catalog and the code object come from the same build, since a wrong tile size
    /// or stride looks just like this. If they do, follow the stored value back from the
    /// instruction shown, and take the solution out of the logic file until the generator is mended.
    WRONG_RESULT = "run/wrong-result", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a solution whose output is one step of its type away from the
    /// correctly rounded value, where the inputs allow an exact result.
    ///
    /// ## Why it matters
    /// The kernel rounds twice or in the wrong direction. The error is small but has a bias, and
    /// the same call gives other bits with another solution.
    ///
    /// ## How to fix
    /// Look at the conversions before the store that is shown. A typical cause is a register that
    /// is rounded in place for E, and then again for D.
    INEXACT_RESULT = "run/inexact-result", Warning
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a solution that is right on small problems and fails on a very large
    /// one which its predicates admit. The finding has the size or stride at which the failure
    /// begins. Only a few tiles of such a problem are interpreted.
    ///
    /// ## Why it matters
    /// The runtime may choose the solution for that problem. Part of the output is then wrong or
    /// never written, usually with no error.
    ///
    /// ## How to fix
    /// Give the solution the predicate that the finding names, so that another one is chosen. Or
    /// mend the kernel, where a count or an offset has too few bits.
    SIZE_LIMIT = "run/size-limit", Warning
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a solution that lets the application choose how its sum is split, and
    /// then fails. One that splits its sum is tried with no split, and one that does not with five parts.
    ///
    /// ## Why it matters
    /// An application that tunes `splitK` through hipBLASLt's extension API reaches code that the
    /// solution's own split never does: the kernel's epilogue without a split, and a helper's with one.
    ///
    /// ## How to fix
    /// Set `SupportUserGSU: false` in the solution's `InternalSupportParams`, so that the runtime
    /// refuses another split. Or mend the generator, which may have left out code that only
    /// another split needs.
    SPLIT_OVERRIDE = "run/split-override", Warning
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a kernel that reads or writes outside its buffers, writes to an
    /// input or between the columns of an output, or uses a register that it has not allocated.
    ///
    /// ## Why it matters
    /// On a GPU this usually passes unseen, since allocations have slack. With a tight allocation
    /// it is a page fault, and in a matrix that is part of a larger one it destroys the neighbours.
    ///
    /// ## How to fix
    /// Follow the address back from the instruction shown. Look at the limit in the buffer
    /// descriptor, at the lanes of an edge tile, and at the carry into an address's high word.
    STRAY_ACCESS = "run/stray-access", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports an instruction that uses a register while a load into it may still
    /// be in flight, because no `s_waitcnt` or `s_wait_*cnt` has covered that load.
    ///
    /// ## Why it matters
    /// The hardware does not check. The kernel is right while the load is quick, and wrong now and
    /// then under load.
    ///
    /// ## How to fix
    /// Add a wait before the instruction shown, or lower the count of the one that is there.
    MISSING_WAIT = "run/missing-wait", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports two waves of a workgroup that access one byte of LDS, at least one
    /// to store, with no barrier between them. An access that its wave has not waited for when it
    /// reaches a barrier counts as after it too, unless it is a read whose result is never used.
    /// Waves may store the same value, and read it back.
    ///
    /// ## Why it matters
    /// The result depends on which wave is faster, so it is right in tests and wrong now and then
    /// under load.
    ///
    /// ## How to fix
    /// Between the two instructions shown, wait for the earlier one (`s_waitcnt lgkmcnt`, or `vmcnt`
    /// for a load into LDS), and then add a barrier.
    LDS_RACE = "run/lds-race", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports two workgroups of one launch that store different values to one byte
    /// of an output or of the workspace. Atomic instructions may share bytes.
    ///
    /// ## Why it matters
    /// A GPU runs workgroups in any order, so either value may stay.
    ///
    /// ## How to fix
    /// Check how the store shown is masked at the edge of its tile, and how workgroups are mapped to
    /// tiles.
    OUTPUT_RACE = "run/output-race", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a solution that leaves a flag or counter of the synchronizer set.
    /// Stream-K, amax and sums that are split within one kernel use it.
    ///
    /// ## Why it matters
    /// The runtime clears that buffer only once. The first call is right, and a later one hangs or
    /// takes partial sums that are not there yet.
    ///
    /// ## How to fix
    /// Make the workgroup that is the last to read the flag clear it.
    LEFTOVER_STATE = "run/leftover-state", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a kernel that jumps or runs out of its own code, or in which a wave
    /// executes far more instructions than the problem can need.
    ///
    /// ## Why it matters
    /// On a GPU it hangs the queue until the driver resets the device.
    ///
    /// ## How to fix
    /// Look at the loop counter or the branch target at the offset shown.
    RUNAWAY_KERNEL = "run/runaway-kernel", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a kernel that reaches a word which is no instruction of its GPU, or
    /// the padding after its code.
    ///
    /// ## Why it matters
    /// The GPU aborts the queue, and the process with it.
    ///
    /// ## How to fix
    /// Build the code object again for this target. If the word is still there, look at the
    /// `.long` or the branch that leads to the offset shown.
    ILLEGAL_INSTRUCTION = "run/illegal-instruction", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run`, reports a solution that cannot be started: its catalog, code object or
    /// kernel is missing or damaged, or it asks for more than the GPU has.
    ///
    /// ## Why it matters
    /// A call that selects this solution fails.
    ///
    /// ## How to fix
    /// Run `tl-lint` on the folder without `run`, which checks every file and says more.
    CANNOT_LAUNCH = "run/cannot-launch", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run` on a GPU, reports a code object that the HIP runtime does not load, a
    /// kernel that it cannot find there, and a launch that it turns down.
    ///
    /// ## Why it matters
    /// The library makes the same calls, so whatever selects such a kernel fails.
    ///
    /// ## How to fix
    /// Run `tl-lint` on the folder without `run`, which names the usual causes. If it finds none,
    /// check that the runtime is not older than the code object's version.
    REFUSED_BY_DRIVER = "run/refused-by-driver", Error
}

declare_rule! {
    /// ## What it does
    /// In `tl-lint run` on a GPU, reports a kernel for which the driver gives an error, or ends the
    /// process, while it runs. The usual cause is an access to memory that is not mapped.
    ///
    /// ## Why it matters
    /// The same fault ends the program of whoever is handed this solution.
    ///
    /// ## How to fix
    /// Repeat it with `--backend cpu`: the interpreter names the instruction and the address.
    DEVICE_FAULT = "run/device-fault", Error
}
