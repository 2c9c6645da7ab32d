//! Quantization.

use crate::prelude::*;

#[operator(anti_mx_quant)]
fn aclnnAntiMxQuant(x: Input, mxscale: Input, axis: i64, dstType: i64, y: Input) -> Plan;

#[operator(ascend_anti_quant)]
fn aclnnAscendAntiQuant(x: Input, scale: Input, offset: Input, dstType: i64, sqrtMode: bool, y: Input) -> Plan;

#[operator(ascend_quant)]
fn aclnnAscendQuant(
    x: Input, scale: Input, offset: Input, sqrtMode: bool, roundMode: Str, dstType: i32, y: Input,
) -> Plan;

#[operator(dequant_bias)]
fn aclnnDequantBias(
    x: Input, weightScale: Input, activateScaleOptional: Input, biasOptional: Input, outputDtype: i64, out: Input,
) -> Plan;

#[operator(dynamic_block_mx_quant)]
fn aclnnDynamicBlockMxQuant(
    x: Input, roundModeOptional: MutStr, dstType: i64, scaleAlg: i64, dstTypeMax: f64, yOut: Input, scale1Out: Input,
    scale2Out: Input,
) -> Plan;

#[operator(dynamic_block_quant)]
fn aclnnDynamicBlockQuant(
    x: Input, minScale: f64, roundModeOptional: MutStr, dstType: i64, rowBlockSize: i64, colBlockSize: i64, yOut: Input,
    scaleOut: Input,
) -> Plan;

#[operator(dynamic_dual_level_mx_quant)]
fn aclnnDynamicDualLevelMxQuant(
    x: Input, smoothScaleOptional: Input, roundModeOptional: MutStr, level0BlockSize: i64, level1BlockSize: i64,
    yOut: Input, level0ScaleOut: Input, level1ScaleOut: Input,
) -> Plan;

#[operator(dynamic_mx_quant)]
fn aclnnDynamicMxQuant(
    x: Input, axis: i64, roundModeOptional: MutStr, dstType: i64, blocksize: i64, scaleAlg: i64, yOut: Input,
    mxscaleOut: Input,
) -> Plan;

#[operator(dynamic_mx_quant_with_dual_axis)]
fn aclnnDynamicMxQuantWithDualAxis(
    x: Input, roundModeOptional: MutStr, dstType: i64, scaleAlg: i64, y1Out: Input, mxscale1Out: Input, y2Out: Input,
    mxscale2Out: Input,
) -> Plan;

#[operator(dynamic_quant)]
fn aclnnDynamicQuant(x: Input, smoothScalesOptional: Input, yOut: Input, scaleOut: Input) -> Plan;

#[operator(fake_quant_per_channel_affine_cachemask)]
fn aclnnFakeQuantPerChannelAffineCachemask(
    self_: Input, scale: Input, zeroPoint: Input, axis: i64, quantMin: i64, quantMax: i64, out: Output, mask: Output,
) -> Plan;

#[operator(fake_quant_per_tensor_affine_cachemask)]
fn aclnnFakeQuantPerTensorAffineCachemask(
    self_: Input, scale: Input, zeroPoint: Input, fakeQuantEnabled: f32, quantMin: i64, quantMax: i64, out: Output,
    mask: Output,
) -> Plan;

#[operator(flat_quant)]
fn aclnnFlatQuant(
    x: Input, kroneckerP1: Input, kroneckerP2: Input, clipRatio: f64, out: Output, quantScale: Output,
) -> Plan;

#[operator(group_quant)]
fn aclnnGroupQuant(x: Input, scale: Input, groupIndex: Input, offsetOptional: Input, dstType: i32, y: Output) -> Plan;

#[operator(grouped_dynamic_block_quant)]
fn aclnnGroupedDynamicBlockQuant(
    x: Input, groupList: Input, minScale: f64, roundModeOptional: MutStr, dstType: i64, rowBlockSize: i64,
    colBlockSize: i64, groupListType: i64, yOut: Input, scaleOut: Input,
) -> Plan;

#[operator(grouped_dynamic_mx_quant)]
fn aclnnGroupedDynamicMxQuant(
    x: Input, groupIndex: Input, roundMode: Str, dstType: i64, blocksize: i64, y: Input, mxscale: Input,
) -> Plan;

#[operator(swi_glu_quant_v2)]
fn aclnnSwiGluQuantV2(
    x: Input, smoothScalesOptional: Input, offsetsOptional: Input, groupIndexOptional: Input, activateLeft: bool,
    quantModeOptional: MutStr, groupListType: i64, dstType: i64, yOut: Input, scaleOut: Input,
) -> Plan;
