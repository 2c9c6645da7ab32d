//! Layers on top of each other, in one direction or both, with PyTorch's arguments.

use super::cell::Cell;
use super::layer::{Gradients, Layer, States};
use crate::{DType, Job, Plan, Result, Tensor, TensorMut, ensure, reduce, scratch};

/// A pass is one direction of one layer. They are numbered by layer, and then by direction.
pub struct Stack {
    pub cell: Cell,
    /// `[steps, samples, features]`, or `[steps * samples, features]` with `batch_sizes`.
    pub input: Tensor,
    /// For each pass its two weights, and its two biases if there are any.
    pub parameters: Vec<Tensor>,
    /// The hidden state and an LSTM's memory: `[passes, samples, units]`.
    pub initial: [Option<Tensor>; 2],
    /// For each step, how many of the first samples take part in it.
    pub batch_sizes: Option<Tensor>,
    pub has_biases: bool,
    pub layers: i64,
    pub is_bidirectional: bool,
    /// Whether the input and the output have their samples before their steps.
    pub is_batch_first: bool,
}

/// The part of the pass `pass`, where each has one.
fn part(states: &Option<Tensor>, pass: usize) -> Option<Tensor> {
    states.as_ref().map(|states| states.select(0, pass))
}

impl Stack {
    fn directions(&self) -> usize {
        1 + usize::from(self.is_bidirectional)
    }

    fn per_pass(&self) -> usize {
        if self.has_biases { 4 } else { 2 }
    }

    pub fn passes(&self) -> Result<usize> {
        let (count, layers, each) = (self.parameters.len(), self.layers, self.per_pass() * self.directions());
        let agrees = count > 0 && count % each == 0 && (count / each) as i64 == layers;
        ensure!(agrees, "params has {count} tensors, and must have {each} for each of {layers} layers");
        Ok(count / self.per_pass())
    }

    fn time_major(&self, sequence: &Tensor) -> Result<Tensor> {
        let Some(batch_sizes) = &self.batch_sizes else {
            sequence.expect_rank(3)?;
            return Ok(if self.is_batch_first { sequence.transpose(0, 1) } else { sequence.clone() });
        };
        if sequence.rank() == 3 {
            return Ok(sequence.clone());
        }
        sequence.expect_rank(2)?;
        let (rows, steps) = (sequence.shape()[0], batch_sizes.count());
        ensure!(steps > 0 && rows % steps == 0, "{} has {rows} rows, which do not make {steps} steps", sequence.name());
        Ok(sequence.split(0, steps, rows / steps))
    }

    /// The passes, each above the first layer with a temporary as its input; those temporaries; and the job that must
    /// come first. It also checks that `output` and `last` suit the stack.
    fn split(&self, output: Option<&Tensor>, last: &[Option<Tensor>]) -> Result<(Vec<Layer>, Vec<TensorMut>, Job)> {
        let passes = self.passes()?;
        let mut input = self.time_major(&self.input)?;
        self.parameters[1].expect_rank(2)?;
        let (steps, samples, units) = (input.shape()[0], input.shape()[1], self.parameters[1].shape()[1]);
        for states in self.initial.iter().chain(last).flatten() {
            states.expect_shape(&[passes, samples, units])?;
        }
        let between = [steps, samples, self.directions() * units];
        crate::Layout::check_shape(&between)?;
        output.map(|output| output.expect_shape(&between)).transpose()?;

        let (mask, job) = match &self.batch_sizes {
            Some(batch_sizes) => mask(batch_sizes, steps, samples).map(|(mask, job)| (Some(mask), job))?,
            None => (None, Job::default()),
        };
        let (mut layers, mut temporaries) = (Vec::new(), Vec::new());
        for (pass, parameters) in self.parameters.chunks(self.per_pass()).enumerate() {
            let is_reversed = pass % self.directions() == 1;
            if pass > 0 && !is_reversed {
                let temporary = TensorMut::zeros(DType::F32, &between);
                input = temporary.clone().into();
                temporaries.push(temporary);
            }
            layers.push(Layer {
                cell: self.cell,
                input: input.clone(),
                weights: [parameters[0].clone(), parameters[1].clone()],
                biases: [parameters.get(2).cloned(), parameters.get(3).cloned()],
                initial: [part(&self.initial[0], pass), part(&self.initial[1], pass)],
                mask: mask.clone(),
                is_reversed,
            });
        }
        Ok((layers, temporaries, job))
    }

