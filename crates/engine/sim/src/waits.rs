//! The long waits of the layers above, in their own words, for when the process is stopped from outside.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::call::Call;
use crate::host::threads;

/// By thread.
static WAITS: Mutex<BTreeMap<u32, (String, Call)>> = Mutex::new(BTreeMap::new());

/// This thread's wait, which is listed until this is dropped.
#[derive(Default)]
pub struct LongWait(Option<u32>);

impl LongWait {
    /// `text` is a sentence about who waits for what. It replaces the last.
    pub fn describe(&mut self, text: String) {
        WAITS.lock().insert(*self.0.insert(threads::current_id()), (text, Call::current()));
    }
}

impl Drop for LongWait {
    fn drop(&mut self) {
        if let Some(thread) = self.0 {
            WAITS.lock().remove(&thread);
        }
    }
}

/// Each wait, with the call that its thread is in.
pub fn all() -> Vec<(String, Call)> {
    WAITS.lock().values().cloned().collect()
}
