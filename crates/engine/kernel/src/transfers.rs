//! A step's reads and writes, each checked against its buffer and noted for the search for races.

use std::ops::Range;

use check::FindingKind;
use sim::memory::AccessError;

use crate::architecture::{Buffer, Pipe, Space};
use crate::global::Refusal;
use crate::marks::{Data, FRESH_BYTE, Mark, UNWRITTEN};
use crate::mistake::{Mistake, Outcome};
use crate::step::Step;

fn verb(writes: bool) -> &'static str {
    if writes { "write" } else { "read" }
}

impl Step<'_, '_> {
    #[inline]
    pub(crate) fn note(&mut self, writes: bool, space: Space, range: Range<usize>) {
        match (space, writes) {
            (Space::Global, true) => self.core.polls.wrote(),
            (Space::Global, false) => self.core.polls.read(&range),
            _ => {}
        }
        self.core.polls.rereads.has_looked |= !writes && self.pipe == Pipe::SCALAR;
        if let Some(history) = &mut self.core.history {
            history.note(writes, space, range);
        }
    }

    /// For a global access of a launch that uses windows. A read comes with its bytes.
    fn note_among_peers(&mut self, range: Range<usize>, read: Option<&[u8]>) {
        let is_window = self.launch.global.is_window(range.start);
        match read {
            Some(bytes) => self.core.polls.rereads.read(range, bytes, is_window),
            None => self.core.polls.rereads.wrote(range),
        }
        if let Some(history) = &mut self.core.history {
            history.uses_window[usize::from(read.is_none())] |= is_window;
        }
    }

    /// The instruction reads a count that the communication server keeps, as if at `address`.
    pub fn poll_server(&mut self, address: usize, count: u32) {
        let (polls, range) = (&mut self.core.polls, address..address + 1);
        polls.read(&range);
        if self.launch.global.has_windows {
            polls.rereads.has_looked = true;
            polls.rereads.read(range, &count.to_ne_bytes(), false);
        }
    }

    #[cold]
    pub(crate) fn refused(&mut self, refusal: Refusal, range: &Range<usize>, origin: usize, writes: bool) -> Mistake {
        let access = format!("a {} of {} bytes at {:#x}", verb(writes), range.len(), range.start);
        let within =
            "check the offset and the length of this block's share, above all the last one's; or allocate more";
        self.culprit = Some(origin);
        match refusal {
            Refusal::NotDevice => Mistake::new(
                FindingKind::OutOfBounds,
                format!("{access} is not in device memory"),
                "check the offset, and pass the kernel pointers to device memory, not the host's",
            ),
            Refusal::Strayed(meant) => Mistake::new(
                FindingKind::OutOfBounds,
                format!("{access} is outside its allocation, the {} bytes at {}", meant.asked(), meant.addr),
                within,
            ),
            Refusal::Memory(error @ (AccessError::Overrun { .. } | AccessError::Stray(_))) => Mistake::new(
                FindingKind::OutOfBounds,
                format!("a {} leaves its allocation: {error}", verb(writes)),
                within,
            ),
            Refusal::Memory(error @ AccessError::Freed(_)) => {
                Mistake::new(FindingKind::UseAfterFree, error.to_string(), "free the memory after the kernel has run")
            }
            Refusal::Unreachable(reason) => Mistake::failure(format!("{access} is refused: {reason}")),
            Refusal::Memory(error) => Mistake::failure(format!("{access} is refused: {error}")),
        }
    }

    #[inline]
    pub(crate) fn check_local(&mut self, index: u8, buffer: &Buffer, range: &Range<usize>, writes: bool) -> Outcome {
        let size = self.launch.architecture.memories[usize::from(index)].size;
        if range.start < buffer.bounds.start || range.end > buffer.bounds.end.min(size) {
            return self.left_local(index, buffer, range, writes);
        }
        Ok(())
    }

    #[cold]
    fn left_local(&mut self, index: u8, buffer: &Buffer, range: &Range<usize>, writes: bool) -> Outcome {
        let memory = &self.launch.architecture.memories[usize::from(index)];
        let access = format!("a {} of {} bytes at {:#x}", verb(writes), range.len(), range.start);
        let fix = "check the count, the repeats and the strides, or make the buffer larger";
        if range.end > memory.size {
            let message = format!("{access} leaves {}, which has {} bytes", memory.name, memory.size);
            return Err(Mistake::new(FindingKind::OutOfBounds, message, fix).into());
        }
        let Range { start, end } = buffer.bounds;
        let message = format!("{access} leaves its buffer, the {} bytes of {} at {start:#x}", end - start, memory.name);
        let mistake = Mistake::new(FindingKind::OutOfBounds, message, fix);
        self.report(if buffer.is_hand_placed { mistake.warning() } else { mistake });
        Ok(())
    }

    /// Checks that the first `len` bytes of a local `buffer` exist, and accesses nothing.
    pub fn check_bounds(&mut self, buffer: &Buffer, len: usize) -> Outcome {
        let Space::Local(index) = buffer.space else { return Ok(()) };
        self.check_local(index, buffer, &(buffer.address..buffer.address.saturating_add(len)), false)
    }

    /// The `len` bytes at `offset`, and their marks unless all are clean.
    #[inline]
    pub fn read(&mut self, buffer: &Buffer, offset: usize, len: usize) -> Outcome<(&[u8], &[Mark])> {
        let start = buffer.address.wrapping_add(offset);
        let range = start..start.saturating_add(len);
        match buffer.space {
            _ if len == 0 => Ok((&[], &[])),
            Space::Global => self.read_global(range, buffer.bounds.start),
            Space::Local(index) => {
                self.check_local(index, buffer, &range, false)?;
                self.note(false, buffer.space, range.clone());
                Ok(self.core.memories[usize::from(index)].read(range))
            }
        }
    }

