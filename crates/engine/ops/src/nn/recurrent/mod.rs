//! LSTM and GRU: one step, one layer, and a stack of layers.

mod cell;
mod layer;
mod stack;

pub use cell::{Cell, lstm_step, lstm_step_backward};
pub use layer::{Gradients, Layer, Saved, States};
pub use stack::Stack;
