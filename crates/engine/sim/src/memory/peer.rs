//! Lets peers work on a buffer where it lies. They get our memory file once, and then only offsets into it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::address::{Region, Stale};
use super::bytes::Bytes;
use super::contents::prepare;
use super::error::{AccessError, MemoryError};
use super::mapping::{Mapping, User};
use super::state::Memory;
use super::storage;
use super::storage::{Extent, FileRange, MemoryFile, NewPages};
use super::table::Area;
use crate::host::descriptor::Descriptor;
use crate::host::limits::host_page;

/// Linux allows 65,530 mappings, and a process may have hundreds of peers.
const VIEWS_KEPT: usize = 64;

/// The offset and length of whole pages of a file.
type PageRun = [u64; 2];

/// Where a buffer lies in its owner's memory file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferLocation {
    /// The pages around the buffer. With `listed`, the place of a list of pieces that make them up.
    pages: PageRun,
    listed: bool,
    offset: u64,
    len: u64,
}

impl BufferLocation {
    pub const WORDS: usize = 5;

    pub fn to_words(self) -> [u64; Self::WORDS] {
        [self.pages[0], self.pages[1], self.listed.into(), self.offset, self.len]
    }

    pub fn from_words([start, size, listed, offset, len]: [u64; Self::WORDS]) -> Self {
        Self { pages: [start, size], listed: listed != 0, offset, len }
    }
}

/// Keeps a [`BufferLocation`] valid.
pub struct Exposed {
    pub location: BufferLocation,
    _storage: Arc<FileRange>,
}

impl FileRange {
    fn piece(&self) -> PageRun {
        [self.offset(), self.size() as u64]
    }
}

impl Extent {
    /// `None` for another process's memory.
    pub fn expose(self) -> Option<Exposed> {
        let Self { storage, offset, len } = self;
        let location = BufferLocation { pages: storage.piece(), listed: false, offset: offset as u64, len: len as u64 };
        (!storage.is_foreign()).then_some(Exposed { location, _storage: storage })
    }
}

impl Memory {
    /// The file that every [`BufferLocation`] of this process is in.
    pub fn file(&self) -> Result<SharedFile, MemoryError> {
        self.arena.publish().map(SharedFile::of)
    }

    /// `None` if the bytes are not in our file: host memory, or memory imported from another process.
    pub fn expose(&self, region: &Region) -> Result<Option<Exposed>, AccessError> {
        let mut new = Vec::new();
        let exposed = self.locate(region, &mut new)?;
        // Peers take the bytes as they find them.
        prepare(new, region.len);
        Ok(exposed)
    }

    fn locate(&self, region: &Region, new: &mut Vec<NewPages>) -> Result<Option<Exposed>, AccessError> {
        let Region { addr, len, .. } = *region;
        let table = &mut self.state.lock().table;
        let reservation = match table.area_mut(addr.0) {
            Some(Area::Slab(slab)) if slab.block(addr.0)?.id != region.block => {
                return Err(AccessError::Freed(Stale { addr, block: region.block }));
            }
            Some(Area::Slab(slab)) => {
                slab.bytes(addr.0, len, new)?;
                let extent = slab.extent(addr.0, len).ok();
                return Ok(extent.filter(|extent| self.arena.holds(&extent.storage)).and_then(Extent::expose));
            }
            Some(Area::Reservation(reservation)) => reservation,
            None => return Ok(None),
        };

        reservation.bytes(addr, len, new)?;
        let start = reservation.check(addr, len)?.addr.0;
        let mut pieces = Vec::<PageRun>::new();
        let mut next = start;
        let mut held = None;
        while let Some(mapped) = reservation.mapped(next).filter(|_| next < addr.0 + len) {
            let Extent { storage, offset, len } = &mapped.physical.extent;
            let piece = [storage.offset() + *offset as u64, *len as u64];
            match pieces.last_mut() {
                _ if !self.arena.holds(storage) => return Ok(None),
                Some([start, len]) if *start + *len == piece[0] => *len += piece[1],
                _ => pieces.push(piece),
            }
            next = mapped.block.end();
            held = Some(storage.clone());
        }

        let location = BufferLocation { offset: (addr.0 - start) as u64, len: len as u64, ..BufferLocation::default() };
        if let ([pages], Some(storage)) = (pieces.as_slice(), held) {
            return Ok(Some(Exposed { location: BufferLocation { pages: *pages, ..location }, _storage: storage }));
        }
        let list: Vec<u8> = pieces.as_flattened().iter().flat_map(|word| word.to_ne_bytes()).collect();
        let storage = self.arena.take(list.len())?;
        let written = self.arena.publish()?.get().and_then(|file| file.write_all_at(&list, storage.offset()));
        written.map_err(|cause| MemoryError::system("list a buffer's mappings", cause))?;
        let location = BufferLocation { pages: [storage.offset(), list.len() as u64], listed: true, ..location };
        Ok(Some(Exposed { location, _storage: Arc::new(storage) }))
    }
}

