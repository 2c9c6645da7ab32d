//! The communication server: what moves data between ranks while the cores compute. To the checks it is one more core.

use sim::memory::Access;

use crate::architecture::{Pipe, SERVER, Space};
use crate::clock::Token;
use crate::launch::Launch;
use crate::mistake::Mistake;
use crate::races::CoreHistory;
use crate::reports::Party;
use crate::shadow::Manner;
use crate::step::Step;

/// Why the server gets a turn. It works as late as it may, so that a core which does not wait finds stale data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// Every core is blocked.
    Blocked,
    /// Those that are not, poll the launch's own memory.
    Polling,
    /// Some poll a window. They must go on doing so while a peer is not ready.
    PollingPeers,
    Ended,
}

pub struct Server<'a, 'launch>(pub(crate) &'a mut Launch<'launch>);

impl<'launch> Step<'_, 'launch> {
    pub fn server(&mut self) -> Server<'_, 'launch> {
        Server(self.launch)
    }
}

fn party(site: u32) -> Party {
    Party { core: SERVER, pipe: Pipe::SCALAR, site }
}

impl Server<'_, '_> {
    /// Checks the `accesses` of work that the instruction at `site` asked for, and that follows `start`.
    pub fn has_done(&mut self, site: u32, start: &Token, accesses: &[Access]) -> Token {
        let Launch { global, races, server, is_deep, .. } = self.0;
        let mut history = is_deep.then(|| server.get_or_insert_with(|| CoreHistory::new(SERVER, 0)));
        for access in accesses {
            let first = access.region().addr().get();
            let range = first..first + access.region().size();
            global.know(first);
            if access.writes() {
                global.set_marks(range.clone(), &[]);
            }
            history.iter_mut().for_each(|history| history.note(access.writes(), Space::Global, range.clone()));
        }
        let Some(history) = history else { return Token::default() };
        start.0.iter().for_each(|clock| history.clocks.acquire(Pipe::SCALAR, clock));
        // A peer may pass on that the work has started, and may have started it only after a core's signal.
        races.outside.join(start.clone());
        races.record(history, Pipe::SCALAR, Manner::Plain, site);
        races.outside.0.iter().for_each(|clock| history.clocks.acquire(Pipe::SCALAR, clock));
        let done = history.clocks.release(Pipe::SCALAR);
        self.0.report_races();
        Token(Some(done))
    }

    pub fn report(&mut self, site: u32, mistake: &Mistake) {
        self.0.report(mistake, &[("prepared", party(site))], None);
    }

    /// Says why the launch has failed.
    pub fn fail(&mut self, site: u32, mistake: &Mistake) -> String {
        self.0.fail(mistake, &[("prepared", party(site))], None)
    }
}
