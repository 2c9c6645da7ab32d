//! Quantizers.

use ops::quantize::{Gate, GroupList, Listing, Scales, Static, dequant_swiglu_quant, dynamic, fixed, pack_scales};

use crate::prelude::*;

/// How many rows `x` has, and how long they are.
fn rows_of(x: &Tensor) -> Result<[usize; 2]> {
    ensure!(x.rank() >= 2, "{} has shape {:?}, and must have at least 2 dimensions", x.name(), x.shape());
    Ok([x.shape()[..x.rank() - 1].iter().product(), x.shape()[x.rank() - 1]])
}

fn group_list(list: Option<Input>, listing: Listing) -> Result<Option<GroupList>> {
    present(list).map(|list| GroupList::new(&list, listing)).transpose()
}

fn of_columns(values: Option<Input>, groups: &Option<GroupList>, columns: usize) -> Result<Option<Scales>> {
    let matrices = groups.as_ref().map_or(1, GroupList::count);
    present(values).map(|values| Scales::of_columns(&values, matrices, columns)).transpose()
}

/// Quantizes each row of `x * smoothScales` so that it fills the range of `dstType`: symmetrically, unless there is an
/// `offsetOut`. `groupIndex` has the running totals of the rows that use each row of `smoothScales`. An int32 `yOut`
/// holds eight int4 in each element.
#[operator(dynamic_quant_v2)]
#[takes(x, smoothScalesOptional: HALVES.except(P310B); groupIndexOptional: I32.except(P310B))]
#[takes(yOut: I8.except(P310B) + (I4 + I32).on(RECENT) + FP8 - E8M0; scaleOut, offsetOut: F32.except(P310B))]
fn aclnnDynamicQuantV2(
    x: Input,
    smoothScalesOptional: Option<Input>,
    groupIndexOptional: Option<Input>,
    dstType: i64,
    yOut: ConstPackedOutput,
    scaleOut: ConstOutput,
    offsetOut: Option<ConstOutput>,
) -> Plan {
    expect_named_type(&yOut, aclDataType(dstType as _))?;
    let [_, columns] = rows_of(&x)?;
    let groups = group_list(groupIndexOptional, Listing::Totals)?;
    let smooth = of_columns(smoothScalesOptional, &groups, columns)?;
    ensure!(groups.is_none() || smooth.is_some(), "groupIndexOptional is given without smoothScalesOptional");
    dynamic(&x, smooth, groups, &yOut.int32_as_int4(), &scaleOut, offsetOut.as_deref())
}

/// `y = round(x * scale + offset)`, saturated. `sqrtMode` multiplies by `scale` twice. `scale` and `offset` have one
/// element, or one for each index of `axis`. An int32 `y` holds eight int4 in each element.
#[operator(ascend_quant_v3)]
#[takes(x, scale, offset: FLOATS.on(RECENT | P310P); y: I8.on(RECENT | P310P) + (I4 + I32).on(RECENT) + FP8 - E8M0)]
fn aclnnAscendQuantV3(
    x: Input,
    scale: Input,
    offset: Option<Input>,
    sqrtMode: bool,
    roundMode: Str,
    dstType: i32,
    axis: i32,
    y: ConstPackedOutput,
) -> Plan {
    expect_named_type(&y, aclDataType(dstType as _))?;
    let round = match roundMode {
        "round" => f32::round_ties_even,
        "hybrid" => return Err(Error::Unsupported("the roundMode \"hybrid\"".to_owned())),
        _ if y.dtype().is_float() => {
            return Err(Error::Invalid(format!("roundMode must be \"round\" for {}", y.dtype())));
        }
        "floor" => f32::floor,
        "ceil" => f32::ceil,
        "trunc" => f32::trunc,
        _ => {
            return Err(Error::Invalid(format!("roundMode is {roundMode:?}, and must be round, floor, ceil or trunc")));
        }
    };
    let dim = x.dim(axis.into())?;
    ensure!(dim + 2 >= x.rank(), "axis is {axis}, and must be one of the last two dimensions of x");
    let how = if sqrtMode { Static::MultipliesTwice } else { Static::Multiplies };
    let job = fixed(&x, &scale, present(offset).as_ref(), dim, how, round, &y.int32_as_int4())?;
    Ok(insist_on_type(job, &scale, &x))
}

