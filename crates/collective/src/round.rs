//! The protocol of a collective: post the call, meet, compare, move the data, and meet again if buffers were lent.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use dtype::Overflow;
use sim::memory::{Bytes, Location, Region};

use crate::board::{Fuse, PAYLOAD, Shelf, Slot};
use crate::buffer::SharedBuffer;
use crate::error::name_ranks;
use crate::operation::Lane;
use crate::view::View;
use crate::wait::{Condition, Waiter};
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
    /// In the order of the ranks.
    pub calls: Vec<Call>,
    waiter: &'a Waiter<'a>,
    shelf: Shelf,
    buffers: Buffers,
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
    meet(waiter).map_err(|error| give_up(group, error))?;

    // Every rank comes to the same verdict here, so the group stays usable.
    let (_, buffers) = prepared?;
    let round = Round { group, collective, calls: read_calls(group, shelf)?, waiter, shelf, buffers };
    let flags = (0..group.size()).fold(0, |flags, rank| flags | round.flags(rank));
    if flags & FAILED != 0 {
        let failed = name_ranks((0..group.size()).filter(|&rank| round.flags(rank) & FAILED != 0));
        return Err(Error::new(Cause::PeerFailed, format!("{failed} could not use a buffer of this call")).into());
    }

    let moved = algorithm::move_data(&round).and_then(|()| if flags & LENT == 0 { Ok(()) } else { meet(waiter) });
    moved.map_err(|error| give_up(group, error))?;
    round.buffers.lent_output.inspect(SharedBuffer::write_back);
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
    call.write_lists(slot.lists);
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

    pub fn overflow(&self) -> Overflow {
        if self.flags(0) & SATURATES == 0 { Overflow::InfNan } else { Overflow::Saturate }
    }

    pub fn input_is_lent(&self) -> bool {
        self.buffers.lent_input.is_some()
    }

    #[inline]
    pub fn input(&self, rank: u32) -> Result<Reach<'_>, Error> {
        match &self.buffers.lent_input {
            _ if self.flags(rank) & COPIED != 0 => Ok(Reach::Near(self.slot(rank).payload)),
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
        let Buffers { lent_output, output, .. } = &self.buffers;
        let own = lent_output.as_ref().map(SharedBuffer::view).or(output.as_ref().map(View::of));
        Ok(Reach::Near(own.unwrap_or(View::EMPTY)))
    }

    fn map(&self, rank: u32, location: [u64; Location::WORDS]) -> Result<Reach<'_>, Error> {
        Ok(Reach::Mapped(self.waiter.memory_of(rank)?.bytes(Location::from_words(location))?))
    }
}

/// Waits until every rank has come as far.
fn meet(waiter: &Waiter) -> Result<(), Error> {
    let Group { board, rank, .. } = waiter.group;
    let (head, seat) = (board.head(), board.seat(*rank));
    let meeting = Meeting { group: waiter.group, number: seat.arrivals.load(Relaxed) + 1 };
    // In this order, a rank that is killed between the two is still seen to be missing.
    let arrivals = head.barrier.arrivals.fetch_add(1, SeqCst) + 1;
    seat.arrivals.store(meeting.number, Relaxed);
    if arrivals == meeting.arrivals() {
        head.barrier.bell.ring();
    } else {
        waiter.wait(&head.barrier.bell, &meeting)?;
    }
    // A rank that gave up here is counted as present, but no longer lends its buffers.
    if !head.spoilt_from.load(SeqCst) <= meeting.number { board.check(&head.fuse) } else { Ok(()) }
}

struct Meeting<'a> {
    group: &'a Group,
    number: u64,
}

impl Meeting<'_> {
    #[inline]
    fn arrivals(&self) -> u64 {
        self.number * u64::from(self.group.size())
    }
}

impl Condition for Meeting<'_> {
    #[inline]
    fn is_met(&self) -> bool {
        self.group.board.head().barrier.arrivals.load(SeqCst) >= self.arrivals()
    }

    fn blown_fuse(&self) -> Option<&Fuse> {
        Some(&self.group.board.head().fuse).filter(|fuse| fuse.is_blown())
    }

    fn needs(&self) -> Vec<(u32, Lane)> {
        self.group.absent(|seat| seat.arrivals.load(Relaxed) >= self.number)
    }

    fn involves(&self) -> Vec<u32> {
        (0..self.group.size()).collect()
    }
}
