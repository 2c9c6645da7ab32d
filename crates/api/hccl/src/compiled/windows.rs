//! One launch among its peers: the communicators that it has reached, and their windows.

use std::cell::RefCell;
use std::time::Duration;

use collective::{GroupError, PollingKernel};
use kernel::{Mistake, Peers, Window};

use crate::failure;
use crate::kernel::KernelServer;
use crate::prelude::*;
use crate::products::BatchLayout;

pub struct LaunchPeers {
    name: String,
    /// By [`Window::group`].
    servers: RefCell<Vec<Arc<KernelServer>>>,
    kernel: RefCell<PollingKernel>,
    /// Why its poll cannot end, until it advances.
    verdict: RefCell<Option<GroupError>>,
}

impl LaunchPeers {
    /// The launch has a part in `contexts` from its start, so that the peers hear of an early failure too.
    pub fn new(name: &str, contexts: &[usize]) -> Self {
        let (servers, kernel, verdict) = Default::default();
        let peers = Self { name: name.to_owned(), servers, kernel, verdict };
        contexts.iter().filter(|&&context| context != 0).for_each(|&context| _ = peers.server(context));
        peers
    }

    /// Finds a server among those that the launch has joined, or else joins one. Communicators may share windows.
    fn find(&self, is_wanted: impl Fn(&KernelServer) -> bool) -> Option<(usize, Arc<KernelServer>)> {
        let servers = &mut *self.servers.borrow_mut();
        let index = servers.iter().position(|server| is_wanted(server)).or_else(|| {
            let server = KernelServer::all().into_iter().find(|server| is_wanted(server))?;
            self.kernel.borrow_mut().join(server.group.clone(), &self.name);
            servers.push(server);
            Some(servers.len() - 1)
        })?;
        Some((index, servers[index].clone()))
    }

    pub(super) fn server(&self, context: usize) -> Reply<Arc<KernelServer>> {
        let found = self.find(|server| server.context().get() == context);
        found.map_or_else(|| KernelServer::at(context), |(_, server)| Ok(server))
    }

    pub fn has_any(&self) -> bool {
        !self.servers.borrow().is_empty()
    }

    /// The launch has failed or was aborted, so what its peers wait for may never come.
    pub fn give_up(&self) {
        self.verdict.borrow().iter().for_each(|error| self.kernel.borrow().give_up(error));
        self.servers.borrow().iter().for_each(|server| server.group.abandon("had a kernel that failed"));
    }
}

impl Peers for LaunchPeers {
    fn open(&self, address: usize) -> Result<Option<Window>, String> {
        let found = self.find(|server| server.is_in_context(address) || server.window_at(address).is_some());
        let Some((group, server)) = found else { return Ok(None) };
        let Some((rank, unmapped)) = server.window_at(address) else { return Ok(None) };
        unmapped.map_or(Ok(()), |error| Err(error.to_string()))?;
        let is_afar = server.group.place(rank).server != server.group.place(server.group.rank()).server;
        if is_afar && server.rules.kernels.batch_layout == Some(BatchLayout::BetweenWindows) {
            let title = server.rules.product.title;
            return Err(format!("rank {rank} is on another server, whose windows {title} reaches only by BatchWrite"));
        }
        // The peers would take its data for good.
        let streams = runtime().map_err(|rejection| rejection.message().to_owned())?.sim.streams;
        match sim::observe::running().and_then(|task| streams.missed_before(task)) {
            Some(missed) => Err(format!("the kernel gives its peers no data, since {missed}")),
            None => Ok(Some(Window { group, rank })),
        }
    }

    fn lock(&self, window: Window) {
        self.servers.borrow()[window.group].group.lock_window(window.rank);
    }

    fn unlock(&self, window: Window) {
        self.servers.borrow()[window.group].group.unlock_window(window.rank);
    }

    fn note_write(&self, window: Window) {
        self.kernel.borrow_mut().note_write(window.group, window.rank);
    }

    fn advance(&self) {
        self.verdict.take();
        self.kernel.borrow_mut().advance();
    }

    fn sleep(&self, longest: Duration) -> bool {
        self.kernel.borrow_mut().sleep(longest)
    }

    fn check_progress(&self) -> Result<(), Mistake> {
        let Err(error) = self.kernel.borrow_mut().check_progress() else { return Ok(()) };
        let fix = "launch the same kernels on every rank, and see that each sets its peers' flags on every path";
        let mistake = Mistake { kind: failure::kind(error.cause), fix: fix.into(), ..Mistake::failure(&error.message) };
        self.verdict.replace(Some(error));
        Err(mistake)
    }
}
