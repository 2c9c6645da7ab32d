//! What vector code is written against, and the form of it that every CPU runs.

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

/// A loop that [`run`](super::run) compiles once for each instruction set. Only what is inlined into it gains.
pub trait VectorLoop {
    type Output;

    fn run<C: Cpu>(self) -> Self::Output;
}

/// What every CPU of the architecture has.
pub(super) struct Baseline;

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
