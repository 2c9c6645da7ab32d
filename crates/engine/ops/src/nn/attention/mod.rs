//! Scaled dot-product attention and its gradients, in fp32.
//!
//! A block of queries meets its keys one tile at a time, so memory is linear in the length of a sequence.

mod backward;
mod block;
mod checks;
mod forward;
mod mask;
mod problem;
mod scores;
mod sequence;
mod stored;

pub use forward::Statistics;
pub use mask::{Mask, TRIANGLE, Window};
pub use problem::{Attention, DropoutMask, Saved};
pub use sequence::Sequence;
pub use stored::Stored;
