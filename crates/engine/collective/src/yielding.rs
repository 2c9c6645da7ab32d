//! The start of a wait. Passing the core from rank to rank costs far less than sleeping and waking. But beside busy
//! threads each yield loses a whole time slice, so the group then stops yielding for a while.

use std::sync::atomic::Ordering::Relaxed;

use crate::futex::now;
use crate::segment::Segment;

/// Times are in microseconds.
pub struct Yielding {
    most_yields: u32,
    longest: u64,
    /// A yield that takes this long went to a thread that computes, and not to a rank that waits.
    slow: u64,
    /// After a slow yield there are none for this many times as long, which bounds the share of time that they waste.
    backoff: u64,
}

pub const ON_ONE_HOST: Yielding = Yielding { most_yields: 32, longest: u64::MAX, slow: 700, backoff: 50 };
/// Messages take longer to come, and a rank that moves a piece through the kernel holds its core for longer.
pub const ACROSS_HOSTS: Yielding = Yielding { most_yields: u32::MAX, longest: 1000, slow: 2000, backoff: 8 };

impl Yielding {
    /// Says whether it was met before it is time to sleep.
    pub fn yield_until(&self, segment: &Segment, is_met: &dyn Fn() -> bool) -> bool {
        let no_yields_until = &segment.group_status().no_yields_until;
        let start = now();
        let mut before = start;
        for _ in 0..self.most_yields {
            if before < no_yields_until.load(Relaxed) || before - start > self.longest {
                break;
            }
            std::thread::yield_now();
            let after = now();
            if after - before > self.slow {
                no_yields_until.store(after + ((after - before) * self.backoff).min(1_000_000), Relaxed);
            }
            if is_met() {
                return true;
            }
            before = after;
        }
        false
    }
}
