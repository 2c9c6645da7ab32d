//! The layout of the blobs: little-endian, at any alignment.

use std::ops::Range;

use crate::abi::hccl::{HcclCMDType, HcclDataType};

/// The head of a tiling struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InitBlob {
    /// From this blob to each cc blob.
    pub offsets: Vec<u32>,
    pub debug_mode: u8,
    pub queue_num: u16,
    pub comm_block_num: u16,
    pub dev_type: u8,
}

/// One communication task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CcBlob {
    pub op: HcclCMDType,
    /// The communicator's name.
    pub group: Vec<u8>,
    pub alg_config: Vec<u8>,
    pub reduce_type: u32,
    pub src_type: HcclDataType,
    pub dst_type: HcclDataType,
    pub comm_engine: u8,
    pub skip_local_rank_copy: u8,
    pub skip_buffer_window_copy: u8,
    pub step_size: u8,
}

/// The blobs of a tiling struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub init: InitBlob,
    /// One for each of the init blob's offsets.
    pub tasks: Vec<CcBlob>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the tiling data has {0} bytes, and an init blob takes {size}", size = InitBlob::SIZE)]
    Short(usize),
    #[error(
        "the tiling data starts with {0}, not with an init blob's version, {version}; \
         make Mc2InitTiling the struct's first member, and fill it with GetTiling",
        version = InitBlob::VERSION
    )]
    NoInitBlob(u32),
    #[error("the init blob counts {0} cc blobs, and has room for {most}", most = InitBlob::MAX_TASKS)]
    Count(u32),
    #[error(
        "the init blob puts a cc blob at offset {0}, which is not in the tiling data after it; \
         keep both in one struct, with Mc2InitTiling first"
    )]
    Offset(u32),
    #[error("the bytes at offset {0} are no cc blob; something overwrote them, or moved the init blob alone")]
    NoCcBlob(u32),
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn put(bytes: &mut [u8], at: usize, value: &[u8]) {
    bytes[at..at + value.len()].copy_from_slice(value);
}

impl InitBlob {
    pub const SIZE: usize = 64;
    /// The bytes after these are never written.
    pub const WRITTEN: usize = 47;
    pub const VERSION: u32 = 100;
    pub const MAX_TASKS: usize = 8;
    pub const DEV_TYPE_A2: u8 = 1;
    pub const DEV_TYPE_OTHER: u8 = 255;

    const COUNT: usize = 4;
    const OFFSETS: usize = 8;
    const DEBUG_MODE: usize = 40;
    const QUEUE_NUM: usize = 42;
    const COMM_BLOCK_NUM: usize = 44;
    const DEV_TYPE: usize = 46;

    /// Offsets beyond [`Self::MAX_TASKS`] are left out.
    pub fn encode(&self) -> [u8; Self::WRITTEN] {
        let mut bytes = [0; Self::WRITTEN];
        put(&mut bytes, 0, &Self::VERSION.to_le_bytes());
        for &offset in &self.offsets {
            _ = Self::append(&mut bytes, offset);
        }
        bytes[Self::DEBUG_MODE] = self.debug_mode;
        put(&mut bytes, Self::QUEUE_NUM, &self.queue_num.to_le_bytes());
        put(&mut bytes, Self::COMM_BLOCK_NUM, &self.comm_block_num.to_le_bytes());
        bytes[Self::DEV_TYPE] = self.dev_type;
        bytes
    }

    /// Adds a cc blob's offset to an encoded blob, and gives its index. `None` if the blob is full.
    pub fn append(bytes: &mut [u8; Self::WRITTEN], offset: u32) -> Option<usize> {
        let count = u32_at(bytes, Self::COUNT);
        let index = Some(count as usize).filter(|&index| index < Self::MAX_TASKS)?;
        put(bytes, Self::OFFSETS + 4 * index, &offset.to_le_bytes());
        put(bytes, Self::COUNT, &(count + 1).to_le_bytes());
        Some(index)
    }

    pub fn decode(bytes: &[u8; Self::WRITTEN]) -> Result<Self, DecodeError> {
        let version = u32_at(bytes, 0);
        let count = u32_at(bytes, Self::COUNT);
        if version != Self::VERSION {
            return Err(DecodeError::NoInitBlob(version));
        }
        if count as usize > Self::MAX_TASKS {
            return Err(DecodeError::Count(count));
        }
        let u16_at = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        Ok(Self {
            offsets: (0..count as usize).map(|index| u32_at(bytes, Self::OFFSETS + 4 * index)).collect(),
            debug_mode: bytes[Self::DEBUG_MODE],
            queue_num: u16_at(Self::QUEUE_NUM),
            comm_block_num: u16_at(Self::COMM_BLOCK_NUM),
            dev_type: bytes[Self::DEV_TYPE],
        })
    }

