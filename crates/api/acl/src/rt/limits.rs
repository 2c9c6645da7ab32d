//! Settings that shape device code: core limits, timeouts and the overflow mode. Stand-ins may read them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use aclrtFloatOverflowMode as Mode;
use ascend::hardware;
use dtype::Overflow;

use crate::prelude::*;

static DEVICE_CORES: Mutex<BTreeMap<u32, [Option<u32>; 2]>> = Mutex::new(BTreeMap::new());
static KERNEL_TIMEOUT_US: Mutex<Option<u64>> = Mutex::new(None);
static WAIT_TIMEOUT: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// The stream whose limits this thread has adopted.
    static ADOPTED: Cell<Option<Key>> = const { Cell::new(None) };
}

/// The index of a kind of core, and how many the SoC has.
fn cores(kind: aclrtDevResLimitType) -> Reply<(usize, u32)> {
    let soc = hardware()?.soc;
    match kind {
        aclrtDevResLimitType::ACL_RT_DEV_RES_CUBE_CORE => Ok((0, soc.cube_cores)),
        aclrtDevResLimitType::ACL_RT_DEV_RES_VECTOR_CORE => Ok((1, soc.vector_cores)),
        _ => Err(bad_value(format!("type is {}, not 0 (cube cores) or 1 (vector cores)", kind.0))),
    }
}

fn set_limit(limits: &mut [Option<u32>; 2], kind: aclrtDevResLimitType, value: u32) -> Reply {
    let (index, all) = cores(kind)?;
    ensure!(value <= all, bad_value, "value is {value}, and the SoC has {all} such cores");
    limits[index] = Some(value);
    Ok(())
}

fn limit(device: Device, stream: Option<&Stream>, kind: aclrtDevResLimitType) -> Reply<u32> {
    let (index, all) = cores(kind)?;
    let of_stream = stream.and_then(|stream| stream.settings.lock().core_limits[index]);
    Ok(of_stream.or_else(|| DEVICE_CORES.lock().get(&device.id)?[index]).unwrap_or(all))
}

