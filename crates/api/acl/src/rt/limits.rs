//! Settings that shape device code: core limits, timeouts and the overflow mode. Stand-ins may read them.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use aclrtFloatOverflowMode as Mode;
use ascend::{CoreLimits, hardware, runtime_settings};
use dtype::Overflow;

use crate::prelude::*;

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

fn set_limit(limits: &mut CoreLimits, kind: aclrtDevResLimitType, value: u32) -> Reply {
    let (index, all) = cores(kind)?;
    ensure!(value <= all, bad_value, "value is {value}, and the SoC has {all} such cores");
    limits[index] = Some(value);
    Ok(())
}

fn limit(device: Device, stream: Option<&Stream>, kind: aclrtDevResLimitType) -> Reply<u32> {
    let (index, all) = cores(kind)?;
    let of_stream = stream.and_then(|stream| stream.settings.lock().core_limits[index]);
    Ok(of_stream.or_else(|| runtime_settings().device(device.id).core_limits[index]).unwrap_or(all))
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
    let device = Device::from_user(deviceId)?;
    set_limit(&mut runtime_settings().device(device.id).core_limits, r#type, value)
}

/// Lets kernels on the device use all cores.
#[entry(ascendcl)]
pub fn aclrtResetDeviceResLimit(deviceId: i32) -> Reply {
    let device = Device::from_user(deviceId)?;
    runtime_settings().device(device.id).core_limits = CoreLimits::default();
    Ok(())
}

/// The cores that kernels on the stream may use: its own limit, or else its device's.
#[entry(ascendcl)]
pub fn aclrtGetStreamResLimit(stream: aclrtStream, r#type: aclrtDevResLimitType, value: Out<u32>) -> Reply {
    let value = value.required()?;
    let stream = runtime()?.any_stream(stream)?;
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
    runtime()?.any_stream(stream)?.settings.lock().core_limits = CoreLimits::default();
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
    let value = value.required()?;
    let runtime = runtime()?;
    let stream = ADOPTED.get().and_then(|key| runtime.stream_by_handle(key.handle()).ok());
    value.set(limit(runtime.device()?, stream.as_deref(), r#type)?);
    Ok(())
}

/// Limits later `aclrtStreamWaitEvent` tasks to `timeout` seconds. 0 is for ever.
#[entry(ascendcl)]
pub fn aclrtSetOpWaitTimeout(timeout: u32) -> Reply {
    runtime_settings().event_timeout_seconds.store(timeout, Ordering::Relaxed);
    Ok(())
}

/// Sets the kernel timeout in microseconds. It is read back but never expires, since a stand-in's time
/// says nothing of its kernel's.
#[entry(ascendcl)]
pub fn aclrtSetOpExecuteTimeOutV2(timeout: u64, actualTimeout: Out<u64>) -> Reply {
    actualTimeout.required()?.set(timeout);
    *runtime_settings().kernel_timeout_us.lock() = Some(timeout);
    Ok(())
}

/// As `aclrtSetOpExecuteTimeOutV2`, in seconds.
#[entry(ascendcl)]
pub fn aclrtSetOpExecuteTimeOut(timeout: u32) -> Reply {
    *runtime_settings().kernel_timeout_us.lock() = Some(u64::from(timeout) * 1_000_000);
    Ok(())
}

/// As `aclrtSetOpExecuteTimeOutV2`, in milliseconds.
#[entry(ascendcl)]
pub fn aclrtSetOpExecuteTimeOutWithMs(timeout: u32) -> Reply {
    *runtime_settings().kernel_timeout_us.lock() = Some(u64::from(timeout) * 1000);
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
    let out = timeoutMs.required()?;
    let default = hardware()?.soc.product.kernel_timeout_seconds * 1000;
    out.set(
        runtime_settings()
            .kernel_timeout_us
            .lock()
            .map_or(default, |us| us.div_ceil(1000).try_into().unwrap_or(u32::MAX)),
    );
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
    require(feature)?;
    runtime.set_overflow(device, overflow);
    Ok(())
}

/// What a floating-point overflow gives on this thread's device.
#[entry(ascendcl)]
pub fn aclrtGetDeviceSatMode(mode: Out<aclrtFloatOverflowMode>) -> Reply {
    let mode = mode.required()?;
    let runtime = runtime()?;
    mode.set(match runtime.overflow(runtime.device()?) {
        Overflow::Saturate => Mode::ACL_RT_OVERFLOW_MODE_SATURATION,
        Overflow::InfNan => Mode::ACL_RT_OVERFLOW_MODE_INFNAN,
    });
    Ok(())
}
