//! The header of an `.om` file, and its first table of partitions.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use ffi::{Rejection, Reply};
use input::{Size, ensure, show};

const MAGIC: &[u8] = b"IMOD";
const HEADER: u64 = 256;
const VERSION: u32 = 0x2000_0000;
const MAX_PARTITIONS: u64 = 4096;

/// Where things are in the header.
mod at {
    pub const VERSION: usize = 8;
    pub const CHECKSUM: usize = 12;
    pub const ONNX_CHECKSUM: usize = 20;
    pub const SHORT_LENGTH: usize = 76;
    pub const ENCRYPTED: usize = 80;
    pub const KIND: usize = 82;
    pub const USER: usize = 120;
    pub const MODELS: usize = 156;
    pub const LENGTH: usize = 184;
    pub const DYNAMIC: usize = 193;
}

/// `ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID`
fn unreadable(reason: String) -> Rejection {
    Rejection::new(145002, reason)
}

/// `ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID`
pub(super) fn damaged(reason: String) -> Rejection {
    Rejection::new(145006, reason)
}

pub(super) fn unsupported(reason: String) -> Rejection {
    Rejection::because(ffi::Code::Unsupported, reason)
}

/// Where the bytes of a model are.
pub enum Source<'a> {
    File { path: &'a Path, file: File, len: u64 },
    Memory(&'a [u8]),
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Reply<Self> {
        let opened = input::file::open(path, "a model");
        let (file, len) = opened.map_err(|cause| unreadable(format!("cannot read {}: {cause}", show::path(path))))?;
        Ok(Self::File { path, file, len })
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::File { path, .. } => show::path(path),
            Self::Memory(_) => "the model in memory".to_owned(),
        }
    }

    fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// The bytes of `range`, which may be `most` long.
    pub(super) fn read(&self, what: &str, range: Range<u64>, most: u64) -> Reply<Cow<'a, [u8]>> {
        let len = range.end - range.start;
        ensure!(range.end <= self.len(), damaged, "it ends inside its {what}");
        ensure!(len <= most, damaged, "its {what} has {len} bytes, and npushim reads at most {}", Size(most));
        match self {
            Self::Memory(bytes) => Ok(Cow::Borrowed(&bytes[range.start as usize..range.end as usize])),
            Self::File { file, .. } => {
                let failed = |cause| unreadable(format!("cannot read its {what}: {cause}"));
                input::room::for_blocks(len as usize).map_err(failed)?;
                let mut bytes = vec![0; len as usize];
                file.read_exact_at(&mut bytes, range.start).map_err(failed)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

/// The `N` bytes at `at`, as a little-endian number.
fn number<const N: usize>(bytes: &[u8], at: usize) -> u64 {
    bytes[at..at + N].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// What we read or write of the header.
pub(super) struct Header {
    /// The bytes that the vendor leaves to its users.
    pub user: [u8; 32],
    /// In a file of ours, the hashes of the description and of the ONNX model.
    pub checksum: u64,
    pub onnx_checksum: u64,
    pub is_dynamic: bool,
}

pub(super) struct Container {
    pub header: Header,
    partitions: Vec<(u32, Range<u64>)>,
}

impl Container {
    pub fn read(source: &Source) -> Reply<Self> {
        let len = source.len();
        ensure!(len >= HEADER, damaged, "it has {len} bytes, and the header of an .om file alone has {HEADER}");
        let head = source.read("header", 0..HEADER, HEADER)?;
        ensure!(!head.starts_with(b"PK\x03\x04"), unsupported, "it is a zip archive, and npushim does not read OM2");
        ensure!(head.starts_with(MAGIC), damaged, "it does not start as an .om file does; convert a model with atc");
        let long_length = number::<8>(&head, at::LENGTH);
        let rest = if long_length == 0 { number::<4>(&head, at::SHORT_LENGTH) } else { long_length };
        ensure!(rest == len - HEADER, damaged, "its header says that {rest} bytes follow, and {} do", len - HEADER);
        ensure!(head[at::ENCRYPTED] == 0, unsupported, "it is encrypted");
        let kind = head[at::KIND];
        ensure!(kind <= 1, unsupported, "it is of kind {kind}, a flow, a bundle or for a phone, and not a plain model");

        let (count_len, entry_len) = if long_length == 0 { (4, 12) } else { (8, 24) };
        let entries = HEADER + count_len;
        let count = number::<4>(&source.read("table of partitions", HEADER..entries, count_len)?, 0);
        let data = entries + count * entry_len;
        let table = source.read("table of partitions", entries..data, MAX_PARTITIONS * entry_len)?;
        let partition = |entry: &[u8]| {
            let [offset, size] = if long_length == 0 {
                [4, 8].map(|at| number::<4>(entry, at))
            } else {
                [8, 16].map(|at| number::<8>(entry, at))
            };
            let start = data.saturating_add(offset);
            ensure!(start.saturating_add(size) <= len, damaged, "a partition reaches past its end");
            Ok((number::<4>(entry, 0) as u32, start..start + size))
        };
        let has_parts = number::<4>(&head, at::MODELS) > 1;
        let header = Header {
            user: std::array::from_fn(|index| head[at::USER + index]),
            checksum: number::<8>(&head, at::CHECKSUM),
            onnx_checksum: number::<8>(&head, at::ONNX_CHECKSUM),
            is_dynamic: number::<4>(&head, at::VERSION) >= VERSION.into() && (has_parts || head[at::DYNAMIC] == 1),
        };
        Ok(Self { header, partitions: table.chunks(entry_len as usize).map(partition).collect::<Reply<_>>()? })
    }

    pub fn partition(&self, kind: u32, what: &str) -> Reply<Range<u64>> {
        let found = self.partitions.iter().find(|(other, _)| *other == kind);
        found.map(|(_, range)| range.clone()).ok_or_else(|| damaged(format!("it has no {what}")))
    }
}

/// All that comes before partitions of these kinds and sizes. Its length depends only on their number.
pub(super) fn front(header: &Header, partitions: &[(u32, u64)]) -> Vec<u8> {
    let mut bytes = vec![0; HEADER as usize];
    bytes.extend((partitions.len() as u64).to_le_bytes());
    let mut offset = 0;
    for &(kind, size) in partitions {
        bytes.extend([kind.into(), offset, size].into_iter().flat_map(u64::to_le_bytes));
        offset += size;
    }
    let rest = bytes.len() as u64 - HEADER + offset;
    let mut put = |at: usize, value: &[u8]| bytes[at..at + value.len()].copy_from_slice(value);
    put(0, MAGIC);
    put(MAGIC.len(), &(HEADER as u32).to_le_bytes());
    put(at::VERSION, &VERSION.to_le_bytes());
    put(at::CHECKSUM, &header.checksum.to_le_bytes());
    put(at::ONNX_CHECKSUM, &header.onnx_checksum.to_le_bytes());
    put(at::USER, &header.user);
    put(at::MODELS, &[1]);
    put(at::LENGTH, &rest.to_le_bytes());
    put(at::DYNAMIC, &[header.is_dynamic.into()]);
    bytes
}
