//! The bytes of device memory: ranges of one sparse, unnamed file that other processes can map.

use std::any::Any;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use nix::errno::Errno;
use nix::fcntl::{FallocateFlags, fallocate};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::resource::{Resource, getrlimit};
use parking_lot::Mutex;
use rangemap::RangeSet;

use super::bytes::Bytes;
use super::error::MemoryError;
use super::mapping::Mapping;
use super::ready::{GRAIN, Marks, ReadyPages, whole_pages};
use crate::host::descriptor::Descriptor;
use crate::host::limits::host_page;

pub(super) type MemoryFile = Arc<Descriptor<File>>;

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

pub(super) fn punch(file: &MemoryFile, offset: u64, len: usize) {
    let hole = FallocateFlags::FALLOC_FL_PUNCH_HOLE | FallocateFlags::FALLOC_FL_KEEP_SIZE;
    if let Ok(file) = file.get() {
        _ = fallocate(file, hole, offset as i64, len as i64);
    }
}

fn check_limit(len: u64) -> io::Result<()> {
    if getrlimit(Resource::RLIMIT_FSIZE)?.0 < len { Err(Errno::EFBIG.into()) } else { Ok(()) }
}

/// Hands out ranges of the file. They are reused, since `ulimit -f` counts holes too.
#[derive(Default)]
pub(super) struct Arena(Arc<Mutex<Ranges>>);

#[derive(Default)]
struct Ranges {
    file: Option<MemoryFile>,
    /// Peers look for all our offsets in the file that they were given, so it cannot be replaced.
    is_published: bool,
    end: u64,
    taken: RangeSet<u64>,
}

impl Ranges {
    /// If the program has closed the file, what is mapped of it lives on, and new ranges go in another.
    fn file(&mut self) -> Result<MemoryFile, MemoryError> {
        if let Some(file) = self.file.as_ref().filter(|file| self.is_published || file.is_open()) {
            return Ok(file.clone());
        }
        self.end = 0;
        Ok(self.file.insert(create_file("npushim")?).clone())
    }
}

impl Arena {
    /// The file, for peers.
    pub fn publish(&self) -> Result<MemoryFile, MemoryError> {
        let ranges = &mut *self.0.lock();
        let file = ranges.file()?;
        ranges.is_published = true;
        Ok(file)
    }

    /// Whether `range` is in the file that peers get.
    pub fn holds(&self, range: &FileRange) -> bool {
        self.publish().is_ok_and(|file| Arc::ptr_eq(&file, &range.file))
    }

    /// The range reads as zeros.
    pub fn take(&self, len: usize) -> Result<FileRange, MemoryError> {
        let failed = |cause: io::Error| MemoryError::system(format!("back {len} bytes of device memory"), cause);
        let ranges = &mut *self.0.lock();
        let file = ranges.file()?;
        let open = file.get().map_err(failed)?;
        let len = len.next_multiple_of(host_page());
        let gap = ranges.taken.gaps(&(0..u64::MAX)).find(|gap| gap.end - gap.start >= len as u64);
        let offset = gap.map_or(ranges.end, |gap| gap.start);
        let end = offset + len as u64;
        if end > ranges.end {
            grow(open, end).map_err(failed)?;
            ranges.end = end;
        }
        ranges.taken.insert(offset..end);
        Ok(FileRange { file, offset, len, ready: None, arena: Some(self.0.clone()), _held: None })
    }
}

pub(super) fn create_file(name: &str) -> Result<MemoryFile, MemoryError> {
    let created = memfd_create(name, MFdFlags::MFD_CLOEXEC).map_err(io::Error::from);
    created
        .and_then(|file| Descriptor::new(File::from(file)))
        .map(Arc::new)
        .map_err(|cause| MemoryError::system("create a file in memory", cause))
}

/// A page-aligned range of a memory file.
pub struct FileRange {
    file: MemoryFile,
    offset: u64,
    len: usize,
    /// `None` if the bytes are good as they are.
    pub(super) ready: Option<ReadyPages>,
    /// `None` if the file is another process's.
    arena: Option<Arc<Mutex<Ranges>>>,
    /// What must last as long as the bytes: a charge, or the connection to their owner.
    _held: Option<Box<dyn Any + Send + Sync>>,
}

