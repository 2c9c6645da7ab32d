//! Reads the declaration of an entry point. The `#[entry]` macro and the header generator both start
//! here, so an export and its prototype cannot disagree.
#![forbid(unsafe_code)]

pub mod operator;

use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Error, FnArg, GenericArgument, Ident, Pat, PathArguments, ReturnType, Signature, Token};
use syn::{Type, Visibility, parse_quote};

/// How calls of an entry point are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// By the body on the simulator; forwarded on the vendor backend.
    Simulated,
    /// As `Simulated`, but the body needs no machine, so it also works in a forked child.
    Pure,
    /// By the body on both backends.
    Local,
    /// Refused on the simulator; forwarded on the vendor backend.
    Unsupported,
}

/// The arguments of `#[entry(...)]`.
pub struct Arguments {
    /// The vendor's library. Our own C ABI has none, and is exported under its plain name.
    pub library: Option<Ident>,
    pub service: Service,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut words = Punctuated::<Ident, Token![,]>::parse_terminated(input)?.into_iter();
        let library = words.next();
        let service = match words.next() {
            None if library.is_none() => Service::Local,
            None => Service::Simulated,
            Some(word) if word == "pure" => Service::Pure,
            Some(word) if word == "local" => Service::Local,
            Some(word) if word == "unsupported" => Service::Unsupported,
            Some(word) => return Err(Error::new(word.span(), "expected `pure`, `local` or `unsupported`")),
        };
        match words.next() {
            Some(extra) => Err(Error::new(extra.span(), "expected at most a library and a service")),
            None => Ok(Self { library, service }),
        }
    }
}

/// A function under `#[entry]`. An unsupported one needs no body.
pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub body: Option<Block>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: if input.parse::<Option<Token![;]>>()?.is_some() { None } else { Some(input.parse()?) },
        })
    }
}

/// What a function gives back.
pub enum Output<'a> {
    /// `Reply`: the API's status code.
    Status,
    /// `Reply<T>`: a `T`, which on a rejection is its failure value.
    Fallible(&'a Type),
    Value(&'a Type),
    Nothing,
}

impl Declaration {
    pub fn parameters(&self) -> syn::Result<Vec<(&Ident, &Type)>> {
        let named = self.signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(pattern) => Ok((&pattern.ident, &*typed.ty)),
                other => Err(Error::new_spanned(other, "a C parameter needs a plain name")),
            },
            FnArg::Receiver(receiver) => Err(Error::new_spanned(receiver, "an entry point is a free function")),
        });
        named.collect()
    }

    pub fn output(&self) -> Output<'_> {
        let ReturnType::Type(_, returned) = &self.signature.output else { return Output::Nothing };
        match name_and_argument(returned) {
            Some((name, None)) if name == "Reply" => Output::Status,
            Some((name, Some(value))) if name == "Reply" => Output::Fallible(value),
            _ => Output::Value(returned),
        }
    }
}

/// Splits `Name<Argument>` or `Name`.
fn name_and_argument(ty: &Type) -> Option<(&Ident, Option<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first() {
            Some(GenericArgument::Type(argument)) => Some(argument),
            _ => None,
        },
        _ => None,
    };
    Some((&last.ident, argument))
}

/// The raw pointer that stands for a checked one (`Out<T>`, `In<T>`, `Text`), if `ty` is such.
pub fn raw_pointer(ty: &Type) -> Option<Type> {
    match name_and_argument(ty)? {
        (name, Some(target)) if name == "Out" => Some(parse_quote!(*mut #target)),
        (name, Some(target)) if name == "In" => Some(parse_quote!(*const #target)),
        (name, None) if name == "Text" => Some(parse_quote!(*const ::std::ffi::c_char)),
        _ => None,
    }
}

/// Rewrites every boundary type that it visits to the pointer that C sees.
pub struct AsC;

impl VisitMut for AsC {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match (raw_pointer(ty), name_and_argument(ty)) {
            (Some(pointer), _) => *ty = pointer,
            (_, Some((name, None))) if name == "Addr" => *ty = parse_quote!(*mut c_void),
            (_, Some((name, None))) if name == "ConstAddr" => *ty = parse_quote!(*const c_void),
            _ => {}
        }
        visit_mut::visit_type_mut(self, ty);
    }
}

#[cfg(test)]
mod tests {
    use quote::{ToTokens, quote};

    use super::*;

    #[test]
    fn nested_boundary_types_become_pointers() {
        let mut ty: Type = parse_quote!(Out<ConstAddr>);
        AsC.visit_type_mut(&mut ty);
        assert_eq!(ty.to_token_stream().to_string(), quote!(*mut *const c_void).to_string());
    }

    #[test]
    fn a_misspelt_service_is_an_error() {
        assert!(syn::parse_str::<Arguments>("ascendcl, unsuported").is_err());
        assert_eq!(syn::parse_str::<Arguments>("").unwrap().service, Service::Local);
    }
}
