//! Copies a generated function's arguments out of their descriptors, and sorts them by the operator's parameters.

use ascend::abi::aclDataType;
use ffi::pointer::Text;
use ffi::{Key, Rejection, Reply};
use input::operator::{Attribute, AttributeKind, Config, Function, Passed, Role, types};
use ops::{DType, Layout, Scalar, TensorMut};

use crate::arguments::{self, Operand};
use crate::checks::{element_type, sizes};
use crate::descriptors::*;
use crate::errors::{invalid, refusal};
use crate::packing::{MAX_RANK, PLAIN_FORMATS};

/// The formats that count as ND, besides that itself.
const AS_ND: [u32; 5] = [0, 1, 30, 31, 47];

#[derive(Clone)]
pub enum Values {
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Text(String),
}

#[derive(Clone)]
pub enum Data {
    /// The number of an operand.
    Device(usize),
    /// Scalars or an array, until the combination says what type they have.
    Given(Values),
    Host(Vec<u8>),
}

/// One tensor of a parameter.
#[derive(Clone)]
pub struct Member {
    pub element: u32,
    pub format: u32,
    pub dims: Vec<i64>,
    pub data: Data,
}

pub struct CustomArguments {
    /// For each input and then each output. An absent one has none.
    pub members: Vec<Vec<Member>>,
    pub attributes: Vec<Values>,
    pub operands: Vec<Operand>,
}

impl Values {
    fn of_scalars(scalars: &[Scalar]) -> Self {
        if scalars.iter().any(|scalar| scalar.dtype().is_float()) {
            Self::Doubles(scalars.iter().map(Scalar::get).collect())
        } else {
            Self::Ints(scalars.iter().map(Scalar::get).collect())
        }
    }

    fn default_of(attribute: &Attribute) -> Self {
        let defaults = attribute.defaults().iter();
        match attribute.kind {
            AttributeKind::Str => Self::Text(attribute.default.as_str().unwrap_or_default().to_owned()),
            AttributeKind::Float | AttributeKind::ListFloat => Self::Floats(
                defaults
                    .filter_map(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok()))
                    .map(|it| it as f32)
                    .collect(),
            ),
            _ => Self::Ints(defaults.filter_map(|it| it.as_i64().or(it.as_bool().map(i64::from))).collect()),
        }
    }

    fn usual_type(&self) -> u32 {
        if matches!(self, Self::Ints(_)) { types::INT64 } else { types::FLOAT }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Ints(values) => values.len(),
            Self::Floats(values) => values.len(),
            Self::Doubles(values) => values.len(),
            Self::Text(text) => text.len(),
        }
    }

    fn to_bytes(&self, element: u32) -> Reply<Vec<u8>> {
        let dtype = stand_in_type(element).filter(|&dtype| dtype == DType::I64 || true_type(element) == Some(dtype));
        let dtype = dtype.ok_or_else(|| invalid(format!("values cannot be given as {}", types::type_name(element))))?;
        let mut words = vec![0u64; self.count()];
        let size = self.count() * dtype.size();
        let shape = TensorMut::placeholder("values", 0, dtype, Layout::new(&[self.count()], None).map_err(refusal)?);
        // SAFETY: no element is larger than a word, and the tensor ends before the words are read.
        match (unsafe { shape.over(words.as_mut_ptr().cast(), size, true, Box::new(())) }, self) {
            (tensor, Self::Ints(values)) => tensor.write(0, values),
            (tensor, Self::Floats(values)) => tensor.write(0, values),
            (tensor, Self::Doubles(values)) => tensor.write(0, values),
            (_, Self::Text(_)) => {}
        }
        Ok(words.iter().flat_map(|word| word.to_ne_bytes()).take(size).collect())
    }
}

fn true_type(element: u32) -> Option<DType> {
    ascend::elements::from_acl(aclDataType(element as _))
}

