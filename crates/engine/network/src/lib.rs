//! Connections between ranks on different hosts. It moves frames, and knows nothing of what they say.
//!
//! Each pair of ranks has two. A plain socket proves that both know the job's secret (`admission`), and from then on
//! only tells whether the other end is still there. libfabric carries the frames (`fabric`). `setup` makes a rank's
//! connections, and `mesh` uses them. Nothing is encrypted.
#![deny(unsafe_code)]

pub mod admission;
#[allow(unsafe_code)]
mod fabric;
mod frame;
pub mod interface;
mod mesh;
mod secret;
mod setup;
pub mod socket;

pub use frame::Frame;
pub use mesh::{Loss, Mesh, Receiver};
pub use secret::Secret;
pub use setup::{Contact, Listeners, self_test};
