//! The rarer functions of real numbers, for [`evaluate`](crate::plain::evaluate).

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, PI};

use crate::plain::Plain;

pub const TAN: Plain<1> = |[x]| x.tan();
pub const ASIN: Plain<1> = |[x]| x.asin();
pub const ACOS: Plain<1> = |[x]| x.acos();
pub const ATAN: Plain<1> = |[x]| x.atan();
pub const ATAN2: Plain<2> = |[y, x]| y.atan2(x);
pub const SINC: Plain<1> = |[x]| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };

pub const SINH: Plain<1> = |[x]| x.sinh();
pub const COSH: Plain<1> = |[x]| x.cosh();
pub const ASINH: Plain<1> = |[x]| libm::asinh(x);
pub const ACOSH: Plain<1> = |[x]| if x < 1.0 { f64::NAN } else { libm::acosh(x) };
pub const ATANH: Plain<1> = |[x]| libm::atanh(x);

pub const EXP2: Plain<1> = |[x]| x.exp2();
pub const ERFC: Plain<1> = |[x]| libm::erfc(x);
pub const ERFINV: Plain<1> = |[y]| inverse_error_function(y.abs()).copysign(y);
pub const X_LOG_Y: Plain<2> = |[x, y]| x_log_y(x, y);
pub const LOG_ADD_EXP: Plain<2> = |[x, y]| if x == y { x + LN_2 } else { x.max(y) + softplus(-(x - y).abs()) };
pub const LOG_ADD_EXP2: Plain<2> =
    |[x, y]| if x == y { x + 1.0 } else { x.max(y) + softplus(-(x - y).abs() * LN_2) / LN_2 };
/// With `x` held at least `eps` from 0 and 1, unless `eps` is negative.
pub const LOGIT: Plain<2> = |[x, eps]| {
    // In fp32, as a kernel has it: the distance from 1 decides the result.
    let high = f64::from(1.0 - eps as f32);
    let x = match x {
        _ if eps >= 0.0 && x < eps => eps,
        _ if eps >= 0.0 && x > high => high,
        _ => x,
    };
    (x / (1.0 - x)).ln()
};
pub const LOGIT_BACKWARD: Plain<3> = |[grad, x, eps]| match eps < 0.0 {
    true if !(0.0..=1.0).contains(&x) => f64::NAN,
    false if x < eps || x > f64::from(1.0 - eps as f32) => 0.0,
    _ => grad / (x * (1.0 - x)),
};

pub const FRACTION: Plain<1> = |[x]| x - x.trunc();
pub const REPLACE_NON_FINITE: Plain<4> = |[x, nan, highest, lowest]| match x {
    f64::INFINITY => highest,
    f64::NEG_INFINITY => lowest,
    _ if x.is_nan() => nan,
    _ => x,
};

/// `log(1 + exp(x))`, with no overflow.
pub(crate) fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// `x * log(y)`, and 0 where `x` is, unless `y` is NaN.
pub(crate) fn x_log_y(x: f64, y: f64) -> f64 {
    if x == 0.0 && !y.is_nan() { 0.0 } else { x * y.ln() }
}

/// For `y` of at least 0. Halley's method, from a start that is right for a `y` near 0 and near 1.
fn inverse_error_function(y: f64) -> f64 {
    if y == 1.0 {
        return f64::INFINITY;
    }
    let tail = -(-y * y).ln_1p();
    let mut x = (tail - 0.5 * (0.5 * tail).ln_1p()).sqrt();
    for _ in 0..5 {
        let excess = if y < 0.5 { libm::erf(x) - y } else { (1.0 - y) - libm::erfc(x) };
        x -= excess / (FRAC_2_SQRT_PI * (-x * x).exp() + x * excess);
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_error_function_has_full_precision_at_both_ends() {
        for distance in (1..53).map(|bits| 0.5f64.powi(bits)) {
            assert!((libm::erf(ERFINV([distance])) / distance - 1.0).abs() < 1e-14, "{distance}");
            assert!((libm::erfc(ERFINV([1.0 - distance])) / distance - 1.0).abs() < 1e-13, "1 - {distance}");
        }
    }
}