/// The type itself if operators compute with it, or else one of its size, with which its elements can be moved.
fn stand_in_type(element: u32) -> Option<DType> {
    let by_size =
        |dtype: DType| [DType::U8, DType::I16, DType::I32, DType::I64].into_iter().find(|it| it.bits() == dtype.bits());
    element_type(aclDataType(element as _)).ok().or_else(|| true_type(element).and_then(by_size))
}

/// Its type and layout, and the bytes from its data to its lowest element.
fn place(descriptor: &TensorDescriptor) -> ops::Result<(DType, Layout, isize)> {
    let TensorDescriptor { shape, strides, offset, dtype, format, storage_shape, .. } = descriptor;
    ops::ensure!(shape.len() <= MAX_RANK, "it has {} dimensions, and may have {MAX_RANK}", shape.len());
    let bits = true_type(dtype.0 as u32).map_or(8, DType::bits);
    let start = (*offset as isize).saturating_mul(bits as isize) / 8;
    let is_plain = PLAIN_FORMATS.contains(format);
    if let Some(dtype) = stand_in_type(dtype.0 as u32).filter(|_| is_plain) {
        let layout = Layout::new(&sizes(shape)?, Some(&strides.iter().map(|&it| it as isize).collect::<Vec<_>>()))?;
        let displacement = start.saturating_sub(layout.offset().saturating_mul(dtype.size() as isize));
        return Ok((dtype, layout, displacement));
    }
    // Tiled formats, and elements that share bytes, are just so many bytes.
    let count =
        Layout::new(&sizes(if is_plain || storage_shape.is_empty() { shape } else { storage_shape })?, None)?.count();
    Ok((DType::U8, Layout::new(&[count.saturating_mul(bits).div_ceil(8)], None)?, start))
}

impl CustomArguments {
    /// # Safety
    /// A word for text is a C string, or null.
    pub unsafe fn copy(function: &'static Function, words: &[u64]) -> Reply<Self> {
        let (definition, slots) = (&function.definition, function.slots());
        for (slot, &word) in slots.iter().zip(words) {
            if word == 0 && !slot.is_optional && ![Passed::Int, Passed::Float, Passed::Bool].contains(&slot.passed) {
                return Err(Rejection::null(slot.name));
            }
        }
        let first_output = definition.inputs.len();
        let mut copied = Self {
            members: vec![Vec::new(); first_output + definition.outputs.len()],
            attributes: definition.attributes.iter().map(Values::default_of).collect(),
            operands: Vec::new(),
        };
        for (slot, &word) in slots.iter().zip(words) {
            let (name, handle) = (slot.name, std::ptr::with_exposed_provenance::<std::ffi::c_void>(word as usize));
            let parameter = match slot.role {
                Role::Input(index) | Role::Attribute(index) => index,
                Role::Output(index) => first_output + index,
            };
            let scalar = |scalar: &Key| match SCALARS.get_named(scalar.handle().cast(), name)?? {
                complex if complex.is_complex() => Err(refusal(ops::Error::Unsupported("complex attributes".into()))),
                real => Ok(real),
            };
            let mut own_type = None;
            let values = match slot.passed {
                Passed::Int | Passed::Bool => Values::Ints(vec![word as i64]),
                Passed::Float => Values::Floats(vec![f64::from_bits(word) as f32]),
                _ if word == 0 => continue,
                Passed::Tensor | Passed::Tensors => {
                    let is_list = slot.passed == Passed::Tensors;
                    for tensor in if is_list { TENSOR_LISTS.get_named(handle.cast(), name)? } else { vec![key(handle)] }
                    {
                        copied.add_tensor(parameter, name, tensor)?;
                    }
                    continue;
                }
                Passed::Scalar => {
                    let only = scalar(&key(handle))?;
                    own_type = Some(only.dtype());
                    Values::of_scalars(&[only])
                }
                Passed::Scalars => {
                    let members = SCALAR_LISTS.get_named(handle.cast(), name)?;
                    let scalars = members.iter().map(scalar).collect::<Reply<Vec<_>>>()?;
                    let dtypes = || scalars.iter().map(|it| it.dtype());
                    own_type = dtypes().find(|it| it.is_float()).or_else(|| dtypes().next());
                    Values::of_scalars(&scalars)
                }
                Passed::Ints => Values::Ints(INT_ARRAYS.get_named(handle.cast(), name)?),
                Passed::Floats => Values::Floats(FLOAT_ARRAYS.get_named(handle.cast(), name)?),
                Passed::Bools => {
                    Values::Ints(BOOL_ARRAYS.get_named(handle.cast(), name)?.into_iter().map(i64::from).collect())
                }
                // SAFETY: the caller's promise.
                Passed::Text => Values::Text(unsafe { Text::new(handle.cast(), name) }.lossy()?),
            };
            if let Role::Attribute(index) = slot.role {
                copied.attributes[index] = values;
            } else {
                let dims = if slot.passed == Passed::Scalar { Vec::new() } else { vec![values.count() as i64] };
                let element = own_type.and_then(ascend::elements::to_acl).map_or(values.usual_type(), |it| it.0 as u32);
                copied.members[parameter].push(Member { element, format: types::ND, dims, data: Data::Given(values) });
            }
        }
        for (index, output) in definition.outputs.iter().enumerate() {
            if let Some(input) = function.in_place(output) {
                copied.members[first_output + index] = copied.members[input].clone();
            }
        }
        Ok(copied)
    }

