//! Arithmetic, activations and random numbers.

use crate::prelude::*;

#[operator(add_lora)]
fn aclnnAddLora(
    y: Input, x: Input, weightB: Input, indices: Input, weightAOptional: Input, layerIdx: i64, scale: f64, yOffset: i64,
    ySliceSize: i64, out: Input,
) -> Plan;

#[operator(add_relu)]
fn aclnnAddRelu(self_: Input, other: Input, alpha: *mut aclScalar, out: Output) -> Plan;

#[operator(clipped_swiglu)]
fn aclnnClippedSwiglu(
    x: Input, groupIndexOptional: Input, dim: i64, alpha: f64, limit: f64, bias: f64, interleaved: bool, out: Input,
) -> Plan;

#[operator(cumsum)]
fn aclnnCumsumV2(self_: Input, dim: i64, exclusive: bool, reverse: bool, out: Output) -> Plan;

#[operator(dropout_gen_mask)]
fn aclnnDropoutGenMask(shape: Ints, prob: f64, seed: i64, offset: i64, out: Output) -> Plan;

#[operator(expand)]
fn aclnnExpand(self_: Input, size: Ints, out: Output) -> Plan;

#[operator(geglu_backward)]
fn aclnnGeGluV3Backward(
    gradOutput: Input, self_: Input, gelu: Input, dim: i64, approximate: i64, activateLeft: bool, gradInput: Output,
) -> Plan;

#[operator(gelu_mul)]
fn aclnnGeluMul(input: Input, approximateOptional: MutStr, out: Input) -> Plan;

#[operator(gelu_quant)]
fn aclnnGeluQuant(
    self_: Input, inputScaleOptional: Input, inputOffsetOptional: Input, approximate: Str, quantMode: Str,
    roundMode: Str, dstType: i64, y: Input, outScaleOptional: Input,
) -> Plan;

#[operator(hans_decode)]
fn aclnnHansDecode(mantissa: Input, fixed: Input, var: Input, pdf: Input, reshuff: bool, out: Input) -> Plan;

#[operator(hans_encode)]
fn aclnnHansEncode(
    inputTensor: Input, pdfRef: InOut, statistic: bool, reshuff: bool, mantissaOut: Input, fixedOut: Input,
    varOut: Input,
) -> Plan;

#[operator(add_relu)]
fn aclnnInplaceAddRelu(selfRef: InOut, other: Input, alpha: *mut aclScalar) -> Plan;

#[operator(neg)]
fn aclnnInplaceNeg(selfRef: InOut) -> Plan;

#[operator(masked_scale)]
fn aclnnMaskedScale(self_: Input, mask: Input, scale: f32, out: Output) -> Plan;

#[operator(range)]
fn aclnnRange(start: Scalar, end: Scalar, step: Scalar, out: Output) -> Plan;

#[operator(swiglu_group_quant)]
fn aclnnSwigluGroupQuant(
    x: Input, weightOptional: Input, groupIndexOptional: Input, scaleOptional: Input, dstType: i64, quantMode: i64,
    blockSize: i64, roundScale: bool, clampLimit: f64, dstTypeMax: f64, outputOrigin: bool, yOut: Input,
    yScaleOut: Input, yOriginOut: Input,
) -> Plan;

#[operator(swiglu_group_quant_grad)]
fn aclnnSwigluGroupQuantGrad(
    gradY: Input, x: Input, weightOptional: Input, yOriginOptional: Input, groupIndexOptional: Input, clampLimit: f64,
    gradXOut: Input, gradWeightOutOptional: Input,
) -> Plan;
