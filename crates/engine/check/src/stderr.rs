//! Messages to the user, each said once.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;

use input::show;

use crate::timed_mutex::TimedMutex;

/// The descriptor alone. The standard library's handle has a lock, whose holder a forked child may lack.
struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        Ok(nix::unistd::write(std::io::stderr(), bytes)?)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Writes one message under our name.
pub fn say(message: &str) {
    write_line("npushim: ", message);
}

/// Control characters in `message`, which can only be the user's text, are escaped. A line break may be the user's
/// too, so further lines have the prefix, and are indented.
pub fn write_line(prefix: &str, message: &str) {
    let mut text = String::new();
    for (index, line) in message.split('\n').enumerate() {
        let indent = if index == 0 || line.starts_with("  ") { "" } else { "  " };
        text.extend([prefix, indent, &show::escape(line), "\n"]);
    }
    write(&text);
}

/// Writes whole lines, in which the user's text is escaped already.
pub(crate) fn write(text: &str) {
    // A closed stderr is no reason to fail the program's call.
    _ = Stderr.write_all(text.as_bytes());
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
    static SAID: TimedMutex<BTreeSet<u64>> = TimedMutex::new(BTreeSet::new());
    let key = hash((topic, without_numbers(message)));
    SAID.with(|said| match said {
        Some(said) if said.len() < REMEMBERED => said.insert(key),
        Some(said) => !said.contains(&key),
        // A repeat costs less than a lost message.
        None => true,
    })
}

pub(crate) fn without_numbers(message: &str) -> String {
    message.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect()
}

pub(crate) fn hash(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}
