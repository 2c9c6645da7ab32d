//! The attribute and the signature of an entry point.

use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Error, Expr, FnArg, Ident, Pat, ReturnType, Signature, Token};
use syn::{Type, Visibility};

use crate::boundary_types::{Pointer, Shape, name_and_argument, names_lifetime};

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

impl Arguments {
    /// What the core exports `function` as. It is never a vendor's name, which would capture the calls between the
    /// vendor's own libraries.
    pub fn symbol(&self, function: &Ident) -> String {
        match (&self.library, self.service) {
            (None, _) => function.to_string(),
            (Some(library), Service::Unsupported) => format!("npushim_unsupported__{library}__{function}"),
            (Some(library), _) => format!("npushim__{library}__{function}"),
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
pub enum Returns<'a> {
    /// `Reply`: the API's status code.
    Status,
    /// `Reply<T>`: a `T`, which on a rejection is its failure value.
    Fallible(&'a Type),
    Value(&'a Type),
    Nothing,
}

/// A parameter of an entry point.
pub struct Parameter<'a> {
    pub name: &'a Ident,
    /// As the body sees it.
    pub ty: &'a Type,
    /// If it is one of the types of `ffi::pointer`.
    pub pointer: Option<Pointer>,
    /// The number of an array's elements.
    pub count: Option<Expr>,
}

impl Declaration {
    pub fn c_parameters(&self) -> syn::Result<Vec<Parameter<'_>>> {
        let mut parameters = Vec::new();
        for ((name, ty), input) in self.parameters()?.into_iter().zip(&self.signature.inputs) {
            let FnArg::Typed(typed) = input else { continue };
            let count = typed.attrs.iter().find(|attribute| attribute.path().is_ident("count"));
            let count = count.map(Attribute::parse_args).transpose()?;
            let pointer = Pointer::of(ty);
            let is_array = pointer.as_ref().is_some_and(|pointer| pointer.shape == Shape::Array);
            let problem = match &count {
                None if is_array => "an array needs `#[count(...)]`, the number of elements that its caller promises",
                Some(_) if !is_array => "only an array has a count",
                _ if names_lifetime(ty) => "a pointer lives as long as the call; leave its lifetime out",
                _ => {
                    parameters.push(Parameter { name, ty, pointer, count });
                    continue;
                }
            };
            return Err(Error::new_spanned(input, problem));
        }
        Ok(parameters)
    }

    /// The signature as plain Rust, without the counts.
    pub fn plain_signature(&self) -> Signature {
        let mut signature = self.signature.clone();
        for input in &mut signature.inputs {
            if let FnArg::Typed(typed) = input {
                typed.attrs.retain(|attribute| !attribute.path().is_ident("count"));
            }
        }
        signature
    }

    /// Each parameter's name and type.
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

    pub fn output(&self) -> Returns<'_> {
        let ReturnType::Type(_, returned) = &self.signature.output else { return Returns::Nothing };
        match name_and_argument(returned) {
            Some((name, None)) if name == "Reply" => Returns::Status,
            Some((name, Some(value))) if name == "Reply" => Returns::Fallible(value),
            _ => Returns::Value(returned),
        }
    }
}

#[cfg(test)]
mod tests {
    use quote::ToTokens;

    use super::*;

    fn error(declaration: &str) -> String {
        syn::parse_str::<Declaration>(declaration).unwrap().c_parameters().err().unwrap().to_string()
    }

    #[test]
    fn a_misspelt_service_is_an_error() {
        assert!(syn::parse_str::<Arguments>("ascendcl, unsuported").is_err());
        assert_eq!(syn::parse_str::<Arguments>("").unwrap().service, Service::Local);
    }

    #[test]
    fn an_array_has_its_count() {
        let declaration: Declaration = syn::parse_str("fn f(#[count(2 * n)] pads: InArray<i64>, n: i32);").unwrap();
        let parameters = declaration.c_parameters().unwrap();
        assert_eq!(parameters[0].count.to_token_stream().to_string(), "2 * n");
        assert!(parameters[1].count.is_none());
    }

    #[test]
    fn what_would_let_a_body_leave_its_pointer_is_an_error() {
        assert!(error("fn f(dims: InArray<i64>);").contains("an array needs"));
        assert!(error("fn f(#[count(3)] dims: In<i64>);").contains("only an array"));
        assert!(error("fn f(result: Out<'static, i64>);").contains("lives as long as the call"));
    }
}
