//! Elements as numbers. Every float type is computed with as `f32`, and every integer type as `i64`.

use dtype::cpu::{self, Cpu, LANES, VectorLoop};
use dtype::{DType, Overflow};
use half::{bf16, f16};
use kernel::{CLEAN, Data, Mark, Outcome};

use crate::call::{Call, Tensor};

pub trait Lane: Copy + Default + PartialOrd {
    fn decode(dtype: DType, bytes: &[u8]) -> Vec<Self>;
    fn encode(values: &[Self], dtype: DType, overflow: Overflow, bytes: &mut [u8]);
    /// A scalar among an instruction's numbers.
    fn from_number(number: i64) -> Self;
}

#[inline(always)]
fn decode<const N: usize, T>(bytes: &[u8], convert: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&element| convert(element)).collect()
}

#[inline(always)]
fn encode<const N: usize, T: Copy>(values: &[T], bytes: &mut [u8], convert: impl Fn(T) -> [u8; N]) {
    bytes.as_chunks_mut().0.iter_mut().zip(values).for_each(|(element, &value)| *element = convert(value));
}

struct Widen<'a>(&'a [u8]);

impl VectorLoop for Widen<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn run<C: Cpu>(self) -> Vec<f32> {
        let (whole, rest) = self.0.as_chunks::<2>().0.as_chunks::<LANES>();
        let mut values = Vec::with_capacity(self.0.len() / 2);
        for chunk in whole {
            values.extend_from_slice(&C::widen(std::array::from_fn(|lane| f16::from_ne_bytes(chunk[lane]))));
        }
        values.extend(rest.iter().map(|&element| f16::from_ne_bytes(element).to_f32()));
        values
    }
}

struct Narrow<'a>(&'a [f32], &'a mut [u8]);

impl VectorLoop for Narrow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<C: Cpu>(self) {
        let (whole, rest) = self.0.as_chunks::<LANES>();
        let (head, tail) = self.1.split_at_mut(2 * LANES * whole.len());
        for (chunk, bytes) in whole.iter().zip(head.chunks_exact_mut(2 * LANES)) {
            encode(&C::narrow(*chunk), bytes, f16::to_ne_bytes);
        }
        encode(rest, tail, |value| f16::from_f32(value).to_ne_bytes());
    }
}

impl Lane for f32 {
    fn decode(dtype: DType, bytes: &[u8]) -> Vec<Self> {
        match dtype {
            DType::F32 => decode(bytes, f32::from_ne_bytes),
            DType::F16 => cpu::run(Widen(bytes)),
            DType::Bf16 => decode(bytes, |element| f32::from_bits(u32::from(u16::from_ne_bytes(element)) << 16)),
            DType::F64 => decode(bytes, |element| f64::from_ne_bytes(element) as f32),
            DType::I8 => decode(bytes, |element| i8::from_ne_bytes(element).into()),
            _ => i64::decode(dtype, bytes).into_iter().map(|value| value as f32).collect(),
        }
    }

    fn encode(values: &[Self], dtype: DType, overflow: Overflow, bytes: &mut [u8]) {
        match dtype {
            DType::F32 => encode(values, bytes, f32::to_ne_bytes),
            DType::F16 if overflow == Overflow::Saturate => {
                let largest = f16::MAX.to_f32();
                encode(values, bytes, |value| f16::from_f32(value.clamp(-largest, largest)).to_ne_bytes());
            }
            DType::F16 => cpu::run(Narrow(values, bytes)),
            DType::Bf16 => encode(values, bytes, |value| bf16::from_f32(value).to_ne_bytes()),
            DType::F64 => encode(values, bytes, |value| f64::from(value).to_ne_bytes()),
            _ => {
                let whole: Vec<_> =
                    values.iter().map(|value| saturate(value.round_ties_even() as i64, dtype)).collect();
                i64::encode(&whole, dtype, overflow, bytes);
            }
        }
    }

    fn from_number(number: i64) -> Self {
        f64::from_bits(number as u64) as f32
    }
}

