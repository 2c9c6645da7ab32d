//! Copies an operator's arguments out of their descriptors, which the caller may destroy once the work is queued.

use std::ops::Range;

use ascend::abi::aclFormat;
use ffi::pointer::Text;
use ffi::{Addr, Key, Rejection, Reply, card_rule, current_call};
use ops::packed::{Coding, lies_transposed};
use ops::{DType, Error, Layout, Scalar, TensorMut};

use crate::checks::complex_part;
use crate::codes::ACLNN_ERR_INNER_NULLPTR;
use crate::descriptors::{
    BOOL_ARRAYS, FLOAT_ARRAYS, INT_ARRAYS, SCALAR_LISTS, SCALARS, TENSOR_LISTS, TENSORS, TensorDescriptor,
};
use crate::element_types::{Card, TypeCheck};
use crate::errors::{invalid, refusal};
use crate::labels::{self, LABELS, Reading};
use crate::packing::{self, Placement};

/// What an operator may do with a tensor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Update,
}

#[derive(Clone, Copy)]
pub enum ParameterKind {
    Tensor(Role),
    Tensors(Role),
    Packed(Role),
    PackedList,
    /// Two operands: the tensor as it is, and then in tiles.
    Retiled,
    Scalar,
    Scalars,
    Ints,
    Floats,
    Bools,
    Text,
    /// Passed by value.
    Number,
}

/// One parameter in an operator's declaration.
pub struct OperatorParameter {
    pub name: &'static str,
    pub kind: ParameterKind,
    pub is_optional: bool,
}

/// An argument as C passed it.
#[derive(Clone, Copy)]
pub enum RawArgument<'call> {
    Handle(Key),
    Text(Text<'call>),
    Integer(i64),
    Float(f64),
}

/// An argument that no longer depends on the caller.
#[derive(Clone)]
pub enum ArgumentValue {
    Null,
    /// The number of an operand.
    Tensor(usize),
    Tensors(Range<usize>),
    Packed(usize, Coding),
    PackedList(Vec<(usize, Coding)>),
    Scalar(Scalar),
    Scalars(Vec<Scalar>),
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    Bools(Vec<bool>),
    Text(String),
    Integer(i64),
    Float(f64),
}

/// A tensor among an operator's arguments.
#[derive(Clone)]
pub struct Operand {
    pub descriptor: Key,
    pub role: Role,
    /// Its number is the operand's position.
    pub placeholder: TensorMut,
    pub data: Addr,
    /// From `data` to the lowest element, in bytes.
    pub displacement: isize,
}

impl Operand {
    /// A part of the workspace, which gets its address in the second phase.
    pub fn workspace(number: usize, role: Role, dtype: DType, layout: Layout) -> Self {
        let placeholder = TensorMut::placeholder("workspace", number, dtype, layout);
        Self { descriptor: Key::default(), role, placeholder, data: Addr::default(), displacement: 0 }
    }

    /// The address of the lowest element, which may be any number.
    pub fn lowest(&self) -> *mut std::ffi::c_void {
        self.data.as_ptr().wrapping_byte_offset(self.displacement)
    }
}

pub fn placeholders(operands: &[Operand]) -> Vec<TensorMut> {
    operands.iter().map(|operand| operand.placeholder.clone()).collect()
}

/// All that one call of a first phase was given.
pub struct OperatorArguments {
    /// One for each parameter.
    pub values: Vec<ArgumentValue>,
    pub operands: Vec<Operand>,
    /// About an input that a card cannot make dense. It finds that out after its other checks.
    pub outside_storage: Option<Rejection>,
    /// The numbers of the complex operands, if some tensor or scalar is complex.
    pub complex: Option<Vec<usize>>,
    /// Whether a card reads a transposed matrix where it lies.
    reads_transposed: bool,
    /// The positions of the parameters that have one of [`LABELS`].
    labelled: Vec<(usize, aclFormat)>,
}

/// The refusal of a view whose elements, from the `lowest` on, do not all lie in its `storageDims`.
fn outside_storage(name: &str, descriptor: &TensorDescriptor, lowest: isize, layout: &Layout) -> Option<Rejection> {
    let storage = &descriptor.storage_shape;
    let count = storage.iter().fold(1i64, |count, &size| count.saturating_mul(size));
    let parts = if complex_part(descriptor.dtype).is_some() { 2 } else { 1 };
    let lowest = lowest as i64 / parts;
    let end = lowest.saturating_add(layout.span().len() as i64 / parts);
    (lowest < 0 || end > count).then(|| {
        let reach = format!("{name} is a strided view of the elements {lowest} to {}", end - 1);
        Rejection::new(ACLNN_ERR_INNER_NULLPTR, format!("{reach}, and its storageDims, {storage:?}, hold {count}"))
    })
}

