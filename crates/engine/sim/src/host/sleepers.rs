//! Reads `/proc/self/task` to learn whether the process's threads all sleep until another of them acts.

use std::fs;

/// Each sleeping thread, and its counts of context switches, which grow whenever it wakes.
#[derive(PartialEq, Eq, Hash)]
pub struct SleepingThreads(Vec<(u32, String)>);

pub fn live_threads() -> Option<Vec<u32>> {
    fs::read_dir("/proc/self/task").ok()?.map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
}

/// `None` unless every thread that runs the program's code is `is_known_blocked` or sleeps without a timeout.
pub fn all_asleep(is_known_blocked: impl Fn(u32) -> bool) -> Option<SleepingThreads> {
    let threads = live_threads()?;
    let mut sleepers = Vec::new();
    for &thread in threads.iter().filter(|&&thread| !is_known_blocked(thread)) {
        let read = |file| fs::read_to_string(format!("/proc/self/task/{thread}/{file}")).ok();
        let name = read("comm")?;
        if name.starts_with("npushim-") && name.trim_end() != "npushim-host" {
            continue;
        }
        if !waits_for_sibling(&read("syscall")?, &threads) {
            return None;
        }
        sleepers.push((thread, read("status")?.lines().filter(|line| line.contains("ctxt_switches")).collect()));
    }
    Some(SleepingThreads(sleepers))
}

/// Reads a system call's number and arguments: is it a lock, a condition or a join, with no timeout?
fn waits_for_sibling(call: &str, threads: &[u32]) -> bool {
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
    use super::waits_for_sibling;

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
            assert_eq!(waits_for_sibling(&call, &[41, 42]), expected, "{call}");
        }
    }
}
