//! The HCCL collectives API.

pub use ascend::abi::hccl as abi;
