//! The bytes of device memory: ranges of one sparse, unnamed file that other processes can map.

use std::any::Any;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use nix::errno::Errno;
use nix::fcntl::{FallocateFlags, fallocate};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::resource::{Resource, getrlimit};
use parking_lot::Mutex;
use rangemap::RangeSet;

use super::error::MemoryError;
use super::mapping::Mapping;
use crate::host::limits::host_page;

/// Makes `file` `len` bytes long. Going past `ulimit -f` would kill the process with a signal.
pub(super) fn grow(file: &File, len: u64) -> io::Result<()> {
    check_limit(len)?;
    file.set_len(len)
}

/// As [`grow`], for a file that another process may be making longer still.
pub(super) fn grow_at_least(file: &File, len: u64) -> io::Result<()> {
    check_limit(len)?;
    while file.metadata()?.len() < len {
        match fallocate(file, FallocateFlags::empty(), len as i64 - 1, 1) {
            Err(Errno::EINTR) => {}
            grown => grown?,
        }
    }
    Ok(())
}

pub(super) fn punch(file: &File, offset: u64, len: usize) {
    let hole = FallocateFlags::FALLOC_FL_PUNCH_HOLE | FallocateFlags::FALLOC_FL_KEEP_SIZE;
    _ = fallocate(file, hole, offset as i64, len as i64);
}

fn check_limit(len: u64) -> io::Result<()> {
    if getrlimit(Resource::RLIMIT_FSIZE)?.0 < len { Err(Errno::EFBIG.into()) } else { Ok(()) }
}

/// Hands out ranges of the file. They are reused, since `ulimit -f` counts holes too.
#[derive(Default)]
pub(super) struct Arena(Arc<Mutex<Ranges>>);

#[derive(Default)]
struct Ranges {
    file: Option<Arc<File>>,
    end: u64,
    taken: RangeSet<u64>,
}

impl Arena {
    pub fn file(&self) -> Result<Arc<File>, MemoryError> {
        match &mut self.0.lock().file {
            Some(file) => Ok(file.clone()),
            vacant => Ok(vacant.insert(Arc::new(create_file("npushim")?)).clone()),
        }
    }

    pub fn take(&self, len: usize) -> Result<FileRange, MemoryError> {
        let failed = |cause: io::Error| MemoryError::system(format!("back {len} bytes of device memory"), cause);
        let file = self.file()?;
        let ranges = &mut *self.0.lock();
        let len = len.next_multiple_of(host_page());
        let gap = ranges.taken.gaps(&(0..u64::MAX)).find(|gap| gap.end - gap.start >= len as u64);
        let offset = gap.map_or(ranges.end, |gap| gap.start);
        let end = offset + len as u64;
        if end > ranges.end {
            grow(&file, end).map_err(failed)?;
            ranges.end = end;
        }
        ranges.taken.insert(offset..end);
        Ok(FileRange { file, offset, len, arena: Some(self.0.clone()), _held: None })
    }
}

pub(super) fn create_file(name: &str) -> Result<File, MemoryError> {
    let created = memfd_create(name, MFdFlags::MFD_CLOEXEC);
    created.map(File::from).map_err(|cause| MemoryError::system("create a file in memory", cause))
}

/// A page-aligned range of a memory file.
pub struct FileRange {
    file: Arc<File>,
    offset: u64,
    len: usize,
    /// `None` if the file is another process's.
    arena: Option<Arc<Mutex<Ranges>>>,
    /// What must last as long as the bytes: a charge, or the connection to their owner.
    _held: Option<Box<dyn Any + Send + Sync>>,
}

impl FileRange {
    /// A range of another process's file, which stays valid while `connection` lives.
    pub(crate) fn foreign(file: Arc<File>, offset: u64, len: usize, connection: impl Any + Send + Sync) -> Self {
        Self { file, offset, len, arena: None, _held: Some(Box::new(connection)) }
    }

    pub(super) fn holding(mut self, held: impl Any + Send + Sync) -> Self {
        self._held = Some(Box::new(held));
        self
    }

    pub(crate) fn file(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    pub(super) fn is_foreign(&self) -> bool {
        self.arena.is_none()
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub(super) fn alias(&self) -> Result<Mapping, MemoryError> {
        Mapping::alias(self.file(), self.offset, self.len)
    }

    /// Gives pages back to the system, unless they are another process's.
    pub(super) fn discard(&self, offset: usize, len: usize) {
        if !self.is_foreign() {
            punch(&self.file, self.offset + offset as u64, len);
        }
    }
}

impl Drop for FileRange {
    fn drop(&mut self) {
        self.discard(0, self.len);
        if let Some(arena) = &self.arena {
            arena.lock().taken.remove(self.offset..self.offset + self.len as u64);
        }
    }
}

/// Some bytes of a [`FileRange`].
#[derive(Clone)]
pub struct Extent {
    pub(crate) storage: Arc<FileRange>,
    pub(crate) offset: usize,
    pub(crate) len: usize,
}

impl Extent {
    pub(crate) fn whole(storage: FileRange) -> Self {
        Self { offset: 0, len: storage.size(), storage: Arc::new(storage) }
    }

    pub fn size(&self) -> usize {
        self.len
    }
}
