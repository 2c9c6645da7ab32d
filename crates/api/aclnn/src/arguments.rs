//! Copies an operator's arguments out of their descriptors, which the caller may destroy before the work runs.

use ops::Layout;

use crate::descriptors::*;
use crate::prelude::*;

const MAX_RANK: usize = 8;

/// Labels for plain strided memory. The others are tiled.
const PLAIN_FORMATS: [aclFormat; 8] = [
    aclFormat::ACL_FORMAT_ND,
    aclFormat::ACL_FORMAT_NC,
    aclFormat::ACL_FORMAT_NCL,
    aclFormat::ACL_FORMAT_NCHW,
    aclFormat::ACL_FORMAT_NHWC,
    aclFormat::ACL_FORMAT_HWCN,
    aclFormat::ACL_FORMAT_NCDHW,
    aclFormat::ACL_FORMAT_NDHWC,
];

/// What an operator does with a tensor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Update,
}

/// A tensor among an operator's arguments.
#[derive(Clone)]
pub struct Operand {
    pub descriptor: Key,
    pub role: Role,
    /// Whether the job touches it.
    pub is_used: bool,
    pub placeholder: Tensor,
    pub data: Addr,
    /// From `data` to the lowest element, in bytes.
    pub displacement: isize,
}

/// The tensors so far. The `operator` macro calls one method for each parameter.
#[derive(Default)]
pub struct Arguments(pub Vec<Operand>);

/// Which of the operands a parameter is.
pub struct Position(usize);

/// `most` is how many of its elements a device holds.
fn layout(descriptor: &TensorDescriptor, most: usize) -> Result<Layout> {
    let TensorDescriptor { shape, strides, format, .. } = descriptor;
    if !PLAIN_FORMATS.contains(format) {
        return Err(Error::Unsupported(format!("tensors in {format:?}")));
    }
    ensure!(shape.len() <= MAX_RANK, "it has {} dimensions, and may have {MAX_RANK}", shape.len());
    let shape = sizes(shape)?;
    // Strides of 0 let a few bytes stand for any number of elements, which could take for ever.
    ensure!(Layout::bulk(&shape) <= most, "a dense tensor of its shape, {shape:?}, is larger than a device's memory");
    Layout::new(&shape, Some(&strides.iter().map(|&stride| stride as isize).collect::<Vec<_>>()))
}

impl Arguments {
    pub fn tensor(&mut self, role: Role, handle: *const aclTensor, name: &'static str) -> Reply<Position> {
        let device_bytes = ascend::hardware()?.memory as usize;
        let operand = TENSORS.with(handle, name, |descriptor| {
            let dtype = element_type(descriptor.dtype)?;
            let layout = layout(descriptor, device_bytes / dtype.size())?;
            let lowest = (descriptor.offset as isize).saturating_sub(layout.offset());
            let displacement = lowest.saturating_mul(dtype.size() as isize);
            let placeholder = Tensor::placeholder(name, dtype, layout);
            Ok(Operand {
                descriptor: key(handle),
                role,
                is_used: true,
                placeholder,
                data: descriptor.data,
                displacement,
            })
        })?;
        self.0.push(operand.map_err(|error| {
            let rejection = refusal(error);
            Rejection::because(rejection.code(), format!("{name}: {}", rejection.message()))
        })?);
        Ok(Position(self.0.len() - 1))
    }

    pub fn tensors(&mut self, role: Role, handle: *const aclTensorList, name: &'static str) -> Reply<Vec<Position>> {
        TENSOR_LISTS.get(handle, name)?.iter().map(|member| self.tensor(role, member.handle().cast(), name)).collect()
    }

    pub fn scalar(&mut self, handle: *const aclScalar, name: &str) -> Reply<Scalar> {
        SCALARS.get(handle, name)?
    }

    pub fn scalars(&mut self, handle: *const aclScalarList, name: &str) -> Reply<Scalars> {
        SCALAR_LISTS.get(handle, name)?.iter().map(|member| self.scalar(member.handle().cast(), name)).collect()
    }

    pub fn ints(&mut self, handle: *const aclIntArray, name: &str) -> Reply<Ints> {
        INT_ARRAYS.get(handle, name)
    }

    pub fn bools(&mut self, handle: *const aclBoolArray, name: &str) -> Reply<Bools> {
        BOOL_ARRAYS.get(handle, name)
    }

    pub fn text(&mut self, text: Text, _name: &str) -> Reply<Str> {
        text.lossy()
    }

    pub fn mut_text(&mut self, text: Out<c_char>, name: &str) -> Reply<Str> {
        self.text(text.text(), name)
    }
}

/// A kept argument, which becomes a parameter of the operator's body once the operands have tensors.
pub trait Bind {
    type Bound;

    fn bind(&self, tensors: &[Tensor]) -> Self::Bound;
}

impl Bind for Position {
    type Bound = Tensor;

    fn bind(&self, tensors: &[Tensor]) -> Tensor {
        tensors[self.0].clone()
    }
}

impl<T: Bind> Bind for Option<T> {
    type Bound = Option<T::Bound>;

    fn bind(&self, tensors: &[Tensor]) -> Self::Bound {
        self.as_ref().map(|argument| argument.bind(tensors))
    }
}

impl<T: Bind> Bind for Vec<T> {
    type Bound = Vec<T::Bound>;

    fn bind(&self, tensors: &[Tensor]) -> Self::Bound {
        self.iter().map(|argument| argument.bind(tensors)).collect()
    }
}

macro_rules! bind_to_a_copy {
    ($($type:ty),*) => {$(
        impl Bind for $type {
            type Bound = Self;

            fn bind(&self, _: &[Tensor]) -> Self {
                Clone::clone(self)
            }
        }
    )*};
}
bind_to_a_copy!(Scalar, String, i64, bool);
