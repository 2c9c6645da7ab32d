//! Filters for the logits of a language model.

use crate::rows::map_rows;
use crate::{Plan, Scalar, Tensor, TensorMut, scratch};

/// Of each row, keeps the `k` largest with their ties, and then the fewest that hold more than `p` of the probability.
/// The others become minus infinity. A `k` that is not positive is no limit.
pub fn top_k_top_p(logits: &Tensor, p: Option<Tensor>, k: Option<Tensor>, out: &TensorMut) -> Plan {
    logits.expect_float()?;
    logits.expect_rank(2)?;
    out.expect_dtype(&[logits.dtype()])?;
    out.expect_shape(logits.shape())?;
    let rows = &logits.shape()[..1];
    p.iter().chain(&k).try_for_each(|limit| limit.expect_shape(rows))?;
    let has_p = p.is_some();
    let none = Scalar::from(0.0).broadcast_to(rows)?;
    let inputs = [logits, p.as_ref().unwrap_or(&none), k.as_ref().unwrap_or(&none)];
    Ok(map_rows::<f32>(rows[0], &inputs, &[out], move |given, results| {
        let (logits, k) = (&mut results[0], given[2][0] as usize);
        logits.copy_from_slice(&given[0]);
        if (1..logits.len()).contains(&k) {
            let least = *given[0].select_nth_unstable_by(k - 1, |a, b| b.total_cmp(a)).1;
            logits.iter_mut().filter(|logit| **logit < least).for_each(|logit| *logit = f32::NEG_INFINITY);
        }
        if has_p {
            drop_unlikely(logits, 1.0 - given[1][0]);
        }
    }))
}

/// Drops the smallest while their probabilities add up to at most `share`. The largest stays.
fn drop_unlikely(logits: &mut [f32], share: f32) {
    let left = logits.iter().copied().zip(0..).filter(|&(logit, _)| logit != f32::NEG_INFINITY);
    let mut sorted: Vec<(f32, usize)> = scratch::collect(logits.len(), left);
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let Some((peak, _)) = sorted.pop() else { return };
    let weight = |logit: f32| f64::from((logit - peak).exp());
    let mut room = f64::from(share) * sorted.iter().fold(1.0, |total, &(logit, _)| total + weight(logit));
    for (logit, index) in sorted {
        room -= weight(logit);
        if room < 0.0 || room.is_nan() {
            break;
        }
        logits[index] = f32::NEG_INFINITY;
    }
}