/// `out = round(x / scales + zeroPoints)`, saturated. Those have one element, or one for each index of `axis`.
#[operator(quantize)]
#[takes(x: FLOATS.on(RECENT) + UNKNOWN.on(OLDER); out: (I8 + U8 + I32).on(RECENT) + FP8 - E8M0 + UNKNOWN.on(OLDER))]
fn aclnnQuantize(
    x: Input,
    scales: Input,
    zeroPoints: Option<Input>,
    dtype: aclDataType,
    axis: i32,
    out: Output,
) -> Plan {
    let out = PackedOutput::from(out.clone());
    expect_named_type(&out, dtype)?;
    let dim = x.dim(if scales.count() == 1 { -1 } else { axis.into() })?;
    fixed(&x, &scales, present(zeroPoints).as_ref(), dim, Static::Divides, f32::round_ties_even, &out)
}

/// Scales the rows of `x`, multiplies one half of each by the SiLU of the other, and quantizes that. An int32 bias is
/// added before the scales, and any other after them. In the mode "dynamic" the result is multiplied by `quantScale`
/// and quantized as by `aclnnDynamicQuantV2`. In "static" it is divided by `quantScale`, and `quantOffset` is added.
/// `groupIndex` counts the rows that use each row of the scales and the bias. Later rows are not written.
#[operator(dequant_swiglu_quant)]
#[takes(x: (HALVES + I32).on(RECENT); biasOptional: (FLOATS + I32).on(RECENT); yOut: I8.on(RECENT))]
#[takes(weightScaleOptional, activationScaleOptional, quantScaleOptional, quantOffsetOptional, scaleOut: F32.on(RECENT))]
#[takes(groupIndexOptional: I64.on(RECENT) + I32.on(P350))]
fn aclnnDequantSwigluQuant(
    x: Input,
    weightScaleOptional: Option<Input>,
    activationScaleOptional: Option<Input>,
    biasOptional: Option<Input>,
    quantScaleOptional: Option<Input>,
    quantOffsetOptional: Option<Input>,
    groupIndexOptional: Option<Input>,
    activateLeft: bool,
    quantModeOptional: Option<MutStr>,
    yOut: ConstOutput,
    scaleOut: ConstOutput,
) -> Plan {
    let mode = quantModeOptional.unwrap_or("static");
    ensure!(["static", "dynamic"].contains(&mode), "quantModeOptional is {mode:?}, and must be static or dynamic");
    let [rows, columns] = rows_of(&x)?;
    let groups = group_list(groupIndexOptional, Listing::Counts)?;
    let gate = Gate {
        weight_scale: of_columns(weightScaleOptional, &groups, columns)?,
        row_scale: present(activationScaleOptional).map(|scale| Scales::of_rows(&scale, 1, rows)).transpose()?,
        bias: of_columns(biasOptional, &groups, columns)?,
        activates_left: activateLeft,
        is_dynamic: mode == "dynamic",
        quant_scale: of_columns(quantScaleOptional, &groups, columns / 2)?,
        quant_offset: of_columns(quantOffsetOptional, &groups, columns / 2)?,
    };
    if x.dtype() == DType::I32 {
        ensure!(gate.weight_scale.is_some(), "x is int32, and so needs weightScaleOptional");
    } else if gate.weight_scale.is_some() || gate.row_scale.is_some() || gate.bias.is_some() {
        return Err(Error::Unsupported(format!("scales or a bias for an x of {}", x.dtype())));
    }
    if gate.is_dynamic && gate.quant_offset.is_some() {
        return Err(Error::Unsupported("quantOffsetOptional in the mode \"dynamic\"".to_owned()));
    }
    dequant_swiglu_quant(&x, gate, groups, &yOut.clone().into(), &scaleOut)
}

/// Packs scales and offsets as the matrix unit takes them: the high 19 bits of a scale in bits 13 to 31, the rounded
/// offset in bits 37 to 45, and bit 46 set.
#[operator(trans_quant_param_v2)]
#[takes(scale, offset: F32; out: I64 + U64)]
fn aclnnTransQuantParamV2(scale: Input, offset: Option<Input>, out: ConstPackedOutput) -> Plan {
    ensure!(matches!(scale.rank(), 1 | 2), "scale has shape {:?}, and must have 1 or 2 dimensions", scale.shape());
    pack_scales(&scale, &present(offset).unwrap_or_else(|| (*Scalar::from(0.0)).clone()), out.plain()?)
}