    /// Whether a cc blob can be this far from its init blob. One that precedes it wraps around to nearly 4 GiB.
    pub fn can_reach(offset: u64) -> bool {
        (Self::SIZE as u64..1 << 31).contains(&offset)
    }
}

impl CcBlob {
    /// The bytes after these are never written, and older structs keep other data there.
    pub const WRITTEN: usize = 280;
    /// The room for each string, with its terminator.
    pub const TEXT_SIZE: usize = 128;

    const VERSION: u8 = 1;
    const HEAD: Range<usize> = 0..13;
    const ENGINE_AND_TYPES: usize = 13;
    const GROUP: usize = 16;
    const ALG_CONFIG: usize = 144;
    const OP: usize = 272;
    const REDUCE_TYPE: usize = 276;

    /// Hands `write` each piece with its offset, in the vendor's order. What lies between the pieces stays as it was.
    /// At a string with no room for its terminator, it empties that field, stops, and gives the string's name.
    pub fn encode(&self, mut write: impl FnMut(usize, &[u8])) -> Result<(), &'static str> {
        let mut head = [0; Self::HEAD.end];
        put(&mut head, 0, &[self.skip_local_rank_copy, self.skip_buffer_window_copy, self.step_size, Self::VERSION]);
        write(Self::HEAD.start, &head);
        for (at, text, name) in
            [(Self::GROUP, &self.group, "groupName"), (Self::ALG_CONFIG, &self.alg_config, "algConfig")]
        {
            if text.len() >= Self::TEXT_SIZE {
                write(at, &[0]);
                return Err(name);
            }
            write(at, text);
            write(at + text.len(), &[0]);
        }
        write(Self::ENGINE_AND_TYPES, &[self.comm_engine, self.src_type.0 as u8, self.dst_type.0 as u8]);
        write(Self::OP, &self.op.0.to_le_bytes());
        write(Self::REDUCE_TYPE, &self.reduce_type.to_le_bytes());
        Ok(())
    }

    /// `None` if the version is wrong or a string has no terminator.
    pub fn decode(bytes: &[u8; Self::WRITTEN]) -> Option<Self> {
        let text = |at: usize| {
            let field = &bytes[at..at + Self::TEXT_SIZE];
            field.iter().position(|&byte| byte == 0).map(|end| field[..end].to_vec())
        };
        let &[skip_local_rank_copy, skip_buffer_window_copy, step_size, Self::VERSION, ..] = bytes else { return None };
        let &[comm_engine, src_type, dst_type] = bytes[Self::ENGINE_AND_TYPES..].first_chunk()?;
        Some(Self {
            op: HcclCMDType(u32_at(bytes, Self::OP) as _),
            group: text(Self::GROUP)?,
            alg_config: text(Self::ALG_CONFIG)?,
            reduce_type: u32_at(bytes, Self::REDUCE_TYPE),
            src_type: HcclDataType(src_type.into()),
            dst_type: HcclDataType(dst_type.into()),
            comm_engine,
            skip_local_rank_copy,
            skip_buffer_window_copy,
            step_size,
        })
    }
}

impl Tiling {
    /// Reads a whole tiling struct.
    pub fn decode(data: &[u8]) -> Result<Self, DecodeError> {
        let head = data.first_chunk().filter(|_| data.len() >= InitBlob::SIZE).ok_or(DecodeError::Short(data.len()))?;
        Self::follow(head, |offset| data.get(offset..)?.first_chunk().copied())
    }

    /// Reads a struct of unknown size. `read` gives the bytes at an offset from `head`, if there are any.
    pub fn follow(
        head: &[u8; InitBlob::WRITTEN],
        read: impl Fn(usize) -> Option<[u8; CcBlob::WRITTEN]>,
    ) -> Result<Self, DecodeError> {
        let init = InitBlob::decode(head)?;
        let task = |&offset: &u32| {
            let bytes = InitBlob::can_reach(offset.into()).then(|| read(offset as usize)).flatten();
            CcBlob::decode(&bytes.ok_or(DecodeError::Offset(offset))?).ok_or(DecodeError::NoCcBlob(offset))
        };
        Ok(Self { tasks: init.offsets.iter().map(task).collect::<Result<_, _>>()?, init })
    }

    /// The offset of the first thing in `data` that looks like an init blob. Other operators' tiling data has none.
    pub fn locate(data: &[u8]) -> Option<usize> {
        data.windows(InitBlob::WRITTEN).position(|window| {
            let init = window.first_chunk().and_then(|bytes| InitBlob::decode(bytes).ok());
            init.is_some_and(|init| {
                [InitBlob::DEV_TYPE_A2, InitBlob::DEV_TYPE_OTHER].contains(&init.dev_type) && init.encode() == window
            })
        })
    }
}
