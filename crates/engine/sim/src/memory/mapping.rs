//! Owned ranges of address space. It makes the `mmap` and `madvise` calls, and changes only ranges that it owns.

use std::ffi::c_void;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

use libc::{MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_NONE, PROT_READ, PROT_WRITE};
use nix::errno::Errno;

use super::error::MemoryError;
use crate::host::limits::{has_room_for, host_page};
use crate::host::sanitizer::under_valgrind;

const PRIVATE: i32 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// Whether anything is mapped at every page of the range.
pub fn is_mapped(addr: usize, len: usize) -> bool {
    let start = addr - addr % host_page();
    // SAFETY: an asynchronous `msync` only looks the range up. Valgrind would report the wrapper's bad range.
    under_valgrind() || unsafe { libc::msync(start as *mut c_void, addr - start + len, libc::MS_ASYNC) == 0 }
}

/// Who uses a mapping of shared memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Program,
    Simulator,
}

#[derive(Debug)]
pub struct Mapping {
    start: usize,
    len: usize,
}

/// # Safety
/// With `MAP_FIXED`, the range belongs to the caller.
unsafe fn mmap(
    addr: usize,
    len: usize,
    protection: i32,
    flags: i32,
    fd: i32,
    offset: u64,
) -> Result<usize, MemoryError> {
    // SAFETY: nothing is replaced but what the caller owns.
    let start = unsafe { libc::mmap(addr as *mut c_void, len, protection, flags, fd, offset as libc::off_t) };
    if start == libc::MAP_FAILED {
        let cause = io::Error::last_os_error();
        return Err(MemoryError::system(format!("map {len} bytes of address space"), cause));
    }
    Ok(start.expose_provenance())
}

impl Mapping {
    /// Address space that faults when touched, at `wanted` if that is not 0 and is free.
    pub fn reserve(len: usize, alignment: usize, wanted: usize) -> Result<Self, MemoryError> {
        let len = len.next_multiple_of(host_page());
        let alignment = alignment.max(host_page());
        if !has_room_for(len) {
            return Err(MemoryError::system(format!("map {len} bytes of address space"), Errno::ENOMEM));
        }
        if wanted != 0 {
            // SAFETY: not fixed.
            let hinted = Self { start: unsafe { mmap(wanted, len, PROT_NONE, PRIVATE, -1, 0) }?, len };
            if hinted.start == wanted {
                return Ok(hinted);
            }
        }
        let slack = alignment - host_page();
        // SAFETY: not fixed.
        let outer = unsafe { mmap(0, len + slack, PROT_NONE, PRIVATE, -1, 0) }?;
        let start = outer.next_multiple_of(alignment);
        // Unmaps the slack on both sides.
        drop([Self { start: outer, len: start - outer }, Self { start: start + len, len: outer + slack - start }]);
        Ok(Self { start, len })
    }

    /// Host memory of our own, of which a forked child gets a copy.
    pub fn private(len: usize, alignment: usize) -> Result<Self, MemoryError> {
        let mapping = Self::reserve(len, alignment, 0)?;
        mapping.replace(0, mapping.len, PROT_READ | PROT_WRITE, PRIVATE, -1, 0)?;
        Ok(mapping)
    }

    /// The simulator's view of `len` bytes of a file.
    pub fn alias(file: BorrowedFd, file_offset: u64, len: usize) -> Result<Self, MemoryError> {
        let mapping = Self::reserve(len, 0, 0)?;
        mapping.map_file(0, mapping.len, file, file_offset, User::Simulator)?;
        Ok(mapping)
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn size(&self) -> usize {
        self.len
    }

    /// Puts part of a file at `offset`.
    pub fn map_file(
        &self,
        offset: usize,
        len: usize,
        file: BorrowedFd,
        file_offset: u64,
        user: User,
    ) -> Result<(), MemoryError> {
        // Valgrind's leak scan reads all readable memory, which would commit every hole. CPUs let
        // a writable page be read anyway.
        let protection = if user == User::Simulator && under_valgrind() { PROT_WRITE } else { PROT_READ | PROT_WRITE };
        self.replace(offset, len, protection, MAP_SHARED, file.as_raw_fd(), file_offset)?;
        // A core dump would commit every hole too, and a forked child's writes would reach the parent.
        self.advise(offset, len, libc::MADV_DONTDUMP);
        self.advise(offset, len, libc::MADV_DONTFORK);
        Ok(())
    }

    /// Undoes [`Self::map_file`]. The simulator's view stays writable, so that a copy in flight cannot fault.
    pub fn unmap_file(&self, offset: usize, len: usize, user: User) -> Result<(), MemoryError> {
        self.replace(offset, len, if user == User::Simulator { PROT_WRITE } else { PROT_NONE }, PRIVATE, -1, 0)
    }

    /// Gives the pages back, and makes the range fault.
    pub fn revoke(&mut self) {
        _ = self.replace(0, self.len, PROT_NONE, PRIVATE, -1, 0);
    }

    /// Gives the pages of private memory back to the system.
    pub fn discard(&self, offset: usize, len: usize) {
        self.advise(offset, len, libc::MADV_DONTNEED);
    }

    /// Makes pages private memory again, whatever was mapped over them. Their bytes are lost.
    pub fn restore(&self, offset: usize, len: usize) {
        _ = self.replace(offset, len, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);
    }

    /// Zeroes whole pages of a mapped file by giving them back to the system, and says whether it could.
    pub fn punch(&self, offset: usize, len: usize) -> bool {
        self.advise(offset, len, libc::MADV_REMOVE)
    }

    fn replace(
        &self,
        offset: usize,
        len: usize,
        protection: i32,
        flags: i32,
        fd: i32,
        at: u64,
    ) -> Result<(), MemoryError> {
        assert!(offset + len <= self.len);
        // SAFETY: the range is inside this mapping, to which there are no Rust references.
        unsafe { mmap(self.start + offset, len, protection, flags | MAP_FIXED, fd, at) }.map(drop)
    }

    fn advise(&self, offset: usize, len: usize, advice: i32) -> bool {
        assert!(offset + len <= self.len);
        // SAFETY: the range is inside this mapping, to which there are no Rust references.
        unsafe { libc::madvise((self.start + offset) as *mut c_void, len, advice) == 0 }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.len > 0 {
            // SAFETY: this value owns the range.
            unsafe { libc::munmap(self.start as *mut c_void, self.len) };
        }
    }
}
