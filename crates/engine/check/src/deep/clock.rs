//! Vector clocks: how much of each stream's work, and of the host's, is known to come first.

use smallvec::SmallVec;

/// The place of the host in every clock. We cannot see the program's mutexes, so its threads share one.
pub const HOST: usize = 0;

/// A moment of the host or of one stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch {
    pub slot: usize,
    pub time: u64,
}

/// Clocks are copied at every record and wait, and most programs have few streams.
#[derive(Debug, Default)]
pub struct Clock(SmallVec<[u64; 6]>);

impl Clone for Clock {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Clock {
    pub fn get(&self, slot: usize) -> u64 {
        self.0.get(slot).copied().unwrap_or(0)
    }

    pub fn set(&mut self, slot: usize, time: u64) {
        self.widen(slot + 1);
        self.0[slot] = time;
    }

    #[inline]
    fn widen(&mut self, slots: usize) {
        if slots > self.0.len() {
            self.0.resize(slots, 0);
        }
    }

    pub fn knows(&self, epoch: Epoch) -> bool {
        self.get(epoch.slot) >= epoch.time
    }

    /// Learns all that `other` knows.
    pub fn join(&mut self, other: &Self) {
        self.widen(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(own, &theirs)| *own = theirs.max(*own));
    }

    /// Keeps only what `other` knows too.
    pub fn meet(&mut self, other: &Self) {
        self.0.truncate(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(own, &theirs)| *own = theirs.min(*own));
    }
}
