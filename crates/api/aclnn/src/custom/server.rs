//! `aclnn/nnopbase.h`. Wrappers of generated functions declare this themselves, each with an enum of its own.

use crate::prelude::*;

/// Chooses the engine that serves a custom operator's communication on a card. Here one serves all.
#[entry(nnopbase)]
pub fn NnopbaseSetHcclServerType(_executor: *mut c_void, _serverType: i32) {}
