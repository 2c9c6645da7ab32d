//! Matrix products. fp16 and bf16 are multiplied and summed as fp32, and rounded once.

use gemm_common::Parallelism;

use crate::copy::copy;
use crate::elementwise::map_as;
use crate::formulas::arithmetic::MULTIPLY;
use crate::{
    DType, Error, Job, Number, Plan, Result, Scalar, Tensor, TensorMut, broadcast_shapes, common_type, ensure, parallel,
};

/// How many multiply-adds of a product take as long as one addition of an elementwise operator.
const SPEEDUP: usize = 16;
/// Pieces of a result start at multiples of this, which suits every kernel's tile.
const TILE: usize = 64;
/// Threads share the program's cores and so finish unevenly, unless pieces are small. Each packs an operand again.
const BALANCED_WIDTH: usize = 3 * TILE;

/// `out = a @ b` as in NumPy: vectors are matrices of one row or column, and leading dimensions broadcast.
pub fn matmul(a: &Tensor, b: &Tensor, out: &TensorMut) -> Plan {
    MatrixProduct::new(a, b, out)?.job(None, 1.0)
}

/// `out = beta * addend + alpha * (a @ b)`. If `beta` is 0, `addend` is not read.
pub fn add_matmul(addend: &Tensor, beta: f64, a: &Tensor, b: &Tensor, alpha: f64, out: &TensorMut) -> Plan {
    let addend = addend.broadcast_to(out.shape())?;
    MatrixProduct::new(a, b, out)?.job((beta != 0.0).then_some((addend, beta)), alpha)
}

/// A matrix with no gaps, for [`accumulate_product`].
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub values: &'a [f32],
    /// Whether each column is contiguous, and not each row.
    pub by_columns: bool,
}

/// `out += a @ b`, where `out` has `m` rows of `n`, and the sums have `k` terms.
pub fn accumulate_product([m, n, k]: [usize; 3], a: Dense, b: Dense, out: &mut [f32]) {
    assert!(a.values.len() >= m * k && b.values.len() >= k * n && out.len() >= m * n);
    if m * n * k == 0 {
        return;
    }
    let (a_row, a_column) = if a.by_columns { (1, m) } else { (k, 1) };
    let (b_row, b_column) = if b.by_columns { (1, k) } else { (n, 1) };
    let cost = m * n * k / SPEEDUP;
    let height = m.div_ceil(parallel::threads_for(cost)).next_multiple_of(16);
    let bands: Vec<_> = out[..m * n].chunks_mut(height * n).map(std::sync::Mutex::new).collect();
    parallel::for_ranges(bands.len(), cost.div_ceil(bands.len()), &|indices| {
        for index in indices {
            let Ok(mut band) = bands[index].lock() else { continue };
            #[allow(unsafe_code)]
            #[rustfmt::skip]
            // SAFETY: the sizes were checked above. It computes the transposed band, whose columns are contiguous.
            unsafe {
                gemm_f32::gemm::f32::get_gemm_fn()(
                    n, band.len() / n, k,
                    band.as_mut_ptr(), n as isize, 1, true,
                    b.values.as_ptr(), b_row as isize, b_column as isize,
                    a.values[index * height * a_row..].as_ptr(), a_row as isize, a_column as isize,
                    1.0, 1.0, false, false, false, Parallelism::None,
                );
            };
        }
    });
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
        let dtype = common_type(common_type(a.dtype(), b.dtype()), DType::F32);
        let common = common_type(a.dtype(), b.dtype());
        let job = Job::new(&[&a, &b], &[&out]).with_conversion(&a, common).with_conversion(&b, common);
        let job = job.reading(addend.as_ref().map(|(addend, _)| addend));
        Ok(job
            .step(move || {
                if out.is_empty() {
                    return Ok(());
                }
                let in_place = suits_gemm(&out, dtype) && !out.overlaps(&a) && !out.overlaps(&b);
                let sums = if in_place { out.clone() } else { TensorMut::zeros(dtype, out.shape()) };
                match &addend {
                    Some((addend, 1.0)) => copy(addend, &sums)?.run()?,
                    Some((addend, beta)) => {
                        map_as(dtype, MULTIPLY, [addend, &Scalar::from(*beta)], &sums)?.run()?;
                    }
                    None if a.is_empty() => copy(&Scalar::from(0.0), &sums)?.run()?,
                    None => {}
                }
                if !a.is_empty() {
                    let matrices = dropped.iter().fold(sums.clone(), |sums, &dim| sums.unsqueeze(dim));
                    multiply(operand(&a, dtype)?, operand(&b, dtype)?, matrices, alpha, addend.is_some());
                }
                if in_place { Ok(()) } else { copy(&sums, &out)?.run() }
            })
            .needing_all(true))
    }
}

fn suits_gemm(tensor: &Tensor, dtype: DType) -> bool {
    let forward = tensor.layout().strides().iter().all(|&stride| stride >= 0);
    tensor.dtype() == dtype && forward && tensor.storage().start().addr().is_multiple_of(dtype.size())
}

