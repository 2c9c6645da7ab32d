//! Activation functions, and their gradients.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use super::special::softplus;
use crate::plain::Plain;
use crate::{Formula, Number, Real, formula};

/// The square root of 2 / pi.
const GELU_SCALE: f64 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
const GELU_CUBIC: f64 = 0.044715;

pub const RELU: Formula<1> = formula!(|x| x.larger(T::ZERO));
pub const LEAKY_RELU: Formula<2> = formula!(float: |x, slope| if x > 0.0 { x } else { x * slope });
pub const THRESHOLD: Formula<3> = formula!(|x, threshold, value| if x <= threshold { value } else { x });
pub const ELU: Formula<4> = formula!(float: |x, alpha, outer, inner| outer * if x > 0.0 { x } else { alpha * (x * inner).exponential_minus_one() });
pub const EXACT_GELU: Formula<1> = formula!(float: |x| 0.5 * x * (1.0 + (x * T::of(FRAC_1_SQRT_2)).error_function()));
/// `(1 + tanh(u)) / 2` is `sigmoid(2u)`.
pub const TANH_GELU: Formula<1> =
    formula!(float: |x| x * (T::of(2.0 * GELU_SCALE) * (x + T::of(GELU_CUBIC) * x * x * x)).sigmoid());
pub const SIGMOID: Formula<1> = formula!(float: |x| x.sigmoid());
pub const SILU: Formula<1> = formula!(float: |x| x * x.sigmoid());
pub const SWIGLU: Formula<2> = formula!(float: |a, b| a * a.sigmoid() * b);
pub const HARD_SIGMOID: Formula<1> = formula!(float: |x| (x + 3.0).clamp(0.0, 6.0) / 6.0);
pub const HARD_SWISH: Formula<1> = formula!(float: |x| x * (x + 3.0).clamp(0.0, 6.0) / 6.0);
pub const SOFTPLUS: Formula<3> = formula!(float: |x, beta, limit| if x * beta > limit { x } else { (x * beta).exponential().logarithm_of_one_plus() / beta });
pub const MISH: Formula<1> = formula!(float: |x| x * tanh_of_softplus(x));
pub const CELU: Plain<2> = |[x, alpha]| if x > 0.0 { x } else { alpha * (x / alpha).exp_m1() };
pub const LOG_SIGMOID: Plain<1> = |[x]| -softplus(-x);
pub const HARD_SHRINK: Plain<2> = |[x, limit]| if x.abs() <= limit { 0.0 } else { x };
pub const SOFT_SHRINK: Plain<2> = |[x, limit]| if x.abs() <= limit { 0.0 } else { x - limit.copysign(x) };
pub const HEAVISIDE: Plain<2> = |[x, at_zero]| if x == 0.0 { at_zero } else { f64::truth(x > 0.0) };

pub const THRESHOLD_BACKWARD: Formula<3> = formula!(|grad, x, threshold| if x <= threshold { T::ZERO } else { grad });
pub const EXACT_GELU_BACKWARD: Formula<2> = formula!(
    float: |grad, x| {
        let density = (-0.5 * x * x).exponential() * (0.5 * GELU_SCALE) as T;
        grad * (0.5 + 0.5 * (x * FRAC_1_SQRT_2 as T).error_function() + x * density)
    }
);
pub const TANH_GELU_BACKWARD: Formula<2> = formula!(
    float: |grad, x| {
        let scale = GELU_SCALE as T;
        let square = GELU_CUBIC as T * x * x;
        let gate = (2.0 * scale * x * (1.0 + square)).sigmoid();
        grad * gate * (1.0 + 2.0 * x * (1.0 - gate) * scale * (1.0 + 3.0 * square))
    }
);
pub const SILU_BACKWARD: Formula<2> = formula!(float: |grad, x| grad * x.sigmoid() * (1.0 + x * (1.0 - x.sigmoid())));
/// From the sigmoid's result.
pub const SIGMOID_BACKWARD: Formula<2> = formula!(float: |grad, y| grad * y * (1.0 - y));
/// From the result of tanh.
pub const TANH_BACKWARD: Formula<2> = formula!(float: |grad, y| grad * (1.0 - y * y));
pub const LEAKY_RELU_BACKWARD: Formula<3> = formula!(float: |grad, x, slope| if x > 0.0 { grad } else { grad * slope });
pub const HARD_TANH_BACKWARD: Formula<4> =
    formula!(float: |grad, x, low, high| if x <= low || x >= high { 0.0 } else { grad });
pub const HARD_SIGMOID_BACKWARD: Formula<2> = formula!(float: |grad, x| if x.abs() < 3.0 { grad / 6.0 } else { 0.0 });
/// At -3 and 3 it has the slopes of the straight parts.
pub const HARD_SWISH_BACKWARD: Formula<2> =
    formula!(float: |grad, x| grad * if x.abs() >= 3.0 { T::truth(x > 0.0) } else { x / 3.0 + 0.5 });
/// At -3 and 3 it has the slopes of the parabola.
pub const INNER_HARD_SWISH_BACKWARD: Plain<2> =
    |[grad, x]| grad * if x.abs() > 3.0 { f64::truth(x > 0.0) } else { x / 3.0 + 0.5 };
pub const SOFTPLUS_BACKWARD: Formula<4> =
    formula!(float: |grad, x, beta, limit| if x * beta > limit { grad } else { grad * (x * beta).sigmoid() });
pub const MISH_BACKWARD: Formula<2> = formula!(
    float: |grad, x| {
        let gate = tanh_of_softplus(x);
        grad * (gate + x * x.sigmoid() * (1.0 - gate * gate))
    }
);
pub const ELU_BACKWARD: Plain<5> =
    |[grad, x, alpha, outer, inner]| grad * outer * if x <= 0.0 { alpha * inner * (x * inner).exp() } else { 1.0 };
pub const ELU_BACKWARD_FROM_RESULT: Plain<5> =
    |[grad, y, alpha, outer, inner]| grad * if y <= 0.0 { inner * (y + alpha * outer) } else { outer };
pub const LOG_SIGMOID_BACKWARD: Plain<2> = |[grad, x]| grad * (-x).sigmoid();
pub const SHRINK_BACKWARD: Plain<3> = |[grad, x, limit]| if x.abs() <= limit { 0.0 } else { grad };

/// `tanh(log(1 + e))` is `n / (n + 2)`, with `n = e * (e + 2)`. Above 20 that is 1 in every type.
#[inline(always)]
fn tanh_of_softplus<T: Real>(x: T) -> T {
    let two = T::of(2.0);
    let e = x.smaller(T::of(20.0)).exponential();
    let n = e * (e + two);
    n / (n + two)
}
