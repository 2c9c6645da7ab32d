//! Finds the tensors of a single operator's call in memory, in whatever format they are stored.

use ascend::elements::from_acl;
use ffi::Code;
use ops::packed::{Coding, Packed, TILE_ROWS, tile, untile};
use ops::{DType, Error, Layout, Plan, Tensor, TensorMut};
use sim::memory::{Memory, Region};
use sim::stream::ExecutionError;

use super::tensor::{StoredForm, stored_form};
use crate::base::buffer_contents;
use crate::prelude::*;
use crate::transfer::device_region;

/// Inputs in host memory are sizes and axes.
const MOST_HOST_BYTES: usize = 1 << 20;

pub struct Operand {
    pub name: &'static str,
    /// A placeholder for the bytes as they lie, or a copy of an input in host memory.
    stored: TensorMut,
    /// `None` without elements, and for such a copy.
    pub region: Option<Region>,
    pub is_output: bool,
    /// For a tiled format: the tensor's shape, and how `stored` holds it.
    tiling: Option<(Vec<usize>, Coding)>,
}

pub fn refusal(error: Error) -> Rejection {
    match error {
        Error::Invalid(message) => invalid(message),
        Error::Unsupported(_) => Rejection::because(Code::Unsupported, error.to_string()),
        Error::NoMemory(_) => Rejection::new(ACL_ERROR_RT_MEMORY_ALLOCATION, error.to_string()),
    }
}

/// The shape of the stored elements, and their coding if they are in tiles. NC1HWC0 is the tiles of each sample's
/// matrix of positions by channels, with no padding of its rows.
fn storage(name: &str, form: &StoredForm, shape: &[usize]) -> Reply<(Vec<usize>, Option<Coding>)> {
    use aclFormat as Format;
    let (batch, rows, columns, is_transposed) = match (form.format, shape) {
        (Format::ACL_FORMAT_ND | Format::ACL_FORMAT_NCL | Format::ACL_FORMAT_NCHW | Format::ACL_FORMAT_NHWC, _)
        | (Format::ACL_FORMAT_NCDHW | Format::ACL_FORMAT_NDHWC, _) => return Ok((shape.to_vec(), None)),
        (Format::ACL_FORMAT_FRACTAL_NZ, &[ref batch @ .., rows, columns]) => (batch, rows, columns, false),
        (Format::ACL_FORMAT_NC1HWC0, &[_, channels, height, width]) if form.origin != Format::ACL_FORMAT_NHWC => {
            (&shape[..1], height * width, channels, true)
        }
        (format, _) => {
            return Err(refusal(Error::Unsupported(format!("{name} of shape {shape:?} in the format {format:?}"))));
        }
    };
    let width = form.storage_dims.last().filter(|width| (1..=64).contains(*width));
    let format = form.format;
    let width =
        *width.ok_or_else(|| invalid(format!("{name} is in {format:?}, and needs its storage's shape")))? as usize;
    let height = if is_transposed { rows } else { rows.next_multiple_of(TILE_ROWS) };
    let coding = Coding { is_transposed, has_nibbles: false, tiled: Some([rows, columns]) };
    Ok(([batch, &[columns.div_ceil(width), height, width]].concat(), Some(coding)))
}

impl Operand {
    /// `None` if the description says that it is left out.
    pub fn locate(
        name: &'static str,
        is_output: bool,
        description: *const aclTensorDesc,
        buffer: *const aclDataBuffer,
    ) -> Reply<Option<Self>> {
        let form = stored_form(description)?;
        let StoredForm { data_type, dims, .. } = &form;
        if *data_type == aclDataType::ACL_DT_UNDEFINED {
            return Ok(None);
        }
        let dtype = from_acl(*data_type).filter(|&dtype| ops::computes_with(dtype));
        let dtype = dtype.ok_or_else(|| refusal(Error::Unsupported(format!("{name} of {data_type:?}"))))?;
        let shape: Option<Vec<usize>> = dims.iter().map(|&size| size.try_into().ok()).collect();
        let shape =
            shape.ok_or_else(|| invalid(format!("{name} has the shape {dims:?}, and each size must be known")))?;
        Layout::new(&shape, None).map_err(refusal)?;
        let (stored_shape, coding) = storage(name, &form, &shape)?;
        let stored = TensorMut::placeholder(name, 0, dtype, Layout::new(&stored_shape, None).map_err(refusal)?);
        let needed = stored.count().saturating_mul(dtype.size());
        let (address, size) = buffer_contents(buffer)?;
        ensure!(size >= needed, invalid, "the buffer of {name} has {size} bytes, and needs {needed}");
        let mut operand = Self { name, stored, region: None, is_output, tiling: coding.map(|coding| (shape, coding)) };
        if form.is_on_host && !is_output {
            ensure!(
                needed <= MOST_HOST_BYTES,
                invalid,
                "{name} is in host memory, and has over {MOST_HOST_BYTES} bytes"
            );
            operand.copy_from_host(address, needed, dtype)?;
        } else if needed > 0 {
            operand.region = Some(device_region(runtime()?, name, address, needed)?);
        }
        Ok(Some(operand))
    }

    /// The caller may reuse that memory once the call returns.
    fn copy_from_host(&mut self, address: Addr, len: usize, dtype: DType) -> Reply {
        if len == 0 {
            self.stored = TensorMut::zeros(dtype, self.stored.shape());
            return Ok(());
        }
        non_null(address.is_null(), self.name)?;
        let memory = runtime()?.sim.memory;
        // SAFETY: the caller's buffer is valid during the call, and the region is dropped below.
        let region = unsafe { memory.program_region(address, len) };
        let region = region.and_then(|region| region.check_exists().map(|()| region));
        self.region = Some(region.map_err(|error| failure::access(self.name, error))?);
        let lent = self.bound(memory).map_err(|error| invalid(format!("{}: {error}", self.name)))?;
        (self.stored, self.region) = (lent.snapshot(dtype).map_err(refusal)?, None);
        Ok(())
    }

    /// What to plan with.
    pub fn placeholder(&self) -> TensorMut {
        self.stored.clone()
    }

    /// What to run with.
    pub fn bound(&self, memory: &Memory) -> Result<TensorMut, ExecutionError> {
        let Some(region) = &self.region else { return Ok(self.stored.clone()) };
        let bytes = memory.bytes(region)?;
        // SAFETY: the tensor keeps `bytes`, which keep the range mapped.
        Ok(unsafe { self.stored.over(bytes.as_ptr(), bytes.size(), self.is_output, Box::new(bytes)) })
    }

    /// The plain tensor that `stored` stands for. For a tiled one, that is a temporary, and the job converts it.
    pub fn plain(&self, stored: TensorMut) -> (TensorMut, Option<Plan>) {
        let Some((shape, coding)) = &self.tiling else { return (stored, None) };
        let plain = TensorMut::zeros(stored.dtype(), shape);
        let matrices =
            if coding.is_transposed { plain.writable(plain.join(2).expect("it is dense")) } else { plain.clone() };
        let job = if self.is_output {
            tile(&matrices, &Packed::new(stored, *coding))
        } else {
            untile(&Packed::new(Tensor::from(stored), *coding), &matrices)
        };
        (plain, Some(job))
    }
}
