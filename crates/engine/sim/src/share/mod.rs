//! Lends memory to other processes of the same user, with no daemon and nothing in the file system.
//!
//! The lender listens on an abstract socket whose name is part of each [`Token`]. A borrower gets the
//! memory file's descriptor, and stays connected for as long as it uses the bytes.

mod server;
mod wire;

use std::collections::BTreeMap;
use std::io;

use parking_lot::Mutex;

use crate::memory::Extent;

/// Names one offer on this host. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token(pub u64);

impl Token {
    fn lender(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// What the lender says of its offer, in its own terms.
pub type Note = [u32; 4];

#[derive(Clone)]
pub struct Loan {
    pub extent: Extent,
    pub note: Note,
}

#[derive(Debug, thiserror::Error)]
pub enum ShareError {
    #[error("it names nothing that is exported: it is mistyped, or its owner has closed it or exited")]
    Unknown,
    #[error("its owner has not put process {0} on the allow-list")]
    NotAllowed(u32),
    #[error("cannot reach the other process: {0}")]
    System(#[from] io::Error),
}

struct Offer {
    loan: Loan,
    /// `None` lets any process of the user borrow.
    allowed: Option<Vec<i32>>,
}

#[derive(Default)]
struct State {
    /// The number in our socket's name, once we listen.
    lender: Option<u32>,
    offers: BTreeMap<Token, Offer>,
    /// What was out on loan when the process began to exit.
    still_lent: Vec<Loan>,
}

#[derive(Default)]
pub struct Shares(Mutex<State>);

impl Shares {
    /// Offers `loan` to any process, or with `listed_only` to those named through [`Self::allow`].
    pub fn offer(&'static self, loan: Loan, listed_only: bool) -> Result<Token, ShareError> {
        let state = &mut *self.0.lock();
        let lender = match state.lender {
            Some(lender) => lender,
            None => *state.lender.insert(server::start(self)?),
        };
        let token = loop {
            let token = Token(u64::from(lender) << 32 | u64::from(wire::random()?));
            if !state.offers.contains_key(&token) {
                break token;
            }
        };
        state.offers.insert(token, Offer { loan, allowed: listed_only.then(Vec::new) });
        Ok(token)
    }

    pub fn allow(&self, token: Token, pids: &[i32]) -> Result<(), ShareError> {
        let mut state = self.0.lock();
        let offer = state.offers.get_mut(&token).ok_or(ShareError::Unknown)?;
        offer.allowed.iter_mut().for_each(|allowed| allowed.extend(pids));
        Ok(())
    }

    /// Ends an offer, and says whether there was one. Those who have borrowed keep the bytes.
    pub fn withdraw(&self, token: Token) -> bool {
        let offer = self.0.lock().offers.remove(&token);
        offer.is_some()
    }

    /// Takes up an offer of this or another process.
    pub fn borrow(&self, token: Token) -> Result<Loan, ShareError> {
        let is_ours = self.0.lock().lender == Some(token.lender());
        if is_ours { self.lend(token, std::process::id() as i32) } else { wire::request(token) }
    }

    fn lend(&self, token: Token, pid: i32) -> Result<Loan, ShareError> {
        let state = self.0.lock();
        let offer = state.offers.get(&token).ok_or(ShareError::Unknown)?;
        let allowed = pid as u32 == std::process::id() || offer.allowed.as_ref().is_none_or(|pids| pids.contains(&pid));
        if allowed { Ok(offer.loan.clone()) } else { Err(ShareError::NotAllowed(pid as u32)) }
    }
}
