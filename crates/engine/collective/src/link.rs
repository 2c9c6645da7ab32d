//! Linking: hardware connects two ranks inside the first call that needs them, which blocks the host until both have
//! made theirs. We block too, so that a program which would hang there shows it. No data moves here.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;

use crate::error::{Cause, GroupError};
use crate::group::Group;
use crate::operation::{Operation, Sequence, Transfer};
use crate::protocol;
use crate::remote::Message;
use crate::segment::{ErrorFlag, SlotKind};
use crate::wait::{Caller, Condition, Waiter};

impl Group {
    #[inline]
    pub fn is_linked(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Collective(_) => self.segment.rank_status(self.rank).linked.load(SeqCst),
            Operation::Transfers(transfers) => transfers.iter().all(|transfer| self.has_offered(transfer)),
        }
    }

    fn has_offered(&self, transfer: &Transfer) -> bool {
        self.channel(transfer).linked[transfer.direction as usize].load(SeqCst)
    }

    /// Does this rank's half of linking. One thread that drives several ranks does so for all before it waits.
    pub fn offer_links(&self, operation: &Operation) {
        self.note_caller();
        match operation {
            Operation::Collective(_) if self.is_linked(operation) => {}
            Operation::Collective(collective) => {
                protocol::post(&self.segment.slot(self.rank, SlotKind::Link), &collective.call);
                self.segment.rank_status(self.rank).linked.store(true, SeqCst);
                if let Some(remote) = &self.remote {
                    remote.link(self.settings.buffer_megabytes);
                }
                // A neighbour may have heard from remote ranks that this one has not.
                if self.remote.is_some() || self.absent(|status| status.linked.load(SeqCst)).is_empty() {
                    self.segment.wake_all();
                }
            }
            Operation::Transfers(transfers) => {
                for transfer in transfers.iter().filter(|transfer| !self.has_offered(transfer)) {
                    let channel = self.channel(transfer);
                    let side = transfer.direction as usize;
                    channel.first[side].set(transfer.message());
                    channel.linked[side].store(true, SeqCst);
                    let buffer_megabytes = self.settings.buffer_megabytes;
                    let link = Message::LinkPair {
                        direction: transfer.direction,
                        message: transfer.message(),
                        buffer_megabytes,
                    };
                    self.notify(transfer.peer, &link);
                }
            }
        }
    }

    /// Waits for the peers' halves, and compares the calls that they were offered with.
    pub fn await_links(&self, operation: &Operation) -> Result<(), GroupError> {
        let links = Links::new(self, operation);
        let waiter = Waiter { group: self, caller: Caller::Host, what: operation };
        if let Err(error) = waiter.wait(&self.segment.rank_status(self.rank).futex, &links) {
            self.give_up(links.error_flags(), error.clone());
            return Err(error);
        }
        if self.settings.compares_at_link { self.compare_at_link(operation) } else { Ok(()) }
    }

    fn compare_at_link(&self, operation: &Operation) -> Result<(), GroupError> {
        let Operation::Transfers(transfers) = operation else {
            return protocol::read_calls(self, SlotKind::Link).and_then(|_| self.compare_buffers(0..self.size()));
        };
        for transfer in transfers {
            let channel = self.channel(transfer);
            let side = transfer.direction;
            // Later transfers of the sequence are compared when they run.
            if channel.first[side as usize].get() == transfer.message() && channel.taken.load(SeqCst) == 0 {
                self.check_message(transfer, channel.first[side.opposite() as usize].get())?;
            }
        }
        self.compare_buffers(transfers.iter().map(|transfer| transfer.peer))
    }

    fn compare_buffers(&self, peers: impl Iterator<Item = u32>) -> Result<(), GroupError> {
        let size = |rank| (rank, self.segment.rank_status(rank).buffer_megabytes.load(SeqCst));
        let (rank, own) = size(self.rank);
        let Some((peer, theirs)) = peers.map(size).find(|&(_, theirs)| theirs != own) else { return Ok(()) };
        let sizes = format!("rank {rank} has {own} MB, and rank {peer} has {theirs} MB");
        Err(GroupError::new(
            Cause::Mismatch,
            format!("the ranks of {:?} differ in buffer size: {sizes}", self.settings.name),
        ))
    }
}

/// Met once every peer of the operation has done its half of linking.
struct Links<'a> {
    group: &'a Group,
    /// The first transfer of each sequence, or `None` for a collective.
    transfers: Option<Vec<Transfer>>,
}

impl<'g> Links<'g> {
    fn new(group: &'g Group, operation: &Operation) -> Self {
        let Operation::Transfers(transfers) = operation else { return Self { group, transfers: None } };
        let mut seen = BTreeSet::new();
        let firsts = transfers.iter().copied().filter(|transfer| seen.insert(transfer.sequence()));
        Self { group, transfers: Some(firsts.collect()) }
    }

    fn unanswered<'a>(&self, transfers: &'a [Transfer]) -> impl Iterator<Item = &'a Transfer> {
        let answered =
            |transfer: &Transfer| &self.group.channel(transfer).linked[transfer.direction.opposite() as usize];
        transfers.iter().filter(move |transfer| !answered(transfer).load(SeqCst))
    }

    fn error_flags(&self) -> Vec<&ErrorFlag> {
        match &self.transfers {
            None => vec![&self.group.segment.group_status().error],
            Some(transfers) => transfers.iter().map(|transfer| &self.group.channel(transfer).error).collect(),
        }
    }
}

impl Condition for Links<'_> {
    fn is_met(&self) -> bool {
        self.needs().is_empty()
    }

    fn raised_error(&self) -> Option<&ErrorFlag> {
        self.error_flags().into_iter().find(|flag| flag.is_set())
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        match &self.transfers {
            None => self.group.absent(|status| status.linked.load(SeqCst)),
            Some(transfers) => self.unanswered(transfers).map(|transfer| self.group.counterpart(transfer)).collect(),
        }
    }
}
