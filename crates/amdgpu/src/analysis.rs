//! Reads every path of a kernel without executing it.
//!
//! `blocks` decodes what can be reached, and `paths` walks it with the loads that are in flight and
//! with what `scalars` knows. `missing_waits`, `spacing` and `barriers` then judge those paths.

mod barriers;
mod blocks;
mod missing_waits;
mod paths;
mod scalars;
mod spacing;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use self::blocks::{Blocks, Placed};
use self::paths::Paths;
use crate::decode::effects::Flow;
use crate::descriptor::Descriptor;
use crate::fault::write_location;
use crate::isa::InstructionSet;
use crate::program::Code;

/// What is wrong with a kernel's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlawKind {
    /// A word that is no instruction of the GPU.
    IllegalInstruction,
    /// A register beyond those that the descriptor asks for.
    UnallocatedRegister,
    /// A path that branches or runs out of the kernel.
    LeavesKernel,
    /// A register is used while a load into it may be in flight.
    MissingWait,
    /// Two instructions are closer together than the hardware allows.
    MissingWaitStates,
    /// A wave waits at a barrier that it has not signalled.
    UnsignalledBarrier,
}

/// One place where a kernel's code is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// What is wrong.
    pub kind: FlawKind,
    /// The same in words, with the registers and counts.
    pub description: String,
    /// The instruction's name, if it has one.
    pub mnemonic: Option<&'static str>,
    /// Bytes from the kernel's entry. A function that it calls may lie before that.
    pub offset: i64,
    /// False if it takes a path that no wave may ever take, or if the hardware may tolerate it.
    pub is_certain: bool,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.description)?;
        write_location(f, self.mnemonic, self.offset)
    }
}

/// What came of reading one kernel.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// One for each kind that was found, in their order: the first that is certain, or else the first.
    pub flaws: Vec<Flaw>,
    /// Why some of its code was not judged.
    pub gaps: BTreeSet<&'static str>,
    /// Whether its first instruction ends the wave. That is no flaw in a kernel that is never launched.
    pub is_empty: bool,
    /// Whether it reaches code outside its own bytes, on which the result then depends too.
    calls_out: bool,
}

impl Analysis {
    /// Until the end, offsets count from the start of the section.
    fn add(&mut self, flaw: Flaw) {
        let rank = |it: &Flaw| (!it.is_certain, it.offset);
        match self.flaws.binary_search_by_key(&flaw.kind, |it| it.kind) {
            Ok(index) if rank(&flaw) < rank(&self.flaws[index]) => self.flaws[index] = flaw,
            Ok(_) => {}
            Err(index) => self.flaws.insert(index, flaw),
        }
    }
}

/// Reads kernels on any number of threads. Those with the same bytes for GPUs of one family are
/// read once.
#[derive(Default)]
pub struct Analyser(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// By a hash of all that they depend on.
    analyses: FxHashMap<u64, Analysis>,
    /// Room for decoded instructions that no thread is using.
    buffers: Vec<Vec<Placed>>,
}

impl Analyser {
    /// Follows every path of the kernel that `descriptor` describes.
    pub fn analyse(
        &self,
        isa: &'static InstructionSet,
        descriptor: &Descriptor,
        code: Code<'_>,
    ) -> Analysis {
        let code = code.clamped();
        let key = FxBuildHasher.hash_one((
            isa.table.as_ptr(),
            [descriptor.rsrc1, descriptor.rsrc3],
            [descriptor.wave_size(), descriptor.prologue()],
            &code.bytes[code.kernel.clone()],
        ));
        if let Some(analysis) = self.kept().analyses.get(&key) {
            return analysis.clone();
        }
        let mut buffer = self.kept().buffers.pop().unwrap_or_default();
        let analysis = read(Blocks::new(isa, descriptor, code, &mut buffer), descriptor);
        let mut kept = self.kept();
        kept.buffers.push(buffer);
        if !analysis.calls_out {
            kept.analyses.insert(key, analysis.clone());
        }
        analysis
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read(mut blocks: Blocks<'_>, descriptor: &Descriptor) -> Analysis {
    let mut analysis = Analysis::default();
    let entry = blocks.code.kernel.start as u32;
    // Firmware that cannot preload arguments starts at the entry, and other firmware further on.
    let starts = [entry, entry + descriptor.prologue()];
    let visits = Paths::follow(&mut blocks, starts, &mut analysis);
    let first = visits.iter().find(|it| it.start == starts[1]);
    analysis.is_empty = (first.and_then(|it| blocks.instructions(it.block?).first()))
        .is_some_and(|placed| placed.it.effects().flow == Flow::End);
    barriers::check(&blocks, &visits, &mut analysis);
    missing_waits::report(&blocks, &visits, &mut analysis);
    spacing::check(blocks.decoder.isa.spacing, &blocks, &visits, &mut analysis);
    for flaw in &mut analysis.flaws {
        flaw.offset -= i64::from(entry);
    }
    analysis
}
