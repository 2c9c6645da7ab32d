//! Says who holds the memory of a device that has no room for an allocation.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write as _;

use input::{Size, show};
use sim::memory::{Memory, MemoryError, Place};
use sim::{Call, DeviceId};

use crate::stack::Resolver;
use crate::timed_mutex::TimedMutex;

const SITES_SHOWN: usize = 5;
const PROCESSES_SHOWN: usize = 3;

/// Lines to put after the message of `error`, each with a line break before it. There are none unless a device is full.
pub fn describe(error: &MemoryError, memory: &Memory) -> String {
    let ledger = memory.ledger;
    match *error {
        // A pool may be full while its device is not.
        MemoryError::Full { device, wanted, .. }
            if device < ledger.device_count() && wanted > ledger.usage(device).free() =>
        {
            of_device(device, memory)
        }
        MemoryError::Limited { device, .. } => of_device(device, memory),
        _ => String::new(),
    }
}

fn of_device(device: DeviceId, memory: &Memory) -> String {
    // A caching allocator may run into the limit again and again.
    static RESOLVER: TimedMutex<Option<Resolver>> = TimedMutex::new(None);
    let mut sites = BTreeMap::<_, (Call, u64, usize)>::new();
    for holding in memory.holdings().iter().filter(|it| it.place == Some(Place::Device(device)) && it.charged > 0) {
        let (_, bytes, blocks) = sites.entry((holding.call.stack, holding.call.site)).or_insert((holding.call, 0, 0));
        *bytes += holding.charged;
        *blocks += 1;
    }
    let mut sites = Vec::from_iter(sites.into_values());
    sites.sort_by_key(|&(_, bytes, _)| Reverse(bytes));
    let mut text = String::new();
    RESOLVER.with(|kept| {
        let mut spare = None;
        let resolver = kept.unwrap_or(&mut spare).get_or_insert_default();
        for &(call, bytes, blocks) in sites.iter().take(SITES_SHOWN) {
            let plural = if blocks == 1 { "" } else { "s" };
            _ = write!(text, "\n  {} in {blocks} block{plural}, held by {}", Size(bytes), call.name);
            for (depth, frame) in resolver.site(&call).iter().enumerate() {
                let link = if depth == 0 { " in" } else { "\n      called from" };
                _ = write!(text, "{link} {}", show::escape(&frame.to_string()));
            }
        }
    });
    if let Some(rest) = sites.get(SITES_SHOWN..).filter(|rest| !rest.is_empty()) {
        _ = write!(text, "\n  {} at {} more call sites", Size(rest.iter().map(|site| site.1).sum()), rest.len());
    }
    let mut others = memory.ledger.users(device);
    others.retain(|&(process, _)| process != std::process::id());
    others.sort_by_key(|&(_, bytes)| Reverse(bytes));
    for (process, bytes) in others.into_iter().take(PROCESSES_SHOWN) {
        _ = write!(text, "\n  {} held by process {process}", Size(bytes));
    }
    text
}
