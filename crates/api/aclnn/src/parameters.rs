//! The types of the parameters of an operator's body.
//!
//! `Option` of a type may be null. `Const` and `Mut` change only the prototype.

use std::ops::Deref;

use ascend::abi::aclDataType;
use ops::packed::PackedMut;
use ops::{Scalar, Tensor, TensorMut};

use crate::arguments::{ArgumentValue, OperatorParameter, ParameterKind, Role};

/// `const aclTensor *`. It can be read, and not written:
///
/// ```
/// # use aclnn::prelude::*;
/// fn body(x: Input, out: Output) -> Plan { copy(&x, &out) }
/// ```
///
/// ```compile_fail
/// # use aclnn::prelude::*;
/// fn body(x: Input, out: Output) -> Plan { copy(&out, &x) }
/// ```
pub struct Input<'a>(&'a Tensor);
/// `aclTensor *`, whose old values do not count as read.
pub struct Output<'a>(&'a TensorMut);
/// `aclTensor *`, read and then written.
pub struct InOut<'a>(&'a TensorMut);
pub type MutInput<'a> = Input<'a>;
pub type ConstOutput<'a> = Output<'a>;
pub type ConstInOut<'a> = InOut<'a>;
/// `const aclTensorList *`.
pub type Inputs<'a> = Vec<Input<'a>>;
/// `aclTensorList *`.
pub type Outputs<'a> = Vec<Output<'a>>;
pub type ConstOutputs<'a> = Outputs<'a>;
/// `const aclTensorList *`, whose tensors are read and then written.
pub type ConstInOuts<'a> = Vec<InOut<'a>>;
/// `const aclTensor *`, which may also be of int4 or uint64, or in tiles. An [`Input`] is refused if it is.
pub type Packed = ops::packed::Packed;
/// `aclTensor *`.
pub type PackedOutput = PackedMut;
pub type ConstPackedOutput = PackedMut;
/// `const aclTensorList *`.
pub type PackedInputs = Vec<Packed>;
/// `aclTensor *`, which is read as it is described, and written in tiles at the same address.
pub struct Retiled {
    pub plain: Tensor,
    pub tiled: PackedMut,
}
/// `const aclScalarList *`.
pub type Scalars<'a> = &'a [Scalar];
/// `const aclIntArray *`.
pub type Ints<'a> = &'a [i64];
pub type MutInts<'a> = Ints<'a>;
/// `const aclFloatArray *`.
pub type Floats<'a> = &'a [f32];
/// `const aclBoolArray *`.
pub type Bools<'a> = &'a [bool];
/// `const char *`.
pub type Str<'a> = &'a str;
pub type MutStr<'a> = Str<'a>;

/// A call's arguments, with a tensor for each of its operands: placeholders to plan with, or the real bytes.
pub struct BoundArguments<'a> {
    pub values: &'a [ArgumentValue],
    pub tensors: &'a [TensorMut],
}

impl<'a> BoundArguments<'a> {
    /// Out of line, so that an operator adds only one call for each parameter.
    #[inline(never)]
    pub fn get<T: FromArgument<'a>>(&self, index: usize) -> T {
        T::from_argument(&self.values[index], self.tensors).expect("an argument is of its parameter's kind")
    }
}

/// A type that a parameter can have.
pub trait FromArgument<'a>: Sized {
    const KIND: ParameterKind;
    const IS_OPTIONAL: bool = false;

    /// `None` if the value is of another kind.
    fn from_argument(value: &'a ArgumentValue, tensors: &'a [TensorMut]) -> Option<Self>;
}

/// The description of a parameter of type `T`.
pub const fn parameter<T: FromArgument<'static>>(name: &'static str) -> OperatorParameter {
    OperatorParameter { name, kind: T::KIND, is_optional: T::IS_OPTIONAL }
}

impl<'a, T: FromArgument<'a>> FromArgument<'a> for Option<T> {
    const KIND: ParameterKind = T::KIND;
    const IS_OPTIONAL: bool = true;

    fn from_argument(value: &'a ArgumentValue, tensors: &'a [TensorMut]) -> Option<Self> {
        match value {
            ArgumentValue::Null => Some(None),
            _ => T::from_argument(value, tensors).map(Some),
        }
    }
}

macro_rules! tensors {
    ($($type:ident: $target:ty, $role:ident;)*) => {$(
        impl Deref for $type<'_> {
            type Target = $target;

            fn deref(&self) -> &$target {
                self.0
            }
        }

        impl<'a> FromArgument<'a> for $type<'a> {
            const KIND: ParameterKind = ParameterKind::Tensor(Role::$role);

            fn from_argument(value: &'a ArgumentValue, tensors: &'a [TensorMut]) -> Option<Self> {
                let ArgumentValue::Tensor(number) = value else { return None };
                Some(Self(&tensors[*number]))
            }
        }

        impl<'a> FromArgument<'a> for Vec<$type<'a>> {
            const KIND: ParameterKind = ParameterKind::Tensors(Role::$role);

            fn from_argument(value: &'a ArgumentValue, tensors: &'a [TensorMut]) -> Option<Self> {
                let ArgumentValue::Tensors(numbers) = value else { return None };
                Some(tensors[numbers.clone()].iter().map(|tensor| $type(tensor)).collect())
            }
        }
    )*};
}

