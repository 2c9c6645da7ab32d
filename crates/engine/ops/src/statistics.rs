//! Reductions that few programs run at size, made of the others.

use crate::elementwise::map;
use crate::rows::map_rows;
use crate::{DType, Formula, Number, Plan, Tensor, TensorMut, formula, reduce};

/// The sum, as `dtype`, of the elements that are not NaN.
pub fn sum_without_nan(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    const ZERO_FOR_NAN: Formula<1> = formula!(float: |x| if x.is_nan() { 0.0 } else { x });
    if !x.dtype().is_float() {
        return reduce::sum(x, dims, dtype, out);
    }
    let numbers = TensorMut::zeros(x.dtype(), x.shape());
    Ok(map(ZERO_FOR_NAN, [x], &numbers)?.then(reduce::sum(&numbers, dims, dtype, out)?))
}

/// The logarithm of the sum of the exponentials, without overflow.
pub fn log_sum_exp(x: &Tensor, dims: &[i64], out: &TensorMut) -> Plan {
    out.expect_float()?;
    out.expect_sizes(&reduce::result_shape(x, dims, false)?)?;
    let job = map_rows::<f64>(out.count(), &[&x.move_last(&x.dims(dims)?)], &[out], |row, result| {
        let largest = row[0].iter().copied().fold(f64::NEG_INFINITY, f64::larger);
        let shift = if largest.is_infinite() { 0.0 } else { largest };
        result[0][0] = row[0].iter().map(|x| (x - shift).exp()).sum::<f64>().ln() + shift;
    });
    Ok(job.with_temporary(x.count(), out.dtype()))
}
