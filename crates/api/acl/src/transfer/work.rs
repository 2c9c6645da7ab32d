//! Copies that are more than one range to another.

use sim::memory::{Memory, Page, Place, Region};
use sim::stream::{Access, ExecutionError, Nature, Work};

use super::ranges::{CopyRanges, region};
use crate::prelude::*;

/// Memory that the runtime takes for a task, and frees with it.
pub struct Scratch {
    memory: &'static Memory,
    pub region: Region,
}

impl Scratch {
    pub fn new(runtime: &Runtime, place: Place, len: usize) -> Reply<Self> {
        let memory = runtime.sim.memory;
        let addr = memory.allocate(place, len.max(1), Page::Normal).map_err(failure::memory)?;
        memory.mark_internal(addr);
        Ok(Self { memory, region: region(runtime, "scratch", addr, len)? })
    }

    pub fn write(&self, bytes: &[u8]) -> Reply {
        self.memory.bytes(&self.region).map_err(|error| failure::access("scratch", error))?.write(0, bytes);
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A reset of the device may have freed it, and the address may be another block's by now.
        _ = self.memory.free(self.region.addr(), |block| block.id == self.region.block());
    }
}

/// An upload whose source was copied at the call.
pub struct StagedUpload {
    to: Region,
    buffer: Scratch,
}

impl StagedUpload {
    pub fn new(runtime: &Runtime, ranges: CopyRanges) -> Reply<Self> {
        let buffer = Scratch::new(runtime, Place::Pinned, ranges.from.size())?;
        runtime.perform(&CopyRanges { to: buffer.region, ..ranges }.copy())?;
        Ok(Self { to: ranges.to, buffer })
    }
}

impl Work for StagedUpload {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        Ok(memory.copy(&self.to, &self.buffer.region)?)
    }

    fn accesses(&self) -> Vec<Access> {
        vec![Access::Write(self.to)]
    }
}

/// A copy of `height` rows of `width` bytes.
pub struct RowCopy {
    pub ranges: CopyRanges,
    pub to_pitch: usize,
    pub from_pitch: usize,
    pub width: usize,
    pub height: usize,
}

impl RowCopy {
    fn is_dense(&self) -> bool {
        [self.from_pitch, self.to_pitch] == [self.width; 2]
    }

    fn rows(&self, side: Region, pitch: usize) -> impl Iterator<Item = Region> {
        let (count, width) = if self.is_dense() { (1, side.size()) } else { (self.height, self.width) };
        (0..count).filter_map(move |row| side.part(row * pitch, width))
    }
}

impl Work for RowCopy {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        // Opening the whole range would commit the pages between the rows.
        if self.is_dense() || self.to_pitch.max(self.from_pitch) - self.width > Page::Normal.bytes() {
            let mut pairs = self.rows(self.ranges.to, self.to_pitch).zip(self.rows(self.ranges.from, self.from_pitch));
            return Ok(pairs.try_for_each(|(to, from)| memory.copy(&to, &from))?);
        }
        let to = memory.bytes(&self.ranges.to)?;
        let from = memory.bytes(&self.ranges.from)?;
        for row in 0..self.height {
            to.copy_from(row * self.to_pitch, &from, row * self.from_pitch, self.width);
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        let pairs = self.rows(self.ranges.from, self.from_pitch).zip(self.rows(self.ranges.to, self.to_pitch));
        pairs.flat_map(|(from, to)| [Access::Read(from), Access::Write(to)]).collect()
    }

    fn nature(&self) -> Nature {
        Nature::Copies
    }
}
