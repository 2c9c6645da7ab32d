//! Learns whether the program reads given pages, and changes nothing that it can notice.
//!
//! The pages are replaced by a private mapping of a file that has their bytes. Any access works as before, from any
//! thread or system call and with no signal. A read leaves the file's page in the page table, where the kernel shows
//! it; a store leaves a copy. Whatever goes wrong makes the pages look unread.

use std::ffi::c_void;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::resource::{Resource, getrlimit};
use parking_lot::Mutex;
use rangemap::RangeSet;

use super::heap_checker;
use super::limits::host_page;

/// Each trap leaves a mapping of its own until its memory is freed, and Linux allows a process only so many.
const MAX_STARTS: usize = 4096;

struct Trap {
    pages: Range<usize>,
    /// How many of them had been read at the last look.
    read: AtomicUsize,
}

#[derive(Default)]
struct Traps {
    /// They do not overlap.
    set: Vec<Arc<Trap>>,
    /// What our own code is reading just now.
    busy: Vec<Range<usize>>,
    /// The first byte of every trap whose mapping is still there.
    starts: RangeSet<usize>,
}

static TRAPS: Mutex<Option<Traps>> = Mutex::new(None);
/// Spares a free the lock in a process that never had a trap.
static WAS_USED: AtomicBool = AtomicBool::new(false);

fn with_traps<R>(body: impl FnOnce(&mut Traps) -> R) -> R {
    body(TRAPS.lock().get_or_insert_default())
}

fn meet(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// How many of the pages are a file's, and in the page table.
fn count_read(pages: &Range<usize>) -> Option<usize> {
    const PRESENT_FROM_FILE: u64 = 1 << 63 | 1 << 61;
    let mut entries = vec![0; pages.len() / host_page() * size_of::<u64>()];
    let first = (pages.start / host_page() * size_of::<u64>()) as u64;
    File::open("/proc/self/pagemap").ok()?.read_exact_at(&mut entries, first).ok()?;
    let entries = entries.as_chunks().0.iter().map(|entry| u64::from_ne_bytes(*entry));
    Some(entries.filter(|entry| entry & PRESENT_FROM_FILE == PRESENT_FROM_FILE).count())
}

/// RDMA and io_uring hold on to the pages themselves, and would go on using the old ones.
fn has_lent_pages() -> bool {
    let status = std::fs::read("/proc/self/status").unwrap_or_default();
    !String::from_utf8_lossy(&status).lines().any(|line| line.split_whitespace().eq(["VmPin:", "0", "kB"]))
}

impl Trap {
    fn look(&self) {
        self.read.fetch_max(count_read(&self.pages).unwrap_or(0), Relaxed);
    }
}

impl Traps {
    fn lift(&mut self, range: &Range<usize>) {
        self.set.extract_if(.., |trap| meet(&trap.pages, range)).for_each(|trap| trap.look());
    }
}

pub struct ReadTrap(Arc<Trap>);

impl ReadTrap {
    /// # Safety
    /// These are whole pages of a private mapping of ours, which nothing has the right to write during this call.
    pub(crate) unsafe fn set(pages: Range<usize>) -> Option<Self> {
        // The marks of a heap checker do not survive a new mapping. Going past `ulimit -f` would raise a signal.
        if heap_checker::is_present() || getrlimit(Resource::RLIMIT_FSIZE).ok()?.0 < pages.len() as u64 {
            return None;
        }
        with_traps(|traps| {
            let has_room = traps.starts.len() < MAX_STARTS || traps.starts.contains(&pages.start);
            if !has_room || traps.busy.iter().any(|busy| meet(busy, &pages)) || has_lent_pages() {
                return None;
            }
            traps.lift(&pages);
            let start = std::ptr::with_exposed_provenance_mut::<c_void>(pages.start);
            let mut file = File::from(memfd_create("npushim-download", MFdFlags::MFD_CLOEXEC).ok()?);
            // SAFETY: the caller's promise, and only the kernel reads the slice.
            file.write_all(unsafe { std::slice::from_raw_parts(start.cast(), pages.len()) }).ok()?;
            let protection = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_FIXED | libc::MAP_NORESERVE;
            // SAFETY: the range is ours, and has the same bytes and permissions afterwards.
            if unsafe { libc::mmap(start, pages.len(), protection, flags, file.as_raw_fd(), 0) } != start {
                return None;
            }
            WAS_USED.store(true, Relaxed);
            traps.starts.insert(pages.start..pages.start + 1);
            // A system may map a file's pages beforehand.
            let trap = (count_read(&pages)? == 0).then(|| Arc::new(Trap { pages, read: 0.into() }))?;
            traps.set.push(trap.clone());
            Some(Self(trap))
        })
    }

    /// How many pages were read while it was set. One read counts for up to 16, which the kernel maps together.
    pub fn pages_read(&self) -> usize {
        with_traps(|traps| traps.set.iter().filter(|trap| Arc::ptr_eq(trap, &self.0)).for_each(|trap| trap.look()));
        self.0.read.load(Relaxed)
    }
}

impl Drop for ReadTrap {
    fn drop(&mut self) {
        with_traps(|traps| traps.set.retain(|trap| !Arc::ptr_eq(trap, &self.0)));
    }
}

/// Ends the traps on bytes that the simulator is about to use. They keep what they have seen.
pub fn lift(range: &Range<usize>) {
    with_traps(|traps| traps.lift(range));
}

/// Ends the traps on memory that is freed. Says whether any has left its file mapped there, for the caller to replace.
#[inline]
pub(crate) fn forget(range: Range<usize>) -> bool {
    WAS_USED.load(Relaxed)
        && with_traps(|traps| {
            let has_file = traps.starts.overlaps(&range);
            if has_file {
                traps.lift(&range);
                traps.starts.remove(range);
            }
            has_file
        })
}

/// Runs `read`, whose reads of `range` are not the program's.
pub(crate) fn bypass<R>(range: Range<usize>, read: impl FnOnce() -> R) -> R {
    with_traps(|traps| {
        traps.lift(&range);
        traps.busy.push(range.clone());
    });
    let result = read();
    with_traps(|traps| traps.busy.iter().position(|busy| *busy == range).map(|index| traps.busy.swap_remove(index)));
    result
}

/// Runs `touch`, unless there is a trap on `address`.
pub(super) fn unless_set(address: usize, touch: impl FnOnce()) {
    with_traps(|traps| {
        if !traps.set.iter().any(|trap| trap.pages.contains(&address)) {
            touch();
        }
    });
}
