//! Operators whose every result depends on the elements at the same index, with broadcasting and type promotion.

use std::borrow::Cow;

use crate::blocks::{Cuts, align};
use crate::formula::{BlockLoop, BlockLoops};
use crate::formulas::logic::CHOOSE;
use crate::walk::Walk;
use crate::{DType, Error, Formula, Job, Number, Plan, Result, Tensor, TensorMut, broadcast_shapes, parallel, promote};

/// `out = formula(operands)`, in the operands' common type.
#[inline(never)]
pub fn map<const N: usize>(formula: Formula<N>, operands: [&Tensor; N], out: &TensorMut) -> Plan {
    map_as(promote(&operands), formula, operands, out)
}

/// As [`map`], where only some operands decide the type.
#[inline(never)]
pub fn map_as<const N: usize>(dtype: DType, formula: Formula<N>, operands: [&Tensor; N], out: &TensorMut) -> Plan {
    let dtype = if formula.0.integer.is_none() && !dtype.is_float() { DType::F32 } else { dtype };
    out.expect_to_hold(dtype)?;
    plan(Types { common: dtype, rounds_scalars: false }, formula.0, &operands, out)
}

/// As [`map`], for a formula that gives 1 or 0, which `out` holds whatever its type.
#[inline(never)]
pub fn test<const N: usize>(formula: Formula<N>, operands: [&Tensor; N], out: &TensorMut) -> Plan {
    let common = promote(&operands);
    // In fp16, 0.1 equals the fp16 that is nearest to it. No integer equals one that it cannot hold.
    plan(Types { common, rounds_scalars: common.is_float() }, formula.0, &operands, out)
}

/// `out = condition ? x : y`, in `dtype`.
pub fn choose(dtype: DType, [condition, x, y]: [&Tensor; 3], out: &TensorMut) -> Plan {
    condition.expect_dtype(&[DType::Bool, DType::U8])?;
    Ok(map_as(dtype, CHOOSE, [condition, x, y], out)?.needing_all(false))
}

#[derive(Clone, Copy)]
struct Types {
    common: DType,
    rounds_scalars: bool,
}

fn plan(types: Types, loops: BlockLoops, operands: &[&Tensor], out: &TensorMut) -> Plan {
    let fills = |operand: &&Tensor| operand.shape() == out.shape();
    let common_shape;
    let shape = if operands.iter().any(fills) && operands.iter().all(|operand| operand.rank() == 0 || fills(operand)) {
        out.shape()
    } else {
        common_shape = broadcast_shapes(&operands.iter().map(|operand| operand.shape()).collect::<Vec<_>>())?;
        &common_shape
    };
    out.expect_sizes(shape)?;
    let (inputs, output) = align(operands, out)?;
    let mut job = match (types.common, loops.float, loops.integer) {
        (DType::F64, Some((_, block_loop)), _) => job(types, block_loop, None, inputs, output),
        (common, _, Some(block_loop)) if !common.is_float() => job(types, block_loop, None, inputs, output),
        (_, Some((block_loop, _)), _) => job(types, block_loop, loops.in_place, inputs, output),
        (common, ..) => {
            return Err(Error::Invalid(format!("the operands are {common}, and must be integers or booleans")));
        }
    };
    // Kernels read masks and write truth values as they are.
    for tensor in operands.iter().copied().chain([&**out]).filter(|tensor| tensor.dtype() != DType::Bool) {
        job = job.with_conversion(tensor, types.common);
    }
    Ok(job.insisting_on(out, shape))
}

fn job<T: Number>(
    types: Types,
    block_loop: BlockLoop<T>,
    in_place: Option<BlockLoop<T>>,
    operands: Vec<Tensor>,
    out: TensorMut,
) -> Job {
    let job = Job::new(&[], &[&out]).reading(&operands).repeatable_step(move || {
        if out.is_empty() {
            return Ok(());
        }
        let mut operands = Cow::from(&operands);
        if operands.iter().any(|operand| operand.overlaps(&out) && !operand.coincides_with(&out)) {
            operands = operands.iter().map(|operand| operand.readable_while_writing(&out)).collect::<Result<_>>()?;
        }
        let outs = std::slice::from_ref(&out);
        let is_first = |out: &Tensor| {
            [out, &operands[0]].map(Tensor::dtype) == [types.common; 2] && operands[0].coincides_with(out)
        };
        match in_place.filter(|_| is_first(&out)) {
            Some(in_place) => compute(types, in_place, &operands[1..], outs, true),
            None => compute(types, block_loop, &operands, outs, false),
        }
        Ok(())
    });
    job.needing_all(true)
}

fn compute<T: Number>(types: Types, block_loop: BlockLoop<T>, operands: &[Tensor], outs: &[TensorMut], updates: bool) {
    let Types { common, rounds_scalars } = types;
    let is_rounded = |tensor: &Tensor| common != T::DTYPE && ![common, DType::Bool].contains(&tensor.dtype());
    let cuts = Cuts::through(operands, outs, &|dtype| dtype == T::DTYPE);
    parallel::for_ranges(cuts.blocks(), cuts.step * (operands.len() + usize::from(updates)), &|blocks| {
        let mut walk = Walk::new(outs[0].count(), operands, outs);
        walk.updates = updates;
        for (index, operand) in operands.iter().enumerate() {
            if is_rounded(operand) && (rounds_scalars || !operand.is_scalar()) {
                walk.round(index, common);
            }
        }
        if is_rounded(&outs[0]) {
            walk.round(operands.len(), common);
        }
        for block in blocks {
            walk.step(cuts.block(block), &mut |given, results| block_loop(given, results[0]));
        }
    });
}
