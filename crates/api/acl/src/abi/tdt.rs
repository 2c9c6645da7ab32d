//! The types of `acl_tdt.h`.

use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub struct acltdtDataItem;
pub struct acltdtDataset;
pub struct acltdtChannelHandle;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acltdtTensorType {
    ACL_TENSOR_DATA_UNDEFINED = -1,
    ACL_TENSOR_DATA_TENSOR = 0,
    ACL_TENSOR_DATA_END_OF_SEQUENCE = 1,
    ACL_TENSOR_DATA_ABNORMAL = 2,
    ACL_TENSOR_DATA_SLICE_TENSOR = 3,
    ACL_TENSOR_DATA_END_TENSOR = 4,
}

impl ffi::Returned for acltdtTensorType {
    fn failure(_: i32) -> Self {
        Self::ACL_TENSOR_DATA_UNDEFINED
    }
}
