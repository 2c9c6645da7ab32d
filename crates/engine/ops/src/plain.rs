//! Elementwise operators that models do not run at size. One loop serves them all, and calls a plain function for each
//! element, so a new one costs the build next to nothing.

use crate::blocks::{BLOCK, align, blocks};
use crate::{DType, Job, Number, Plan, Tensor, TensorMut, broadcast_shapes, parallel, promote};

/// A function of `N` numbers. Integers and booleans count as fp32.
pub type Plain<const N: usize> = fn([f64; N]) -> f64;

/// Computes a block of results from a block of each operand.
type BlockFunction = Box<dyn Fn(&[Vec<f64>], &mut [f64]) + Sync>;

/// `out = function(operands)`, with broadcasting.
#[inline(never)]
pub fn evaluate<const N: usize>(function: Plain<N>, operands: [&Tensor; N], out: &TensorMut) -> Plan {
    let block = move |operands: &[Vec<f64>], results: &mut [f64]| {
        for (index, result) in results.iter_mut().enumerate() {
            *result = function(std::array::from_fn(|operand| operands[operand][index]));
        }
    };
    plan(Box::new(block), &operands, out)
}

fn plan(function: BlockFunction, operands: &[&Tensor], out: &TensorMut) -> Plan {
    let dtype = Some(promote(operands)).filter(|dtype| dtype.is_float()).unwrap_or(DType::F32);
    out.expect_to_hold(dtype)?;
    let shape = broadcast_shapes(&operands.iter().map(|operand| operand.shape()).collect::<Vec<_>>())?;
    out.expect_sizes(&shape)?;
    let mut job = Job::new(operands, &[out]).with_conversion(out, dtype).insisting_on(out, &shape);
    for operand in operands {
        job = job.with_conversion(operand, dtype);
    }
    let (mut operands, out) = align(operands, out)?;
    let job = job.step(move || {
        for operand in &mut operands {
            // A kernel gets its scalars as fp32, so an fp32 0.3 is not above a threshold of 0.3.
            if operand.is_scalar() && dtype != DType::F64 && !operand.is_empty() {
                let mut value = [0.0];
                operand.read::<f64>(0, &mut value);
                *operand = Tensor::of(DType::F64, &[], &[value[0].rounded_to(DType::F32)]).broadcast_to(out.shape())?;
            }
            *operand = operand.readable_while_writing(&out)?;
        }
        parallel::for_ranges(out.count(), 16, &|range| {
            let mut results = vec![0.0; BLOCK.min(range.len())];
            let mut values = vec![results.clone(); operands.len()];
            for (start, len) in blocks(range) {
                for (operand, values) in operands.iter().zip(&mut values) {
                    operand.read(start, &mut values[..len]);
                }
                function(&values, &mut results[..len]);
                out.write(start, &results[..len]);
            }
        });
        Ok(())
    });
    Ok(job.needing_all(true))
}
