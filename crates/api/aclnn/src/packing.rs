//! Where the elements of a described tensor lie: at strides, two to a byte, or in the tiles of FRACTAL_NZ.

use ascend::abi::{aclDataType, aclFormat};
use ffi::current_call;
use ops::packed::{Coding, TILE_ROWS, lies_transposed};
use ops::{DType, Error, Layout, Result, ensure};

use crate::checks::{element_type, sizes};
use crate::descriptors::{TensorDescriptor, row_major_strides};

pub const MAX_RANK: usize = 8;
/// Of a tensor that is put in tiles.
const MAX_TILED_RANK: usize = 6;
/// The usual width of a tile.
pub const TILE_BYTES: usize = 32;

/// Labels for plain strided memory. The others are tiled.
pub const PLAIN_FORMATS: [aclFormat; 8] = [
    aclFormat::ACL_FORMAT_ND,
    aclFormat::ACL_FORMAT_NC,
    aclFormat::ACL_FORMAT_NCL,
    aclFormat::ACL_FORMAT_NCHW,
    aclFormat::ACL_FORMAT_NHWC,
    aclFormat::ACL_FORMAT_HWCN,
    aclFormat::ACL_FORMAT_NCDHW,
    aclFormat::ACL_FORMAT_NDHWC,
];

/// The kinds of FRACTAL_NZ that say how many elements wide a tile is.
pub const SIZED_TILES: [(aclFormat, usize); 5] = [
    (aclFormat::ACL_FORMAT_FRACTAL_NZ_C0_2, 2),
    (aclFormat::ACL_FORMAT_FRACTAL_NZ_C0_4, 4),
    (aclFormat::ACL_FORMAT_FRACTAL_NZ_C0_8, 8),
    (aclFormat::ACL_FORMAT_FRACTAL_NZ_C0_16, 16),
    (aclFormat::ACL_FORMAT_FRACTAL_NZ_C0_32, 32),
];

pub fn is_nz(format: aclFormat) -> bool {
    format == aclFormat::ACL_FORMAT_FRACTAL_NZ || SIZED_TILES.iter().any(|&(sized, _)| sized == format)
}

/// The strided tensor of whole elements that holds a described one.
pub struct Placement {
    pub dtype: DType,
    pub layout: Layout,
    /// From the data to the lowest of those elements.
    pub lowest: isize,
    pub coding: Coding,
}

impl Placement {
    fn new(dtype: DType, shape: &[i64], strides: &[i64], offset: i64, device_bytes: usize) -> Result<Self> {
        let shape = sizes(shape)?;
        // Strides of 0 let a few bytes stand for any number of elements, which could take for ever.
        ensure!(
            Layout::count_bound(&shape) <= device_bytes / dtype.size(),
            "a dense tensor of its shape, {shape:?}, is larger than a device's memory"
        );
        let layout = Layout::new(&shape, Some(&strides.iter().map(|&stride| stride as isize).collect::<Vec<_>>()))?;
        Ok(Self { dtype, lowest: (offset as isize).saturating_sub(layout.offset()), layout, coding: Coding::default() })
    }
}

fn strided(descriptor: &TensorDescriptor, dtype: DType, device_bytes: usize) -> Result<Placement> {
    let TensorDescriptor { shape, strides, offset, .. } = descriptor;
    ensure!(shape.len() <= MAX_RANK, "it has {} dimensions, and may have {MAX_RANK}", shape.len());
    Placement::new(dtype, shape, strides, *offset, device_bytes)
}

/// Most operators of a card do not look at the format, and what they then compute is not known.
#[cold]
fn refuse_format(name: &str, format: aclFormat) -> Error {
    let operator = current_call().name.trim_end_matches("GetWorkspaceSize");
    let mut rows = include_str!("plain_only.tsv").lines().map(|line| line.split('\t'));
    if rows.any(|mut row| row.next() == Some(operator) && row.any(|parameter| parameter == name)) {
        return Error::Invalid(format!("it is in {format:?}, and must be in a plain format such as ACL_FORMAT_ND"));
    }
    Error::Unsupported(format!("this operator on tensors in {format:?}"))
}

/// A tensor that any operator can compute with.
pub fn plain(name: &str, descriptor: &TensorDescriptor, device_bytes: usize) -> Result<Placement> {
    let dtype = element_type(descriptor.dtype)?;
    if !PLAIN_FORMATS.contains(&descriptor.format) {
        return Err(refuse_format(name, descriptor.format));
    }
    strided(descriptor, dtype, device_bytes)
}

/// A complex tensor, as one of its `part`s' type with a last dimension of 2.
pub fn paired(name: &str, descriptor: &TensorDescriptor, part: DType, device_bytes: usize) -> Result<Placement> {
    if !PLAIN_FORMATS.contains(&descriptor.format) {
        return Err(refuse_format(name, descriptor.format));
    }
    // A mistake is told in whole numbers.
    strided(descriptor, part, device_bytes / 2)?;
    let strides: Vec<_> = descriptor.strides.iter().map(|stride| stride.saturating_mul(2)).chain([1]).collect();
    let shape = [&descriptor.shape[..], &[2]].concat();
    Placement::new(part, &shape, &strides, descriptor.offset.saturating_mul(2), device_bytes)
}

