//! The one loop behind every reduction.

use std::marker::PhantomData;

use crate::cpu::{Cpu, LANES, VectorLoop};
use crate::lanes::{Accumulator, Load, Store};
use crate::reduce_op::{Overflow, ReduceOp};

/// Slices that hold the same number of elements, which is at least [`LANES`]. There is at least one input.
pub struct Arrays<'a> {
    pub op: ReduceOp,
    pub overflow: Overflow,
    pub inputs: &'a [&'a [u8]],
    pub output: &'a mut [u8],
}

/// Reduces elements of type `I` to elements of type `O`.
pub fn fold<I: Load, O: Store<Accumulator = I::Accumulator>>(arrays: Arrays) {
    crate::cpu::run(Fold::<I, O>(arrays, PhantomData));
}

struct Fold<'a, I, O>(Arrays<'a>, PhantomData<(I, O)>);

impl<I: Load, O: Store<Accumulator = I::Accumulator>> VectorLoop for Fold<'_, I, O> {
    type Output = ();

    #[inline(always)]
    fn run<C: Cpu>(self) {
        let arrays = self.0;
        match arrays.op {
            ReduceOp::Sum => Self::fold::<C>(arrays, Accumulator::sum),
            ReduceOp::Prod => Self::fold::<C>(arrays, Accumulator::product),
            ReduceOp::Max => Self::fold::<C>(arrays, Accumulator::larger),
            ReduceOp::Min => Self::fold::<C>(arrays, Accumulator::smaller),
        }
    }
}

impl<I: Load, O: Store<Accumulator = I::Accumulator>> Fold<'_, I, O> {
    #[inline(always)]
    fn fold<C: Cpu>(arrays: Arrays, combine: impl Fn(I::Accumulator, I::Accumulator) -> I::Accumulator + Copy) {
        let Arrays { overflow, inputs, output, .. } = arrays;
        let count = output.len() / O::SIZE;
        for block in 0..count.div_ceil(LANES) {
            // The last block overlaps the one before it. Code for a part of a block would double the build's time.
            let first = (block * LANES).min(count - LANES);
            let start = first * I::SIZE;
            let mut values = I::load::<C>(&inputs[0][start..]);
            for input in &inputs[1..] {
                Self::merge::<C>(&mut values, &input[start..], combine);
            }
            Self::finish::<C>(values, overflow, &mut output[first * O::SIZE..]);
        }
    }

    #[inline(always)]
    fn merge<C: Cpu>(
        values: &mut [I::Accumulator; LANES],
        bytes: &[u8],
        combine: impl Fn(I::Accumulator, I::Accumulator) -> I::Accumulator,
    ) {
        let next = I::load::<C>(bytes);
        for lane in 0..LANES {
            values[lane] = combine(values[lane], next[lane]);
        }
    }

    #[inline(always)]
    fn finish<C: Cpu>(mut values: [I::Accumulator; LANES], overflow: Overflow, bytes: &mut [u8]) {
        if overflow == Overflow::Saturate {
            for value in &mut values {
                *value = O::saturate(*value);
            }
        }
        O::store::<C>(values, bytes);
    }
}
