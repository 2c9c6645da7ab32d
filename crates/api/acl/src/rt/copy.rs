//! Copies of one range, and of rows.

use aclrtMemcpyKind as CopyKind;
use sim::stream::Op;

use crate::prelude::*;
use crate::transfer::{self, CopyRanges, RowCopy, StagedUpload};

const MAX_WIDTH: usize = 5_000_000;
const MAX_HEIGHT: usize = 5 << 20;

#[inline]
fn check(dst: Addr, dest_max: usize, src: Addr, count: usize, kind: CopyKind) -> Reply {
    non_null(dst.is_null(), "dst")?;
    non_null(src.is_null(), "src")?;
    ensure!(
        (0..=CopyKind::ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE.0).contains(&kind.0),
        invalid,
        "kind is {}, not 0 to 5",
        kind.0
    );
    ensure!(count <= dest_max, bad_value, "count is {count}, and destMax only {dest_max}");
    Ok(())
}

/// Copies now, without waiting for any stream. The addresses decide the direction, not `kind`.
#[entry(ascendcl)]
pub fn aclrtMemcpy(dst: Addr, destMax: usize, src: ConstAddr, count: usize, kind: aclrtMemcpyKind) -> Reply {
    if count == 0 {
        return Ok(());
    }
    check(dst, destMax, src, count, kind)?;
    ffi::torch::expect_live_queue()?;
    let runtime = runtime()?;
    runtime.device()?;
    if dst == src {
        Ok(())
    } else {
        transfer::perform(runtime, &CopyRanges::new(runtime, (dst, count), (src, count), kind)?.copy())
    }
}

/// Queues a copy. With ordinary host memory it waits for the stream instead, and copies before it returns.
#[entry(ascendcl)]
pub fn aclrtMemcpyAsync(
    dst: Addr,
    destMax: usize,
    src: ConstAddr,
    count: usize,
    kind: aclrtMemcpyKind,
    stream: aclrtStream,
) -> Reply {
    if count == 0 {
        return Ok(());
    }
    check(dst, destMax, src, count, kind)?;
    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    if dst == src {
        return Ok(());
    }
    let ranges = CopyRanges::new(runtime, (dst, count), (src, count), kind)?;
    if kind == CopyKind::ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE
        && ranges.is_between_host_and_device()
        && ranges.to.place().is_device()
    {
        return stream.submit(Op::Work(Arc::new(StagedUpload::new(runtime, ranges)?)));
    }
    ranges.check_queueable(kind)?;
    transfer::queue(runtime, &stream, ranges.copy(), ranges.is_pageable())
}

/// The same as `aclrtMemcpyAsync`.
#[deprecated = "use aclrtMemcpyAsync"]
#[entry(ascendcl)]
pub fn aclrtMemcpyAsyncWithCondition(
    dst: Addr,
    destMax: usize,
    src: ConstAddr,
    count: usize,
    kind: aclrtMemcpyKind,
    stream: aclrtStream,
) -> Reply {
    aclrtMemcpyAsync(dst, destMax, src, count, kind, stream)
}

/// Each side is an address and its pitch. `None` if there is nothing to copy.
fn rows(dst: (Addr, usize), src: (Addr, usize), width: usize, height: usize, kind: CopyKind) -> Reply<Option<RowCopy>> {
    if width == 0 || height == 0 {
        return Ok(None);
    }
    let (dst, to_pitch) = dst;
    let (src, from_pitch) = src;
    non_null(dst.is_null(), "dst")?;
    non_null(src.is_null(), "src")?;
    ensure!(
        width <= to_pitch.min(from_pitch),
        invalid,
        "width is {width}, more than dpitch ({to_pitch}) or spitch ({from_pitch})"
    );
    ensure!(
        (CopyKind::ACL_MEMCPY_HOST_TO_DEVICE.0..=CopyKind::ACL_MEMCPY_DEFAULT.0).contains(&kind.0),
        invalid,
        "kind is {}, not 1 to 4",
        kind.0
    );
    let fits = width <= MAX_WIDTH && height <= MAX_HEIGHT;
    ensure!(
        fits,
        bad_value,
        "{height} rows of {width} bytes are more than the limit, {MAX_HEIGHT} rows of {MAX_WIDTH}"
    );
    let runtime = runtime()?;
    runtime.device()?;
    let span = |pitch: usize| pitch.saturating_mul(height - 1).saturating_add(width);
    let ranges = CopyRanges::new(runtime, (dst, span(to_pitch)), (src, span(from_pitch)), kind)?;
    Ok(Some(RowCopy { ranges, to_pitch, from_pitch, width, height }))
}

/// Copies `height` rows of `width` bytes between the host and a device, now.
#[entry(ascendcl)]
pub fn aclrtMemcpy2d(
    dst: Addr,
    dpitch: usize,
    src: ConstAddr,
    spitch: usize,
    width: usize,
    height: usize,
    kind: aclrtMemcpyKind,
) -> Reply {
    let Some(rows) = rows((dst, dpitch), (src, spitch), width, height, kind)? else { return Ok(()) };
    ensure!(
        kind != CopyKind::ACL_MEMCPY_DEVICE_TO_DEVICE,
        not_supported,
        "use aclrtMemcpy2dAsync to copy rows within device memory"
    );
    ensure!(
        rows.ranges.is_between_host_and_device(),
        bad_value,
        "one side must be host memory, and the other device memory"
    );
    transfer::perform(runtime()?, &Op::Work(Arc::new(rows)))
}

/// Queues a copy of `height` rows of `width` bytes, by the rules of `aclrtMemcpyAsync`.
#[entry(ascendcl)]
pub fn aclrtMemcpy2dAsync(
    dst: Addr,
    dpitch: usize,
    src: ConstAddr,
    spitch: usize,
    width: usize,
    height: usize,
    kind: aclrtMemcpyKind,
    stream: aclrtStream,
) -> Reply {
    let Some(rows) = rows((dst, dpitch), (src, spitch), width, height, kind)? else { return Ok(()) };
    let runtime = runtime()?;
    let ranges = rows.ranges;
    let stream = runtime.stream(stream)?;
    ranges.check_queueable(kind)?;
    if !ranges.is_between_host_and_device() && !ranges.is_pageable() {
        require(Feature::SecondGeneration)?;
    }
    transfer::queue(runtime, &stream, Op::Work(Arc::new(rows)), ranges.is_pageable())
}
