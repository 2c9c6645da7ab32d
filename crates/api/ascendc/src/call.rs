//! One instruction, as its function sees it.

use std::ops::RangeInclusive;

use check::FindingKind;
use dtype::{DType, Overflow};
use hccl::compiled::HcclCalls;
use kernel::{Buffer, Mark, Mistake, Outcome, Space, Step};

use crate::abi::npushim_operand;
use crate::chip::{self, BLOCK, CoreKind, FRACTAL, L0A, L0B, L0C, NOWHERE, UB};
use crate::registers::Registers;

pub type Handler = fn(&mut Call) -> Outcome;
/// A family's instructions, by name. Each function says what its tensors and numbers are.
pub type Table = &'static [(&'static str, Handler)];

/// What is the same for all cores of a launch.
#[derive(Clone, Copy)]
pub struct Setting {
    pub cubes: u32,
    pub vectors: u32,
    pub auto_sync: bool,
    pub overflow: Overflow,
    pub system_workspace: u64,
    /// Those of the launch's communicators.
    pub contexts: [usize; 2],
}

impl Setting {
    pub fn kind(&self, member: u32) -> CoreKind {
        if member < self.cubes { CoreKind::Cube } else { CoreKind::Vector }
    }
}

#[derive(Clone)]
pub struct Tensor {
    pub buffer: Buffer,
    pub dtype: DType,
}

impl Tensor {
    pub fn space(&self) -> Space {
        self.buffer.space
    }

    /// The bytes before element `index`.
    #[inline]
    pub fn offset(&self, index: usize) -> usize {
        index * self.dtype.bits() / 8
    }

    /// The bytes that hold `count` elements.
    #[inline]
    pub fn bytes(&self, count: usize) -> usize {
        (count * self.dtype.bits()).div_ceil(8)
    }

    /// The elements in a block.
    #[inline]
    pub fn per_block(&self) -> usize {
        8 * BLOCK / self.dtype.bits()
    }

    pub fn at(&self, index: usize) -> Self {
        let address = self.buffer.address.wrapping_add(self.offset(index));
        Self { buffer: Buffer { address, ..self.buffer.clone() }, dtype: self.dtype }
    }

    pub fn viewed_as(&self, dtype: DType) -> Self {
        Self { dtype, buffer: self.buffer.clone() }
    }

    /// Whether the call was given it.
    pub fn exists(&self) -> bool {
        self.space() != NOWHERE
    }
}

pub struct Call<'a, 'step, 'launch> {
    pub step: &'a mut Step<'step, 'launch>,
    pub registers: &'a mut Registers,
    pub hccl: &'a mut HcclCalls,
    pub setting: &'a Setting,
    pub operands: &'a [npushim_operand],
    pub numbers: &'a [i64],
    pub results: &'a mut [i64; 4],
    /// Vectors to use again. Getting large ones from the system costs as much as filling them.
    pub spare: &'a mut Vec<Vec<f32>>,
    /// The greatest mark of what the row in progress has read.
    pub mark: Mark,
}

/// A use of the API that a card does not allow.
#[cold]
pub fn misuse(message: impl Into<String>, fix: impl Into<String>) -> Mistake {
    Mistake::new(FindingKind::Kernel, message, fix)
}

