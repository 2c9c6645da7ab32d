//! The marks and ranges that a program makes through a vendor's profiler.

use serde_json::{Value, json};

use super::Tracer;

impl Tracer {
    pub fn annotate(&self, name: &str, arguments: &Value) {
        self.on_thread("i", name, json!({"cat": "annotation", "s": "t", "args": arguments}));
    }

    /// Such a range has a track of its own, since it may end on another thread, and overlap calls.
    pub fn begin_annotation(&self, id: u64, name: &str, arguments: &Value) {
        self.on_thread("b", name, json!({"cat": "annotation", "id": range_id(id), "args": arguments}));
    }

    pub fn end_annotation(&self, id: u64, name: &str) {
        self.on_thread("e", name, json!({"cat": "annotation", "id": range_id(id)}));
    }
}

fn range_id(id: u64) -> String {
    format!("{:#x}", u64::from(std::process::id()) << 40 | id)
}
