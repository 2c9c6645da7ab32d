//! Opening, resetting and waiting for devices, and their three kinds of id.

use std::sync::atomic::Ordering;
use std::time::Instant;

use aclrtDeviceState as State;

use super::state_callbacks::{run_abort_callbacks, run_device_callbacks};
use crate::prelude::*;

/// Counts the visible devices. With none it fails.
#[entry(ascendcl)]
pub fn aclrtGetDeviceCount(count: Out<u32>) -> Reply {
    ffi::torch::greet();
    let count = count.required()?;
    let visible = ascend::visible_devices()?.len();
    ensure!(
        visible > 0,
        Rejection::with_code(ACL_ERROR_RT_NO_DEVICE),
        "ASCEND_RT_VISIBLE_DEVICES leaves no device visible; list valid ids in rising order"
    );
    count.set(visible as u32);
    Ok(())
}

/// Takes a reference to the device's default context, and makes it this thread's.
#[entry(ascendcl)]
pub fn aclrtSetDevice(deviceId: i32) -> Reply {
    let device = Device::from_user(deviceId)?;
    let runtime = runtime()?;
    if runtime.references(device) > 0 {
        return runtime.set_device(device);
    }
    run_device_callbacks(device, State::ACL_RT_DEVICE_STATE_SET_PRE);
    runtime.set_device(device)?;
    run_device_callbacks(device, State::ACL_RT_DEVICE_STATE_SET_POST);
    Ok(())
}

fn reset(id: i32, all: bool) -> Reply {
    let device = Device::from_user(id)?;
    let runtime = runtime()?;
    let references = runtime.references(device);
    if references == 0 || (references > 1 && !all) {
        return runtime.reset_device(device, all);
    }
    run_device_callbacks(device, State::ACL_RT_DEVICE_STATE_RESET_PRE);
    runtime.reset_device(device, all)?;
    run_device_callbacks(device, State::ACL_RT_DEVICE_STATE_RESET_POST);
    Ok(())
}

/// Drops one reference. The last waits for the default context's work, and destroys it and its streams.
#[entry(ascendcl)]
pub fn aclrtResetDevice(deviceId: i32) -> Reply {
    reset(deviceId, false)
}

/// As `aclrtResetDevice`, dropping all references.
#[entry(ascendcl)]
pub fn aclrtResetDeviceForce(deviceId: i32) -> Reply {
    reset(deviceId, true)
}

/// The device of this thread's context.
#[entry(ascendcl)]
pub fn aclrtGetDevice(deviceId: Out<i32>) -> Reply {
    let out = deviceId.required()?;
    out.set(super::context::context_if_any()?.device.user as i32);
    Ok(())
}

/// Always `ACL_HOST`: the program runs on a server's CPU.
#[entry(ascendcl)]
pub fn aclrtGetRunMode(runMode: Out<aclrtRunMode>) -> Reply {
    runMode.required()?.set(aclrtRunMode::ACL_HOST);
    Ok(())
}

/// Waits for the streams of this thread's context.
#[entry(ascendcl)]
pub fn aclrtSynchronizeDevice() -> Reply {
    aclrtSynchronizeDeviceWithTimeout(-1)
}

/// As `aclrtSynchronizeDevice`, for at most `timeout` milliseconds. -1 is for ever.
#[entry(ascendcl)]
pub fn aclrtSynchronizeDeviceWithTimeout(timeout: i32) -> Reply {
    ffi::torch::expect_live_queue()?;
    let timeout = milliseconds(timeout, bad_value)?;
    let runtime = runtime()?;
    let context = runtime.context()?;
    let streams = runtime.streams_of(&context);
    let start = Instant::now();
    let time_left = || timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
    streams.iter().try_for_each(|stream| stream.check_not_capturing())?;
    // One stream's failure does not end the wait for the others.
    let mut outcome = Ok(());
    for stream in streams {
        let one = stream.synchronize(time_left());
        // Another thread may destroy its own stream meanwhile.
        if one.is_err() && runtime.stream_by_handle(stream.key.handle()).is_ok() {
            outcome = outcome.and(one);
        }
    }
    let stragglers = runtime.sim.streams.wait_for_stragglers(&context.group, time_left());
    outcome.and(stragglers.map_err(|error| failure::rejection(&error, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT)))
}

/// Drops the blocked tasks of all the device's contexts, which then take no more.
#[entry(ascendcl)]
pub fn aclrtDeviceTaskAbort(deviceId: i32, timeout: u32) -> Reply {
    require(Feature::SecondGeneration)?;
    let device = Device::from_user(deviceId)?;
    let runtime = runtime()?;
    run_abort_callbacks(device, aclrtDeviceTaskAbortStage::ACL_RT_DEVICE_TASK_ABORT_PRE, timeout)?;
    for context in runtime.contexts(device) {
        context.aborted.store(true, Ordering::Relaxed);
    }
    let streams = runtime.streams(|stream| stream.context.device == device);
    runtime.sim.streams.abort(&streams.iter().map(|stream| stream.id).collect::<Vec<_>>());
    run_abort_callbacks(device, aclrtDeviceTaskAbortStage::ACL_RT_DEVICE_TASK_ABORT_POST, timeout)
}

/// The id that a position in `ASCEND_RT_VISIBLE_DEVICES` stands for.
#[entry(ascendcl)]
pub fn aclrtGetLogicDevIdByUserDevId(userDevid: i32, logicDevId: Out<i32>) -> Reply {
    logicDevId.required()?.set(Device::from_user(userDevid)?.id as i32);
    Ok(())
}

/// A device's position in `ASCEND_RT_VISIBLE_DEVICES`.
#[entry(ascendcl)]
pub fn aclrtGetUserDevIdByLogicDevId(logicDevId: i32, userDevid: Out<i32>) -> Reply {
    userDevid.required()?.set(Device::from_id(logicDevId)?.user as i32);
    Ok(())
}

/// The machine's id for a user id. Logical and physical ids are equal on the simulator.
#[entry(ascendcl)]
pub fn aclrtGetPhyDevIdByUserDevId(userDevId: i32, phyDevId: Out<i32>) -> Reply {
    aclrtGetLogicDevIdByUserDevId(userDevId, phyDevId)
}

/// The user id for the machine's id.
#[entry(ascendcl)]
pub fn aclrtGetUserDevIdByPhyDevId(phyDevId: i32, userDevId: Out<i32>) -> Reply {
    aclrtGetUserDevIdByLogicDevId(phyDevId, userDevId)
}

/// Despite its name, the same as `aclrtGetPhyDevIdByUserDevId`.
#[entry(ascendcl)]
pub fn aclrtGetPhyDevIdByLogicDevId(logicDevId: i32, phyDevId: Out<i32>) -> Reply {
    aclrtGetPhyDevIdByUserDevId(logicDevId, phyDevId)
}

/// Despite its name, the same as `aclrtGetUserDevIdByPhyDevId`.
#[entry(ascendcl)]
pub fn aclrtGetLogicDevIdByPhyDevId(phyDevId: i32, logicDevId: Out<i32>) -> Reply {
    aclrtGetUserDevIdByPhyDevId(phyDevId, logicDevId)
}
