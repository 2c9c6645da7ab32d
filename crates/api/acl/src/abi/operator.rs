//! Types of the graph engine's single operators.

use open_enum::open_enum;

pub struct aclopAttr;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum aclopEngineType {
    ACL_ENGINE_SYS = 0,
    ACL_ENGINE_AICORE = 1,
    ACL_ENGINE_VECTOR = 2,
}
