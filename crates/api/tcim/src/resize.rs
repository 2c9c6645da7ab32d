//! The resizer of `tcim::ImageOps`, as an operation that the simulator's checks see.

use std::sync::Arc;

use ffi::Reply;
use houmo::model::Info;
use houmo::model::image::{self, Interpolation, Window};
use sim::memory::Memory;
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::status::refusal;
use crate::tensor::TcimTensor;
use crate::transfer;
use crate::view::{Footprint, View, scratch};

struct Resize {
    source: (Info, View),
    target: (Info, View),
    window: Window,
    interpolation: Interpolation,
}

pub fn resize(source: &TcimTensor, window: Window, interpolation: Interpolation, target: &TcimTensor) -> Reply {
    image::check_resize(&source.info, window, &target.info).map_err(refusal)?;
    let [source, target] = [source, target].map(|tensor| (tensor.info.clone(), tensor.view()));
    transfer::check_source(&source.1)?;
    let written = target.1.clone();
    transfer::perform(&Op::Work(Arc::new(Resize { source, target, window, interpolation })), &written)
}

impl Work for Resize {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let Self { source: (from, source), target: (to, target), .. } = self;
        let mut result = scratch(to.dense_size())?;
        image::resize(from, &source.read_dense(from, memory)?, self.window, self.interpolation, to, &mut result);
        Ok(target.write_dense(to, &result, memory)?)
    }

    fn accesses(&self) -> Vec<Access> {
        let reads = self.source.1.regions().iter().copied().map(Access::Read);
        reads.chain(self.target.1.regions().iter().copied().map(Access::Write)).collect()
    }
}
