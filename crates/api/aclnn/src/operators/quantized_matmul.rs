//! Matrix products of quantized factors.

use ops::Objection;
use ops::quantize::{Scales, Terms, scaled_matmul};

use super::quantized_terms::{Sizes, codes, unsimulated};
use crate::element_types::{A2, P310P};
use crate::prelude::*;

/// The arguments that `aclnnQuantMatmulV5` and its form for FRACTAL_NZ share.
struct QuantMatmul<'a> {
    factors: [Packed; 2],
    are_transposed: [bool; 2],
    x1_scale: Option<Input<'a>>,
    x2_scale: Packed,
    y_scale: Option<Packed>,
    /// Of `x1`, `x2` and `y`.
    offsets: [Option<Input<'a>>; 3],
    bias: Option<Input<'a>>,
    group_size: i64,
}

impl QuantMatmul<'_> {
    fn plan(self, out: &TensorMut) -> Plan {
        let Self { factors: [x1, x2], are_transposed, group_size, .. } = self;
        let [x1_offset, x2_offset, y_offset] = self.offsets.map(present);
        let x1_scale = present(self.x1_scale);
        let x2_scale = self.x2_scale.plain()?;
        let bias = present(self.bias);
        unsimulated(x1_offset.is_some(), "x1Offset")?;
        unsimulated(self.y_scale.is_some_and(|scale| scale.shape() != [0]), "yScale")?;
        let x1 = codes(x1)?.transposed(are_transposed[0]);
        let x2 = codes(x2)?.transposed(are_transposed[1]);
        let sizes = Sizes::of(&x1, &x2, out)?;
        let [m, n, k] = [32, 16, 0].map(|shift| usize::from((group_size >> shift) as u16));
        let mut terms = Terms::default();
        // The result is then the sums themselves.
        if out.dtype() != DType::I32 {
            let of_x1 = |scale| sizes.x_scales(scale, are_transposed[0], [m, k]);
            terms.x_scale = x1_scale.as_ref().map(of_x1).transpose()?;
            terms.weight_scale = Some(sizes.weight_scales(x2_scale, 0, are_transposed[1], [k, n])?);
        }
        sizes.add_bias(&mut terms, &x1, &x2, bias.as_ref(), y_offset.as_ref())?;
        if out.dtype() == DType::I8 {
            // A card reads only the offset that is packed with the scale.
            let packed = terms.weight_scale.as_ref().and_then(Scales::packed_offsets);
            terms.out_offset = packed.or(x2_offset.map(|offset| sizes.columns(&offset)).transpose()?);
        } else {
            unsimulated(x2_offset.is_some(), "x2Offset with a result that is not int8")?;
        }
        let job = scaled_matmul(&x1, &x2, terms, out)?;
        let is_integer = x1.dtype() == x2.dtype() && !x1.dtype().is_float();
        let bias = bias.map(|bias| bias.dtype());
        Ok(match broken_rule(x1_scale.is_some(), x2_scale.dtype(), bias, out.dtype()).filter(|_| is_integer) {
            Some(rule) => job.objecting(Objection::Argument(format!("out is {}, and so {rule}", out.dtype()))),
            None => job,
        })
    }
}

/// Which types of scales and biases a card has no kernel for, with factors of int8 or int4.
fn broken_rule(has_x1_scale: bool, scale: DType, bias: Option<DType>, out: DType) -> Option<&'static str> {
    use DType::{Bf16, F16, F32, I8, I32, I64, U64};
    let is_packed = matches!(scale, I64 | U64);
    let has_float_bias = bias.is_some_and(DType::is_float);
    Some(match out {
        I8 | I32 if has_x1_scale => "x1Scale must be null",
        I8 | F16 if !has_x1_scale && !is_packed => "without x1Scale, x2Scale must be packed by aclnnTransQuantParamV2",
        I8 | F16 if !has_x1_scale && has_float_bias => "without x1Scale, bias must be int32",
        F16 if has_x1_scale && scale != F32 => "with x1Scale, x2Scale must be fp32",
        F16 if bias == Some(Bf16) => "bias must not be bf16",
        Bf16 if bias == Some(F16) => "bias must not be fp16",
        Bf16 | I32 if is_packed && is_on(A2) => "x2Scale must be fp32 or bf16",
        _ => return None,
    })
}

