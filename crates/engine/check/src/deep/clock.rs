//! Vector clocks: how much of each stream's work, and of the host's, is known to come first.

/// The place of the host in every clock. We cannot see the program's mutexes, so its threads share one.
pub const HOST: usize = 0;

/// A moment of the host or of one stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch {
    pub slot: usize,
    pub time: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Clock(Vec<u64>);

impl Clock {
    pub fn get(&self, slot: usize) -> u64 {
        self.0.get(slot).copied().unwrap_or(0)
    }

    pub fn set(&mut self, slot: usize, time: u64) {
        self.0.resize(self.0.len().max(slot + 1), 0);
        self.0[slot] = time;
    }

    pub fn knows(&self, epoch: Epoch) -> bool {
        self.get(epoch.slot) >= epoch.time
    }

    /// Learns all that `other` knows.
    pub fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, &theirs)| *own = theirs.max(*own));
    }

    /// Keeps only what `other` knows too.
    pub fn meet(&mut self, other: &Self) {
        self.0.truncate(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(own, &theirs)| *own = theirs.min(*own));
    }
}
