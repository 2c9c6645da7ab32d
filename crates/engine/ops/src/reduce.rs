//! Reductions over some of a tensor's dimensions. No dimensions mean all. Whether the reduced ones are kept is for
//! the output's shape to say.

use std::cmp::Ordering;

use crate::copy::{copy, narrowed};
use crate::elementwise::test;
use crate::fold::{Combine, Fold};
use crate::formulas::arithmetic::MULTIPLY;
use crate::formulas::logic::UNEQUAL;
use crate::formulas::unary::{ABS, SQUARE};
use crate::index::INDEX_TYPES;
use crate::{DType, Formula, Job, Number, Plan, Result, Scalar, Tensor, TensorMut, common_type, ensure, formula};

const SQUARED_DISTANCE: Formula<2> = formula!(float: |x, mean| (x - mean) * (x - mean));
const INDEX_IF_EQUAL: Formula<3> =
    formula!(|x, wanted, index| if x == wanted || x.is_unordered() { index } else { T::of(f64::INFINITY) });

/// A tensor cut into the rows that each give one result.
struct Rows {
    tensor: Tensor,
    /// Of the result.
    shape: Vec<usize>,
}

impl Rows {
    fn new(x: &Tensor, dims: &[i64]) -> Result<Self> {
        let given = x.dims(dims)?;
        let reduced: Vec<_> = (0..x.rank().max(1)).filter(|dim| given.is_empty() || given.contains(dim)).collect();
        let tensor = x.move_last(&reduced);
        Ok(Self { shape: tensor.shape()[..tensor.rank() - reduced.len()].to_vec(), tensor })
    }

    /// For a reduction that has no value for an empty row.
    fn nonempty(x: &Tensor, dims: &[i64]) -> Result<Self> {
        let rows = Self::new(x, dims)?;
        let has_values = !rows.tensor.shape()[rows.shape.len()..].contains(&0);
        ensure!(has_values, "self has shape {:?}, so there is nothing to choose from", x.shape());
        Ok(rows)
    }

    fn len(&self) -> usize {
        self.tensor.shape()[self.shape.len()..].iter().product()
    }

    /// A temporary with a value for each row, and its view with a value for each element.
    fn statistic(&self, dtype: DType) -> (TensorMut, Tensor) {
        let values = TensorMut::zeros(dtype, &self.shape);
        let sizes = self.tensor.shape().iter().enumerate().skip(self.shape.len());
        let spread = sizes.fold(Tensor::clone(&values), |spread, (dim, &size)| spread.repeat_along(dim, size));
        (values, spread)
    }

    /// `second` is another operand of the term, which broadcasts to the rows.
    fn fold(&self, fold: Fold, second: Option<&Tensor>, out: &TensorMut) -> Plan {
        let out = out.writable(out.with_sizes(&self.shape)?);
        let mut operands = vec![self.tensor.clone()];
        operands.extend(second.map(|second| second.broadcast_to(self.tensor.shape())).transpose()?);
        let job = Job::new(&[], &[&out]).reading(&operands);
        Ok(job.step(move || fold.run(operands, &out)).needing_all(true))
    }

    /// As [`fold`](Self::fold), where a device keeps partial results.
    fn reduce(&self, fold: Fold, second: Option<&Tensor>, out: &TensorMut) -> Plan {
        let partial = if fold.dtype.is_float() { real(fold.dtype) } else { DType::I64 };
        Ok(self.fold(fold, second, out)?.with_temporary(out.count(), partial))
    }
}

fn real(dtype: DType) -> DType {
    if dtype == DType::F64 { dtype } else { DType::F32 }
}

fn toward(wanted: Ordering) -> Combine {
    if wanted == Ordering::Greater { Combine::Largest } else { Combine::Smallest }
}

/// The shape of a reduction of `x`, in which the reduced dimensions have size 1 if they are kept.
pub fn result_shape(x: &Tensor, dims: &[i64], keeps_dims: bool) -> Result<Vec<usize>> {
    let given = x.dims(dims)?;
    let size =
        |dim| if given.is_empty() || given.contains(&dim) { keeps_dims.then_some(1) } else { Some(x.shape()[dim]) };
    Ok((0..x.rank()).filter_map(size).collect())
}

/// The inner product of two vectors of integers, which wraps around.
pub fn integer_dot(x: &Tensor, y: &Tensor, out: &TensorMut) -> Plan {
    y.expect_shape(x.shape())?;
    let fold = Fold { term: Some(MULTIPLY.0), ..Fold::new(DType::I64, Combine::Sum) };
    Rows::new(x, &[])?.fold(fold, Some(y), out)
}

/// The sum of the elements as `dtype`.
pub fn sum(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    let (x, conversion) = narrowed(x, dtype)?;
    Ok(conversion.then(Rows::new(&x, dims)?.reduce(Fold::new(dtype, Combine::Sum), None, out)?))
}

/// The product of the elements as `dtype`.
pub fn product(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    let (x, conversion) = narrowed(x, dtype)?;
    let fold = Fold::new(if dtype.is_float() { DType::F64 } else { dtype }, Combine::Product);
    Ok(conversion.then(Rows::new(&x, dims)?.reduce(fold, None, out)?))
}

/// The mean of the elements as `dtype`, and NaN of none.
pub fn mean(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    ensure!(dtype.is_float(), "dtype is {dtype}, and a mean needs a floating-point type");
    let (x, conversion) = narrowed(x, dtype)?;
    let rows = Rows::new(&x, dims)?;
    let fold = Fold { divisor: Some(rows.len() as f64), ..Fold::new(dtype, Combine::Sum) };
    Ok(conversion.then(rows.reduce(fold, None, out)?))
}

