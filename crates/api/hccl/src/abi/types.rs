//! The types and constants of `hccl_types.h`. Declarations only; the header is generated from them.

use std::ffi::{c_char, c_void};

use ascend::abi::hccl::HcclDataType;
use ffi::Addr;
use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub const HCCL_ROOT_INFO_BYTES: u32 = 4108;
pub const COMM_NAME_MAX_LENGTH: u32 = 128;
pub const BUFFER_NAME_MAX_LENGTH: u32 = 128;
pub const UDI_MAX_LENGTH: u32 = 128;
pub const HCCL_COMM_ALGO_MAX_LENGTH: u32 = 1600;
pub const HCCL_COMM_RETRY_ENABLE_MAX_LENGTH: u32 = 50;
pub const HCCL_COMM_RETRY_PARAMS_MAX_LENGTH: u32 = 128;
pub const HCCL_COMM_CONFIG_INFO_BYTES: u32 = 24;
pub const HCCL_COMM_CONFIG_MAGIC_WORD: u32 = 0xf0f0f0f0;
pub const HCCL_COMM_CONFIG_VERSION: u32 = 10;
pub const HCCL_COMM_DEFAULT_BUFFSIZE: u32 = 200;
pub const HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET: u32 = 0xffffffff;
pub const HCCL_COMM_DEFAULT_DETERMINISTIC: u32 = 0;
pub const HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET: u32 = 0xffffffff;
pub const HCCL_COMM_DEFAULT_OP_EXPANSION_MODE: u32 = 0;
pub const HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET: u32 = 0xffffffff;
pub const HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET: u32 = 0xffffffff;
pub const HCCL_COMM_EXECTIMEOUT_CONFIG_NOT_SET: i32 = -1;
pub const HCCL_COMM_QOS_CONFIG_NOT_SET: u32 = 0xffffffff;
pub const HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE: u64 = 16;

/// One rank's handle on a communicator.
pub type HcclComm = *mut c_void;
pub type HcclConn = *mut c_void;
/// A registered range of symmetric memory.
pub type HcclCommSymWindow = *mut c_void;

/// A setting of the whole process.
#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum HcclConfig {
    HCCL_DETERMINISTIC = 0,
    HCCL_CONFIG_RESERVED = 1,
}

/// A setting of `HcclCommConfig`. It exists if it is below the result of `HcclGetCommConfigCapability`.
#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum HcclCommConfigCapability {
    HCCL_COMM_CONFIG_BUFFER_SIZE = 0,
    HCCL_COMM_CONFIG_DETERMINISTIC = 1,
    HCCL_COMM_CONFIG_COMM_NAME = 2,
    HCCL_COMM_CONFIG_OP_EXPANSION_MODE = 3,
    HCCL_COMM_CONFIG_SUPPORT_INIT_BY_ENV = 4,
    HCCL_COMM_CONFIG_WORLD_RANKID = 5,
    HCCL_COMM_CONFIG_JOBID = 6,
    HCCL_COMM_CONFIG_ACLGRAPH_ZEROCOPY_ENABLE = 7,
    HCCL_COMM_CONFIG_EXEC_TIMEOUT = 8,
    HCCL_COMM_CONFIG_ALGO = 9,
    HCCL_COMM_CONFIG_RETRY = 10,
    HCCL_COMM_CONFIG_BUFFER_NAME = 11,
    HCCL_COMM_CONFIG_RESERVED = 12,
}

/// The direction of an item in a batch.
#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum HcclSendRecvType {
    HCCL_SEND = 0,
    HCCL_RECV = 1,
    HCCL_SEND_RECV_RESERVED = 2,
}

/// Whether a communicator takes calls.
#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum HcclCommStatus {
    HCCL_COMM_STATUS_READY = 0,
    HCCL_COMM_STATUS_SUSPENDING = 1,
    HCCL_COMM_STATUS_INVALID = 254,
    HCCL_COMM_STATUS_RESERVED = 255,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub union HcclConfigValue {
    pub value: i32,
}

/// What ranks meet by. One rank makes it, and the program hands the bytes to the others.
#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct HcclRootInfoDef {
    pub internal: [c_char; 4108],
}

pub type HcclRootInfo = HcclRootInfoDef;

/// A communicator's settings. Start with `HcclCommConfigInit`.
#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct HcclCommConfigDef {
    pub reserved: [c_char; 24],
    /// In MB. The communicator takes twice this much device memory.
    pub hcclBufferSize: u32,
    pub hcclDeterministic: u32,
    pub hcclCommName: [c_char; 128],
    pub hcclUdi: [c_char; 128],
    pub hcclOpExpansionMode: u32,
    pub hcclRdmaTrafficClass: u32,
    pub hcclRdmaServiceLevel: u32,
    pub hcclWorldRankID: u32,
    pub hcclJobID: u64,
    pub aclGraphZeroCopyEnable: u8,
    /// Seconds that a queued operation waits for its peers. 0 is for ever.
    pub hcclExecTimeOut: i32,
    pub hcclAlgo: [c_char; 1600],
    pub hcclRetryEnable: [c_char; 50],
    pub hcclRetryParams: [c_char; 128],
    /// Communicators of one device that give the same name share their buffer.
    pub hcclBufferName: [c_char; 128],
    pub hcclQos: u32,
    pub hcclSymWinMaxMemSizePerRank: u64,
}

pub type HcclCommConfig = HcclCommConfigDef;

/// One send or receive of a batch.
#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct HcclSendRecvItemDef {
    pub sendRecvType: HcclSendRecvType,
    pub buf: Addr,
    pub count: u64,
    pub dataType: HcclDataType,
    pub remoteRank: u32,
}

pub type HcclSendRecvItem = HcclSendRecvItemDef;
