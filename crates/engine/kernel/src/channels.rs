//! Flags and barriers between cores.

use std::collections::{BTreeMap, VecDeque};

use crate::clock::Token;

/// A signal that is given once each of its senders has sent, and that each receiver then gets once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Channel {
    pub purpose: &'static str,
    /// Tells apart those of one purpose.
    pub key: [u64; 2],
}

struct Round {
    missing: u32,
    token: Token,
}

#[derive(Default)]
struct Rounds {
    rounds: VecDeque<Round>,
    /// How many times each party has sent, and received.
    sent: BTreeMap<u32, usize>,
    received: BTreeMap<u32, usize>,
}

#[derive(Default)]
pub(crate) struct Channels(BTreeMap<Channel, Rounds>);

impl Channels {
    pub fn send(&mut self, channel: Channel, sender: u32, senders: u32, token: Token) {
        let Rounds { rounds, sent, .. } = self.0.entry(channel).or_default();
        let count = sent.entry(sender).or_default();
        if *count == rounds.len() {
            rounds.push_back(Round { missing: senders, token: Token::default() });
        }
        let round = &mut rounds[*count];
        round.missing = round.missing.saturating_sub(1);
        round.token.join(token);
        *count += 1;
    }

    /// The next signal for `receiver`, if all of its senders have sent.
    pub fn receive(&mut self, channel: Channel, receiver: u32) -> Option<&Token> {
        let Rounds { rounds, received, .. } = self.0.get_mut(&channel)?;
        let count = received.entry(receiver).or_default();
        let round = rounds.get(*count).filter(|round| round.missing == 0)?;
        *count += 1;
        Some(&round.token)
    }

    /// How many signals `sender` has sent that `receiver` has not had.
    pub fn backlog(&self, channel: Channel, sender: u32, receiver: u32) -> usize {
        let count = |counts: &BTreeMap<u32, usize>, party| counts.get(&party).copied().unwrap_or(0);
        self.0.get(&channel).map_or(0, |it| count(&it.sent, sender).saturating_sub(count(&it.received, receiver)))
    }

    /// How many senders the next signal for `receiver` lacks, if any has sent.
    pub fn missing(&self, channel: Channel, receiver: u32) -> Option<u32> {
        let Rounds { rounds, received, .. } = self.0.get(&channel)?;
        Some(rounds.get(received.get(&receiver).copied().unwrap_or(0))?.missing)
    }
}
