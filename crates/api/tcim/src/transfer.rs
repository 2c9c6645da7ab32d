//! Moving and clearing memory, as operations that the simulator's checks see. All of the host's copies come here.

use std::sync::Arc;

use ffi::{Reply, current_call, process};
use houmo::model::Info;
use sim::memory::{Memory, Region};
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::run_error::RunError;
use crate::status::bad_access;
use crate::view::{Footprint, View};
use crate::{spoilt, uploads};

pub enum Source {
    Tensor(View),
    /// The elements of a tensor of that kind, with no padding.
    Dense(Info, Vec<u8>),
    Zeros,
}

pub struct Transfer {
    pub target: View,
    pub source: Source,
}

/// Between ranges of one size, which may overlap.
pub fn copy(to: Region, from: Region) -> Reply {
    check_source(&from)?;
    perform(&Op::Copy { to, from }, &to)
}

pub fn fill(to: Region, byte: u8) -> Reply {
    perform(&Op::Fill { to, pattern: [byte; 4] }, &to)
}

impl Transfer {
    pub fn perform(self) -> Reply {
        if let Source::Tensor(source) = &self.source {
            check_source(source)?;
        }
        let target = self.target.clone();
        perform(&Op::Work(Arc::new(self)), &target)
    }
}

pub fn check_source(source: &impl Footprint) -> Reply {
    uploads::wait(process::sim()?.streams, source.regions(), None);
    match spoilt::cause(source) {
        Some(cause) => {
            Err(cause.status.because(format!("this memory holds no result; the latest run failed: {cause}")))
        }
        None => Ok(()),
    }
}

/// Does what a synchronous call asks, beside all streams.
pub fn perform(op: &Op, target: &impl Footprint) -> Reply {
    let scheduler = process::sim()?.streams;
    uploads::wait(scheduler, target.regions(), None);
    scheduler.perform_now(op, current_call()).map_err(|failure| match failure.error {
        ExecutionError::Memory(error) => bad_access(error),
        fault => RunError::of(&fault).into(),
    })?;
    spoilt::clear(target);
    Ok(())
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
        let source = if let Source::Tensor(source) = &self.source { source.regions() } else { &[] };
        let reads = source.iter().copied().map(Access::Read);
        reads.chain(self.target.regions().iter().copied().map(Access::Write)).collect()
    }
}