    fn read_global(&mut self, range: Range<usize>, origin: usize) -> Outcome<(&[u8], &[Mark])> {
        let global = &mut self.launch.global;
        let pointer = match global.open(range.clone(), origin, false) {
            Ok(pointer) => pointer.cast_const(),
            Err(Refusal::NotDevice) if global.is_static(range.start) && global.is_static(range.end - 1) => {
                std::ptr::with_exposed_provenance(range.start)
            }
            Err(refusal) => return self.read_beyond(refusal, range, origin),
        };
        self.note(false, Space::Global, range.clone());
        self.launch.global.marks(range.clone(), &mut self.launch.scratch.marks);
        // SAFETY: the range is open until the next access, which the borrow of `self` puts off. Its values are only
        // copied or computed with, so a write by another stream meanwhile just gives other numbers.
        let bytes = unsafe { std::slice::from_raw_parts(pointer, range.len()) };
        if self.launch.global.has_windows {
            self.note_among_peers(range, Some(bytes));
        }
        Ok((bytes, &self.launch.scratch.marks))
    }

    /// A card lets a read run a little past its allocation. So the kernel goes on, with bytes that nothing wrote.
    #[cold]
    fn read_beyond(&mut self, refusal: Refusal, range: Range<usize>, origin: usize) -> Outcome<(&[u8], &[Mark])> {
        const NEAR: usize = 2 << 20;
        let block = self.launch.global.memory.block(crate::global::addr(origin)).ok().flatten();
        let end = block.map(|block| block.addr.get() + block.len);
        let is_near = |end: &usize| range.start >= origin && (*end + 1..*end + NEAR).contains(&range.end);
        let mistake = self.refused(refusal, &range, origin, false);
        let Some(end) = end.filter(is_near).filter(|_| self.launch.host.checker.is_some()) else {
            return Err(mistake.into());
        };
        self.report(mistake);
        let mut data = Data::default();
        if range.start < end {
            let (bytes, marks) = self.read_global(range.start..end, origin)?;
            data.push(bytes, marks);
        }
        data.bytes.resize(range.len(), FRESH_BYTE);
        data.marks.resize(if data.marks.is_empty() { 0 } else { range.len() }, UNWRITTEN);
        self.launch.scratch = data;
        Ok(self.launch.scratch.part(0, range.len()))
    }

    /// The `len` bytes at `offset`, for the caller to fill. They get `marks`, or are clean if that is empty.
    #[inline]
    pub fn write(&mut self, buffer: &Buffer, offset: usize, len: usize, marks: &[Mark]) -> Outcome<&mut [u8]> {
        let start = buffer.address.wrapping_add(offset);
        let range = start..start.saturating_add(len);
        match buffer.space {
            _ if len == 0 => Ok(&mut []),
            Space::Global => {
                // A row's end may be padding, but its start is a result.
                if let Some(&mark) = marks.first().filter(|&&mark| mark > UNWRITTEN && offset == 0) {
                    self.report_unwritten(mark, "is stored in global memory", true);
                }
                let origin = buffer.bounds.start;
                let opened = self.launch.global.open(range.clone(), origin, true);
                let pointer = opened.map_err(|refusal| self.refused(refusal, &range, origin, true))?;
                self.note(true, Space::Global, range.clone());
                if self.launch.global.has_windows {
                    self.note_among_peers(range.clone(), None);
                }
                self.launch.global.set_marks(range, marks);
                // SAFETY: as in `read_global`.
                Ok(unsafe { std::slice::from_raw_parts_mut(pointer, len) })
            }
            Space::Local(index) => {
                self.check_local(index, buffer, &range, true)?;
                self.note(true, buffer.space, range.clone());
                Ok(self.core.memories[usize::from(index)].write(range, marks))
            }
        }
    }

    /// The ranges may overlap.
    #[inline]
    pub fn copy(&mut self, to: &Buffer, to_offset: usize, from: &Buffer, from_offset: usize, len: usize) -> Outcome {
        if to.space == from.space {
            let data = self.gather(from, [(from_offset, len)])?;
            return self.scatter(to, [(to_offset, len)], &data);
        }
        let (bytes, marks) = self.read(from, from_offset, len)?;
        let (source, marks) = (bytes.as_ptr(), marks.to_vec());
        let target = self.write(to, to_offset, len, &marks)?;
        // SAFETY: a write to another space leaves the source where it is.
        unsafe { source.copy_to_nonoverlapping(target.as_mut_ptr(), len) };
        Ok(())
    }

    /// Reads each run, which is an offset and a length, and joins them.
    #[inline]
    pub fn gather(&mut self, buffer: &Buffer, runs: impl IntoIterator<Item = (usize, usize)>) -> Outcome<Data> {
        let mut data = Data::default();
        for (offset, len) in runs {
            let (bytes, marks) = self.read(buffer, offset, len)?;
            data.push(bytes, marks);
        }
        Ok(data)
    }

    /// Deals `data` out to the runs.
    #[inline]
    pub fn scatter(&mut self, buffer: &Buffer, runs: impl IntoIterator<Item = (usize, usize)>, data: &Data) -> Outcome {
        let mut start = 0;
        for (offset, len) in runs {
            let (bytes, marks) = data.part(start, len);
            self.write(buffer, offset, len, marks)?.copy_from_slice(bytes);
            start += len;
        }
        Ok(())
    }
}
