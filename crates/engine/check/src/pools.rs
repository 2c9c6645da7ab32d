//! The blocks that a program cuts from its allocations itself, and declares: their bounds, lifetimes and leaks.
//!
//! An access is checked when it is queued, so the verdict does not depend on when it runs.

use std::collections::BTreeMap;
use std::ops::Range;

use sim::Call;
use sim::memory::{Addr, Block, Memory, Region};
use sim::observe::Label;
use sim::stream::Point;

use crate::leaks::{Leftover, LeftoverId, Release};
use crate::pending::Pending;
use crate::{Advisor, Finding, FindingKind};

/// A block remembers its last task on this many streams.
const USERS: usize = 16;

/// Who makes an access: a task, or without one the host.
#[derive(Clone, Copy)]
pub struct User {
    pub call: Call,
    pub task: Option<(Point, Label)>,
    /// It names its memory only when it runs.
    pub is_late: bool,
}

struct PoolBlock {
    id: u64,
    region: Region,
    declared: Call,
    freed: Option<Call>,
    users: Vec<(Point, Label, Call)>,
}

/// An allocation or a mapping that blocks were cut from.
struct Arena {
    block: Block,
    /// Some of its blocks were freed in a stream's order, so a kernel that runs now may belong to earlier ones.
    is_ordered: bool,
}

#[derive(Default)]
pub struct Pools {
    /// By start. They do not overlap. A freed block stays until another takes its place.
    blocks: BTreeMap<usize, PoolBlock>,
    arenas: BTreeMap<usize, Arena>,
    /// Blocks that were still in use when their arena was freed.
    abandoned: Vec<Leftover>,
    last_id: u64,
}

fn span(region: &Region) -> Range<usize> {
    region.addr().get()..region.addr().get() + region.size()
}

impl PoolBlock {
    fn name(&self) -> String {
        format!("the pool's block of {} bytes at {}", self.region.size(), self.region.addr())
    }

    /// Adds where it was freed and declared.
    fn explain(&self, finding: Finding) -> Finding {
        let finding = self.freed.iter().fold(finding, |finding, &call| finding.with("freed", call, None));
        finding.with(format!("{}, declared", self.name()), self.declared, None)
    }

    fn leftover(&self) -> Option<Leftover> {
        self.freed.is_none().then(|| Leftover {
            id: LeftoverId::PoolBlock(self.id),
            call: self.declared,
            noun: "a pool",
            bytes: Some(self.region.size()),
            release: Release::With("the pool's own call, and npushim_pool_free"),
        })
    }
}

impl Pools {
    fn overlapping(&self, range: Range<usize>) -> impl Iterator<Item = &PoolBlock> {
        let earlier = self.blocks.range(..range.end).rev().map(|(_, block)| block);
        earlier.take_while(move |block| span(&block.region).end > range.start)
    }

    fn arena(&mut self, addr: usize) -> Option<&mut Arena> {
        let (start, arena) = self.arenas.range_mut(..=addr).next_back()?;
        (addr - start < arena.block.len).then_some(arena)
    }

    /// The current call declares a block. It fails if that overlaps one in use.
    pub fn declare(&mut self, region: Region, memory: &Memory) -> Result<(), Box<Finding>> {
        if let Some(other) = self.overlapping(span(&region)).find(|block| block.freed.is_none()) {
            let message =
                format!("{} bytes at {} overlap {}, which is in use", region.size(), region.addr(), other.name());
            let finding = Finding::error(FindingKind::OutOfBounds, Call::current().name, message).here("declared");
            return Err(other.explain(finding).fixed_by("give each byte to one block at a time".to_owned()).into());
        }
        let replaced: Vec<_> = self.overlapping(span(&region)).map(|block| block.region.addr().get()).collect();
        replaced.iter().for_each(|start| _ = self.blocks.remove(start));
        for block in memory.blocks_of(&region) {
            self.arenas.entry(block.addr.get()).or_insert(Arena { block, is_ordered: false });
        }
        self.last_id += 1;
        let block = PoolBlock { id: self.last_id, region, declared: Call::current(), freed: None, users: Vec::new() };
        self.blocks.insert(region.addr().get(), block);
        Ok(())
    }

