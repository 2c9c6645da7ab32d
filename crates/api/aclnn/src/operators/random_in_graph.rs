//! The random operators of captured graphs. Their seed and offset are in device memory, and read at each replay.

use ops::Layout;
use ops::nn::random::Generator;

use crate::prelude::*;

/// `aclnnDropoutGenMaskV2` with the seed `seedTensor` and the offset `offsetTensor + offset`.
#[operator(dropout_gen_mask)]
#[takes(out: U8)]
fn aclnnDropoutGenMaskV2Tensor(
    shape: Ints,
    prob: f64,
    seedTensor: Input,
    offsetTensor: Input,
    offset: i64,
    probDataType: aclDataType,
    out: Output,
) -> Plan {
    _ = probDataType;
    let (count, out) = (Layout::new(&sizes(shape)?, None)?.count(), out.clone());
    Generator::keyed_by(
        &seedTensor,
        &offsetTensor,
        offset,
        Box::new(move |generator| generator.dropout_mask(count, prob, &out)),
    )
}

/// `aclnnInplaceUniform` with the seed `seedTensor` and the offset `offsetTensor + offset`.
#[operator(uniform)]
#[takes(selfRef: REALS)]
fn aclnnInplaceUniformTensor(
    selfRef: ConstOutput,
    from: f64,
    to: f64,
    seedTensor: Input,
    offsetTensor: Input,
    offset: u64,
) -> Plan {
    let out = selfRef.clone();
    Generator::keyed_by(
        &seedTensor,
        &offsetTensor,
        offset as i64,
        Box::new(move |generator| generator.uniform(from, to, &out)),
    )
}

/// `aclnnInplaceNormal` with the seed `seedTensor` and the offset `offsetTensor + offset`.
#[operator(normal)]
#[takes(selfRef: REALS + BOOL; seedTensor, offsetTensor: I64)]
fn aclnnInplaceNormalTensor(
    selfRef: ConstOutput,
    mean: f32,
    std: f32,
    seedTensor: Input,
    offsetTensor: Input,
    offset: i64,
) -> Plan {
    let out = selfRef.clone();
    Generator::keyed_by(
        &seedTensor,
        &offsetTensor,
        offset,
        Box::new(move |generator| generator.normal(mean.into(), std.into(), &out)),
    )
}

/// `aclnnInplaceRandom` with the seed `seedTensor` and the offset `offsetTensor + offset`.
#[operator(random)]
#[takes(selfRef: ORDINARY + BF16 - COMPLEX.on(P350))]
fn aclnnInplaceRandomTensor(
    selfRef: ConstOutput,
    from: i64,
    to: i64,
    seedTensor: Input,
    offsetTensor: Input,
    offset: i64,
) -> Plan {
    let out = selfRef.clone();
    Generator::keyed_by(
        &seedTensor,
        &offsetTensor,
        offset,
        Box::new(move |generator| generator.integers(from, to, &out)),
    )
}

/// `aclnnInplaceRandomWithoutFromTo` with the seed `seedTensor` and the offset `offsetTensor + offset`.
#[operator(random)]
#[takes(selfRef: ORDINARY + BF16 - COMPLEX.on(P350); seedTensor, offsetTensor: I64)]
fn aclnnInplaceRandomWithoutFromToTensor(
    selfRef: ConstOutput,
    seedTensor: Input,
    offsetTensor: Input,
    offset: i64,
) -> Plan {
    let out = selfRef.clone();
    Generator::keyed_by(&seedTensor, &offsetTensor, offset, Box::new(move |generator| Ok(generator.any_integers(&out))))
}

/// `aclnnMultinomial` with the seed `seedTensor` and the offset `offsetTensor + offset`.
#[operator(multinomial)]
#[takes(self_: FLOATS + F64; out: I64)]
fn aclnnMultinomialTensor(
    self_: Input,
    numsamples: i64,
    replacement: bool,
    seedTensor: Input,
    offsetTensor: Input,
    offset: i64,
    out: Output,
) -> Plan {
    let (weights, out) = (self_.clone(), out.clone());
    Generator::keyed_by(
        &seedTensor,
        &offsetTensor,
        offset,
        Box::new(move |generator| generator.multinomial(weights.clone(), numsamples, replacement, out.clone())),
    )
}
