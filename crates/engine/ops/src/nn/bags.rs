//! Rows of a table, by number: pooled in bags, or scaled down in place.

use super::checks::{expect_floats, position};
use crate::index::INDEX_TYPES;
use crate::sorting::sort;
use crate::{Job, Number, Plan, Result, Tensor, TensorMut, ensure, scratch};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pooling {
    Sum,
    Mean,
    Max,
}

/// Runs of `indices`, each from one of `offsets` to the next.
pub struct Bags {
    pub table: Tensor,
    pub indices: Tensor,
    pub offsets: Tensor,
    /// Whether `offsets` also has the end of the last bag.
    pub has_end: bool,
    /// A factor for each index.
    pub weights: Option<Tensor>,
    /// The row that does not count.
    pub padding: i64,
    pub pooling: Pooling,
}

impl Bags {
    /// For the backward pass it also writes the bag of each index, the size of each bag, and the row of each maximum.
    /// The first may be empty, and so may the last without maxima.
    pub fn pool(self, out: &TensorMut, notes: [&TensorMut; 3]) -> Plan {
        self.table.expect_rank(2)?;
        self.offsets.expect_rank(1)?;
        expect_floats(&[&self.table, out])?;
        let (listed, starts, width) = (self.indices.count(), self.offsets.count(), self.table.shape()[1]);
        ensure!(starts > 0 || !self.has_end, "offsets is empty, and must have the end of the last bag");
        let bags = starts - usize::from(self.has_end);
        out.expect_shape(&[bags, width])?;
        if let Some(weights) = &self.weights {
            ensure!(self.pooling == Pooling::Sum, "{} is only for sums", weights.name());
            weights.expect_sizes(&[listed])?;
        }
        let maxima: &[usize] = if self.pooling == Pooling::Max { &[out.count()] } else { &[0, bags, starts] };
        for (note, counts) in notes.iter().zip([&[0, listed], &[bags, starts], maxima]) {
            note.expect_dtype(&INDEX_TYPES)?;
            let (name, count) = (note.name(), note.count());
            ensure!(counts.contains(&count), "{name} has {count} elements, and must have one of {counts:?}");
        }
        let (out, notes) = (out.clone(), notes.map(TensorMut::clone));
        let job = Job::new(&[&self.table, &self.indices, &self.offsets], &[&out]).reading(&self.weights);
        Ok(job.writing(&notes).step(move || self.run(&out, &notes)))
    }

    fn run(&self, out: &TensorMut, notes: &[TensorMut; 3]) -> Result {
        let table = self.table.apart_from(out)?;
        let [bags, width] = [out.shape()[0], out.shape()[1]];
        let [indices, offsets] = [&self.indices, &self.offsets].map(Tensor::to_vec::<i64>);
        let weights = self.weights.as_ref().map(Tensor::to_vec::<f64>);
        let [mut owners, mut sizes, mut winners] =
            [indices.len(), offsets.len(), notes[2].count()].map(scratch::zeros::<i64>);
        let [mut row, mut pooled] = [width; 2].map(scratch::zeros::<f64>);
        for bag in 0..bags {
            let (start, end) = (offsets[bag], offsets.get(bag + 1).copied().unwrap_or(indices.len() as i64));
            let fits = 0 <= start && start <= end && end <= indices.len() as i64;
            ensure!(fits, "offsets makes a bag from {start} to {end}, of {} indices", indices.len());
            pooled.fill(0.0);
            for at in start as usize..end as usize {
                owners[at] = bag as i64;
                let index = position(&self.indices, indices[at], table.shape()[0])?;
                if indices[at] == self.padding {
                    continue;
                }
                table.read(index * width, &mut row);
                let weight = weights.as_ref().map_or(1.0, |weights| weights[at]);
                for (column, (pooled, &value)) in pooled.iter_mut().zip(&row).enumerate() {
                    if self.pooling != Pooling::Max {
                        *pooled += weight * value;
                    } else if sizes[bag] == 0 || value > *pooled {
                        (*pooled, winners[bag * width + column]) = (value, indices[at]);
                    }
                }
                sizes[bag] += 1;
            }
            if self.pooling == Pooling::Mean {
                pooled.iter_mut().for_each(|sum| *sum /= sizes[bag].max(1) as f64);
            }
            out.write(bag * width, &pooled);
        }
        notes.iter().zip([owners, sizes, winners]).for_each(|(note, values)| note.write(0, &values[..note.count()]));
        Ok(())
    }
}

/// Scales each row that `indices` names, if its norm of `order` is above `most`, down to that.
pub fn limit_norms(table: &TensorMut, indices: &Tensor, most: f64, order: f64) -> Plan {
    /// PyTorch adds this to the norm.
    const SLACK: f64 = 1e-7;
    table.expect_float()?;
    table.expect_rank(2)?;
    indices.expect_dtype(&INDEX_TYPES)?;
    let (table, indices) = (table.clone(), indices.clone());
    Ok(Job::new(&[&table, &indices], &[&table]).step(move || {
        let [count, width] = [table.shape()[0], table.shape()[1]];
        let mut rows = Vec::new();
        scratch::reserve(&mut rows, indices.count());
        for index in indices.to_vec::<i64>() {
            let counted = if (-(count as i64)..0).contains(&index) { index + count as i64 } else { index };
            rows.push((counted, position(&indices, counted, count)? * width));
        }
        sort(&mut rows);
        rows.dedup();
        let mut row = scratch::zeros::<f64>(width);
        for (_, start) in rows {
            table.read(start, &mut row);
            let sizes = row.iter().map(|value| value.abs());
            let norm = match order {
                0.0 => sizes.map(|size| f64::truth(size != 0.0)).sum(),
                f64::INFINITY => sizes.fold(0.0, f64::larger),
                f64::NEG_INFINITY => sizes.fold(f64::INFINITY, f64::smaller),
                _ => sizes.map(|size| size.powf(order)).sum::<f64>().powf(1.0 / order),
            };
            if norm > most {
                row.iter_mut().for_each(|value| *value *= most / (norm + SLACK));
                table.write(start, &row);
            }
        }
        Ok(())
    }))
}