    fn add_tensor(&mut self, parameter: usize, name: &'static str, tensor: Key) -> Reply {
        let descriptor = TENSORS.get_named(tensor.handle().cast(), name)?;
        let (dtype, layout, displacement) = place(&descriptor).map_err(|error| invalid(format!("{name}: {error}")))?;
        let (number, role) = (self.operands.len(), arguments::Role::Update);
        let placeholder = TensorMut::placeholder(name, number, dtype, layout);
        self.operands.push(Operand { descriptor: tensor, role, placeholder, data: descriptor.data, displacement });
        let (element, format) = (descriptor.dtype.0 as u32, descriptor.format.0 as u32);
        self.members[parameter].push(Member { element, format, dims: descriptor.shape, data: Data::Device(number) });
        Ok(())
    }

    /// How well a combination fits: not at all, or better the more host values keep their type, or at least their kind.
    pub fn fit(&self, combination: &[(u32, u32)], has_strict_formats: bool) -> Option<usize> {
        let plain = |format| if AS_ND.contains(&format) && !has_strict_formats { types::ND } else { format };
        let mut kept = 0;
        for (members, &(element, format)) in self.members.iter().zip(combination) {
            match members.first() {
                Some(Member { data: Data::Device(_), .. }) => {
                    (members[0].element == element && plain(members[0].format) == plain(format)).then_some(())?;
                }
                Some(Member { data: Data::Given(values), element: own, .. }) => {
                    let is_float = true_type(element).is_some_and(DType::is_float);
                    let is_same_kind = is_float != matches!(values, Values::Ints(_));
                    let likeness = [is_same_kind, values.usual_type() == element, *own == element];
                    kept += likeness.iter().rposition(|&holds| holds).map_or(0, |rank| rank + 1);
                }
                _ => {}
            }
        }
        Some(kept)
    }

    /// Takes the formats of a combination that fits, and gives host values its types.
    pub fn settle(&mut self, combination: &[(u32, u32)]) -> Reply {
        for (members, &(element, format)) in self.members.iter_mut().zip(combination) {
            for member in members {
                member.format = format;
                if let Data::Given(values) = &member.data {
                    (member.data, member.element) = (Data::Host(values.to_bytes(element)?), element);
                }
            }
        }
        Ok(())
    }

    /// `x float16, y int8 FRACTAL_NZ`, for the tensors that are present: as they are, or as in `combination`.
    pub fn show(&self, config: &Config, combination: Option<&[(u32, u32)]>) -> String {
        let shown = config.parameters().zip(&self.members).enumerate().filter_map(|(index, (parameter, members))| {
            let own = members.first().map(|first| (first.element, first.format))?;
            Some(format!("{} {}", parameter.name, types::show(combination.map_or(own, |it| it[index]))))
        });
        shown.collect::<Vec<_>>().join(", ")
    }
}