/// `tensor` as `dtype`. What is broadcast is converted only once, and a transposed matrix stays transposed.
fn operand(tensor: &Tensor, dtype: DType) -> Result<Tensor> {
    if suits_gemm(tensor, dtype) {
        return Ok(tensor.clone());
    }
    let strides = tensor.layout().strides();
    let last = tensor.rank() - 1;
    let repeated = (0..tensor.rank()).filter(|&dim| strides[dim] == 0);
    let distinct = repeated.fold(tensor.clone(), |tensor, dim| tensor.narrow(dim, 0, 1));
    let inner = if strides[last - 1] == 1 { last - 1 } else { last };
    distinct.transpose(inner, last).snapshot(dtype)?.transpose(inner, last).broadcast_to(tensor.shape())
}

fn multiply(mut a: Tensor, mut b: Tensor, mut out: TensorMut, alpha: f64, accumulate: bool) {
    // Many matrices times one is one taller product.
    while let Some(dim) = out.rank().checked_sub(3).filter(|&dim| b.layout().strides()[dim] == 0 || b.shape()[dim] == 1)
    {
        let (Some(taller), Some(result)) = (a.join(dim), out.join(dim)) else { break };
        a = taller;
        b = b.select(dim, 0);
        out = out.writable(result);
    }
    let rows = out.rank() - 2;
    let columns = out.rank() - 1;
    let m = out.shape()[rows];
    let n = out.shape()[columns];
    let k = a.shape()[columns];
    let batch = out.count() / (m * n);
    let cost = (m * n).saturating_mul(k) / SPEEDUP;
    let threads = parallel::threads_for(batch.saturating_mul(cost));
    let (cut, len) = if m > n { (rows, m) } else { (columns, n) };
    let for_each_thread = len.div_ceil(threads.div_ceil(batch));
    let width = if threads > 1 { for_each_thread.min(BALANCED_WIDTH) } else { len }.next_multiple_of(TILE);
    let cuts = len.div_ceil(width);
    parallel::for_ranges(batch * cuts, cost.div_ceil(cuts), &|pieces| {
        for piece in pieces {
            let start = piece % cuts * width;
            let part = |tensor: &Tensor, is_cut: bool| {
                let part = if is_cut { tensor.narrow(cut, start, width.min(len - start)) } else { tensor.clone() };
                matrix(part, piece / cuts)
            };
            let operands = [part(&a, cut == rows), part(&b, cut == columns)];
            let out = out.writable(part(&out, true));
            match out.dtype() {
                DType::F64 => gemm(gemm_f64::gemm::f64::get_gemm_fn(), operands, out, alpha, accumulate),
                _ => gemm(gemm_f32::gemm::f32::get_gemm_fn(), operands, out, alpha as f32, accumulate),
            }
        }
    });
}

/// The `index`th matrix of a batch.
fn matrix(mut batch: Tensor, mut index: usize) -> Tensor {
    while let Some(dim) = batch.rank().checked_sub(3) {
        let size = batch.shape()[dim];
        batch = batch.select(dim, index % size);
        index /= size;
    }
    batch
}

#[rustfmt::skip]
type Gemm<T> = unsafe fn(
    usize, usize, usize,
    *mut T, isize, isize, bool,
    *const T, isize, isize,
    *const T, isize, isize,
    T, T, bool, bool, bool, Parallelism,
);

/// The matrices are of `T`, not empty, and [suit](suits_gemm) the kernel.
fn gemm<T: Number>(kernel: Gemm<T>, [mut a, mut b]: [Tensor; 2], mut out: TensorMut, alpha: T, accumulate: bool) {
    // The kernels want the result's columns to be contiguous.
    if out.shape()[1] > 1 && (out.shape()[0] == 1 || out.layout().strides()[1] < out.layout().strides()[0]) {
        std::mem::swap(&mut a, &mut b);
        a = a.transpose(0, 1);
        b = b.transpose(0, 1);
        out = out.transpose(0, 1);
    }
    let m = out.shape()[0];
    let n = out.shape()[1];
    let k = a.shape()[1];
    out.storage().expect_writable();
    let [(a, a_row, a_column), (b, b_row, b_column), (out, row, column)] = [&a, &b, &*out].map(|matrix| {
        let layout = matrix.layout();
        (matrix.storage().checked::<T>(layout.offset(), layout.span()), layout.strides()[0], layout.strides()[1])
    });
    #[allow(unsafe_code)]
    #[rustfmt::skip]
    // SAFETY: each matrix is aligned and lies inside its storage, and the result overlaps neither operand.
    unsafe {
        kernel(
            m, n, k,
            out, column, row, accumulate,
            a, a_column, a_row,
            b, b_column, b_row,
            T::ONE, alpha, false, false, false, Parallelism::None,
        );
    };
}
