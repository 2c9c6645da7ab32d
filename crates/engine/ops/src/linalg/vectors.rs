//! Cross products, traces and limits on norms.

use crate::elementwise::map_as;
use crate::rows::map_rows;
use crate::{DType, Formula, Layout, Number, Plan, Scalar, Tensor, TensorMut};
use crate::{broadcast_shapes, ensure, formula, reduce, with_exact};

/// The cross products of the vectors along `dim`.
pub fn cross(x: &Tensor, y: &Tensor, dim: i64, out: &TensorMut) -> Plan {
    let shape = broadcast_shapes(&[x.shape(), y.shape()])?;
    out.expect_shape(&shape)?;
    let dim = out.dim(dim)?;
    ensure!(shape.get(dim) == Some(&3), "the operands have shape {shape:?}, and dimension {dim} must have size 3");
    let inputs = [&x.broadcast_to(&shape)?.move_last(&[dim]), &y.broadcast_to(&shape)?.move_last(&[dim])];
    Ok(with_exact!(out.dtype(), T => map_rows::<T>(out.count() / 3, &inputs, &[&out.move_last(&[dim])], |v, out| {
        for (index, (i, j)) in [(1, 2), (2, 0), (0, 1)].into_iter().enumerate() {
            out[0][index] = v[0][i].times(v[1][j]).minus(v[0][j].times(v[1][i]));
        }
    })))
}

/// The sum of a matrix's diagonal.
pub fn trace(matrix: &Tensor, out: &TensorMut) -> Plan {
    matrix.expect_rank(2)?;
    let layout = matrix.layout();
    let diagonal = (matrix.shape()[0].min(matrix.shape()[1]), layout.strides()[0] + layout.strides()[1]);
    let diagonal = matrix.with_layout(Layout::of(&[diagonal], layout.offset()));
    Ok(reduce::sum(&diagonal, &[], out.dtype(), out)?.needing_all(false))
}

/// Scales down each slice along `dim` whose norm of order `p` is over `most`.
pub fn renormalize(x: &Tensor, p: f64, dim: i64, most: &Scalar, out: &TensorMut) -> Plan {
    const LIMIT: Formula<3> = formula!(float: |x, norm, most| if norm > most { x * most / (norm + 1e-7) } else { x });
    ensure!(p >= 0.0 && most.get::<f64>() >= 0.0, "p and maxNorm must not be negative");
    ensure!(x.rank() >= 2, "{} has shape {:?}, and must have 2 dimensions or more", x.name(), x.shape());
    let dim = x.dim(dim)?;
    let others: Vec<_> = (0..x.rank() as i64).filter(|&other| other != dim as i64).collect();
    let norms = TensorMut::zeros(DType::F32, &reduce::result_shape(x, &others, true)?);
    Ok(reduce::norm(x, &others, p, &norms)?.then(map_as(DType::F32, LIMIT, [x, &norms, most], out)?))
}
