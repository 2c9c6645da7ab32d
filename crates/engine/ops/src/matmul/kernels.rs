//! The inner loops compiled for each instruction set, and the choice among them.
#![allow(unsafe_code)]

use super::lines::{Lines, Panels, Sums};
use super::loops;
use super::vector::{Coding, Plain, Vector};
use crate::{DType, Number};

/// The types that products are summed in: `f32` and `f64`.
pub trait Term: Number {
    /// The fastest that this CPU runs.
    #[doc(hidden)]
    fn kernels() -> Kernels<Self>;
}

/// The functions of [`loops`] that multiply by a right factor of `E`. One is only made for a CPU that runs it.
#[derive(Clone, Copy)]
pub struct Multiplier<T, E> {
    /// The columns of a panel: a multiple of 8.
    pub width: usize,
    multiply: unsafe fn(Lines<T>, Panels<E>, &Sums<T>),
    dots: unsafe fn(Lines<T>, Lines<E>, &mut [T], usize),
}

impl<T, E> Multiplier<T, E> {
    pub fn multiply(&self, a: Lines<T>, b: Panels<E>, sums: &Sums<T>) {
        // SAFETY: the CPU runs it.
        unsafe { (self.multiply)(a, b, sums) }
    }

    pub fn dots(&self, a: Lines<T>, b: Lines<E>, sums: &mut [T], pitch: usize) {
        // SAFETY: the CPU runs it.
        unsafe { (self.dots)(a, b, sums, pitch) }
    }
}

/// All that products of `T` need. As a [`Multiplier`], one is only made for a CPU that runs it.
#[derive(Clone, Copy)]
pub struct Kernels<T> {
    pub plain: Multiplier<T, T>,
    /// For a 16-bit type that can be widened as it is multiplied. Its panels are no wider than the plain ones.
    pub halves: fn(DType) -> Option<Multiplier<T, u16>>,
    pack: unsafe fn(Panels<T>, &mut [T], usize),
    transpose: unsafe fn(Lines<T>, &mut [T], usize),
}

impl<T> Kernels<T> {
    pub fn pack(&self, panels: Panels<T>, into: &mut [T], step: usize) {
        // SAFETY: the CPU runs it.
        unsafe { (self.pack)(panels, into, step) }
    }

    pub fn transpose(&self, from: Lines<T>, into: &mut [T], pitch: usize) {
        // SAFETY: the CPU runs it.
        unsafe { (self.transpose)(from, into, pitch) }
    }
}

/// For panels of `$W` vectors `$V`, in the coding `$C`.
macro_rules! multiplier {
    ($V:ty, $W:literal, $C:ty $(, $features:literal)?) => {{
        type T = <$V as Vector>::Element;
        type E = <$C as Coding<$V>>::Stored;

        $(#[target_feature(enable = $features)])?
        unsafe fn multiply(a: Lines<T>, b: Panels<E>, sums: &Sums<T>) {
            // SAFETY: the caller vouches for the CPU.
            unsafe { loops::multiply::<$V, $C, $W>(a, b, sums) }
        }

        $(#[target_feature(enable = $features)])?
        unsafe fn dots(a: Lines<T>, b: Lines<E>, sums: &mut [T], pitch: usize) {
            // SAFETY: the caller vouches for the CPU.
            unsafe { loops::dots::<$V, $C>(a, b, sums, pitch) }
        }

        Multiplier { width: $W * <$V as Vector>::LANES, multiply, dots }
    }};
}

macro_rules! kernels {
    ($V:ty, $W:literal $(, $features:literal)?) => {{
        type T = <$V as Vector>::Element;

        $(#[target_feature(enable = $features)])?
        unsafe fn pack(panels: Panels<T>, into: &mut [T], step: usize) {
            // SAFETY: the caller vouches for the CPU.
            unsafe { loops::pack::<$V, $W>(panels, into, step) }
        }

        let transpose = |from: Lines<T>, into: &mut [T], pitch| loops::transpose_from(0, from, into, pitch);
        Kernels { plain: multiplier!($V, $W, Plain $(, $features)?), halves: |_| None, pack, transpose }
    }};
}

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::x86_64::*;

    use super::*;

    #[rustversion::since(1.89)]
    fn avx512() -> Option<Kernels<f32>> {
        is_x86_feature_detected!("avx512f").then(|| kernels!(__m512, 2, "avx512f"))
    }

    /// This compiler lacks the instructions.
    #[rustversion::before(1.89)]
    fn avx512() -> Option<Kernels<f32>> {
        None
    }

    impl Term for f32 {
        fn kernels() -> Kernels<f32> {
            if !crate::cpu::is_wide() {
                return kernels!([f32; 4], 2);
            }
            let widest = avx512().unwrap_or(kernels!(__m256, 2, "avx2,fma"));
            let halves = |dtype| match dtype {
                DType::F16 => Some(multiplier!(__m256, 2, half::f16, "avx2,fma,f16c")),
                DType::Bf16 => Some(multiplier!(__m256, 2, half::bf16, "avx2,fma")),
                _ => None,
            };
            Kernels { halves, transpose: loops::transpose_with_avx2, ..widest }
        }
    }

    impl Term for f64 {
        fn kernels() -> Kernels<f64> {
            if crate::cpu::is_wide() { kernels!(__m256d, 2, "avx2,fma") } else { kernels!([f64; 2], 4) }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use std::arch::aarch64::*;

    use super::*;

    impl Term for f32 {
        fn kernels() -> Kernels<f32> {
            kernels!(float32x4_t, 4)
        }
    }

    impl Term for f64 {
        fn kernels() -> Kernels<f64> {
            kernels!(float64x2_t, 4)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Arrays stand in for the vectors that this CPU lacks.
    #[test]
    fn kernels_of_every_width_agree_with_plain_loops() {
        let all = [kernels!([f32; 4], 2), kernels!([f32; 4], 4), kernels!([f32; 16], 2), f32::kernels()];
        for (kernels, m, k) in all.into_iter().flat_map(|kernels| (1..15).map(move |m| (kernels, m, 3 * m))) {
            let (width, n) = (kernels.plain.width, 2 * kernels.plain.width);
            let [a, b] = [m * k, k * n].map(|len| (0..len).map(|at| (at * at % 11) as f32 - 5.0).collect::<Vec<_>>());
            let sum = |at: usize| (0..k).map(|term| a[at / n * k + term] * b[term * n + at % n]).sum::<f32>();
            let expected: Vec<_> = (0..m * n).map(sum).collect();
            let (a, rows) = (Lines::of(&a, k, m, k), Lines::of(&b, n, k, n));

            let (mut packed, mut sums) = (vec![0.0; k * n], vec![0.0; m * n]);
            kernels.pack(Panels::across(rows, width), &mut packed, k * width);
            kernels.plain.multiply(a, Panels::packed(&packed, k, width), &Sums::of(&mut sums, n, n, false));
            assert_eq!(sums, expected);

            let (mut columns, mut sums) = (vec![0.0; n * k], vec![0.0; m * n]);
            kernels.transpose(rows, &mut columns, k);
            for first in (0..n).step_by(loops::DOT_COLUMNS) {
                kernels.plain.dots(
                    a,
                    Lines::of(&columns[first * k..], k, loops::DOT_COLUMNS, k),
                    &mut sums[first..],
                    n,
                );
            }
            assert_eq!(sums, expected);
        }
    }
}
