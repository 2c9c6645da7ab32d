//! Mixtures of experts: choosing the experts of each token, sorting the tokens by expert, and combining the results.

mod combination;
mod gating;
mod routing;

pub use combination::Combination;
pub use gating::{Gating, Groups};
pub use routing::{Counts, Quantization, Routing};