/// As [`plain`], and also one of int4 or uint64, or in tiles.
pub fn packed(name: &str, descriptor: &TensorDescriptor, device_bytes: usize) -> Result<Placement> {
    let has_nibbles = descriptor.dtype == aclDataType::ACL_INT4;
    let dtype = match descriptor.dtype {
        aclDataType::ACL_INT4 => DType::U8,
        aclDataType::ACL_UINT64 => DType::U64,
        other => element_type(other)?,
    };
    let is_tiled = is_nz(descriptor.format);
    if !is_tiled && !PLAIN_FORMATS.contains(&descriptor.format) {
        return Err(refuse_format(name, descriptor.format));
    }
    let view = strided(descriptor, dtype, device_bytes.saturating_mul(1 + usize::from(has_nibbles)))?;
    if !has_nibbles && !is_tiled {
        return Ok(view);
    }
    let mut stored = descriptor.clone();
    let mut coding = Coding { is_transposed: lies_transposed(&view.layout), has_nibbles, tiled: None };
    if coding.is_transposed {
        let last = stored.shape.len() - 1;
        stored.shape.swap(last - 1, last);
        stored.strides.swap(last - 1, last);
    }
    if has_nibbles {
        pair_up(&mut stored)?;
    }
    if is_tiled {
        coding.tiled = Some(cut_into_tiles(&mut stored, dtype)?);
    }
    Ok(Placement { coding, ..Placement::new(dtype, &stored.shape, &stored.strides, stored.offset, device_bytes)? })
}

/// Describes the bytes of an int4 tensor.
fn pair_up(TensorDescriptor { shape, strides, offset, .. }: &mut TensorDescriptor) -> Result {
    let (Some((columns, rows)), Some((&mut 1, pitches))) = (shape.split_last_mut(), strides.split_last_mut()) else {
        return Err(Error::Invalid("int4 elements must be adjacent along one of the last two dimensions".to_owned()));
    };
    ensure!(*columns % 2 == 0, "it has {columns} int4 elements in a row, and must have an even number");
    let are_even = rows.iter().zip(&*pitches).all(|(&size, pitch)| size <= 1 || pitch % 2 == 0);
    ensure!(are_even && *offset % 2 == 0, "a row of its int4 elements starts in the middle of a byte");
    pitches.iter_mut().chain([columns, offset]).for_each(|count| *count /= 2);
    Ok(())
}

/// `[..., strips, tiles in a strip, rows of a tile, width]`, for matrices of `shape`.
pub fn tiled_shape(shape: &[i64], width: usize) -> Result<Vec<i64>> {
    let (&[.., rows, columns], ..=MAX_TILED_RANK) = (&sizes(shape)?[..], shape.len()) else {
        return Err(Error::Invalid(format!("shape {shape:?} must have 2 to {MAX_TILED_RANK} dimensions to be tiled")));
    };
    let tiles = [columns.div_ceil(width), rows.div_ceil(TILE_ROWS), TILE_ROWS, width].map(|size| size as i64);
    Ok([&shape[..shape.len() - 2], &tiles].concat())
}

/// Describes the strips of tiles of row-major matrices, and returns the matrices' size.
fn cut_into_tiles(descriptor: &mut TensorDescriptor, dtype: DType) -> Result<[usize; 2]> {
    let TensorDescriptor { shape, strides, format, storage_shape, .. } = &*descriptor;
    let width = match SIZED_TILES.iter().find(|(sized, _)| sized == format) {
        Some((_, width)) => width / if descriptor.dtype == aclDataType::ACL_INT4 { 2 } else { 1 },
        // On the A2, only these tell of the tiles that torch_npu asks for.
        None if dtype.size() == 4 && storage_shape.len() >= 4 && storage_shape.ends_with(&[16]) => 16,
        None => TILE_BYTES / dtype.size(),
    };
    let mut tiled = tiled_shape(shape, width)?;
    let rows = shape.len() - 2;
    let steps = shape.iter().zip(strides).zip(row_major_strides(shape));
    let is_dense = shape.contains(&0) || steps.filter(|((size, _), _)| **size > 1).all(|((_, &a), b)| a == b);
    ensure!(is_dense, "in {format:?} it must be row-major or the transpose of that");
    // Many programs give only a count of elements here.
    if let [.., strips, tiles, _, _] = storage_shape[..] {
        let is_whole = [strips, tiles] == tiled[rows..rows + 2];
        ensure!(is_whole, "its storageDims are {storage_shape:?}, and its tiles in {format:?} are {tiled:?}");
    }
    let matrix = [shape[rows] as usize, shape[rows + 1] as usize];
    tiled[rows + 1] *= tiled.remove(rows + 2);
    descriptor.strides = row_major_strides(&tiled);
    descriptor.shape = tiled;
    Ok(matrix)
}

/// Makes the descriptor of a plain tensor say that it is in tiles.
pub fn retile(descriptor: &mut TensorDescriptor) -> Result {
    let format = descriptor.format;
    ensure!(format == aclFormat::ACL_FORMAT_ND, "it is in {format:?}, and must be in ACL_FORMAT_ND");
    let width = TILE_BYTES / element_type(descriptor.dtype)?.size();
    descriptor.storage_shape = tiled_shape(&descriptor.shape, width)?;
    descriptor.strides = row_major_strides(&descriptor.shape);
    descriptor.format = aclFormat::ACL_FORMAT_FRACTAL_NZ;
    Ok(())
}
