//! Short names for the page.

use check::SourceRoot;
use check::stack::Frame;
use serde_json::{Value, json};

pub fn clip_to(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Enough for any name that a person would read.
pub fn clip(text: &str) -> String {
    clip_to(text, 300)
}

/// `1,234,567`.
pub fn number(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

/// The function without its parameters, and its place.
pub fn frame(frame: &Frame, root: &SourceRoot) -> Value {
    let function = frame.function.as_deref().unwrap_or_default().replace("(anonymous namespace)::", "");
    let place = match (&frame.file, frame.line) {
        (Some(file), Some(line)) => format!("{}:{line}", root.shorten(file)),
        _ => format!("{}+{:#x}", frame.module.rsplit('/').next().unwrap_or_default(), frame.offset),
    };
    json!({"function": clip_to(function.split('(').next().unwrap_or_default(), 100), "place": clip(&place)})
}

pub fn stack(frames: &[Frame], root: &SourceRoot) -> Value {
    frames.iter().map(|it| frame(it, root)).collect()
}
