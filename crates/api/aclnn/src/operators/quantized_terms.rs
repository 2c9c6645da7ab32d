//! How the quantized and the grouped products read their scales and biases.

use ops::quantize::{Scales, Terms};

use crate::prelude::*;

/// The elements that share one E8M0 scale. Those scales come in pairs.
const MX_GROUP: usize = 32;

pub(super) fn unsimulated(is_given: bool, what: &str) -> Result {
    if is_given { Err(Error::Unsupported(what.to_owned())) } else { Ok(()) }
}

/// A quantized factor. Programs that have no 4-bit types pass those in 32-bit ones.
pub(super) fn codes(factor: Packed) -> Result<Packed> {
    unsimulated(factor.dtype() == DType::F32, "fp4 that is packed in fp32")?;
    Ok(factor.int32_as_int4())
}

/// Of `matrices` products of `m` by `k` and `k` by `n`.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub matrices: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

impl Sizes {
    pub fn of(x: &Packed, weight: &Packed, out: &Tensor) -> Result<Self> {
        let (&[.., m, _], &[.., k, n]) = (&x.shape()[..], &weight.shape()[..]) else {
            return Err(Error::Invalid(format!("{} and {} must have at least 2 dimensions", x.name(), weight.name())));
        };
        Ok(Self { matrices: out.shape().iter().rev().skip(2).product(), m, n, k })
    }

    pub fn columns(&self, values: &Tensor) -> Result<Scales> {
        Scales::of_columns(values, self.matrices, self.n)
    }

    /// Those of blocks. `terms` is the axis of the factor that is summed over.
    fn blocks(&self, values: &Tensor, is_transposed: bool, terms: usize, mut block: [usize; 2]) -> Result<Scales> {
        let mut shape = if terms == 0 { [self.k, self.n] } else { [self.m, self.k] };
        let has_pairs = values.dtype() == DType::F8E8M0 && values.rank() >= 3;
        let rows = values.rank() - 2 - usize::from(has_pairs);
        let mut values = values.transpose(rows, rows + usize::from(is_transposed));
        let mut grid = [values.shape()[rows], values.shape()[rows + 1]];
        if has_pairs {
            values = values.transpose(rows + 1 + terms, rows + 2);
            grid[terms] *= 2;
            block[terms] = MX_GROUP;
            shape[terms] = self.k.next_multiple_of(2 * MX_GROUP);
        }
        Scales::of_blocks(&values, grid, block, self.matrices, shape)
    }

    pub fn x_scales(&self, values: &Tensor, is_transposed: bool, block: [usize; 2]) -> Result<Scales> {
        match values.rank() {
            0 | 1 => Scales::of_rows(values, self.matrices, self.m),
            _ => self.blocks(values, is_transposed, 1, block),
        }
    }

    /// The first `stacked` dimensions of `values` are for experts.
    pub fn weight_scales(
        &self,
        values: &Tensor,
        stacked: usize,
        is_transposed: bool,
        block: [usize; 2],
    ) -> Result<Scales> {
        match values.rank().saturating_sub(stacked) {
            0 => self.columns(&values.unsqueeze(values.rank())),
            1 => self.columns(values),
            _ => self.blocks(values, is_transposed, 0, block),
        }
    }

    /// A card multiplies int8 by int4 in two halves, and takes 8 from the lower. `correction` makes up for that.
    pub fn add_bias(
        &self,
        terms: &mut Terms,
        x: &Packed,
        weight: &Packed,
        bias: Option<&Tensor>,
        correction: Option<&Tensor>,
    ) -> Result {
        if is_halved(x, weight) {
            let Some(correction) = correction.filter(|_| bias.is_none()) else {
                let reason = "int8 times int4 takes no bias but 8 times the sums of the scaled weight's columns";
                return Err(Error::Invalid(reason.to_owned()));
            };
            correction.expect_float()?;
            terms.x_shift = -8.0;
            terms.sum_bias = Some(self.columns(correction)?);
            return Ok(());
        }
        unsimulated(correction.is_some(), "yOffset, unless x1 is int8 and x2 int4")?;
        if let Some(bias) = bias {
            // The matrix unit adds the bias before it applies a packed scale.
            let is_first = !bias.dtype().is_float() || terms.weight_scale.as_ref().is_some_and(Scales::is_packed);
            let columns = self.columns(bias)?;
            *if is_first { &mut terms.sum_bias } else { &mut terms.bias } = Some(columns);
        }
        Ok(())
    }
}

pub(super) fn is_halved(x: &Packed, weight: &Packed) -> bool {
    x.dtype() == DType::I8 && weight.dtype() == DType::I4
}
