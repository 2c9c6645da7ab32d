//! Messages to the user, each said once.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use input::show;

/// Writes one message under our name.
pub fn say(message: &str) {
    write_line("npushim: ", message);
}

/// Control characters in `message`, which can only be the user's text, are escaped.
pub fn write_line(prefix: &str, message: &str) {
    let lines: String = message.split('\n').map(|line| show::escape(line) + "\n").collect();
    // A closed stderr is no reason to fail the program's call.
    _ = std::io::stderr().write_all([prefix, &lines].concat().as_bytes());
}

/// Writes `message` unless one that differs only in its numbers was written for `topic` before.
pub fn say_once(topic: impl Hash, message: &str) {
    if is_news(topic, message) {
        say(message);
    }
}

/// Whether [`say_once`] would write `message`, which now counts as written.
pub fn is_news(topic: impl Hash, message: &str) -> bool {
    const REMEMBERED: usize = 100_000;
    static SAID: Patient<BTreeSet<u64>> = Patient(Mutex::new(BTreeSet::new()));
    let key = hash((topic, without_numbers(message)));
    // A repeat costs less than a lost message.
    SAID.lock().is_none_or(|mut said| if said.len() < REMEMBERED { said.insert(key) } else { !said.contains(&key) })
}

pub(crate) fn without_numbers(message: &str) -> String {
    message.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect()
}

pub(crate) fn hash(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

/// A mutex that a forked child gives up on, since there its holder may no longer exist.
#[derive(Default)]
pub(crate) struct Patient<T>(Mutex<T>);

impl<T> Patient<T> {
    pub(crate) fn lock(&self) -> Option<MutexGuard<'_, T>> {
        let tries = if sim::host::fork::in_child() { 10 } else { 2000 };
        for _ in 0..tries {
            match self.0.try_lock() {
                Ok(guard) => return Some(guard),
                Err(TryLockError::Poisoned(_)) => break,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        None
    }
}
