//! The types and constants of `acl_tdt_queue.h`.

use std::ffi::{c_int, c_void};

use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub const ACL_TDT_QUEUE_PERMISSION_MANAGE: c_int = 1;
pub const ACL_TDT_QUEUE_PERMISSION_DEQUEUE: c_int = 2;
pub const ACL_TDT_QUEUE_PERMISSION_ENQUEUE: c_int = 4;
pub const ACL_TDT_QUEUE_ROUTE_UNBIND: c_int = 0;
pub const ACL_TDT_QUEUE_ROUTE_BIND: c_int = 1;
pub const ACL_TDT_QUEUE_ROUTE_BIND_ABNORMAL: c_int = 2;

pub type acltdtBuf = *mut c_void;

pub struct tagMemQueueAttr;
pub type acltdtQueueAttr = tagMemQueueAttr;
pub struct acltdtQueueRoute;
pub struct acltdtQueueRouteList;
pub struct acltdtQueueRouteQueryInfo;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acltdtQueueAttrType {
    ACL_TDT_QUEUE_NAME_PTR = 0,
    ACL_TDT_QUEUE_DEPTH_UINT32 = 1,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acltdtQueueRouteParamType {
    ACL_TDT_QUEUE_ROUTE_SRC_UINT32 = 0,
    ACL_TDT_QUEUE_ROUTE_DST_UINT32 = 1,
    ACL_TDT_QUEUE_ROUTE_STATUS_INT32 = 2,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acltdtQueueRouteQueryMode {
    ACL_TDT_QUEUE_ROUTE_QUERY_SRC = 0,
    ACL_TDT_QUEUE_ROUTE_QUERY_DST = 1,
    ACL_TDT_QUEUE_ROUTE_QUERY_SRC_AND_DST = 2,
    ACL_TDT_QUEUE_ROUTE_QUERY_ABNORMAL = 100,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acltdtQueueRouteQueryInfoParamType {
    ACL_TDT_QUEUE_ROUTE_QUERY_MODE_ENUM = 0,
    ACL_TDT_QUEUE_ROUTE_QUERY_SRC_ID_UINT32 = 1,
    ACL_TDT_QUEUE_ROUTE_QUERY_DST_ID_UINT32 = 2,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acltdtAllocBufType {
    ACL_TDT_NORMAL_MEM = 0,
    ACL_TDT_DVPP_MEM = 1,
}