impl Call<'_, '_, '_> {
    pub fn kind(&self) -> CoreKind {
        self.setting.kind(self.step.core().member)
    }

    /// A missing one does not [exist](Tensor::exists).
    #[inline]
    pub fn tensor(&self, index: usize) -> Tensor {
        let Some(operand) = self.operands.get(index) else {
            return Tensor { buffer: Buffer::at(NOWHERE, 0), dtype: DType::U8 };
        };
        let bounds = operand.start as usize..operand.end as usize;
        let (space, address) = (chip::space(operand.position), operand.address as usize);
        // A kernel may make a local tensor from a raw pointer.
        let pointed =
            if space != Space::Global && address > u32::MAX as usize { self.step.local_at(address) } else { None };
        let buffer = pointed.unwrap_or(Buffer { space, address, bounds, is_hand_placed: operand.slot == u16::MAX });
        Tensor { buffer, dtype: DType::ALL[usize::from(operand.element)] }
    }

    #[inline]
    pub fn tensors<const N: usize>(&self) -> [Tensor; N] {
        std::array::from_fn(|index| self.tensor(index))
    }

    /// As [`Self::tensors`], each checked for its memory's alignment.
    #[inline]
    pub fn aligned<const N: usize>(&mut self) -> Outcome<[Tensor; N]> {
        let tensors = self.tensors();
        for (index, tensor) in tensors.iter().enumerate() {
            self.check_alignment(index, tensor, alignment(tensor.space()))?;
        }
        Ok(tensors)
    }

    #[inline]
    pub fn check_alignment(&mut self, index: usize, tensor: &Tensor, unit: usize) -> Outcome {
        let address = tensor.buffer.address;
        if address.is_multiple_of(unit) {
            return Ok(());
        }
        let memory = chip::memory(tensor.space()).name;
        let message = format!("tensor {} is at {address:#x} in {memory}, which is no multiple of {unit}", index + 1);
        let fix = format!("index the tensor by a multiple of {} elements", 8 * unit / tensor.dtype.bits());
        Err(misuse(message, fix).into())
    }

    /// As [`Self::aligned`], for an instruction of the vector pipe, which this starts.
    #[inline]
    pub fn vector_operands<const N: usize>(&mut self) -> Outcome<[Tensor; N]> {
        self.start_vector()?;
        self.aligned()
    }

    #[inline]
    pub fn start_vector(&mut self) -> Outcome {
        self.step.on(chip::V);
        match self.operands.iter().map(|it| chip::space(it.position)).find(|&space| space != UB && space != NOWHERE) {
            None => Ok(()),
            Some(space) => {
                let message =
                    format!("a tensor is in {}, which the vector pipe cannot reach", chip::memory(space).name);
                Err(misuse(message, "use the positions VECIN, VECOUT and VECCALC").into())
            }
        }
    }

    /// A missing one is 0.
    #[inline]
    pub fn number(&self, index: usize) -> i64 {
        self.numbers.get(index).copied().unwrap_or(0)
    }

    /// The numbers from `first` on, as counts and strides. A negative one is huge, as it is on a card.
    #[inline]
    pub fn sizes_from<const N: usize>(&self, first: usize) -> [usize; N] {
        std::array::from_fn(|index| self.number(first + index) as u32 as usize)
    }

    #[inline]
    pub fn sizes<const N: usize>(&self) -> [usize; N] {
        self.sizes_from(0)
    }

    pub fn real(&self, index: usize) -> f32 {
        f64::from_bits(self.number(index) as u64) as f32
    }

    #[inline]
    pub fn check_range(&self, name: &str, value: usize, allowed: RangeInclusive<usize>) -> Outcome {
        if allowed.contains(&value) {
            return Ok(());
        }
        let message = format!("{name} is {}, not {} to {}", value as i32, allowed.start(), allowed.end());
        Err(misuse(message, "keep it within that range, and split larger work into several calls").into())
    }

    /// Refuses sizes whose product no local memory could hold, before anything is allocated for them.
    pub fn check_volume(&self, sizes: &[usize]) -> Outcome {
        let volume = sizes.iter().fold(1usize, |volume, &size| volume.saturating_mul(size));
        let message = || format!("the sizes {sizes:?} describe more elements than a local memory holds");
        if volume <= 1 << 21 {
            Ok(())
        } else {
            Err(Mistake::new(FindingKind::OutOfBounds, message(), "check them").into())
        }
    }
}

fn alignment(space: Space) -> usize {
    match space {
        Space::Global | NOWHERE => 1,
        L0A | L0B => FRACTAL,
        L0C => 2 * FRACTAL,
        _ => BLOCK,
    }
}

/// `count` runs of `len` bytes, each `pitch` after the one before. Runs that touch are one.
pub fn rows(count: usize, len: usize, pitch: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    let (count, len) = if len == pitch { (1, count * len) } else { (count, len) };
    (0..count).map(move |row| (row * pitch, len))
}

/// Adds a run, or lengthens the last one if they touch.
#[inline]
pub fn add_run(runs: &mut Vec<(usize, usize)>, offset: usize, len: usize) {
    match runs.last_mut() {
        Some((last, last_len)) if *last + *last_len == offset => *last_len += len,
        _ => runs.push((offset, len)),
    }
}
