//! The matrix products of a mixture of experts.

use ops::quantize::{
    Activation, Expert, GroupList, Listing, Scales, Terms, grouped_by_depth, grouped_by_rows, separate_products,
};
use ops::{Objection, Real, cpu};

use super::quantized_terms::{Sizes, codes, is_halved, unsimulated};
use crate::element_types::P350;
use crate::prelude::*;

const MAX_GROUPS: usize = 1024;

/// What all versions share. A list that is null or empty is left out.
struct GroupedMatmul<'a> {
    x: PackedInputs,
    weight: PackedInputs,
    scale: Option<PackedInputs>,
    /// The bias, the antiquant scale, the antiquant offset, and the scale of each token.
    numbers: [Option<Inputs<'a>>; 4],
    /// The offset, and the activation's inputs.
    reserved: [Option<Inputs<'a>>; 4],
    reserved_outs: [Option<Outputs<'a>>; 2],
    group_list: Option<Input<'a>>,
    /// `splitItem`, `groupType`, `groupListType` and `actType`.
    modes: [i64; 4],
}

fn activation(kind: i64) -> Result<Option<Activation>> {
    macro_rules! activation {
        (|$x:ident| $value:expr) => {
            |sums| {
                cpu::set_each(
                    sums,
                    [],
                    #[inline(always)]
                    |$x: f32, []| $value,
                )
            }
        };
    }
    Ok(Some(match kind {
        0 => return Ok(None),
        1 => activation!(|x| x.larger(0.0)),
        2 => activation!(|x| x * (1.595_769 * (x + 0.044_715 * x * x * x)).sigmoid()),
        4 => activation!(|x| x * (1.702 * x).sigmoid()),
        5 => activation!(|x| x * x.sigmoid()),
        _ => return Err(Error::Invalid(format!("actType is {kind}, and must be 0, 1, 2, 4 or 5"))),
    }))
}

fn members(list: Option<Inputs>) -> Vec<Tensor> {
    list.into_iter().flatten().filter_map(|member| present(Some(member))).collect()
}

/// The member of a list that is empty, or has one for each of `count`.
fn member(list: &[Tensor], index: usize, count: usize) -> Result<Option<&Tensor>> {
    if let Some(first) = list.first() {
        ensure!(list.len() == count, "{} has {} tensors, and must have {count}", first.name(), list.len());
    }
    Ok(list.get(index))
}

/// The lists of a call that go with its weights, and with `x`.
struct Numbers {
    bias: Vec<Tensor>,
    scale: Vec<Tensor>,
    antiquant_scale: Vec<Tensor>,
    antiquant_offset: Vec<Tensor>,
    token_scale: Vec<Tensor>,
    activation: Option<Activation>,
}

impl Numbers {
    /// A weight of three dimensions stands for several experts.
    fn experts(&self, xs: &[Packed], weights: &[Packed], out: &Tensor) -> Result<Vec<Expert>> {
        let mut experts = Vec::new();
        for (index, weight) in weights.iter().enumerate() {
            let which_x = index.min(xs.len() - 1);
            let x = &xs[which_x];
            let (stack, stacked) = match weight.shape()[..] {
                [_, _] => (1, 0),
                [stack, _, _] if weights.len() == 1 => (stack, 1),
                ref shape => {
                    return Err(Error::Invalid(format!(
                        "weight has shape {shape:?}, and must be a matrix, or the only one"
                    )));
                }
            };
            let sizes = Sizes { matrices: stack, ..Sizes::of(x, weight, out)? };
            let of_weight = |list: &[Tensor]| {
                let scales = |values| sizes.weight_scales(values, stacked, false, [0; 2]);
                member(list, index, weights.len())?.map(scales).transpose()
            };
            let mut terms = Terms { activation: self.activation, ..Terms::default() };
            // An int32 result is the sums themselves.
            if out.dtype() != DType::I32 {
                let of_x = |values| Sizes { matrices: 1, ..sizes }.x_scales(values, false, [0; 2]);
                terms.x_scale = member(&self.token_scale, which_x, xs.len())?.map(of_x).transpose()?;
                terms.weight_offset = of_weight(&self.antiquant_offset)?;
                terms.weight_scale = of_weight(&self.scale)?.or(of_weight(&self.antiquant_scale)?);
                let is_scaled = terms.weight_scale.is_some() || weight.dtype().bits() > 8;
                ensure!(
                    is_scaled,
                    "weight is {}, and so needs scaleOptional or antiquantScaleOptional",
                    weight.dtype()
                );
            }
            if out.dtype() == DType::I8 {
                terms.out_offset = terms.weight_scale.as_ref().and_then(Scales::packed_offsets);
            }
            let bias = member(&self.bias, index, weights.len())?;
            let is_halved = is_halved(x, weight);
            sizes.add_bias(&mut terms, x, weight, bias.filter(|_| !is_halved), bias.filter(|_| is_halved))?;
            for matrix in 0..stack {
                let weight = if stacked == 1 { weight.matrix(matrix) } else { weight.clone() };
                experts.push(Expert { weight, terms: terms.of_matrix(matrix) });
            }
        }
        Ok(experts)
    }
}

impl GroupedMatmul<'_> {
    fn plan(self, out: Outputs) -> Plan {
        let [split, axis, listing, kind] = self.modes;
        ensure!((0..=3).contains(&split), "splitItem is {split}, and must be 0 to 3");
        ensure!([-1, 0, 2].contains(&axis), "groupType is {axis}, and must be -1, 0 or 2");
        ensure!((0..=2).contains(&listing), "groupListType is {listing}, and must be 0, 1 or 2");
        ensure!(
            !(self.x.is_empty() || self.weight.is_empty() || out.is_empty()),
            "x, weight and out must not be empty"
        );
        ensure!(split < 2 || out.len() == 1, "splitItem is {split}, and out has {} tensors", out.len());
        let reserved_outs = self.reserved_outs.iter().flatten().flatten().map(|out| Tensor::clone(out));
        if let Some(given) = self.reserved.into_iter().flat_map(members).chain(reserved_outs).find(|it| !it.is_empty())
        {
            return Err(Error::Unsupported(given.name().to_owned()));
        }
        let scales = self.scale.iter().flatten().filter(|scale| scale.shape() != [0]);
        let scale = scales.map(|scale| scale.plain().cloned()).collect::<Result<Vec<_>>>()?;
        let [bias, antiquant_scale, antiquant_offset, token_scale] = self.numbers.map(members);
        unsimulated(!scale.is_empty() && !antiquant_scale.is_empty(), "scaleOptional with antiquantScaleOptional")?;
        if out[0].dtype() == DType::I32 {
            ensure!(kind == 0, "actType is {kind}, and must be 0 for an int32 out");
            if let Some(given) = antiquant_scale.first().or(antiquant_offset.first()) {
                return Err(Error::Invalid(format!("{} is given, and must be null for an int32 out", given.name())));
            }
        }
        let has_token_scale = !token_scale.is_empty();
        let is_quantized = !scale.is_empty() || !antiquant_scale.is_empty() || out[0].dtype() == DType::I32;
        let decoded = |factors: PackedInputs| -> Result<Vec<_>> {
            factors.into_iter().map(|factor| if is_quantized { codes(factor) } else { Ok(factor) }).collect()
        };
        let xs = decoded(self.x)?;
        let weights = decoded(self.weight)?;
        if let [groups, _, _] = if axis == 2 { out[0].shape().to_vec() } else { weights[0].shape() }[..] {
            ensure!(groups <= MAX_GROUPS, "there are {groups} groups, and may be {MAX_GROUPS}");
        }
        let outs: Vec<TensorMut> = out.iter().map(|out| TensorMut::clone(out)).collect();
        let listing = [Listing::Totals, Listing::Counts, Listing::Pairs][listing as usize];
        let list = present(self.group_list).map(|list| GroupList::new(&list, listing)).transpose()?;
        let missing = || Error::Invalid(format!("groupType is {axis}, and groupListOptional is null"));
        let job = if axis == 2 {
            let is_bare = !is_quantized && bias.is_empty() && token_scale.is_empty() && kind == 0;
            unsimulated(!is_bare, "groupType 2 with scales, a bias or an activation")?;
            unsimulated(xs.len() + weights.len() > 2, "groupType 2 with several tensors in x or weight")?;
            let outs = match &outs[..] {
                [all] if all.rank() == 3 => (0..all.shape()[0]).map(|group| all.select(0, group)).collect(),
                _ => outs.clone(),
            };
            grouped_by_depth(&xs[0], &weights[0], list.ok_or_else(missing)?, outs)?
        } else {
            let activation = activation(kind)?;
            let numbers = Numbers { bias, scale, antiquant_scale, antiquant_offset, token_scale, activation };
            let experts = numbers.experts(&xs, &weights, &outs[0])?;
            match (&xs[..], &outs[..]) {
                ([x], [out]) if axis == 0 => grouped_by_rows(x, experts, list.ok_or_else(missing)?, out)?,
                _ => separate_products(&xs, &experts, list, &outs)?,
            }
        };
        let dtypes = [xs[0].dtype(), weights[0].dtype(), outs[0].dtype()];
        let needs_integers = dtypes[0].is_float() && !is_on(P350);
        let rule = if !is_quantized && dtypes != [dtypes[0]; 3] {
            "without scales weight and out must be too"
        } else if needs_integers && kind != 0 {
            "so actType must be 0"
        } else if needs_integers && has_token_scale {
            "so perTokenScaleOptional must be null"
        } else {
            return Ok(job);
        };
        Ok(job.objecting(Objection::Argument(format!("x is {}, and {rule}", dtypes[0]))))
    }
}

/// `out[g] = x[g] @ weight[g] + bias[g]` for each group. With `groupType` -1 the lists have a tensor for each. With 0,
/// `groupList` cuts the rows of `x`, and rows of `out` after the last group are not written. With 2 it cuts the terms of
/// the sums. `groupListType` 0 is running totals, 1 counts, and 2 pairs of a group and its count. `scale` and
/// `perTokenScale` are as in `aclnnQuantMatmulV5`, whose `yOffset` is `bias` here, and the antiquant ones as in
/// `aclnnWeightQuantBatchMatmulV2`. `actType` 1 is ReLU, 2 GELU with tanh, 4 fast GELU and 5 SiLU. `offset`, the other
/// arguments of the activation, and fp4 are not simulated.
#[operator(grouped_matmul_v4)]
#[takes(x, weight: F16.on(A2 | P310P) + (F32 + BF16 + I8 + I4 + I32).on(A2) + UNKNOWN.on(P350))]
#[takes(scaleOptional: (I64 + U64).on(A2 | P310P) + (F32 + BF16).on(A2) + UNKNOWN.on(P350))]
#[takes(out: F16.on(A2 | P310P) + (F32 + BF16 + I8 + I32).on(A2) + UNKNOWN.on(P350))]
#[takes(groupListOptional: I64.on(RECENT | P310P))]
#[on_card(ReadsViews)]
fn aclnnGroupedMatmulV4(
    x: PackedInputs,
    weight: PackedInputs,
    biasOptional: Option<Inputs>,
    scaleOptional: Option<PackedInputs>,
    offsetOptional: Option<Inputs>,
    antiquantScaleOptional: Option<Inputs>,
    antiquantOffsetOptional: Option<Inputs>,
    perTokenScaleOptional: Option<Inputs>,
    groupListOptional: Option<Input>,
    activationInputOptional: Option<Inputs>,
    activationQuantScaleOptional: Option<Inputs>,
    activationQuantOffsetOptional: Option<Inputs>,
    splitItem: i64,
    groupType: i64,
    groupListType: i64,
    actType: i64,
    out: Outputs,
    activationFeatureOutOptional: Option<Outputs>,
    dynQuantScaleOutOptional: Option<Outputs>,
) -> Plan {
    let products = GroupedMatmul {
        x,
        weight,
        scale: scaleOptional,
        numbers: [biasOptional, antiquantScaleOptional, antiquantOffsetOptional, perTokenScaleOptional],
        reserved: [
            offsetOptional,
            activationInputOptional,
            activationQuantScaleOptional,
            activationQuantOffsetOptional,
        ],
        reserved_outs: [activationFeatureOutOptional, dynQuantScaleOutOptional],
        group_list: groupListOptional,
        modes: [splitItem, groupType, groupListType, actType],
    };
    products.plan(out)
}

/// `aclnnGroupedMatmulV4`. `tuningConfig` only changes its speed on a card.
#[operator(grouped_matmul_v5)]
#[takes(x, weight: F16.on(A2 | P310P) + (F32 + BF16 + I8 + I4 + I32).on(A2) + UNKNOWN.on(P350))]
#[takes(scaleOptional: (I64 + U64).on(A2 | P310P) + (F32 + BF16).on(A2) + UNKNOWN.on(P350))]
#[takes(out: F16.on(A2 | P310P) + (F32 + BF16 + I8 + I32).on(A2) + UNKNOWN.on(P350))]
#[takes(groupListOptional: I64.on(RECENT | P310P))]
#[on_card(ReadsViews)]
fn aclnnGroupedMatmulV5(
    x: PackedInputs,
    weight: PackedInputs,
    biasOptional: Option<Inputs>,
    scaleOptional: Option<PackedInputs>,
    offsetOptional: Option<Inputs>,
    antiquantScaleOptional: Option<Inputs>,
    antiquantOffsetOptional: Option<Inputs>,
    perTokenScaleOptional: Option<Inputs>,
    groupListOptional: Option<Input>,
    activationInputOptional: Option<Inputs>,
    activationQuantScaleOptional: Option<Inputs>,
    activationQuantOffsetOptional: Option<Inputs>,
    splitItem: i64,
    groupType: i64,
    groupListType: i64,
    actType: i64,
    tuningConfigOptional: Option<MutInts>,
    out: Outputs,
    activationFeatureOutOptional: Option<Outputs>,
    dynQuantScaleOutOptional: Option<Outputs>,
) -> Plan {
    _ = tuningConfigOptional;
    let products = GroupedMatmul {
        x,
        weight,
        scale: scaleOptional,
        numbers: [biasOptional, antiquantScaleOptional, antiquantOffsetOptional, perTokenScaleOptional],
        reserved: [
            offsetOptional,
            activationInputOptional,
            activationQuantScaleOptional,
            activationQuantOffsetOptional,
        ],
        reserved_outs: [activationFeatureOutOptional, dynQuantScaleOutOptional],
        group_list: groupListOptional,
        modes: [splitItem, groupType, groupListType, actType],
    };
    products.plan(out)
}

/// `aclnnGroupedMatmulV5` with `weight` in FRACTAL_NZ. The size of a group of scales is taken from their shape.
#[operator(grouped_matmul_weight_nz)]
#[takes(x, weight: F16.on(A2 | P310P) + (F32 + BF16 + I8 + I4 + I32).on(A2) + UNKNOWN.on(P350))]
#[takes(scaleOptional: (I64 + U64).on(A2 | P310P) + (F32 + BF16).on(A2) + UNKNOWN.on(P350))]
#[takes(out: F16.on(A2 | P310P) + (F32 + BF16 + I8 + I32).on(A2) + UNKNOWN.on(P350))]
#[takes(groupListOptional: I64.on(RECENT | P310P))]
#[on_card(ReadsViews)]
fn aclnnGroupedMatmulWeightNz(
    x: PackedInputs,
    weight: PackedInputs,
    biasOptional: Option<Inputs>,
    scaleOptional: Option<PackedInputs>,
    offsetOptional: Option<Inputs>,
    antiquantScaleOptional: Option<Inputs>,
    antiquantOffsetOptional: Option<Inputs>,
    perTokenScaleOptional: Option<Inputs>,
    groupListOptional: Option<Input>,
    activationInputOptional: Option<Inputs>,
    activationQuantScaleOptional: Option<Inputs>,
    activationQuantOffsetOptional: Option<Inputs>,
    splitItem: i64,
    groupType: i64,
    groupListType: i64,
    actType: i64,
    tuningConfigOptional: Option<MutInts>,
    quantGroupSize: i64,
    out: Outputs,
    activationFeatureOutOptional: Option<Outputs>,
    dynQuantScaleOutOptional: Option<Outputs>,
) -> Plan {
    _ = tuningConfigOptional;
    ensure!(quantGroupSize >= 0, "quantGroupSize is {quantGroupSize}, and must not be negative");
    let checked: Job = weight.iter().map(insist_on_tiles).collect();
    let products = GroupedMatmul {
        x,
        weight,
        scale: scaleOptional,
        numbers: [biasOptional, antiquantScaleOptional, antiquantOffsetOptional, perTokenScaleOptional],
        reserved: [
            offsetOptional,
            activationInputOptional,
            activationQuantScaleOptional,
            activationQuantOffsetOptional,
        ],
        reserved_outs: [activationFeatureOutOptional, dynQuantScaleOutOptional],
        group_list: groupListOptional,
        modes: [splitItem, groupType, groupListType, actType],
    };
    Ok(checked.then(products.plan(out)?))
}
