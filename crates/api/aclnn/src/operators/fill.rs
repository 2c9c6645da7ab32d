//! Copies, conversions, fills and ranges.

use ops::copy::generate;
use ops::packed::convert;

use crate::prelude::*;

/// Converts `self` to `dtype`, which is the type of `out`. int4 keeps the low four bits.
#[operator(cast)]
#[takes(self_: EVERY + FP8 - E8M0 + FP4 + C32; out: EVERY + FP8 - E8M0 + FP4 + C32 + I4.on(P350))]
#[on_card(Copies)]
fn aclnnCast(self_: Packed, dtype: aclDataType, out: PackedOutput) -> Plan {
    expect_named_type(&out, dtype)?;
    let source = self_.plain()?;
    out.expect_shape(source.shape())?;
    convert(source, &out)
}

/// Broadcasts `src` to `selfRef`, and converts it.
#[operator(copy)]
#[takes(selfRef, src: EVERY + BF16.on(OLDER) + FP8)]
#[on_card(Copies)]
fn aclnnInplaceCopy(selfRef: PackedOutput, src: Packed) -> Plan {
    let source = src.plain()?;
    let out = selfRef.plain()?;
    let shape = ops::broadcast_shapes(&[out.shape(), source.shape()]);
    Ok(convert(source, &selfRef)?.insisting_on(out, &shape?))
}

/// Sets every element to `value`.
#[operator(fill_scalar)]
#[takes(selfRef: ORDINARY + WIDE_UNSIGNED.on(RECENT))]
fn aclnnInplaceFillScalar(selfRef: Output, value: Scalar) -> Plan {
    copy(&value, &selfRef)
}

/// Sets every element to the one element of `value`.
#[operator(fill_tensor)]
#[takes(selfRef: EVERY)]
fn aclnnInplaceFillTensor(selfRef: Output, value: Input) -> Plan {
    value.expect_sizes(&[])?;
    copy(&value, &selfRef)
}

/// Sets every element to 0.
#[operator(zero)]
#[takes(selfRef: ORDINARY + U16 + BF16.on(OLDER) + FP8 + FP4)]
fn aclnnInplaceZero(selfRef: Output) -> Plan {
    copy(&Scalar::from(0), &selfRef)
}

/// Sets every element to 1.
#[operator(ones)]
#[takes(selfRef: REALS + BOOL + U16)]
fn aclnnInplaceOne(selfRef: ConstOutput) -> Plan {
    copy(&Scalar::from(1), &selfRef)
}

/// `start`, `start + step` and so on, up to but without `end`.
#[operator(arange)]
#[takes(out: FLOATS + I32 + I64 + F64)]
fn aclnnArange(start: Scalar, end: Scalar, step: Scalar, out: Output) -> Plan {
    let [from, to, by] = [&start, &end, &step].map(Scalar::get::<f64>);
    let is_whole = [&start, &end, &step].iter().all(|bound| !bound.dtype().is_float());
    let length =
        if is_whole { (i128::from(end.get::<i64>()) - i128::from(start.get::<i64>())) as f64 } else { to - from };
    let count = (length / by).ceil();
    ensure!(count.is_finite() && length / by >= 0.0, "steps of {by} do not lead from {from} to {to}");
    out.expect_sizes(&[count as usize])?;
    if is_whole {
        let start = start.get::<i64>();
        let step = step.get();
        return Ok(generate(&out, move |index| start.plus((index as i64).times(step))));
    }
    Ok(generate(&out, move |index| from + index as f64 * by))
}

/// `steps` evenly spaced values from `start` to `end`.
#[operator(linspace)]
#[takes(out: (REALS - (I16 + I64).on(P310P | P910)).except(P310B))]
fn aclnnLinspace(start: Scalar, end: Scalar, steps: i64, out: Output) -> Plan {
    ensure!(steps >= 0, "steps is {steps}");
    out.expect_shape(&[steps as usize])?;
    let from = start.get::<f64>();
    let to = end.get::<f64>();
    let last = (steps - 1).max(1) as f64;
    Ok(generate(&out, move |index| if index as f64 == last { to } else { from + (to - from) * index as f64 / last }))
}

/// An `n` by `m` matrix with ones on its diagonal, and zeros elsewhere.
#[operator(eye)]
#[takes(out: FLOATS + INTEGERS + BOOL)]
fn aclnnEye(n: i64, m: i64, out: Output) -> Plan {
    ensure!(n >= 0 && m >= 0, "n is {n} and m is {m}, and neither may be negative");
    let columns = m as usize;
    out.expect_shape(&[n as usize, columns])?;
    Ok(generate(&out, move |index| f32::truth(index / columns == index % columns)))
}
