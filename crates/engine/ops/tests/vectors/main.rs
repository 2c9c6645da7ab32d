//! The fast paths against plain loops, on random shapes, strides and types.

mod copies;
mod reductions;
mod rows;
mod samples;
