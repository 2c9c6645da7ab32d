//! One layer, in one direction, over all steps. It computes in fp32.

use super::cell::{Cell, KEPT, or_zeros};
use crate::matmul::{Dense, accumulate_product};
use crate::nn::checks::expect_floats;
use crate::rows::{row, row_mut};
use crate::{Job, Layout, Plan, Result, Scalar, Tensor, TensorMut, scratch};

/// Of each pair, the first is for the input or the hidden state, and the second for the hidden state or an LSTM's
/// memory. What is absent is zeros.
#[derive(Clone)]
pub struct Layer {
    pub cell: Cell,
    /// `[steps, samples, features]`.
    pub input: Tensor,
    /// `[gates * units, features]` and `[gates * units, units]`.
    pub weights: [Tensor; 2],
    pub biases: [Option<Tensor>; 2],
    /// `[samples, units]`.
    pub initial: [Option<Tensor>; 2],
    /// `[steps, samples]`. Where it is 0, the states stay as they are.
    pub mask: Option<Tensor>,
    pub is_reversed: bool,
}

/// What a layer can write. All but `last` are `[steps, samples, units]`.
#[derive(Default)]
pub struct States {
    /// The hidden state, and zeros at masked steps.
    pub output: Option<TensorMut>,
    /// The hidden state and the memory, after each step.
    pub each: [Option<TensorMut>; 2],
    /// The same after the last step.
    pub last: [Option<TensorMut>; 2],
    /// An LSTM's four gates; or a GRU's three, and the state's term of its candidate.
    pub gates: [Option<TensorMut>; KEPT],
    /// The tanh of the memory.
    pub squashed: Option<TensorMut>,
}

/// The `each` and the `gates` that a forward pass wrote.
pub struct Saved {
    pub each: Vec<Tensor>,
    pub gates: [Tensor; KEPT],
}

/// Each is shaped like that part of the [`Layer`].
#[derive(Default)]
pub struct Gradients {
    pub input: Option<TensorMut>,
    pub weights: [Option<TensorMut>; 2],
    pub biases: [Option<TensorMut>; 2],
    pub initial: [Option<TensorMut>; 2],
}

/// A checked layer, with nothing absent.
struct Recurrence {
    cell: Cell,
    is_reversed: bool,
    steps: usize,
    samples: usize,
    features: usize,
    units: usize,
    input: Tensor,
    weights: [Tensor; 2],
    biases: [Tensor; 2],
    initial: [Tensor; 2],
    mask: Tensor,
}

/// All values of a forward pass, with a row for each sample of each step.
struct History {
    input: Vec<f32>,
    weights: [Vec<f32>; 2],
    mask: Vec<f32>,
    kept: Vec<f32>,
    before: [Vec<f32>; 2],
    after: [Vec<f32>; 2],
    last: [Vec<f32>; 2],
}

fn rows(values: &[f32]) -> Dense<'_> {
    Dense { values, by_columns: false }
}

fn columns(values: &[f32]) -> Dense<'_> {
    Dense { values, by_columns: true }
}

/// Declares that `job` writes those of `outs` that are given, which must have `shape`.
fn writing(job: Job, outs: &[Option<TensorMut>], shape: &[usize]) -> Plan {
    for out in outs.iter().flatten() {
        out.expect_float()?;
        out.expect_shape(shape)?;
    }
    Ok(job.writing(outs.iter().flatten()))
}

fn write(out: &Option<TensorMut>, values: &[f32]) {
    if let Some(out) = out {
        out.write(0, values);
    }
}

impl Layer {
    /// With a job that reads all of it.
    fn checked(self) -> Result<(Recurrence, Job)> {
        let Self { cell, input, weights, biases, initial, mask, is_reversed } = self;
        expect_floats(&[&input, &weights[0], &weights[1]])?;
        input.expect_rank(3)?;
        weights[1].expect_rank(2)?;
        let [steps, samples, features] = [0, 1, 2].map(|dim| input.shape()[dim]);
        let units = weights[1].shape()[1];
        let width = cell.gates() * units;
        weights[0].expect_shape(&[width, features])?;
        weights[1].expect_shape(&[width, units])?;
        Layout::check_shape(&[steps, samples, KEPT, units])?;
        let biases = [or_zeros(biases[0].as_ref(), &[width])?, or_zeros(biases[1].as_ref(), &[width])?];
        let state = |nth: usize| or_zeros(initial[nth].as_ref(), &[samples, units]);
        let initial = [state(0)?, state(1)?];
        let mask = mask.as_ref().unwrap_or(&Scalar::from(1.0)).broadcast_to(&[steps, samples])?;
        let job = Job::new(&[&input, &mask], &[]).reading(&weights).reading(&biases).reading(&initial);
        let job = job.with_temporary(steps * samples * width, input.dtype());
        Ok((
            Recurrence { cell, is_reversed, steps, samples, features, units, input, weights, biases, initial, mask },
            job,
        ))
    }

