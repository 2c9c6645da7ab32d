//! Comparisons, tests and bitwise operations. Those that give 1 or 0 are for [`test`](crate::elementwise::test).

use crate::{Formula, Number, formula};

pub const EQUAL: Formula<2> = formula!(|x, y| T::truth(x == y));
pub const UNEQUAL: Formula<2> = formula!(|x, y| T::truth(x != y));
pub const LESS: Formula<2> = formula!(|x, y| T::truth(x < y));
pub const AT_MOST: Formula<2> = formula!(|x, y| T::truth(x <= y));
pub const IS_FINITE: Formula<1> = formula!(|x| T::truth(x.to_f64().is_finite()));
pub const IS_INFINITE: Formula<1> = formula!(float: |x| T::truth(x.is_infinite()));
/// Integers are converted, which keeps their sign.
pub const HAS_SIGN_BIT: Formula<1> = formula!(float: |x| T::truth(x.is_sign_negative()));
/// Infinities are close only to themselves.
pub const IS_CLOSE: Formula<5> = formula!(
    float: |x, y, rtol, atol, equal_nan| {
        let is_near = (x - y).is_finite() && (x - y).abs() <= atol + (rtol * y).abs();
        T::truth(x == y || is_near || equal_nan.is_true() && x.is_nan() && y.is_nan())
    }
);

pub const LOGICAL_AND: Formula<2> = formula!(|x, y| T::truth(x.is_true() && y.is_true()));
pub const LOGICAL_OR: Formula<2> = formula!(|x, y| T::truth(x.is_true() || y.is_true()));
pub const LOGICAL_XOR: Formula<2> = formula!(|x, y| T::truth(x.is_true() != y.is_true()));
pub const LOGICAL_NOT: Formula<1> = formula!(|x| T::truth(!x.is_true()));

pub const AND: Formula<2> = formula!(integer: |x, y| x & y);
pub const OR: Formula<2> = formula!(integer: |x, y| x | y);
pub const XOR: Formula<2> = formula!(integer: |x, y| x ^ y);
/// A negative count shifts every bit out, as a large one does.
pub const SHIFT_LEFT: Formula<2> = formula!(integer: |x, count| if (0..64).contains(&count) { x << count } else { 0 });
pub const SHIFT_RIGHT: Formula<2> = formula!(integer: |x, count| x >> (count as u64).min(63));

pub const CHOOSE: Formula<3> = formula!(|condition, x, y| if condition.is_true() { x } else { y });
