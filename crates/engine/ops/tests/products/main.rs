//! Matrix products and convolutions against plain loops. The data are small integers, so every sum is exact.

mod convolutions;
mod draw;
mod matrices;
