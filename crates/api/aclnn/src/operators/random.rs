//! Random numbers and dropout.

use ops::Layout;
use ops::formulas::activation::LEAKY_RELU;
use ops::nn::random::{Generator, apply_mask, dropout_scale};

use crate::prelude::*;

fn random_leaky(
    x: &Tensor,
    noise: &TensorMut,
    slopes: [&Scalar; 2],
    generator: Option<Generator>,
    out: &TensorMut,
) -> Plan {
    let [low, high] = slopes.map(Scalar::get::<f64>);
    match generator {
        Some(generator) => generator.leaky(x, [low, high], noise, out),
        None => map(LEAKY_RELU, [x, &Scalar::from((low + high) / 2.0)], out),
    }
}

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

/// Fills with integers from 0 to the largest below which the type has them all.
#[operator(random)]
#[takes(selfRef: ORDINARY + BF16 - COMPLEX.on(P350))]
fn aclnnInplaceRandomWithoutFromTo(selfRef: ConstOutput, seed: i64, offset: i64) -> Plan {
    Ok(Generator::new(seed, offset).any_integers(&selfRef))
}

/// Each element is 1 at the probability in `prob`, and otherwise 0. `self` gives only the shape.
#[operator(bernoulli)]
#[takes(self_: (REALS + BOOL + WIDE_UNSIGNED.on(P350)).on(RECENT | P910))]
#[takes(prob: (FLOATS + F64).on(RECENT | P910))]
fn aclnnBernoulliTensor(self_: Input, prob: Input, seed: i64, offset: i64, out: Output) -> Plan {
    out.expect_shape(self_.shape())?;
    Generator::new(seed, offset).bernoulli_each(&prob, &out)
}

/// Each element is 1 at the probability in `prob`, and otherwise 0.
#[operator(bernoulli)]
#[takes(selfRef: (REALS + BOOL + WIDE_UNSIGNED.on(P350)).on(RECENT | P910))]
#[takes(prob: (FLOATS + F64).on(RECENT | P910))]
fn aclnnInplaceBernoulliTensor(selfRef: ConstOutput, prob: Input, seed: i64, offset: i64) -> Plan {
    Generator::new(seed, offset).bernoulli_each(&prob, &selfRef)
}

/// Draws from a normal distribution.
#[operator(normal_out)]
#[takes(out: FLOATS + BF16 + F64)]
fn aclnnNormalFloatFloat(mean: f32, std: f32, seed: i64, offset: i64, out: Output) -> Plan {
    Generator::new(seed, offset).normal(mean.into(), std.into(), &out)
}

/// Draws each element from a normal distribution of its own.
#[operator(normal_out)]
#[takes(mean, out: FLOATS + BF16 + F64)]
fn aclnnNormalTensorFloat(mean: Input, std: f32, seed: i64, offset: i64, out: Output) -> Plan {
    ensure!(std >= 0.0, "std is {std}, and must not be negative");
    Generator::new(seed, offset).normal_each(&mean, &Scalar::from(std), &out)
}

/// Draws each element from a normal distribution of its own.
#[operator(normal_out)]
#[takes(std, out: FLOATS + BF16 + F64)]
fn aclnnNormalFloatTensor(mean: f32, std: Input, seed: i64, offset: i64, out: Output) -> Plan {
    Generator::new(seed, offset).normal_each(&Scalar::from(mean), &std, &out)
}

/// Draws each element from a normal distribution of its own.
#[operator(normal_out)]
#[takes(mean, std, out: FLOATS + BF16 + F64)]
fn aclnnNormalTensorTensor(mean: Input, std: Input, seed: i64, offset: i64, out: Output) -> Plan {
    Generator::new(seed, offset).normal_each(&mean, &std, &out)
}

/// Fills from an exponential distribution. `count` is the number of elements.
#[operator(sim_thread_exponential)]
#[takes(selfRef: FLOATS.on(RECENT))]
fn aclnnSimThreadExponential(selfRef: Output, count: i64, lambda: f64, seed: i64, offset: i64) -> Plan {
    ensure!(count as usize == selfRef.count(), "count is {count}, and selfRef has {} elements", selfRef.count());
    Generator::new(seed, offset).waits(lambda, &selfRef)
}

/// Multiplies what is not positive by a slope. In training it is drawn from `lower` to `upper`, and `noise` gets each
/// factor; otherwise it is their mean.
#[operator(rrelu_with_noise)]
#[takes(self_, noise, out: FLOATS)]
fn aclnnRReluWithNoise(
    self_: Input,
    noise: ConstOutput,
    lower: Scalar,
    upper: Scalar,
    training: bool,
    seed: i64,
    offset: i64,
    out: Output,
) -> Plan {
    random_leaky(&self_, &noise, [&lower, &upper], training.then_some(Generator::new(seed, offset)), &out)
}

/// `aclnnRReluWithNoise` in place.
#[operator(rrelu_with_noise)]
#[takes(self_, noise: FLOATS)]
fn aclnnInplaceRReluWithNoise(
    self_: ConstInOut,
    noise: ConstOutput,
    lower: Scalar,
    upper: Scalar,
    training: bool,
    seed: i64,
    offset: i64,
) -> Plan {
    random_leaky(&self_, &noise, [&lower, &upper], training.then_some(Generator::new(seed, offset)), &self_)
}
