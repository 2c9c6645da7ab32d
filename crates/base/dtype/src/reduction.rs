//! Combining equally long arrays, element by element.

use half::{bf16, f16};
use smallvec::SmallVec;

use crate::cpu::LANES;
use crate::fold::{Arrays, fold};
use crate::lanes::{self, Load};
use crate::reduce_op::{Overflow, ReduceOp};
use crate::types::DType::{self, *};

const WIDEST: usize = size_of::<i128>();

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{input} cannot be reduced into {output}")]
pub struct NotReducible {
    pub input: DType,
    pub output: DType,
}

/// A reduction whose result is the same on every CPU and in every run.
///
/// Inputs are combined in the order given. 8-bit integers saturate at each step and wider ones wrap. Floats
/// narrower than `f32` are accumulated in `f32`, and rounded once, to nearest even.
#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    input: DType,
    output: DType,
    op: ReduceOp,
    overflow: Overflow,
    fold: fn(Arrays),
}

impl Reduction {
    /// For integers of 8 bits or more, and floats of 16 or more.
    pub fn new(element: DType, op: ReduceOp) -> Result<Self, NotReducible> {
        Self::converting(element, element, op)
    }

    /// Like [`Self::new`], and also from `I8`, `HiF8`, `F8E4M3` or `F8E5M2` into `F16`, `Bf16` or `F32`.
    pub fn converting(input: DType, output: DType, op: ReduceOp) -> Result<Self, NotReducible> {
        let chosen = if input == output { plain(input) } else { widening(input, output) };
        let fold = chosen.ok_or(NotReducible { input, output })?;
        Ok(Self { input, output, op, overflow: Overflow::default(), fold })
    }

    pub fn with_overflow(self, overflow: Overflow) -> Self {
        Self { overflow, ..self }
    }

    pub fn input(&self) -> DType {
        self.input
    }

    pub fn output(&self) -> DType {
        self.output
    }

    pub fn op(&self) -> ReduceOp {
        self.op
    }

    pub fn overflow(&self) -> Overflow {
        self.overflow
    }

    /// Sets `output[i]` to the reduction of every `inputs[_][i]`.
    ///
    /// # Panics
    /// If there is no input, or the slices do not hold the same whole number of elements.
    pub fn reduce(&self, output: &mut [u8], inputs: &[&[u8]]) {
        let from = self.input.size();
        let to = self.output.size();
        let alike = |input: &&[u8]| input.len() * to == output.len() * from;
        assert!(!inputs.is_empty() && output.len() & (to - 1) == 0 && inputs.iter().all(alike), "unequal lengths");
        if output.len() >= LANES * to {
            (self.fold)(Arrays { op: self.op, overflow: self.overflow, inputs, output });
        } else if !output.is_empty() {
            self.reduce_padded(output, inputs);
        }
    }

    /// For fewer elements than the loop takes at once.
    fn reduce_padded(&self, output: &mut [u8], inputs: &[&[u8]]) {
        // Each input is followed by the next, and the last by zeros. What comes of those elements is dropped.
        let len = inputs[0].len();
        let block = LANES * self.input.size();
        let mut joined = SmallVec::<[u8; 4096]>::new();
        for input in inputs {
            joined.extend_from_slice(input);
        }
        joined.extend_from_slice(&[0; LANES * WIDEST][..block - len]);
        let mut padded = SmallVec::<[&[u8]; 16]>::new();
        for index in 0..inputs.len() {
            padded.push(&joined[index * len..][..block]);
        }
        let result = &mut [0; LANES * WIDEST][..LANES * self.output.size()];
        (self.fold)(Arrays { op: self.op, overflow: self.overflow, inputs: &padded, output: result });
        output.copy_from_slice(&result[..output.len()]);
    }

    /// Sets `total[i]` to the reduction of itself and `input[i]`.
    ///
    /// # Panics
    /// Like [`Self::reduce`], and if the reduction converts.
    pub fn accumulate(&self, total: &mut [u8], input: &[u8]) {
        const BLOCK: usize = 4096;
        assert_eq!(total.len(), input.len(), "unequal lengths");
        let mut result = [0; BLOCK];
        for (total, input) in total.chunks_mut(BLOCK).zip(input.chunks(BLOCK)) {
            let result = &mut result[..total.len()];
            self.reduce(result, &[total, input]);
            total.copy_from_slice(result);
        }
    }
}

fn plain(element: DType) -> Option<fn(Arrays)> {
    fn of<T: lanes::Store>() -> Option<fn(Arrays)> {
        Some(fold::<T, T>)
    }
    match element {
        I8 => of::<i8>(),
        I16 => of::<i16>(),
        I32 => of::<i32>(),
        I64 => of::<i64>(),
        I128 => of::<i128>(),
        U8 => of::<u8>(),
        U16 => of::<u16>(),
        U32 => of::<u32>(),
        U64 => of::<u64>(),
        F16 => of::<f16>(),
        Bf16 => of::<bf16>(),
        F32 => of::<f32>(),
        F64 => of::<f64>(),
        _ => None,
    }
}

fn widening(input: DType, output: DType) -> Option<fn(Arrays)> {
    fn from<I: Load<Accumulator = f32>>(output: DType) -> Option<fn(Arrays)> {
        match output {
            F16 => Some(fold::<I, f16>),
            Bf16 => Some(fold::<I, bf16>),
            F32 => Some(fold::<I, f32>),
            _ => None,
        }
    }
    match input {
        I8 => from::<lanes::QuantizedI8>(output),
        HiF8 => from::<lanes::HiF8>(output),
        F8E4M3 => from::<lanes::F8E4M3>(output),
        F8E5M2 => from::<lanes::F8E5M2>(output),
        _ => None,
    }
}
