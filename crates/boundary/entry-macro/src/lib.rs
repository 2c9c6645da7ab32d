//! The `#[entry]` and `#[operator]` attributes, and `#[derive(AnyBits)]`. `ffi` and `aclnn` document them.
#![forbid(unsafe_code)]

mod any_bits;
mod entry;
mod operator;

use entry_syntax::{Arguments, Declaration};
use proc_macro2::Ident;
use syn::{DeriveInput, Error, parse_macro_input};

#[proc_macro_attribute]
pub fn entry(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let arguments = parse_macro_input!(arguments as Arguments);
    let declaration = parse_macro_input!(item as Declaration);
    entry::expand(&arguments, &declaration).unwrap_or_else(Error::into_compile_error).into()
}

/// Declares both entry points of an aclnn operator. The argument names its header, and the `aclnn` crate has the rest.
#[proc_macro_attribute]
pub fn operator(header: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    parse_macro_input!(header as Ident);
    let declaration = parse_macro_input!(item as Declaration);
    operator::expand(&declaration).unwrap_or_else(Error::into_compile_error).into()
}

#[proc_macro_derive(AnyBits)]
pub fn derive_any_bits(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    any_bits::expand(&parse_macro_input!(item as DeriveInput)).unwrap_or_else(Error::into_compile_error).into()
}
