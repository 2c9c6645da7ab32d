//! What a compiled kernel tells the checks of streams. Unlike a stand-in's views, it is exact.

use sim::memory::{Access, Region};

#[derive(Clone, Copy)]
pub enum KernelUse {
    /// It is about to use this block of host memory, and will say how only afterwards.
    Opens(Region),
    Access(Access),
    /// It waited for this flag, so it follows whatever wrote there.
    Polled(Region),
    /// What it wrote here came from bytes that nothing had written.
    Spoilt(Region),
}