/// A float type gives its bits.
impl Lane for i64 {
    fn decode(dtype: DType, bytes: &[u8]) -> Vec<Self> {
        match (dtype, dtype.bits()) {
            (DType::I8, _) => decode(bytes, |element| i8::from_ne_bytes(element).into()),
            (DType::I16, _) => decode(bytes, |element| i16::from_ne_bytes(element).into()),
            (DType::I32, _) => decode(bytes, |element| i32::from_ne_bytes(element).into()),
            (_, 4) => bytes.iter().flat_map(|&pair| [(pair << 4) as i8 >> 4, pair as i8 >> 4].map(i64::from)).collect(),
            (_, 8) => decode(bytes, |element| u8::from_ne_bytes(element).into()),
            (_, 16) => decode(bytes, |element| u16::from_ne_bytes(element).into()),
            (_, 32) => decode(bytes, |element| u32::from_ne_bytes(element).into()),
            _ => decode(bytes, i64::from_ne_bytes),
        }
    }

    fn encode(values: &[Self], dtype: DType, _: Overflow, bytes: &mut [u8]) {
        match dtype.bits() {
            4 => {
                for (byte, pair) in bytes.iter_mut().zip(values.chunks(2)) {
                    *byte = pair[0] as u8 & 15 | pair.get(1).map_or(0, |&high| (high as u8) << 4);
                }
            }
            8 => encode(values, bytes, |value| [value as u8]),
            16 => encode(values, bytes, |value| (value as u16).to_ne_bytes()),
            32 => encode(values, bytes, |value| (value as u32).to_ne_bytes()),
            _ => encode(values, bytes, i64::to_ne_bytes),
        }
    }

    fn from_number(number: i64) -> Self {
        number
    }
}

/// The nearest value that the integer type holds.
pub fn saturate(value: i64, dtype: DType) -> i64 {
    match (dtype.category(), dtype.bits()) {
        (_, 64) => value,
        (dtype::Category::Signed, bits) => value.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1),
        (_, bits) => value.clamp(0, (1 << bits) - 1),
    }
}

#[derive(Clone, Default)]
pub struct Values<T> {
    pub values: Vec<T>,
    /// One for each element, or none if all are clean.
    pub marks: Vec<Mark>,
}

impl<T: Lane> Values<T> {
    pub fn clean(values: Vec<T>) -> Self {
        Self { values, marks: Vec::new() }
    }

    pub fn of(dtype: DType, (bytes, marks): (&[u8], &[Mark])) -> Self {
        let marks = match dtype.bits() {
            4 => marks.iter().flat_map(|&mark| [mark; 2]).collect(),
            bits => marks.chunks(bits / 8).map(worst).collect(),
        };
        Self { values: T::decode(dtype, bytes), marks }
    }

    #[inline]
    pub fn mark(&self, index: usize) -> Mark {
        self.marks.get(index).copied().unwrap_or(CLEAN)
    }

    /// Makes each element depend on the one that has the same place in `marks`.
    pub fn depend_on(&mut self, marks: &[Mark]) {
        if !marks.is_empty() {
            self.marks.resize(self.values.len(), CLEAN);
            self.marks.iter_mut().zip(marks).for_each(|(mark, &other)| *mark = other.max(*mark));
        }
    }

    pub fn append(&mut self, more: Self) {
        if !more.marks.is_empty() || !self.marks.is_empty() {
            self.marks.resize(self.values.len(), CLEAN);
            self.marks.extend((0..more.values.len()).map(|index| more.mark(index)));
        }
        self.values.extend(more.values);
    }

