//! Memory that is freed right after a task named it, found at almost no cost.
//!
//! Any completion that the host learns of excuses all tasks so far. What slips through still shows: a task that
//! has not run fails when it does, and `--check all` knows the exact order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use sim::Call;
use sim::memory::Region;
use sim::observe::{Label, Task};
use sim::stream::{Op, Word};

/// Blocks share these places by id. A collision forgets the earlier use.
const PLACES: usize = 256;
/// The host may poll a write this small to its memory, to learn that the stream got there.
pub const FLAG_BYTES: usize = 8;

#[derive(Clone, Copy)]
struct Use {
    block: u64,
    call: Call,
    stream: Label,
}

pub struct Pending {
    /// The least number that is above all the uses which the host may have seen complete.
    era: AtomicU64,
    /// For each place, the era of its use, so that most frees take no lock.
    eras: [AtomicU64; PLACES],
    uses: Mutex<[Option<Use>; PLACES]>,
}

impl Default for Pending {
    fn default() -> Self {
        Self { era: AtomicU64::new(1), eras: [const { AtomicU64::new(0) }; PLACES], uses: Mutex::new([None; PLACES]) }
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

/// Whether a host that leaves `op` to the background may be polling its result. That excuses frees, though not
/// races: the task is really over when the program's data is there.
pub fn may_be_polled(op: &Op) -> bool {
    let mut writes_host_memory = false;
    op.for_each_access(|access| writes_host_memory |= access.writes() && !access.region().place().is_device());
    writes_host_memory
}

impl Pending {
    #[inline]
    pub fn queued(&self, task: &Task) {
        let (era, mut uses) = (self.era.load(Relaxed), self.uses.lock());
        // A signal can reach the host through a copy or another process.
        let mut is_visible = matches!(task.op, Op::Post { .. } | Op::Signal { .. });
        task.op.for_each_access(|access| {
            let (block, place) = (access.region().block(), access.region().block() as usize % PLACES);
            uses[place] = Some(Use { block, call: task.call, stream: task.stream });
            self.eras[place].store(era, Relaxed);
            is_visible |= access.writes() && is_flag(&access.region());
        });
        if is_visible {
            self.excuse_all();
        }
    }

    /// The scheduler's lock is held for this and for [`Self::queued`].
    #[inline]
    pub fn excuse_all(&self) {
        self.era.store(self.era.load(Relaxed) + 1, Relaxed);
    }

    #[inline]
    pub fn may_have_user(&self, block: u64) -> bool {
        self.eras[block as usize % PLACES].load(Relaxed) == self.era.load(Relaxed)
    }

    /// A task that names `block`, and is certainly pending.
    pub fn take_user(&self, block: u64) -> Option<(Call, Label)> {
        let last = self.uses.lock()[block as usize % PLACES].take_if(|last| last.block == block)?;
        self.may_have_user(block).then_some((last.call, last.stream))
    }
}
