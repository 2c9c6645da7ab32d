//! The scales and zero points of a quantised tensor.

use std::iter::zip;

use input::ensure;

use crate::model::ModelError;

/// real = (stored - zero point) x scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Quant {
    /// One for each block, in row-major order, like the scales.
    pub zero_points: Vec<f32>,
    pub scales: Vec<f32>,
    /// The elements that share a scale. Empty if all do.
    pub block_shape: Vec<usize>,
}

impl Quant {
    pub(crate) fn check(&self, shape: &[usize]) -> Result<(), ModelError> {
        let block = &self.block_shape;
        ensure!(
            block.is_empty() || (block.len() == shape.len() && !block.contains(&0)),
            "block_shape {block:?} needs a positive extent for each dimension of {shape:?}"
        );
        let blocks: usize = zip(shape, block).map(|(extent, &block)| extent.div_ceil(block)).product();
        let scales = self.scales.len();
        let zero_points = self.zero_points.len();
        ensure!(
            scales == blocks && zero_points == blocks,
            "there are {scales} scales and {zero_points} zero points, and block_shape {block:?} needs {blocks} of each"
        );
        ensure!(self.scales.iter().all(|scale| scale.is_normal()), "a scale must be a finite number other than 0");
        ensure!(self.zero_points.iter().all(|point| point.is_finite()), "a zero point must be a finite number");
        Ok(())
    }

    /// The block of the element at row-major `index`, and how many elements in a row from there are sure to be in it.
    pub(crate) fn block_at(&self, shape: &[usize], mut index: usize) -> (usize, usize) {
        let mut block = 0;
        // The blocks and the elements of the axes so far, from the innermost.
        let mut blocks = 1;
        let mut inner = 1;
        let mut run = None;
        let start = index;
        for (&extent, &size) in zip(shape, &self.block_shape).rev() {
            let at = index % extent;
            if size < extent && run.is_none() {
                run = Some((size - at % size).min(extent - at) * inner - start % inner);
            }
            block += at / size * blocks;
            blocks *= extent.div_ceil(size);
            inner *= extent;
            index /= extent;
        }
        (block, run.unwrap_or(usize::MAX))
    }
}
