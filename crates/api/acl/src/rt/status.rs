//! What a device tells of itself: overflows, the use of its memory, and its faults.

use std::sync::atomic::{AtomicBool, Ordering};

use ascend::runtime_settings;
use sim::memory::{Memory, Region};
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::prelude::*;
use crate::transfer::device_region;

const STATUS_BYTES: usize = 64;

/// Copies the overflow status out, or clears it.
struct StatusTask {
    overflowed: Arc<AtomicBool>,
    output: Option<Region>,
}

impl Work for StatusTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let Some(output) = &self.output else {
            self.overflowed.store(false, Ordering::SeqCst);
            return Ok(());
        };
        let mut status = [0; STATUS_BYTES];
        status[0] = self.overflowed.load(Ordering::SeqCst).into();
        memory.bytes(output)?.write(0, &status);
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        self.output.into_iter().map(Access::Write).collect()
    }
}

fn queue_status_task(stream: aclrtStream, output: Option<Region>) -> Reply {
    let stream = runtime()?.stream(stream)?;
    let overflowed = runtime_settings().device(stream.context.device.id).overflowed.clone();
    stream.submit(Op::Work(Arc::new(StatusTask { overflowed, output })))
}

/// Queues a copy of the device's overflow status, of 64 bytes. Its first word is 1 if an aclnn operator has given an
/// infinity or a NaN on a stream whose overflow switch is on. Kernels do not set it.
#[entry(ascendcl)]
pub fn aclrtGetOverflowStatus(outputAddr: Addr, outputSize: usize, stream: aclrtStream) -> Reply {
    ensure!(outputSize == STATUS_BYTES, bad_value, "outputSize is {outputSize}, not {STATUS_BYTES}");
    queue_status_task(stream, Some(device_region(runtime()?, "outputAddr", outputAddr, outputSize)?))
}

/// Queues the clearing of the device's overflow status.
#[entry(ascendcl)]
pub fn aclrtResetOverflowStatus(stream: aclrtStream) -> Reply {
    queue_status_task(stream, None)
}

/// As `aclrtGetOverflowStatus`.
#[entry(ascendcl)]
pub fn aclrtGetFloatOverflowStatus(outputAddr: Addr, outputSize: u64, stream: aclrtStream) -> Reply {
    aclrtGetOverflowStatus(outputAddr, outputSize as usize, stream)
}

/// As `aclrtResetOverflowStatus`.
#[entry(ascendcl)]
pub fn aclrtResetFloatOverflowStatus(stream: aclrtStream) -> Reply {
    aclrtResetOverflowStatus(stream)
}

/// The device memory that this process holds, and the most that it has held. The one component is "APP".
#[entry(ascendcl)]
pub fn aclrtGetMemUsageInfo(
    deviceId: i32,
    #[count(inputNum)] memUsageInfo: OutArray<aclrtMemUsageInfo>,
    inputNum: usize,
    outputNum: Out<usize>,
) -> Reply {
    let (out, count) = (memUsageInfo.required()?, outputNum.required()?);
    ensure!(out.capacity() > 0, bad_value, "inputNum is {inputNum}");
    let device = Device::from_user(deviceId)?;
    let (current, peak) = runtime()?.sim.memory.ledger.own_use(device.id);
    let name = std::array::from_fn(|index| b"APP".get(index).map_or(0, |&byte| byte as c_char));
    out.set(&[aclrtMemUsageInfo { name, curMemSize: current, memPeakSize: peak, reserved: [0; 8] }]);
    count.set(1);
    Ok(())
}

/// The device's fault: none, or `ACL_RT_ERROR_OTHERS` once an injected fault has lost it.
#[entry(ascendcl)]
pub fn aclrtGetErrorVerbose(deviceId: i32, errorInfo: Out<aclrtErrorInfo>) -> Reply {
    let out = errorInfo.required()?;
    // SAFETY: any bits are a value of the type.
    let mut info: aclrtErrorInfo = unsafe { std::mem::zeroed() };
    if sim::inject::is_lost(Device::from_user(deviceId)?.id) {
        info.errorType = aclrtErrorType::ACL_RT_ERROR_OTHERS;
    }
    out.set(info);
    Ok(())
}
