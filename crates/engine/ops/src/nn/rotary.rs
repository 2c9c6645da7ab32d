//! Rotary position embeddings: pairs of elements along the last dimension, each turned by an angle.

use super::checks::expect_floats;
use crate::copy::copy;
use crate::rows::{each, map_rows, map_slices};
use crate::{DType, Job, Plan, Result, Tensor, TensorMut, ensure, reduce, scratch};

/// Which elements make a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    /// One from each half.
    Halves,
    Neighbours,
    /// Each half is paired by its own halves.
    Quarters,
    /// Neighbours in the input, and halves in the tables and the result.
    NeighboursToHalves,
}

impl Pairing {
    /// A view with three dimensions for the last, in which the first elements of all pairs come before the second.
    fn view(self, tensor: &Tensor, is_input: bool) -> Result<Tensor> {
        let last = tensor.dim(-1)?;
        let size = tensor.at_least_1d().shape()[last];
        let multiple = if self == Self::Quarters { 4 } else { 2 };
        ensure!(
            size.is_multiple_of(multiple),
            "{} turns in rows of {size}, which is no multiple of {multiple}",
            tensor.name()
        );
        let (groups, pairs) = match self {
            Self::Neighbours => (size / 2, 1),
            Self::NeighboursToHalves if is_input => (size / 2, 1),
            Self::Quarters => (2, size / 4),
            Self::Halves | Self::NeighboursToHalves => (1, size / 2),
        };
        Ok(tensor.split(last, groups, 2 * pairs).split(last + 1, 2, pairs).transpose(last, last + 1))
    }

    fn view_mut(self, tensor: &TensorMut, is_input: bool) -> Result<TensorMut> {
        Ok(tensor.writable(self.view(tensor, is_input)?))
    }

    /// The views of the tables, for each row of `x`, and the number of rows.
    fn tables(self, x: &Tensor, [cos, sin]: [&Tensor; 2]) -> Result<([Tensor; 2], usize)> {
        expect_floats(&[x, cos, sin])?;
        let size = x.shape().last().copied().unwrap_or(1);
        for table in [cos, sin] {
            let (name, shape) = (table.name(), table.shape());
            ensure!(
                shape.last() == Some(&size),
                "{name} has shape {shape:?}, which must end in {size} like that of {}",
                x.name()
            );
        }
        let [cos, sin] = [cos, sin].map(|table| self.view(&table.broadcast_to(x.shape())?, false));
        Ok(([cos?, sin?], x.count() / size.max(1)))
    }

    /// `out = x * cos + r(x) * sin`, where `r` makes `(-b, a)` of each pair `(a, b)`. The tables broadcast.
    pub fn rotate(self, x: &Tensor, tables: [&Tensor; 2], out: &TensorMut) -> Plan {
        self.turn(x, tables, out, false)
    }

    /// The gradient of `x`, from that of the result.
    pub fn rotate_back(self, grad: &Tensor, tables: [&Tensor; 2], out: &TensorMut) -> Plan {
        self.turn(grad, tables, out, true)
    }

    fn turn(self, x: &Tensor, tables: [&Tensor; 2], out: &TensorMut, is_transposed: bool) -> Plan {
        out.expect_float()?;
        out.expect_shape(x.shape())?;
        let ([cos, sin], rows) = self.tables(x, tables)?;
        let (x, out) = (self.view(x, !is_transposed)?, self.view_mut(out, is_transposed)?);
        let row = move |given: &[&[f32]], results: &mut [&mut [f32]]| {
            let half = given[0].len() / 2;
            let [(a, b), (cos_a, cos_b), (sin_a, sin_b)] = [0, 1, 2].map(|index| given[index].split_at(half));
            let (new_a, new_b) = results[0].split_at_mut(half);
            let (sign, sin_a, sin_b) = if is_transposed { (-1.0, sin_b, sin_a) } else { (1.0, sin_a, sin_b) };
            combine(new_a, [a, cos_a, b, sin_a], -sign);
            combine(new_b, [b, cos_b, a, sin_b], sign);
        };
        Ok(map_slices(rows, &[&x, &cos, &sin], &[&out], Box::new(row)))
    }

    /// The gradients of the tables.
    pub fn table_gradients(self, grad: &Tensor, x: &Tensor, outs: [&TensorMut; 2]) -> Plan {
        x.expect_shape(grad.shape())?;
        let (_, rows) = self.tables(x, outs.map(|out| &**out))?;
        let terms = [0; 2].map(|_| TensorMut::zeros(DType::F32, x.shape()));
        let views = [&self.view_mut(&terms[0], false)?, &self.view_mut(&terms[1], false)?];
        let mut job =
            map_rows::<f32>(rows, &[&self.view(grad, false)?, &self.view(x, true)?], &views, |given, results| {
                let (grad, x) = (&given[0], &given[1]);
                let half = x.len() / 2;
                for index in 0..x.len() {
                    results[0][index] = grad[index] * x[index];
                    results[1][index] = grad[index] * if index < half { -x[index + half] } else { x[index - half] };
                }
            });
        for (terms, out) in terms.iter().zip(outs) {
            out.expect_rank(x.rank())?;
            let repeated = (0..x.rank()).filter(|&dim| out.shape()[dim] == 1).map(|dim| dim as i64);
            let repeated: Vec<_> = repeated.collect();
            job = job.then(if repeated.is_empty() {
                copy(terms, out)?
            } else {
                reduce::sum(terms, &repeated, DType::F32, out)?
            });
        }
        Ok(job)
    }

    /// The tables `[tokens, 1, size]` for `positions`, `[sections, tokens]`, and the job that fills them. A row of `cache`
    /// is the cosines of a position and then its sines. `sections` says how many of them each row of `positions` picks.
    pub fn look_up(self, cache: &Tensor, positions: &Tensor, sections: Vec<usize>) -> Result<([Tensor; 2], Job)> {
        let (&[rows, size], &[_, tokens]) = (cache.shape(), positions.shape()) else {
            unreachable!("both are matrices")
        };
        let tables = [0; 2].map(|_| TensorMut::zeros(DType::F32, &[tokens, 1, size]));
        let views = [self.view_mut(&tables[0], false)?, self.view_mut(&tables[1], false)?];
        let (cache, positions) = (cache.clone(), positions.clone());
        let job = Job::new(&[&cache, &positions], &[]).step(move || {
            let mut values = scratch::zeros::<f32>(size / 2);
            let mut first = 0;
            for (positions, count) in positions.to_vec::<i64>().chunks(tokens.max(1)).zip(sections) {
                for (token, &position) in positions.iter().enumerate() {
                    let name = cache.name();
                    ensure!(
                        (0..rows as i64).contains(&position),
                        "token {token} is at {position}, and {name} has {rows} rows"
                    );
                    for (view, start) in views.iter().zip([first, size / 2 + first]) {
                        cache.read(position as usize * size + start, &mut values[..count]);
                        view.write(token * size + first, &values[..count]);
                        view.write(token * size + size / 2 + first, &values[..count]);
                    }
                }
                first += count;
            }
            Ok(())
        });
        Ok((tables.map(Tensor::from), job))
    }
}

#[inline(never)]
fn combine(results: &mut [f32], [own, cos, other, sin]: [&[f32]; 4], sign: f32) {
    each!(f32, for _ in results, own in own, cos in cos, other in other, sin in sin => own * cos + sign * other * sin);
}
