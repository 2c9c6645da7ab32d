//! Device memory as one launch sees it: the allocations that it has opened, and their unwritten bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use check::{Checker, KernelUse};
use rangemap::RangeMap;
use sim::host::limits::host_page;
use sim::host::module;
use sim::memory::{Access, AccessError, Addr, Block, Bytes, Memory, Origin, Region, Revealed};
use sim::observe;

use crate::marks::{CLEAN, Mark, UNWRITTEN};
use crate::peers::{Peers, Window};

/// Allocations are opened in pieces of this size, since opening commits pages.
const PIECE: usize = 64 << 10;

pub(crate) fn addr(address: usize) -> Addr {
    // SAFETY: it is never given to `Memory::program_region`.
    unsafe { Addr::from_ptr(std::ptr::with_exposed_provenance(address)) }
}

pub(crate) enum Refusal {
    Memory(AccessError),
    /// The address is not the simulator's.
    NotDevice,
    /// The access lies in another allocation than this one, which its pointer was derived from.
    Strayed(Block),
    /// It is another rank's, and this says why it cannot be used.
    Unreachable(String),
}

impl From<AccessError> for Refusal {
    fn from(error: AccessError) -> Self {
        Self::Memory(error)
    }
}

struct Opened {
    block: Block,
    /// The last piece that was used, and its address.
    piece: Option<(usize, Bytes)>,
    window: Option<Window>,
}

pub(crate) struct GlobalMemory<'a> {
    pub memory: &'a Memory,
    pub peers: &'a dyn Peers,
    /// The window of the last access, which no peer uses until the next access or the end of the instruction.
    held: Option<Window>,
    pub has_windows: bool,
    checker: Option<&'a Checker>,
    is_deep: bool,
    /// By their starts.
    opened: BTreeMap<usize, Opened>,
    revealed: BTreeMap<usize, Revealed<'a>>,
    /// Pages that hold the program's constants and global variables.
    static_pages: BTreeSet<usize>,
    /// The bytes that are not clean.
    marked: RangeMap<usize, Mark>,
}

impl<'a> GlobalMemory<'a> {
    pub fn new(memory: &'a Memory, checker: Option<&'a Checker>, peers: &'a dyn Peers) -> Self {
        let (held, has_windows, opened, revealed, static_pages, marked) = Default::default();
        let is_deep = checker.is_some_and(Checker::is_deep);
        Self { memory, peers, held, has_windows, checker, is_deep, opened, revealed, static_pages, marked }
    }

    fn tell(&self, used: KernelUse) {
        if let (Some(checker), Some(task)) = (self.checker, observe::running()) {
            checker.kernel_used(task, used, self.memory);
        }
    }

    #[cold]
    fn first_use(&mut self, address: usize) -> Result<(), Refusal> {
        self.hold(None);
        let window = self.peers.open(address).map_err(Refusal::Unreachable)?;
        let block = self.memory.block(addr(address))?.ok_or(Refusal::NotDevice)?;
        let whole = self.memory.region(block.addr, block.len)?;
        let start = block.addr.get();
        match self.checker {
            // The checks of streams cannot follow what the peers do there.
            _ if window.is_some() => self.has_windows = true,
            Some(checker) if self.is_deep => {
                for part in checker.unwritten(&whole, self.memory) {
                    self.marked.insert(start + part.start..start + part.end, UNWRITTEN);
                }
            }
            // Without the search for races, all that matters is that the block is in use.
            _ => self.tell(KernelUse::Access(Access::Read(whole))),
        }
        if self.is_deep && !block.place.is_device() {
            self.tell(KernelUse::Opens(whole));
        }
        self.opened.insert(start, Opened { block, piece: None, window });
        Ok(())
    }

    fn opened_at(&self, address: usize) -> Option<&Opened> {
        let (start, opened) = self.opened.range(..=address).next_back()?;
        (address < start + opened.block.len).then_some(opened)
    }

    /// Whether `address` has been opened, and lies in a window.
    pub fn is_window(&self, address: usize) -> bool {
        self.has_windows && self.opened_at(address).is_some_and(|opened| opened.window.is_some())
    }

    /// Takes note of the allocation around `address`, which something other than a core has used.
    pub fn know(&mut self, address: usize) {
        if self.opened_at(address).is_none() {
            _ = self.first_use(address);
        }
    }

    /// Takes `window` from the peers, and leaves them the one that was held.
    #[inline]
    pub fn hold(&mut self, window: Option<Window>) {
        if self.held != window {
            self.held.into_iter().for_each(|held| self.peers.unlock(held));
            window.into_iter().for_each(|window| self.peers.lock(window));
            self.held = window;
        }
    }

