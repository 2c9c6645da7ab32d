//! The shapes of batches of matrices, and steps on the rows of one matrix.

use crate::{Error, Result, Tensor, broadcast_shapes, cpu, ensure};

/// The leading dimensions of a tensor of matrices.
pub struct Batch(Vec<usize>);

impl Batch {
    /// With the number of rows and of columns.
    pub fn of(tensor: &Tensor) -> Result<(Self, usize, usize)> {
        match tensor.shape() {
            [leading @ .., rows, columns] => Ok((Self(leading.to_vec()), *rows, *columns)),
            shape => Err(Error::Invalid(format!("{} has shape {shape:?}, and must hold matrices", tensor.name()))),
        }
    }

    pub fn of_squares(tensor: &Tensor) -> Result<(Self, usize)> {
        let (batch, rows, columns) = Self::of(tensor)?;
        ensure!(rows == columns, "{} has shape {:?}, and must hold square matrices", tensor.name(), tensor.shape());
        Ok((batch, rows))
    }

    pub fn broadcast(&self, other: &Self) -> Result<Self> {
        broadcast_shapes(&[&self.0, &other.0]).map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.iter().product()
    }

    /// Of a tensor that has something of shape `each` for each matrix.
    pub fn shape(&self, each: &[usize]) -> Vec<usize> {
        [&self.0, each].concat()
    }
}

pub fn transposed(matrices: &Tensor) -> Tensor {
    matrices.transpose(matrices.rank() - 2, matrices.rank() - 1)
}

/// Two different rows.
pub fn two_rows(matrix: &mut [f64], width: usize, indices: [usize; 2]) -> [&mut [f64]; 2] {
    let ranges = indices.map(|index| index * width..(index + 1) * width);
    matrix.get_disjoint_mut(ranges).expect("the rows differ")
}

/// `b` may be longer than `a`. The terms are summed in a fixed order that suits vectors.
#[inline(never)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let lanes = cpu::vectorized(
        #[inline(always)]
        || {
            let mut lanes = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    lanes[lane] += a[lane] * b[lane];
                }
            }
            lanes
        },
    );
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `target -= factor * source`.
#[inline(never)]
pub fn subtract_multiple(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target -= factor * source;
    }
}

#[inline(never)]
pub fn divide(values: &mut [f64], divisor: f64) {
    for value in values {
        *value /= divisor;
    }
}

/// Sets a matrix to 1 on its diagonal, and 0 elsewhere.
pub fn set_identity(matrix: &mut [f64], width: usize) {
    matrix.fill(0.0);
    for one in matrix.iter_mut().step_by(width + 1).take(width) {
        *one = 1.0;
    }
}
