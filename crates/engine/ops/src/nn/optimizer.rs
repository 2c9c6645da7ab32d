//! Optimizers' steps.

use super::checks::expect_floats;
use crate::rows::map_rows;
use crate::{Plan, Tensor, TensorMut};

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
        let rows = grad.shape().iter().rev().skip(1).product();
        let steps = steps.broadcast_to(&[rows])?;
        let Self { rate, betas, weight_decay, epsilon, maximizes } = self;
        Ok(map_rows::<f64>(rows, &[&[&steps, grad], &old_state[..]].concat(), state, move |given, state| {
            let [mean_bias, square_bias] = betas.map(|beta| 1.0 - beta.powf(given[0][0] + 1.0));
            state.iter_mut().zip(&given[2..]).for_each(|(new, old)| new.copy_from_slice(old));
            for (i, &grad) in given[1].iter().enumerate() {
                let grad = if maximizes { -grad } else { grad };
                state[1][i] = betas[0] * state[1][i] + (1.0 - betas[0]) * grad;
                state[2][i] = betas[1] * state[2][i] + (1.0 - betas[1]) * grad * grad;
                let mut square = state[2][i];
                if let Some(peaks) = state.get_mut(3) {
                    square = square.max(peaks[i]);
                    peaks[i] = square;
                }
                let change = state[1][i] / mean_bias / ((square / square_bias).sqrt() + epsilon);
                state[0][i] = state[0][i] * (1.0 - rate * weight_decay) - rate * change;
            }
        }))
    }
}
