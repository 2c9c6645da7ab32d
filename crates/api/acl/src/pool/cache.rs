//! A pool's blocks: in use, freed by a task that has not run yet, or idle.
//!
//! An idle block keeps its place on the device and no address, so that a pointer to it is stale.

use std::collections::{BTreeMap, BTreeSet};

use sim::memory::{Charge, Memory, MemoryError, Page, Region};
use sim::stream::{Access, ExecutionError, StreamId, Work};

use crate::prelude::*;

/// A number of bytes, and its high mark.
#[derive(Default)]
pub(super) struct ByteCount {
    pub now: usize,
    pub highest: usize,
}

impl ByteCount {
    fn add(&mut self, bytes: usize) {
        self.now += bytes;
        self.highest = self.highest.max(self.now);
    }
}

pub(super) struct Pool {
    pub device: Device,
    /// 0 is no limit.
    pub max_size: usize,
    /// Idle blocks go back to the device while more than this is reserved.
    pub release_threshold: usize,
    /// The three reuse switches, which are read back and have no effect.
    pub reuse: [u32; 3],
    pub used: ByteCount,
    pub reserved: ByteCount,
    memory: &'static Memory,
    in_use: BTreeMap<Addr, usize>,
    /// Blocks whose free is queued: by size, the stream that may reuse them meanwhile, and the number of the free.
    cached: BTreeMap<(usize, StreamId, u64), Addr>,
    /// The addresses in `cached`.
    freed: BTreeSet<Addr>,
    /// By size, and the number of the free.
    idle: BTreeMap<(usize, u64), Charge>,
    frees: u64,
}

impl Pool {
    pub fn new(memory: &'static Memory, device: Device, max_size: usize) -> Self {
        Self {
            device,
            max_size,
            release_threshold: 0,
            reuse: [1; 3],
            used: ByteCount::default(),
            reserved: ByteCount::default(),
            memory,
            in_use: BTreeMap::new(),
            cached: BTreeMap::new(),
            freed: BTreeSet::new(),
            idle: BTreeMap::new(),
            frees: 0,
        }
    }

    pub fn take(&mut self, len: usize, stream: StreamId) -> Reply<Addr> {
        let reusable = self.cached.range((len, stream, 0)..=(len, stream, u64::MAX)).next().map(|(&key, _)| key);
        let addr = match reusable.and_then(|key| self.cached.remove(&key)) {
            Some(addr) => {
                self.freed.remove(&addr);
                addr
            }
            None => {
                if let Some((&key, _)) = self.idle.range((len, 0)..=(len, u64::MAX)).next() {
                    self.idle.remove(&key);
                    self.reserved.now -= len;
                }
                self.grow(len).or_else(|_| {
                    self.trim(0);
                    self.grow(len).map_err(failure::memory)
                })?
            }
        };
        self.in_use.insert(addr, len);
        self.used.add(len);
        Ok(addr)
    }

    fn grow(&mut self, len: usize) -> Result<Addr, MemoryError> {
        let room = if self.max_size == 0 { usize::MAX } else { self.max_size - self.reserved.now };
        if len > room {
            return Err(MemoryError::Full { device: self.device.user, wanted: len as u64, free: room as u64 });
        }
        let addr = self.memory.allocate(self.device.place(), len, Page::Normal)?;
        self.reserved.add(len);
        Ok(addr)
    }

    /// Whether the program has freed the block at `addr`, which the pool still keeps.
    pub fn keeps(&self, addr: Addr) -> bool {
        self.freed.contains(&addr)
    }

    /// Forgets a block that the program has freed by other means.
    pub fn forget(&mut self, addr: Addr) {
        let len = self.in_use.remove(&addr).unwrap_or(0);
        self.used.now -= len;
        self.reserved.now -= len;
    }

    /// Gives idle blocks back until no more than `keep` bytes are reserved.
    pub fn trim(&mut self, keep: usize) {
        while self.reserved.now > keep
            && let Some(((len, _), _charge)) = self.idle.pop_last()
        {
            self.reserved.now -= len;
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for &addr in self.cached.values() {
            _ = self.memory.free(addr, |_| true);
        }
    }
}

/// The task that makes a freed block idle, or makes it read as new if its own stream has reused it meanwhile.
pub(super) struct Release {
    /// Keeps a destroyed pool's blocks until the work before their frees is done.
    pool: Arc<Mutex<Pool>>,
    key: (usize, StreamId, u64),
    block: Region,
}

impl Release {
    pub fn new(shared: &Arc<Mutex<Pool>>, addr: Addr, stream: StreamId) -> Option<Self> {
        let mut pool = shared.lock();
        let block = pool.memory.region(addr, *pool.in_use.get(&addr)?).ok()?;
        let len = pool.in_use.remove(&addr)?;
        pool.used.now -= len;
        pool.frees += 1;
        let key = (len, stream, pool.frees);
        pool.cached.insert(key, addr);
        pool.freed.insert(addr);
        Some(Self { pool: shared.clone(), key, block })
    }

    /// The stream refused the task, so the block is still the program's.
    pub fn cancel(&self) {
        let pool = &mut *self.pool.lock();
        let (len, ..) = self.key;
        if let Some(addr) = pool.cached.remove(&self.key) {
            pool.freed.remove(&addr);
            pool.in_use.insert(addr, len);
            pool.used.add(len);
        }
    }
}

impl Work for Release {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let pool = &mut *self.pool.lock();
        let (len, _, number) = self.key;
        let Some(addr) = pool.cached.remove(&self.key) else {
            memory.renew(&self.block)?;
            memory.mark_allocated(self.block.addr());
            return Ok(());
        };
        pool.freed.remove(&addr);
        _ = memory.free(addr, |_| true);
        // Another process may have taken the room at once.
        match memory.ledger.charge(pool.device.id, len, Page::Normal) {
            Ok(charge) => _ = pool.idle.insert((len, number), charge),
            Err(_) => pool.reserved.now -= len,
        }
        pool.trim(pool.release_threshold);
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        vec![Access::Write(self.block)]
    }
}
