//! ONNX files. Reading one needs no engine, and leaves its weights in the file until the first run.

mod file;
mod graph;
mod initializer;
mod ports;
mod read;
pub mod schema;
mod shapes;
mod span;
mod subgraphs;
mod value;

pub use file::Onnx;
pub use graph::{Graph, Node};
pub use initializer::Initializer;
pub use value::{Extent, Value};
