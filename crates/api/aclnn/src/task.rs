//! An operator as work on a stream.

use ascend::abi::{ACL_ERROR_RT_MEMORY_ALLOCATION, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION};
use ascend::failure::{self, TaskError};
use sim::memory::{Memory, Place, Region};
use sim::stream::{Access, Fault, Nature, Work};

use crate::arguments::{Operand, Role};
use crate::descriptors::{TENSORS, row_major_strides};
use crate::executor::Planner;
use crate::prelude::*;

pub struct Task {
    /// With the memory from the lowest element to the highest, for those that the job touches.
    operands: Vec<(Operand, Option<Region>)>,
    planner: Planner,
}

fn region(memory: &Memory, operand: &Operand) -> Reply<Region> {
    let tensor = &operand.placeholder;
    let name = tensor.name();
    if operand.data.is_null() {
        return Err(Rejection::null(&format!("the data of {name}")));
    }
    // SAFETY: the address is refused below unless it is one of ours.
    let lowest = unsafe { Addr::from_ptr(operand.data.as_ptr().wrapping_byte_offset(operand.displacement)) };
    let region = memory.region(lowest, tensor.layout().span().len() * tensor.dtype().size());
    let region = region.map_err(|error| invalid(failure::access(name, error).message()))?;
    if region.place() == Place::Pageable {
        return Err(invalid(format!("{name} is at {lowest}, in ordinary host memory; copy it to the device")));
    }
    Ok(region)
}

impl Task {
    pub fn new(memory: &Memory, operands: Vec<Operand>, planner: Planner) -> Reply<Self> {
        let located = operands.into_iter().map(|operand| {
            let region = operand.is_used.then(|| region(memory, &operand)).transpose()?;
            Ok((operand, region))
        });
        Ok(Self { operands: located.collect::<Reply<_>>()?, planner })
    }
}

/// Tells the caller's descriptor, if that still exists, what shape a result turned out to have.
fn reshape(descriptor: Key, shape: &[usize]) {
    _ = TENSORS.with(descriptor.handle().cast(), "out", |descriptor| {
        descriptor.shape = shape.iter().map(|&size| size as i64).collect();
        descriptor.strides = row_major_strides(&descriptor.shape);
    });
}

fn task_error(error: Error) -> TaskError {
    let code = match error {
        Error::NoMemory(_) => ACL_ERROR_RT_MEMORY_ALLOCATION,
        // The arguments were checked, so this is in the data, such as an index out of range. A kernel traps on that.
        Error::Invalid(_) | Error::Unsupported(_) => ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
    };
    TaskError::new(code, error.to_string())
}

impl Work for Task {
    fn run(&self, memory: &Memory) -> std::result::Result<(), Fault> {
        ops::parallel::wrap_threads(|work| sim::host::sanitizer::hidden(work));
        let mut tensors = Vec::with_capacity(self.operands.len());
        for (Operand { placeholder, .. }, region) in &self.operands {
            tensors.push(match region {
                Some(region) => {
                    let bytes = memory.bytes(region)?;
                    // SAFETY: the range stays mapped while `bytes` lives.
                    unsafe { placeholder.over(bytes.as_ptr(), bytes.size(), bytes) }
                }
                None => placeholder.clone(),
            });
        }
        (self.planner)(&tensors).and_then(Job::run).map_err(task_error)?;
        for ((operand, _), tensor) in self.operands.iter().zip(&tensors) {
            tensor.final_shape().inspect(|shape| reshape(operand.descriptor, shape));
        }
        Ok(())
    }

    fn nature(&self) -> Nature {
        let tensors: Vec<_> = self.operands.iter().map(|(operand, _)| operand.placeholder.clone()).collect();
        if (self.planner)(&tensors).is_ok_and(|job| job.needs_all()) { Nature::Reduces } else { Nature::Opaque }
    }

    fn accesses(&self) -> Vec<Access> {
        let parts_except = |role| {
            let used = self.operands.iter().filter_map(|(operand, region)| Some((operand, (*region)?)));
            used.filter(move |(operand, _)| operand.role != role).flat_map(|(operand, region)| {
                let size = operand.placeholder.dtype().size();
                let ranges = operand.placeholder.layout().footprint().into_iter();
                ranges.filter_map(move |range| region.part(range.start * size, range.len() * size))
            })
        };
        parts_except(Role::Write).map(Access::Read).chain(parts_except(Role::Read).map(Access::Write)).collect()
    }
}