    /// The elements at `indices`. One beyond the end gives zero.
    pub fn pick(&self, indices: impl Iterator<Item = usize> + Clone) -> Self {
        let marks = if self.marks.is_empty() { Vec::new() } else { indices.clone().map(|at| self.mark(at)).collect() };
        Self { values: indices.map(|index| self.values.get(index).copied().unwrap_or_default()).collect(), marks }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Values<U> {
        Values { values: self.values.into_iter().map(convert).collect(), marks: self.marks }
    }

    fn byte_marks(&self, dtype: DType) -> Vec<Mark> {
        match dtype.bits() {
            4 => self.marks.iter().copied().step_by(2).collect(),
            bits => self.marks.iter().flat_map(|&mark| std::iter::repeat_n(mark, bits / 8)).collect(),
        }
    }

    pub fn data(&self, dtype: DType, overflow: Overflow) -> Data {
        let mut bytes = vec![0; (self.values.len() * dtype.bits()).div_ceil(8)];
        T::encode(&self.values, dtype, overflow, &mut bytes);
        Data { bytes, marks: self.byte_marks(dtype) }
    }
}

/// The bits of `value` as an element of `dtype`.
pub fn bits(value: f32, dtype: DType, overflow: Overflow) -> i64 {
    i64::decode(dtype, &Values::clean(vec![value]).data(dtype, overflow).bytes)[0]
}

pub fn worst(marks: &[Mark]) -> Mark {
    marks.iter().copied().max().unwrap_or(CLEAN)
}

impl Call<'_, '_, '_> {
    /// The elements in `runs`, each of which is an offset and a length in bytes.
    pub fn load_runs<T: Lane>(&mut self, tensor: &Tensor, runs: &[(usize, usize)]) -> Outcome<Values<T>> {
        if let [(offset, len)] = *runs {
            return Ok(Values::of(tensor.dtype, self.step.read(&tensor.buffer, offset, len)?));
        }
        let data = self.step.gather(&tensor.buffer, runs.iter().copied())?;
        Ok(Values::of(tensor.dtype, (&data.bytes, &data.marks)))
    }

    pub fn load<T: Lane>(&mut self, tensor: &Tensor, first: usize, count: usize) -> Outcome<Values<T>> {
        let mut loaded = self.load_runs(tensor, &[(tensor.offset(first), tensor.bytes(count))])?;
        loaded.values.truncate(count);
        loaded.marks.truncate(count);
        Ok(loaded)
    }

    /// Stores elements that were only moved.
    pub fn place_runs<T: Lane>(&mut self, tensor: &Tensor, runs: &[(usize, usize)], values: &Values<T>) -> Outcome {
        let overflow = self.setting.overflow;
        if let [(offset, len)] = *runs {
            let mut marks = values.byte_marks(tensor.dtype);
            marks.truncate(len);
            T::encode(&values.values, tensor.dtype, overflow, self.step.write(&tensor.buffer, offset, len, &marks)?);
            return Ok(());
        }
        self.step.scatter(&tensor.buffer, runs.iter().copied(), &values.data(tensor.dtype, overflow))
    }

    pub fn place<T: Lane>(&mut self, tensor: &Tensor, first: usize, values: &Values<T>) -> Outcome {
        self.place_runs(tensor, &[(tensor.offset(first), tensor.bytes(values.values.len()))], values)
    }

    /// Gives `values` the marks of results.
    pub fn computed<T>(&mut self, mut values: Values<T>) -> Values<T> {
        if values.marks.contains(&kernel::UNWRITTEN) {
            let new = self.step.computed_from(kernel::UNWRITTEN);
            values.marks.iter_mut().filter(|mark| **mark == kernel::UNWRITTEN).for_each(|mark| *mark = new);
        }
        values
    }

    /// Stores results.
    pub fn store<T: Lane>(&mut self, tensor: &Tensor, first: usize, values: Values<T>) -> Outcome {
        let values = self.computed(values);
        self.place(tensor, first, &values)
    }

    /// Reads elements on all of which each result depends, until [`Self::mark`] is reset.
    pub fn take<T: Lane>(&mut self, tensor: &Tensor, first: usize, count: usize) -> Outcome<Vec<T>> {
        let loaded = self.load(tensor, first, count)?;
        self.mark = self.mark.max(worst(&loaded.marks));
        Ok(loaded.values)
    }

    /// Stores results of what was [taken](Self::take).
    pub fn put<T: Lane>(&mut self, tensor: &Tensor, first: usize, values: Vec<T>) -> Outcome {
        let marks = if self.mark == CLEAN { Vec::new() } else { vec![self.mark; values.len()] };
        self.store(tensor, first, Values { values, marks })
    }
}
