//! Counts the memory in use on each device, across the processes that share the machine.
//!
//! Each process writes only its own account, and holds a lock on one byte of the file while it lives. So an
//! account whose byte is unlocked belongs to a dead process, and anyone may clear it. The lock lasts as long as the
//! process's mapping of the file, so we keep no descriptor that the program could close.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use nix::fcntl::{FcntlArg, fcntl};

use super::address::Page;
use super::error::MemoryError;
use super::mapping::Mapping;
use super::storage;
use crate::id::DeviceId;

const MAX_DEVICES: usize = 96;
const MAX_PROCESSES: usize = 1024;

#[repr(C)]
struct Account {
    pid: AtomicU64,
    /// For each device, bytes in normal pages and in larger ones.
    bytes: [[AtomicU64; 2]; MAX_DEVICES],
}

#[repr(C)]
struct LedgerData {
    /// One more than the highest index of an account that was ever opened.
    opened: AtomicU64,
    accounts: [Account; MAX_PROCESSES],
}

/// One device's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub total: u64,
    pub in_normal_pages: u64,
    pub in_large_pages: u64,
}

impl Usage {
    pub fn free(&self) -> u64 {
        self.total.saturating_sub(self.in_normal_pages + self.in_large_pages)
    }
}

pub struct Ledger {
    capacities: Vec<u64>,
    data: Mapping,
    /// The index of this process's account.
    own: usize,
    /// The most that this process has held on each device.
    peaks: [AtomicU64; MAX_DEVICES],
    /// The shared file, and its inode.
    file: Option<(PathBuf, u64)>,
}

/// Bytes counted against a device until this is dropped.
pub struct Charge {
    counter: &'static AtomicU64,
    bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.counter.fetch_sub(self.bytes, SeqCst);
    }
}

/// It appends, so that nothing is spoilt if it gets the number of a closed stdout while the program prints.
fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = File::options().read(true).append(true).open(path)?;
    let inode = file.metadata()?.ino();
    Ok((file, inode))
}

fn set_lock(file: &File, account: usize, kind: i32) -> bool {
    let range =
        libc::flock { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start: account as _, l_len: 1, l_pid: 0 };
    fcntl(file, FcntlArg::F_OFD_SETLK(&range)).is_ok()
}

impl Ledger {
    /// Joins the ledger in `shared`, or keeps a private one.
    pub fn open(capacities: Vec<u64>, shared: Option<&Path>) -> Result<Self, MemoryError> {
        assert!(capacities.len() <= MAX_DEVICES);
        let peaks = [const { AtomicU64::new(0) }; MAX_DEVICES];
        let ledger = match shared {
            None => Self { capacities, data: Mapping::private(size_of::<LedgerData>(), 0)?, own: 0, peaks, file: None },
            Some(path) => {
                let failed =
                    |cause| MemoryError::system(format!("join this run's machine through {}", path.display()), cause);
                let (file, inode) = open(path).map_err(failed)?;
                storage::grow(&file, size_of::<LedgerData>() as u64).map_err(failed)?;
                let own = (0..MAX_PROCESSES).find(|&account| set_lock(&file, account, libc::F_WRLCK));
                let own =
                    own.ok_or_else(|| failed(io::Error::other(format!("{MAX_PROCESSES} processes use it already"))))?;
                let data = Mapping::alias(file.as_fd(), 0, size_of::<LedgerData>())?;
                Self { capacities, data, own, peaks, file: Some((path.to_owned(), inode)) }
            }
        };
        ledger.data().accounts[ledger.own].reset(std::process::id());
        ledger.data().opened.fetch_max(ledger.own as u64 + 1, SeqCst);
        Ok(ledger)
    }

    #[inline]
    fn data(&self) -> &LedgerData {
        // SAFETY: the mapping is large enough and aligned, and a `LedgerData` is only atomics, valid when zero.
        unsafe { &*std::ptr::with_exposed_provenance(self.data.start()) }
    }

