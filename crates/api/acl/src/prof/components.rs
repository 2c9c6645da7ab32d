//! The profiler's interface for the vendor's own components, as far as its samples call it.

use crate::libraries::profiler::Api;
use crate::prelude::*;

#[entry(profapi, unsupported)]
pub fn MsprofSetDeviceIdByGeModelIdx(geModelIdx: u32, deviceId: u32) -> Reply;

#[entry(profapi, unsupported)]
pub fn MsprofUnsetDeviceIdByGeModelIdx(geModelIdx: u32, deviceId: u32) -> Reply;
