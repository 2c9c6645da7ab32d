//! Quantizers, and matrix products whose factors are quantized, tiled, or cut into groups.

mod grouped;
mod groups;
mod product;
mod rows;
mod scales;

pub use grouped::{Expert, grouped_by_depth, grouped_by_rows, separate_products};
pub use groups::{GroupList, Listing};
pub use product::{Activation, Terms, scaled_matmul};
pub use rows::{Gate, Static, dequant_swiglu_quant, dynamic, fixed, quantize_row};
pub use scales::{Scales, pack_scales};
