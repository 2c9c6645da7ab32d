//! What a configuration holds, and the checks that the vendor's class makes.

use std::ffi::c_char;

use ascend::abi::hccl::{HcclCMDType, HcclDataType};
use ascend::mc2::manual::{Configuration, MAX_REDUCE_TYPE};
use ascend::mc2::{CcBlob, InitBlob};
use ffi::Reply;
use ffi::pointer::{AnyBits, In, InArray, Out};

use crate::abi::hccl_tiling_config;
use crate::api::failure;

const MAGIC: u64 = u64::from_le_bytes(*b"MC2 conf");

/// A string of any length. One that does not fit can never reach a blob, so its start is enough.
#[derive(AnyBits, Clone, Copy)]
#[repr(C)]
pub struct BlobText {
    length: usize,
    start: [u8; CcBlob::TEXT_SIZE],
}

/// What is inside a [`hccl_tiling_config`].
#[derive(AnyBits, Clone, Copy)]
#[repr(C)]
pub struct TilingConfig {
    magic: u64,
    /// Null until the first init blob is written.
    pub init_blob: *mut u8,
    pub group: BlobText,
    pub alg_config: BlobText,
    pub op_type: u32,
    pub reduction: ReduceSettings,
    pub comm_engine: u8,
    pub options: OptionalSettings,
}

#[derive(AnyBits, Clone, Copy)]
#[repr(C)]
pub struct ReduceSettings {
    pub reduce_type: u32,
    pub dst_type: u8,
    pub src_type: u8,
}

/// The settings that the constructor does not take.
#[derive(AnyBits, Clone, Copy, Default)]
#[repr(C)]
pub struct OptionalSettings {
    pub queue_num: u16,
    pub comm_block_num: u16,
    pub step_size: u8,
    pub skip_local_rank_copy: u8,
    pub skip_buffer_window_copy: u8,
    pub debug_mode: u8,
}

const _: () = assert!(size_of::<TilingConfig>() <= size_of::<hccl_tiling_config>());

impl BlobText {
    pub fn read(text: InArray<c_char>, length: usize) -> Reply<Self> {
        let mut start = [0; CcBlob::TEXT_SIZE];
        let kept = text.take(start.len()).to_vec()?;
        for (byte, unit) in start.iter_mut().zip(kept) {
            *byte = unit as u8;
        }
        Ok(Self { length, start })
    }

    pub fn checked(self, name: &str) -> Reply<Self> {
        require(self.length <= CcBlob::TEXT_SIZE, || too_long(name, self.length)).map(|()| self)
    }

    fn before_nul(&self) -> Vec<u8> {
        self.start.iter().copied().take_while(|&byte| byte != 0).collect()
    }
}

pub fn too_long(name: &str, length: usize) -> String {
    format!("{name} has {length} bytes, and at most {} fit in a cc blob", CcBlob::TEXT_SIZE - 1)
}

pub fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Reply {
    if holds { Ok(()) } else { Err(failure(otherwise())) }
}

pub fn checked_op_type(op_type: u32) -> Reply<u32> {
    require((1..=20).contains(&op_type), || format!("opType is {op_type}, not an HcclCMDType from 1 to 20"))?;
    Ok(op_type)
}

impl ReduceSettings {
    fn check_reduce_type(self) -> Reply {
        require(self.reduce_type <= MAX_REDUCE_TYPE, || {
            format!("reduceType is {}, not 0 (SUM), 1 (PROD), 2 (MAX) or 3 (MIN)", self.reduce_type)
        })
    }

    pub fn checked(self) -> Reply<Self> {
        self.check_reduce_type()?;
        for (name, data_type) in [("dstDataType", self.dst_type), ("srcDataType", self.src_type)] {
            require(HcclDataType(data_type.into()) != HcclDataType::HCCL_DATA_TYPE_RESERVED, || {
                format!("{name} is HCCL_DATA_TYPE_RESERVED ({data_type})")
            })?;
        }
        Ok(self)
    }
}

impl TilingConfig {
    pub fn new(
        group: BlobText,
        op_type: u32,
        alg_config: BlobText,
        reduction: ReduceSettings,
        comm_engine: u8,
    ) -> Self {
        let init_blob = std::ptr::null_mut();
        let options = OptionalSettings::default();
        Self { magic: MAGIC, init_blob, group, alg_config, op_type, reduction, comm_engine, options }
    }

    pub fn load(config: In<hccl_tiling_config>) -> Reply<Self> {
        // SAFETY: a `TilingConfig` is no larger, as asserted above.
        let config = unsafe { config.cast::<Self>() }.read()?;
        require(config.magic == MAGIC, || "config was not set up by hccl_tiling_init".to_owned()).map(|()| config)
    }

    pub fn store(self, config: Out<hccl_tiling_config>) -> Reply {
        // SAFETY: as in `load`.
        unsafe { config.cast::<Self>() }.required()?.set(self);
        Ok(())
    }

    pub fn update(config: Out<hccl_tiling_config>, change: impl FnOnce(&mut Self)) -> Reply {
        let mut value = Self::load(config.input())?;
        change(&mut value);
        value.store(config)
    }

    fn op(&self) -> HcclCMDType {
        HcclCMDType(self.op_type as _)
    }

    pub fn check_for_init_blob(&self) -> Reply {
        use HcclCMDType as Op;
        let reduces = [Op::HCCL_CMD_ALLREDUCE, Op::HCCL_CMD_REDUCE, Op::HCCL_CMD_REDUCE_SCATTER].contains(&self.op());
        if reduces { self.reduction.check_reduce_type() } else { Ok(()) }
    }

    pub fn check_for_cc_blob(&self) -> Reply {
        require(!self.init_blob.is_null(), || "this configuration has not filled an Mc2InitTiling yet".to_owned())?;
        self.group.checked("groupName")?;
        self.alg_config.checked("algConfig")?;
        checked_op_type(self.op_type)?;
        self.reduction.checked().map(drop)
    }

    /// The blobs that these settings make on the SoC of that name.
    pub fn blobs(&self, soc_name: &str) -> Configuration {
        let OptionalSettings {
            queue_num,
            comm_block_num,
            step_size,
            skip_local_rank_copy,
            skip_buffer_window_copy,
            debug_mode,
        } = self.options;
        // The vendor looks at the name alone, so the first-generation Ascend910B passes for an A2.
        let dev_type = if soc_name.contains("Ascend910B") { InitBlob::DEV_TYPE_A2 } else { InitBlob::DEV_TYPE_OTHER };
        Configuration {
            init: InitBlob { offsets: Vec::new(), debug_mode, queue_num, comm_block_num, dev_type },
            task: CcBlob {
                op: self.op(),
                group: self.group.before_nul(),
                alg_config: self.alg_config.before_nul(),
                reduce_type: self.reduction.reduce_type,
                src_type: HcclDataType(self.reduction.src_type.into()),
                dst_type: HcclDataType(self.reduction.dst_type.into()),
                comm_engine: self.comm_engine,
                skip_local_rank_copy,
                skip_buffer_window_copy,
                step_size,
            },
            lengths: [self.group.length, self.alg_config.length],
        }
    }
}
