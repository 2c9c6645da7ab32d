//! The program's buffer for one input or output, which a card takes on trust.

use check::{Finding, FindingKind, Severity};
use sim::Call;
use sim::memory::{Memory, Region};
use sim::stream::ExecutionError;

use crate::prelude::*;
use crate::transfer::device_region;

pub(super) struct Buffer {
    /// Which input or output it is.
    pub label: String,
    pub addr: Addr,
    /// The size in its `aclDataBuffer`.
    pub size: usize,
    /// The bytes from its address to the end of what the program has allocated there.
    allocated: usize,
    /// All that a run can reach, or `None` if that is nothing.
    reach: Option<Region>,
    /// How much of that a correct run may use.
    expected: usize,
    call: Call,
}

impl Buffer {
    /// `most` is the most that the tensor takes, if that is known.
    pub fn new(runtime: &Runtime, label: String, (addr, size): (Addr, usize), most: Option<usize>) -> Reply<Self> {
        let mut buffer = Self { label, addr, size, allocated: 0, reach: None, expected: 0, call: ffi::current_call() };
        if most == Some(0) || addr.is_null() {
            return Ok(buffer);
        }
        device_region(runtime, &buffer.label, addr, 1)?;
        let memory = runtime.sim.memory;
        let block = memory.block(addr).ok().flatten();
        let rest = |len: fn(&sim::memory::Block) -> usize| {
            block.map_or(0, |it| (it.addr.get() + len(&it)).saturating_sub(addr.get()))
        };
        let wanted = most.unwrap_or(size.max(rest(|block| block.len)));
        let reach = memory.region(addr, wanted).or_else(|_| memory.region(addr, rest(|block| block.len)));
        let reach = reach.map_err(|error| failure::access(&buffer.label, error))?;
        // Mapped memory may go on in the next block.
        buffer.allocated =
            if reach.size() > rest(|block| block.len) { reach.size() } else { rest(|block| block.asked()) };
        buffer.expected = size.min(reach.size());
        buffer.reach = Some(reach);
        Ok(buffer)
    }

    /// What a run declares.
    pub fn region(&self) -> Option<Region> {
        self.reach?.part(0, self.expected).filter(|part| part.size() > 0)
    }

    /// As much of the first `len` bytes as there is. It is a finding if the buffer is smaller.
    fn part(&self, len: usize, size: usize, is_written: bool) -> Option<Region> {
        if len > size.min(self.allocated) {
            let (verb, short) = (if is_written { "writes" } else { "reads" }, len > self.allocated);
            let room = if short {
                format!("only {} are allocated there", self.allocated)
            } else {
                format!("its aclDataBuffer has {size}")
            };
            let message = format!("the model {verb} {len} bytes of {} at {}, and {room}", self.label, self.addr);
            // To read on inside the allocation does no harm if the data is there.
            let severity = if short || is_written { Severity::Error } else { Severity::Warning };
            let finding =
                Finding::new(FindingKind::OutOfBounds, severity, self.call.name, message).whatever_the_numbers();
            let fix = "size the buffer with aclmdlGetInputSizeByIndex or aclmdlGetOutputSizeByIndex, or by its shape";
            ffi::process::report(&finding.with("passed", self.call, None).fixed_by(fix.to_owned()));
        }
        self.reach.and_then(|reach| reach.part(0, len.min(reach.size())))
    }

    /// What lies beyond the allocation reads as new memory does.
    pub fn read(&self, len: usize, memory: &Memory) -> Result<Vec<u8>, ExecutionError> {
        let no_room = |cause: std::io::Error| {
            failure::TaskError::new(ACL_ERROR_RT_MEMORY_ALLOCATION, format!("{}: {cause}", self.label))
        };
        input::room::for_blocks(len).map_err(no_room)?;
        let mut bytes = match self.part(len, self.size, false) {
            Some(part) => memory.bytes(&part)?.to_vec(),
            None => Vec::new(),
        };
        bytes.resize(len, 0xff);
        Ok(bytes)
    }

    /// `size` is what the buffer is taken to have.
    pub fn write(&self, bytes: &[u8], size: usize, memory: &Memory) -> Result<(), ExecutionError> {
        if let Some(part) = self.part(bytes.len(), size, true) {
            memory.bytes(&part)?.write(0, &bytes[..part.size()]);
        }
        Ok(())
    }
}
