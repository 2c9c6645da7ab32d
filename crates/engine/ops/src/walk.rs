//! Handing an operator its tensors' elements as slices of numbers: where they lie if that can be, and otherwise in a
//! buffer.
#![allow(unsafe_code)]

use std::ops::Range;

use crate::scratch::Buffer;
use crate::{DType, Number, Tensor, TensorMut, cpu, scratch};

const MOST_INPUTS: usize = 12;
const MOST_OUTPUTS: usize = 6;

/// Fills a part of each output from the same part of each input.
pub(crate) type Body<'a, T> = dyn FnMut(&[&[T]], &mut [&mut [T]]) + 'a;

/// One thread's way through tensors that are all cut into the same number of rows.
pub(crate) struct Walk<'a, T> {
    /// Whether the outputs hold their old values when they are handed out.
    pub updates: bool,
    rows: usize,
    /// Those of the inputs, and then those of the outputs.
    windows: Vec<Window<'a, T>>,
    outputs: &'a [TensorMut],
}

struct Window<'a, T> {
    tensor: &'a Tensor,
    /// The elements of a row.
    width: usize,
    /// Whether the elements are `T`s that overlap no (other) output.
    may_lend: bool,
    /// Where the elements are, if all can be lent at once.
    whole: Option<*mut T>,
    rounding: Option<DType>,
    buffer: Buffer<T>,
    /// The elements that the buffer holds. Those of an input count from the start of a period.
    held: Range<usize>,
}

impl<'a, T: Number> Walk<'a, T> {
    /// An input that overlaps an output must coincide with it. `rows` is not 0.
    #[inline(never)]
    pub fn new(rows: usize, inputs: &'a [Tensor], outputs: &'a [TensorMut]) -> Self {
        assert!(inputs.len() <= MOST_INPUTS && outputs.len() <= MOST_OUTPUTS);
        let mut windows = Vec::with_capacity(inputs.len() + outputs.len());
        for index in 0..inputs.len() + outputs.len() {
            let tensor = inputs.get(index).unwrap_or_else(|| &outputs[index - inputs.len()]);
            let may_lend = tensor.dtype() == T::DTYPE && is_apart(tensor, outputs);
            let width = tensor.count() / rows;
            let mut window =
                Window { tensor, width, may_lend, whole: None, rounding: None, buffer: Buffer::default(), held: 0..0 };
            window.whole = window.place(0, tensor.count());
            windows.push(window);
        }
        Self { updates: false, rows, windows, outputs }
    }

    /// Has a tensor's values make a trip through `dtype`. The outputs count after the inputs.
    pub fn round(&mut self, tensor: usize, dtype: DType) {
        let window = &mut self.windows[tensor];
        (window.rounding, window.may_lend, window.whole) = (Some(dtype), false, None);
    }

    /// Has `body` fill all of `rows` of the outputs. It must reach their bytes in no other way, nor write the inputs.
    #[inline(never)]
    pub fn step(&mut self, rows: Range<usize>, body: &mut Body<T>) {
        assert!(rows.start < rows.end && rows.end <= self.rows);
        let inputs = self.windows.len() - self.outputs.len();
        let (readers, writers) = self.windows.split_at_mut(inputs);
        let mut given: [&[T]; MOST_INPUTS] = [&[]; MOST_INPUTS];
        let mut results: [&mut [T]; MOST_OUTPUTS] = Default::default();
        for (slot, window) in given.iter_mut().zip(readers) {
            *slot = window.read(rows.start * window.width, rows.len() * window.width);
        }
        for (slot, window) in results.iter_mut().zip(&mut *writers) {
            *slot = window.open(rows.start * window.width, rows.len() * window.width, self.updates);
        }
        body(&given[..inputs], &mut results[..self.outputs.len()]);
        for (window, output) in writers.iter_mut().zip(self.outputs) {
            if !window.held.is_empty() {
                output.write(window.held.start, window.rounded(window.held.len()));
            }
        }
    }