/// The cores that kernels on the device may use.
#[entry(ascendcl)]
pub fn aclrtGetDeviceResLimit(deviceId: i32, r#type: aclrtDevResLimitType, value: Out<u32>) -> Reply {
    value.required()?.set(limit(Device::from_user(deviceId)?, None, r#type)?);
    Ok(())
}

/// Limits the cores that kernels on the device may use.
#[entry(ascendcl)]
pub fn aclrtSetDeviceResLimit(deviceId: i32, r#type: aclrtDevResLimitType, value: u32) -> Reply {
    set_limit(DEVICE_CORES.lock().entry(Device::from_user(deviceId)?.id).or_default(), r#type, value)
}

/// Lets kernels on the device use all cores.
#[entry(ascendcl)]
pub fn aclrtResetDeviceResLimit(deviceId: i32) -> Reply {
    DEVICE_CORES.lock().remove(&Device::from_user(deviceId)?.id);
    Ok(())
}

/// The cores that kernels on the stream may use: its own limit, or else its device's.
#[entry(ascendcl)]
pub fn aclrtGetStreamResLimit(stream: aclrtStream, r#type: aclrtDevResLimitType, value: Out<u32>) -> Reply {
    let (value, stream) = (value.required()?, runtime()?.any_stream(stream)?);
    value.set(limit(stream.context.device, Some(&stream), r#type)?);
    Ok(())
}

/// Limits the cores that kernels on the stream may use.
#[entry(ascendcl)]
pub fn aclrtSetStreamResLimit(stream: aclrtStream, r#type: aclrtDevResLimitType, value: u32) -> Reply {
    set_limit(&mut runtime()?.any_stream(stream)?.settings.lock().core_limits, r#type, value)
}

/// Removes the stream's own limits.
#[entry(ascendcl)]
pub fn aclrtResetStreamResLimit(stream: aclrtStream) -> Reply {
    runtime()?.any_stream(stream)?.settings.lock().core_limits = [None; 2];
    Ok(())
}

/// Makes the stream's limits this thread's.
#[entry(ascendcl)]
pub fn aclrtUseStreamResInCurrentThread(stream: aclrtStream) -> Reply {
    ADOPTED.set(Some(runtime()?.any_stream(stream)?.key));
    Ok(())
}

/// Undoes `aclrtUseStreamResInCurrentThread` for this stream.
#[entry(ascendcl)]
pub fn aclrtUnuseStreamResInCurrentThread(stream: aclrtStream) -> Reply {
    let key = runtime()?.any_stream(stream)?.key;
    ADOPTED.set(ADOPTED.get().filter(|&adopted| adopted != key));
    Ok(())
}

/// The cores that this thread's kernels may use.
#[entry(ascendcl)]
pub fn aclrtGetResInCurrentThread(r#type: aclrtDevResLimitType, value: Out<u32>) -> Reply {
    let (value, runtime) = (value.required()?, runtime()?);
    let stream = ADOPTED.get().and_then(|key| runtime.stream_by_handle(key.handle()).ok());
    value.set(limit(runtime.device()?, stream.as_deref(), r#type)?);
    Ok(())
}

/// The seconds that a stream waits for an event when the call gives no timeout.
pub(super) fn wait_timeout() -> u32 {
    WAIT_TIMEOUT.load(Ordering::Relaxed)
}

/// Limits later `aclrtStreamWaitEvent` tasks to `timeout` seconds. 0 is for ever.
#[entry(ascendcl)]
pub fn aclrtSetOpWaitTimeout(timeout: u32) -> Reply {
    WAIT_TIMEOUT.store(timeout, Ordering::Relaxed);
    Ok(())
}

/// Sets the kernel timeout in microseconds. It is read back but never expires, since a stand-in's time
/// says nothing of its kernel's.
#[entry(ascendcl)]
pub fn aclrtSetOpExecuteTimeOutV2(timeout: u64, actualTimeout: Out<u64>) -> Reply {
    actualTimeout.required()?.set(timeout);
    *KERNEL_TIMEOUT_US.lock() = Some(timeout);
    Ok(())
}

/// As `aclrtSetOpExecuteTimeOutV2`, in seconds.
#[entry(ascendcl)]
pub fn aclrtSetOpExecuteTimeOut(timeout: u32) -> Reply {
    *KERNEL_TIMEOUT_US.lock() = Some(u64::from(timeout) * 1_000_000);
    Ok(())
}

/// As `aclrtSetOpExecuteTimeOutV2`, in milliseconds.
#[entry(ascendcl)]
pub fn aclrtSetOpExecuteTimeOutWithMs(timeout: u32) -> Reply {
    *KERNEL_TIMEOUT_US.lock() = Some(u64::from(timeout) * 1000);
    Ok(())
}

/// The step of the kernel timeout, in microseconds.
#[entry(ascendcl)]
pub fn aclrtGetOpTimeOutInterval(interval: Out<u64>) -> Reply {
    interval.required()?.set(1);
    Ok(())
}

/// The kernel timeout in milliseconds.
#[entry(ascendcl)]
pub fn aclrtGetOpExecuteTimeout(timeoutMs: Out<u32>) -> Reply {
    let (out, default) = (timeoutMs.required()?, hardware()?.soc.product.kernel_timeout_seconds * 1000);
    out.set(KERNEL_TIMEOUT_US.lock().map_or(default, |us| us.div_ceil(1000).try_into().unwrap_or(u32::MAX)));
    Ok(())
}

/// Chooses what a floating-point overflow gives on this thread's device.
#[entry(ascendcl)]
pub fn aclrtSetDeviceSatMode(mode: aclrtFloatOverflowMode) -> Reply {
    let (overflow, feature) = match mode {
        Mode::ACL_RT_OVERFLOW_MODE_SATURATION => (Overflow::Saturate, Feature::SaturatingOverflow),
        Mode::ACL_RT_OVERFLOW_MODE_INFNAN => (Overflow::InfNan, Feature::InfNanOverflow),
        _ => return Err(bad_value(format!("mode is {}, not 0 (saturation) or 1 (infinity and NaN)", mode.0))),
    };
    let runtime = runtime()?;
    let device = runtime.device()?;
    require(feature).map(|()| runtime.set_overflow(device, overflow))
}

/// What a floating-point overflow gives on this thread's device.
#[entry(ascendcl)]
pub fn aclrtGetDeviceSatMode(mode: Out<aclrtFloatOverflowMode>) -> Reply {
    let (mode, runtime) = (mode.required()?, runtime()?);
    mode.set(match runtime.overflow(runtime.device()?) {
        Overflow::Saturate => Mode::ACL_RT_OVERFLOW_MODE_SATURATION,
        Overflow::InfNan => Mode::ACL_RT_OVERFLOW_MODE_INFNAN,
    });
    Ok(())
}
