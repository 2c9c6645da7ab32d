//! Managed memory. Both sides use the same bytes here, so advice and prefetches are only recorded.

use std::ops::Range;

use aclrtMemManagedAdviseType as Advice;
use aclrtMemManagedLocationType as Type;
use aclrtMemManagedRangeAttribute as Attribute;
use once_cell::sync::Lazy;
use rangemap::RangeMap;
use sim::memory::{Block, Place};

use crate::memory_kind::allocate_host_visible;
use crate::prelude::*;

/// The ids that stand for the host, and for no location or several.
const HOST: i32 = -1;
const NOWHERE: i32 = -2;

/// A location's type and id.
type Location = (i32, i32);

#[derive(Clone, Default, PartialEq, Eq)]
struct Hints {
    read_mostly: bool,
    preferred: Option<Location>,
    prefetched: Option<Location>,
    accessed_by: Vec<i32>,
}

static HINTS: Lazy<Mutex<RangeMap<usize, Hints>>> = Lazy::new(Mutex::default);

fn range_of(block: &Block) -> Range<usize> {
    block.addr.get()..block.addr.get() + block.len
}

pub(super) fn forget(block: &Block) {
    HINTS.lock().remove(range_of(block));
}

fn managed_range(addr: Addr, size: usize) -> Reply<Range<usize>> {
    non_null(addr.is_null(), "ptr")?;
    ensure!(size > 0, invalid, "size is 0");
    require(Feature::ManagedMemory)?;
    let place = runtime()?.sim.memory.region(addr, size).map_err(|error| bad_value(format!("ptr: {error}")))?.place();
    ensure!(place == Place::Managed, bad_value, "ptr is {place}, not managed memory");
    Ok(addr.get()..addr.get() + size)
}

/// Splits `range` into parts that each have one set of hints.
fn hints_by_part(all: &RangeMap<usize, Hints>, range: &Range<usize>) -> Vec<(Range<usize>, Hints)> {
    let set = all
        .overlapping(range)
        .map(|(part, hints)| (part.start.max(range.start)..part.end.min(range.end), hints.clone()));
    set.chain(all.gaps(range).map(|gap| (gap, Hints::default()))).collect()
}

fn change(range: &Range<usize>, edit: impl Fn(&mut Hints)) {
    let mut all = HINTS.lock();
    for (part, mut hints) in hints_by_part(&all, range) {
        edit(&mut hints);
        all.insert(part, hints);
    }
}

