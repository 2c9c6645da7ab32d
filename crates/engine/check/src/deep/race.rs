//! The report of two accesses that nothing orders.

use sim::memory::Memory;

use super::accesses::{describe, verb};
use super::recycled::Recycled;
use super::shadow::Use;
use crate::advice::Advisor;
use crate::{Finding, FindingKind};

#[cold]
pub fn report(one: Use, other: Use, recycled: &Recycled, memory: &Memory, advisor: Advisor) -> Finding {
    // In the program's order, whichever ran first.
    let [earlier, later] = if one.asked_at <= other.asked_at { [one, other] } else { [other, one] };
    let name = |side: Use| side.stream.map_or("the host".to_owned(), |stream| stream.to_string());
    let common = earlier.shape.shared_with(later.shape).unwrap_or_default();
    let shared = common.len();
    let region = later.access.region();
    let region = region.part(common.start.saturating_sub(region.addr().get()), shared).unwrap_or(region);
    let addr = region.addr();
    let [one, other] = [earlier, later].map(|side| format!("a {} by {}", verb(side.access), name(side)));
    let message = format!("nothing orders {one} and {other}, which share {shared} bytes at {addr}");
    let call = later.call.name;
    let advice = advisor.about(later.call);
    let is_reused = recycled.owner(addr.get()).is_some_and(|tensor| tensor.time > earlier.asked_at);
    let fix = match later.stream {
        _ if is_reused => format!(
            "the first tensor was freed while {0} was using it, and its memory went to the second; call \
             tensor.record_stream(stream) for {0} before the free",
            name(earlier)
        ),
        None => format!("{} before {call}, which does not wait for queued work", advice.synchronize),
        Some(_) => advice.order.replace("EARLIER", &name(earlier)).replace("LATER", &name(later)),
    };
    let mut finding = Finding::error(FindingKind::Race, call, message);
    for side in [earlier, later] {
        finding = finding.with(describe(side.access), side.call, side.stream);
    }
    finding.about(recycled.lifetime(&region, memory)).fixed_by(fix)
}
