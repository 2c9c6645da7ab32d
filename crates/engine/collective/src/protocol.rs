//! The protocol of a collective: post the call in this rank's slot, wait at the barrier, compare the calls, move the
//! data, and wait at the barrier again if peers used this rank's buffers.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use dtype::Overflow;
use dtype::cpu::Intent;
use sim::memory::Region;

use crate::barrier::Arrival;
use crate::buffer::SharedBuffer;
use crate::call::{CollectiveCall, CollectivePattern};
use crate::error::{Cause, GroupError, OperationError, name_ranks};
use crate::group::Group;
use crate::operation::Collective;
use crate::remote::{Offer, RemoteRanks, Source};
use crate::round::{COPIED, FAILED, OwnBuffers, Round, SATURATES, SHARED, WITHDRAWN};
use crate::segment::{CallSlot, PAYLOAD, SlotKind};
use crate::view::ByteView;
use crate::wait::Waiter;
use crate::{algorithm, algorithm_across_hosts};

/// Copying spares the second barrier, but every rank then reads every input.
fn is_worth_copying(bytes: usize, ranks: u32) -> bool {
    bytes <= PAYLOAD.min((64 << 10) / ranks as usize)
}

/// Posts the call in the slot whose turn it is.
#[inline]
fn begin<'a>(group: &'a Group, call: &CollectiveCall) -> Result<(SlotKind, CallSlot<'a>), GroupError> {
    group.segment.check(&group.segment.group_status().error)?;
    let slot_kind = if group.rounds.fetch_add(1, Relaxed) & 1 == 0 { SlotKind::Even } else { SlotKind::Odd };
    let slot = group.segment.slot(group.rank, slot_kind);
    post(&slot, call);
    Ok((slot_kind, slot))
}

/// Fails the collective on every rank, and keeps them in step.
pub fn withdraw(waiter: &Waiter, collective: &Collective) -> Result<(), OperationError> {
    let group = waiter.group;
    let (slot_kind, slot) = begin(group, &collective.call)?;
    slot.header.flags.store(WITHDRAWN, Relaxed);
    Arrival::new(group, Some((slot_kind, 0))).wait(waiter).map_err(|error| give_up(group, error))
}

pub fn run(waiter: &Waiter, collective: &Collective) -> Result<(), OperationError> {
    let group = waiter.group;
    let (slot_kind, slot) = begin(group, &collective.call)?;
    let prepared = prepare(group, collective, &slot);
    let saturates = if collective.overflow == Overflow::Saturate { SATURATES } else { 0 };
    slot.header.flags.store(prepared.as_ref().map_or(FAILED, |(flags, _)| flags | saturates), Relaxed);
    let is_copied = matches!(prepared, Ok((COPIED, _)));
    let copied = collective.input.filter(|_| is_copied).map_or(0, |input| input.size());
    let _offers =
        group.remote.as_ref().zip(prepared.as_ref().ok()).map(|(remote, (_, buffers))| offer(remote, buffers));
    let arrival = Arrival::new(group, Some((slot_kind, copied)));

    let buffers = match prepared {
        Ok((_, buffers)) => buffers,
        Err(error) => {
            // It still goes through the barrier, so that its peers see the flag and stay in step.
            arrival.wait(waiter).map_err(|error| give_up(group, error))?;
            return Err(error);
        }
    };
    let finish = || complete(waiter, collective, slot_kind, &buffers);

    // A small AllReduce gives every rank the same bytes. Where ranks share cores, only the last computes them.
    let shares_result = is_copied
        && collective.call.pattern == CollectivePattern::AllReduce
        && !group.has_cores_for_all
        && group.remote.is_none();
    // A widened result can be longer than any input.
    let Some(output) = buffers.output.as_ref().filter(|output| shares_result && output.size() <= PAYLOAD) else {
        arrival.wait(waiter).map_err(|error| give_up(group, error))?;
        if is_copied && group.has_cores_for_all {
            prefetch_slots(group, slot_kind, copied);
        }
        return finish();
    };
    let (header, result) = group.segment.shared_result(slot_kind);
    let result = result.part(0, output.size());
    let output = ByteView::of(output);
    if arrival.is_last {
        let done = arrival.check().map_err(Into::into).and_then(|()| finish());
        if done.is_ok() {
            result.copy_from(output);
            header.barrier.store(arrival.number, SeqCst);
        }
        group.segment.group_status().barrier.futex.wake();
        return done;
    }
    arrival.wait(waiter).map_err(|error| give_up(group, error))?;
    if header.barrier.load(SeqCst) != arrival.number {
        return finish();
    }
    output.copy_from(result);
    Ok(())
}

/// Lets remote ranks read the buffers that those of this host can map.
fn offer<'a>(remote: &'a RemoteRanks, buffers: &OwnBuffers) -> [Option<Offer<'a>>; 3] {
    let OwnBuffers { shared_input: input, shared_output: output, .. } = buffers;
    let shared = [(Source::Input, input), (Source::PartialSum, output), (Source::Result, output)];
    shared.map(|(source, buffer)| buffer.as_ref().map(|buffer| remote.inbox.offer(source, buffer.bytes.clone())))
}

/// Moving cache lines between cores takes most of a small collective's time, so it overlaps the bookkeeping. Nobody
/// reads this rank's other slot any more, and its next call is likely to be like this one.
#[inline]
fn prefetch_slots(group: &Group, slot_kind: SlotKind, len: usize) {
    let len = len.min(2048);
    for peer in (0..group.size()).filter(|&peer| peer != group.rank) {
        group.segment.prefetch(peer, slot_kind, len, Intent::Read);
    }
    let next = if matches!(slot_kind, SlotKind::Even) { SlotKind::Odd } else { SlotKind::Even };
    group.segment.prefetch(group.rank, next, len, Intent::Write);
}

