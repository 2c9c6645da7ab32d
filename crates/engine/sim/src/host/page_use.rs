//! Learns whether the program touches given pages, from the "accessed" bits that the CPU keeps for the kernel.
//!
//! The pages stay readable and writable, and no signal is involved. Whatever goes wrong makes them look touched.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;

use super::limits::host_page;
use super::read_traps;

/// Each range splits a mapping, and Linux allows a process only so many.
const MAX_RANGES: usize = 4096;

/// Pages whose bits were cleared.
pub struct WatchedPages {
    /// Sorted, and apart from each other.
    ranges: Vec<Range<usize>>,
    is_working: bool,
}

fn advise(pages: &Range<usize>, advice: i32) -> bool {
    // SAFETY: the advice that this file gives changes no byte and no permission.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(pages.start), pages.len(), advice) == 0 }
}

/// Gives each page a frame of its own. Reads of the kernel's one page of zeros would not be counted.
///
/// # Safety
/// The bytes are writable.
unsafe fn populate(bytes: &Range<usize>) {
    let page = host_page();
    for address in (bytes.start / page * page..bytes.end).step_by(page) {
        // SAFETY: the byte is in the range, and an exchange for the same value loses no store of the program.
        let byte = unsafe { AtomicU8::from_ptr(std::ptr::with_exposed_provenance_mut(address.max(bytes.start))) };
        // A trap's page has a frame already.
        read_traps::unless_set(address, || {
            let value = byte.load(Relaxed);
            _ = byte.compare_exchange(value, value, Relaxed, Relaxed);
        });
    }
}

impl WatchedPages {
    /// Starts to watch the pages that hold these bytes.
    ///
    /// # Safety
    /// The bytes are writable during this call.
    pub unsafe fn new(mut bytes: Vec<Range<usize>>) -> Self {
        let page = host_page();
        bytes.sort_by_key(|range| range.start);
        let mut ranges = Vec::<Range<usize>>::new();
        for range in bytes {
            let covered = ranges.last().map_or(0, |last| last.end);
            if range.end <= covered {
                continue;
            }
            // SAFETY: this is part of a range that the caller vouches for.
            unsafe { populate(&(range.start.max(covered)..range.end)) };
            let pages = range.start / page * page..range.end.next_multiple_of(page);
            match ranges.last_mut() {
                Some(last) if pages.start <= last.end => last.end = pages.end,
                _ => ranges.push(pages),
            }
        }
        // The kernel reports by mapping. Any advice that differs from its neighbours' makes a range one of its own.
        let is_working = ranges.len() <= MAX_RANGES && ranges.iter().all(|pages| advise(pages, libc::MADV_RANDOM));
        let mut watched = Self { ranges, is_working };
        watched.visit_cpus();
        watched.clear();
        watched
    }

    /// Forgets all touches so far.
    pub fn clear(&mut self) {
        self.is_working = self.is_working && self.ranges.iter().all(|pages| advise(pages, libc::MADV_COLD));
    }

    /// The kernel does not clear a new page until the CPU that made it has put it on the lists for reclaim. The advice
    /// has a CPU do that, so this thread gives it on each.
    fn visit_cpus(&self) {
        let this_thread = Pid::from_raw(0);
        if let (Some(first), Ok(allowed)) = (self.ranges.first(), sched_getaffinity(this_thread)) {
            for cpu in (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true)) {
                let mut one = CpuSet::new();
                if one.set(cpu).and_then(|()| sched_setaffinity(this_thread, &one)).is_ok() {
                    advise(&(first.start..first.start + host_page()), libc::MADV_COLD);
                }
            }
            _ = sched_setaffinity(this_thread, &allowed);
        }
    }

    /// Ranges that cover the watched pages which were touched, or which other processes can touch. They are sorted.
    pub fn touched(&self) -> Vec<Range<usize>> {
        self.read_touched().unwrap_or_else(|| self.ranges.clone())
    }

    fn read_touched(&self) -> Option<Vec<Range<usize>>> {
        let end = self.ranges.last().filter(|_| self.is_working)?.end;
        let mut touched = Vec::new();
        let mut mapping = None;
        for line in BufReader::new(File::open("/proc/self/smaps").ok()?).split(b'\n') {
            let line = line.ok()?;
            let line = String::from_utf8_lossy(&line);
            if let Some(amount) = line.strip_prefix("Referenced:") {
                touched.extend(mapping.take().filter(|_| amount.trim() != "0 kB"));
            } else if let Some((range, is_shared)) = read_heading(&line) {
                // A system that does not count leaves a mapping open.
                touched.extend(mapping.take());
                if range.start >= end {
                    break;
                }
                if overlaps(&self.ranges, &range) {
                    if is_shared { touched.push(range) } else { mapping = Some(range) }
                }
            }
        }
        Some(touched)
    }
}

impl Drop for WatchedPages {
    fn drop(&mut self) {
        for pages in &self.ranges {
            advise(pages, libc::MADV_NORMAL);
        }
    }
}

/// Whether `range` meets any of the `sorted` ranges, which are apart from each other.
pub fn overlaps(sorted: &[Range<usize>], range: &Range<usize>) -> bool {
    sorted.get(sorted.partition_point(|other| other.end <= range.start)).is_some_and(|other| other.start < range.end)
}

/// A mapping's addresses, and whether it is shared.
fn read_heading(line: &str) -> Option<(Range<usize>, bool)> {
    let mut words = line.split(' ');
    let (start, end) = words.next()?.split_once('-')?;
    let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    Some((range, words.next()?.ends_with('s')))
}
