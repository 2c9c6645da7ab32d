//! One device's access to another's memory.

use ascend::runtime_settings;
use sim::DeviceId;

use crate::prelude::*;

fn peer_of(device: Device, peer: i32) -> Reply<DeviceId> {
    let peer = Device::from_user(peer)?;
    ensure!(peer != device, invalid, "device {} cannot be its own peer", peer.user);
    Ok(peer.id)
}

/// Gives 1 if one device can be given access to the other's memory, else 0.
#[entry(ascendcl)]
pub fn aclrtDeviceCanAccessPeer(canAccessPeer: Out<i32>, deviceId: i32, peerDeviceId: i32) -> Reply {
    let out = canAccessPeer.required()?;
    ensure!(deviceId != peerDeviceId, invalid, "device {deviceId} cannot be its own peer");
    peer_of(Device::from_user(deviceId)?, peerDeviceId)?;
    require(Feature::PeerAccess)?;
    out.set(1);
    Ok(())
}

/// Gives this thread's device access to the peer's memory. `flags` must be 0.
#[entry(ascendcl)]
pub fn aclrtDeviceEnablePeerAccess(peerDeviceId: i32, flags: u32) -> Reply {
    ensure!(flags == 0, Rejection::with_code(ACL_ERROR_FEATURE_UNSUPPORTED), "flags is reserved, and must be 0");
    let device = runtime()?.device()?;
    let peer = peer_of(device, peerDeviceId)?;
    require(Feature::PeerAccess)?;
    runtime_settings().device(device.id).peers.insert(peer);
    Ok(())
}

/// Undoes `aclrtDeviceEnablePeerAccess`.
#[entry(ascendcl)]
pub fn aclrtDeviceDisablePeerAccess(peerDeviceId: i32) -> Reply {
    let device = runtime()?.device()?;
    let peer = peer_of(device, peerDeviceId)?;
    require(Feature::PeerAccess)?;
    runtime_settings().device(device.id).peers.remove(&peer);
    Ok(())
}

/// Gives 1 if one device has access to the other's memory now, else 0.
#[entry(ascendcl)]
pub fn aclrtDevicePeerAccessStatus(deviceId: i32, peerDeviceId: i32, status: Out<i32>) -> Reply {
    let out = status.required()?;
    let device = Device::from_user(deviceId)?;
    let peer = peer_of(device, peerDeviceId)?;
    out.set(runtime_settings().device(device.id).peers.contains(&peer).into());
    Ok(())
}
