//! Complex numbers, as views of their real and imaginary parts. Everything is computed in `f64`.

pub use num_complex::Complex64 as Complex;

use crate::blocks::{BLOCK, blocks};
use crate::reduce::result_shape;
use crate::rows::map_rows;
use crate::{DType, Job, Number, Plan, Tensor, TensorMut, broadcast_shapes, parallel, promote};

/// The most that a [`Function`] takes.
const MOST_OPERANDS: usize = 3;

/// Of the elements at one index. It ignores those that it has no operand for.
pub type Function = fn([Complex; MOST_OPERANDS]) -> Complex;

/// A complex tensor, or a real one.
#[derive(Clone)]
pub struct Parts<T> {
    pub real: T,
    pub imaginary: Option<T>,
}

impl<T> Parts<T> {
    fn both(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.real).chain(&self.imaginary)
    }
}

impl Parts<Tensor> {
    pub fn imaginary_or_zeros(&self) -> Tensor {
        self.imaginary.clone().unwrap_or_else(|| TensorMut::zeros(self.real.dtype(), self.real.shape()).into())
    }
}

/// `out = function(operands)`, with broadcasting. A real `out` gets the real part.
pub fn map(function: Function, operands: &[Parts<Tensor>], out: &Parts<TensorMut>) -> Plan {
    let reals: Vec<_> = operands.iter().map(|operand| &operand.real).collect();
    let shape = broadcast_shapes(&reals.iter().map(|real| real.shape()).collect::<Vec<_>>())?;
    out.real.expect_sizes(&shape)?;
    let common = Some(promote(&reals)).filter(|dtype| dtype.is_float()).unwrap_or(DType::F32);
    // Each part that there is, and its place among all.
    let mut parts = Vec::new();
    for (index, operand) in operands.iter().enumerate() {
        for (place, part) in (2 * index..).zip(operand.both()) {
            parts.push((place, part.broadcast_to(out.real.shape())?));
        }
    }
    let job = Job::default().reading(parts.iter().map(|(_, part)| part)).writing(out.both());
    let job = job.insisting_on(&out.real, &shape);
    let out = out.clone();
    let job = job.step(move || {
        for (_, part) in &mut parts {
            for written in out.both() {
                *part = part.apart_from(written)?;
            }
        }
        parallel::for_ranges(out.real.count(), 16, &|range| {
            let mut given = vec![[0.0; BLOCK]; 2 * MOST_OPERANDS];
            let mut results = vec![[0.0; BLOCK]; 2];
            for (start, len) in blocks(range) {
                for (place, part) in &parts {
                    let values = &mut given[*place][..len];
                    part.read(start, values);
                    if part.dtype() != common {
                        values.iter_mut().for_each(|value| *value = value.rounded_to(common));
                    }
                }
                for index in 0..len {
                    let operand = |number: usize| Complex::new(given[2 * number][index], given[2 * number + 1][index]);
                    let result = function(std::array::from_fn(operand));
                    (results[0][index], results[1][index]) = (result.re, result.im);
                }
                out.both().zip(&results).for_each(|(part, values)| part.write(start, &values[..len]));
            }
        });
        Ok(())
    });
    Ok(job.needing_all(true))
}

/// The product over `dim`, or of all elements.
pub fn product(x: &Parts<Tensor>, dim: Option<i64>, out: [&TensorMut; 2]) -> Plan {
    out[0].expect_sizes(&result_shape(&x.real, dim.as_slice(), false)?)?;
    let last = x.real.dims(dim.as_slice())?;
    let inputs = [&x.real.move_last(&last), &x.imaginary_or_zeros().move_last(&last)];
    Ok(map_rows::<f64>(out[0].count(), &inputs, &out, |row, result| {
        let product: Complex = row[0].iter().zip(&row[1]).map(|(&re, &im)| Complex::new(re, im)).product();
        (result[0][0], result[1][0]) = (product.re, product.im);
    }))
}

/// `a / b`, without overflow in between. A real divisor divides each part, so that 0 gives infinities.
pub fn quotient(a: Complex, b: Complex) -> Complex {
    if b.im == 0.0 { a / b.re } else { a.fdiv(b) }
}
