//! Comparisons, tests and bitwise operations. Those that give 1 or 0 are for [`test`](crate::elementwise::test).

use crate::{Formula, Number, formula};

pub const EQUAL: Formula<2> = formula!(|x, y| T::truth(x == y));
pub const UNEQUAL: Formula<2> = formula!(|x, y| T::truth(x != y));
pub const LESS: Formula<2> = formula!(|x, y| T::truth(x < y));
pub const AT_MOST: Formula<2> = formula!(|x, y| T::truth(x <= y));
pub const IS_FINITE: Formula<1> = formula!(|x| T::truth(x.to_f64().is_finite()));
/// Infinities are close only to themselves.
pub const IS_CLOSE: Formula<5> = formula!(
    float: |x, y, rtol, atol, equal_nan| {
        let is_near = (x - y).is_finite() && (x - y).abs() <= atol + (rtol * y).abs();
        T::truth(x == y || is_near || equal_nan.is_true() && x.is_nan() && y.is_nan())
    }
);

pub const LOGICAL_AND: Formula<2> = formula!(|x, y| T::truth(x.is_true() && y.is_true()));
pub const LOGICAL_OR: Formula<2> = formula!(|x, y| T::truth(x.is_true() || y.is_true()));
pub const LOGICAL_NOT: Formula<1> = formula!(|x| T::truth(!x.is_true()));

pub const AND: Formula<2> = formula!(integer: |x, y| x & y);
pub const OR: Formula<2> = formula!(integer: |x, y| x | y);
pub const XOR: Formula<2> = formula!(integer: |x, y| x ^ y);

pub const CHOOSE: Formula<3> = formula!(|condition, x, y| if condition.is_true() { x } else { y });
