//! Reductions.

use std::cmp::Ordering;

use ops::copy::narrowed;
use ops::rows::{map_rows, sum, sum_of};

use super::order::with_exact;
use crate::prelude::*;

/// A tensor cut into the rows that each give one result.
struct Reduction {
    rows: Tensor,
    /// Of the result.
    shape: Vec<usize>,
}

impl Reduction {
    /// No dimensions mean all. Whether the reduced ones are kept is for the output's shape to say.
    fn new(tensor: &Tensor, dims: &[i64]) -> Result<Self> {
        let mut dims = if dims.is_empty() { (0..tensor.rank().max(1)).collect() } else { tensor.dims(dims)? };
        dims.sort_unstable();
        let rows = tensor.move_last(&dims);
        Ok(Self { shape: rows.shape()[..rows.rank() - dims.len()].to_vec(), rows })
    }

    /// For a reduction that has no value for an empty row.
    fn of_something(tensor: &Tensor, dims: &[i64]) -> Result<Self> {
        let reduction = Self::new(tensor, dims)?;
        let has_values = !reduction.rows.shape()[reduction.shape.len()..].contains(&0);
        ensure!(has_values, "self has shape {:?}, so there is nothing to choose from", tensor.shape());
        Ok(reduction)
    }

    fn into_each<T: Number, const N: usize>(
        self,
        outs: [&Tensor; N],
        reduce: impl Fn(&[T]) -> [T; N] + Sync + 'static,
    ) -> Plan {
        outs.iter().try_for_each(|out| out.expect_sizes(&self.shape))?;
        Ok(map_rows(outs[0].count(), &[&self.rows], &outs, move |row, results| {
            results.iter_mut().zip(reduce(&row[0])).for_each(|(result, value)| result[0] = value);
        })
        .needing_all(true))
    }

    fn into<T: Number>(self, out: &Tensor, reduce: impl Fn(&[T]) -> T + Sync + 'static) -> Plan {
        self.into_each([out], move |row| [reduce(row)])
    }
}

fn mean<T: Real>(row: &[T]) -> T {
    sum(row) / T::of(row.len() as f64)
}

fn variance(row: &[f64], correction: i64) -> f64 {
    let mean = mean(row);
    sum_of(row, |x| (x - mean) * (x - mean)) / (row.len() as f64 - correction as f64).max(0.0)
}

fn product(tensor: &Tensor, dims: Option<Ints>, dtype: aclDataType, out: &Tensor) -> Plan {
    let dtype = element_type(dtype)?;
    let (reduction, conversion) = converted(tensor, dims, dtype)?;
    Ok(conversion
        .then(with_exact!(dtype, T => reduction.into::<T>(out, |row| row.iter().copied().fold(T::ONE, T::times)))?))
}

/// The largest or smallest value and its first index. NaN beats every number.
fn extreme<T: Number>(row: &[T], wanted: Ordering) -> [T; 2] {
    let beats = |x: T, best: T| !best.is_unordered() && (x.is_unordered() || x.partial_cmp(&best) == Some(wanted));
    let best = (1..row.len()).fold(0, |best, index| if beats(row[index], row[best]) { index } else { best });
    [row[best], T::of(best as f64)]
}

fn extreme_over(tensor: &Tensor, dims: &[i64], wanted: Ordering, out: &Tensor) -> Plan {
    let reduction = Reduction::of_something(tensor, dims)?;
    with_number!(tensor.dtype(), T => reduction.into::<T>(out, move |row| extreme(row, wanted)[0]))
}

fn extreme_along(tensor: &Tensor, dim: i64, wanted: Ordering, [values, indices]: [&Tensor; 2]) -> Plan {
    indices.expect_dtype(&INDEX_TYPES)?;
    let reduction = Reduction::of_something(tensor, &[dim])?;
    with_exact!(tensor.dtype(), T => reduction.into_each::<T, 2>([values, indices], move |row| extreme(row, wanted)))
}

fn norm_of<T: Real>(row: &[T], order: f64) -> T {
    match order {
        0.0 => T::of(row.iter().filter(|x| x.is_true()).count() as f64),
        1.0 => sum_of(row, T::abs),
        2.0 => sum_of(row, |x| x * x).sqrt(),
        f64::INFINITY => row.iter().map(|x| x.abs()).fold(T::ZERO, T::larger),
        f64::NEG_INFINITY => row.iter().map(|x| x.abs()).fold(T::INFINITY, T::smaller),
        _ => sum_of(row, |x| x.abs().powf(T::of(order))).powf(T::of(order.recip())),
    }
}

pub(super) fn norm(tensor: &Tensor, order: f64, dims: Option<Ints>, out: &Tensor) -> Plan {
    tensor.expect_float()?;
    out.expect_float()?;
    let reduction = Reduction::new(tensor, &dims.unwrap_or_default())?;
    with_real!(tensor.dtype().promote(out.dtype()), T => reduction.into::<T>(out, move |row| norm_of(row, order)))
}

/// The reduction of `tensor` as `dtype`, and the job that converts it.
fn converted(tensor: &Tensor, dims: Option<Ints>, dtype: DType) -> Result<(Reduction, Job)> {
    let (tensor, conversion) = narrowed(tensor, dtype)?;
    Ok((Reduction::new(&tensor, &dims.unwrap_or_default())?, conversion))
}