    pub fn forward(self, outs: States) -> Plan {
        let (layer, mut job) = self.checked()?;
        let States { output, each, last, gates, squashed } = outs;
        let units = layer.units;
        for outs in [&each[..], &gates, &[output.clone(), squashed.clone()]] {
            job = writing(job, outs, &[layer.steps, layer.samples, units])?;
        }
        Ok(writing(job, &last, &[layer.samples, units])?.step(move || {
            let History { mask, kept, after: [mut hidden, mut memory], last: states, .. } = layer.run();
            write(&each[0], &hidden);
            write(&each[1], &memory);
            write(&last[0], &states[0]);
            write(&last[1], &states[1]);
            for (number, &mask) in mask.iter().enumerate() {
                for (nth, out) in gates.iter().enumerate() {
                    out.iter().for_each(|out| out.write(number * units, row(&kept, units, number * KEPT + nth)));
                }
                if mask == 0.0 {
                    row_mut(&mut hidden, units, number).fill(0.0);
                }
            }
            write(&output, &hidden);
            if let Some(out) = squashed {
                memory.iter_mut().for_each(|value| *value = value.tanh());
                out.write(0, &memory);
            }
            Ok(())
        }))
    }

    /// From the gradients of the output and of the last states. It computes the forward pass again.
    pub fn backward(self, output: Option<&Tensor>, last: [Option<&Tensor>; 2], outs: Gradients) -> Plan {
        self.backward_from(None, output, last, outs)
    }

    /// As [`backward`](Self::backward). With what the forward pass `saved`, it needs no biases.
    pub fn backward_from(
        self,
        saved: Option<Saved>,
        output: Option<&Tensor>,
        last: [Option<&Tensor>; 2],
        outs: Gradients,
    ) -> Plan {
        let (layer, mut job) = self.checked()?;
        let Recurrence { steps, samples, features, units, .. } = layer;
        for tensor in saved.iter().flat_map(|saved| saved.gates.iter().chain(&saved.each)) {
            job = job.reading([&or_zeros(Some(tensor), &[steps, samples, units])?]);
        }
        let output = or_zeros(output, &[steps, samples, units])?;
        let last = [or_zeros(last[0], &[samples, units])?, or_zeros(last[1], &[samples, units])?];
        job = writing(job.reading([&output]).reading(&last), std::slice::from_ref(&outs.input), layer.input.shape())?;
        job = writing(job, &outs.weights[..1], layer.weights[0].shape())?;
        job = writing(job, &outs.weights[1..], layer.weights[1].shape())?;
        job = writing(job, &outs.biases, layer.biases[0].shape())?;
        Ok(writing(job, &outs.initial, &[samples, units])?.step(move || {
            let mut history = layer.run();
            saved.iter().for_each(|saved| layer.restore(saved, &mut history));
            let mut states = [last[0].to_vec(), last[1].to_vec()];
            let terms = layer.run_back(&history, &output.to_vec(), &mut states);
            let (count, width) = (steps * samples, layer.cell.gates() * units);
            let product = |out: &Option<TensorMut>, sizes: [usize; 3], a: Dense, b: Dense| {
                if let Some(out) = out {
                    let mut sums = scratch::zeros(out.count());
                    accumulate_product(sizes, a, b, &mut sums);
                    out.write(0, &sums);
                }
            };
            product(&outs.input, [count, features, width], rows(&terms[0]), rows(&history.weights[0]));
            product(&outs.weights[0], [width, features, count], columns(&terms[0]), rows(&history.input));
            product(&outs.weights[1], [width, units, count], columns(&terms[1]), rows(&history.before[0]));
            let ones = scratch::collect(count, std::iter::repeat_n(1.0, count));
            for side in 0..2 {
                product(&outs.biases[side], [1, width, count], rows(&ones), rows(&terms[side]));
                write(&outs.initial[side], &states[side]);
            }
            Ok(())
        }))
    }
}

