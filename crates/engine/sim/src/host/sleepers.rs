//! Reads `/proc/self/task` to learn whether the program's threads all sleep until another of them acts.
//!
//! Threads are named as `gettid` names them. `/proc` may belong to an outer PID namespace, and number them otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use parking_lot::Mutex;

use super::threads;

/// Each sleeping thread, and its counts of context switches, which grow whenever it wakes.
#[derive(PartialEq, Eq, Hash)]
pub struct SleepingThreads {
    switches: Vec<(u32, String)>,
    /// Otherwise the system does not say whether some of the sleeps have a timeout.
    pub(crate) is_certain: bool,
}

struct LiveThread {
    id: u32,
    folder: PathBuf,
    status: String,
}

/// For each thread that has waited long, the address of the word that `pthread_join` sleeps on.
static EXIT_WORDS: Mutex<BTreeMap<u32, usize>> = Mutex::new(BTreeMap::new());

/// Says that this thread is in a long wait, so that those who join it can be told from other sleepers.
pub fn note_waiter() {
    let mut address = 0usize;
    // SAFETY: the kernel stores one pointer.
    if unsafe { libc::prctl(libc::PR_GET_TID_ADDRESS, &raw mut address) } == 0 {
        let mut words = EXIT_WORDS.lock();
        // Stacks are used again, so this also keeps the table from growing.
        if words.get(&threads::current_id()) != Some(&address) {
            words.retain(|_, other| *other != address);
            words.insert(threads::current_id(), address);
        }
    }
}

fn count_joiners(threads: impl Iterator<Item = u32>) -> usize {
    let words = EXIT_WORDS.lock();
    let count = |&word: &usize| {
        // SAFETY: this wakes nobody, and moves a word's sleepers to where they are. It returns their number.
        let moved = unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_REQUEUE, 0, i32::MAX as usize, word) };
        usize::try_from(moved).unwrap_or(0)
    };
    threads.filter_map(|thread| words.get(&thread)).map(count).sum()
}

fn field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim)
}

/// The last of a thread's ids is that of its own namespace.
fn own_id(status: &str) -> Option<u32> {
    field(status, "NSpid").or_else(|| field(status, "Pid"))?.split_whitespace().next_back()?.parse().ok()
}

fn read_threads() -> Option<Vec<LiveThread>> {
    let mut threads = Vec::new();
    for entry in fs::read_dir("/proc/self/task").ok()? {
        let folder = entry.ok()?.path();
        // A thread's name is any bytes.
        let status = String::from_utf8_lossy(&fs::read(folder.join("status")).ok()?).into_owned();
        // A main thread that has called `pthread_exit` stays listed.
        if !field(&status, "State")?.starts_with('Z') {
            threads.push(LiveThread { id: own_id(&status)?, folder, status });
        }
    }
    Some(threads)
}

pub fn live_threads() -> Option<Vec<u32>> {
    Some(read_threads()?.iter().map(|thread| thread.id).collect())
}

/// `None` unless every thread of the program is `is_known_blocked` or sleeps without a timeout. Our own threads do not
/// count: they run the program's code only in a stream's task, which the caller knows of.
pub fn all_asleep(is_known_blocked: impl Fn(u32) -> bool) -> Option<SleepingThreads> {
    all_seem_asleep(is_known_blocked).filter(|sleepers| sleepers.is_certain)
}

/// As [`all_asleep`], but also when the system hides the timeouts, as it does after `PR_SET_DUMPABLE` 0.
pub(crate) fn all_seem_asleep(is_known_blocked: impl Fn(u32) -> bool) -> Option<SleepingThreads> {
    let live = read_threads()?;
    let ids: BTreeSet<_> = live.iter().map(|thread| thread.id).collect();
    let mut switches = Vec::new();
    let mut hidden = 0;
    for thread in live.iter().filter(|thread| !is_known_blocked(thread.id) && !threads::is_own(thread.id)) {
        let read = |file| fs::read_to_string(thread.folder.join(file));
        match read("syscall") {
            Ok(call) if waits_for_sibling(&call, &ids) => {}
            Err(error) if error.kind() == ErrorKind::PermissionDenied && read("wchan").ok()?.contains("futex") => {
                hidden += 1;
            }
            _ => return None,
        }
        switches.push((thread.id, thread.status.lines().filter(|line| line.contains("ctxt_switches")).collect()));
    }
    let is_certain = hidden == 0 || hidden == switches.len() && hidden == count_joiners(ids.into_iter());
    Some(SleepingThreads { switches, is_certain })
}

/// Reads a system call's number and arguments: is it a lock, a condition or a join, with no timeout?
fn waits_for_sibling(call: &str, threads: &BTreeSet<u32>) -> bool {
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    };
    let words: Vec<_> = call.split_whitespace().map_while(number).collect();
    let [call, _address, operation, value, 0, ..] = words[..] else { return false };
    let operation = operation as i32;
    let is_join = threads.contains(&(value as u32));
    let is_wait = matches!(operation & libc::FUTEX_CMD_MASK, libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET);
    call == libc::SYS_futex as u64 && is_wait && (operation & libc::FUTEX_PRIVATE_FLAG != 0 || is_join)
}

#[cfg(test)]
mod tests {
    use super::{own_id, waits_for_sibling};

    #[test]
    fn only_untimed_waits_within_the_process_count() {
        let futex = |arguments: &str| format!("{} 0x7f00 {arguments} 0x0 0xffffffff 0x7ffc 0x7f01", libc::SYS_futex);
        let table = [
            (futex("0x189 0x0 0x0"), true),
            (futex("0x109 0x2a 0x0"), true),
            (futex("0x109 0x0 0x0"), false),
            (futex("0x189 0x0 0x7ffc10"), false),
            ("running".to_owned(), false),
        ];
        for (call, expected) in table {
            assert_eq!(waits_for_sibling(&call, &[41, 42].into()), expected, "{call}");
        }
    }

    #[test]
    fn a_thread_has_the_id_of_its_innermost_namespace() {
        assert_eq!(own_id("Name:\tPid: 5\nPid:\t900\nPPid:\t1\nNSpid:\t900\t31\t2\n"), Some(2));
        assert_eq!(own_id("Name:\tapp\nPid:\t900\nPPid:\t1\n"), Some(900));
    }
}
