//! What a launch does while its cores only poll: how long it sleeps, and when it gives up.

use std::time::{Duration, Instant};

use crate::launch::Launch;
use crate::mistake::Mistake;

/// How long a polled flag may stay as it is. Another stream, or the host, may be about to set it.
const PATIENCE: Duration = Duration::from_secs(5);
/// A loop that keeps changing its variables may end by itself. It counts as endless after this many instructions.
const LONGEST_LOOP: u64 = 1 << 26;
/// The same for one that reads a window. From then on it is slowed, and fails only if no peer can end it.
const LONGEST_WINDOW_LOOP: u64 = 1 << 21;
/// Such a loop leaves the processor to the peers after this many instructions.
const BURST: u64 = 1 << 13;
const NAP: Duration = Duration::from_millis(1);
const SLEEP: Duration = Duration::from_millis(40);
/// About how many times slower than on a card the peers are.
const SLOWNESS: u32 = 1000;
/// The rounds that the cores get once no peer will come, each a minute later, for timeouts of the kernel's own.
const LAST_ROUNDS: u32 = 64;

/// It starts anew whenever a core advances.
#[derive(Default)]
pub(crate) struct Idling {
    /// Those of spinning cores.
    pub instructions: u64,
    slept_at: u64,
    since: Option<Instant>,
    is_endless: bool,
    /// Why no peer will come, and the rounds since that is known.
    verdict: Option<(Mistake, u32)>,
}

impl Idling {
    /// After a round in which no core read a window. It says whether the polls are a deadlock.
    pub fn wait(&mut self, launch: &mut Launch, is_cycling: bool) -> bool {
        launch.global.forget_marks();
        let is_endless = is_cycling || self.instructions > LONGEST_LOOP;
        let is_overdue = self.since.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
        if is_endless {
            std::thread::sleep(NAP)
        } else {
            std::thread::yield_now()
        }
        is_endless && is_overdue && launch.host.checker.is_some()
    }

    /// After a round in which one did. It says whether a peer has got on.
    pub fn wait_for_peers(&mut self, launch: &mut Launch, is_cycling: bool) -> Result<bool, Mistake> {
        if let Some((mistake, _)) = self.verdict.take_if(|(_, rounds)| *rounds == LAST_ROUNDS) {
            launch.jumped_for = None;
            return Err(mistake);
        }
        if let Some((mistake, rounds)) = &mut self.verdict {
            launch.jumped_for = Some(mistake.message.clone());
            *rounds += 1;
            launch.waited += Duration::from_secs(60);
            return Ok(false);
        }
        self.is_endless |= is_cycling || self.instructions > LONGEST_WINDOW_LOOP;
        if !is_cycling && self.instructions < self.slept_at + BURST {
            return Ok(false);
        }
        self.slept_at = self.instructions;
        let peers = launch.global.peers;
        if peers.sleep(if self.is_endless { SLEEP } else { NAP }) {
            (*self, launch.jumped_for) = Default::default();
            return Ok(true);
        }
        if self.is_endless {
            launch.waited += SLEEP / SLOWNESS;
            self.verdict = peers.check_progress().err().map(|mistake| (mistake, 0));
        }
        Ok(false)
    }
}
