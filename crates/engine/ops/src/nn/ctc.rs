//! Connectionist temporal classification: the likelihood of labels under all their alignments with the steps.

use super::checks::{expect_floats, position};
use crate::{Job, Plan, Result, Tensor, TensorMut, ensure, scratch};

const NEVER: f64 = f64::NEG_INFINITY;

pub struct Alignments {
    /// `[samples, steps, classes]`.
    log_probs: Tensor,
    targets: Tensor,
    samples: Vec<Sample>,
    blank: usize,
}

#[derive(Clone, Copy)]
struct Sample {
    steps: usize,
    /// Where its labels are in the targets.
    first: usize,
    labels: usize,
}

/// One sample's log probabilities, and the class of each state: its labels, with a blank on either side of each.
struct Lattice {
    log_probs: Vec<f64>,
    classes: usize,
    steps: usize,
    states: Vec<usize>,
}

fn log_add(a: f64, b: f64) -> f64 {
    if a == NEVER && b == NEVER { NEVER } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

impl Lattice {
    /// For each step and state, the log probability of all paths from the start to it, or from it to the end.
    fn paths(&self, is_backward: bool) -> Vec<f64> {
        let len = self.states.len();
        let turned = |index: usize, count: usize| if is_backward { count - 1 - index } else { index };
        let at = |step, state| turned(step, self.steps) * len + turned(state, len);
        let class = |state| self.states[turned(state, len)];
        let mut paths = scratch::zeros::<f64>(self.steps.saturating_mul(len));
        for step in 0..self.steps {
            for state in 0..len {
                let mut before = if step == 0 && state < 2 { 0.0 } else { NEVER };
                if step > 0 {
                    let skips = state >= 2 && class(state) != class(state - 2);
                    for from in state.saturating_sub(1 + usize::from(skips))..=state {
                        before = log_add(before, paths[at(step - 1, from)]);
                    }
                }
                paths[at(step, state)] =
                    before + self.log_probs[turned(step, self.steps) * self.classes + class(state)];
            }
        }
        paths
    }

    fn loss(&self, paths: &[f64]) -> f64 {
        if self.steps == 0 {
            return if self.states.len() == 1 { 0.0 } else { -NEVER };
        }
        -paths.iter().rev().take(self.states.len().min(2)).fold(NEVER, |sum, &path| log_add(sum, path))
    }
}

/// Makes `[samples, steps, classes]` of `[steps, samples, classes]`, or of `[steps, classes]`.
fn samples_first(x: &Tensor) -> Result<Tensor> {
    x.expect_float()?;
    ensure!(matches!(x.rank(), 2 | 3), "{} has shape {:?}, and must have 2 or 3 dimensions", x.name(), x.shape());
    Ok(if x.rank() == 2 { x.unsqueeze(0) } else { x.transpose(0, 1) })
}

impl Alignments {
    /// `targets` has a row for each sample, or all labels one after another.
    pub fn new(log_probs: &Tensor, targets: &Tensor, [steps, labels]: [&[i64]; 2], blank: i64) -> Result<Self> {
        let log_probs = samples_first(log_probs)?;
        let [count, most_steps, classes] = [0, 1, 2].map(|dim| log_probs.shape()[dim]);
        ensure!((0..classes as i64).contains(&blank), "blank is {blank}, and there are {classes} classes");
        let (inputs, outputs) = (steps.len(), labels.len());
        ensure!([inputs, outputs] == [count; 2], "there are {inputs} and {outputs} lengths, for {count} samples");
        let pitch = (targets.rank() == 2).then(|| targets.shape()[1]);
        targets.expect_shape(&pitch.map_or(vec![targets.count()], |pitch| vec![count, pitch]))?;
        let mut samples = Vec::new();
        let mut first = 0;
        for (&steps, &labels) in steps.iter().zip(labels) {
            ensure!((0..=most_steps as i64).contains(&steps), "inputLengths holds {steps}, of {most_steps} steps");
            let room = pitch.unwrap_or(targets.count() - first);
            ensure!((0..=room as i64).contains(&labels), "targetLengths holds {labels}, where targets has {room}");
            samples.push(Sample { steps: steps as usize, first, labels: labels as usize });
            first += pitch.unwrap_or(labels as usize);
        }
        Ok(Self { log_probs, targets: targets.clone(), samples, blank: blank as usize })
    }

    fn lattice(&self, number: usize) -> Result<Lattice> {
        let Sample { steps, first, labels } = self.samples[number];
        let classes = self.log_probs.shape()[2];
        let mut targets = scratch::zeros::<i64>(labels);
        self.targets.read(first, &mut targets);
        let mut states = scratch::collect(2 * labels + 1, std::iter::repeat_n(self.blank, 2 * labels + 1));
        for (nth, label) in targets.into_iter().enumerate() {
            states[2 * nth + 1] = position(&self.targets, label, classes)?;
        }
        Ok(Lattice { log_probs: self.log_probs.select(0, number).narrow(0, 0, steps).to_vec(), classes, steps, states })
    }

    /// The width of `paths`, which has a row for each step of each sample.
    fn expect_paths(&self, losses: &Tensor, paths: &Tensor) -> Result<usize> {
        expect_floats(&[losses, paths])?;
        losses.expect_sizes(&[self.samples.len()])?;
        let states = 2 * self.samples.iter().map(|sample| sample.labels).max().unwrap_or(0) + 1;
        let width = states.max(paths.shape().last().copied().unwrap_or(0));
        paths.expect_shape(&[self.samples.len(), self.log_probs.shape()[1], width])?;
        Ok(width)
    }

    /// Writes each sample's negative log likelihood, and the log probabilities of the paths from the start.
    pub fn forward(mut self, losses: &TensorMut, paths: &TensorMut) -> Plan {
        let width = self.expect_paths(losses, paths)?;
        let (losses, out) = (losses.clone(), paths.clone());
        Ok(Job::new(&[&self.log_probs, &self.targets], &[&losses, &out]).step(move || {
            self.log_probs = self.log_probs.apart_from(&out)?.apart_from(&losses)?;
            let mut padded = scratch::zeros::<f64>(self.log_probs.shape()[1] * width);
            for number in 0..self.samples.len() {
                let lattice = self.lattice(number)?;
                let paths = lattice.paths(false);
                padded.fill(NEVER);
                for (padded, row) in padded.chunks_mut(width).zip(paths.chunks(lattice.states.len())) {
                    padded[..row.len()].copy_from_slice(row);
                }
                out.write(number * padded.len(), &padded);
                losses.write(number, &[lattice.loss(&paths)]);
            }
            Ok(())
        }))
    }

    /// As in PyTorch, the gradient of the logits whose log softmax the log probabilities are. What
    /// [`forward`](Self::forward) has `saved` is computed again, since 16 bits are too few for it.
    pub fn backward(mut self, grad: &Tensor, saved: [&Tensor; 2], zeroes_infinite: bool, out: &TensorMut) -> Plan {
        self.expect_paths(saved[0], saved[1])?;
        grad.expect_float()?;
        grad.expect_sizes(&[self.samples.len()])?;
        let (grad, out) = (grad.clone(), out.writable(samples_first(out)?));
        out.expect_shape(self.log_probs.shape())?;
        Ok(Job::new(&[&self.log_probs, &self.targets, &grad], &[&out]).reading(saved).step(move || {
            self.log_probs = self.log_probs.apart_from(&out)?;
            let classes = out.shape()[2];
            let mut results = scratch::zeros::<f64>(out.shape()[1] * classes);
            for (number, grad) in grad.to_vec::<f64>().into_iter().enumerate() {
                let lattice = self.lattice(number)?;
                let [from_start, to_end] = [false, true].map(|is_backward| lattice.paths(is_backward));
                let loss = lattice.loss(&from_start);
                results.fill(0.0);
                for step in 0..if zeroes_infinite && loss == -NEVER { 0 } else { lattice.steps } {
                    let row = &mut results[step * classes..][..classes];
                    row.fill(NEVER);
                    for (at, &class) in (step * lattice.states.len()..).zip(&lattice.states) {
                        row[class] = log_add(row[class], from_start[at] + to_end[at]);
                    }
                    for (result, log_prob) in row.iter_mut().zip(&lattice.log_probs[step * classes..]) {
                        *result = (log_prob.exp() - (*result + loss - log_prob).exp()) * grad;
                    }
                }
                out.write(number * results.len(), &results);
            }
            Ok(())
        }))
    }
}
