//! The terms of elementwise losses, from a prediction `x` and a target `y`, and their gradients.

use super::special::{softplus, x_log_y};
use crate::plain::Plain;
use crate::{Formula, Real, formula};

pub const SQUARED_ERROR: Formula<2> = formula!(float: |x, y| (x - y) * (x - y));
pub const SQUARED_ERROR_BACKWARD: Formula<3> = formula!(float: |grad, x, y| 2.0 * (x - y) * grad);

/// A parabola within `beta` of the target. With a `beta` of 0 it is the absolute error.
pub const SMOOTH_L1: Plain<3> = |[x, y, beta]| {
    let distance = (x - y).abs();
    if distance < beta { 0.5 * distance * distance / beta } else { distance - 0.5 * beta }
};
pub const SMOOTH_L1_BACKWARD: Plain<4> =
    |[grad, x, y, beta]| grad * if x == y { 0.0 } else { ((x - y) / beta).clamp(-1.0, 1.0) };

pub const SOFT_MARGIN: Plain<2> = |[x, y]| softplus(-x * y);
pub const SOFT_MARGIN_BACKWARD: Plain<3> = |[grad, x, y]| -grad * y * (-x * y).sigmoid();

/// A logarithm counts as -100 at least, so that a certain and wrong prediction has a finite loss.
pub const BINARY_ENTROPY: Plain<3> =
    |[x, y, weight]| -weight * (y * x.ln().clamp(-100.0, f64::MAX) + (1.0 - y) * (-x).ln_1p().clamp(-100.0, f64::MAX));
pub const BINARY_ENTROPY_BACKWARD: Plain<4> = |[grad, x, y, weight]| grad * weight * (x - y) / (x - x * x).max(1e-12);

/// `positive` weighs the positive class.
pub const LOGIT_ENTROPY: Plain<4> =
    |[x, y, weight, positive]| weight * ((1.0 - y) * x + (1.0 + (positive - 1.0) * y) * softplus(-x));
pub const LOGIT_ENTROPY_BACKWARD: Plain<5> =
    |[grad, x, y, weight, positive]| grad * weight * ((positive * y + 1.0 - y) * x.sigmoid() - positive * y);

pub const DIVERGENCE: Plain<2> = |[x, y]| x_log_y(y, y) - y * x;
pub const DIVERGENCE_BACKWARD: Plain<3> = |[grad, _, y]| -grad * y;
pub const DIVERGENCE_TARGET_BACKWARD: Plain<3> = |[grad, x, y]| if y == 0.0 { 0.0 } else { grad * (y.ln() - x + 1.0) };
/// For a target that is a logarithm too.
pub const LOG_DIVERGENCE: Plain<2> = |[x, y]| y.exp() * (y - x);
pub const LOG_DIVERGENCE_BACKWARD: Plain<3> = |[grad, _, y]| -grad * y.exp();
pub const LOG_DIVERGENCE_TARGET_BACKWARD: Plain<3> = |[grad, x, y]| grad * y.exp() * (y - x + 1.0);
