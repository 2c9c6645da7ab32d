//! Reports of memory that is used outside its bounds or its lifetime, or by the wrong side.

use sim::Call;
use sim::memory::{AccessError, Addr, Block, Lifetime, Memory, MemoryError, Origin, Place};
use sim::observe::Label;

use crate::advice::Advisor;
use crate::{Finding, FindingKind, torch};

impl Finding {
    /// Adds where a block was freed and allocated.
    pub(crate) fn about(mut self, lifetime: Option<Lifetime>) -> Self {
        let Some(Lifetime { block, allocated, freed }) = lifetime else { return self };
        let what = format!("{} bytes of {} at {}", block.asked(), block.place, block.addr);
        if let Some(call) = freed {
            self = self.with("freed", call, None);
        }
        // PyTorch keeps pinned blocks for later tensors, so the line that got this one says nothing.
        match allocated.filter(|call| block.place != Place::Pinned || !torch::is_caller(call.site)) {
            Some(call) => self.with(format!("{what}, allocated"), call, None),
            None => self,
        }
    }
}

/// The mistake behind a failed access by `call`, or by its task on `stream`, if hardware would not have named it.
pub(crate) fn failed(
    error: &AccessError,
    call: Call,
    stream: Option<Label>,
    memory: &Memory,
    advisor: Advisor,
) -> Option<Finding> {
    let within = || "pass a size and an offset that stay inside the allocation, or allocate more".to_owned();
    let (kind, lifetime, fix) = match *error {
        AccessError::Overrun { block, .. } => (FindingKind::OutOfBounds, memory.lifetime(block.addr), within()),
        AccessError::Stray(addr) => (FindingKind::OutOfBounds, memory.lifetime(addr), within()),
        AccessError::Freed(stale) => {
            let fix = match stream {
                Some(_) => format!(
                    "{} before the free, and keep a graph's memory while it is replayed",
                    advisor.about(call).synchronize
                ),
                None => "free the memory after its last use".to_owned(),
            };
            (FindingKind::UseAfterFree, memory.past_lifetime(stale), fix)
        }
        AccessError::NoAccess(_) | AccessError::Impossible { .. } | AccessError::Memory(_) => return None,
    };
    let finding = Finding::error(kind, call.name, error.to_string());
    let finding = if stream.is_none() && call == Call::current() {
        finding.here("used")
    } else {
        finding.with("used", call, stream)
    };
    // A stand-in asks for memory through a call of its own.
    let finding = if stream.is_none() && call != Call::current() { finding.here("asked for") } else { finding };
    Some(finding.about(lifetime).fixed_by(fix))
}

/// A task followed an address whose block was freed after it was queued, and is now another block's.
pub(crate) fn reused(
    addr: Addr,
    lifetime: Option<Lifetime>,
    call: Call,
    stream: Option<Label>,
    advisor: Advisor,
) -> Finding {
    let message =
        format!("{addr} is in memory that was freed after the task was queued, and then allocated or mapped again");
    let finding = Finding::error(FindingKind::UseAfterFree, call.name, message).with("used", call, stream);
    finding.about(lifetime).fixed_by(format!("{} before the free", advisor.about(call).synchronize))
}

/// A free of memory that a task of `call` uses, which the host has not seen complete.
pub(crate) fn freed_while_pending(
    block: &Block,
    call: Call,
    stream: Label,
    memory: &Memory,
    advisor: Advisor,
) -> Finding {
    let free = Call::current().name;
    let message = format!(
        "{} bytes of {} at {} are freed while a task of {} on {stream} is pending",
        block.asked(),
        block.place,
        block.addr,
        call.name
    );
    let finding =
        Finding::error(FindingKind::UseAfterFree, free, message).here("freed").with("used", call, Some(stream));
    let fix =
        format!("{} before the free, which does not wait for queued work", advisor.about(Call::current()).synchronize);
    finding.about(memory.past_lifetime(block.into()).map(|past| Lifetime { freed: None, ..past })).fixed_by(fix)
}

/// The mistake behind the current call's failure to release memory, if the pointer is to blame.
pub fn invalid_free(error: &MemoryError, memory: &Memory) -> Option<Finding> {
    let once = "release it once, and then set the pointer to NULL";
    let matching = "release memory with the function that goes with the one that gave it";
    let (lifetime, fix) = match *error {
        MemoryError::AlreadyFreed(addr) => (memory.past_lifetime(addr.into()), once),
        MemoryError::Interior { block, .. } => {
            (memory.lifetime(block.addr), "keep the pointer that the allocation gave")
        }
        MemoryError::WrongKind(block) => (memory.lifetime(block.addr), matching),
        MemoryError::Unknown(addr) | MemoryError::NotMapped(addr) | MemoryError::NotReserved(addr) => {
            match (memory.lifetime(addr), memory.past_lifetime(addr.into())) {
                (None, Some(past)) => (Some(past), once),
                (live, _) => (live, matching),
            }
        }
        // Programs do undo a registration that may have failed.
        MemoryError::NotRegistered(addr) => {
            let past = memory.past_lifetime(addr.into()).filter(|past| past.block.origin == Origin::Registered)?;
            (Some(past), once)
        }
        _ => return None,
    };
    let finding = Finding::error(FindingKind::InvalidFree, Call::current().name, error.to_string());
    Some(finding.here("passed").about(lifetime).fixed_by(fix.to_owned()))
}

/// Explains a fault at one of the simulator's addresses. `stack` starts at the instruction after the fault.
pub fn by_host(addr: Addr, thread: u32, stack: Vec<usize>, memory: &Memory, advisor: Advisor) -> Finding {
    let lifetime = memory.lifetime(addr).or_else(|| memory.past_lifetime(addr.into()));
    let fix = advisor.about(lifetime.and_then(|lifetime| lifetime.allocated).unwrap_or(Call::named(""))).copy;
    let message = format!("the host dereferenced {addr}, which is a device address");
    let call = Call { thread, site: stack.first().copied().unwrap_or(0), ..Call::named("host code") };
    let finding = Finding::error(FindingKind::HostAccess, call.name, message).with_stack("dereferenced", call, stack);
    finding.about(lifetime).fixed_by(format!("move the bytes with {fix}; only the device can follow this pointer"))
}
