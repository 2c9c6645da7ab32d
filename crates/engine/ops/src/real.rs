//! Functions of floating-point numbers.

use crate::Number;

/// `f32` or `f64`. The standard library's functions of the same meaning are calls. Of an `f32`, all here but `ln` and
/// `powf` have no call or branch, so loops over them are vectorized, and they are within 3 units of the last place.
/// They are fast only in a formula or inside [`vectorized`](crate::cpu::vectorized), where a fused product is no call.
pub trait Real: Number {
    const INFINITY: Self;

    fn exponential(self) -> Self;
    fn exponential_minus_one(self) -> Self;
    fn hyperbolic_tangent(self) -> Self;
    fn error_function(self) -> Self;
    fn logarithm(self) -> Self;
    fn logarithm_of_one_plus(self) -> Self;
    fn sine(self) -> Self;
    fn cosine(self) -> Self;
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
    ($($name:ident: $single:path, $double:path;)*) => {
        real!(f32, $($name $single),*);
        real!(f64, $($name $double),*);
    };
    ($T:ident, $($name:ident $function:path),*) => {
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
real! {
    exponential: exp, f64::exp;
    exponential_minus_one: exp_m1, f64::exp_m1;
    hyperbolic_tangent: tanh, f64::tanh;
    error_function: erf, libm::erf;
    logarithm: ln, f64::ln;
    logarithm_of_one_plus: ln_1p, f64::ln_1p;
    sine: sin, f64::sin;
    cosine: cos, f64::cos;
    ln: f32::ln, f64::ln;
    sqrt: f32::sqrt, f64::sqrt;
    abs: f32::abs, f64::abs;
}

/// The coefficients start with the highest power's. Those here were fitted for the least greatest error of the result.
macro_rules! polynomial {
    ($x:expr; $first:expr $(, $next:expr)*) => {{
        let sum = $first;
        $(let sum = $x.mul_add(sum, $next);)*
        sum
    }};
}

/// Short enough that its products with exponents are exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;

/// Splits e^x into `(n, m)` with e^x = 2^n (1 + m), for |x| up to a few hundred. The low 22 bits of the first hold
/// `n + bias`.
#[inline(always)]
fn reduce(x: f32, bias: u32) -> (u32, f32) {
    // Adding this leaves the nearest integer in the low bits.
    let rounder = ((3 << 22) + bias) as f32;
    let shifted = x.mul_add(std::f32::consts::LOG2_E, rounder);
    let n = shifted - rounder;
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x));
    // In halves, which need not wait for each other.
    let square = r * r;
    let low = polynomial!(r; 0.16666543, 0.49999997);
    let high = square.mul_add(0.0013882518, polynomial!(r; 0.008366538, 0.0416672));
    (shifted.to_bits(), square.mul_add(square.mul_add(high, low), r))
}

/// What an `f32` adds to its exponent.
const BIAS: u32 = 127;

#[inline(always)]
fn with_exponent(biased: u32) -> f32 {
    f32::from_bits(biased << 23)
}

/// The lesser, or NaN if `x` is.
#[inline(always)]
fn at_most(x: f32, limit: f32) -> f32 {
    if limit < x { limit } else { x }
}

#[inline(always)]
fn exp(x: f32) -> f32 {
    // Masked scores are common, and many CPUs take a hundred cycles for a product that underflows.
    let vanishes = x < -104.0;
    let (n, m) = reduce(if vanishes { 0.0 } else { at_most(x, 89.0) }, 2 * BIAS);
    // In two steps, so that results overflow and become subnormal where they should.
    let first = with_exponent(n >> 1);
    m.mul_add(first, first) * if vanishes { 0.0 } else { with_exponent(n - (n >> 1)) }
}

/// e^x - 1, for |x| up to 80.
#[inline(always)]
fn small_exp_m1(x: f32) -> f32 {
    let (n, m) = reduce(x, BIAS);
    m.mul_add(with_exponent(n), with_exponent(n) - 1.0)
}

#[inline(always)]
fn exp_m1(x: f32) -> f32 {
    // By halves, so that it overflows no sooner than it should.
    let (n, m) = reduce(if x < -20.0 { -20.0 } else { at_most(x, 89.0) }, BIAS - 1);
    let half = with_exponent(n);
    if x.abs() < f32::EPSILON / 4.0 { x } else { 2.0 * m.mul_add(half, half - 0.5) }
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    let excess = small_exp_m1(at_most(2.0 * x.abs(), 20.0));
    (excess / (excess + 2.0)).copysign(x)
}

/// The logarithm of 1 - erf(x) is nearly a polynomial.
#[inline(always)]
fn erf(x: f32) -> f32 {
    let size = at_most(x.abs(), 4.0);
    let square = size * size;
    let high = polynomial!(size; -3.05062e-5, 0.00031513613, -0.0010909608, -0.0003924041);
    let low = polynomial!(size; 0.019428004, -0.102841794, -0.636614, -std::f32::consts::FRAC_2_SQRT_PI);
    small_exp_m1(size * high.mul_add(square * square, low)).copysign(x)
}

