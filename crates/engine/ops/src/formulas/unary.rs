//! Functions of one element.

use crate::{Formula, Number, Real, formula};

pub const ABS: Formula<1> = formula!(float: |x| x.abs(), integer: x.wrapping_abs());
pub const NEGATE: Formula<1> = formula!(float: |x| -x, integer: x.wrapping_neg());
/// -1, 0 or 1. NaN gives 0.
pub const SIGN: Formula<1> = formula!(|x| T::truth(x > T::ZERO) - T::truth(x < T::ZERO));

pub const CEIL: Formula<1> = formula!(float: |x| x.ceil(), integer: x);
pub const FLOOR: Formula<1> = formula!(float: |x| x.floor(), integer: x);
/// Ties go to the even number.
pub const ROUND: Formula<1> = formula!(float: |x| x.round_ties_even(), integer: x);
/// To a multiple of `above / below`. One of them is 1, so that a power of ten is exact.
pub const ROUND_TO_STEP: Formula<3> =
    formula!(float: |x, above, below| (x * below / above).round_ties_even() * above / below);
pub const TRUNC: Formula<1> = formula!(float: |x| x.trunc(), integer: x);

pub const SQUARE: Formula<1> = formula!(|x| x.times(x));
pub const CUBE: Formula<1> = formula!(|x| x.times(x).times(x));
pub const RECIPROCAL: Formula<1> = formula!(float: |x| 1.0 / x);
pub const SQRT: Formula<1> = formula!(float: |x| x.sqrt());
pub const RSQRT: Formula<1> = formula!(float: |x| 1.0 / x.sqrt());

pub const EXP: Formula<1> = formula!(float: |x| x.exponential());
pub const EXPM1: Formula<1> = formula!(float: |x| x.exponential_minus_one());
pub const LOG: Formula<1> = formula!(float: |x| x.logarithm());
pub const LOG2: Formula<1> = formula!(float: |x| x.log2());
pub const LOG10: Formula<1> = formula!(float: |x| x.log10());
pub const LOG1P: Formula<1> = formula!(float: |x| x.logarithm_of_one_plus());

pub const ERF: Formula<1> = formula!(float: |x| x.error_function());
pub const TANH: Formula<1> = formula!(float: |x| x.hyperbolic_tangent());
pub const SIN: Formula<1> = formula!(float: |x| x.sine());
pub const COS: Formula<1> = formula!(float: |x| x.cosine());
