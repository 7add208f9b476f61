//! Compiles the same lane loops twice, and picks the better copy at run time.

#![allow(unsafe_code)]

mod shuffles;

use crate::execute::{Executed, Shared};
use crate::step::Step;
use crate::wave::Wave;

/// The vector instructions of the host that a loop may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd {
    /// Set only where the processor has AVX2, FMA, F16C and BMI. All unsafe code here rests on that.
    avx2: bool,
}

impl Simd {
    /// Whatever every processor of the build's target has.
    pub const PORTABLE: Self = Self { avx2: false };

    /// Whether a fused multiply-add is one instruction inside [`Simd::run`].
    #[inline]
    pub fn has_fma(self) -> bool {
        self.avx2
    }

    /// The best that this processor has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
        {
            return Self { avx2: true };
        }
        Self::PORTABLE
    }

    /// Runs `work`, compiled for these instructions. Only code that is inlined into it gains, so
    /// mark it and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has the features.
            return unsafe { with_avx2(work) };
        }
        portable(work)
    }

    pub(crate) fn choose(self, handlers: Handlers) -> Handler {
        Handler(handlers.0[usize::from(self.avx2)])
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2")]
#[inline(never)]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(never)]
fn portable<T>(work: impl FnOnce() -> T) -> T {
    work()
}

type Function = unsafe fn(&mut Wave, &Step, &mut Shared<'_>) -> Executed;

/// The code that carries out a step, which this processor can run.
#[derive(Clone, Copy)]
pub(crate) struct Handler(Function);

impl Handler {
    #[inline(always)]
    pub(crate) fn call(self, wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
        // SAFETY: `Simd::choose` picks the copy for AVX2 only where the processor has it.
        unsafe { (self.0)(wave, step, shared) }
    }
}

/// A handler's portable copy, and that for AVX2.
#[derive(Clone, Copy)]
pub(crate) struct Handlers([Function; 2]);

/// A handler's body. [`vectorised`] writes these.
pub(crate) trait Work {
    fn run(simd: Simd, wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed;
}

impl Handlers {
    /// A handler that gains nothing from vector instructions.
    pub(crate) const fn plain(work: fn(&mut Wave, &Step, &mut Shared<'_>) -> Executed) -> Self {
        Self([work, work])
    }

    pub(crate) const fn of<W: Work>() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self([portable_handler::<W>, avx2_handler::<W>]);
        #[cfg(not(target_arch = "x86_64"))]
        Self::plain(portable_handler::<W>)
    }
}

fn portable_handler<W: Work>(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    W::run(Simd::PORTABLE, wave, step, shared)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2")]
fn avx2_handler<W: Work>(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    W::run(Simd { avx2: true }, wave, step, shared)
}

/// The [`Handlers`] of a body, or of an `#[inline(always)]` function with the same parameters.
macro_rules! vectorised {
    (|$simd:pat_param, $wave:pat_param, $step:pat_param, $shared:pat_param| $body:expr) => {{
        struct This;
        impl $crate::simd::Work for This {
            #[inline(always)]
            fn run(
                $simd: $crate::simd::Simd,
                $wave: &mut $crate::wave::Wave,
                $step: &$crate::step::Step,
                $shared: &mut $crate::execute::Shared<'_>,
            ) -> $crate::execute::Executed {
                $body
            }
        }
        $crate::simd::Handlers::of::<This>()
    }};
    ($function:path) => {
        $crate::simd::vectorised!(|simd, wave, step, shared| $function(simd, wave, step, shared))
    };
}
pub(crate) use vectorised;
