//! Operators on lists of tensors, and the loss scaling that goes with them.

use ops::common_type;
use ops::formulas::arithmetic::{
    ADD, ADD_PRODUCT, ADD_QUOTIENT, ADD_SCALED, DIVIDE, LARGER, LERP, MULTIPLY, POWER, SMALLER, SUBTRACT,
    SUBTRACT_SCALED,
};
use ops::formulas::special::FRACTION;
use ops::formulas::unary::{CEIL, FLOOR, ROUND, SQRT, TRUNC};
use ops::nn::scaling::{ScaleSchedule, unscale};
use ops::plain::evaluate;
use ops::reduce::norm;

use crate::prelude::*;

/// Plans for the tensors at one position of the lists, which it also gets.
type ListPlanner<'a, const N: usize> = dyn Fn([&Tensor; N], &TensorMut, usize) -> Plan + 'a;

#[inline(never)]
fn each<const N: usize>(lists: [&[Input]; N], outs: &[Output], plan: &ListPlanner<N>) -> Plan {
    for list in lists {
        ensure!(list.len() == outs.len(), "one list has {} tensors, and out has {}", list.len(), outs.len());
    }
    outs.iter().enumerate().map(|(index, out)| plan(lists.map(|list| &*list[index]), out, index)).collect()
}

/// `formula` of each tensor of a list and the one element of `scalar`.
fn each_with(formula: Formula<2>, list: &[Input], scalar: &Tensor, outs: &[Output]) -> Plan {
    scalar.expect_sizes(&[])?;
    let scalar = scalar.broadcast_to(&[])?;
    // A kernel takes the fp32 scalar of a 16-bit list as it is.
    each([list], outs, &|[x], out, _| map_as(common_type(x.dtype(), scalar.dtype()), formula, [x, &scalar], out))
}

/// `x1 + alpha * x2` for each tensor of the lists.
#[operator(foreach_add_list_v2)]
#[takes(x1: (FLOATS + I32).on(RECENT); x2, out: EVERY.on(RECENT))]
fn aclnnForeachAddListV2(x1: Inputs, x2: Inputs, alpha: Scalar, out: Outputs) -> Plan {
    each([&x1, &x2], &out, &|[x, y], out, _| map(ADD_SCALED, [x, y, &alpha], out))
}

/// `x + scalar` for each tensor of the lists.
#[operator(foreach_add_scalar_v2)]
#[takes(x: (FLOATS + I32).on(RECENT); out: EVERY.on(RECENT))]
fn aclnnForeachAddScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(ADD, [x, &scalar], out))
}

/// `x1 + scalar * x2 / x3` for each tensor of the lists.
#[operator(foreach_addcdiv_scalar_list)]
#[takes(x1, x2, x3, out: FLOATS.on(RECENT))]
fn aclnnForeachAddcdivScalarList(x1: Inputs, x2: Inputs, x3: Inputs, scalars: Input, out: Outputs) -> Plan {
    scalars.expect_shape(&[out.len()])?;
    each([&x1, &x2, &x3], &out, &|[x, y, z], out, index| {
        let scalar = scalars.select(0, index);
        map(ADD_QUOTIENT, [x, y, z, &scalar], out)
    })
}

/// `x1 + scalar * x2 * x3` for each tensor of the lists.
#[operator(foreach_addcmul_scalar_v2)]
#[takes(x1: (FLOATS + I32).on(RECENT); x2, x3, out: EVERY.on(RECENT))]
fn aclnnForeachAddcmulScalarV2(x1: Inputs, x2: Inputs, x3: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x1, &x2, &x3], &out, &|[x, y, z], out, _| map(ADD_PRODUCT, [x, y, z, &scalar], out))
}

/// Copies each tensor of the list.
#[operator(foreach_copy)]
#[takes(x, out: (EVERY - U64 - COMPLEX).on(RECENT))]
fn aclnnForeachCopy(x: Inputs, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| copy(x, out))
}

/// `x / scalar` for each tensor of the lists.
#[operator(foreach_div_scalar_list)]
#[takes(x, out: FLOATS.on(RECENT))]
fn aclnnForeachDivScalarList(x: Inputs, scalars: Scalars, out: ConstOutputs) -> Plan {
    ensure!(scalars.len() == x.len(), "there are {} scalars for {} tensors", scalars.len(), x.len());
    each([&x], &out, &|[x], out, index| map(DIVIDE, [x, &scalars[index]], out))
}

