//! How messages name things. Each value comes with its number, since callers write numbers.

use std::fmt::Debug;

use crate::abi::hccl::{HcclCMDType, HcclDataType};

fn named(debug: impl Debug, prefix: &str, number: u32) -> String {
    format!("{debug:?}").strip_prefix(prefix).map_or_else(|| number.to_string(), |name| format!("{number} ({name})"))
}

pub fn op(op: HcclCMDType) -> String {
    named(op, "HCCL_CMD_", op.0 as u32)
}

pub fn data_type(data_type: HcclDataType) -> String {
    named(data_type, "HCCL_DATA_TYPE_", data_type.0 as u32)
}

/// A caller's string, which has no particular encoding.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", text.as_ref().escape_ascii())
}