/// `out = (x1 @ x2 + bias) * x2Scale * x1Scale`, where a bias that is not int32 is added last instead. The scales are
/// for the whole factor, for each row of `x1` and column of `x2`, or for blocks, whose sizes along k, n and m are 16
/// bits each of `groupSize`, from the low end. An int32 `out` is not scaled. An int32 factor holds eight int4 in each
/// element. With `x1` of int8 and `x2` of int4, `out = ((x1 - 8) @ (x2 * x2Scale) + yOffset) * x1Scale`.
/// `yScale`, `x1Offset` and fp4 are not simulated.
#[operator(quant_matmul_v5)]
#[takes(x1, x2: I8.on(RECENT | P310P) + (I4 + I32).on(RECENT) + FP8 - E8M0 + FP4)]
#[takes(x2Scale: F32.on(RECENT | P310P) + (BF16 + I64 + U64).on(RECENT) + F16.on(P350) + E8M0)]
#[takes(out: F16.on(RECENT | P310P) + (BF16 + I8 + I32).on(RECENT) + F32.on(P350))]
#[on_card(ReadsViews)]
fn aclnnQuantMatmulV5(
    x1: Packed,
    x2: Packed,
    x1Scale: Option<Input>,
    x2Scale: Packed,
    yScale: Option<Packed>,
    x1Offset: Option<Input>,
    x2Offset: Option<Input>,
    yOffset: Option<Input>,
    bias: Option<Input>,
    transposeX1: bool,
    transposeX2: bool,
    groupSize: i64,
    out: Output,
) -> Plan {
    let product = QuantMatmul {
        factors: [x1, x2],
        are_transposed: [transposeX1, transposeX2],
        x1_scale: x1Scale,
        x2_scale: x2Scale,
        y_scale: yScale,
        offsets: [x1Offset, x2Offset, yOffset],
        bias,
        group_size: groupSize,
    };
    product.plan(&out)
}

/// `aclnnQuantMatmulV5` with `x2` in FRACTAL_NZ.
#[operator(quant_matmul_weight_nz)]
#[takes(x1, x2: I8.on(RECENT | P310P) + (I4 + I32).on(RECENT) + FP8 - E8M0 + FP4)]
#[takes(x2Scale: (F32 + I64 + U64).on(RECENT | P310P) + BF16.on(RECENT) + F16.on(P350) + E8M0)]
#[takes(out: (F16 + I8).on(RECENT | P310P) + (BF16 + I32).on(RECENT) + F32.on(P350))]
#[on_card(ReadsViews)]
fn aclnnQuantMatmulWeightNz(
    x1: Packed,
    x2: Packed,
    x1Scale: Option<Input>,
    x2Scale: Packed,
    yScale: Option<Packed>,
    x1Offset: Option<Input>,
    x2Offset: Option<Input>,
    yOffset: Option<Input>,
    bias: Option<Input>,
    transposeX1: bool,
    transposeX2: bool,
    groupSize: i64,
    out: Output,
) -> Plan {
    let checked = insist_on_tiles(&x2);
    let product = QuantMatmul {
        factors: [x1, x2],
        are_transposed: [transposeX1, transposeX2],
        x1_scale: x1Scale,
        x2_scale: x2Scale,
        y_scale: yScale,
        offsets: [x1Offset, x2Offset, yOffset],
        bias,
        group_size: groupSize,
    };
    Ok(checked.then(product.plan(&out)?))
}

