//! A launch's one client of a communicator, from the first `Init` to `Finalize`, and the order that its tasks make.

use ascend::kernel_fault::run_kernel;
use kernel::{Server, Token};
use sim::Call;

use crate::kernel::{KernelClient, KernelServer, TaskProgress};
use crate::prelude::*;

/// What the search for races needs of one task.
pub struct TaskOrder {
    /// Where it was prepared.
    pub site: u32,
    /// For each unit, what came before its commit, and what its end stands for.
    commits: Vec<Token>,
    pub ends: Vec<Token>,
}

/// The tasks from `first` on follow the `task` of another `session`.
pub struct Gate {
    pub first: usize,
    pub session: usize,
    pub task: usize,
}

pub struct Session {
    pub server: Arc<KernelServer>,
    /// A kernel that only asks for ranks and windows needs no blobs, so their refusal waits for a task.
    client: Reply<KernelClient>,
    /// The program's call that launched the kernel.
    launched: Call,
    pub tasks: Vec<TaskOrder>,
    pub gates: Vec<Gate>,
    /// A core waits for it.
    pub is_awaited: bool,
    pub is_finalized: bool,
}

impl Session {
    pub fn new(server: Arc<KernelServer>, launched: Call) -> Self {
        let client = Err(invalid("Init was given no tiling, and tasks need the blobs of Mc2CcTilingConfig"));
        Self { server, client, launched, tasks: Vec::new(), gates: Vec::new(), is_awaited: false, is_finalized: false }
    }

    /// The first good tiling counts.
    pub fn read_tiling(&mut self, tiling: Addr) {
        if self.client.is_err() && !tiling.is_null() {
            self.client = KernelClient::open(self.server.clone(), tiling);
            self.client.iter_mut().for_each(|client| client.used = Some(Vec::new()));
        }
    }

    pub fn client(&self) -> Option<&KernelClient> {
        self.client.as_ref().ok()
    }

    /// Findings of `act` are the launch's, and so is its failure.
    pub fn with_client<T>(&mut self, act: impl FnOnce(&mut KernelClient) -> Reply<T>) -> Reply<T> {
        let client = self.client.as_mut().map_err(|rejection| rejection.clone())?;
        let Call { name, site, stack, .. } = self.launched;
        Call::enter(name, site, stack, || run_kernel(|| act(client)).0)
    }

    pub fn queues(&self) -> u16 {
        self.client().map_or(0, KernelClient::queues)
    }

    pub fn progress(&self, index: usize) -> Option<TaskProgress> {
        self.client()?.progress(index)
    }

    /// What the end of a whole task stands for, once it has ended.
    pub fn end_of(&self, index: usize) -> Option<&Token> {
        self.tasks.get(index)?.ends.get(self.progress(index)?.units as usize - 1)
    }

    /// Takes note of the task that the client has just been given.
    pub fn add_task(&mut self, site: u32) {
        self.tasks.push(TaskOrder { site, commits: Vec::new(), ends: Vec::new() });
    }

    /// Releases a task's first `units`, of which those that are new follow `token`.
    pub fn commit(&mut self, index: usize, units: u32, token: &Token) -> Reply {
        let Some(progress) = self.progress(index) else { return Ok(()) };
        let units = units.min(progress.units);
        let commits = &mut self.tasks[index].commits;
        commits.resize(commits.len().max(units as usize), token.clone());
        self.with_client(|client| (progress.committed..units).try_for_each(|_| client.commit(index as i8)))
    }

    /// Runs a task's next unit, with the peers. It follows `gates` too.
    pub fn run_unit(&mut self, index: usize, gates: Vec<Token>, server: &mut Server) -> Reply {
        let unit = self.tasks[index].ends.len();
        gates.into_iter().for_each(|end| self.tasks[index].commits[unit].join(end));
        self.with_client(|client| client.run_up_to(index, unit as u32 + 1))?;
        self.end_unit(index, server);
        Ok(())
    }

    pub fn end_unit(&mut self, index: usize, server: &mut Server) {
        let used = self.take_accesses();
        let TaskOrder { site, commits, ends } = &mut self.tasks[index];
        ends.push(server.has_done(*site, &commits[ends.len()], &used));
    }

    pub fn take_accesses(&mut self) -> Vec<sim::stream::Access> {
        self.client.iter_mut().flat_map(|client| &mut client.used).flat_map(std::mem::take).collect()
    }
}