#[inline(always)]
fn ln(x: f32) -> f32 {
    let is_subnormal = x < f32::MIN_POSITIVE;
    let bits = (x * if is_subnormal { (1 << 23) as f32 } else { 1.0 }).to_bits() as i32;
    // x = 2^n (1 + m), with 1 + m within a factor of the root of 2 from 1.
    let n = bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m = f32::from_bits(bits.wrapping_sub(n << 23) as u32) - 1.0;
    let n = (n - if is_subnormal { 23 } else { 0 }) as f32;
    // ln(1 + m) = 2 atanh(s), and 2 s = m - m s.
    let s = m / (2.0 + m);
    let square = s * s;
    let tail = square * polynomial!(square; 0.2987173, 0.39977542, 0.66666776);
    let value = n.mul_add(LN_2_HIGH, m + s.mul_add(tail - m, n * LN_2_LOW));
    let value = if x < f32::INFINITY { value } else { x };
    let value = if x < 0.0 { f32::NAN } else { value };
    if x == 0.0 { f32::NEG_INFINITY } else { value }
}

#[inline(always)]
fn ln_1p(x: f32) -> f32 {
    let sum = 1.0 + x;
    // The quotient makes up for what the sum lost.
    if sum == 1.0 || sum == f32::INFINITY { x } else { ln(sum) * (x / (sum - 1.0)) }
}

/// The angle in turns, from -1/2 to 1/2.
#[inline(always)]
fn turns(x: f32) -> f64 {
    /// Parts of 1 / (2 pi) whose products with any `f32` are exact, or too small to matter.
    const PARTS: [f64; 6] = [
        0.15915494039654732,
        2.6953480142255515e-09,
        4.038449450981451e-18,
        1.9241762118391763e-26,
        4.1707168783816406e-35,
        3.877041902507235e-43,
    ];
    let fraction = |turns: f64| turns - turns.round_ties_even();
    let mut sum = 0.0;
    for part in PARTS {
        sum += fraction(f64::from(x) * part);
    }
    fraction(sum)
}

/// For up to a quarter of a turn.
#[inline(always)]
fn sin_of_turns(turns: f64) -> f32 {
    let x = turns * std::f64::consts::TAU;
    let square = x * x;
    (x * polynomial!(square; -2.38865875e-8, 2.75252556e-6, -1.984086576e-4, 0.0083333310904, -0.16666666626, 1.0))
        as f32
}

#[inline(always)]
fn sin(x: f32) -> f32 {
    let turns = turns(x);
    let folded = if turns.abs() > 0.25 { 0.5f64.copysign(turns) - turns } else { turns };
    if x == 0.0 { x } else { sin_of_turns(folded) }
}

#[inline(always)]
fn cos(x: f32) -> f32 {
    sin_of_turns(0.25 - turns(x).abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn expect_close(ours: fn(f32) -> f32, exact: fn(f64) -> f64) {
        let edges = [0.0, 1.0, f32::INFINITY, f32::NAN, f32::MAX, f32::MIN_POSITIVE, 1e-45, 4.0, 88.72, 88.73, 103.9];
        let usual = (0..100_000).map(|step| step as f32 * 1.07e-4);
        for x in (0..u32::MAX / 2).step_by(19997).map(f32::from_bits).chain(edges).chain(usual).flat_map(|x| [x, -x]) {
            let (got, exact) = (ours(x), exact(x.into()) as f32);
            let close = got.to_bits().abs_diff(exact.to_bits()) <= if exact.is_finite() { 3 } else { 0 };
            assert!(if exact.is_nan() { got.is_nan() } else { close }, "{x}: {got}, not {exact}");
        }
    }

    #[test]
    fn functions_are_within_three_units_of_the_last_place() {
        expect_close(exp, f64::exp);
        expect_close(tanh, f64::tanh);
        expect_close(erf, libm::erf);
        expect_close(ln, f64::ln);
        expect_close(exp_m1, f64::exp_m1);
        expect_close(ln_1p, f64::ln_1p);
        expect_close(sin, f64::sin);
        expect_close(cos, f64::cos);
    }

    #[test]
    fn limits_are_reached_exactly() {
        assert_eq!([exp(0.0), exp(-200.0), tanh(30.0), erf(4.0), erf(-9.0), ln(1.0)], [1.0, 0.0, 1.0, 1.0, -1.0, 0.0]);
        assert_eq!([cos(0.0), cos(std::f32::consts::PI), exp_m1(-99.0), ln_1p(0.0)], [1.0, -1.0, -1.0, 0.0]);
    }
}
