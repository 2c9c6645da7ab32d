//! What nearly every entry point and operator uses. Only they import it.

pub use std::ffi::{c_char, c_int, c_void};

pub use ascend::abi::{aclDataType, aclFormat, aclrtStream};
pub use entry_macro::operator;
pub use ffi::pointer::{CBool, InArray, MutInArray, MutText, Out, OutArray, Text, Void};
pub use ffi::{Addr, Rejection, Reply, entry};
pub use ops::copy::copy;
pub use ops::elementwise::{map, map_as};
pub use ops::{DType, Error, Formula, Job, Number, Plan, Result, Scalar, Tensor, TensorMut, ensure, promote};

pub use crate::abi::*;
pub(crate) use crate::api::Api;
pub use crate::checks::*;
pub use crate::errors::{invalid, refusal};
pub use crate::parameters::*;
pub(crate) use crate::tiling_rules::{Rule, Ruled, is_on, one_type, rule};
