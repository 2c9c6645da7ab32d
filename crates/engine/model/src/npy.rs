//! NumPy's array files.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use dtype::{Category, DType};
use input::{file, quote, room};
use npyz::{Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};

use crate::error::ModelError;
use crate::plane::Plane;
use crate::tensor::{byte_size, zeroed};

/// NumPy itself reads no longer header by default.
const MAX_HEADER: u64 = 10_000;

/// NumPy's code without the byte order, such as `f2`, if it has the type.
fn code_of(element: DType) -> Option<String> {
    let letter = match (element.category(), element.bits()) {
        (Category::Bool, _) => 'b',
        (Category::Unsigned, 8..=64) => 'u',
        (Category::Signed, 8..=64) => 'i',
        (Category::Float, 16..=64) if element != DType::Bf16 => 'f',
        _ => return None,
    };
    Some(format!("{letter}{}", element.size()))
}

/// An array file whose length agrees with its header.
pub struct Array<'a> {
    pub element: DType,
    pub shape: Vec<usize>,
    size: usize,
    path: &'a Path,
    header: NpyHeader,
    /// At the first element.
    file: File,
}

impl<'a> Array<'a> {
    pub fn open(path: &'a Path) -> Result<Self, ModelError> {
        Self::read_header(path).map_err(|cause| ModelError::in_file(path, cause))
    }

    fn read_header(path: &'a Path) -> io::Result<Self> {
        let (mut file, length) = file::open(path, "an array")?;
        let head = header_bytes(&mut file)?;
        room::for_tree(256 * head.len())?;
        let header = NpyHeader::from_reader(&head[..])
            .map_err(|cause| io::Error::other(format!("bad header: {}", quote(&cause.to_string()))))?;
        let descr = header.dtype().descr();
        // It is quoted, and starts with the byte order: '<f2'.
        let code = descr.trim_matches('\'').get(1..).unwrap_or_default();
        let element = DType::ALL.into_iter().find(|&element| code_of(element).as_deref() == Some(code));
        let element = element
            .ok_or_else(|| io::Error::other(format!("its type {} is no integer, float or bool", quote(&descr))))?;
        let shape: Vec<_> = header.shape().iter().map(|&extent| extent as usize).collect();
        let size = byte_size(element, &shape).ok_or_else(|| io::Error::other("the size of its shape overflows"))?;
        let found = length.saturating_sub(head.len() as u64);
        let needed = size as u64;
        if found != needed {
            let flaw = if found < needed { "truncated" } else { "too long" };
            return Err(io::Error::other(format!(
                "{flaw}: {element} {shape:?} needs {needed} bytes of data, not {found}"
            )));
        }
        Ok(Self { element, shape, size, path, header, file })
    }

    /// The elements, row-major and little-endian.
    pub fn into_data(self) -> Result<Vec<u8>, ModelError> {
        self.read_data().map_err(|cause| ModelError::in_file(self.path, cause))
    }

    fn read_data(&self) -> Result<Vec<u8>, ModelError> {
        let element_size = self.element.size();
        let mut data = zeroed(self.size)?;
        let mut file = BufReader::new(&self.file);
        if self.header.order() == Order::Fortran && self.size > 0 {
            // With the axes reversed the file is in order, so it is put in place as it is read, with no second copy.
            let mut rows = Plane::dense(0, &self.shape, element_size);
            rows.shape.reverse();
            rows.strides.reverse();
            let mut outcome = Ok(());
            rows.for_each_run(&Plane::dense(0, &rows.shape, element_size), |to, _, len| {
                if outcome.is_ok() {
                    outcome = file.read_exact(&mut data[to..][..len]);
                }
            });
            outcome?;
        } else {
            file.read_exact(&mut data)?;
        }
        if matches!(self.header.dtype(), npyz::DType::Plain(plain) if plain.endianness() == Endianness::Big) {
            data.chunks_exact_mut(element_size).for_each(<[u8]>::reverse);
        }
        Ok(data)
    }
}

/// The bytes before the data. The parser trusts lengths, nesting and products, so they are bounded here.
fn header_bytes(file: &mut File) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    let mut read = |count: u64| match Read::by_ref(file).take(count).read_to_end(&mut head)? {
        got if got as u64 == count => Ok(head[head.len() - got..].to_vec()),
        _ => Err(io::Error::other("truncated: the file ends inside its header")),
    };
    let length_bytes = match read(8)?.strip_prefix(b"\x93NUMPY") {
        Some([1, _]) => 2,
        Some(_) => 4,
        None => return Err(io::Error::other("this is not a .npy file")),
    };
    let length = read(length_bytes)?.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    if length > MAX_HEADER {
        return Err(io::Error::other(format!("a header holds at most {MAX_HEADER} bytes, not {length}")));
    }
    let text = String::from_utf8_lossy(&read(length)?).into_owned();
    // Python's literals have sums, other bases and separators too. NumPy writes none of them.
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut numbers = text.split(|c| !is_in_word(c)).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let is_decimal = numbers.clone().all(|number| number.bytes().all(|digit| digit.is_ascii_digit()));
    if !is_decimal || text.contains(['+', '-']) || text.matches(['(', '[', '{']).count() > 2 {
        return Err(io::Error::other("the header does not describe a plain array"));
    }
    match numbers.try_fold(1u64, |product, digits| product.checked_mul(digits.parse::<u64>().ok()?.max(1))) {
        Some(_) => Ok(head),
        None => Err(io::Error::other("the size of its shape overflows")),
    }
}

/// Writes a tensor's dense `data`.
pub fn write(file: &mut File, element: DType, shape: &[usize], data: &[u8]) -> io::Result<()> {
    let shape: Vec<_> = shape.iter().map(|&extent| extent as u64).collect();
    let code = code_of(element).ok_or_else(|| io::Error::other(format!("NumPy has no type {element}")))?;
    let descr = format!("{}{code}", if element.size() == 1 { '|' } else { '<' });
    let dtype = npyz::DType::Plain(descr.parse().map_err(io::Error::other)?);
    let options = WriteOptions::new_header_only().dtype(dtype).shape(&shape);
    options.writer(file).write_header_only()?.write_all(data)
}
