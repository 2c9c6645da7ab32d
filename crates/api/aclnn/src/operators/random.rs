//! Random numbers and dropout.

use ops::Layout;
use ops::nn::random::{Generator, apply_mask, dropout_scale};

use crate::prelude::*;

/// `self / (1 - prob)` where `mask` has a 1 bit, and 0 elsewhere. It is its own gradient.
#[operator(dropout_do_mask)]
#[takes(self_: FLOATS; mask: U8)]
fn aclnnDropoutDoMask(self_: Input, mask: Input, prob: f64, out: Output) -> Plan {
    apply_mask(&self_, mask.clone(), dropout_scale(prob)?, &out)
}

/// A bit for each element of `shape`, lowest first, which is 0 with probability `prob`.
#[operator(dropout_gen_mask)]
#[takes(out: U8)]
fn aclnnDropoutGenMaskV2(
    shape: Ints,
    prob: f64,
    seed: i64,
    offset: i64,
    probDataType: aclDataType,
    out: Output,
) -> Plan {
    _ = probDataType;
    Generator::new(seed, offset).dropout_mask(Layout::new(&sizes(shape)?, None)?.count(), prob, &out)
}

/// Drops each element with probability `p`, scales the rest, and writes the bit mask.
#[operator(dropout_v3)]
#[takes(input: FLOATS; maskOut: U8)]
fn aclnnDropoutV3(
    input: Input,
    optionalNoiseShape: Option<Input>,
    p: f64,
    seed: i64,
    offset: i64,
    out: Output,
    maskOut: Output,
) -> Plan {
    if present(optionalNoiseShape).is_some() {
        return Err(Error::Unsupported("dropout with a noise shape".into()));
    }
    let draw = Generator::new(seed, offset).dropout_mask(input.count(), p, &maskOut)?;
    Ok(draw.then(apply_mask(&input, maskOut.clone().into(), dropout_scale(p)?, &out)?))
}

/// `gradY * scale` where `mask` has a 1 bit, and 0 elsewhere.
#[operator(dropout_v3_grad)]
#[takes(gradY: FLOATS.on(P350); mask: U8.on(P350))]
fn aclnnDropoutV3Grad(gradY: Input, mask: Input, scale: f64, gradX: Output) -> Plan {
    apply_mask(&gradY, mask.clone(), scale, &gradX)
}

/// Fills with 1 at probability `prob`, and otherwise 0.
#[operator(bernoulli)]
#[takes(selfRef: (REALS + BOOL + WIDE_UNSIGNED.on(P350)).on(RECENT | P910))]
fn aclnnInplaceBernoulli(selfRef: ConstOutput, prob: Scalar, seed: i64, offset: i64) -> Plan {
    Generator::new(seed, offset).bernoulli(prob.get(), &selfRef)
}

/// Fills from a normal distribution.
#[operator(normal)]
#[takes(selfRef: REALS + BOOL)]
fn aclnnInplaceNormal(selfRef: ConstOutput, mean: f32, std: f32, seed: i64, offset: i64) -> Plan {
    Generator::new(seed, offset).normal(mean.into(), std.into(), &selfRef)
}

/// Fills with integers from `from` to `to - 1`.
#[operator(random)]
#[takes(selfRef: ORDINARY + BF16.on(OLDER))]
fn aclnnInplaceRandom(selfRef: ConstOutput, from: i64, to: i64, seed: i64, offset: i64) -> Plan {
    Generator::new(seed, offset).integers(from, to, &selfRef)
}

#[operator(random)]
fn aclnnInplaceRandomWithoutFromTo(selfRef: ConstOutput, seed: i64, offset: i64) -> Plan;

/// Fills with numbers from `from` to just below `to`.
#[operator(uniform)]
#[takes(selfRef: REALS)]
fn aclnnInplaceUniform(selfRef: ConstOutput, from: f64, to: f64, seed: u64, offset: u64) -> Plan {
    Generator::new(seed as i64, offset as i64).uniform(from, to, &selfRef)
}

/// Draws positions from each row of weights.
#[operator(multinomial)]
#[takes(self_: FLOATS + F64; out: I64)]
fn aclnnMultinomial(self_: Input, numsamples: i64, replacement: bool, seed: i64, offset: i64, out: Output) -> Plan {
    Generator::new(seed, offset).multinomial(self_.clone(), numsamples, replacement, out.clone())
}

/// The numbers from 0 to `n - 1`, shuffled.
#[operator(randperm)]
#[takes(out: REALS)]
fn aclnnRandperm(n: i64, seed: i64, offset: i64, out: Output) -> Plan {
    Generator::new(seed, offset).permutation(n, out.clone())
}
