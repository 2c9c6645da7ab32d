//! The ACL runtime API: entry points, argument checks and the vendor's codes.

pub mod abi;
mod base;

use ascend::Api;
