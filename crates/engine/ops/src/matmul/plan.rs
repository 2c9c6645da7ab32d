//! Products of tensors, as operators.

use super::factor::{Factor, lies_by_columns};
use super::kernels::Term;
use super::product::Product;
use crate::copy::copy;
use crate::{DType, Error, Job, Plan, Result, Tensor, TensorMut, broadcast_shapes, common_type, ensure};

/// A result with fewer columns would leave most of a vector unused.
const FEW_COLUMNS: usize = 8;

/// `out = a @ b` as in NumPy: vectors are matrices of one row or column, and leading dimensions broadcast.
pub fn matmul(a: &Tensor, b: &Tensor, out: &TensorMut) -> Plan {
    MatrixProduct::new(a, b, out)?.job(None, 1.0)
}

/// `out = beta * addend + alpha * (a @ b)`. If `beta` is 0, `addend` is not read.
pub fn add_matmul(addend: &Tensor, beta: f64, a: &Tensor, b: &Tensor, alpha: f64, out: &TensorMut) -> Plan {
    let addend = addend.broadcast_to(out.shape())?;
    MatrixProduct::new(a, b, out)?.job((beta != 0.0).then_some((addend, beta)), alpha)
}

/// Operands with the same leading dimensions, and a result with the same elements in the same order.
struct MatrixProduct {
    a: Tensor,
    b: Tensor,
    out: TensorMut,
    /// The dimensions that vectors leave out of the result.
    dropped: Vec<usize>,
}

impl MatrixProduct {
    fn new(a: &Tensor, b: &Tensor, out: &TensorMut) -> Result<Self> {
        for tensor in [a, b, &**out] {
            if !tensor.dtype().is_float() {
                return Err(Error::Unsupported(format!("matrix products of {}", tensor.dtype())));
            }
        }
        let mismatch = || format!("{} {:?} and {} {:?} cannot be multiplied", a.name(), a.shape(), b.name(), b.shape());
        let left = if a.rank() == 1 { a.unsqueeze(0) } else { a.clone() };
        let right = if b.rank() == 1 { b.unsqueeze(1) } else { b.clone() };
        let (&[ref a_batch @ .., m, k], &[ref b_batch @ .., b_rows, n]) = (left.shape(), right.shape()) else {
            return Err(Error::Invalid(mismatch()));
        };
        ensure!(k == b_rows, "{}", mismatch());
        let batch = broadcast_shapes(&[a_batch, b_batch])?;
        let batched = |matrix: [usize; 2]| [&batch[..], &matrix].concat();
        let dropped: Vec<_> = (0..2).filter(|&side| [a, b][side].rank() == 1).map(|side| batch.len() + side).collect();
        let shape = batched([m, n]);
        let kept = (0..shape.len()).filter(|dim| !dropped.contains(dim));
        out.expect_shape(&kept.map(|dim| shape[dim]).collect::<Vec<_>>())?;
        let a = left.broadcast_to(&batched([m, k]))?;
        let b = right.broadcast_to(&batched([k, n]))?;
        Ok(Self { a, b, out: out.clone(), dropped })
    }

    fn job(self, addend: Option<(Tensor, f64)>, alpha: f64) -> Plan {
        let Self { a, b, out, dropped } = self;
        let common = common_type(a.dtype(), b.dtype());
        let job = Job::new(&[&a, &b], &[&out]).with_conversion(&a, common).with_conversion(&b, common);
        let job = job.reading(addend.as_ref().map(|(addend, _)| addend));
        let step = move || {
            if out.is_empty() {
                return Ok(());
            }
            let in_place = !out.overlaps(&a) && !out.overlaps(&b);
            let result = if in_place { out.clone() } else { TensorMut::zeros(out.dtype(), out.shape()) };
            let as_matrices = |tensor: &Tensor| dropped.iter().fold(tensor.clone(), |view, &dim| view.unsqueeze(dim));
            let addend = match addend {
                Some((addend, beta)) => Some((as_matrices(&addend.readable_while_writing(&result)?), beta)),
                None => None,
            };
            let work = Work { a, b, addend, alpha, out: result.writable(as_matrices(&result)) }.arranged();
            if common == DType::F64 {
                work.run::<f64>()
            } else {
                work.run::<f32>()
            };
            if in_place { Ok(()) } else { copy(&result, &out)?.run() }
        };
        Ok(job.step(step).needing_all(true))
    }
}

/// `out = beta * addend + alpha * (a @ b)`. The row-major order of `addend` and `out` is that of the products.
struct Work {
    a: Tensor,
    b: Tensor,
    addend: Option<(Tensor, f64)>,
    alpha: f64,
    out: TensorMut,
}

impl Work {
    /// The same work in the form that is fastest.
    fn arranged(mut self) -> Self {
        let (rows, columns) = (self.out.rank() - 2, self.out.rank() - 1);
        let (m, n) = (self.out.shape()[rows], self.out.shape()[columns]);
        if if m.min(n) < FEW_COLUMNS { n < m } else { lies_by_columns(&self.out) } {
            (self.a, self.b) = (self.b.transpose(rows, columns), self.a.transpose(rows, columns));
            self.addend = self.addend.map(|(addend, beta)| (addend.transpose(rows, columns), beta));
            self.out = self.out.transpose(rows, columns);
        }
        // Many matrices times one is one taller product.
        for dim in (0..rows).rev() {
            let is_shared = self.b.layout().strides()[dim] == 0 || self.b.shape()[dim] == 1;
            let Some(taller) = self.a.join(dim).filter(|_| is_shared) else { break };
            (self.a, self.b) = (taller, self.b.select(dim, 0));
        }
        self
    }

    fn run<T: Term>(&self) {
        let Self { a, b, addend, alpha, out } = self;
        let (m, k, n) = (a.shape()[a.rank() - 2], a.shape()[a.rank() - 1], b.shape()[b.rank() - 1]);
        let product = Product { count: out.count() / (m * n), sizes: [m, n, k], a: Factor::of(a), b: Factor::of(b) };
        if *alpha == 1.0 && addend.is_none() {
            return product.run_into(out);
        }
        product.run(&|matrix, row, column, sums: &mut [T]| {
            let start = (matrix * m + row) * n + column;
            if *alpha != 1.0 && k > 0 {
                sums.iter_mut().for_each(|sum| *sum *= T::of(*alpha));
            }
            if let Some((addend, beta)) = addend {
                add_scaled(sums, T::of(*beta), addend, start);
            }
            out.write(start, sums);
        });
    }
}

/// Adds `scale` times the elements of `addend` from the `start`th.
pub(crate) fn add_scaled<T: Term>(sums: &mut [T], scale: T, addend: &Tensor, start: usize) {
    const RUN: usize = 256;
    let mut terms = [T::ZERO; RUN];
    for (index, sums) in sums.chunks_mut(RUN).enumerate() {
        addend.read(start + index * RUN, &mut terms[..sums.len()]);
        sums.iter_mut().zip(&terms).for_each(|(sum, &term)| *sum += scale * term);
    }
}
