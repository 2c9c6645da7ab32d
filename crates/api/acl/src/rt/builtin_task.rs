//! What a stream does without a kernel: value writes and waits, reductions, and cache operations.

use aclrtReduceKind as ReduceKind;
use ascend::elements::from_acl;
use dtype::{DType, ReduceOp, Reduction};
use sim::memory::{Memory, Region};
use sim::stream::{Access, ExecutionError, Nature, Op, Word, WordTest, WordUpdate, Work};

use crate::prelude::*;
use crate::transfer::device_region;

fn check_aligned(name: &str, addr: Addr, alignment: usize) -> Reply {
    let is_aligned = addr.get().is_multiple_of(alignment);
    ensure!(
        is_aligned,
        Rejection::with_code(ACL_ERROR_RT_ADDR_UNALIGNED),
        "{name} is {addr}, which is not aligned to {alignment} bytes"
    );
    Ok(())
}

fn queue_on_word(addr: Addr, stream: aclrtStream, op: impl FnOnce(Word) -> Op) -> Reply {
    non_null(addr.is_null(), "devAddr")?;
    require(Feature::SecondGeneration)?;
    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    let region = device_region(runtime, "devAddr", addr, size_of::<u64>())?;
    check_aligned("devAddr", addr, size_of::<u64>())?;
    stream.submit(op(Word::Memory(region)))
}

/// Queues the writing of a 64-bit word of device memory. `flag` must be 0.
#[entry(ascendcl)]
pub fn aclrtValueWrite(devAddr: Addr, value: u64, flag: u32, stream: aclrtStream) -> Reply {
    ensure!(flag == 0, bad_value, "flag is reserved, and must be 0");
    queue_on_word(devAddr, stream, |word| Op::Signal { word, update: WordUpdate::set(value) })
}

/// Makes the stream wait until a 64-bit word of device memory passes an `ACL_STREAM_WAIT_VALUE_*` test.
#[entry(ascendcl)]
pub fn aclrtValueWait(devAddr: Addr, value: u64, flag: u32, stream: aclrtStream) -> Reply {
    let test: fn(u64, u64) -> bool = match flag {
        ACL_STREAM_WAIT_VALUE_GEQ => |word, value| word.wrapping_sub(value) as i64 >= 0,
        ACL_STREAM_WAIT_VALUE_EQ => |word, value| word == value,
        ACL_STREAM_WAIT_VALUE_AND => |word, value| word & value != 0,
        ACL_STREAM_WAIT_VALUE_NOR => |word, value| !(word | value) != 0,
        _ => return Err(bad_value(format!("flag is {flag}, not 0 to 3"))),
    };
    queue_on_word(devAddr, stream, |word| Op::Await { word, until: WordTest(test, value), then: None, timeout: None })
}

struct Reduce {
    to: Region,
    from: Region,
    reduction: Reduction,
}

impl Work for Reduce {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        const CHUNK: usize = 4096;
        // Streams may reduce into one buffer at the same time.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let to = memory.bytes(&self.to)?;
        let from = memory.bytes(&self.from)?;
        let _guard = ONE_AT_A_TIME.lock();
        let mut total = [0; CHUNK];
        let mut input = [0; CHUNK];
        for offset in (0..to.size()).step_by(CHUNK) {
            let len = CHUNK.min(to.size() - offset);
            to.read(offset, &mut total[..len]);
            from.read(offset, &mut input[..len]);
            self.reduction.accumulate(&mut total[..len], &input[..len]);
            to.write(offset, &total[..len]);
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        vec![Access::Read(self.from), Access::Read(self.to), Access::Write(self.to)]
    }

    fn nature(&self) -> Nature {
        Nature::Accumulates
    }
}

/// Queues `dst[i] = op(dst[i], src[i])`. `count` is in bytes.
#[entry(ascendcl)]
pub fn aclrtReduceAsync(
    dst: Addr,
    src: ConstAddr,
    count: u64,
    kind: aclrtReduceKind,
    r#type: aclDataType,
    stream: aclrtStream,
    reserve: *mut c_void,
) -> Reply {
    non_null(dst.is_null(), "dst")?;
    non_null(src.is_null(), "src")?;
    ensure!(reserve.is_null(), invalid, "reserve must be null");
    let element = match from_acl(r#type) {
        Some(dtype @ (DType::I8 | DType::I16 | DType::I32 | DType::F16 | DType::Bf16 | DType::F32)) => dtype,
        _ => return Err(invalid(format!("type is {:?}, not int8, int16, int32, fp16, bf16 or fp32", r#type))),
    };
    let op = match kind {
        ReduceKind::ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM => Some(ReduceOp::Sum),
        ReduceKind::ACL_RT_MEMCPY_SDMA_AUTOMATIC_MAX => Some(ReduceOp::Max),
        ReduceKind::ACL_RT_MEMCPY_SDMA_AUTOMATIC_MIN => Some(ReduceOp::Min),
        ReduceKind::ACL_RT_MEMCPY_SDMA_AUTOMATIC_EQUAL => None,
        _ => return Err(bad_value(format!("kind is {}, not 10 to 13", kind.0))),
    };
    let count = count as usize;
    let size = element.size();
    ensure!(
        count > 0 && count.is_multiple_of(size),
        bad_value,
        "count is {count}, not the bytes of one or more {element} elements"
    );
    check_aligned("dst", dst, size)?;
    check_aligned("src", src, size)?;

    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    let to = device_region(runtime, "dst", dst, count)?;
    let from = device_region(runtime, "src", src, count)?;
    let Some(op) = op else { return stream.submit(Op::Copy { to, from }) };
    let reduction = Reduction::new(element, op).map_err(|error| invalid(error.to_string()))?;
    stream.submit(Op::Work(Arc::new(Reduce {
        to,
        from,
        reduction: reduction.with_overflow(runtime.overflow(stream.context.device)),
    })))
}

fn check_cached(name: &str, addr: Addr, size: usize) -> Reply {
    ensure!(size > 0, invalid, "size is 0");
    device_region(runtime()?, name, addr, size).map(drop)
}

/// Writes a range back from the cache. Simulated caches are always coherent, so this only checks the range.
#[entry(ascendcl)]
pub fn aclrtMemFlush(devPtr: Addr, size: usize) -> Reply {
    check_cached("devPtr", devPtr, size)
}

/// Drops a range from the cache. Simulated caches are always coherent, so this only checks the range.
#[entry(ascendcl)]
pub fn aclrtMemInvalidate(devPtr: Addr, size: usize) -> Reply {
    check_cached("devPtr", devPtr, size)
}

/// Queues a cache operation. Simulated caches are always coherent, so this only checks its arguments.
#[entry(ascendcl)]
pub fn aclrtCmoAsync(src: Addr, size: usize, cmoType: aclrtCmoType, stream: aclrtStream) -> Reply {
    check_cached("src", src, size)?;
    require(Feature::SecondGeneration)?;
    ensure!(
        (0..=aclrtCmoType::ACL_RT_CMO_TYPE_FLUSH.0).contains(&cmoType.0),
        bad_value,
        "cmoType is {}, not 0 to 3",
        cmoType.0
    );
    runtime()?.stream(stream).map(drop)
}
