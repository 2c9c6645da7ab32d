//! The report of two accesses that nothing orders.

use sim::memory::Memory;

use super::accesses::{describe, verb};
use super::shadow::Use;
use crate::advice::Advisor;
use crate::{Finding, FindingKind};

#[cold]
pub fn report(one: Use, other: Use, memory: &Memory, advisor: Advisor) -> Finding {
    // In the program's order, whichever ran first.
    let [earlier, later] = if one.asked_at <= other.asked_at { [one, other] } else { [other, one] };
    let name = |side: Use| side.stream.map_or("the host".to_owned(), |stream| stream.to_string());
    let common = earlier.shape.shared_with(later.shape).unwrap_or_default();
    let shared = common.len();
    let region = later.access.region();
    let addr = region.part(common.start.saturating_sub(region.addr().get()), shared).unwrap_or(region).addr();
    let [one, other] = [earlier, later].map(|side| format!("a {} by {}", verb(side.access), name(side)));
    let message = format!("nothing orders {one} and {other}, which share {shared} bytes at {addr}");
    let call = later.call.name;
    let advice = advisor.about(call);
    let fix = match later.stream {
        None => format!("{} before {call}, which does not wait for queued work", advice.synchronize),
        Some(_) => advice.order.replace("EARLIER", &name(earlier)).replace("LATER", &name(later)),
    };
    let mut finding = Finding::error(FindingKind::Race, call, message);
    for side in [earlier, later] {
        finding = finding.with(describe(side.access), side.call, side.stream);
    }
    finding.about(memory.lifetime(addr)).fixed_by(fix)
}