/// Sums over `dims` as `dtype`. No dimensions mean all.
#[operator(reduce_sum)]
fn aclnnReduceSum(self_: Input, dims: Option<Ints>, keepDims: bool, dtype: aclDataType, out: Output) -> Plan {
    _ = keepDims;
    let dtype = element_type(dtype)?;
    let (reduction, conversion) = converted(&self_, dims, dtype)?;
    Ok(conversion.then(with_number!(dtype, T => reduction.into::<T>(&out, sum))?))
}

/// The product of all elements, as `dtype`.
#[operator(prod)]
fn aclnnProd(self_: Input, dtype: aclDataType, out: Output) -> Plan {
    product(&self_, None, dtype, &out)
}

/// The product along `dim`, as `dtype`.
#[operator(prod)]
fn aclnnProdDim(self_: Input, dim: i64, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    _ = keepDim;
    product(&self_, Some(vec![dim]), dtype, &out)
}

/// Averages over `dim` as `dtype`. No dimensions mean all, and no elements give NaN.
#[operator(mean)]
fn aclnnMean(self_: Input, dim: Option<Ints>, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    _ = keepDim;
    let dtype = element_type(dtype)?;
    ensure!(dtype.is_float(), "dtype is {dtype}, and a mean needs a floating-point type");
    let (reduction, conversion) = converted(&self_, dim, dtype)?;
    Ok(conversion.then(with_real!(dtype, T => reduction.into::<T>(&out, mean))?))
}

/// The squared deviations from the mean, summed and divided by their number less `correction`.
#[operator(var)]
fn aclnnVarCorrection(self_: Input, dim: Option<Ints>, correction: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    self_.expect_float()?;
    Reduction::new(&self_, &dim.unwrap_or_default())?.into(&out, move |row| variance(row, correction))
}

/// The square root of what `aclnnVarCorrection` gives.
#[operator(std)]
fn aclnnStd(self_: Input, dim: Option<Ints>, correction: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    self_.expect_float()?;
    Reduction::new(&self_, &dim.unwrap_or_default())?.into(&out, move |row| variance(row, correction).sqrt())
}

/// The norm of order `ord` over `dims`. No dimensions mean all.
#[operator(linalg_vector_norm)]
fn aclnnLinalgVectorNorm(
    self_: Input,
    ord: Scalar,
    dims: Option<Ints>,
    keepDims: bool,
    dtype: aclDataType,
    out: Output,
) -> Plan {
    _ = keepDims;
    let (tensor, conversion) = narrowed(&self_, element_type(dtype)?)?;
    Ok(conversion.then(norm(&tensor, ord.get(), dims, &out)?))
}

/// The norm of order `pScalar` over `dim`. No dimensions mean all.
#[operator(norm)]
fn aclnnNorm(self_: Input, pScalar: Scalar, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    norm(&self_, pScalar.get(), dim, &out)
}

/// Whether no element along `dim` is 0. No dimensions mean all.
#[operator(all)]
fn aclnnAll(self_: Input, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    let reduction = Reduction::new(&self_, &dim.unwrap_or_default())?;
    with_real!(self_.dtype(), T => reduction.into::<T>(&out, |row| T::truth(!row.contains(&0.0))))
}

/// Whether some element along `dim` is not 0. No dimensions mean all.
#[operator(any)]
fn aclnnAny(self_: Input, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    let reduction = Reduction::new(&self_, &dim.unwrap_or_default())?;
    with_real!(self_.dtype(), T => reduction.into::<T>(&out, |row| T::truth(row.iter().any(|x| x.is_true()))))
}

/// The largest element, or NaN if there is one.
#[operator(max)]
fn aclnnMax(self_: Input, out: Output) -> Plan {
    extreme_over(&self_, &[], Ordering::Greater, &out)
}

/// The largest element over `dim`. No dimensions mean all.
#[operator(amax)]
fn aclnnAmax(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    _ = keepDim;
    extreme_over(&self_, &dim, Ordering::Greater, &out)
}

/// The largest element along `dim`, and its first index.
#[operator(max_dim)]
fn aclnnMaxDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan {
    _ = keepdim;
    extreme_along(&self_, dim, Ordering::Greater, [&out, &indices])
}

/// The smallest element, or NaN if there is one.
#[operator(min)]
fn aclnnMin(self_: Input, out: Output) -> Plan {
    extreme_over(&self_, &[], Ordering::Less, &out)
}

/// The smallest element over `dim`. No dimensions mean all.
#[operator(amin)]
fn aclnnAmin(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    _ = keepDim;
    extreme_over(&self_, &dim, Ordering::Less, &out)
}

/// The smallest element along `dim`, and its first index.
#[operator(min_dim)]
fn aclnnMinDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan {
    _ = keepdim;
    extreme_along(&self_, dim, Ordering::Less, [&out, &indices])
}

/// The first index of the largest element along `dim`.
#[operator(argmax)]
fn aclnnArgMax(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    extreme_along(&self_, dim, Ordering::Greater, [&Tensor::zeros(self_.dtype(), out.shape()), &out])
}

/// The first index of the smallest element along `dim`.
#[operator(argmin)]
fn aclnnArgMin(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    extreme_along(&self_, dim, Ordering::Less, [&Tensor::zeros(self_.dtype(), out.shape()), &out])
}
