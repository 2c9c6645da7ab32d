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
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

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
    /// How many contexts it has open on each device.
    contexts: [AtomicU32; MAX_DEVICES],
}

#[repr(C)]
struct LedgerData {
    /// One more than the highest index of an account that was ever opened.
    opened: AtomicU64,
    /// The most bytes that all processes together have held on each device.
    peaks: [AtomicU64; MAX_DEVICES],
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
    /// The shared file, and its inode.
    file: Option<(PathBuf, u64)>,
    /// The most that this process has held on each device.
    own_peaks: [AtomicU64; MAX_DEVICES],
}

/// Hears of the memory that this process takes from devices and gives back. Memory's lock may be held.
pub trait ChargeObserver: Sync {
    /// By the current call. The result is a ticket for the refund, and is not 0.
    fn charged(&self, device: DeviceId, bytes: u64) -> u32;

    fn refunded(&self, ticket: u32, bytes: u64);
}

static OBSERVER: OnceLock<&'static dyn ChargeObserver> = OnceLock::new();

/// Only the first observer of a process counts.
pub fn observe_charges(observer: &'static dyn ChargeObserver) {
    _ = OBSERVER.set(observer);
}

/// Bytes counted against a device until this is dropped.
pub struct Charge {
    counter: &'static AtomicU64,
    pub bytes: u64,
    ticket: u32,
}

impl Drop for Charge {
    #[inline]
    fn drop(&mut self) {
        self.counter.fetch_sub(self.bytes, SeqCst);
        if self.ticket != 0
            && let Some(observer) = OBSERVER.get()
        {
            observer.refunded(self.ticket, self.bytes);
        }
    }
}

#[inline]
fn raise(peak: &AtomicU64, bytes: u64) {
    if bytes > peak.load(SeqCst) {
        peak.fetch_max(bytes, SeqCst);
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
        let (data, own, file) = match shared {
            None => (Mapping::private(size_of::<LedgerData>(), 0)?, 0, None),
            Some(path) => {
                let failed =
                    |cause| MemoryError::system(format!("join this run's machine through {}", path.display()), cause);
                let (file, inode) = open(path).map_err(failed)?;
                storage::grow(&file, size_of::<LedgerData>() as u64).map_err(failed)?;
                let own = (0..MAX_PROCESSES).find(|&account| set_lock(&file, account, libc::F_WRLCK));
                let own =
                    own.ok_or_else(|| failed(io::Error::other(format!("{MAX_PROCESSES} processes use it already"))))?;
                let data = Mapping::alias(file.as_fd(), 0, size_of::<LedgerData>())?;
                (data, own, Some((path.to_owned(), inode)))
            }
        };
        let ledger = Self { capacities, data, own, file, own_peaks: [const { AtomicU64::new(0) }; MAX_DEVICES] };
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
        self.processes(device).into_iter().filter(|&(_, bytes)| bytes > 0).collect()
    }

    /// As [`Self::users`], with those that only have a context there.
    pub fn processes(&self, device: DeviceId) -> Vec<(u32, u64)> {
        self.clear_dead_accounts();
        let is_there =
            |account: &&Account| account.held(device) > 0 || account.contexts[device as usize].load(SeqCst) > 0;
        let accounts = self.accounts().iter().filter(is_there);
        accounts.map(|account| (account.pid.load(SeqCst) as u32, account.held(device))).collect()
    }

    pub fn note_context(&self, device: DeviceId, is_opened: bool) {
        let contexts = &self.own_account().contexts[device as usize];
        _ = if is_opened { contexts.fetch_add(1, SeqCst) } else { contexts.fetch_sub(1, SeqCst) };
    }

    #[inline]
    fn own_account(&self) -> &Account {
        &self.data().accounts[self.own]
    }

    pub fn device_count(&self) -> u32 {
        self.capacities.len() as u32
    }

    /// The bytes that this process holds on `device`, and the most that it has held.
    pub fn own_use(&self, device: DeviceId) -> (u64, u64) {
        let held = self.own_account().held(device);
        (held, held.max(self.own_peaks[device as usize].load(SeqCst)))
    }

    pub fn reset_own_peak(&self, device: DeviceId) {
        self.own_peaks[device as usize].store(self.own_account().held(device), SeqCst);
    }

    /// Each device that was ever used, with the most that all processes together have held there.
    pub fn peaks(&self) -> Vec<(DeviceId, u64)> {
        (0..).zip(&self.data().peaks).map(|(device, peak)| (device, peak.load(SeqCst))).filter(|it| it.1 > 0).collect()
    }

    /// Counts `len` bytes, rounded up to whole pages, if the device has them.
    #[inline]
    pub fn charge(&'static self, device: DeviceId, len: usize, page: Page) -> Result<Charge, MemoryError> {
        let wanted = len.checked_next_multiple_of(page.bytes()).unwrap_or(usize::MAX) as u64;
        let counter = &self.own_account().bytes[device as usize][usize::from(page != Page::Normal)];
        // Adding before looking lets no two processes take the same bytes.
        let attempt = || {
            counter.fetch_add(wanted, SeqCst);
            let mut charge = Charge { counter, bytes: wanted, ticket: 0 };
            let usage = self.count(device);
            let in_use = usage.in_normal_pages + usage.in_large_pages;
            if in_use > usage.total {
                return None;
            }
            raise(&self.data().peaks[device as usize], in_use);
            raise(&self.own_peaks[device as usize], self.own_account().held(device));
            charge.ticket = OBSERVER.get().map_or(0, |observer| observer.charged(device, wanted));
            Some(charge)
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
    #[inline]
    fn held(&self, device: DeviceId) -> u64 {
        self.bytes[device as usize].iter().map(|bytes| bytes.load(SeqCst)).sum()
    }

    fn reset(&self, pid: u32) {
        self.bytes.as_flattened().iter().for_each(|bytes| bytes.store(0, SeqCst));
        self.contexts.iter().for_each(|count| count.store(0, SeqCst));
        self.pid.store(pid.into(), SeqCst);
    }
}