    #[inline]
    fn accounts(&self) -> &[Account] {
        &self.data().accounts[..MAX_PROCESSES.min(self.data().opened.load(SeqCst) as usize)]
    }

    #[inline]
    fn count(&self, device: DeviceId) -> Usage {
        let mut usage = Usage { total: self.capacities[device as usize], in_normal_pages: 0, in_large_pages: 0 };
        for [normal, large] in self.accounts().iter().map(|account| &account.bytes[device as usize]) {
            usage.in_normal_pages += normal.load(SeqCst);
            usage.in_large_pages += large.load(SeqCst);
        }
        usage
    }

    fn clear_dead_accounts(&self) {
        let Some((path, inode)) = self.file.as_ref().filter(|_| self.accounts().len() > 1) else { return };
        let Some((file, _)) = open(path).ok().filter(|(_, now)| now == inode) else { return };
        for (index, account) in self.accounts().iter().enumerate() {
            if index != self.own && account.pid.load(SeqCst) != 0 && set_lock(&file, index, libc::F_WRLCK) {
                account.reset(0);
                set_lock(&file, index, libc::F_UNLCK);
            }
        }
    }

    pub fn usage(&self, device: DeviceId) -> Usage {
        self.clear_dead_accounts();
        self.count(device)
    }

    /// The processes that hold memory on `device`, with their bytes.
    pub fn users(&self, device: DeviceId) -> Vec<(u32, u64)> {
        self.clear_dead_accounts();
        let held = |account: &Account| account.bytes[device as usize].iter().map(|bytes| bytes.load(SeqCst)).sum();
        let all = self.accounts().iter().map(|account| (account.pid.load(SeqCst) as u32, held(account)));
        all.filter(|&(_, bytes)| bytes > 0).collect()
    }

    #[inline]
    fn own_bytes(&self, device: DeviceId) -> u64 {
        self.data().accounts[self.own].bytes[device as usize].iter().map(|bytes| bytes.load(SeqCst)).sum()
    }

    /// The bytes that this process holds on `device`, and the most that it has held.
    pub fn own_and_peak(&self, device: DeviceId) -> (u64, u64) {
        (self.own_bytes(device), self.peaks[device as usize].load(SeqCst))
    }

    #[inline]
    fn note_peak(&self, device: DeviceId) {
        let (own, peak) = self.own_and_peak(device);
        if own > peak {
            self.peaks[device as usize].fetch_max(own, SeqCst);
        }
    }

    /// Counts `len` bytes, rounded up to whole pages, if the device has them.
    #[inline]
    pub fn charge(&'static self, device: DeviceId, len: usize, page: Page) -> Result<Charge, MemoryError> {
        let wanted = len.checked_next_multiple_of(page.bytes()).unwrap_or(usize::MAX) as u64;
        let counter = &self.data().accounts[self.own].bytes[device as usize][usize::from(page != Page::Normal)];
        // Adding before looking lets no two processes take the same bytes.
        let attempt = || {
            counter.fetch_add(wanted, SeqCst);
            let charge = Charge { counter, bytes: wanted };
            let usage = self.count(device);
            (usage.in_normal_pages + usage.in_large_pages <= usage.total)
                .then_some(charge)
                .inspect(|_| self.note_peak(device))
        };
        if wanted <= self.count(device).free()
            && let Some(charge) = attempt()
        {
            return Ok(charge);
        }
        loop {
            let free = self.usage(device).free();
            if wanted > free {
                return Err(MemoryError::Full { device, wanted, free });
            }
            if let Some(charge) = attempt() {
                return Ok(charge);
            }
        }
    }
}

impl Account {
    fn reset(&self, pid: u32) {
        self.bytes.as_flattened().iter().for_each(|bytes| bytes.store(0, SeqCst));
        self.pid.store(pid.into(), SeqCst);
    }
}
