//! Loss scaling, for training in mixed precision.

use crate::elementwise::{map_as, test};
use crate::formulas::arithmetic::MULTIPLY;
use crate::formulas::logic::IS_FINITE;
use crate::{DType, Job, Number, Plan, Tensor, TensorMut, reduce};

/// Multiplies `grad` by the one element of `factor`. If it had an infinity or a NaN, `found` becomes 1, and otherwise
/// stays as it is.
pub fn unscale(grad: &TensorMut, factor: &Tensor, found: &TensorMut) -> Plan {
    let finite = TensorMut::zeros(DType::Bool, grad.shape());
    let all = TensorMut::zeros(DType::Bool, &[]);
    let check = test(IS_FINITE, [grad], &finite)?.then(reduce::all(&finite, &[], &all)?);
    let found = found.clone();
    let flag = Job::new(&[&all, &found], &[&found]).step(move || {
        if all.to_vec::<i64>() == [0] {
            found.write(0, &[1.0]);
        }
        Ok(())
    });
    // In fp32: the inverse of a large scale is below what fp16 holds.
    let scale = map_as(DType::F32, MULTIPLY, [grad, &factor.broadcast_to(&[])?], grad)?;
    Ok(check.then(flag.needing_all(true)).then(scale))
}

/// How a loss scale changes.
pub struct ScaleSchedule {
    pub growth: f64,
    pub backoff: f64,
    /// The steps with finite gradients, in a row, after which it grows.
    pub interval: i64,
}

impl ScaleSchedule {
    /// From the scale, the count of good steps and whether this one failed, to the next scale and count.
    pub fn update(self, state: [Tensor; 3], next: [TensorMut; 2]) -> Plan {
        state.iter().chain(next.iter().map(|out| &**out)).try_for_each(|tensor| tensor.expect_sizes(&[]))?;
        let job = Job::default().reading(&state).writing(&next).step(move || {
            let [scale, steps, failed] = state.map(|tensor| tensor.to_vec::<f64>()[0]);
            let grown = (scale * self.growth).rounded_to(next[0].dtype());
            let (scale, steps) = match steps + 1.0 {
                _ if failed != 0.0 => (scale * self.backoff, 0.0),
                steps if steps != self.interval as f64 => (scale, steps),
                _ => (if grown.is_finite() { grown } else { scale }, 0.0),
            };
            next[0].write(0, &[scale]);
            next[1].write(0, &[steps]);
            Ok(())
        });
        Ok(job.needing_all(true))
    }
}
