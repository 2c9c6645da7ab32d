//! Loads and stores that the kernel's own code makes through raw pointers. It asks before each.

use std::ops::Range;

use crate::architecture::{Buffer, Space};
use crate::global::{Refusal, addr};
use crate::marks::CLEAN;
use crate::mistake::Outcome;
use crate::step::Step;

impl Step<'_, '_> {
    /// A pointer through which the kernel's code can reach `buffer`.
    pub fn pointer_to(&mut self, buffer: &Buffer) -> usize {
        match buffer.space {
            Space::Global => buffer.address,
            Space::Local(index) => self.core.memories[usize::from(index)].base().wrapping_add(buffer.address),
        }
    }

    /// The place in this core's local memory that `pointer` leads to.
    pub fn local_at(&self, pointer: usize) -> Option<Buffer> {
        let mut memories = self.core.memories.iter().zip(0..);
        memories.find_map(|(memory, index)| Some(Buffer::at(Space::Local(index), memory.address_of(pointer)?)))
    }

    /// The bytes that were asked for, of the allocation in global memory that `pointer` leads to.
    pub fn allocation(&self, pointer: usize) -> Option<Range<usize>> {
        let block = self.launch.global.memory.block(addr(pointer)).ok()??;
        Some(block.addr.get()..block.addr.get() + block.asked()).filter(|range| range.contains(&pointer))
    }

    /// Checks an access that the kernel is about to make, and makes its address valid.
    pub fn dereference(&mut self, pointer: usize, len: usize, writes: bool) -> Outcome {
        if len == 0 || self.launch.global.is_known_static(pointer) {
            return Ok(());
        }
        let buffer = match self.local_at(pointer) {
            Some(buffer) => buffer,
            None => {
                let range = pointer..pointer.saturating_add(len);
                let global = &mut self.launch.global;
                match global.open(range.clone(), pointer, false).and_then(|host| global.reveal(range.clone(), host)) {
                    Ok(()) => Buffer::at(Space::Global, pointer),
                    Err(Refusal::NotDevice) if global.is_static(pointer) => return Ok(()),
                    Err(refusal) => return Err(self.refused(refusal, &range, pointer, writes).into()),
                }
            }
        };
        if writes {
            return self.write(&buffer, 0, len, &[]).map(drop);
        }
        // It may be copying a whole struct, of which it uses a part.
        if let Some(&mark) = self.read(&buffer, 0, len)?.1.first().filter(|&&mark| mark != CLEAN) {
            self.report_unwritten(mark, "is read through a pointer", false);
        }
        Ok(())
    }
}
