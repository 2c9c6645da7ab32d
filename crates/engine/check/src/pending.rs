//! Memory that is freed right after a task named it, found at almost no cost.
//!
//! Once the host learns of any completion, all tasks so far count as complete. What slips through still shows: a
//! task that has not run fails when it does, and `--check all` knows the exact order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use sim::Call;
use sim::memory::Region;
use sim::observe::{Label, TaskInfo};
use sim::stream::{Op, Word};

/// Blocks share these buckets by id. A collision forgets the earlier use.
const BUCKETS: usize = 256;
/// The host may poll a write this small to its memory, to learn that the stream got there.
pub const FLAG_BYTES: usize = 8;

#[derive(Clone, Copy)]
struct Use {
    block: u64,
    call: Call,
    stream: Label,
}

pub struct Pending {
    /// Rises whenever the host may have seen work complete. Only a use of this generation is certainly pending.
    generation: AtomicU64,
    /// For each bucket, the generation of its use, so that most frees take no lock.
    generations: [AtomicU64; BUCKETS],
    uses: Mutex<[Option<Use>; BUCKETS]>,
}

impl Default for Pending {
    fn default() -> Self {
        Self {
            generation: AtomicU64::new(1),
            generations: [const { AtomicU64::new(0) }; BUCKETS],
            uses: Mutex::new([None; BUCKETS]),
        }
    }
}

pub fn is_flag(region: &Region) -> bool {
    region.size() <= FLAG_BYTES && !region.place().is_device()
}

/// Whether the host can tell, without a call, that the stream has started `op`, other than by its accesses.
pub fn tells_the_host(op: &Op) -> bool {
    match op {
        Op::Post { .. } => true,
        Op::Signal { word: Word::Memory(region), .. } => is_flag(region),
        _ => false,
    }
}

/// Whether a host that leaves `op` to the background may be polling its result. A free after that is no
/// mistake, since the task is over once its data is there. Races are still reported.
pub fn may_be_polled(op: &Op) -> bool {
    let mut writes_host_memory = false;
    op.for_each_access(|access| writes_host_memory |= access.writes() && !access.region().place().is_device());
    writes_host_memory
}

impl Pending {
    #[inline]
    pub fn queued(&self, task: &TaskInfo) {
        let generation = self.generation.load(Relaxed);
        let mut uses = self.uses.lock();
        // A signal can reach the host through a copy or another process.
        let mut is_visible = matches!(task.op, Op::Post { .. } | Op::Signal { .. });
        task.op.for_each_access(|access| {
            let block = access.region().block();
            let bucket = block as usize % BUCKETS;
            uses[bucket] = Some(Use { block, call: task.call, stream: task.stream });
            self.generations[bucket].store(generation, Relaxed);
            is_visible |= access.writes() && is_flag(&access.region());
        });
        if is_visible {
            self.assume_all_complete();
        }
    }

    /// The scheduler's lock is held for this and for [`Self::queued`].
    #[inline]
    pub fn assume_all_complete(&self) {
        self.generation.store(self.generation.load(Relaxed) + 1, Relaxed);
    }

    #[inline]
    pub fn may_have_user(&self, block: u64) -> bool {
        self.generations[block as usize % BUCKETS].load(Relaxed) == self.generation.load(Relaxed)
    }

    /// A task that names `block`, and is certainly pending.
    pub fn take_user(&self, block: u64) -> Option<(Call, Label)> {
        let last = self.uses.lock()[block as usize % BUCKETS].take_if(|last| last.block == block)?;
        self.may_have_user(block).then_some((last.call, last.stream))
    }
}