    /// As [`step`](Self::step), with a call of `body` for each of the rows, of which there are some.
    #[inline(never)]
    pub fn row_by_row(&mut self, rows: Range<usize>, body: &mut Body<T>) {
        let count = rows.len();
        if count == 1 {
            return self.step(rows, body);
        }
        let mut widths = [0; MOST_INPUTS + MOST_OUTPUTS];
        widths.iter_mut().zip(&self.windows).for_each(|(width, window)| *width = window.width);
        self.step(rows, &mut |inputs, outputs| {
            let mut given: [&[T]; MOST_INPUTS] = [&[]; MOST_INPUTS];
            let output_count = outputs.len();
            for row in 0..count {
                let mut results: [&mut [T]; MOST_OUTPUTS] = Default::default();
                for (index, input) in inputs.iter().enumerate() {
                    given[index] = &input[row * widths[index]..][..widths[index]];
                }
                for (index, output) in outputs.iter_mut().enumerate() {
                    let width = widths[inputs.len() + index];
                    results[index] = &mut output[row * width..][..width];
                }
                body(&given[..inputs.len()], &mut results[..output_count]);
            }
        });
    }
}

fn is_apart(tensor: &Tensor, outputs: &[TensorMut]) -> bool {
    outputs.iter().all(|output| std::ptr::eq(tensor, &**output) || !tensor.overlaps(output))
}

impl<T: Number> Window<'_, T> {
    /// Where the elements are, if they can be lent.
    #[inline(always)]
    fn place(&self, start: usize, len: usize) -> Option<*mut T> {
        match self.whole {
            Some(first) => Some(first.wrapping_add(start)),
            None if self.may_lend && len > 0 => self.find(start, len),
            None => None,
        }
    }

    #[inline(never)]
    fn find(&self, start: usize, len: usize) -> Option<*mut T> {
        let patch = self.tensor.layout().patch(start, len);
        let place = self.tensor.storage().locate(patch, size_of::<T>()).cast::<T>();
        (patch.len == len && (patch.stride == 1 || len == 1) && place.is_aligned()).then_some(place)
    }

    #[inline(never)]
    fn buffer(&mut self, len: usize) -> &mut [T] {
        self.buffer.take(len)
    }

    fn rounded(&mut self, len: usize) -> &[T] {
        let rounding = self.rounding;
        let values = self.buffer(len);
        if let Some(dtype) = rounding {
            let mut bytes = scratch::zeros(len * dtype.size());
            T::narrow(dtype, values, &mut bytes);
            T::widen(dtype, &bytes, values);
        }
        values
    }

    fn read(&mut self, start: usize, len: usize) -> &[T] {
        if let Some(place) = self.place(start, len) {
            // SAFETY: they are inside the storage and aligned, any bits are a `T`, and the step writes none of them.
            return unsafe { std::slice::from_raw_parts(place, len) };
        }
        self.buffered(start, len)
    }

    /// What is broadcast is converted only once.
    #[inline(never)]
    fn buffered(&mut self, start: usize, len: usize) -> &[T] {
        let layout = self.tensor.layout();
        let (run, stride) = layout.run();
        let is_uniform = stride == 0 && len > 0 && start % run + len <= run;
        let phase = if is_uniform { start - start % run } else { start } % layout.period();
        if phase == self.held.start && len <= self.held.len() {
            return self.buffer(len);
        }
        self.held = phase..phase + len;
        if is_uniform {
            self.tensor.read(start, &mut self.buffer(len)[..1]);
            let value = self.rounded(1)[0];
            let values = self.buffer(len);
            cpu::set_each(values, [], |_, []| value);
            return values;
        }
        self.tensor.read(start, self.buffer(len));
        self.rounded(len)
    }

    fn open(&mut self, start: usize, len: usize, reads: bool) -> &mut [T] {
        if let Some(place) = self.place(start, len) {
            self.tensor.storage().expect_writable();
            self.held = 0..0;
            // SAFETY: as in `read`, and nothing else that overlaps them is lent.
            return unsafe { std::slice::from_raw_parts_mut(place, len) };
        }
        self.held = start..start + len;
        if reads {
            self.tensor.read(start, self.buffer(len));
        }
        self.buffer(len)
    }
}
