//! A job's secret, and proofs of knowing it.

use std::io;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

pub type Proof = [u8; 32];

/// It has no `Debug` and no `Serialize`, so that it gets into no message.
#[derive(Clone, Copy)]
pub struct Secret(pub [u8; 32]);

pub fn random() -> io::Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}

impl Secret {
    pub fn random() -> io::Result<Self> {
        random().map(Self)
    }

    pub fn from_phrase(phrase: &[u8]) -> Self {
        Self(Sha256::digest(phrase).into())
    }

    /// A secret for one purpose, whose proofs are worth nothing for another.
    pub fn derive(&self, purpose: &str, id: u64) -> Self {
        Self(self.prove(&[purpose.as_bytes(), &id.to_le_bytes()]))
    }

    fn mac(&self, parts: &[&[u8]]) -> Hmac<Sha256> {
        let mut mac = Hmac::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        parts.iter().for_each(|part| mac.update(part));
        mac
    }

    pub(crate) fn prove(&self, parts: &[&[u8]]) -> Proof {
        self.mac(parts).finalize().into_bytes().into()
    }

    /// It takes the same time wherever the proof is wrong.
    pub(crate) fn accepts(&self, parts: &[&[u8]], proof: &[u8]) -> bool {
        self.mac(parts).verify_slice(proof).is_ok()
    }
}
