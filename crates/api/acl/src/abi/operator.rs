//! Types of the graph engine's single operators.

use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub struct aclopAttr;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclopEngineType {
    ACL_ENGINE_SYS = 0,
    ACL_ENGINE_AICORE = 1,
    ACL_ENGINE_VECTOR = 2,
}
