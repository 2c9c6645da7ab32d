//! Seeded mutation. `FUZZ_ROUNDS` and `FUZZ_SEED` turn a test into a campaign.

use std::collections::HashSet;
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;

use super::plain::assert_plain;

const ROUNDS: u64 = 2000;
const MAX_POOL: usize = 1000;
const MAX_BYTES: usize = 16 << 10;

/// Separated by spaces.
const NUMBERS: &str = "0 1 2 3 -1 1.5 1e400 nan 65 255 2147483648 4294967295 4294967296 1152921504606846976 \
                       9223372036854775807 18446744073709551615 18446744073709551616 0xffffffffffffffff";
const MARKS: &str =
    "\0 \n \r \t \x1b[2J \x7f \u{9b} \u{202e} \u{feff} \u{a0} 模 “ \" ' \\ \\u001b # * , . : ; = [ ] [] {} ( )";

/// Gives `reader` damaged copies of `samples`, into which it also puts the format's `words`, separated by spaces.
/// The reader must not panic, and its messages must be plain.
pub fn fuzz(samples: &[&[u8]], words: &str, reader: impl Fn(&Path) -> Result<(), String>) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut random = Rng::with_seed(setting("FUZZ_SEED", 1));
    let words: Vec<_> = [words, NUMBERS, MARKS].iter().flat_map(|list| list.split(' ')).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let attempt = |bytes: &[u8]| {
        file.as_file().write_all_at(bytes, 0).and_then(|()| file.as_file().set_len(bytes.len() as u64)).unwrap();
        let checked = || reader(file.path()).inspect_err(|message| assert_plain(message));
        catch_unwind(AssertUnwindSafe(checked)).unwrap_or_else(|_| panic!("on b\"{}\"", bytes.escape_ascii()))
    };
    samples.iter().for_each(|sample| attempt(sample).unwrap());

    // An input that is accepted, or is refused in a new way, is damaged further.
    let mut pool: Vec<_> = samples.iter().map(|sample| sample.to_vec()).collect();
    let mut endings = HashSet::new();
    for _ in 0..setting("FUZZ_ROUNDS", ROUNDS) {
        let choices = if random.bool() { samples.len() } else { pool.len() };
        let mut bytes = pool[random.usize(..choices)].clone();
        (0..random.usize(1..4)).for_each(|_| mutate(&mut bytes, &words, &mut random));
        bytes.truncate(MAX_BYTES);
        if attempt(&bytes).err().is_none_or(|message| endings.insert(ending(&message))) {
            if pool.len() == MAX_POOL {
                pool.swap_remove(random.usize(samples.len()..MAX_POOL));
            }
            pool.push(bytes);
        }
    }
}

/// Tells the kinds of message apart, roughly.
fn ending(message: &str) -> String {
    message.chars().rev().filter(char::is_ascii_lowercase).take(16).collect()
}

fn mutate(bytes: &mut Vec<u8>, words: &[&str], random: &mut Rng) {
    let at = random.usize(..=bytes.len());
    let near = (at + random.usize(1..40)).min(bytes.len());
    let word = words[random.usize(..words.len())].as_bytes().to_vec();
    let run_of = |belongs: fn(&u8) -> bool| {
        let start = at + bytes[at..].iter().take_while(|byte| !belongs(byte)).count();
        start..start + bytes[start..].iter().take_while(|byte| belongs(byte)).count()
    };
    let (range, new) = match random.u8(..8) {
        0 => (at..near.min(at + 1), vec![random.u8(..)]),
        1 => (at..near, Vec::new()),
        2 => (at..at, bytes[at..near].repeat(random.usize(1..4))),
        3 => (at..at, word.repeat(if random.u8(..8) == 0 { random.usize(..3000) } else { 1 })),
        4 => (run_of(|&byte| byte == b'\n'), [b"\n", &word[..], b"\n"].concat()),
        5 => (run_of(u8::is_ascii_alphanumeric), word),
        _ => (run_of(u8::is_ascii_digit), random.choice(NUMBERS.split(' ').collect::<Vec<_>>()).unwrap().into()),
    };
    bytes.splice(range, new);
}
