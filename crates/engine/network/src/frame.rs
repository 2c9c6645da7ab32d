//! The bytes of one message. Large buffers are used again, since a new one costs a fault for each page.

use std::ops::{Deref, DerefMut};

use parking_lot::Mutex;

const MOST_SPARE: usize = 32;
static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

pub struct Frame(Vec<u8>);

impl Frame {
    /// The most data that a frame carries beside its heading.
    pub const DATA: usize = 256 << 10;
    /// No frame is longer.
    pub const MAX: usize = Self::DATA + 64;
    /// Up to here, a buffer of the exact size is cheap.
    pub(crate) const SMALL: usize = 32 << 10;

    /// An empty frame with room for `len` bytes.
    pub fn with_capacity(len: usize) -> Self {
        if len <= Self::SMALL {
            return Self(Vec::with_capacity(len));
        }
        Self(SPARE.lock().pop().unwrap_or_else(|| Vec::with_capacity(Self::MAX)))
    }

    pub(crate) fn free_spares() {
        *SPARE.lock() = Vec::new();
    }
}

impl From<&[u8]> for Frame {
    fn from(bytes: &[u8]) -> Self {
        let mut frame = Self::with_capacity(bytes.len());
        frame.extend_from_slice(bytes);
        frame
    }
}

impl Deref for Frame {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Frame {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if self.0.capacity() == Self::MAX {
            self.0.clear();
            let mut spare = SPARE.lock();
            if spare.len() < MOST_SPARE {
                spare.push(std::mem::take(&mut self.0));
            }
        }
    }
}
