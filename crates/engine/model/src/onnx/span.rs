//! Ranges of files that are read later, so that weights take no memory until the engine wants them.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::sync::Arc;

use input::{ensure, file, show};

use crate::error::ModelError;
use crate::tensor::zeroed;
use crate::wire::{self, Value};

/// Bytes copied at a time.
const BLOCK: u64 = 256 << 10;
/// Bytes read at a time in a search for fields.
const WINDOW: u64 = 4 << 10;

enum Store {
    Memory(Vec<u8>),
    Open(File, Stamp),
    /// A model may have more files of weights than a process has descriptors.
    Closed(PathBuf, Stamp),
}

/// Tells whether a file is still as it was.
#[derive(PartialEq)]
struct Stamp([u64; 5]);

impl Stamp {
    fn of(file: &Metadata) -> Self {
        Self([file.dev(), file.ino(), file.len(), file.mtime() as u64, file.mtime_nsec() as u64])
    }

    fn read(&self, file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let outcome = file.read_exact_at(into, offset);
        let changed = || io::Error::other("the file has changed since the model was loaded; load it again");
        if Self::of(&file.metadata()?) == *self { outcome } else { Err(changed()) }
    }
}

#[derive(Clone)]
pub struct Span {
    store: Arc<Store>,
    offset: u64,
    pub length: u64,
}

impl Span {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { offset: 0, length: bytes.len() as u64, store: Store::Memory(bytes).into() }
    }

    pub fn of_file(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self { offset: 0, length: metadata.len(), store: Store::Open(file, Stamp::of(&metadata)).into() })
    }

    /// The file is opened anew for each read.
    pub fn of_path(path: PathBuf) -> io::Result<Self> {
        let (file, length) = file::open(&path, "a file of weights")?;
        Ok(Self { offset: 0, length, store: Store::Closed(path, Stamp::of(&file.metadata()?)).into() })
    }

    /// `None` if it does not fit.
    pub fn part(&self, offset: u64, length: u64) -> Option<Self> {
        let fits = offset.checked_add(length)? <= self.length;
        fits.then(|| Self { store: self.store.clone(), offset: self.offset + offset, length })
    }

    /// The range must fit.
    pub fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let offset = self.offset + offset;
        match &*self.store {
            Store::Memory(bytes) => {
                into.copy_from_slice(&bytes[offset as usize..][..into.len()]);
                Ok(())
            }
            Store::Open(file, stamp) => stamp.read(file, offset, into),
            Store::Closed(path, stamp) => file::open(path, "it")
                .and_then(|(file, _)| stamp.read(&file, offset, into))
                .map_err(|cause| io::Error::other(format!("{}: {cause}", show::path(path)))),
        }
    }

    pub fn to_vec(&self) -> Result<Vec<u8>, ModelError> {
        let mut bytes =
            if self.length <= BLOCK { vec![0; self.length as usize] } else { zeroed(self.length as usize)? };
        self.read_at(0, &mut bytes)?;
        Ok(bytes)
    }

    pub fn copy_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut block = vec![0; self.length.min(BLOCK) as usize];
        for offset in (0..self.length).step_by(BLOCK as usize) {
            let block = &mut block[..(self.length - offset).min(BLOCK) as usize];
            self.read_at(offset, block)?;
            out.write_all(block)?;
        }
        Ok(())
    }

    /// Calls `visit(number, head, body)` for each field of the message that this holds. The head is the encoded key with
    /// the value or length. Only a field that has a length has a body.
    pub fn for_each_field(
        &self,
        mut visit: impl FnMut(u32, &[u8], Option<Self>) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let mut window = Vec::new();
        let mut window_start = 0;
        let mut at = 0;
        while at < self.length {
            if (at + wire::MAX_HEAD as u64).min(self.length) > window_start + window.len() as u64 {
                window.resize((self.length - at).min(WINDOW) as usize, 0);
                window_start = at;
                self.read_at(at, &mut window)?;
            }
            let ahead = &window[(at - window_start) as usize..];
            let mut rest = ahead;
            let (number, value) = wire::head(&mut rest)?;
            let head = &ahead[..ahead.len() - rest.len()];
            at += head.len() as u64;
            let mut body = None;
            if let Value::Bytes(length) = value {
                body = self.part(at, length);
                let left = self.length - at;
                ensure!(body.is_some(), "it is truncated or damaged: a field of {length} bytes has only {left} left");
                at += length;
            }
            visit(number, head, body)?;
        }
        Ok(())
    }
}
