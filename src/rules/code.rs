//! `code/`: every instruction of every kernel, read without executing it.

use std::path::Path;

use amdgpu::{Analysis, FlawKind};

use crate::finding::{Applies, Family, Report, Rule, Severity, declare_rule};
use crate::model::kind::Kind;

pub(crate) static FAMILY: Family = Family {
    id: "code/",
    kinds: &[Kind::CodeObject],
    applies: Applies::Always,
    rules: &[
        &EMPTY_KERNEL,
        &ILLEGAL_INSTRUCTION,
        &LEAVES_KERNEL,
        &MISSING_WAIT,
        &MISSING_WAIT_STATES,
        &UNALLOCATED_REGISTER,
        &UNSIGNALLED_BARRIER,
    ],
};

declare_rule! {
    /// ## What it does
    /// Reports a GEMM or helper kernel whose first instruction is `s_endpgm`. Only kernels with
    /// `Cijk` or `Dijk` in their names are judged, since other programs leave a kernel empty for the
    /// GPUs on which they never launch it.
    ///
    /// ## Why it matters
    /// The launch succeeds and writes nothing. With `ForceGenerateKernel`, the generator gives such
    /// code to a solution that needs more registers than the GPU has.
    ///
    /// ## How to fix
    /// Build without `ForceGenerateKernel`, and remove the solutions that are then refused.
    EMPTY_KERNEL = "code/empty-kernel", Error, off
}

declare_rule! {
    /// ## What it does
    /// Reports a word on some path of a kernel that is no instruction of its GPU. Words that no
    /// path reaches, such as constants among the code, are not judged.
    ///
    /// ## Why it matters
    /// A wave that gets there aborts the queue, and the process with it.
    ///
    /// ## How to fix
    /// Build the code object again for this target. If the word is still there, look at the
    /// `.long` or the branch that leads to the offset shown.
    ILLEGAL_INSTRUCTION = "code/illegal-instruction", Error, off
}

declare_rule! {
    /// ## What it does
    /// Reports a branch to a place outside its kernel, a jump or call to a place outside the code,
    /// and a path that runs past the last instruction. The last is a warning if other paths end
    /// properly, since a compiler leaves open what it knows cannot happen.
    ///
    /// ## Why it matters
    /// The wave goes on in padding or in another kernel, with this one's registers.
    ///
    /// ## How to fix
    /// Correct the branch's label, or end the path with `s_endpgm`.
    LEAVES_KERNEL = "code/leaves-kernel", Error, off
}

declare_rule! {
    /// ## What it does
    /// Reports an instruction that uses a register while a load into it may still be in flight. It
    /// is an error if that holds on every path to the instruction, and a warning if it holds for
    /// one way out of a branch. A use on a path that the branches' conditions or the solution's
    /// predicates may rule out is left to `run/missing-wait`.
    ///
    /// ## Why it matters
    /// The hardware does not check. The kernel is right while the load is quick, and wrong now and
    /// then under load.
    ///
    /// ## How to fix
    /// Add a wait before the instruction shown, or lower the count of the one that is there.
    MISSING_WAIT = "code/missing-wait", Error, off
}

declare_rule! {
    /// ## What it does
    /// Reports two instructions with fewer wait states between them than gfx8 or gfx9 needs, such
    /// as a matrix instruction right after the vector instruction that writes its input. An
    /// instruction is one state, and `s_nop n` is n + 1. The counts are LLVM's, except where
    /// shipped kernels rely on less.
    ///
    /// ## Why it matters
    /// The hardware does not hold the second instruction back, so it may see a register's old
    /// value. The interpreter cannot show that.
    ///
    /// ## How to fix
    /// Put an `s_nop` or independent instructions between the two.
    MISSING_WAIT_STATES = "code/missing-wait-states", Warning, off
}

declare_rule! {
    /// ## What it does
    /// Reports an instruction that names a scalar, vector or accumulator register beyond those
    /// that the kernel descriptor allocates.
    ///
    /// ## Why it matters
    /// The hardware drops such a write, and a read gives another register's value. The assembler
    /// does not compare the two.
    ///
    /// ## How to fix
    /// Raise `.amdhsa_next_free_vgpr` or `.amdhsa_next_free_sgpr`, or use a lower register.
    UNALLOCATED_REGISTER = "code/unallocated-register", Error, off
}

declare_rule! {
    /// ## What it does
    /// On gfx12, reports an `s_barrier_wait` that no path reaches with an `s_barrier_signal` since
    /// the last one.
    ///
    /// ## Why it matters
    /// The barrier opens only once every wave has signalled it, so it hangs or orders nothing.
    ///
    /// ## How to fix
    /// Put `s_barrier_signal -1` before the wait.
    UNSIGNALLED_BARRIER = "code/unsignalled-barrier", Error, off
}

/// Reports what the analysis of one kernel for `target` found.
pub(crate) fn check(
    path: &Path,
    target: &str,
    kernel: &str,
    analysis: &Analysis,
    report: &mut Report,
) {
    if analysis.is_empty && ["Cijk", "Dijk"].iter().any(|it| kernel.contains(it)) {
        let message = format!("on {target}, `{kernel}` ends at its first instruction");
        report.add(
            (EMPTY_KERNEL.in_file(path, message))
                .subject(kernel)
                .cause("empty")
                .help("build it again without `ForceGenerateKernel`, or remove its solutions"),
        );
    }
    for flaw in &analysis.flaws {
        let (rule, help) = rule_for(flaw.kind);
        let severity = match flaw.is_certain {
            true => rule.severity,
            false => Severity::Warning,
        };
        report.add(
            (rule.in_file(path, format!("on {target}, {flaw} of `{kernel}`")))
                .subject(kernel)
                .cause(severity.name())
                .severity(severity)
                .help(help),
        );
    }
    for &why in &analysis.gaps {
        report.skip(&FAMILY, path, "part of a kernel's code", why);
    }
}

fn rule_for(kind: FlawKind) -> (&'static Rule, &'static str) {
    match kind {
        FlawKind::IllegalInstruction => (
            &ILLEGAL_INSTRUCTION,
            "build the kernel again for this target, or correct the `.long` there",
        ),
        FlawKind::LeavesKernel => (
            &LEAVES_KERNEL,
            "correct the branch, or end the path with `s_endpgm`",
        ),
        FlawKind::MissingWait => (
            &MISSING_WAIT,
            "add a wait before that instruction, or lower the count of the one that is there",
        ),
        FlawKind::MissingWaitStates => (
            &MISSING_WAIT_STATES,
            "put an `s_nop` for the missing states before that instruction",
        ),
        FlawKind::UnsignalledBarrier => {
            (&UNSIGNALLED_BARRIER, "put `s_barrier_signal -1` before it")
        }
        FlawKind::UnallocatedRegister => (
            &UNALLOCATED_REGISTER,
            "raise the count in the kernel's `.amdhsa_kernel` block, or use a lower register",
        ),
    }
}
