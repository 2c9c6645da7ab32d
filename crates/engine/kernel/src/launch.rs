//! What all cores of a launch share.

use std::collections::BTreeSet;
use std::time::Duration;

use check::{Checker, Finding, KernelUse};
use sim::Call;
use sim::memory::{Access, Memory};

use crate::architecture::{Architecture, Grid, Pipe};
use crate::channels::Channels;
use crate::global::GlobalMemory;
use crate::marks::Data;
use crate::peers::Peers;
use crate::races::{CoreHistory, Races};
use crate::shadow::Use;
use crate::sites::Sites;

/// What a launch needs of the process around it.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub memory: &'a Memory,
    /// `None` if checks are off.
    pub checker: Option<&'a Checker>,
    pub report: &'a dyn Fn(&Finding),
    /// The program's call that queued the kernel.
    pub call: Call,
    pub is_aborted: &'a dyn Fn() -> bool,
}

pub(crate) struct Launch<'a> {
    pub name: &'a str,
    pub host: Host<'a>,
    pub architecture: &'a Architecture,
    pub grid: &'a Grid,
    pub is_deep: bool,
    pub global: GlobalMemory<'a>,
    pub channels: Channels,
    pub races: Races,
    pub sites: Sites,
    /// The instruction that each mark above `UNWRITTEN` stands for: its site and its pipe.
    pub computing_sites: Vec<(u32, Pipe)>,
    /// The kind and sites of each finding so far. A loop, or another block, repeats them.
    pub reported: BTreeSet<(&'static str, u32, u32)>,
    /// Holds what a read of global memory gives, where that is not simply the memory.
    pub scratch: Data,
    /// How far the cores' clocks have moved while the launch waited for its peers.
    pub waited: Duration,
    /// Why they have jumped ahead, if they have since a peer last got on.
    pub jumped_for: Option<String>,
    /// What the search for races keeps for the communication server.
    pub server: Option<CoreHistory>,
}

impl<'a> Launch<'a> {
    pub fn new(
        name: &'a str,
        host: Host<'a>,
        architecture: &'a Architecture,
        grid: &'a Grid,
        peers: &'a dyn Peers,
    ) -> Self {
        let (channels, races, sites, computing_sites, reported, scratch, waited, server) = Default::default();
        let global = GlobalMemory::new(host.memory, host.checker, peers);
        let is_deep = host.checker.is_some_and(Checker::is_deep);
        Self {
            name,
            host,
            architecture,
            grid,
            is_deep,
            global,
            channels,
            races,
            sites,
            computing_sites,
            reported,
            scratch,
            waited,
            jumped_for: None,
            server,
        }
    }

    /// Tells the checks of streams what the launch has done.
    pub fn publish(&self) {
        let Self { global, races, .. } = self;
        let used = |test: fn(&Races, &Use) -> bool| {
            let ranges = races.global.iter().filter(move |(_, uses)| uses.iter().any(|used| test(races, used)));
            ranges.map(|(range, _)| range)
        };
        let written = || used(|_, used| used.writes);
        global.publish(used(Races::is_poll), KernelUse::Polled);
        global.publish(used(|races, it| !it.writes && !races.is_poll(it)), |it| KernelUse::Access(Access::Read(it)));
        global.publish(written(), |region| KernelUse::Access(Access::Write(region)));
        global.publish(written().flat_map(|range| global.marked_in(range)), KernelUse::Spoilt);
    }
}