impl OperatorArguments {
    pub fn copy(
        parameters: &[OperatorParameter],
        raw: &[RawArgument],
        types: &mut TypeCheck,
        reads_transposed: bool,
    ) -> Reply<Self> {
        // A null comes before any other mistake, and has a code of its own.
        for (parameter, raw) in parameters.iter().zip(raw) {
            if matches!(raw, RawArgument::Handle(handle) if handle.handle().is_null()) && !parameter.is_optional {
                return Err(Rejection::null(parameter.name));
            }
        }
        let mut arguments = Self {
            values: Vec::with_capacity(raw.len()),
            operands: Vec::new(),
            outside_storage: None,
            complex: None,
            reads_transposed,
            labelled: Vec::new(),
        };
        for (parameter, &raw) in parameters.iter().zip(raw) {
            let value = match raw {
                RawArgument::Handle(handle) if handle.handle().is_null() => ArgumentValue::Null,
                RawArgument::Handle(handle) => arguments.copy_object(parameter, handle, types)?,
                RawArgument::Text(text) if parameter.is_optional && text.is_null() => ArgumentValue::Null,
                RawArgument::Text(text) => ArgumentValue::Text(text.lossy()?),
                RawArgument::Integer(number) => ArgumentValue::Integer(number),
                RawArgument::Float(number) => ArgumentValue::Float(number),
            };
            arguments.values.push(value);
        }
        if !arguments.labelled.is_empty() {
            arguments.follow_labels(parameters)?;
        }
        Ok(arguments)
    }

