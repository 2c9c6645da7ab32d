//! The part of libfabric's ABI that we use. A struct that the library allocates is declared only as far as we read it.

use std::ffi::{c_char, c_int, c_void};

/// Version 1.9 of the interface, which later libraries still serve.
pub const VERSION: u32 = 1 << 16 | 9;

pub const MSG: u64 = 1 << 1;
pub const ORDER_SAS: u64 = 1 << 8;
pub const RECV: u64 = 1 << 10;
pub const SEND: u64 = 1 << 11;
pub const SOURCE: u64 = 1 << 57;

pub const EP_MSG: c_int = 1;
pub const RM_ENABLED: c_int = 2;
pub const WAIT_FD: c_int = 3;
pub const CQ_FORMAT_MSG: c_int = 2;
pub const GETWAIT: c_int = 5;
pub const ENABLE: c_int = 6;
pub const CONNREQ: u32 = 1;
pub const CONNECTED: u32 = 2;

pub const AGAIN: isize = -(libc::EAGAIN as isize);
/// An error waits to be read.
pub const AVAIL: isize = -259;

/// A field or a table's entry that we leave alone.
type Unused = usize;
type Context = *mut c_void;
type Open<A, T> = unsafe extern "C" fn(*mut Fid, *mut A, *mut *mut T, Context) -> c_int;

#[repr(C)]
pub struct Info {
    _next: Unused,
    pub caps: u64,
    _mode: u64,
    _addr_format: u32,
    _addresses: [Unused; 4],
    pub handle: *mut Fid,
    pub tx_attr: *mut QueueAttr,
    pub rx_attr: *mut QueueAttr,
    pub ep_attr: *mut EpAttr,
    pub domain_attr: *mut DomainAttr,
    pub fabric_attr: *mut FabricAttr,
}

/// The start of both `fi_tx_attr` and `fi_rx_attr`.
#[repr(C)]
pub struct QueueAttr {
    _caps_mode_and_flags: [u64; 3],
    pub msg_order: u64,
}

#[repr(C)]
pub struct EpAttr {
    pub kind: c_int,
}

#[repr(C)]
pub struct DomainAttr {
    _domain_and_name: [Unused; 2],
    _threading_and_progress: [c_int; 3],
    pub resource_mgmt: c_int,
}

#[repr(C)]
pub struct FabricAttr {
    _fabric_and_name: [Unused; 2],
    pub prov_name: *mut c_char,
}

/// How every object starts.
#[repr(C)]
pub struct Fid {
    _class: usize,
    pub context: Context,
    pub ops: *const FidOps,
}

#[repr(C)]
pub struct FidOps {
    _size: usize,
    pub close: unsafe extern "C" fn(*mut Fid) -> c_int,
    pub bind: unsafe extern "C" fn(*mut Fid, *mut Fid, u64) -> c_int,
    pub control: unsafe extern "C" fn(*mut Fid, c_int, *mut c_void) -> c_int,
}

/// An object with its own tables.
#[repr(C)]
pub struct Object<Tables> {
    _fid: Fid,
    pub tables: Tables,
}

pub type Fabric = *const FabricOps;
pub type Domain = *const DomainOps;
pub type EventQueue = *const EqOps;
pub type CompletionQueue = *const CqOps;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PassiveEndpoint {
    _ops: Unused,
    pub cm: *const CmOps,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Endpoint {
    _ops: Unused,
    pub cm: *const CmOps,
    pub msg: *const MsgOps,
}

#[repr(C)]
pub struct FabricOps {
    _size: usize,
    pub domain: Open<Info, Object<Domain>>,
    pub passive_ep: Open<Info, Object<PassiveEndpoint>>,
    pub eq_open: Open<EqAttr, Object<EventQueue>>,
    _wait_open: Unused,
    pub trywait: unsafe extern "C" fn(*mut Fid, *mut *mut Fid, c_int) -> c_int,
}

#[repr(C)]
pub struct DomainOps {
    _size: usize,
    _av_open: Unused,
    pub cq_open: Open<CqAttr, Object<CompletionQueue>>,
    pub endpoint: Open<Info, Object<Endpoint>>,
}

#[repr(C)]
pub struct CmOps {
    _size: usize,
    _setname: Unused,
    pub getname: unsafe extern "C" fn(*mut Fid, *mut u8, *mut usize) -> c_int,
    _getpeer: Unused,
    pub connect: unsafe extern "C" fn(*mut Fid, *const u8, *const u8, usize) -> c_int,
    pub listen: unsafe extern "C" fn(*mut Fid) -> c_int,
    pub accept: unsafe extern "C" fn(*mut Fid, *const u8, usize) -> c_int,
    pub reject: unsafe extern "C" fn(*mut Fid, *mut Fid, *const u8, usize) -> c_int,
}

pub type Post = unsafe extern "C" fn(*mut Fid, *mut u8, usize, *mut c_void, u64, Context) -> isize;

#[repr(C)]
pub struct MsgOps {
    _size: usize,
    pub recv: Post,
    _recvv_and_recvmsg: [Unused; 2],
    pub send: Post,
}

#[repr(C)]
pub struct EqOps {
    _size: usize,
    pub read: unsafe extern "C" fn(*mut Fid, *mut u32, *mut CmEntry, usize, u64) -> isize,
    pub readerr: unsafe extern "C" fn(*mut Fid, *mut EqErrEntry, u64) -> isize,
}

#[repr(C)]
pub struct CqOps {
    _size: usize,
    pub read: unsafe extern "C" fn(*mut Fid, *mut CqEntry, usize) -> isize,
    _readfrom: Unused,
    pub readerr: unsafe extern "C" fn(*mut Fid, *mut CqErrEntry, u64) -> isize,
}

#[repr(C)]
#[derive(Default)]
pub struct EqAttr {
    pub size: usize,
    pub flags: u64,
    pub wait_obj: c_int,
    pub signaling_vector: c_int,
    pub wait_set: Unused,
}

#[repr(C)]
#[derive(Default)]
pub struct CqAttr {
    pub size: usize,
    pub flags: u64,
    pub format: c_int,
    pub wait_obj: c_int,
    pub signaling_vector: c_int,
    pub wait_cond: c_int,
    pub wait_set: Unused,
}

#[repr(C)]
pub struct CmEntry {
    pub fid: *mut Fid,
    pub info: *mut Info,
    pub data: [u8; 256],
}

#[repr(C)]
#[derive(Default)]
pub struct EqErrEntry {
    _fid: Unused,
    pub context: usize,
    _data: u64,
    pub err: c_int,
    _prov_errno: c_int,
    _err_data: [Unused; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CqEntry {
    pub context: usize,
    _flags: u64,
    pub len: usize,
}

/// With room for the fields that later versions add.
#[repr(C)]
#[derive(Default)]
pub struct CqErrEntry {
    pub context: usize,
    _rest: [u64; 15],
}