impl Recurrence {
    /// The number of the first row of the `nth` step that is taken.
    fn first_row(&self, nth: usize) -> usize {
        self.samples * if self.is_reversed { self.steps - 1 - nth } else { nth }
    }

    fn run(&self) -> History {
        let &Self { steps, samples, features, units, .. } = self;
        let (count, width) = (steps * samples, self.cell.gates() * units);
        let mask = self.mask.to_vec::<f32>();
        let mut input = self.input.to_vec();
        // Padding may hold anything, even NaN.
        (0..count).filter(|&at| mask[at] == 0.0).for_each(|at| row_mut(&mut input, features, at).fill(0.0));
        let weights = [self.weights[0].to_vec(), self.weights[1].to_vec()];
        let mut from_input = self.biases[0].repeat_along(0, count).to_vec();
        accumulate_product([count, width, features], rows(&input), columns(&weights[0]), &mut from_input);

        let biases = self.biases[1].repeat_along(0, samples).to_vec::<f32>();
        let mut from_state = scratch::zeros(biases.len());
        let mut kept = scratch::zeros(count * KEPT * units);
        let [mut before, mut after] = [(); 2].map(|()| [count * units; 2].map(scratch::zeros::<f32>));
        let mut states = [self.initial[0].to_vec(), self.initial[1].to_vec()];
        for nth in 0..steps {
            let first = self.first_row(nth);
            let record = |into: &mut [Vec<f32>; 2], states: &[Vec<f32>; 2]| {
                (0..2).for_each(|nth| into[nth][first * units..][..samples * units].copy_from_slice(&states[nth]));
            };
            record(&mut before, &states);
            from_state.copy_from_slice(&biases);
            accumulate_product([samples, width, units], rows(&states[0]), columns(&weights[1]), &mut from_state);
            for sample in (0..samples).filter(|sample| mask[first + sample] != 0.0) {
                let terms = [row(&from_input, width, first + sample), row(&from_state, width, sample)];
                let states = states.each_mut().map(|state| row_mut(state, units, sample));
                self.cell.step(terms, states, row_mut(&mut kept, KEPT * units, first + sample));
            }
            record(&mut after, &states);
        }
        History { input, weights, mask, kept, before, after, last: states }
    }

    fn restore(&self, saved: &Saved, history: &mut History) {
        let units = self.units;
        for at in 0..self.steps * self.samples {
            for (nth, gate) in saved.gates.iter().enumerate() {
                gate.read(at * units, row_mut(&mut history.kept, units, at * KEPT + nth));
            }
        }
        for ((states, before), after) in saved.each.iter().zip(&mut history.before).zip(&mut history.after) {
            states.read(0, after);
            for nth in 1..self.steps {
                let before = &mut before[self.first_row(nth) * units..][..self.samples * units];
                states.read(self.first_row(nth - 1) * units, before);
            }
        }
    }

    /// Takes the gradients of the last states back to the first, and returns those of all the gates' terms.
    fn run_back(&self, history: &History, output: &[f32], states: &mut [Vec<f32>; 2]) -> [Vec<f32>; 2] {
        let &Self { steps, samples, units, cell, .. } = self;
        let width = cell.gates() * units;
        let mut terms = [steps * samples * width; 2].map(scratch::zeros::<f32>);
        let before = &history.before[usize::from(cell == Cell::Lstm)];
        for nth in (0..steps).rev() {
            let first = self.first_row(nth);
            for at in (first..first + samples).filter(|&at| history.mask[at] != 0.0) {
                let grads = states.each_mut().map(|state| row_mut(state, units, at - first));
                grads[0].iter_mut().zip(row(output, units, at)).for_each(|(sum, grad)| *sum += grad);
                let around = [row(before, units, at), row(&history.after[1], units, at)];
                let terms = terms.each_mut().map(|terms| row_mut(terms, width, at));
                cell.step_back(row(&history.kept, KEPT * units, at), around, grads, terms);
            }
            let through_state = rows(&terms[1][first * width..]);
            accumulate_product([samples, units, width], through_state, rows(&history.weights[1]), &mut states[0]);
        }
        terms
    }
}