/// `scales` are those of the weight and of the result, and `addends` their offsets and then the bias.
fn weight_quant(
    x: &Tensor,
    weight: Packed,
    scales: (Packed, Option<Packed>),
    addends: [Option<Input>; 3],
    group_size: c_int,
    y: &TensorMut,
) -> Plan {
    let [weight_offset, out_offset, bias] = addends.map(present);
    let factor = Packed::from(x.clone());
    let weight = codes(weight)?;
    unsimulated(weight.is_tiled() && is_on(P310P), "the 310P's order of a weight in FRACTAL_NZ")?;
    let sizes = Sizes::of(&factor, &weight, y)?;
    let Ok(group) = usize::try_from(group_size) else {
        return Err(Error::Invalid(format!("antiquantGroupSize is {group_size}, and must not be negative")));
    };
    let of_weight = |values: &Tensor| match group {
        0 => sizes.columns(values),
        _ => Scales::of_blocks(values, [sizes.k.div_ceil(group), sizes.n], [group, 1], 1, [sizes.k, sizes.n]),
    };
    let scale = scales.0.plain()?;
    if group > 0 {
        scale.expect_shape(&[sizes.k.div_ceil(group), sizes.n])?;
    }
    weight_offset.iter().try_for_each(|offset| offset.expect_shape(scale.shape()))?;
    let out_scale =
        scales.1.filter(|scale| scale.shape() != [0]).map(|scale| sizes.columns(scale.plain()?)).transpose()?;
    ensure!(out_scale.is_some() == (y.dtype() == DType::I8), "y must be int8 if there is a quantScale, and only then");
    ensure!(out_scale.is_some() || out_offset.is_none(), "quantOffsetOptional is given without quantScaleOptional");
    ensure!(out_scale.iter().all(Scales::is_packed), "quantScaleOptional must be packed by aclnnTransQuantParamV2");
    let terms = Terms {
        weight_offset: weight_offset.as_ref().map(of_weight).transpose()?,
        weight_scale: Some(of_weight(scale)?),
        bias: bias.map(|bias| sizes.columns(&bias)).transpose()?,
        // A card reads only the offset that is packed with the scale.
        out_offset: out_scale.as_ref().and_then(Scales::packed_offsets),
        out_scale,
        ..Terms::default()
    };
    let mut job = scaled_matmul(&factor, &weight, terms, y)?;
    for like_x in [scale, y].into_iter().filter(|tensor| matches!(tensor.dtype(), DType::F16 | DType::Bf16)) {
        job = insist_on_type(job, like_x, x);
    }
    if group % 32 != 0 || group >= sizes.k.max(1) {
        let reason = format!("antiquantGroupSize is {group}, and must be a multiple of 32 below k, {}", sizes.k);
        job = job.objecting(Objection::Argument(reason));
    }
    Ok(job)
}

/// `y = x @ ((weight + antiquantOffset) * antiquantScale) + bias`. Those two are for the whole weight, for each column,
/// or for each `antiquantGroupSize` rows of each column. An int32 weight holds eight int4 in each element. With a
/// `quantScale` from `aclnnTransQuantParamV2`, `y` is scaled, shifted and rounded to int8. fp4 is not simulated.
#[operator(weight_quant_batch_matmul_v2)]
#[takes(x: HALVES.on(RECENT | P310P); y: HALVES.on(RECENT | P310P) + I8.on(A2))]
#[takes(weight: I8.on(RECENT | P310P) + (I4 + I32).on(RECENT) + F32.on(P350) + FP8 - E8M0 + FP4)]
#[takes(antiquantScale: HALVES.on(RECENT | P310P) + (I64 + U64).on(A2) + E8M0)]
#[on_card(ReadsViews)]
fn aclnnWeightQuantBatchMatmulV2(
    x: Input,
    weight: Packed,
    antiquantScale: Packed,
    antiquantOffsetOptional: Option<Input>,
    quantScaleOptional: Option<Packed>,
    quantOffsetOptional: Option<Input>,
    biasOptional: Option<Input>,
    antiquantGroupSize: c_int,
    y: ConstOutput,
) -> Plan {
    let addends = [antiquantOffsetOptional, quantOffsetOptional, biasOptional];
    weight_quant(&x, weight, (antiquantScale, quantScaleOptional), addends, antiquantGroupSize, &y)
}

/// `aclnnWeightQuantBatchMatmulV2` with `weight` in FRACTAL_NZ.
#[operator(weight_quant_batch_matmul_nz)]
#[takes(x, y: HALVES.on(P350); weight: (I8 + I4 + I32 + F32).on(P350) + FP4)]
#[takes(antiquantScale: HALVES.on(P350) + E8M0)]
#[on_card(ReadsViews)]
fn aclnnWeightQuantBatchMatmulNz(
    x: Input,
    weight: Packed,
    antiquantScale: Packed,
    antiquantOffsetOptional: Option<Input>,
    quantScaleOptional: Option<Packed>,
    quantOffsetOptional: Option<Input>,
    biasOptional: Option<Input>,
    antiquantGroupSize: c_int,
    y: ConstOutput,
) -> Plan {
    let checked = insist_on_tiles(&weight);
    let addends = [antiquantOffsetOptional, quantOffsetOptional, biasOptional];
    Ok(checked.then(weight_quant(&x, weight, (antiquantScale, quantScaleOptional), addends, antiquantGroupSize, &y)?))
}
