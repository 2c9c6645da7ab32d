//! What `#[derive(AnyBits)]` expands to.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error};

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &item.ident;
    let types: Vec<_> = match &item.data {
        Data::Struct(data) => data.fields.iter().map(|field| &field.ty).collect(),
        Data::Union(data) => data.fields.named.iter().map(|field| &field.ty).collect(),
        Data::Enum(_) => return Err(Error::new(name.span(), "C may pass any integer; put `#[open_enum]` first")),
    };
    // Naming each field's constant is also the proof that each field has the trait.
    Ok(quote! {
        #[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
        unsafe impl ::ffi::pointer::AnyBits for #name {
            const HAS_FLOAT: bool = false #(|| <#types as ::ffi::pointer::AnyBits>::HAS_FLOAT)*;
        }
    })
}