    /// The current call frees a block. `Ok` has a finding if a task that uses it is pending, unless `is_ordered`.
    pub fn free(
        &mut self,
        addr: Addr,
        is_ordered: bool,
        pending: &Pending,
        advisor: Advisor,
    ) -> Result<Option<Finding>, Box<Finding>> {
        let call = Call::current();
        let Some(block) = self.blocks.get_mut(&addr.get()).filter(|block| block.freed.is_none()) else {
            return Err(self.invalid_free(addr).into());
        };
        let user = std::mem::take(&mut block.users).into_iter().find(|&(point, ..)| !is_ordered && pending.has(point));
        let finding = user.map(|(_, stream, user)| {
            let message = format!("{} is freed while a task of {} on {stream} is pending", block.name(), user.name);
            let finding = Finding::error(FindingKind::UseAfterFree, call.name, message).here("freed");
            let fix = format!("{} before the block goes back to the pool", advisor.about(user).synchronize);
            block.explain(finding.with("used", user, Some(stream))).fixed_by(fix)
        });
        block.freed = Some(call);
        if let Some(arena) = self.arena(addr.get()) {
            arena.is_ordered |= is_ordered;
        }
        Ok(finding)
    }

    fn invalid_free(&self, addr: Addr) -> Finding {
        let block = self.overlapping(addr.get()..addr.get().saturating_add(1)).next();
        let message = match block {
            Some(block) if block.region.addr() == addr => format!("{} was already freed", block.name()),
            Some(block) => format!("{addr} lies inside {}", block.name()),
            None => format!("{addr} is in no block that a pool has declared"),
        };
        let finding = Finding::error(FindingKind::InvalidFree, Call::current().name, message).here("passed");
        let fix = "free each block once, by the pointer that the pool gave";
        block.into_iter().fold(finding, |finding, block| block.explain(finding)).fixed_by(fix.to_owned())
    }

    /// Notes an access, and gives the mistake in it.
    pub fn access(&mut self, region: Region, user: User, memory: &Memory) -> Option<Finding> {
        let Range { start, end } = span(&region);
        let arena = self.arena(start).filter(|arena| start < end && !(user.is_late && arena.is_ordered))?.block;
        let containing = self.blocks.range_mut(..=start).next_back().map(|(_, block)| block);
        if let Some(block) = containing.filter(|block| block.freed.is_none() && end <= span(&block.region).end) {
            if let Some((point, stream)) = user.task {
                block.users.retain(|(other, ..)| other.stream != point.stream);
                block.users.truncate(USERS - 1);
                block.users.insert(0, (point, stream, user.call));
            }
            return None;
        }
        // The pool itself may clear all of an arena that it is not using.
        let is_whole = start == arena.addr.get() && region.size() >= arena.asked();
        if is_whole && self.overlapping(start..end).all(|block| block.freed.is_some()) {
            return None;
        }
        Some(self.bad_access(region, user, memory))
    }

    fn bad_access(&self, region: Region, user: User, memory: &Memory) -> Finding {
        let Range { start, end } = span(&region);
        let bytes = format!("{} bytes at {}", region.size(), region.addr());
        let block = self.overlapping(start..start + 1).next();
        let within = "pass a size and an offset that stay inside one block of the pool";
        let (kind, message, fix) = match block {
            Some(block) if block.freed.is_some() => {
                let message = format!("{bytes} are in {}, which was freed", block.name());
                (FindingKind::UseAfterFree, message, "free the block after its last use")
            }
            Some(block) => {
                let past = end - span(&block.region).end;
                (
                    FindingKind::OutOfBounds,
                    format!("{bytes} reach {past} bytes past the end of {}", block.name()),
                    within,
                )
            }
            None => (FindingKind::OutOfBounds, format!("{bytes} start in no block that the pool has declared"), within),
        };
        let finding = Finding::error(kind, user.call.name, message);
        let finding = if user.call == Call::current() && !user.is_late {
            finding.here("used")
        } else {
            finding.with("used", user.call, user.task.map(|(_, stream)| stream))
        };
        let finding = match block {
            Some(block) => block.explain(finding),
            None => finding.about(memory.lifetime(region.addr())),
        };
        finding.fixed_by(fix.to_owned())
    }

    /// An allocation or a mapping is gone, and with it any blocks in it.
    pub fn arena_freed(&mut self, arena: &Block) {
        let start = arena.addr.get();
        if self.arenas.get(&start).is_none_or(|known| known.block.id != arena.id) {
            return;
        }
        self.arenas.remove(&start);
        let starts: Vec<_> = self.blocks.range(start..start + arena.len).map(|(&start, _)| start).collect();
        self.abandoned.extend(starts.iter().filter_map(|start| self.blocks.remove(start)?.leftover()));
    }

    pub fn leftovers(&self) -> Vec<Leftover> {
        self.abandoned.iter().copied().chain(self.blocks.values().filter_map(PoolBlock::leftover)).collect()
    }
}