/// A memory file that several processes hold.
pub struct SharedFile {
    file: MemoryFile,
    /// The mappings that were used last, the newest at the end.
    views: Mutex<Vec<(Vec<PageRun>, Arc<Mapping>)>>,
}

impl SharedFile {
    /// Keeps a file that another process has sent.
    pub fn new(file: File) -> io::Result<Self> {
        Descriptor::new(file).map(Arc::new).map(Self::of)
    }

    fn of(file: MemoryFile) -> Self {
        Self { file, views: Mutex::default() }
    }

    pub fn create(name: &str) -> Result<Self, MemoryError> {
        storage::create_file(name).map(Self::of)
    }

    pub fn descriptor(&self) -> io::Result<BorrowedFd<'_>> {
        self.file.get().map(File::as_fd)
    }

    /// Maps whole pages, and makes the file that long if it is shorter. Other processes may do so at once.
    pub fn map(&self, offset: u64, len: usize) -> Result<Bytes, MemoryError> {
        let failed = |cause| MemoryError::system(format!("share {len} bytes between processes"), cause);
        let file = self.file.get().map_err(failed)?;
        storage::grow_at_least(file, offset + len as u64).map_err(failed)?;
        let mapping = Arc::new(Mapping::alias(file.as_fd(), offset, len)?);
        // SAFETY: the mapping covers the range, and the file never shrinks.
        Ok(unsafe { Bytes::new(mapping.start(), len, Some(mapping)) })
    }

    /// Gives whole pages back to the system.
    pub fn discard(&self, offset: u64, len: usize) {
        storage::punch(&self.file, offset, len);
    }

    /// The bytes that the file's owner has exposed.
    pub fn bytes(&self, location: BufferLocation) -> Result<Bytes, MemoryError> {
        let mapping =
            if location.listed { self.view(&self.list(location.pages)?) } else { self.view(&[location.pages]) }?;
        let offset = location.offset as usize;
        let len = location.len as usize;
        assert!(offset + len <= mapping.size(), "a buffer leaves its pages");
        // SAFETY: the mapping covers the range, and the file never shrinks.
        Ok(unsafe { Bytes::new(mapping.start() + offset, len, Some(mapping)) })
    }

    /// An exposed allocation, for [`Memory::import`].
    pub fn extent(&self, location: BufferLocation) -> Extent {
        assert!(!location.listed, "an allocation is in one piece");
        let storage = FileRange::foreign(self.file.clone(), location.pages[0], location.pages[1] as usize, ());
        Extent { storage: Arc::new(storage), offset: location.offset as usize, len: location.len as usize }
    }

    fn list(&self, [offset, len]: PageRun) -> Result<Vec<PageRun>, MemoryError> {
        let mut list = vec![[[0; 8]; 2]; len as usize / size_of::<PageRun>()];
        let read =
            self.file.get().and_then(|file| file.read_exact_at(list.as_flattened_mut().as_flattened_mut(), offset));
        read.map_err(|cause| MemoryError::system("read the list of a peer's mappings", cause))?;
        Ok(list.into_iter().map(|piece| piece.map(u64::from_ne_bytes)).collect())
    }

    fn view(&self, pieces: &[PageRun]) -> Result<Arc<Mapping>, MemoryError> {
        let mut views = self.views.lock();
        if let Some(position) = views.iter().rposition(|(known, _)| known == pieces) {
            let mapping = views[position].1.clone();
            views[position..].rotate_left(1);
            return Ok(mapping);
        }
        if views.len() == VIEWS_KEPT {
            views.remove(0);
        }
        let len = pieces.iter().map(|&[_, len]| len as usize).sum();
        let mapping = Mapping::reserve(len, host_page(), 0).or_else(|_| {
            views.clear();
            Mapping::reserve(len, host_page(), 0)
        })?;
        let file = self.descriptor().map_err(|cause| MemoryError::system("reach a peer's memory", cause))?;
        let mut at = 0;
        for &[offset, len] in pieces {
            mapping.map_file(at, len as usize, file, offset, User::Simulator)?;
            at += len as usize;
        }
        let mapping = Arc::new(mapping);
        views.push((pieces.to_vec(), mapping.clone()));
        Ok(mapping)
    }
}
