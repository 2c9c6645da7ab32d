//! The protocol of a collective: post the call, meet, compare, move the data, and meet again if buffers were lent.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use dtype::Overflow;
use dtype::cpu::Intent;
use sim::memory::{Bytes, Location, Region};

use crate::board::{PAYLOAD, Shelf, Slot};
use crate::buffer::SharedBuffer;
use crate::error::name_ranks;
use crate::meeting::Meeting;
use crate::view::View;
use crate::wait::Waiter;
use crate::{Call, Cause, Collective, Error, Group, Pattern, RunError, algorithm};

/// The rank's input is in its slot.
const COPIED: u64 = 1;
/// Peers use its buffers, so it must wait for them to finish.
const LENT: u64 = 2;
/// It cannot use its buffers.
const FAILED: u64 = 4;
const SATURATES: u64 = 8;

/// Copying spares the second meeting, but every rank then reads every input.
fn is_worth_copying(bytes: usize, ranks: u32) -> bool {
    bytes <= PAYLOAD.min((64 << 10) / ranks as usize)
}

#[derive(Default)]
struct Buffers {
    lent_input: Option<SharedBuffer>,
    lent_output: Option<SharedBuffer>,
    output: Option<Bytes>,
}

/// A collective on which all ranks agree.
pub struct Round<'a> {
    pub group: &'a Group,
    pub collective: &'a Collective,
    /// In the order of the ranks. `None` if all are this rank's.
    calls: Option<Vec<Call>>,
    /// Every input is in its rank's slot.
    pub lends_nothing: bool,
    waiter: &'a Waiter<'a>,
    shelf: Shelf,
    buffers: &'a Buffers,
}

/// A rank's whole buffer.
pub enum Reach<'a> {
    Near(View<'a>),
    Mapped(Bytes),
}

impl Reach<'_> {
    #[inline]
    pub fn view(&self) -> View<'_> {
        match self {
            Self::Near(view) => *view,
            Self::Mapped(bytes) => View::of(bytes),
        }
    }
}

pub fn run(waiter: &Waiter, collective: &Collective) -> Result<(), RunError> {
    let group = waiter.group;
    group.board.check(&group.board.head().fuse)?;
    let shelf = if group.rounds.fetch_add(1, Relaxed) & 1 == 0 { Shelf::Even } else { Shelf::Odd };
    let slot = group.board.slot(group.rank, shelf);
    post(&slot, &collective.call);
    let prepared = prepare(group, collective, &slot);
    let saturates = if collective.overflow == Overflow::Saturate { SATURATES } else { 0 };
    slot.header.flags.store(prepared.as_ref().map_or(FAILED, |(flags, _)| flags | saturates), Relaxed);
    let meeting = Meeting::arrive(group);

    let (flags, buffers) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return Err(meeting.attend(waiter).map_or_else(|error| give_up(group, error), |()| error)),
    };
    let finish = || complete(waiter, collective, shelf, &buffers);

    // A small AllReduce gives every rank the same bytes. Where ranks share cores, only the last computes them.
    let is_shared = flags == COPIED && collective.call.pattern == Pattern::AllReduce && !group.has_cores_for_all;
    let Some(output) = buffers.output.as_ref().filter(|_| is_shared) else {
        meeting.attend(waiter).map_err(|error| give_up(group, error))?;
        if flags == COPIED && group.has_cores_for_all {
            warm_slots(group, shelf, collective.input.map_or(0, |input| input.size()));
        }
        return finish();
    };
    let (outcome, result) = group.board.outcome(shelf);
    let (output, result) = (View::of(output), result.part(0, output.size()));
    if meeting.is_last {
        let done = meeting.check().map_err(Into::into).and_then(|()| finish());
        if done.is_ok() {
            result.copy_from(output);
            outcome.meeting.store(meeting.number, SeqCst);
        }
        group.board.head().barrier.bell.ring();
        return done;
    }
    meeting.attend(waiter).map_err(|error| give_up(group, error))?;
    if outcome.meeting.load(SeqCst) != meeting.number {
        return finish();
    }
    output.copy_from(result);
    Ok(())
}

/// Moving cache lines between cores takes most of a small collective's time, so it overlaps the bookkeeping. Nobody
/// reads this rank's other slot any more, and its next call is likely to be like this one.
#[inline]
fn warm_slots(group: &Group, shelf: Shelf, len: usize) {
    let len = len.min(2048);
    for peer in (0..group.size()).filter(|&peer| peer != group.rank) {
        group.board.prefetch(peer, shelf, len, Intent::Read);
    }
    let next = if matches!(shelf, Shelf::Even) { Shelf::Odd } else { Shelf::Even };
    group.board.prefetch(group.rank, next, len, Intent::Write);
}

/// Every rank comes to the same verdict on the posted calls, so the group stays usable after a bad one.
fn complete(waiter: &Waiter, collective: &Collective, shelf: Shelf, buffers: &Buffers) -> Result<(), RunError> {
    let group = waiter.group;
    let (own, mut are_alike, mut flags) = (collective.call.to_words(), !collective.call.pattern.is_listed(), 0);
    for header in (0..group.size()).map(|rank| group.board.slot(rank, shelf).header) {
        are_alike &= header.call.get() == own;
        flags |= header.flags.load(Relaxed);
    }
    let calls = if are_alike { None } else { Some(read_calls(group, shelf)?) };
    let round = Round { group, collective, calls, lends_nothing: flags & LENT == 0, waiter, shelf, buffers };
    if flags & FAILED != 0 {
        let failed = name_ranks((0..group.size()).filter(|&rank| round.flags(rank) & FAILED != 0));
        return Err(Error::new(Cause::PeerFailed, format!("{failed} could not use a buffer of this call")).into());
    }

    let meet_again = || if round.lends_nothing { Ok(()) } else { Meeting::arrive(group).attend(waiter) };
    algorithm::move_data(&round).and_then(|()| meet_again()).map_err(|error| give_up(group, error))?;
    buffers.lent_output.iter().for_each(SharedBuffer::write_back);
    Ok(())
}

