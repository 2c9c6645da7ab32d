//! Vector code, compiled for each instruction set and chosen at run time.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod arch;
mod interface;

pub use arch::{prefetch, run};
pub use interface::{Cpu, Intent, LANES, VectorLoop};

/// Runs `body` with wide instructions, if the CPU has them. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    struct Closure<F>(F);

    impl<R, F: FnOnce() -> R> VectorLoop for Closure<F> {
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
