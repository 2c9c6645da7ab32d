//! Linear algebra on batches of matrices, beyond products. It computes in `f64`, whatever the type.

mod batch;
mod distance;
mod orthogonal;
mod solve;
mod vectors;

pub use distance::{distances, distances_backward, pairwise_distances};
pub use orthogonal::{qr, svd};
pub use solve::{cholesky, inverse, log_determinant, solve_triangular};
pub use vectors::{cross, renormalize, trace};
