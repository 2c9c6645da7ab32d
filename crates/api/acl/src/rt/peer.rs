//! One device's access to another's memory.

use std::collections::BTreeSet;

use sim::DeviceId;
use sim::memory::{Place, Region};

use crate::prelude::*;

/// From which device to which.
static ENABLED: Mutex<BTreeSet<(DeviceId, DeviceId)>> = Mutex::new(BTreeSet::new());

/// Checks a copy between two devices.
#[cold]
pub(crate) fn check_copy(runtime: &Runtime, to: &Region, from: &Region) -> Reply {
    let (Place::Device(first), Place::Device(second)) = (to.place(), from.place()) else { return Ok(()) };
    let is_enabled = [(first, second), (second, first)].iter().any(|pair| ENABLED.lock().contains(pair));
    let grants = |region: &Region, other: &Region| {
        runtime
            .sim
            .memory
            .mapped(region.addr())
            .is_some_and(|mapped| mapped.physical.imported || mapped.grants.contains(&other.place()))
    };
    ensure!(
        is_enabled || grants(to, from) || grants(from, to),
        code ACL_ERROR_RT_DRV_INTERNAL_ERROR,
        "a copy between two devices needs aclrtDeviceEnablePeerAccess first"
    );
    Ok(())
}

fn pair(device: Device, peer: i32) -> Reply<(DeviceId, DeviceId)> {
    let peer = Device::from_user(peer)?;
    ensure!(peer != device, invalid, "device {} cannot be its own peer", peer.user);
    Ok((device.id, peer.id))
}

/// Gives 1 if one device can be given access to the other's memory, else 0.
#[entry(ascendcl)]
pub fn aclrtDeviceCanAccessPeer(canAccessPeer: Out<i32>, deviceId: i32, peerDeviceId: i32) -> Reply {
    let out = canAccessPeer.required()?;
    ensure!(deviceId != peerDeviceId, invalid, "device {deviceId} cannot be its own peer");
    pair(Device::from_user(deviceId)?, peerDeviceId)?;
    require(Feature::PeerAccess)?;
    out.set(1);
    Ok(())
}

/// Gives this thread's device access to the peer's memory. `flags` must be 0.
#[entry(ascendcl)]
pub fn aclrtDeviceEnablePeerAccess(peerDeviceId: i32, flags: u32) -> Reply {
    ensure!(flags == 0, code ACL_ERROR_FEATURE_UNSUPPORTED, "flags is reserved, and must be 0");
    let pair = pair(runtime()?.device()?, peerDeviceId)?;
    require(Feature::PeerAccess)?;
    ENABLED.lock().insert(pair);
    Ok(())
}

/// Undoes `aclrtDeviceEnablePeerAccess`.
#[entry(ascendcl)]
pub fn aclrtDeviceDisablePeerAccess(peerDeviceId: i32) -> Reply {
    let pair = pair(runtime()?.device()?, peerDeviceId)?;
    require(Feature::PeerAccess)?;
    ENABLED.lock().remove(&pair);
    Ok(())
}

/// Gives 1 if one device has access to the other's memory now, else 0.
#[entry(ascendcl)]
pub fn aclrtDevicePeerAccessStatus(deviceId: i32, peerDeviceId: i32, status: Out<i32>) -> Reply {
    let (out, pair) = (status.required()?, pair(Device::from_user(deviceId)?, peerDeviceId)?);
    out.set(ENABLED.lock().contains(&pair).into());
    Ok(())
}
