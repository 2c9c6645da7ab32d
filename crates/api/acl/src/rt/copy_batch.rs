//! Many copies between the host and a device, in one call.

use aclrtMemLocationType as Location;
use sim::memory::Region;

use crate::prelude::*;
use crate::transfer::{self, CopyRanges};

const MAX_SYNCHRONOUS: usize = 4096;

#[allow(non_snake_case)]
struct Batch<'call> {
    dsts: InArray<'call, Addr>,
    destMaxs: InArray<'call, usize>,
    srcs: InArray<'call, Addr>,
    sizes: InArray<'call, usize>,
    numBatches: usize,
    attrs: InArray<'call, aclrtMemcpyBatchAttr>,
    attrsIndexes: InArray<'call, usize>,
    numAttrs: usize,
}

fn location_matches(location: aclrtMemLocation, region: &Region) -> bool {
    match location.r#type {
        Location::ACL_MEM_LOCATION_TYPE_DEVICE => {
            Device::from_user(location.id).is_ok_and(|device| device.place() == region.place())
        }
        Location::ACL_MEM_LOCATION_TYPE_HOST
        | Location::ACL_MEM_LOCATION_TYPE_HOST_NUMA
        | Location::ACL_MEM_LOCATION_TYPE_UNREGISTERED => !region.place().is_device(),
        _ => false,
    }
}

fn entry_ranges(runtime: &Runtime, dst: Addr, src: Addr, size: usize, attr: aclrtMemcpyBatchAttr) -> Reply<CopyRanges> {
    ensure!(!dst.is_null() && !src.is_null(), bad_value, "an entry's address is null");
    let kind = match attr.dstLoc.r#type {
        Location::ACL_MEM_LOCATION_TYPE_DEVICE => aclrtMemcpyKind::ACL_MEMCPY_HOST_TO_DEVICE,
        _ => aclrtMemcpyKind::ACL_MEMCPY_DEVICE_TO_HOST,
    };
    let ranges = CopyRanges::new(runtime, (dst, size), (src, size), kind)?;
    ensure!(ranges.is_between_host_and_device(), bad_value, "an entry is not between the host and a device");
    let to = ranges.to.place();
    let from = ranges.from.place();
    ensure!(
        location_matches(attr.dstLoc, &ranges.to) && location_matches(attr.srcLoc, &ranges.from),
        bad_value,
        "an entry is from {from} to {to}, and its attribute says otherwise"
    );
    Ok(ranges)
}

impl Batch<'_> {
    /// Checks every entry before any is copied. `set_fail_index` gets the index of a wrong one.
    fn check(&self, max_entries: usize, set_fail_index: &impl Fn(usize)) -> Reply<Vec<CopyRanges>> {
        let count = self.numBatches;
        ensure!(count > 0, invalid, "numBatches is 0");
        let dsts = self.dsts.to_vec()?;
        let srcs = self.srcs.to_vec()?;
        let dest_maxs = self.destMaxs.to_vec()?;
        let sizes = self.sizes.to_vec()?;
        non_null(self.attrs.is_null(), "attrs")?;
        non_null(self.attrsIndexes.is_null(), "attrsIndexes")?;
        if let Some(entry) = (0..count).find(|&entry| sizes[entry] > dest_maxs[entry]) {
            set_fail_index(entry);
            return Err(invalid(format!(
                "entry {entry} has size {}, and destMax only {}",
                sizes[entry], dest_maxs[entry]
            )));
        }
        let reserved_is_zero = self.attrs.take(count).to_vec()?.iter().all(|attr| attr.rsv == [0; 16]);
        ensure!(reserved_is_zero, invalid, "an attribute's rsv is not zero");
        if sizes.iter().all(|&size| size == 0) {
            return Ok(Vec::new());
        }

        require(Feature::SecondGeneration)?;
        let runtime = runtime()?;
        runtime.device()?;
        ensure!(count <= max_entries, bad_value, "numBatches is {count}, and the limit {max_entries}");
        let attrs = transfer::expand_runs(self.attrs, self.attrsIndexes, self.numAttrs, count)?;
        let check = |entry: usize| {
            entry_ranges(runtime, dsts[entry], srcs[entry], sizes[entry], attrs[entry])
                .inspect_err(|_| set_fail_index(entry))
        };
        (0..count).filter(|&entry| sizes[entry] > 0).map(check).collect()
    }

    /// Copies now, or on `stream`.
    fn run(&self, stream: Option<aclrtStream>, fail_index: Option<Out<usize>>) -> Reply {
        let fail_index = fail_index.map(Out::required).transpose()?;
        let set_fail_index = |entry| {
            if let Some(slot) = fail_index {
                slot.set(entry);
            }
        };
        set_fail_index(usize::MAX);
        let entries = self.check(if stream.is_some() { usize::MAX } else { MAX_SYNCHRONOUS }, &set_fail_index)?;
        let runtime = runtime()?;
        match stream.filter(|_| !entries.is_empty()).map(|handle| runtime.stream(handle)).transpose()? {
            Some(stream) => entries
                .iter()
                .try_for_each(|ranges| transfer::queue(runtime, &stream, ranges.copy(), ranges.is_pageable())),
            None => entries.iter().try_for_each(|ranges| transfer::perform(runtime, &ranges.copy())),
        }
    }
}