impl FileRange {
    /// A range of another process's file, which stays valid while `connection` lives.
    pub(crate) fn foreign(file: MemoryFile, offset: u64, len: usize, connection: impl Any + Send + Sync) -> Self {
        Self { file, offset, len, ready: None, arena: None, _held: Some(Box::new(connection)) }
    }

    pub(super) fn holding(mut self, held: impl Any + Send + Sync) -> Self {
        self._held = Some(Box::new(held));
        self
    }

    /// Makes the range read as new device memory.
    pub(super) fn unwritten(mut self) -> Self {
        self.ready = Some(ReadyPages::default());
        self
    }

    /// As [`Self::unwritten`], for a foreign range whose owner keeps its marks at `offset`.
    pub(crate) fn with_marks(self, offset: u64) -> Result<Self, MemoryError> {
        let marks = Self::foreign(self.file.clone(), offset, self.len / GRAIN, ());
        let range = self.unwritten();
        range.ready.as_ref().map(|ready| ready.share(|| marks.into_marks())).transpose()?;
        Ok(range)
    }

    /// Lets other processes find out which pages are ready.
    pub(crate) fn share_marks(&self) -> Result<(), MemoryError> {
        if let (Some(ready), Some(arena)) = (&self.ready, &self.arena) {
            self.file()?;
            ready.share(|| Arena(arena.clone()).take(self.len / GRAIN)?.into_marks())?;
        }
        Ok(())
    }

    pub(crate) fn marks_offset(&self) -> Option<u64> {
        self.ready.as_ref()?.marks_offset()
    }

    fn into_marks(self) -> Result<Marks, MemoryError> {
        // SAFETY: the alias covers the range.
        let bytes = unsafe { Bytes::within(&Arc::new(self.alias()?), 0, self.len) };
        Ok(Marks { offset: self.offset, bytes, _held: Box::new(self) })
    }

    /// A range like this one, if the program has closed our file and nobody else can have written to it.
    pub(super) fn replacement(&self) -> Option<Self> {
        let arena = self.arena.as_ref().filter(|_| !self.file.is_open() && self.marks_offset().is_none())?;
        let range = Arena(arena.clone()).take(self.len).ok()?;
        Some(if self.ready.is_some() { range.unwritten() } else { range })
    }

    pub(crate) fn file(&self) -> Result<BorrowedFd<'_>, MemoryError> {
        self.file.get().map(File::as_fd).map_err(|cause| MemoryError::system("reach device memory", cause))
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
        Mapping::alias(self.file()?, self.offset, self.len)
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

/// The part of an opened region that lies in one [`FileRange`], and may not be ready.
pub(super) struct NewPages {
    storage: Arc<FileRange>,
    range: Range<usize>,
    /// The whole pages around `range`.
    bytes: Bytes,
    /// How far into the region it starts.
    position: usize,
}

impl NewPages {
    /// `None` if `range` of `storage` is ready.
    ///
    /// # Safety
    /// The pages around `range` are mapped in `alias`, where its first byte is at `offset`.
    #[inline]
    pub unsafe fn find(
        storage: &Arc<FileRange>,
        range: Range<usize>,
        (alias, offset): (&Arc<Mapping>, usize),
        position: usize,
    ) -> Option<Self> {
        if range.is_empty() || storage.ready.as_ref()?.covers(&range) {
            return None;
        }
        // SAFETY: the caller's promise.
        let bytes = unsafe { Bytes::within(alias, offset - range.start % GRAIN, whole_pages(&range).len()) };
        Some(Self { storage: storage.clone(), range, bytes, position })
    }

    /// Pages that lie wholly in the region, after its first `filled` bytes, become ready as they are.
    pub fn prepare(self, filled: usize) {
        let Self { storage, range, bytes, position } = self;
        let skipped = range.start + filled.saturating_sub(position).min(range.len())..range.end;
        if let Some(ready) = &storage.ready {
            ready.prepare(&bytes, range, skipped);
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
