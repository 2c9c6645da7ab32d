//! Goes into the bodies of `If`, `Loop` and `Scan`. The reader has checked these messages, and bounded their depth.

use super::schema::{Message, graph, node};
use super::value::{Extent, Value};
use crate::wire;

/// Adds the names of the tensors that `message` reads. A body may read any tensor around it.
pub fn push_needs(message: &[u8], kind: Message, names: &mut Vec<String>) {
    for field in wire::fields(message).flatten() {
        let bytes = field.bytes().unwrap_or_default();
        match (kind, field.number, kind.child(field.number)) {
            (Message::Node, node::INPUT, _) => names.extend(field.text().map(str::to_owned)),
            (Message::Graph, graph::OUTPUT, _) => names.extend(Value::decode(bytes).map(|value| value.name)),
            (_, _, Some(child)) => push_needs(bytes, child, names),
            _ => {}
        }
    }
}

/// `message` with no extent declared in its bodies. The ranks stay, since the engine's loops need them.
pub fn with_open_extents(message: &[u8], kind: Message) -> Vec<u8> {
    let mut out = Vec::new();
    for field in wire::fields(message).flatten() {
        let changed = match (kind, field.number, kind.child(field.number)) {
            (Message::Graph, graph::INPUT | graph::OUTPUT | graph::VALUE_INFO, _) => {
                let value = field.bytes().and_then(Value::decode).ok();
                value.filter(|value| value.element.is_some()).map(|mut value| {
                    value.shape.iter_mut().for_each(|shape| shape.fill(Extent::Open));
                    value.encode()
                })
            }
            (_, _, None | Some(Message::Tensor | Message::SparseTensor)) => None,
            (_, _, Some(child)) => field.bytes().ok().map(|bytes| with_open_extents(bytes, child)),
        };
        match changed {
            Some(bytes) => out.extend(wire::bytes_field(field.number, bytes)),
            None => out.extend(field.encoded),
        }
    }
    out
}
