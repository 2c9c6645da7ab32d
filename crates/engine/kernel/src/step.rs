//! One instruction in progress: its pipe, the order that it makes, and its mistakes. `transfers` adds its memory.

use std::time::Duration;

use check::FindingKind;

use crate::architecture::{CoreId, Grid, Pipe};
use crate::channels::Channel;
use crate::clock::Token;
use crate::cores::Core;
use crate::fiber::Position;
use crate::launch::Launch;
use crate::marks::{Mark, UNWRITTEN};
use crate::mistake::Mistake;
use crate::reports::Party;
use crate::shadow::Manner;

pub struct Step<'a, 'launch> {
    pub(crate) launch: &'a mut Launch<'launch>,
    pub(crate) core: &'a mut Core,
    position: Position<'a>,
    name: &'static str,
    site: Option<u32>,
    pub(crate) pipe: Pipe,
    pub(crate) manner: Manner,
    /// An address in the allocation that a mistake is about.
    pub(crate) culprit: Option<usize>,
}

impl<'a, 'launch> Step<'a, 'launch> {
    #[inline]
    pub(crate) fn new(launch: &'a mut Launch<'launch>, core: &'a mut Core, position: Position<'a>) -> Self {
        Self { launch, core, position, name: "", site: None, pipe: Pipe::SCALAR, manner: Manner::Plain, culprit: None }
    }

    /// What reports call the instruction.
    #[inline]
    pub fn name(&mut self, name: &'static str) {
        self.name = name;
    }

    pub fn core(&self) -> CoreId {
        self.core.id
    }

    pub fn grid(&self) -> &Grid {
        self.launch.grid
    }

    /// Whether bytes carry marks.
    pub fn has_marks(&self) -> bool {
        self.launch.is_deep
    }

    /// Reads the core's clock. It counts its own readings, so that a run does not depend on the host's speed, and a
    /// wait for some time ends. A poll of a window takes none, so that a slow peer sets off no timeout.
    pub fn time(&mut self) -> Duration {
        let rereads = &mut self.core.polls.rereads;
        if !(std::mem::take(&mut rereads.has_read) && rereads.polled_window.is_some()) {
            self.core.time += Duration::from_micros(1);
        }
        self.core.time + self.launch.waited
    }

    /// A number for the place in the kernel that the instruction comes from.
    #[inline]
    pub fn site(&mut self) -> u32 {
        *self.site.get_or_insert_with(|| self.launch.sites.number(self.name, self.position))
    }

    pub(crate) fn party(&mut self) -> Party {
        Party { core: self.core.number, pipe: self.pipe, site: self.site() }
    }

    /// Checks the accesses so far.
    #[inline]
    pub(crate) fn flush(&mut self) {
        if self.core.history.as_ref().is_some_and(|history| history.has_noted()) {
            let site = self.site();
            if let Some(history) = &mut self.core.history {
                self.launch.races.record(history, self.pipe, self.manner, site);
            }
            if !self.launch.races.found.is_empty() {
                self.launch.report_races();
            }
        }
    }

    /// The accesses that follow are one piece of work of `pipe`. Without this, they are the scalar pipe's.
    #[inline]
    pub fn on(&mut self, pipe: Pipe) {
        self.on_as(pipe, Manner::Plain);
    }

    #[inline]
    pub fn on_as(&mut self, pipe: Pipe, manner: Manner) {
        self.flush();
        (self.pipe, self.manner) = (pipe, manner);
        self.core.history.iter_mut().for_each(|history| history.clocks.issue(pipe));
    }

    /// Stands for all that `pipe` has been handed.
    #[inline]
    pub fn release(&mut self, pipe: Pipe) -> Token {
        self.flush();
        Token(self.core.history.as_mut().map(|history| history.clocks.release(pipe)))
    }

    /// What `pipe` is handed from now on follows what `token` stands for.
    #[inline]
    pub fn acquire(&mut self, pipe: Pipe, token: &Token) {
        if let (Some(history), Some(clock)) = (&mut self.core.history, &token.0) {
            history.clocks.acquire(pipe, clock);
        }
    }

    /// Makes `later` wait for `earlier`.
    pub fn order(&mut self, earlier: Pipe, later: Pipe) {
        let token = self.release(earlier);
        self.acquire(later, &token);
    }

    /// Makes the core wait for all of its pipes.
    pub fn drain(&mut self) {
        self.flush();
        self.core.history.iter_mut().for_each(|history| history.clocks.drain());
    }

    /// Sends once `pipe` has done its work. `sender` tells this party from the channel's other `senders`.
    pub fn send(&mut self, channel: Channel, sender: u32, senders: u32, pipe: Pipe) {
        let token = self.release(pipe);
        self.launch.channels.send(channel, sender, senders, token);
    }

    /// Takes the channel's next signal for `receiver`, if there is one. The whole core has then waited for it.
    pub fn receive(&mut self, channel: Channel, receiver: u32) -> bool {
        let Some(token) = self.launch.channels.receive(channel, receiver).cloned() else { return false };
        self.acquire(Pipe::SCALAR, &token);
        true
    }

    /// How many signals `sender` has sent that `receiver` has not taken.
    pub fn backlog(&self, channel: Channel, sender: u32, receiver: u32) -> usize {
        self.launch.channels.backlog(channel, sender, receiver)
    }

    /// How many senders the next signal for `receiver` lacks, if any has sent.
    pub fn missing(&self, channel: Channel, receiver: u32) -> Option<u32> {
        self.launch.channels.missing(channel, receiver)
    }

    /// Reports a mistake after which the kernel can go on.
    #[cold]
    pub fn report(&mut self, mistake: Mistake) {
        let party = self.party();
        self.launch.report(&mistake, &[("issued", party)], self.culprit.take());
    }

    /// As [`Self::report`], for a mistake of this core's earlier instruction at `site`.
    #[cold]
    pub fn report_at(&mut self, site: u32, pipe: Pipe, mistake: Mistake) {
        self.launch.report(&mistake, &[("issued", Party { core: self.core.number, pipe, site })], None);
    }

    /// The mark of what this instruction computes from bytes that have `mark`.
    #[inline]
    pub fn computed_from(&mut self, mark: Mark) -> Mark {
        if mark != UNWRITTEN {
            return mark;
        }
        let site = (self.site(), self.pipe);
        let sites = &mut self.launch.computing_sites;
        if !sites.contains(&site) && sites.len() < usize::from(Mark::MAX - UNWRITTEN) {
            sites.push(site);
        }
        sites.iter().position(|&known| known == site).map_or(Mark::MAX, |index| UNWRITTEN + 1 + index as Mark)
    }

    /// Reports that bytes with `mark`, which is not clean, meet their `fate` here.
    #[cold]
    pub fn report_unwritten(&mut self, mark: Mark, fate: &str, is_certain: bool) {
        let here = self.party();
        let computed = usize::from(mark).checked_sub(usize::from(UNWRITTEN) + 1);
        let (what, parties) = match computed.map(|index| self.launch.computing_sites[index]) {
            Some((site, pipe)) => {
                let name = self.launch.sites.name(site);
                (
                    format!("what {name} computed from bytes that nothing wrote"),
                    vec![("used", here), ("computed", Party { site, pipe, ..here })],
                )
            }
            None => ("a value that nothing wrote".to_owned(), vec![("used", here)]),
        };
        let fix = "write the whole operand first, or limit the count to what was written; a card clears no memory";
        let mistake = Mistake::new(FindingKind::UninitializedRead, format!("{what} {fate}"), fix);
        self.launch.report(&if is_certain { mistake } else { mistake.warning() }, &parties, None);
    }
}
