//! Many matrix products in one operator, as the experts of a mixture need them.

use std::ops::Range;

use super::groups::GroupList;
use super::product::{Terms, scaled_matmul};
use crate::packed::Packed;
use crate::{Job, Plan, Result, TensorMut, ensure};

/// One group's weight, and what goes with it.
pub struct Expert {
    pub weight: Packed,
    pub terms: Terms,
}

impl Expert {
    /// The product with some rows of `x`, whose scales are those in `terms`.
    fn of_rows(&self, x: &Packed, rows: &Range<usize>, out: &TensorMut) -> Plan {
        let x_scale = self.terms.x_scale.as_ref().map(|scales| scales.of_some_rows(rows)).transpose()?;
        scaled_matmul(&x.rows(rows)?, &self.weight, Terms { x_scale, ..self.terms.clone() }, out)
    }
}

fn expect_matrix(tensor: &Packed) -> Result<[usize; 2]> {
    let shape = tensor.shape();
    ensure!(shape.len() == 2, "{} has shape {shape:?}, and must have 2 dimensions", tensor.name());
    Ok([shape[0], shape[1]])
}

/// Products whose rows the shapes tell: `xs` and `outs` have a tensor for each expert, or one of them has one for all.
/// A `list` must agree with them.
pub fn separate_products(xs: &[Packed], experts: &[Expert], list: Option<GroupList>, outs: &[TensorMut]) -> Plan {
    let counts = [xs.len(), outs.len()];
    ensure!(
        counts.contains(&experts.len()) && counts.iter().all(|count| [1, experts.len()].contains(count)),
        "x has {} tensors and out {}, for {} weights",
        xs.len(),
        outs.len(),
        experts.len()
    );
    let outs_as_read: Vec<_> = outs.iter().map(|out| Packed::from((**out).clone())).collect();
    let (whole, parts) = if xs.len() == 1 { (&xs[0], &outs_as_read[..]) } else { (&outs_as_read[0], xs) };
    let heights = || parts.iter().map(|part| Ok(expect_matrix(part)?[0])).collect::<Result<Vec<_>>>();
    let mut job = list.map_or(Ok(Job::default()), |list| list.insist_on(heights()?))?;
    if counts[0] == counts[1] {
        for ((expert, x), out) in experts.iter().zip(xs).zip(outs) {
            job = job.then(scaled_matmul(x, &expert.weight, expert.terms.clone(), out)?);
        }
        return Ok(job);
    }
    let heights = heights()?;
    let total = expect_matrix(whole)?[0];
    ensure!(heights.iter().sum::<usize>() == total, "{} has {total} rows, and its groups {heights:?}", whole.name());
    let mut start = 0;
    for (index, (expert, height)) in experts.iter().zip(heights).enumerate() {
        job = job.then(match xs {
            [x] => expert.of_rows(x, &(start..start + height), &outs[index])?,
            _ => scaled_matmul(&xs[index], &expert.weight, expert.terms.clone(), &outs[0].narrow(0, start, height))?,
        });
        start += height;
    }
    Ok(job)
}

/// Multiplies each group of the rows of `x` by its expert's weight. Rows of `out` after the last group are left alone.
pub fn grouped_by_rows(x: &Packed, experts: Vec<Expert>, list: GroupList, out: &TensorMut) -> Plan {
    let [rows, _] = expect_matrix(x)?;
    list.expect_count(experts.len(), "weight")?;
    let mut job = Job::new(&[&list.list], &[out]);
    for expert in &experts {
        job = job.covering(&expert.of_rows(x, &(0..rows), out)?);
    }
    let x = x.clone();
    let out = out.clone();
    Ok(job.step(move || {
        for (group, rows) in list.read(rows)?.iter().filter(|(_, rows)| !rows.is_empty()) {
            experts[*group].of_rows(&x, rows, &out.narrow(0, rows.start, rows.len()))?.run()?;
        }
        Ok(())
    }))
}

/// Cuts the terms of `x @ weight` into groups, and gives each group's sums to its own of `outs`.
pub fn grouped_by_depth(x: &Packed, weight: &Packed, list: GroupList, outs: Vec<TensorMut>) -> Plan {
    let [_, depth] = expect_matrix(x)?;
    expect_matrix(weight)?;
    list.expect_count(outs.len(), "out")?;
    let mut job = Job::new(&[&list.list], &[]);
    for out in &outs {
        job = job.covering(&scaled_matmul(x, weight, Terms::default(), out)?);
    }
    let columns = x.clone().transposed(true);
    let weight = weight.clone();
    columns.rows(&(0..depth)).and(weight.rows(&(0..depth)))?;
    Ok(job.step(move || {
        for (group, terms) in list.read(depth)? {
            let x = columns.rows(&terms)?.transposed(true);
            scaled_matmul(&x, &weight.rows(&terms)?, Terms::default(), &outs[group])?.run()?;
        }
        Ok(())
    }))
}