fn checked_location(location: aclrtMemManagedLocation) -> Reply<Location> {
    let id = match location.r#type {
        Type::ACL_MEM_LOCATIONTYPE_DEVICE => Device::from_user(location.id)?.user as i32,
        Type::ACL_MEM_LOCATIONTYPE_HOST_NUMA => location.id,
        Type::ACL_MEM_LOCATIONTYPE_HOST | Type::ACL_MEM_LOCATIONTYPE_HOST_NUMA_CURRENT => HOST,
        other => return Err(bad_value(format!("the location's type is {}, not 1 to 4", other.0))),
    };
    Ok((location.r#type.0, id))
}

fn device_or_host((kind, id): Location) -> i32 {
    if kind == Type::ACL_MEM_LOCATIONTYPE_DEVICE.0 { id } else { HOST }
}

/// Allocates memory that the host and devices both address. Release it with `aclrtFree`.
#[entry(ascendcl)]
pub fn aclrtMemAllocManaged(ptr: Out<Addr>, size: u64, flag: u32) -> Reply {
    let out = ptr.required()?;
    ensure!(flag == ACL_RT_MEM_ATTACH_GLOBAL, invalid, "flag is {flag}, not ACL_RT_MEM_ATTACH_GLOBAL");
    require(Feature::ManagedMemory)?;
    out.set(allocate_host_visible(Place::Managed, size as usize)?);
    Ok(())
}

/// Records how a range will be used.
#[entry(ascendcl)]
pub fn aclrtMemManagedAdvise(
    ptr: ConstAddr,
    size: u64,
    advise: aclrtMemManagedAdviseType,
    location: aclrtMemManagedLocation,
) -> Reply {
    let range = managed_range(ptr, size as usize)?;
    match advise {
        Advice::ACL_MEM_ADVISE_SET_READ_MOSTLY => change(&range, |hints| hints.read_mostly = true),
        Advice::ACL_MEM_ADVISE_UNSET_READ_MOSTLY => change(&range, |hints| hints.read_mostly = false),
        Advice::ACL_MEM_ADVISE_UNSET_PREFERRED_LOCATION => change(&range, |hints| hints.preferred = None),
        Advice::ACL_MEM_ADVISE_SET_PREFERRED_LOCATION => {
            let location = checked_location(location)?;
            change(&range, |hints| hints.preferred = Some(location));
        }
        Advice::ACL_MEM_ADVISE_SET_ACCESSED_BY | Advice::ACL_MEM_ADVISE_UNSET_ACCESSED_BY => {
            let id = device_or_host(checked_location(location)?);
            change(&range, |hints| {
                hints.accessed_by.retain(|&other| other != id);
                if advise == Advice::ACL_MEM_ADVISE_SET_ACCESSED_BY {
                    hints.accessed_by.push(id);
                }
            });
        }
        _ => return Err(bad_value(format!("advise is {}, not 0 to 5", advise.0))),
    }
    Ok(())
}

/// Records that a range was prefetched to `location`.
#[entry(ascendcl)]
pub fn aclrtMemManagedPrefetchAsync(
    ptr: ConstAddr,
    size: usize,
    location: aclrtMemManagedLocation,
    flags: u32,
    stream: aclrtStream,
) -> Reply {
    prefetch(vec![(managed_range(ptr, size)?, checked_location(location)?)], flags.into(), stream)
}

fn prefetch(moves: Vec<(Range<usize>, Location)>, flags: u64, stream: aclrtStream) -> Reply {
    ensure!(flags == 0, invalid, "flags is reserved, and must be 0");
    runtime()?.stream(stream)?;
    for (range, location) in moves {
        change(&range, |hints| hints.prefetched = Some(location));
    }
    Ok(())
}

/// As `aclrtMemManagedPrefetchAsync` for several ranges. Location k covers those from `prefetchLocIdxs[k]` on.
#[entry(ascendcl)]
pub fn aclrtMemManagedPrefetchBatchAsync(
    #[count(count)] ptrs: MutInArray<ConstAddr>,
    #[count(count)] sizes: MutInArray<usize>,
    count: usize,
    #[count(numPrefetchLocs)] prefetchLocs: MutInArray<aclrtMemManagedLocation>,
    #[count(numPrefetchLocs)] prefetchLocIdxs: MutInArray<usize>,
    numPrefetchLocs: usize,
    flags: u64,
    stream: aclrtStream,
) -> Reply {
    ensure!(count > 0, invalid, "count is 0");
    let ranges = ptrs.to_vec()?.into_iter().zip(sizes.to_vec()?);
    non_null(prefetchLocs.is_null(), "prefetchLocs")?;
    non_null(prefetchLocIdxs.is_null(), "prefetchLocIdxs")?;
    let locations = crate::transfer::expand_runs(prefetchLocs, prefetchLocIdxs, numPrefetchLocs, count)?;
    let moves = ranges
        .zip(locations)
        .map(|((addr, size), location)| Ok((managed_range(addr, size)?, checked_location(location)?)));
    prefetch(moves.collect::<Reply<_>>()?, flags, stream)
}

/// The 32-bit values of an attribute, which must hold for the whole range.
fn values(attribute: Attribute, range: &Range<usize>, size: usize) -> Reply<Vec<i32>> {
    let all: Vec<_> = hints_by_part(&HINTS.lock(), range).into_iter().map(|(_, hints)| hints).collect();
    let common = |read: fn(&Hints) -> Option<Location>| {
        read(&all[0]).filter(|&first| all.iter().all(|hints| read(hints) == Some(first)))
    };
    let preferred = common(|hints| hints.preferred);
    let prefetched = common(|hints| hints.prefetched);
    let is_list = attribute == Attribute::ACL_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
    ensure!(
        size == 4 || (is_list && size.is_multiple_of(4) && (4..=4096).contains(&size)),
        bad_value,
        "the data's size is {size}, not 4"
    );
    let value = match attribute {
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => all.iter().all(|hints| hints.read_mostly).into(),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION => preferred.map_or(NOWHERE, device_or_host),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => preferred.map_or(0, |(kind, _)| kind),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => preferred.map_or(NOWHERE, |(_, id)| id),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION => prefetched.map_or(NOWHERE, device_or_host),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => prefetched.map_or(0, |(kind, _)| kind),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => prefetched.map_or(NOWHERE, |(_, id)| id),
        Attribute::ACL_MEM_RANGE_ATTRIBUTE_ACCESSED_BY => {
            let everywhere =
                all[0].accessed_by.iter().filter(|id| all.iter().all(|hints| hints.accessed_by.contains(id)));
            return Ok(everywhere.copied().chain(std::iter::repeat(NOWHERE)).take(size / 4).collect());
        }
        _ => return Err(bad_value(format!("attribute is {}, not 1 to 8", attribute.0))),
    };
    Ok(vec![value])
}

/// Reads back a range's advice as 32-bit values. The host is -1, and "none or mixed" is -2.
#[entry(ascendcl)]
pub fn aclrtMemManagedGetAttr(
    attribute: aclrtMemManagedRangeAttribute,
    ptr: ConstAddr,
    size: usize,
    #[count(dataSize / 4)] data: OutArray<Void<i32>>,
    dataSize: usize,
) -> Reply {
    data.required()?.set(&values(attribute, &managed_range(ptr, size)?, dataSize)?);
    Ok(())
}

/// As `aclrtMemManagedGetAttr` for several attributes.
#[entry(ascendcl)]
pub fn aclrtMemManagedGetAttrs(
    #[count(numAttributes)] attributes: MutInArray<aclrtMemManagedRangeAttribute>,
    numAttributes: usize,
    ptr: ConstAddr,
    size: usize,
    #[count(numAttributes)] data: MutInArray<*mut c_void>,
    #[count(numAttributes)] dataSizes: MutInArray<usize>,
) -> Reply {
    ensure!(numAttributes > 0, invalid, "numAttributes is 0");
    let buffers = data.to_vec()?.into_iter().zip(dataSizes.to_vec()?);
    for (attribute, (buffer, buffer_size)) in attributes.to_vec()?.into_iter().zip(buffers) {
        // SAFETY: the caller vouches for the pointers in its arrays as for its arguments.
        let buffer = unsafe { OutArray::new(buffer.cast(), buffer_size as i128 / 4, "data") };
        aclrtMemManagedGetAttr(attribute, ptr, size, buffer, buffer_size)?;
    }
    Ok(())
}
