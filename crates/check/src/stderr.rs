//! Messages to the user, each said once.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::sync::{Mutex, TryLockError};
use std::time::Duration;

/// Writes one message under our name.
pub fn say(message: &str) {
    write_line("npushim: ", message);
}

/// Control characters in `message`, which can only be the user's text, are escaped.
pub fn write_line(prefix: &str, message: &str) {
    let mut line = String::from(prefix);
    for character in message.chars() {
        match character {
            '\n' => line.push('\n'),
            control if control.is_control() => line.extend(control.escape_default()),
            plain => line.push(plain),
        }
    }
    line.push('\n');
    // A closed stderr is no reason to fail the program's call.
    _ = std::io::stderr().write_all(line.as_bytes());
}

/// Writes `message` unless one that differs only in its numbers was written for `topic` before.
pub fn say_once(topic: impl Hash, message: &str) {
    if is_news(topic, message) {
        say(message);
    }
}

/// Whether [`say_once`] would write `message`, which now counts as written.
pub fn is_news(topic: impl Hash, message: &str) -> bool {
    static SAID: Seen = Seen::new();
    SAID.is_new((topic, without_numbers(message)))
}

pub(crate) fn without_numbers(message: &str) -> String {
    message.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect()
}

/// Remembers keys, within a bound.
#[derive(Default)]
pub(crate) struct Seen(Mutex<BTreeSet<u64>>);

impl Seen {
    const CAPACITY: usize = 100_000;

    pub(crate) const fn new() -> Self {
        Self(Mutex::new(BTreeSet::new()))
    }

    /// Errs on the side of `true`: a repeat costs less than a lost message.
    pub(crate) fn is_new(&self, key: impl Hash) -> bool {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        // In a forked child the lock's holder may no longer exist.
        for _ in 0..100 {
            match self.0.try_lock() {
                Ok(seen) if seen.len() >= Self::CAPACITY => return !seen.contains(&hasher.finish()),
                Ok(mut seen) => return seen.insert(hasher.finish()),
                Err(TryLockError::Poisoned(_)) => break,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(100)),
            }
        }
        true
    }
}
