//! Masks, repeats and strides: which bytes of each operand a vector instruction works on.
//!
//! Its numbers are the mask's form, the mask's two words, and the repeats; two of its own; and then each tensor's block
//! stride and repeat stride.

use std::ops::Range;

use kernel::Outcome;

use crate::call::{Call, Table, Tensor, add_run};
use crate::chip::BLOCK;
use crate::registers::VectorMask;

/// The index of the first of an instruction's own two numbers.
pub const OWN: usize = 4;
const STRIDES: usize = 6;
const MOST_REPEATS: usize = 255;
/// This many elements are worked on at once, so that they stay in the first cache.
const BATCH: usize = 2048;

/// The forms of a mask. Any other is that of the core's register.
const COUNT: i64 = 0;
const FIRST_ELEMENTS: i64 = 1;
const BITS: i64 = 2;

pub const TABLE: Table = &[
    // Numbers: as for an instruction, without the repeats; and the element's bits.
    ("SetVectorMask", |call| set_mask(call, 8 * 256 / call.number(3) as usize)),
    ("SetMaskMode", |call| {
        call.registers.mask.is_counter = call.number(0) != 0;
        Ok(())
    }),
];

fn low_bits(count: usize) -> u128 {
    if count >= 128 { u128::MAX } else { (1 << count) - 1 }
}

fn set_mask(call: &mut Call, lanes: usize) -> Outcome {
    let (low, high) = (call.number(1) as u64, call.number(2) as u64);
    call.registers.mask.bits = match call.number(0) {
        FIRST_ELEMENTS | BITS if call.registers.mask.is_counter => low.into(),
        FIRST_ELEMENTS => {
            call.check_range("the mask", low as usize, 0..=lanes)?;
            low_bits(low as usize)
        }
        BITS => u128::from(high) << 64 | u128::from(low),
        _ => return Ok(()),
    };
    Ok(())
}

/// An operand, with its strides in bytes.
#[derive(Clone)]
pub struct Strided {
    pub tensor: Tensor,
    pub block: usize,
    pub repeat: usize,
}

pub struct Walk {
    /// The elements in a repeat.
    pub lanes: usize,
    pub repeats: usize,
    /// The lanes that a repeat works on.
    chosen: Vec<Range<usize>>,
    /// Where the last repeat stops.
    last_lanes: usize,
    /// The operands have no gaps, whatever their strides say.
    pub is_count_form: bool,
}

impl Walk {
    /// A repeat has 256 bytes of the widest of `tensors`.
    pub fn new(call: &mut Call, tensors: &[Tensor]) -> Outcome<Self> {
        Self::with_repeats(call, tensors, MOST_REPEATS)
    }

    pub fn with_repeats(call: &mut Call, tensors: &[Tensor], most: usize) -> Outcome<Self> {
        let lanes = 8 * tensors.iter().filter(|tensor| tensor.exists()).map(Tensor::per_block).min().unwrap_or(BLOCK);
        let is_count_form = call.number(0) == COUNT;
        let count = if is_count_form {
            call.registers.mask = VectorMask::default();
            Some(call.number(1) as u32 as usize)
        } else {
            set_mask(call, lanes)?;
            call.registers.mask.is_counter.then_some(call.registers.mask.bits as u32 as usize)
        };
        if let Some(count) = count {
            call.check_volume(&[count])?;
            let (repeats, chosen) = (count.div_ceil(lanes), Vec::from([0..lanes; 1]));
            return Ok(Self { lanes, repeats, chosen, last_lanes: lanes - (repeats * lanes - count), is_count_form });
        }
        let [repeats] = call.sizes_from(3);
        call.check_range("repeatTime", repeats, 0..=most)?;
        let (mut bits, mut chosen) = (call.registers.mask.bits & low_bits(lanes), Vec::new());
        while bits != 0 {
            let start = bits.trailing_zeros() as usize;
            let end = start + (bits >> start).trailing_ones() as usize;
            chosen.push(start..if (start, end) == (0, 128) { lanes } else { end });
            bits &= !low_bits(end);
        }
        Ok(Self {
            lanes,
            repeats: if chosen.is_empty() { 0 } else { repeats },
            chosen,
            last_lanes: lanes,
            is_count_form,
        })
    }

    /// `tensor`, with the strides of the instruction's tensor number `index`.
    pub fn strided(&self, call: &Call, tensor: &Tensor, index: usize) -> Strided {
        let [block, repeat] = call.sizes_from(STRIDES + 2 * index).map(|blocks| blocks * BLOCK);
        if self.is_count_form { self.dense(tensor) } else { Strided { tensor: tensor.clone(), block, repeat } }
    }

    pub fn dense(&self, tensor: &Tensor) -> Strided {
        Strided { tensor: tensor.clone(), block: BLOCK, repeat: tensor.bytes(self.lanes) }
    }

    fn pieces(&self, repeat: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let end = if repeat + 1 == self.repeats { self.last_lanes } else { self.lanes };
        self.chosen.iter().map(move |lanes| lanes.start..lanes.end.min(end))
    }

    /// The lanes that `repeat` works on, in order.
    pub fn chosen(&self, repeat: usize) -> impl Iterator<Item = usize> + Clone {
        self.pieces(repeat).flatten()
    }

    /// How many elements `repeats` work on.
    pub fn count(&self, repeats: Range<usize>) -> usize {
        let of = |repeat| self.pieces(repeat).map(|lanes| lanes.len()).sum::<usize>();
        repeats.end.checked_sub(1).map_or(0, |last| (repeats.len() - 1) * of(repeats.start) + of(last))
    }

    /// The bytes of `operand` that `repeats` work on, as offsets and lengths.
    pub fn runs(&self, operand: &Strided, repeats: Range<usize>) -> Vec<(usize, usize)> {
        let Strided { tensor, block, repeat: pitch } = operand;
        if *block == BLOCK && *pitch == tensor.bytes(self.lanes) && self.chosen[0].len() == self.lanes {
            return vec![(repeats.start * pitch, tensor.bytes(self.count(repeats)))];
        }
        let mut runs = Vec::new();
        for repeat in repeats {
            for lanes in self.pieces(repeat) {
                let (mut start, end) = (tensor.offset(lanes.start), tensor.bytes(lanes.end));
                while start < end {
                    let len = if *block == BLOCK { end - start } else { (BLOCK - start % BLOCK).min(end - start) };
                    let offset = repeat * pitch + start / BLOCK * block + start % BLOCK;
                    add_run(&mut runs, offset, len);
                    start += len;
                }
            }
        }
        runs
    }

    /// The repeats, in groups of which none reads what an earlier one of the group writes to `target`.
    pub fn batches(&self, target: &Strided, sources: &[Strided]) -> impl Iterator<Item = Range<usize>> + use<> {
        let span = |it: &Strided| {
            let start = it.tensor.buffer.address;
            start..start + self.repeats.saturating_sub(1) * it.repeat + 7 * it.block + BLOCK
        };
        let place = |it: &Strided| (it.tensor.buffer.address, it.block, it.repeat);
        let feeds = |source: &Strided| {
            let (written, read) = (span(target), span(source));
            written.start < read.end
                && read.start < written.end
                && (place(source) != place(target) || target.repeat == 0)
        };
        let size = if sources.iter().any(feeds) { 1 } else { BATCH / self.lanes };
        let repeats = self.repeats;
        (0..repeats).step_by(size).map(move |start| start..repeats.min(start + size))
    }
}
