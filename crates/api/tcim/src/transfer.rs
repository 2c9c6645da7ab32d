//! Moving and clearing tensors, as operations that the simulator's checks see.

use std::sync::Arc;

use ffi::{Reply, current_call, process};
use houmo::model::Info;
use sim::memory::Memory;
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::run_error::RunError;
use crate::status::bad_access;
use crate::view::View;

pub enum Source {
    Tensor(View),
    /// The elements of a tensor of that kind, with no padding.
    Dense(Info, Vec<u8>),
    Zeros,
}

struct Transfer {
    target: View,
    source: Source,
}

/// Does what a synchronous call asks, beside all streams.
pub fn perform(op: &Op) -> Reply {
    process::sim()?.streams.perform_now(op, current_call()).map_err(|failure| match failure.error {
        ExecutionError::Memory(error) => bad_access(error),
        fault => RunError::of(&fault).into(),
    })
}

/// The operation that fills `target`.
pub fn transfer(target: View, source: Source) -> Op {
    Op::Work(Arc::new(Transfer { target, source }))
}

impl Work for Transfer {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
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
