//! The hash from which separate processes derive the same key for a group.

use serde::Serialize;
use twox_hash::XxHash3_64;

/// The same in every build of this version. It hashes JSON, since Rust may change what `Hash` feeds a hasher.
pub fn fingerprint(value: impl Serialize) -> u64 {
    let json = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), value));
    XxHash3_64::oneshot(&json.expect("a key is made of numbers, texts and lists"))
}