/// `x1 + weight * (x2 - x1)` for each tensor of the lists.
#[operator(foreach_lerp_scalar)]
#[takes(x1, x2, out: FLOATS.on(RECENT))]
fn aclnnForeachLerpScalar(x1: Inputs, x2: Inputs, weight: Scalar, out: Outputs) -> Plan {
    each([&x1, &x2], &out, &|[x, y], out, _| map(LERP, [x, y, &weight], out))
}

/// `x1 * x2` for each tensor of the lists.
#[operator(foreach_mul_list)]
#[takes(x1, x2, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachMulList(x1: Inputs, x2: Inputs, out: Outputs) -> Plan {
    each([&x1, &x2], &out, &|[x, y], out, _| map(MULTIPLY, [x, y], out))
}

/// `x * scalar` for each tensor of the lists.
#[operator(foreach_mul_scalar_v2)]
#[takes(x: (FLOATS + I32).on(RECENT); out: EVERY.on(RECENT))]
fn aclnnForeachMulScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(MULTIPLY, [x, &scalar], out))
}

/// The norm of order `scalar` of each tensor of the list.
#[operator(foreach_norm)]
#[takes(x, out: FLOATS.on(RECENT))]
fn aclnnForeachNorm(x: Inputs, scalar: Scalar, out: ConstOutputs) -> Plan {
    each([&x], &out, &|[x], out, _| norm(x, &[], scalar.get(), out))
}

/// The square root for each tensor of the lists.
#[operator(foreach_sqrt)]
#[takes(x, out: FLOATS.on(RECENT))]
fn aclnnForeachSqrt(x: Inputs, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(SQRT, [x], out))
}

/// Fills each tensor of the list with zeros.
#[operator(foreach_zero_inplace)]
#[takes(x: (FLOATS + I16 + I32).on(RECENT))]
fn aclnnForeachZeroInplace(x: ConstOutputs) -> Plan {
    x.iter().map(|out| copy(&Scalar::from(0), out)).collect()
}

/// `x1 + scalar * x2 / x3` for each tensor of the lists.
#[operator(foreach_addcdiv_scalar_v2)]
#[takes(x1, x2, x3, out: FLOATS.on(RECENT))]
fn aclnnForeachAddcdivScalarV2(x1: Inputs, x2: Inputs, x3: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x1, &x2, &x3], &out, &|[x, y, z], out, _| map(ADD_QUOTIENT, [x, y, z, &scalar], out))
}

/// The larger of `x1` and `x2` for each tensor of the lists.
#[operator(foreach_maximum_list)]
#[takes(x1, x2, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachMaximumList(x1: Inputs, x2: Inputs, out: ConstOutputs) -> Plan {
    each([&x1, &x2], &out, &|[x, y], out, _| map(LARGER, [x, y], out))
}

/// `x1 - alpha * x2` for each tensor of the lists.
#[operator(foreach_sub_list_v2)]
#[takes(x1, x2, out: (FLOATS + I32 + (I8 + U8 + I16).on(A2)).on(RECENT))]
fn aclnnForeachSubListV2(x1: Inputs, x2: Inputs, alpha: Scalar, out: Outputs) -> Plan {
    each([&x1, &x2], &out, &|[x, y], out, _| map(SUBTRACT_SCALED, [x, y, &alpha], out))
}

/// `x + scalar` for each tensor of the lists.
#[operator(foreach_add_scalar)]
#[takes(x, out: (FLOATS + I32 + (I8 + U8 + I16).on(A2)).on(RECENT))]
fn aclnnForeachAddScalar(x: Inputs, scalar: Input, out: ConstOutputs) -> Plan {
    each_with(ADD, &x, &scalar, &out)
}

/// `x - scalar` for each tensor of the lists.
#[operator(foreach_sub_scalar)]
#[takes(x, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachSubScalar(x: Inputs, scalar: Input, out: ConstOutputs) -> Plan {
    each_with(SUBTRACT, &x, &scalar, &out)
}

