//! Catches a stand-in that accumulates into bytes which nothing wrote, through a view for writing.
//!
//! Such bytes are NaNs already. Before the stand-in gets the view, every other float there becomes a signalling NaN with
//! a payload of ours. A store replaces it, while arithmetic keeps the payload and sets the bit that makes it quiet.

use std::ops::Range;

use sim::memory::{Bytes, Memory, Region};

const FRESH: [u8; 4] = [0xff; 4];
/// Its halves are NaNs too, and so is the double of which it is the lower half.
const MARKER: u32 = 0xffa5_ffa5;
const QUIETED: u32 = MARKER | 1 << 22;
const SPACING: usize = 8;
/// How much of one view is marked. The rest may never be touched, and should then cost nothing.
const MOST_BYTES: usize = 1 << 20;

/// A view, and the offsets of its markers.
pub struct Markers {
    pub view: Region,
    offsets: Vec<usize>,
}

fn word(bytes: &Bytes, offset: usize) -> [u8; 4] {
    let mut word = [0; 4];
    bytes.read(offset, &mut word);
    word
}

impl Markers {
    /// Marks the unwritten `parts` of `view`, unless they are so few that they may be its padding.
    pub fn place(view: Region, parts: &[Range<usize>], memory: &Memory) -> Option<Self> {
        if 2 * parts.iter().map(Range::len).sum::<usize>() < view.size() {
            return None;
        }
        let bytes = memory.bytes(&view).ok()?;
        let start = view.addr().get();
        let aligned = |part: &Range<usize>| {
            ((start + part.start).next_multiple_of(SPACING) - start..part.end.saturating_sub(3)).step_by(SPACING)
        };
        let offsets = parts.iter().flat_map(aligned).take(MOST_BYTES / SPACING);
        let offsets: Vec<_> = offsets.filter(|&offset| word(&bytes, offset) == FRESH).collect();
        for &offset in &offsets {
            bytes.write(offset, &MARKER.to_ne_bytes());
        }
        Some(Self { view, offsets })
    }

    /// The parts that were computed with. Where most markers were overwritten, one that looks so is taken for data.
    pub fn computed_with(&self, memory: &Memory) -> Vec<Range<usize>> {
        let Ok(bytes) = memory.bytes(&self.view) else { return Vec::new() };
        let mut parts = Vec::new();
        let mut overwritten = 0;
        for &offset in &self.offsets {
            match u32::from_ne_bytes(word(&bytes, offset)) {
                QUIETED => parts.push(offset..self.view.size().min(offset + SPACING)),
                MARKER => {}
                _ => overwritten += 1,
            }
        }
        if 2 * overwritten > self.offsets.len() { Vec::new() } else { parts }
    }
}