/// Copies now, in any order. `attrs[k]` covers the entries from `attrsIndexes[k]` on. `failIndex` gets the
/// entry that was refused, or `SIZE_MAX`.
#[entry(ascendcl)]
pub fn aclrtMemcpyBatch(
    #[count(numBatches)] dsts: MutInArray<Addr>,
    #[count(numBatches)] destMaxs: MutInArray<usize>,
    #[count(numBatches)] srcs: MutInArray<Addr>,
    #[count(numBatches)] sizes: MutInArray<usize>,
    numBatches: usize,
    #[count(numAttrs)] attrs: MutInArray<aclrtMemcpyBatchAttr>,
    #[count(numAttrs)] attrsIndexes: MutInArray<usize>,
    numAttrs: usize,
    failIndex: Out<usize>,
) -> Reply {
    Batch { dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs }.run(None, Some(failIndex))
}

/// As `aclrtMemcpyBatch`, without `failIndex`.
#[entry(ascendcl)]
pub fn aclrtMemcpyBatchV2(
    #[count(numBatches)] dsts: MutInArray<Addr>,
    #[count(numBatches)] destMaxs: MutInArray<usize>,
    #[count(numBatches)] srcs: MutInArray<Addr>,
    #[count(numBatches)] sizes: MutInArray<usize>,
    numBatches: usize,
    #[count(numAttrs)] attrs: MutInArray<aclrtMemcpyBatchAttr>,
    #[count(numAttrs)] attrsIndexes: MutInArray<usize>,
    numAttrs: usize,
) -> Reply {
    Batch { dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs }.run(None, None)
}

/// Queues the copies of `aclrtMemcpyBatch`, by the rules of `aclrtMemcpyAsync`.
#[entry(ascendcl)]
pub fn aclrtMemcpyBatchAsync(
    #[count(numBatches)] dsts: MutInArray<Addr>,
    #[count(numBatches)] destMaxs: MutInArray<usize>,
    #[count(numBatches)] srcs: MutInArray<Addr>,
    #[count(numBatches)] sizes: MutInArray<usize>,
    numBatches: usize,
    #[count(numAttrs)] attrs: MutInArray<aclrtMemcpyBatchAttr>,
    #[count(numAttrs)] attrsIndexes: MutInArray<usize>,
    numAttrs: usize,
    failIndex: Out<usize>,
    stream: aclrtStream,
) -> Reply {
    Batch { dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs }.run(Some(stream), Some(failIndex))
}

/// As `aclrtMemcpyBatchAsync`, without `failIndex`.
#[entry(ascendcl)]
pub fn aclrtMemcpyBatchAsyncV2(
    #[count(numBatches)] dsts: MutInArray<Addr>,
    #[count(numBatches)] destMaxs: MutInArray<usize>,
    #[count(numBatches)] srcs: MutInArray<Addr>,
    #[count(numBatches)] sizes: MutInArray<usize>,
    numBatches: usize,
    #[count(numAttrs)] attrs: MutInArray<aclrtMemcpyBatchAttr>,
    #[count(numAttrs)] attrsIndexes: MutInArray<usize>,
    numAttrs: usize,
    stream: aclrtStream,
) -> Reply {
    Batch { dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs }.run(Some(stream), None)
}
