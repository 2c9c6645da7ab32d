//! What the forward and the backward pass check, and declare that they read.

use super::super::cache::block_number;
use super::super::random::{dropout_scale, expect_mask};
use super::problem::{Attention, DropoutMask, REPEATS};
use super::scores::SCORES;
use super::sequence::Sequence;
use super::stored::Stored;
use crate::{DType, Job, Layout, Result, Tensor, ensure};

impl Attention {
    fn check_shapes(&self, out: &Tensor) -> Result {
        let &[batch, heads, rows, size] = self.query.shape() else { return self.query.expect_rank(4) };
        self.query.expect_dtype(&[DType::F16, DType::Bf16, DType::F32])?;
        out.expect_dtype(&[self.query.dtype()])?;
        let shared = self.key.heads();
        ensure!(shared > 0 && heads % shared == 0, "{heads} heads of queries cannot share {shared} of keys");
        out.expect_shape(&[batch, heads, rows, self.value.size()])?;
        self.key.check(self, size)?;
        self.value.check(self, self.value.size())?;
        if let Some((query, key)) = &self.rope {
            query.expect_dtype(&[self.query.dtype()])?;
            query.expect_shape(&[batch, heads, rows, key.size()])?;
            key.check(self, key.size())?;
        }
        for Sequence { queries, .. } in &self.sequences {
            ensure!(queries.end <= rows, "the lengths ask for {} queries, and query has {rows}", queries.end);
        }
        Ok(())
    }

    /// Checks all but the statistics, and returns a job that reads the inputs.
    pub(super) fn job(&mut self, out: &Tensor) -> Result<Job> {
        self.check_shapes(out)?;
        if let Some(sinks) = &self.sinks {
            sinks.expect_float()?;
            sinks.expect_shape(&[self.heads()])?;
        }
        if let Some((bias, factor)) = &self.bias {
            bias.expect_float()?;
            self.bias = Some((self.spread(bias)?, *factor));
        }
        if let Some(mut mask) = self.mask.take() {
            mask.tensor.expect_dtype(&[DType::Bool, DType::U8, DType::I8])?;
            if !mask.is_triangle {
                mask.tensor = self.spread(&mask.tensor)?;
            }
            self.mask = Some(mask);
        }
        let [queries, keys] = self.longest;
        Layout::check_shape(&[self.sequences.len(), self.heads(), queries, keys])?;
        if let Some((kept, dropped)) = &self.dropout {
            dropout_scale(*dropped)?;
            if let DropoutMask::Given(mask) = kept {
                expect_mask(mask, self.sequences.iter().map(|it| self.pairs(it)).sum())?;
            }
        }
        // Not by the lengths, which change between the replays of a graph while its workspace stays.
        let mut job = Job::default().with_temporary(SCORES, DType::F32);
        for stored in [&self.key, &self.value].into_iter().chain(self.rope.as_ref().map(|(_, key)| key)) {
            job = stored.declare_blocks(self, job);
        }
        Ok(job.reading(self.inputs().into_iter().map(|input| &*input)))
    }

    pub(super) fn check_saved(&self, statistics: [&Tensor; 2], is_by_sequence: bool) -> Result {
        let shape = [&self.query.shape()[..3], &[REPEATS]].concat();
        for statistic in statistics {
            statistic.expect_dtype(&[DType::F32])?;
            if !is_by_sequence || statistic.count() != Layout::count_bound(&shape) {
                statistic.expect_shape(&shape)?;
            }
        }
        Ok(())
    }
}

impl Stored {
    fn check(&self, attention: &Attention, size: usize) -> Result {
        let Attention { query, key, sequences, block_table, .. } = attention;
        let name = self.first().name();
        let count = self.tensors.len();
        let is_list = count > 1;
        ensure!(
            !is_list || count == sequences.len(),
            "{name} lists {count} tensors, for {} sequences",
            sequences.len()
        );
        ensure!(
            !is_list || block_table.is_none(),
            "{name} lists {count} tensors, and with a block table must list one"
        );
        let outer = match block_table {
            Some(_) => key.first().shape()[0],
            None if is_list => 1,
            None => query.shape()[0],
        };
        for (number, tensor) in self.tensors.iter().enumerate() {
            tensor.expect_dtype(&[if self.scale.is_some() { DType::I8 } else { query.dtype() }])?;
            let shape = tensor.shape();
            let given = [shape[0], shape[1], shape[2], shape[3..].iter().product()];
            let needed = [outer, key.heads(), key.rows(number), size];
            ensure!(
                given == needed,
                "the batch or blocks, heads, rows and head size of {name} are {given:?}, and must be {needed:?}"
            );
        }
        let mut blocks = 1;
        if let Some(table) = block_table {
            table.expect_dtype(&[DType::I32])?;
            table.expect_rank(2)?;
            let (name, shape) = (table.name(), table.shape());
            ensure!(shape[0] >= sequences.len(), "{name} has shape {shape:?}, for {} sequences", sequences.len());
            blocks = shape[1];
        }
        for (number, sequence) in sequences.iter().enumerate() {
            let (needed, room) = (sequence.keys.end, blocks.saturating_mul(self.rows(number)));
            let holder = block_table.as_ref().map_or(name, Tensor::name);
            ensure!(needed <= room, "the lengths ask for {needed} keys, and {holder} has room for {room}");
        }
        for factor in self.scale.iter().chain(&self.offset) {
            factor.expect_float()?;
            attention.spread_factor(self, factor)?;
        }
        Ok(())
    }

    /// Says that `job` reads only the rows of a paged cache that the queries may see.
    fn declare_blocks(&self, attention: &Attention, job: Job) -> Job {
        let Some(table) = attention.block_table.clone() else { return job };
        let seen: Vec<_> =
            attention.sequences.iter().map(|it| attention.candidates(it, &(0..it.queries.len()))).collect();
        let cache = self.first().clone();
        let (blocks, rows) = (cache.shape()[0], self.rows(0));
        let find = move |visit: &mut dyn FnMut(Tensor)| {
            for (number, keys) in seen.iter().enumerate().filter(|(_, keys)| !keys.is_empty()) {
                for column in keys.start / rows..keys.end.div_ceil(rows) {
                    // A wrong number fails the job only if the mask lets it be used.
                    if let Ok(block) = block_number(&table, [number, column], blocks) {
                        visit(cache.select(0, block).narrow(1, 0, rows.min(keys.end - column * rows)));
                    }
                }
            }
            Ok(())
        };
        job.using_parts(self.first(), Box::new(find))
    }
}
