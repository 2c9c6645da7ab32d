//! `libnpushim.so`: every API crate in one library, so that there is one copy of the state.

// An API crate that is not named here loses its exports without a warning.
use acl as _;
use aclnn as _;
use hccl as _;
use hccl_tiling as _;
use tcim as _;

mod control;

use ascend::Api;
