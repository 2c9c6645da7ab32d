//! The types and constants of `acl_mdl.h`.

use std::ffi::{c_char, c_int, c_void};

use ascend::abi::{aclDataType, aclFormat};
use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub const ACL_DIM_ENDPOINTS: c_int = 2;
pub const ACL_MAX_DIM_CNT: c_int = 128;
pub const ACL_MAX_TENSOR_NAME_LEN: c_int = 128;
pub const ACL_MAX_BATCH_NUM: c_int = 128;
pub const ACL_MAX_HW_NUM: c_int = 128;
pub const ACL_MAX_SHAPE_COUNT: c_int = 128;
pub const ACL_INVALID_NODE_INDEX: u32 = 0xFFFFFFFF;
pub const ACL_MDL_LOAD_FROM_FILE: c_int = 1;
pub const ACL_MDL_LOAD_FROM_FILE_WITH_MEM: c_int = 2;
pub const ACL_MDL_LOAD_FROM_MEM: c_int = 3;
pub const ACL_MDL_LOAD_FROM_MEM_WITH_MEM: c_int = 4;
pub const ACL_MDL_LOAD_FROM_FILE_WITH_Q: c_int = 5;
pub const ACL_MDL_LOAD_FROM_MEM_WITH_Q: c_int = 6;
pub const ACL_WORKSPACE_MEM_OPTIMIZE_DEFAULT: c_int = 0;
pub const ACL_WORKSPACE_MEM_OPTIMIZE_INPUTOUTPUT: c_int = 1;
pub const ACL_MODEL_STREAM_FLAG_HEAD: u32 = 0;
pub const ACL_MODEL_STREAM_FLAG_DEFAULT: u32 = 0x7FFFFFFF;

