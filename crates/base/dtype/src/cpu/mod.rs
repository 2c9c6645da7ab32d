//! Vector code, compiled for each instruction set and chosen at run time.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod arch;

pub use arch::{prefetch, run};
use half::f16;
use half::slice::HalfFloatSliceExt;

/// How many elements a loop takes at once: several vectors of any width.
pub const LANES: usize = 64;

/// What memory is fetched for.
#[derive(Clone, Copy)]
pub enum Intent {
    Read,
    Write,
}

/// The conversions that a compiler does not vectorize by itself.
pub trait Cpu {
    fn widen(halves: [f16; LANES]) -> [f32; LANES];
    fn narrow(singles: [f32; LANES]) -> [f16; LANES];
}

/// A loop that [`run`] compiles once for each instruction set. Only what is inlined into it gains.
pub trait Kernel {
    type Output;

    fn run<C: Cpu>(self) -> Self::Output;
}

/// Runs `body` with wide instructions, if the CPU has them. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    struct Closure<F>(F);

    impl<R, F: FnOnce() -> R> Kernel for Closure<F> {
        type Output = R;

        #[inline(always)]
        fn run<C: Cpu>(self) -> R {
            self.0()
        }
    }

    run(Closure(body))
}

/// In place of [`vectorized`], where speed is not worth compiling the code twice.
#[inline(always)]
pub fn portable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// What every CPU of the architecture has.
struct Baseline;

impl Cpu for Baseline {
    #[inline(always)]
    fn widen(halves: [f16; LANES]) -> [f32; LANES] {
        let mut singles = [0.0; LANES];
        halves.convert_to_f32_slice(&mut singles);
        singles
    }

    #[inline(always)]
    fn narrow(singles: [f32; LANES]) -> [f16; LANES] {
        let mut halves = [f16::ZERO; LANES];
        halves.convert_from_f32_slice(&singles);
        halves
    }
}