fn dispersion(x: &Tensor, dims: &[i64], correction: i64, finish: fn(f64) -> f64, out: &TensorMut) -> Plan {
    x.expect_float()?;
    let rows = Rows::new(x, dims)?;
    let (means, spread) = rows.statistic(DType::F64);
    let average = |divisor| Fold { divisor: Some(divisor), ..Fold::new(DType::F64, Combine::Sum) };
    let freedom = (rows.len() as f64 - correction as f64).max(0.0);
    let squares = Fold { term: Some(SQUARED_DISTANCE.0), finish: Some(Box::new(finish)), ..average(freedom) };
    Ok(rows.fold(average(rows.len() as f64), None, &means)?.then(rows.reduce(squares, Some(&spread), out)?))
}

/// The squared deviations from the mean, summed and divided by their number less `correction`.
pub fn variance(x: &Tensor, dims: &[i64], correction: i64, out: &TensorMut) -> Plan {
    dispersion(x, dims, correction, |variance| variance, out)
}

/// The square root of the [`variance`].
pub fn standard_deviation(x: &Tensor, dims: &[i64], correction: i64, out: &TensorMut) -> Plan {
    dispersion(x, dims, correction, f64::sqrt, out)
}

/// The vector norm of any `order`.
pub fn norm(x: &Tensor, dims: &[i64], order: f64, out: &TensorMut) -> Plan {
    const POWER_OF_SIZE: Formula<2> = formula!(float: |x, order| x.abs().powf(order));
    x.expect_float()?;
    out.expect_float()?;
    let exponent = Scalar::from(order);
    let (term, second, combine) = match order {
        0.0 => (UNEQUAL.0, Some(&*exponent), Combine::Sum),
        1.0 => (ABS.0, None, Combine::Sum),
        2.0 => (SQUARE.0, None, Combine::Sum),
        f64::INFINITY => (ABS.0, None, Combine::Largest),
        f64::NEG_INFINITY => (ABS.0, None, Combine::Smallest),
        _ => (POWER_OF_SIZE.0, Some(&*exponent), Combine::Sum),
    };
    let finish = move |total: f64| match order {
        2.0 => total.sqrt(),
        0.0 | 1.0 | f64::INFINITY | f64::NEG_INFINITY => total.larger(0.0),
        _ => total.powf(order.recip()),
    };
    let dtype = common_type(x.dtype(), out.dtype());
    let fold = Fold { term: Some(term), finish: Some(Box::new(finish)), ..Fold::new(dtype, combine) };
    Rows::new(x, dims)?.reduce(fold, second, out)
}

/// The fold of whether each element is not 0, and its second operand.
fn truths(x: &Tensor, combine: Combine, invert: bool) -> (Fold, Option<Scalar>) {
    let zero = (x.dtype() != DType::Bool).then(|| Scalar::from(0));
    let finish = Box::new(move |extreme| f64::truth((extreme > 0.0) != invert));
    let fold = Fold::new(real(x.dtype()), combine);
    (Fold { term: zero.as_ref().map(|_| UNEQUAL.0), finish: Some(finish), ..fold }, zero)
}

/// Whether no element is 0.
pub fn all(x: &Tensor, dims: &[i64], out: &TensorMut) -> Plan {
    let (fold, zero) = truths(x, Combine::Smallest, false);
    Rows::new(x, dims)?.reduce(fold, zero.as_deref(), out)
}

/// Whether some element is not 0.
pub fn any(x: &Tensor, dims: &[i64], out: &TensorMut) -> Plan {
    let (fold, zero) = truths(x, Combine::Largest, false);
    Rows::new(x, dims)?.reduce(fold, zero.as_deref(), out)
}

/// Sets the one element of `out` to whether some element of `x` passes `formula` with `y`, or to the opposite.
pub fn any_passes(formula: Formula<2>, [x, y]: [&Tensor; 2], invert: bool, out: &TensorMut) -> Plan {
    let passed = TensorMut::zeros(DType::Bool, x.shape());
    let any = Rows::new(&passed, &[])?.fold(truths(&passed, Combine::Largest, invert).0, None, out)?;
    Ok(test(formula, [x, y], &passed)?.then(any).with_temporary(x.count(), DType::Bool))
}

/// The largest element if `wanted` is `Greater`, and the smallest if it is `Less`. NaN beats every number.
pub fn extreme(x: &Tensor, dims: &[i64], wanted: Ordering, out: &TensorMut) -> Plan {
    Rows::nonempty(x, dims)?.reduce(Fold::new(x.dtype(), toward(wanted)), None, out)
}

/// The [`extreme`] along one dimension, and its first index.
pub fn extreme_with_index(x: &Tensor, dim: i64, wanted: Ordering, values: &TensorMut, indices: &TensorMut) -> Plan {
    indices.expect_dtype(&INDEX_TYPES)?;
    let rows = Rows::nonempty(x, &[dim])?;
    let values = values.writable(values.with_sizes(&rows.shape)?);
    let (extremes, spread) = rows.statistic(x.dtype());
    let holds_indices = !x.dtype().is_float() || rows.len() <= 1 << f32::MANTISSA_DIGITS;
    let least = Fold::new(if holds_indices { x.dtype() } else { DType::F64 }, Combine::Smallest);
    let first = Fold { term: Some(INDEX_IF_EQUAL.0), is_numbered: true, ..least };
    let job = rows.fold(Fold::new(x.dtype(), toward(wanted)), None, &extremes)?;
    let job = job.then(rows.fold(first, Some(&spread), indices)?).then(copy(&extremes, &values)?);
    Ok(job.needing_all(true).with_temporary(indices.count(), DType::I64))
}
