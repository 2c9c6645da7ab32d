//! Optimizers' steps.

use super::checks::expect_floats;
use crate::blocks::Cuts;
use crate::rows::{each, set_apart};
use crate::walk::Walk;
use crate::{Job, Plan, Real, Tensor, TensorMut, parallel, with_real};

pub struct AdamW {
    pub rate: f64,
    pub betas: [f64; 2],
    pub weight_decay: f64,
    pub epsilon: f64,
    pub maximizes: bool,
}

impl AdamW {
    /// `state` is the parameter, the gradient's mean and mean square, and for AMSGrad the largest mean square so far.
    /// `steps` counts the steps before this one.
    pub fn step(self, state: &[&TensorMut], grad: &Tensor, steps: &Tensor) -> Plan {
        let old_state: Vec<&Tensor> = state.iter().map(|&tensor| &**tensor).collect();
        expect_floats(&old_state)?;
        grad.expect_float()?;
        state.iter().try_for_each(|tensor| tensor.expect_shape(grad.shape()))?;
        steps.expect_sizes(&[])?;
        let job = Job::new(&[steps, grad], state).reading(old_state);
        let mut inputs = [grad.clone()];
        let state: Vec<TensorMut> = state.iter().copied().cloned().collect();
        let steps = steps.clone();
        let job = job.step(move || {
            if !state[0].is_empty() {
                set_apart(&mut inputs, &state)?;
                with_real!(state[0].dtype(), T => self.update::<T>(steps.to_vec()[0], &inputs, &state));
            }
            Ok(())
        });
        Ok(job.needing_all(true))
    }

    fn update<T: Real>(&self, steps: f64, inputs: &[Tensor; 1], state: &[TensorMut]) {
        let [mean_bias, square_bias] = self.betas.map(|beta| 1.0 - beta.powf(steps + 1.0));
        let [mean_kept, square_kept] = self.betas.map(T::of);
        let mean_share = T::of((1.0 - self.betas[0]) * if self.maximizes { -1.0 } else { 1.0 });
        let square_share = T::of(1.0 - self.betas[1]);
        let kept = T::of(1.0 - self.rate * self.weight_decay);
        let [rate, scale, epsilon] = [self.rate / mean_bias, square_bias.sqrt().recip(), self.epsilon].map(T::of);
        let update = |grad: &[T], state: &mut [&mut [T]]| {
            let [parameter, mean, square, peak @ ..] = state else { return };
            each!(T, for old in mean, grad in grad => mean_kept * old + mean_share * grad);
            each!(T, for old in square, grad in grad => square_kept * old + square_share * grad * grad);
            if let [peak] = peak {
                each!(T, for old in peak, square in square => square.larger(old));
            }
            let square = peak.first().unwrap_or(square);
            each!(T, for old in parameter, mean in mean, square in square => {
                old * kept - rate * mean / (square.sqrt() * scale + epsilon)
            });
        };
        // Short blocks, since each is gone over several times.
        let cuts = Cuts::through(inputs, state, &|_| false);
        parallel::for_ranges(cuts.blocks(), 8 * cuts.step, &|blocks| {
            let mut walk = Walk::new(state[0].count(), inputs, state);
            walk.updates = true;
            for block in blocks {
                walk.step(cuts.block(block), &mut |given, state| update(given[0], state));
            }
        });
    }
}