    /// A body sees the channels first.
    #[cold]
    fn follow_labels(&mut self, parameters: &[OperatorParameter]) -> Reply {
        let (operator, card) = (current_call().name.trim_end_matches("GetWorkspaceSize"), Card::current()?);
        let mut channels_last = None;
        for &(position, label) in &self.labelled {
            let name = parameters[position].name;
            match labels::reading(operator, name, label, card) {
                None => {}
                Some((Reading::ChannelsLast, names)) => channels_last = Some((names, label)),
                Some((Reading::Refused, _)) => card_rule::broken(invalid(format!(
                    "{name} is in {label:?}, and must have its channels first on {}",
                    card.title
                )))?,
                Some((Reading::NotSimulated, _)) => {
                    return Err(about(name, Error::Unsupported(format!("this operator on tensors in {label:?}"))));
                }
            }
        }
        let Some((names, label)) = channels_last else { return Ok(()) };
        let rank = if label == aclFormat::ACL_FORMAT_NHWC { 4 } else { 5 };
        for (position, (&OperatorParameter { name, is_optional, .. }, value)) in
            parameters.iter().zip(&mut self.values).enumerate()
        {
            match value {
                _ if !labels::is_listed(names, name) => {}
                ArgumentValue::Ints(sizes) => labels::channels_first(sizes),
                ArgumentValue::Floats(scales) => labels::channels_first(scales),
                &mut ArgumentValue::Tensor(number) => {
                    let tensor = &mut self.operands[number].placeholder;
                    let (mut shape, mut strides) = (tensor.shape().to_vec(), tensor.layout().strides().to_vec());
                    if is_optional && shape == [0] {
                        continue;
                    }
                    if shape.len() != rank || !self.labelled.contains(&(position, label)) {
                        let mixed = format!("a call in {label:?} with an image of another format or rank");
                        return Err(about(name, Error::Unsupported(mixed)));
                    }
                    labels::channels_first(&mut shape);
                    labels::channels_first(&mut strides);
                    let layout = Layout::new(&shape, Some(&strides)).map_err(refusal)?;
                    *tensor = TensorMut::placeholder(name, number, tensor.dtype(), layout);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn copy_object(
        &mut self,
        parameter: &OperatorParameter,
        object: Key,
        types: &mut TypeCheck,
    ) -> Reply<ArgumentValue> {
        let name = parameter.name;
        let handle = object.handle();
        Ok(match parameter.kind {
            ParameterKind::Tensor(role) => ArgumentValue::Tensor(self.add_operand(parameter, role, object, types)?.0),
            ParameterKind::Tensors(role) => {
                let first = self.operands.len();
                for member in TENSOR_LISTS.get_named(handle.cast(), name)? {
                    self.add_operand(parameter, role, member, types)?;
                }
                ArgumentValue::Tensors(first..self.operands.len())
            }
            ParameterKind::Packed(role) => {
                let (number, coding) = self.add_operand(parameter, role, object, types)?;
                ArgumentValue::Packed(number, coding)
            }
            ParameterKind::PackedList => {
                let mut members = Vec::new();
                for member in TENSOR_LISTS.get_named(handle.cast(), name)? {
                    members.push(self.add_operand(parameter, Role::Read, member, types)?);
                }
                ArgumentValue::PackedList(members)
            }
            ParameterKind::Retiled => {
                self.add_operand(parameter, Role::Read, object, types)?;
                // As on a card, the descriptor changes in the first phase.
                TENSORS.with_named(handle.cast(), name, packing::retile)?.map_err(|error| about(name, error))?;
                let (number, coding) = self.add_operand(parameter, Role::Write, object, types)?;
                ArgumentValue::Packed(number, coding)
            }
            ParameterKind::Scalar => ArgumentValue::Scalar(self.copy_scalar(name, object)?),
            ParameterKind::Scalars => {
                let members = SCALAR_LISTS.get_named(handle.cast(), name)?;
                ArgumentValue::Scalars(members.into_iter().map(|it| self.copy_scalar(name, it)).collect::<Reply<_>>()?)
            }
            ParameterKind::Ints => ArgumentValue::Ints(INT_ARRAYS.get_named(handle.cast(), name)?),
            ParameterKind::Floats => ArgumentValue::Floats(FLOAT_ARRAYS.get_named(handle.cast(), name)?),
            ParameterKind::Bools => ArgumentValue::Bools(BOOL_ARRAYS.get_named(handle.cast(), name)?),
            ParameterKind::Text | ParameterKind::Number => unreachable!("{name} is not passed as a handle"),
        })
    }

    fn copy_scalar(&mut self, name: &'static str, object: Key) -> Reply<Scalar> {
        let scalar = SCALARS.get_named(object.handle().cast(), name)??;
        if scalar.is_complex() {
            self.complex.get_or_insert_default();
        }
        Ok(scalar)
    }

    /// Returns its number, and how it stands for the tensor.
    fn add_operand(
        &mut self,
        parameter: &OperatorParameter,
        role: Role,
        tensor: Key,
        types: &mut TypeCheck,
    ) -> Reply<(usize, Coding)> {
        let name = parameter.name;
        let device_bytes = ascend::hardware()?.memory as usize;
        let number = self.operands.len();
        let is_plain = matches!(parameter.kind, ParameterKind::Tensor(_) | ParameterKind::Tensors(_));
        let place = if is_plain { packing::plain } else { packing::packed };
        let mut given_type = None;
        let added = TENSORS.with_named(tensor.handle().cast(), name, |descriptor| {
            let is_left_out = parameter.is_optional && descriptor.shape == [0];
            given_type = (!is_left_out).then_some(descriptor.dtype);
            if LABELS.contains(&descriptor.format) && !is_left_out {
                self.labelled.push((self.values.len(), descriptor.format));
            }
            let Placement { dtype, layout, lowest, coding } = match complex_part(descriptor.dtype) {
                None => place(name, descriptor, device_bytes)?,
                Some(part) => {
                    self.complex.get_or_insert_default().push(number);
                    packing::paired(name, descriptor, part, device_bytes)?
                }
            };
            let is_read_in_place = layout.is_dense() || self.reads_transposed && lies_transposed(&layout);
            if role != Role::Write && !is_read_in_place && self.outside_storage.is_none() {
                self.outside_storage = outside_storage(name, descriptor, lowest, &layout);
            }
            let displacement = lowest.saturating_mul(dtype.size() as isize);
            let placeholder = TensorMut::placeholder(name, number, dtype, layout);
            self.operands.push(Operand { descriptor: tensor, role, placeholder, data: descriptor.data, displacement });
            Ok((number, coding))
        })?;
        if let Some(given) = given_type {
            types.tensor(self.values.len(), name, given)?;
        }
        added.map_err(|error| about(name, error))
    }
}

#[cold]
fn about(name: &str, error: ops::Error) -> Rejection {
    let rejection = refusal(error);
    Rejection::because(rejection.code(), format!("{name}: {}", rejection.message()))
}