tensors! {
    Input: Tensor, Read;
    Output: TensorMut, Write;
    InOut: TensorMut, Update;
}

macro_rules! packed {
    ($($type:ty: $kind:expr, $value:pat, $tensors:ident => $bound:expr;)*) => {$(
        impl FromArgument<'_> for $type {
            const KIND: ParameterKind = $kind;

            fn from_argument(value: &ArgumentValue, $tensors: &[TensorMut]) -> Option<Self> {
                let $value = value else { return None };
                Some($bound)
            }
        }
    )*};
}

packed! {
    Packed: ParameterKind::Packed(Role::Read), &ArgumentValue::Packed(number, coding), tensors =>
        Packed::new(tensors[number].clone().into(), coding);
    PackedMut: ParameterKind::Packed(Role::Write), &ArgumentValue::Packed(number, coding), tensors =>
        PackedMut::new(tensors[number].clone(), coding);
    Vec<Packed>: ParameterKind::PackedList, ArgumentValue::PackedList(members), tensors =>
        members.iter().map(|&(number, coding)| Packed::new(tensors[number].clone().into(), coding)).collect();
    Retiled: ParameterKind::Retiled, &ArgumentValue::Packed(number, coding), tensors =>
        Retiled { plain: tensors[number - 1].clone().into(), tiled: PackedMut::new(tensors[number].clone(), coding) };
}

macro_rules! values {
    ($($type:ty: $kind:ident, $variant:ident($value:ident) => $converted:expr;)*) => {$(
        impl<'a> FromArgument<'a> for $type {
            const KIND: ParameterKind = ParameterKind::$kind;

            fn from_argument(value: &'a ArgumentValue, _: &'a [TensorMut]) -> Option<Self> {
                let ArgumentValue::$variant($value) = value else { return None };
                Some($converted)
            }
        }
    )*};
}

// A number was widened from its parameter's type, so narrowing it loses nothing.
values! {
    Scalar: Scalar, Scalar(scalar) => scalar.clone();
    &'a [Scalar]: Scalars, Scalars(scalars) => scalars;
    &'a [i64]: Ints, Ints(ints) => ints;
    &'a [f32]: Floats, Floats(floats) => floats;
    &'a [bool]: Bools, Bools(bools) => bools;
    &'a str: Text, Text(text) => text;
    bool: Number, Integer(number) => *number != 0;
    i8: Number, Integer(number) => *number as i8;
    i32: Number, Integer(number) => *number as i32;
    i64: Number, Integer(number) => *number;
    u64: Number, Integer(number) => *number as u64;
    aclDataType: Number, Integer(number) => aclDataType(*number as _);
    f32: Number, Float(number) => *number as f32;
    f64: Number, Float(number) => *number;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arguments::OperatorArguments;
    use crate::arguments::RawArgument::{self, Float, Handle, Integer};
    use crate::element_types::{Card, TypeCheck};

    fn null() -> RawArgument<'static> {
        Handle(ffi::Key::of(std::ptr::null_mut()))
    }

    fn no_rules() -> TypeCheck<'static> {
        TypeCheck::new(&[], Card::of(&machine::Product::ATLAS_A2))
    }

    #[test]
    fn plain_values_and_nulls_reach_the_body_unchanged() {
        let parameters = [
            parameter::<u64>("a"),
            parameter::<i8>("b"),
            parameter::<f32>("c"),
            parameter::<aclDataType>("d"),
            parameter::<Option<Output>>("e"),
        ];
        let raw = [Integer(-1), Integer(-3), Float(0.1f32.into()), Integer(-1), null()];
        let arguments = OperatorArguments::copy(&parameters, &raw, &mut no_rules(), false).unwrap();
        let bound = BoundArguments { values: &arguments.values, tensors: &[] };
        assert_eq!(bound.get::<u64>(0), u64::MAX);
        assert_eq!(bound.get::<i8>(1), -3);
        assert_eq!(bound.get::<f32>(2), 0.1);
        assert_eq!(bound.get::<aclDataType>(3), aclDataType::ACL_DT_UNDEFINED);
        assert!(bound.get::<Option<Output>>(4).is_none());
    }

    #[test]
    fn a_null_that_is_not_optional_is_refused_by_name() {
        let refused =
            OperatorArguments::copy(&[parameter::<Ints>("dims")], &[null()], &mut no_rules(), false).err().unwrap();
        assert_eq!(refused.message(), "dims is null");
    }
}
