//! The types and shapes of a graph's outputs, worked out operator by operator with no engine.
//!
//! Exporters compute shapes inside the graph, so small tensors are computed too. `walk` asks three questions of each
//! node: `elements` for its types, `sizes`, `layout` and `windows` for its shapes, and `values` for its contents.

mod elements;
mod fact;
mod layout;
mod node;
mod sizes;
mod values;
mod walk;
mod windows;

pub(super) use walk::outputs;