/// `x - scalar` for each tensor of the lists.
#[operator(foreach_sub_scalar_v2)]
#[takes(x, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachSubScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(SUBTRACT, [x, &scalar], out))
}

/// `x * scalar` for each tensor of the lists.
#[operator(foreach_mul_scalar)]
#[takes(x, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachMulScalar(x: Inputs, scalar: Input, out: ConstOutputs) -> Plan {
    each_with(MULTIPLY, &x, &scalar, &out)
}

/// `x / scalar` for each tensor of the lists.
#[operator(foreach_div_scalar)]
#[takes(x, out: FLOATS.on(RECENT))]
fn aclnnForeachDivScalar(x: Inputs, scalar: Input, out: Outputs) -> Plan {
    each_with(DIVIDE, &x, &scalar, &out)
}

/// `x / scalar` for each tensor of the lists.
#[operator(foreach_div_scalar_v2)]
#[takes(x, out: FLOATS.on(RECENT))]
fn aclnnForeachDivScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(DIVIDE, [x, &scalar], out))
}

/// The larger of `x` and `scalar` for each tensor of the lists.
#[operator(foreach_maximum_scalar_v2)]
#[takes(x, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachMaximumScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(LARGER, [x, &scalar], out))
}

/// The smaller of `x` and `scalar` for each tensor of the lists.
#[operator(foreach_minimum_scalar_v2)]
#[takes(x, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachMinimumScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(SMALLER, [x, &scalar], out))
}

/// `x` to the power of `scalar` for each tensor of the lists.
#[operator(foreach_pow_scalar_v2)]
#[takes(x, out: (FLOATS + I32).on(RECENT))]
fn aclnnForeachPowScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan {
    each([&x], &out, &|[x], out, _| map(POWER, [x, &scalar], out))
}

/// Rounds each tensor of the list. `roundMode` is 1 (to nearest, ties to even), 2 (down), 3 (up), 5 (toward zero) or
/// 7 (what that leaves).
#[operator(foreach_round_off_number_v2)]
#[takes(x, out: (FLOATS + I32 + I16.on(A2)).on(RECENT))]
fn aclnnForeachRoundOffNumberV2(x: Inputs, roundMode: Scalar, out: Outputs) -> Plan {
    let formula = match roundMode.get::<i64>() {
        1 => ROUND,
        2 => FLOOR,
        3 => CEIL,
        5 => TRUNC,
        7 => return each([&x], &out, &|[x], out, _| evaluate(FRACTION, [x], out)),
        mode => return Err(Error::Unsupported(format!("roundMode {mode}"))),
    };
    each([&x], &out, &|[x], out, _| map(formula, [x], out))
}

/// Multiplies each tensor by `invScale`. Sets `foundInf` to 1 if one had an infinity or a NaN, and never clears it.
#[operator(foreach_non_finite_check_and_unscale)]
#[takes(scaledGrads: FLOATS.on(RECENT | P310P); foundInf, invScale: F32.on(RECENT | P310P))]
fn aclnnForeachNonFiniteCheckAndUnscale(scaledGrads: ConstInOuts, foundInf: ConstInOut, invScale: Input) -> Plan {
    foundInf.expect_sizes(&[])?;
    invScale.expect_sizes(&[])?;
    scaledGrads.iter().map(|grad| unscale(grad, &invScale, &foundInf)).collect()
}

/// The next loss scale: smaller if `foundInf` is not 0, and larger after `growthInterval` steps in a row without.
#[operator(amp_update_scale)]
#[takes(currentScale, foundInf, updatedScale: FLOATS.on(RECENT))]
#[takes(growthTracker, updatedGrowthTracker: I32.on(RECENT))]
fn aclnnAmpUpdateScale(
    currentScale: Input,
    growthTracker: Input,
    foundInf: Input,
    growthFactor: f64,
    backoffFactor: f64,
    growthInterval: i64,
    updatedScale: ConstOutput,
    updatedGrowthTracker: ConstOutput,
) -> Plan {
    let schedule = ScaleSchedule { growth: growthFactor, backoff: backoffFactor, interval: growthInterval };
    let state = [currentScale.clone(), growthTracker.clone(), foundInf.clone()];
    schedule.update(state, [updatedScale.clone(), updatedGrowthTracker.clone()])
}
