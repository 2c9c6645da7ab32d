//! Functions of floating-point numbers.

use crate::Number;

/// `f32` or `f64`. The standard library's functions of the same meaning are calls; `exponential`, `sigmoid` and
/// `hyperbolic_tangent` of an `f32` have no call or branch, so loops over them are vectorized.
pub trait Real: Number {
    const INFINITY: Self;

    fn exponential(self) -> Self;
    fn hyperbolic_tangent(self) -> Self;
    fn error_function(self) -> Self;
    fn ln(self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn powf(self, exponent: Self) -> Self;

    #[inline(always)]
    fn sigmoid(self) -> Self {
        Self::ONE / (Self::ONE + (-self).exponential())
    }
}

macro_rules! real {
    ($T:ident, $exp:path, $tanh:path, $erf:path) => {
        real!($T; exponential $exp, hyperbolic_tangent $tanh, error_function $erf,
            ln $T::ln, sqrt $T::sqrt, abs $T::abs);
    };
    ($T:ident; $($name:ident $function:path),*) => {
        impl Real for $T {
            const INFINITY: Self = $T::INFINITY;

            $(
                #[inline(always)]
                fn $name(self) -> Self {
                    $function(self)
                }
            )*

            fn powf(self, exponent: Self) -> Self {
                $T::powf(self, exponent)
            }
        }
    };
}
real!(f32, exp, tanh, libm::erff);
real!(f64, f64::exp, f64::tanh, libm::erf);

/// Splits e^x into `(n, m)` with e^x = 2^n (1 + m), for |x| up to a few hundred.
#[inline(always)]
fn reduce(x: f32) -> (i32, f32) {
    /// Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    /// Short enough that its products with `n` are exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let n = shifted - ROUNDER;
    let r = x - n * LN_2_HIGH - n * LN_2_LOW;
    let taylor = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5];
    let tail = taylor.iter().fold(1.0 / 5040.0, |sum, coefficient| sum * r + coefficient);
    (shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32, r + r * r * tail)
}

#[inline(always)]
fn power_of_two(n: i32) -> f32 {
    f32::from_bits((n.wrapping_add(127) as u32) << 23)
}

#[inline(always)]
fn exp(x: f32) -> f32 {
    let (n, m) = reduce(x.clamp(-105.0, 89.0));
    // In two steps, so that results overflow and become subnormal where they should.
    (1.0 + m) * power_of_two(n >> 1) * power_of_two(n - (n >> 1))
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    let (n, m) = reduce((2.0 * x.abs()).clamp(0.0, 20.0));
    let exp_minus_one = power_of_two(n) * m + (power_of_two(n) - 1.0);
    (exp_minus_one / (exp_minus_one + 2.0)).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_tanh_are_within_a_few_units_of_the_last_place() {
        let specials = [0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 88.72, 88.73, -103.0];
        for x in (0..=u32::MAX).step_by(9973).map(f32::from_bits).chain(specials) {
            for (got, exact) in [(exp(x), f64::from(x).exp() as f32), (tanh(x), f64::from(x).tanh() as f32)] {
                let close = got.to_bits().abs_diff(exact.to_bits()) <= 3;
                assert!(if exact.is_nan() { got.is_nan() } else { close }, "{x}: {got}, not {exact}");
            }
        }
    }
}
