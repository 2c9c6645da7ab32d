//! Moving and clearing tensors, as operations that the simulator's checks see.

use std::sync::Arc;

use houmo::model::Info;
use sim::memory::Memory;
use sim::stream::{Access, Fault, Op, Work};

use crate::tensor::Tensor;
use crate::view::View;

enum Source {
    Tensor(View),
    /// The elements of a tensor of that kind, with no padding.
    Dense(Info, Vec<u8>),
    Zeros,
}

struct Transfer {
    target: View,
    source: Source,
}

/// Between tensors that match.
pub fn copy(target: &Tensor, source: &Tensor) -> Op {
    match (target.dense_region(), source.dense_region()) {
        (Some(to), Some(from)) => Op::Copy { to, from },
        _ => transfer(target, Source::Tensor(source.view())),
    }
}

pub fn upload(target: &Tensor, dense: Vec<u8>) -> Op {
    transfer(target, Source::Dense(target.info.clone(), dense))
}

pub fn zero(target: &Tensor) -> Op {
    target.dense_region().map_or_else(|| transfer(target, Source::Zeros), |to| Op::Fill { to, pattern: [0; 4] })
}

fn transfer(target: &Tensor, source: Source) -> Op {
    Op::Work(Arc::new(Transfer { target: target.view(), source }))
}

impl Work for Transfer {
    fn run(&self, memory: &Memory) -> Result<(), Fault> {
        Ok(match &self.source {
            Source::Tensor(source) => self.target.copy_from(source, memory),
            Source::Dense(info, data) => self.target.write_dense(info, data, memory),
            Source::Zeros => self.target.zero(memory),
        }?)
    }

    fn accesses(&self) -> Vec<Access> {
        let source = if let Source::Tensor(source) = &self.source { Some(source) } else { None };
        let reads = source.into_iter().flat_map(View::regions).map(Access::Read);
        reads.chain(self.target.regions().map(Access::Write)).collect()
    }
}
