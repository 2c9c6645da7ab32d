//! Gives each token the weighted sum of its experts' results.

use std::ops::Range;
use std::sync::OnceLock;

use crate::copy::copy;
use crate::{Job, Plan, Result, Scalar, Tensor, TensorMut, ensure, parallel, scratch};

pub struct Combination {
    /// `[tokens, choices of each]`: the row that holds each result.
    pub index: Tensor,
    /// Shaped like the index. A result with a weight of 0 is not read.
    pub weights: Option<Tensor>,
    /// An index that is no row stands for a dropped choice if it is in here, and otherwise fails the job.
    pub dropped: Range<i64>,
}

/// The rows and the size of what has one or more dimensions of rows.
fn matrix_shape(results: &Tensor) -> Result<[usize; 2]> {
    results.expect_float()?;
    ensure!(results.rank() >= 2, "{} has shape {:?}, and must hold rows", results.name(), results.shape());
    let (rows, size) = results.shape().split_at(results.rank() - 1);
    Ok([rows.iter().product(), size[0]])
}

fn add_row(sums: &mut [f32], weight: f32, tensor: &Tensor, row: usize, room: &mut [f32]) {
    tensor.read(row * room.len(), room);
    sums.iter_mut().zip(room).for_each(|(sum, value)| *sum += weight * *value);
}

impl Combination {
    /// Checks a tensor with a row of `size` for each token, and returns a job that reads the index and the weights.
    fn job(&self, tokens: &Tensor, size: usize) -> Plan {
        self.index.expect_dtype(&crate::index::INDEX_TYPES)?;
        self.weights
            .iter()
            .try_for_each(|weights| weights.expect_float().and(weights.expect_shape(self.index.shape())))?;
        tokens.expect_float()?;
        tokens.expect_shape(&[self.index.shape()[0], size])?;
        Ok(Job::new(&[&self.index], &[]).reading(&self.weights))
    }

    /// For each choice, its row unless it is dropped, and its weight.
    fn choices(&self, rows: usize) -> Result<Vec<(Option<usize>, f32)>> {
        let weights = self.weights.as_ref().map(Tensor::to_vec::<f32>);
        let mut choices = scratch::zeros(self.index.count());
        for (choice, row) in self.index.to_vec::<i64>().into_iter().enumerate() {
            let (is_row, weight) = ((0..rows as i64).contains(&row), weights.as_ref().map_or(1.0, |all| all[choice]));
            let name = self.index.name();
            ensure!(
                is_row || weight == 0.0 || self.dropped.contains(&row),
                "{name} holds {row}, and there are {rows} rows"
            );
            choices[choice] = (is_row.then_some(row as usize), weight);
        }
        Ok(choices)
    }

    /// `addends` are shaped like `out`. `bias` is a row for each expert, which is added to its results, and the expert of each choice.
    pub fn sum(self, results: &Tensor, addends: Vec<Tensor>, bias: Option<[Tensor; 2]>, out: &TensorMut) -> Plan {
        let [rows, size] = matrix_shape(results)?;
        let job =
            self.job(out, size)?.reading([results]).reading(&addends).reading(bias.iter().flatten()).writing([out]);
        addends.iter().try_for_each(|addend| addend.expect_shape(out.shape()))?;
        if let Some([bias, experts]) = &bias {
            bias.expect_shape(&[matrix_shape(bias)?[0], size])?;
            experts.expect_shape(self.index.shape())?;
        }
        let (results, out) = (results.clone(), out.clone());
        Ok(job.step(move || {
            let (results, choices, each) = (results.apart_from(&out)?, self.choices(rows)?, self.index.shape()[1]);
            let addends = addends.iter().map(|it| it.readable_while_writing(&out)).collect::<Result<Vec<_>>>()?;
            let bias = bias.map(|[bias, experts]| (bias, experts.to_vec::<i64>()));
            let unknown = OnceLock::new();
            parallel::for_ranges(out.shape()[0], (each + 1) * size, &|tokens| {
                let [mut sums, mut room] = [size; 2].map(scratch::zeros::<f32>);
                for token in tokens {
                    sums.fill(0.0);
                    addends.iter().for_each(|addend| add_row(&mut sums, 1.0, addend, token, &mut room));
                    for choice in token * each..(token + 1) * each {
                        let (Some(row), weight) = choices[choice] else { continue };
                        if weight != 0.0 {
                            add_row(&mut sums, weight, &results, row, &mut room);
                        }
                        match bias.as_ref().map(|(bias, experts)| (bias, experts[choice])) {
                            Some((bias, expert)) if !(0..bias.shape()[0] as i64).contains(&expert) => {
                                _ = unknown.set(expert)
                            }
                            Some((bias, expert)) => add_row(&mut sums, weight, bias, expert as usize, &mut room),
                            None => {}
                        }
                    }
                    out.write(token * size, &sums);
                }
            });
            unknown
                .get()
                .map_or(Ok(()), |expert| Err(crate::Error::Invalid(format!("the bias has no row for expert {expert}"))))
        }))
    }

    /// The gradient of the results, and with the results themselves, that of the weights. No row serves two choices.
    pub fn backward(self, grad: &Tensor, out: &TensorMut, of_weights: Option<(Tensor, TensorMut)>) -> Plan {
        let [rows, size] = matrix_shape(out)?;
        let mut job = self.job(grad, size)?.reading([grad]).writing([out]);
        if let Some((results, weights_out)) = &of_weights {
            results.expect_shape(out.shape())?;
            weights_out.expect_shape(self.index.shape())?;
            job = job.reading([results]).writing([weights_out]);
        }
        let (grad, out) = (grad.clone(), out.clone());
        Ok(job.step(move || {
            let (grad, choices, each) = (grad.apart_from(&out)?, self.choices(rows)?, self.index.shape()[1]);
            let [mut values, mut room] = [size; 2].map(scratch::zeros::<f32>);
            if let Some((results, weights_out)) = &of_weights {
                let mut dots = scratch::zeros::<f32>(choices.len());
                for (choice, &(row, _)) in choices.iter().enumerate() {
                    let Some(row) = row else { continue };
                    grad.read(choice / each * size, &mut values);
                    results.read(row * size, &mut room);
                    values.iter_mut().zip(&room).for_each(|(value, result)| *value *= result);
                    dots[choice] = crate::rows::sum(&values);
                }
                weights_out.write(0, &dots);
            }
            copy(&Scalar::from(0.0), &out)?.run()?;
            for (choice, (row, weight)) in choices.into_iter().enumerate() {
                let Some(row) = row else { continue };
                values.fill(0.0);
                add_row(&mut values, weight, &grad, choice / each, &mut room);
                out.write(row * size, &values);
            }
            Ok(())
        }))
    }
}
