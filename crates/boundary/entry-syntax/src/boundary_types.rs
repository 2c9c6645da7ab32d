//! The safe types of `ffi`, and the C types that they stand for.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, GenericArgument, Ident, PatType, PathArguments, Type, parse_quote};

/// What a function does with the memory behind a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Only reads it.
    In,
    /// Writes it, and may read it first.
    Out,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Value,
    Array,
    Text,
}

/// One of the types of `ffi::pointer`.
pub struct Pointer {
    pub direction: Direction,
    pub shape: Shape,
    /// Whether C declares its target `const`.
    pub is_const: bool,
    pub target: Type,
}

impl Pointer {
    pub fn of(ty: &Type) -> Option<Self> {
        let (name, argument) = name_and_argument(ty)?;
        let (direction, shape, is_const) = match name.to_string().as_str() {
            "In" => (Direction::In, Shape::Value, true),
            "MutIn" => (Direction::In, Shape::Value, false),
            "Out" => (Direction::Out, Shape::Value, false),
            "InArray" => (Direction::In, Shape::Array, true),
            "MutInArray" => (Direction::In, Shape::Array, false),
            "OutArray" => (Direction::Out, Shape::Array, false),
            "Text" => (Direction::In, Shape::Text, true),
            "MutText" => (Direction::In, Shape::Text, false),
            _ => return None,
        };
        let target = if shape == Shape::Text { parse_quote!(::std::ffi::c_char) } else { argument?.clone() };
        Some(Self { direction, shape, is_const, target })
    }

    /// The raw pointer that C passes.
    pub fn raw(&self) -> Type {
        let target = &self.target;
        if self.is_const { parse_quote!(*const #target) } else { parse_quote!(*mut #target) }
    }
}

fn generic_arguments(ty: &Type) -> impl Iterator<Item = &GenericArgument> {
    let last = if let Type::Path(path) = ty { path.path.segments.last() } else { None };
    let list = match last.map(|segment| &segment.arguments) {
        Some(PathArguments::AngleBracketed(list)) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}

pub(crate) fn names_lifetime(ty: &Type) -> bool {
    generic_arguments(ty).any(|argument| matches!(argument, GenericArgument::Lifetime(_)))
}

/// Splits `Name<Argument>` or `Name`.
pub(crate) fn name_and_argument(ty: &Type) -> Option<(&Ident, Option<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let argument = generic_arguments(ty).find_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    });
    Some((&path.path.segments.last()?.ident, argument))
}

/// Rewrites every boundary type that it visits to the type that C sees, and drops the counts.
pub struct AsC;

impl VisitMut for AsC {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Some(pointer) = Pointer::of(ty) {
            *ty = pointer.raw();
        } else if let Some((name, _)) = name_and_argument(ty) {
            match name.to_string().as_str() {
                "Addr" => *ty = parse_quote!(*mut c_void),
                "ConstAddr" => *ty = parse_quote!(*const c_void),
                "Void" => *ty = parse_quote!(c_void),
                "CBool" => *ty = parse_quote!(bool),
                _ => {}
            }
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_pat_type_mut(&mut self, parameter: &mut PatType) {
        parameter.attrs.retain(|attribute: &Attribute| !attribute.path().is_ident("count"));
        visit_mut::visit_pat_type_mut(self, parameter);
    }
}

#[cfg(test)]
mod tests {
    use quote::ToTokens;

    use super::*;

    fn as_c(ty: &str) -> String {
        let mut ty: Type = syn::parse_str(ty).unwrap();
        AsC.visit_type_mut(&mut ty);
        ty.to_token_stream().to_string().replace("* ", "*")
    }

    #[test]
    fn nested_boundary_types_become_c_types() {
        assert_eq!(as_c("Out<ConstAddr>"), "*mut *const c_void");
        assert_eq!(as_c("MutInArray<Void<u64>>"), "*mut c_void");
        assert_eq!(as_c("InArray<CBool>"), "*const bool");
    }
}