#[cold]
fn give_up(group: &Group, error: Error) -> RunError {
    let head = group.board.head();
    head.spoilt_from.fetch_max(!group.board.seat(group.rank).arrivals.load(Relaxed), SeqCst);
    group.give_up([&head.fuse], error)
}

pub fn post(slot: &Slot, call: &Call) {
    slot.header.call.set(call.to_words());
    if call.pattern.is_listed() {
        call.write_lists(slot.lists);
    }
}

fn prepare(group: &Group, collective: &Collective, slot: &Slot) -> Result<(u64, Buffers), RunError> {
    if collective.is_faulty {
        return Err(RunError::Faulty);
    }
    let (memory, mut buffers) = (group.process.sim.memory, Buffers::default());
    let flags = match &collective.input {
        None => 0,
        Some(input) if is_worth_copying(input.size(), group.size()) => {
            slot.payload.part(0, input.size()).copy_from(View::of(&memory.bytes(input)?));
            COPIED
        }
        Some(input) => {
            let share =
                if overwrites_input(group.rank, collective, input) { SharedBuffer::copy_of } else { SharedBuffer::new };
            slot.header.input.set(buffers.lent_input.insert(share(memory, input)?).location().to_words());
            LENT
        }
    };
    match &collective.output {
        Some(output) if flags == LENT && matches!(collective.call.pattern, Pattern::AllReduce | Pattern::Reduce) => {
            let lent = buffers.lent_output.insert(SharedBuffer::new(memory, output)?);
            slot.header.output.set(lent.location().to_words());
        }
        Some(output) => buffers.output = Some(memory.bytes(output)?),
        None => {}
    }
    Ok((flags, buffers))
}

/// Whether the output covers input that is still needed when it is written. The usual in-place forms do not.
fn overwrites_input(rank: u32, Collective { call, output, .. }: &Collective, input: &Region) -> bool {
    let Some(output) = output else { return false };
    let (from, to) = (input.addr().get(), output.addr().get());
    let (sent, received) = (call.sent(rank, rank), call.received(rank, rank));
    let in_place = (from + sent.offset, sent.len) == (to + received.offset, received.len)
        && call.pattern != Pattern::AlltoAll
        && !call.pattern.is_listed();
    from < to + output.size() && to < from + input.size() && !in_place
}

/// Every rank's call, if they agree.
pub fn read_calls(group: &Group, shelf: Shelf) -> Result<Vec<Call>, Error> {
    let slots = (0..group.size()).map(|rank| group.board.slot(rank, shelf));
    let calls: Vec<_> = slots.map(|slot| Call::read(slot.header.call.get(), slot.lists)).collect();
    if Call::agree(&calls) { Ok(calls) } else { Err(mismatch(group, &calls)) }
}

#[cold]
fn mismatch(group: &Group, calls: &[Call]) -> Error {
    let mut error = group.mismatch((0..).zip(calls.iter().map(Call::to_string)).collect());
    if let Some((from, to)) = Call::unequal_pair(calls) {
        let sent = calls[from].sends[to].len / calls[from].input.size();
        let expected = calls[to].receives[from].len / calls[to].output.size();
        error.message += &format!("\n  rank {from} sends {sent} elements to rank {to}, which expects {expected}");
    }
    error
}

impl Round<'_> {
    #[inline]
    fn slot(&self, rank: u32) -> Slot<'_> {
        self.group.board.slot(rank, self.shelf)
    }

    #[inline]
    fn flags(&self, rank: u32) -> u64 {
        self.slot(rank).header.flags.load(Relaxed)
    }

    #[inline]
    pub fn call(&self, rank: u32) -> &Call {
        self.calls.as_ref().map_or(&self.collective.call, |calls| &calls[rank as usize])
    }

    pub fn overflow(&self) -> Overflow {
        if self.flags(0) & SATURATES == 0 { Overflow::InfNan } else { Overflow::Saturate }
    }

    pub fn input_is_lent(&self) -> bool {
        self.buffers.lent_input.is_some()
    }

    #[inline]
    pub fn payload(&self, rank: u32) -> View<'_> {
        self.slot(rank).payload
    }

    #[inline]
    pub fn input(&self, rank: u32) -> Result<Reach<'_>, Error> {
        match &self.buffers.lent_input {
            _ if self.flags(rank) & COPIED != 0 => Ok(Reach::Near(self.payload(rank))),
            Some(own) if rank == self.group.rank => Ok(Reach::Near(own.view())),
            _ => self.map(rank, self.slot(rank).header.input.get()),
        }
    }

    /// Another rank's is reachable only in a reduction whose inputs are lent.
    #[inline]
    pub fn output(&self, rank: u32) -> Result<Reach<'_>, Error> {
        if rank != self.group.rank {
            return self.map(rank, self.slot(rank).header.output.get());
        }
        let Buffers { lent_output, output, .. } = self.buffers;
        let own = lent_output.as_ref().map(SharedBuffer::view).or(output.as_ref().map(View::of));
        Ok(Reach::Near(own.unwrap_or(View::EMPTY)))
    }

    fn map(&self, rank: u32, location: [u64; Location::WORDS]) -> Result<Reach<'_>, Error> {
        Ok(Reach::Mapped(self.waiter.memory_of(rank)?.bytes(Location::from_words(location))?))
    }
}
