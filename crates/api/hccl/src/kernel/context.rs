//! The bytes of a communication context. Projects declare its structs themselves, so the offsets are the interface.

use crate::memory::FLAG_WINDOW;
use crate::products::ContextLayout;

const ARRAY_RANKS: usize = 32;
const ARRAYS_SIZE: usize = 8928;
const TABLE: usize = 2984;
const TABLE_ENTRY: usize = 16;
/// The vendor's table has room for this many ranks. The fields that follow it stay zero, and then come the records.
const RECORDS: usize = TABLE + (128 << 10) * TABLE_ENTRY + (64 << 10);
const RECORD: usize = 64;

pub struct ContextFields<'a> {
    pub rank: u32,
    pub name: &'a [u8],
    pub window_size: usize,
    /// The address of each rank's input window. The other two follow it.
    pub windows: Vec<usize>,
}

pub fn size(layout: ContextLayout, ranks: u32) -> usize {
    if matches!(layout, ContextLayout::Records) { RECORDS + ranks as usize * RECORD } else { ARRAYS_SIZE }
}

impl ContextFields<'_> {
    /// All that is not zero in a context at `address`, by offset.
    pub fn lay_out(&self, layout: ContextLayout, address: usize) -> Vec<(usize, Vec<u8>)> {
        let Self { rank, name, window_size, ref windows } = *self;
        let word = |offset, value: usize| (offset, value.to_ne_bytes().to_vec());
        let half = |offset, value: usize| (offset, (value as u32).to_ne_bytes().to_vec());
        let mut fields = vec![half(16, rank as usize), half(20, windows.len()), word(24, window_size)];
        match layout {
            ContextLayout::Arrays => {
                for (rank, &input) in windows.iter().enumerate().take(ARRAY_RANKS) {
                    fields.extend([word(32 + 8 * rank, input), word(288 + 8 * rank, input + window_size)]);
                }
            }
            ContextLayout::Records => {
                let own = windows[rank as usize];
                fields.extend([word(32, own), word(40, own + window_size), (48, name.to_vec())]);
                fields.extend([word(176, FLAG_WINDOW), word(184, own + 2 * window_size)]);
                fields.extend([half(192, TABLE), half(196, TABLE_ENTRY), half(2980, windows.len())]);
                for (rank, &input) in windows.iter().enumerate() {
                    let record = RECORDS + rank * RECORD;
                    fields.extend([word(TABLE + rank * TABLE_ENTRY + 8, address + record), half(record, rank)]);
                    fields.extend((0..3).map(|window| word(record + 8 + 8 * window, input + window * window_size)));
                }
            }
            ContextLayout::Unknown => {}
        }
        fields
    }
}
