//! What a launch needs of the kernels of other ranks, which run at the same time and share windows of memory with it.

use std::time::Duration;

use crate::mistake::Mistake;

/// An allocation that other ranks use too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub group: usize,
    pub rank: u32,
}

pub trait Peers {
    /// The launch is about to use the memory at `address` for the first time. An error says why it cannot.
    fn open(&self, address: usize) -> Result<Option<Window>, String>;

    /// Keeps the peers out of `window` until [`Self::unlock`].
    fn lock(&self, window: Window);

    fn unlock(&self, window: Window);

    fn note_write(&self, window: Window);

    /// The launch has got on, so the peers should look at what it has written.
    fn advance(&self);

    /// Sleeps until a peer has got on, for at most `longest`, and says whether one has.
    fn sleep(&self, longest: Duration) -> bool;

    /// Only a peer's write can move the launch on. An error says why that will not come.
    fn check_progress(&self) -> Result<(), Mistake>;
}
