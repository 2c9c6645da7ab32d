//! Operators on complex numbers.

mod call;
mod forms;

pub use call::{ComplexCall, lacks_complex_form};