pub struct aclmdlDataset;
pub struct aclmdlDesc;
pub struct aclmdlAIPP;
pub struct aclAippExtendInfo;
pub struct aclmdlConfigHandle;
pub struct aclmdlExecConfigHandle;
pub struct aclmdlBundleQueryInfo;
pub type aclmdlModel = *mut c_void;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclAippInputFormat {
    ACL_YUV420SP_U8 = 1,
    ACL_XRGB8888_U8 = 2,
    ACL_RGB888_U8 = 3,
    ACL_YUV400_U8 = 4,
    ACL_NC1HWC0DI_FP16 = 5,
    ACL_NC1HWC0DI_S8 = 6,
    ACL_ARGB8888_U8 = 7,
    ACL_YUYV_U8 = 8,
    ACL_YUV422SP_U8 = 9,
    ACL_AYUV444_U8 = 10,
    ACL_RAW10 = 11,
    ACL_RAW12 = 12,
    ACL_RAW16 = 13,
    ACL_RAW24 = 14,
    ACL_AIPP_RESERVED = 65535,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlConfigAttr {
    ACL_MDL_PRIORITY_INT32 = 0,
    ACL_MDL_LOAD_TYPE_SIZET = 1,
    ACL_MDL_PATH_PTR = 2,
    ACL_MDL_MEM_ADDR_PTR = 3,
    ACL_MDL_MEM_SIZET = 4,
    ACL_MDL_WEIGHT_ADDR_PTR = 5,
    ACL_MDL_WEIGHT_SIZET = 6,
    ACL_MDL_WORKSPACE_ADDR_PTR = 7,
    ACL_MDL_WORKSPACE_SIZET = 8,
    ACL_MDL_INPUTQ_NUM_SIZET = 9,
    ACL_MDL_INPUTQ_ADDR_PTR = 10,
    ACL_MDL_OUTPUTQ_NUM_SIZET = 11,
    ACL_MDL_OUTPUTQ_ADDR_PTR = 12,
    ACL_MDL_WORKSPACE_MEM_OPTIMIZE = 13,
    ACL_MDL_WEIGHT_PATH_PTR = 14,
    ACL_MDL_MODEL_DESC_PTR = 15,
    ACL_MDL_MODEL_DESC_SIZET = 16,
    ACL_MDL_KERNEL_PTR = 17,
    ACL_MDL_KERNEL_SIZET = 18,
    ACL_MDL_KERNEL_ARGS_PTR = 19,
    ACL_MDL_KERNEL_ARGS_SIZET = 20,
    ACL_MDL_STATIC_TASK_PTR = 21,
    ACL_MDL_STATIC_TASK_SIZET = 22,
    ACL_MDL_DYNAMIC_TASK_PTR = 23,
    ACL_MDL_DYNAMIC_TASK_SIZET = 24,
    ACL_MDL_MEM_MALLOC_POLICY_SIZET = 25,
    ACL_MDL_FIFO_PTR = 26,
    ACL_MDL_FIFO_SIZET = 27,
    ACL_MDL_WITHOUT_GRAPH_INT32 = 28,
    ACL_NPU_PERF_MODE = 29,
    ACL_MDL_RESERVED = 65535,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlAttr {
    ACL_MDL_ATTR_PRIORITY_INT32 = 0,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlExecConfigAttr {
    ACL_MDL_STREAM_SYNC_TIMEOUT = 0,
    ACL_MDL_EVENT_SYNC_TIMEOUT = 1,
    ACL_MDL_WORK_ADDR_PTR = 2,
    ACL_MDL_WORK_SIZET = 3,
    ACL_MDL_MPAIMID_SIZET = 4,
    ACL_MDL_AICQOS_SIZET = 5,
    ACL_MDL_AICOST_SIZET = 6,
    ACL_MDL_MEC_TIMETHR_SIZET = 7,
    ACL_MDL_EXEC_PRIORITY_INT32 = 8,
    ACL_MDL_NPU_PERF_MODE = 9,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlInputAippType {
    ACL_DATA_WITHOUT_AIPP = 0,
    ACL_DATA_WITH_STATIC_AIPP = 1,
    ACL_DATA_WITH_DYNAMIC_AIPP = 2,
    ACL_DYNAMIC_AIPP_NODE = 3,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub union aclmdlAttrValue_t {
    pub mdlPriority: u32,
    pub reserved: [u32; 8],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlIODims {
    pub name: [c_char; 128],
    pub dimCount: usize,
    pub dims: [i64; 128],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlIODimsRange {
    pub rangeCount: usize,
    pub range: [[i64; 2]; 128],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclAippDims {
    pub srcDims: aclmdlIODims,
    pub srcSize: usize,
    pub aippOutdims: aclmdlIODims,
    pub aippOutSize: usize,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlBatch {
    pub batchCount: usize,
    pub batch: [u64; 128],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlHW {
    pub hwCount: usize,
    pub hw: [[u64; 2]; 128],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclAippInfo {
    pub inputFormat: aclAippInputFormat,
    pub srcImageSizeW: i32,
    pub srcImageSizeH: i32,
    pub cropSwitch: i8,
    pub loadStartPosW: i32,
    pub loadStartPosH: i32,
    pub cropSizeW: i32,
    pub cropSizeH: i32,
    pub resizeSwitch: i8,
    pub resizeOutputW: i32,
    pub resizeOutputH: i32,
    pub paddingSwitch: i8,
    pub leftPaddingSize: i32,
    pub rightPaddingSize: i32,
    pub topPaddingSize: i32,
    pub bottomPaddingSize: i32,
    pub cscSwitch: i8,
    pub rbuvSwapSwitch: i8,
    pub axSwapSwitch: i8,
    pub singleLineMode: i8,
    pub matrixR0C0: i32,
    pub matrixR0C1: i32,
    pub matrixR0C2: i32,
    pub matrixR1C0: i32,
    pub matrixR1C1: i32,
    pub matrixR1C2: i32,
    pub matrixR2C0: i32,
    pub matrixR2C1: i32,
    pub matrixR2C2: i32,
    pub outputBias0: i32,
    pub outputBias1: i32,
    pub outputBias2: i32,
    pub inputBias0: i32,
    pub inputBias1: i32,
    pub inputBias2: i32,
    pub meanChn0: i32,
    pub meanChn1: i32,
    pub meanChn2: i32,
    pub meanChn3: i32,
    pub minChn0: f32,
    pub minChn1: f32,
    pub minChn2: f32,
    pub minChn3: f32,
    pub varReciChn0: f32,
    pub varReciChn1: f32,
    pub varReciChn2: f32,
    pub varReciChn3: f32,
    pub srcFormat: aclFormat,
    pub srcDatatype: aclDataType,
    pub srcDimNum: usize,
    pub shapeCount: usize,
    pub outDims: [aclAippDims; 128],
    pub aippExtend: *mut aclAippExtendInfo,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlExeOMDesc {
    pub workSize: usize,
    pub weightSize: usize,
    pub modelDescSize: usize,
    pub kernelSize: usize,
    pub kernelArgsSize: usize,
    pub staticTaskSize: usize,
    pub dynamicTaskSize: usize,
    pub fifoTaskSize: usize,
    pub reserved: [usize; 8],
}
