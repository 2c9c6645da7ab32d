//! The few vector instructions that the kernels need, for each instruction set.
#![allow(unsafe_code)]

use crate::Number;

/// # Safety
/// Every function needs a CPU with the type's instructions. Pointers are valid for `LANES` elements, of any alignment.
pub trait Vector: Copy {
    type Element: Number;
    const LANES: usize;

    unsafe fn splat(value: Self::Element) -> Self;
    unsafe fn load(from: *const Self::Element) -> Self;
    unsafe fn store(self, to: *mut Self::Element);
    unsafe fn add(self, other: Self) -> Self;
    /// `self + a * b`
    unsafe fn add_product(self, a: Self, b: Self) -> Self;
}

/// What the compiler makes of an array.
impl<T: Number, const N: usize> Vector for [T; N] {
    type Element = T;
    const LANES: usize = N;

    #[inline(always)]
    unsafe fn splat(value: T) -> Self {
        [value; N]
    }

    #[inline(always)]
    unsafe fn load(from: *const T) -> Self {
        // SAFETY: the trait's contract.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut T) {
        // SAFETY: the trait's contract.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    #[inline(always)]
    unsafe fn add(mut self, other: Self) -> Self {
        for lane in 0..N {
            self[lane] += other[lane];
        }
        self
    }

    #[inline(always)]
    unsafe fn add_product(mut self, a: Self, b: Self) -> Self {
        for lane in 0..N {
            self[lane] += a[lane] * b[lane];
        }
        self
    }
}

/// How a right factor that is stored as `Stored` becomes vectors.
pub trait Coding<V: Vector> {
    type Stored: Copy;

    fn widen(element: Self::Stored) -> V::Element;
    /// # Safety
    /// As for [`Vector`].
    unsafe fn load(from: *const Self::Stored) -> V;
}

/// Elements that need no conversion.
pub struct Plain;

impl<V: Vector> Coding<V> for Plain {
    type Stored = V::Element;

    #[inline(always)]
    fn widen(element: V::Element) -> V::Element {
        element
    }

    #[inline(always)]
    unsafe fn load(from: *const V::Element) -> V {
        // SAFETY: the trait's contract.
        unsafe { V::load(from) }
    }
}

macro_rules! vector {
    ($V:ty, $T:ty, $splat:path, $add:path, |$sum:ident, $a:ident, $b:ident| $add_product:expr) => {
        impl super::Vector for $V {
            type Element = $T;
            const LANES: usize = size_of::<$V>() / size_of::<$T>();

            #[inline(always)]
            unsafe fn splat(value: $T) -> Self {
                // SAFETY: the trait's contract.
                unsafe { $splat(value) }
            }

            #[inline(always)]
            unsafe fn load(from: *const $T) -> Self {
                // SAFETY: the trait's contract.
                unsafe { from.cast::<Self>().read_unaligned() }
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut $T) {
                // SAFETY: the trait's contract.
                unsafe { to.cast::<Self>().write_unaligned(self) }
            }

            #[inline(always)]
            unsafe fn add(self, other: Self) -> Self {
                // SAFETY: the trait's contract.
                unsafe { $add(self, other) }
            }

            #[inline(always)]
            unsafe fn add_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                // SAFETY: the trait's contract.
                unsafe { $add_product }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::x86_64::*;

    vector!(__m256, f32, _mm256_set1_ps, _mm256_add_ps, |sum, a, b| _mm256_fmadd_ps(a, b, sum));
    vector!(__m256d, f64, _mm256_set1_pd, _mm256_add_pd, |sum, a, b| _mm256_fmadd_pd(a, b, sum));

    macro_rules! coding {
        ($half:ty, |$bits:ident| $widen:expr) => {
            impl super::Coding<__m256> for $half {
                type Stored = u16;

                #[inline(always)]
                fn widen(element: u16) -> f32 {
                    <$half>::from_bits(element).to_f32()
                }

                #[inline(always)]
                unsafe fn load(from: *const u16) -> __m256 {
                    // SAFETY: the trait's contract.
                    unsafe {
                        let $bits = _mm_loadu_si128(from.cast());
                        $widen
                    }
                }
            }
        };
    }
    coding!(half::f16, |bits| _mm256_cvtph_ps(bits));
    coding!(half::bf16, |bits| _mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(bits))));

    #[rustversion::since(1.89)]
    #[clippy::msrv = "1.89"]
    const _: () = {
        vector!(__m512, f32, _mm512_set1_ps, _mm512_add_ps, |sum, a, b| _mm512_fmadd_ps(a, b, sum));
    };
}

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use std::arch::aarch64::*;

    vector!(float32x4_t, f32, vdupq_n_f32, vaddq_f32, |sum, a, b| vfmaq_f32(sum, a, b));
    vector!(float64x2_t, f64, vdupq_n_f64, vaddq_f64, |sum, a, b| vfmaq_f64(sum, a, b));
}