    /// The half of a layer's output that one of two directions has.
    fn share(&self, output: &Tensor, pass: usize) -> Tensor {
        let units = output.shape()[2] / self.directions();
        output.narrow(2, pass % self.directions() * units, units)
    }

    /// `saved` says what else to write of a pass.
    pub fn forward(&self, output: &TensorMut, last: [Option<&TensorMut>; 2], saved: &dyn Fn(usize) -> States) -> Plan {
        let output = output.writable(self.time_major(output)?);
        let (layers, mut outputs, mut job) =
            self.split(Some(&output), &last.map(|last| last.map(|it| (**it).clone())))?;
        outputs.push(output);
        for (pass, layer) in layers.into_iter().enumerate() {
            let output = &outputs[pass / self.directions()];
            let output = Some(output.writable(self.share(output, pass)));
            let last = last.map(|last| last.map(|last| last.select(0, pass)));
            job = job.then(layer.forward(States { output, last, ..saved(pass) })?);
        }
        Ok(job)
    }

    /// From the gradients of the output and of the last states, to those of the input, the first states and the
    /// parameters.
    pub fn backward(
        &self,
        output: Option<&Tensor>,
        last: [Option<Tensor>; 2],
        input_grad: &TensorMut,
        initial_grads: [Option<&TensorMut>; 2],
        parameter_grads: &[TensorMut],
    ) -> Plan {
        let (count, directions) = (self.parameters.len(), self.directions());
        ensure!(parameter_grads.len() == count, "dparamsOut has {} tensors, and params {count}", parameter_grads.len());
        let mut grad = output.map(|output| self.time_major(output)).transpose()?;
        let states = [last.clone(), initial_grads.map(|grad| grad.map(|it| (**it).clone()))];
        let (layers, outputs, mut job) = self.split(grad.as_ref(), states.as_flattened())?;
        for (pass, layer) in layers.iter().enumerate().take(outputs.len() * directions) {
            let output = &outputs[pass / directions];
            let output = Some(output.writable(self.share(output, pass)));
            job = job.then(layer.clone().forward(States { output, ..States::default() })?);
        }
        for (level, layers) in layers.chunks(directions).enumerate().rev() {
            let shape = layers[0].input.shape();
            let parts = TensorMut::zeros(DType::F32, &[&[directions], shape].concat());
            for (direction, layer) in layers.iter().enumerate() {
                let pass = level * directions + direction;
                let own = &parameter_grads[pass * self.per_pass()..][..self.per_pass()];
                let outs = Gradients {
                    input: Some(parts.select(0, direction)),
                    weights: [own.first().cloned(), own.get(1).cloned()],
                    biases: [own.get(2).cloned(), own.get(3).cloned()],
                    initial: initial_grads.map(|grad| grad.map(|grad| grad.select(0, pass))),
                };
                let share = grad.as_ref().map(|grad| self.share(grad, pass));
                let last = [part(&last[0], pass), part(&last[1], pass)];
                job = job.then(layer.clone().backward(share.as_ref(), [last[0].as_ref(), last[1].as_ref()], outs)?);
            }
            let sum = match level {
                0 => input_grad.writable(self.time_major(input_grad)?),
                _ => TensorMut::zeros(DType::F32, shape),
            };
            job = job.then(reduce::sum(&parts, &[0], DType::F32, &sum)?);
            grad = Some(sum.into());
        }
        Ok(job)
    }
}

/// Whether each sample takes part in each step, and the job that finds it out.
fn mask(batch_sizes: &Tensor, steps: usize, samples: usize) -> Result<(Tensor, Job)> {
    batch_sizes.expect_dtype(&[DType::I64])?;
    batch_sizes.expect_shape(&[steps])?;
    let mask = TensorMut::zeros(DType::F32, &[steps, samples]);
    let (batch_sizes, out) = (batch_sizes.clone(), mask.clone());
    let job = Job::new(&[&batch_sizes], &[]).step(move || {
        let ones = scratch::collect(samples, std::iter::repeat_n(1f32, samples));
        for (step, size) in batch_sizes.to_vec::<i64>().into_iter().enumerate() {
            ensure!((0..=samples as i64).contains(&size), "{} holds {size}, of {samples} samples", batch_sizes.name());
            out.write(step * samples, &ones[..size as usize]);
        }
        Ok(())
    });
    Ok((mask.into(), job))
}
