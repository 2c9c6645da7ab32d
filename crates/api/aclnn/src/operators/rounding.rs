//! Rounding, and other replacements of a number by one near it.

use ops::formulas::special::{FRACTION, REPLACE_NON_FINITE};
use ops::formulas::unary::{CEIL, FLOOR, ROUND, ROUND_TO_STEP, TRUNC};
use ops::plain::evaluate;

use crate::prelude::*;

/// For a function that leaves integers as they are.
fn unchanged(x: &Tensor, out: &TensorMut) -> Plan {
    map(TRUNC, [x], out)
}

fn round_to(x: &Tensor, decimals: i64, out: &TensorMut) -> Plan {
    let is_whole = !x.dtype().is_float();
    if decimals == 0 || is_whole && decimals > 0 {
        return map(ROUND, [x], out);
    }
    if is_whole {
        return Err(Error::Unsupported(format!("negative decimals for {} elements", x.dtype())));
    }
    let [above, below] = [-(decimals as f64), decimals as f64].map(|digits| Scalar::from(10f64.powf(digits.max(0.0))));
    map(ROUND_TO_STEP, [x, &above, &below], out)
}

fn fraction(x: &Tensor, out: &TensorMut) -> Plan {
    if x.dtype().is_float() {
        return evaluate(FRACTION, [x], out);
    }
    out.expect_shape(x.shape())?;
    copy(&Scalar::from(0), out)
}

fn replace_non_finite(x: &Tensor, values: [f32; 3], out: &TensorMut) -> Plan {
    let [nan, highest, lowest] = values.map(Scalar::from);
    if x.dtype().is_float() {
        evaluate(REPLACE_NON_FINITE, [x, &nan, &highest, &lowest], out)
    } else {
        unchanged(x, out)
    }
}

/// Rounds up to a whole number.
#[operator(ceil)]
#[takes(self_: FLOATS + F64)]
fn aclnnCeil(self_: Input, out: Output) -> Plan {
    map(CEIL, [&self_], &out)
}

/// Rounds to the nearest whole number, ties to even.
#[operator(round)]
#[takes(self_, out: FLOATS + I32 + I64 + F64 + BF16.on(P310P | P310B))]
fn aclnnRound(self_: Input, out: Output) -> Plan {
    map(ROUND, [&self_], &out)
}

/// Rounds toward zero.
#[operator(trunc)]
#[takes(self_, out: FLOATS + (I8 + U8 + I32).on(P350))]
fn aclnnTrunc(self_: Input, out: Output) -> Plan {
    map(TRUNC, [&self_], &out)
}

/// Rounds down to a whole number.
#[operator(floor)]
#[takes(self_: REALS + WIDE_UNSIGNED)]
fn aclnnFloor(self_: Input, out: Output) -> Plan {
    map(FLOOR, [&self_], &out)
}

/// `aclnnCeil` in place.
#[operator(ceil)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceCeil(selfRef: InOut) -> Plan {
    map(CEIL, [&selfRef], &selfRef)
}

/// `aclnnFloor` in place.
#[operator(floor)]
#[takes(selfRef: REALS + WIDE_UNSIGNED)]
fn aclnnInplaceFloor(selfRef: InOut) -> Plan {
    map(FLOOR, [&selfRef], &selfRef)
}

/// Rounds to `decimals` places after the point, or before it if negative.
#[operator(round)]
#[takes(self_, out: REALS + BF16.on(P310P | P310B) - I8 - U8 - I16)]
fn aclnnRoundDecimals(self_: Input, decimals: i64, out: Output) -> Plan {
    round_to(&self_, decimals, &out)
}

/// `aclnnRoundDecimals` in place.
#[operator(round)]
#[takes(selfRef: REALS + BF16.on(P310P | P310B) - I8 - U8 - I16)]
fn aclnnInplaceRoundDecimals(selfRef: InOut, decimals: i64) -> Plan {
    round_to(&selfRef, decimals, &selfRef)
}

/// What is left after rounding toward zero.
#[operator(frac)]
#[takes(input: REALS - F64)]
fn aclnnFrac(input: Input, out: Output) -> Plan {
    fraction(&input, &out)
}

/// `aclnnFrac` in place.
#[operator(frac)]
#[takes(inputRef: REALS - F64)]
fn aclnnInplaceFrac(inputRef: InOut) -> Plan {
    fraction(&inputRef, &inputRef)
}

/// Replaces NaN and the two infinities by the given numbers.
#[operator(nan_to_num)]
#[takes(self_: (REALS + BOOL - F64).on(RECENT); out: EVERY.on(RECENT))]
fn aclnnNanToNum(self_: Input, nan: f32, posinf: f32, neginf: f32, out: Output) -> Plan {
    replace_non_finite(&self_, [nan, posinf, neginf], &out)
}

/// `aclnnNanToNum` in place.
#[operator(nan_to_num)]
#[takes(selfRef: (REALS + BOOL - F64).on(RECENT))]
fn aclnnInplaceNanToNum(selfRef: InOut, nan: f32, posinf: f32, neginf: f32) -> Plan {
    replace_non_finite(&selfRef, [nan, posinf, neginf], &selfRef)
}
