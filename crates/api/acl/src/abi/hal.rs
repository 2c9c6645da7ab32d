//! The types and constants of the driver's `ascend_hal.h`.

pub type drvError_t = i32;

pub const DRV_ERROR_NONE: i32 = 0;
pub const DRV_ERROR_NO_DEVICE: i32 = 1;
pub const DRV_ERROR_INVALID_DEVICE: i32 = 2;
pub const DRV_ERROR_INVALID_VALUE: i32 = 3;
pub const DRV_ERROR_OUT_OF_MEMORY: i32 = 6;
pub const DRV_ERROR_INNER_ERR: i32 = 7;
pub const DRV_ERROR_NOT_SUPPORT: i32 = 0xFFFE;

pub const MODULE_TYPE_SYSTEM: i32 = 0;
pub const MODULE_TYPE_AICPU: i32 = 1;
pub const MODULE_TYPE_AICORE: i32 = 4;
pub const MODULE_TYPE_VECTOR_CORE: i32 = 7;
pub const INFO_TYPE_CORE_NUM: i32 = 3;

pub const HOST_MEM_MAP_DEV: u32 = 0;
pub const HOST_SVM_MAP_DEV: u32 = 1;
pub const DEV_SVM_MAP_HOST: u32 = 2;
pub const HOST_MEM_MAP_DEV_PCIE_TH: u32 = 3;
