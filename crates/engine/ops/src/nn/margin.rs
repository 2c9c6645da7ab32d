//! The hinge loss of samples that belong to several classes.

use super::checks::{expect_floats, position};
use super::loss::LossReduction;
use crate::index::INDEX_TYPES;
use crate::{Job, Plan, Tensor, TensorMut, ensure, scratch};

/// A row of `target` lists a sample's classes, up to the first -1. `is_target` gets a 1 for each.
pub fn multilabel(
    x: &Tensor,
    target: &Tensor,
    reduction: LossReduction,
    out: &TensorMut,
    is_target: &TensorMut,
) -> Plan {
    expect_floats(&[x, out, is_target])?;
    let classes = x.shape().last().copied().unwrap_or(1);
    ensure!(x.rank() <= 2 && classes > 0, "{} has shape {:?}, and must be samples of classes", x.name(), x.shape());
    let samples = x.count() / classes;
    target.expect_dtype(&INDEX_TYPES)?;
    target.expect_sizes(x.shape())?;
    if samples > 0 {
        is_target.expect_sizes(x.shape())?;
    }
    out.expect_sizes(reduction.shape(&[samples]))?;
    let (x, target, out, is_target) = (x.clone(), target.clone(), out.clone(), is_target.clone());
    Ok(Job::new(&[&x, &target], &[&out, &is_target]).step(move || {
        let (scores, labels) = (x.to_vec::<f64>(), target.to_vec::<i64>());
        let [mut terms, mut marks] = [samples, x.count()].map(scratch::zeros::<f64>);
        for (sample, term) in terms.iter_mut().enumerate() {
            let (scores, marks) = (&scores[sample * classes..][..classes], &mut marks[sample * classes..][..classes]);
            let labels = labels[sample * classes..][..classes].iter().take_while(|&&label| label != -1);
            for &label in labels.clone() {
                marks[position(&target, label, classes)?] = 1.0;
            }
            for &label in labels {
                for (score, _) in scores.iter().zip(&*marks).filter(|(_, mark)| **mark == 0.0) {
                    *term += (1.0 - scores[label as usize] + score).max(0.0) / classes as f64;
                }
            }
        }
        reduction.store(&terms, samples as f64, &out);
        is_target.write(0, &marks);
        Ok(())
    }))
}