/// Every rank draws the same conclusion from the posted calls, so the group stays usable after a bad one.
fn complete(
    waiter: &Waiter,
    collective: &Collective,
    slot_kind: SlotKind,
    buffers: &OwnBuffers,
) -> Result<(), OperationError> {
    let group = waiter.group;
    let own = collective.call.to_words();
    let mut are_alike = !collective.call.pattern.is_listed();
    let mut flags = 0;
    for header in (0..group.size()).map(|rank| group.segment.slot(rank, slot_kind).header) {
        are_alike &= header.call.get() == own;
        flags |= header.flags.load(Relaxed);
    }
    let calls = if are_alike { None } else { Some(read_calls(group, slot_kind)?) };
    let round = Round { group, collective, calls, all_copied: flags & SHARED == 0, waiter, slot_kind, buffers };
    if flags & (FAILED | WITHDRAWN) != 0 {
        let (flag, why) = if flags & FAILED != 0 {
            (FAILED, "could not use a buffer of this call")
        } else {
            (WITHDRAWN, "withdrew from this call after a failure")
        };
        let failed = name_ranks((0..group.size()).filter(|&rank| round.flags(rank) & flag != 0));
        return Err(GroupError::new(Cause::PeerFailed, format!("{failed} {why}")).into());
    }

    let second_barrier = || if round.all_copied { Ok(()) } else { Arrival::new(group, None).wait(waiter) };
    let moved = match &group.remote {
        Some(remote) if !round.all_copied => algorithm_across_hosts::move_data(&round, remote),
        _ => algorithm::move_data(&round),
    };
    moved.and_then(|()| second_barrier()).map_err(|error| give_up(group, error))?;
    if let Some(output) = &buffers.shared_output {
        output.write_back();
    }
    Ok(())
}

#[cold]
fn give_up(group: &Group, error: GroupError) -> OperationError {
    let status = group.segment.group_status();
    status.fail_barrier(group.segment.rank_status(group.rank).arrivals.load(Relaxed));
    group.give_up([&status.error], error)
}

pub fn post(slot: &CallSlot, call: &CollectiveCall) {
    slot.header.call.set(call.to_words());
    if call.pattern.is_listed() {
        call.write_lists(slot.lists);
    }
}

/// Copies a small input into the slot, or posts where the buffers are. It gives the flags that say which.
fn prepare(group: &Group, collective: &Collective, slot: &CallSlot) -> Result<(u64, OwnBuffers), OperationError> {
    if collective.has_bad_buffer {
        return Err(OperationError::BadBuffer);
    }
    let memory = group.process.sim.memory;
    let mut buffers = OwnBuffers::default();
    let flags = match &collective.input {
        None => 0,
        Some(input) if is_worth_copying(input.size(), group.size()) => {
            slot.payload.part(0, input.size()).copy_from(ByteView::of(&memory.bytes(input)?));
            COPIED
        }
        Some(input) => {
            let share =
                if overwrites_input(group.rank, collective, input) { SharedBuffer::copy_of } else { SharedBuffer::new };
            slot.header.input.set(buffers.shared_input.insert(share(memory, input)?).location().to_words());
            SHARED
        }
    };
    match &collective.output {
        Some(output)
            if flags == SHARED
                && matches!(collective.call.pattern, CollectivePattern::AllReduce | CollectivePattern::Reduce) =>
        {
            let shared = buffers.shared_output.insert(SharedBuffer::new(memory, output)?);
            slot.header.output.set(shared.location().to_words());
        }
        Some(output) => buffers.output = Some(memory.bytes(output)?),
        None => {}
    }
    Ok((flags, buffers))
}

/// Whether the output covers input that is still needed when it is written. The usual in-place forms do not.
fn overwrites_input(rank: u32, Collective { call, output, .. }: &Collective, input: &Region) -> bool {
    let Some(output) = output else { return false };
    let from = input.addr().get();
    let to = output.addr().get();
    let sent = call.sent(rank, rank);
    let received = call.received(rank, rank);
    let in_place = (from + sent.offset, sent.len) == (to + received.offset, received.len)
        && call.pattern != CollectivePattern::AlltoAll
        && !call.pattern.is_listed();
    from < to + output.size() && to < from + input.size() && !in_place
}

/// Every rank's call, if they agree.
pub fn read_calls(group: &Group, slot_kind: SlotKind) -> Result<Vec<CollectiveCall>, GroupError> {
    let slots = (0..group.size()).map(|rank| group.segment.slot(rank, slot_kind));
    let calls: Vec<_> = slots.map(|slot| CollectiveCall::read(slot.header.call.get(), slot.lists)).collect();
    if CollectiveCall::agree(&calls) { Ok(calls) } else { Err(mismatch(group, &calls)) }
}

#[cold]
fn mismatch(group: &Group, calls: &[CollectiveCall]) -> GroupError {
    let mut error = group.mismatch((0..).zip(calls.iter().map(CollectiveCall::to_string)).collect());
    if let Some((from, to)) = CollectiveCall::unequal_pair(calls) {
        let sent = calls[from].sends[to].len / calls[from].input.size();
        let expected = calls[to].receives[from].len / calls[to].output.size();
        error.message += &format!("\n  rank {from} sends {sent} elements to rank {to}, which expects {expected}");
    }
    error
}
