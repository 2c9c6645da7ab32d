//! The one loop behind every reduction.

use std::marker::PhantomData;

use crate::cpu::{Cpu, Kernel, LANES};
use crate::lanes::{Load, Number, Store};
use crate::reduce_op::{Overflow, ReduceOp};

const WIDEST: usize = size_of::<i128>();

/// Slices that hold the same number of elements. There is at least one input.
pub struct Arrays<'a> {
    pub op: ReduceOp,
    pub overflow: Overflow,
    pub inputs: &'a [&'a [u8]],
    pub output: &'a mut [u8],
}

/// Reduces elements of type `I` to elements of type `O`.
pub fn fold<I: Load, O: Store<Number = I::Number>>(arrays: Arrays) {
    crate::cpu::run(Fold::<I, O>(arrays, PhantomData));
}

struct Fold<'a, I, O>(Arrays<'a>, PhantomData<(I, O)>);

impl<I: Load, O: Store<Number = I::Number>> Kernel for Fold<'_, I, O> {
    type Output = ();

    #[inline(always)]
    fn run<C: Cpu>(self) {
        let arrays = self.0;
        match arrays.op {
            ReduceOp::Sum => Self::fold::<C>(arrays, Number::sum),
            ReduceOp::Prod => Self::fold::<C>(arrays, Number::product),
            ReduceOp::Max => Self::fold::<C>(arrays, Number::larger),
            ReduceOp::Min => Self::fold::<C>(arrays, Number::smaller),
        }
    }
}

impl<I: Load, O: Store<Number = I::Number>> Fold<'_, I, O> {
    #[inline(always)]
    fn fold<C: Cpu>(arrays: Arrays, combine: impl Fn(I::Number, I::Number) -> I::Number + Copy) {
        let Arrays { overflow, inputs, output, .. } = arrays;
        let mut blocks = output.chunks_exact_mut(LANES * O::SIZE);
        let mut start = 0;
        for block in &mut blocks {
            let mut values = I::load::<C>(&inputs[0][start..]);
            for input in &inputs[1..] {
                Self::merge::<C>(&mut values, &input[start..], combine);
            }
            Self::finish::<C>(values, overflow, block);
            start += LANES * I::SIZE;
        }

        let rest = blocks.into_remainder();
        if rest.is_empty() {
            return;
        }
        let mut padded = [0; LANES * WIDEST];
        let left = inputs[0].len() - start;
        padded[..left].copy_from_slice(&inputs[0][start..]);
        let mut values = I::load::<C>(&padded);
        for input in &inputs[1..] {
            padded[..left].copy_from_slice(&input[start..]);
            Self::merge::<C>(&mut values, &padded, combine);
        }
        Self::finish::<C>(values, overflow, &mut padded);
        rest.copy_from_slice(&padded[..rest.len()]);
    }

    #[inline(always)]
    fn merge<C: Cpu>(
        values: &mut [I::Number; LANES],
        bytes: &[u8],
        combine: impl Fn(I::Number, I::Number) -> I::Number,
    ) {
        let next = I::load::<C>(bytes);
        for lane in 0..LANES {
            values[lane] = combine(values[lane], next[lane]);
        }
    }

    #[inline(always)]
    fn finish<C: Cpu>(mut values: [I::Number; LANES], overflow: Overflow, bytes: &mut [u8]) {
        if overflow == Overflow::Saturate {
            for value in &mut values {
                *value = O::saturate(*value);
            }
        }
        O::store::<C>(values, bytes);
    }
}
