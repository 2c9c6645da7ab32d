//! Arithmetic on two or more elements.

use crate::formula::update;
use crate::{Formula, Number, formula};

pub const ADD: Formula<2> = update!(|x, y| x.plus(y));
pub const SUBTRACT: Formula<2> = formula!(|x, y| x.minus(y));
pub const ADD_SCALED: Formula<3> = update!(|x, y, alpha| x.plus(alpha.times(y)));
pub const SUBTRACT_SCALED: Formula<3> = formula!(|x, y, alpha| x.minus(alpha.times(y)));
pub const MULTIPLY: Formula<2> = update!(|x, y| x.times(y));
pub const DIVIDE: Formula<2> = update!(float: |x, y| x / y);
pub const ADD_PRODUCT: Formula<4> = update!(|x, a, b, value| x.plus(value.times(a).times(b)));
pub const ADD_QUOTIENT: Formula<4> = update!(float: |x, a, b, value| x + value * a / b);
/// From the nearer end, so that a weight of 1 gives `end` exactly.
pub const LERP: Formula<3> =
    update!(float: |x, end, w| if w.abs() < 0.5 { x + w * (end - x) } else { end - (end - x) * (1.0 - w) });
pub const LARGER: Formula<2> = formula!(|x, y| x.larger(y));
pub const SMALLER: Formula<2> = formula!(|x, y| x.smaller(y));
pub const CLAMP: Formula<3> = formula!(|x, low, high| x.larger(low).smaller(high));
pub const POWER: Formula<2> = formula!(float: |x, y| x.powf(y), integer: whole_power(x, y));
pub const TRUNC_DIVIDE: Formula<2> = formula!(float: |x, y| (x / y).trunc(), integer: whole_quotient(x, y));
pub const FLOOR_DIVIDE: Formula<2> = formula!(
    float: |x, y| if y == 0.0 { x / y } else { ((x - x % y) / y).round() - T::truth(has_other_sign(x % y, y)) },
    integer: whole_quotient(x, y) - T::truth(has_other_sign(whole_rest(x, y), y))
);
pub const REMAINDER: Formula<2> = formula!(float: |x, y| floored(x % y, y), integer: floored(whole_rest(x, y), y));
/// With the sign of the dividend.
pub const TRUNC_REMAINDER: Formula<2> = formula!(float: |x, y| x % y, integer: whole_rest(x, y));
pub const COMMON_DIVISOR: Formula<2> = formula!(integer: |x, y| common_divisor(x, y));

fn common_divisor(mut x: i64, mut y: i64) -> i64 {
    while y != 0 {
        (x, y) = (y, whole_rest(x, y));
    }
    x.wrapping_abs()
}

fn whole_power(base: i64, exponent: i64) -> i64 {
    if exponent < 0 && base.unsigned_abs() != 1 {
        return 0;
    }
    let bits = (0..i64::BITS - exponent.leading_zeros()).rev().map(|bit| exponent >> bit & 1 == 1);
    bits.fold(1, |power, is_set| power.times(power).times(if is_set { base } else { 1 }))
}

/// A kernel does not trap on a division by 0. What a device gives is not specified; this gives 0.
fn whole_quotient(x: i64, y: i64) -> i64 {
    if y == 0 { 0 } else { x.wrapping_div(y) }
}

fn whole_rest(x: i64, y: i64) -> i64 {
    x.checked_rem(y).unwrap_or(0)
}

fn has_other_sign<T: Number>(rest: T, divisor: T) -> bool {
    rest.is_true() && (rest < T::ZERO) != (divisor < T::ZERO)
}

/// What `%` left, with the sign of the divisor in place of the dividend's.
fn floored<T: Number>(rest: T, divisor: T) -> T {
    if has_other_sign(rest, divisor) { rest + divisor } else { rest }
}