    /// The host's address of `range`, which stays valid until the next call. `origin` is what it was derived from.
    #[inline]
    pub fn open(&mut self, range: Range<usize>, origin: usize, writes: bool) -> Result<*mut u8, Refusal> {
        let holds = |opened: &Opened| range.start < opened.block.addr.get() + opened.block.len;
        let Some((&start, opened)) = self.opened.range_mut(..=range.start).next_back().filter(|(_, it)| holds(it))
        else {
            self.first_use(range.start)?;
            return self.open(range, origin, writes);
        };
        let Opened { block, window, .. } = *opened;
        if !(start..=start + block.len).contains(&origin)
            && let Ok(Some(meant)) = self.memory.block(addr(origin))
            && meant.origin == Origin::Allocated
        {
            return Err(Refusal::Strayed(meant));
        }
        let covers = |(first, bytes): &(usize, Bytes)| *first <= range.start && range.end <= first + bytes.size();
        let (first, bytes) = match &mut opened.piece {
            Some(piece) if covers(piece) => piece,
            piece => {
                // Neighbouring mappings are one range, so the end may lie beyond this block.
                self.memory.region(addr(range.start), range.len())?;
                let first = (range.start / PIECE * PIECE).max(start);
                let end = range.end.next_multiple_of(PIECE).min(start + block.len).max(range.end);
                piece.insert((first, self.memory.bytes(&self.memory.region(addr(first), end - first)?)?))
            }
        };
        let pointer = bytes.as_ptr().wrapping_add(range.start - *first);
        self.hold(window);
        window.filter(|_| writes).into_iter().for_each(|window| self.peers.note_write(window));
        // The checks of pinned memory compare its bytes, so they must hear of a write beforehand.
        if writes && self.is_deep && !block.place.is_device() {
            self.tell(KernelUse::Access(Access::Write(self.memory.region(addr(range.start), range.len())?)));
        }
        Ok(pointer)
    }

    /// Lets the kernel's own code dereference `range`, for which [`Self::open`] has just given `pointer`.
    pub fn reveal(&mut self, range: Range<usize>, pointer: *mut u8) -> Result<(), Refusal> {
        if pointer.addr() != range.start {
            for page in range.start / host_page()..range.end.div_ceil(host_page()) {
                if !self.revealed.contains_key(&page) {
                    self.revealed.insert(page, self.memory.reveal(addr(range.start.max(page * host_page())))?);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn is_known_static(&self, address: usize) -> bool {
        self.static_pages.contains(&(address / host_page()))
    }

    /// Whether `address` is in a loaded module, where a kernel's constants lie.
    pub fn is_static(&mut self, address: usize) -> bool {
        self.is_known_static(address)
            || module::locate(address).is_some() && self.static_pages.insert(address / host_page())
    }

    /// Puts the marks of `range` in `marks`, which stays empty if all are clean.
    #[inline]
    pub fn marks(&self, range: Range<usize>, marks: &mut Vec<Mark>) {
        marks.clear();
        if self.marked.is_empty() {
            return;
        }
        for (part, &mark) in self.marked.overlapping(&range) {
            marks.resize(range.len(), CLEAN);
            marks[part.start.max(range.start) - range.start..part.end.min(range.end) - range.start].fill(mark);
        }
    }

    #[inline]
    pub fn set_marks(&mut self, range: Range<usize>, marks: &[Mark]) {
        if !self.marked.is_empty() && self.marked.overlaps(&range) {
            self.marked.remove(range.clone());
        }
        // A peer may write a window at any time.
        if marks.is_empty() || self.is_window(range.start) {
            return;
        }
        let mut start = range.start;
        for run in marks.chunk_by(|one, other| one == other) {
            if run[0] != CLEAN {
                self.marked.insert(start..start + run.len(), run[0]);
            }
            start += run.len();
        }
    }

    /// Another stream, or the host, may have written anything.
    pub fn forget_marks(&mut self) {
        self.marked.clear();
    }

    /// Tells the checks of streams about `ranges`, which are in order.
    pub fn publish(&self, ranges: impl Iterator<Item = Range<usize>>, used: fn(Region) -> KernelUse) {
        let mut ranges = ranges.filter(|range| !self.is_window(range.start)).peekable();
        while let Some(Range { mut start, mut end }) = ranges.next() {
            while let Some(next) = ranges.next_if(|next| next.start == end) {
                end = next.end;
            }
            while let Some(block) = self.memory.block(addr(start)).ok().flatten().filter(|_| start < end) {
                let len = end.min(block.addr.get() + block.len) - start;
                self.memory.region(addr(start), len).into_iter().for_each(|region| self.tell(used(region)));
                start += len;
            }
        }
    }

    /// The parts of `range` that are not clean.
    pub fn marked_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let Range { start, end } = range;
        self.marked.overlapping(range).map(move |(part, _)| part.start.max(start)..part.end.min(end))
    }
}

impl Drop for GlobalMemory<'_> {
    fn drop(&mut self) {
        self.hold(None);
    }
}
