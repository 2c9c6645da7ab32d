//! The `#[entry]` attribute. `ffi` re-exports and documents it.
#![forbid(unsafe_code)]

use entry_syntax::{Arguments, Declaration, Output, Service, raw_pointer};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Error, parse_macro_input};

#[proc_macro_attribute]
pub fn entry(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let arguments = parse_macro_input!(arguments as Arguments);
    let declaration = parse_macro_input!(item as Declaration);
    expand(&arguments, &declaration).unwrap_or_else(Error::into_compile_error).into()
}

/// Declares both entry points of an aclnn operator. The argument names its header, and the `aclnn` crate has the rest.
#[proc_macro_attribute]
pub fn operator(header: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    parse_macro_input!(header as Ident);
    let declaration = parse_macro_input!(item as Declaration);
    entry_syntax::operator::entry_points(&declaration).unwrap_or_else(Error::into_compile_error).into()
}

/// The SDK builder and `npushim coverage` read the library and the status back from this name.
fn symbol(arguments: &Arguments, name: &Ident) -> String {
    match (&arguments.library, arguments.service) {
        (None, _) => name.to_string(),
        (Some(library), Service::Unsupported) => format!("npushim_unsupported__{library}__{name}"),
        (Some(library), _) => format!("npushim__{library}__{name}"),
    }
}

fn expand(arguments: &Arguments, declaration: &Declaration) -> syn::Result<TokenStream> {
    let Declaration { attributes, visibility, signature, body } = declaration;
    let name = &signature.ident;
    if body.is_none() != (arguments.service == Service::Unsupported) {
        return Err(Error::new(name.span(), "an entry point has a body unless it is `unsupported`"));
    }

    let parameters = declaration.parameters()?;
    let names: Vec<_> = parameters.iter().map(|(name, _)| name).collect();
    let raw_types: Vec<_> = parameters.iter().map(|&(_, ty)| raw_pointer(ty).unwrap_or_else(|| ty.clone())).collect();
    let checked = parameters.iter().map(|&(name, ty)| {
        let label = name.unraw().to_string();
        // The C caller vouches for its pointers.
        raw_pointer(ty).map_or_else(|| quote!(#name), |_| quote!(unsafe { <#ty>::new(#name, #label) }))
    });

    let call = quote!(super::#name(#(#checked),*));
    let status = quote!(<crate::Api as ::ffi::Api>::Status);
    let (returned, served) = match declaration.output() {
        Output::Status => (status, quote!({ let reply: Reply = #call; reply.map(|()| ::ffi::Status::SUCCESS) })),
        Output::Fallible(value) => (value.to_token_stream(), call),
        Output::Value(value) => (value.to_token_stream(), quote!(Ok(#call))),
        Output::Nothing => (quote!(()), quote!({ #call; Ok(()) })),
    };
    let output = &signature.output;
    let served = if body.is_some() { served } else { quote!(Err(::ffi::Rejection::not_simulated())) };

    // `deprecated` is meant for the header.
    let attributes = attributes.iter().filter(|attribute| !attribute.path().is_ident("deprecated"));
    let function = match body {
        Some(body) => quote! {
            #(#attributes)*
            #[allow(non_snake_case, clippy::too_many_arguments)]
            #visibility #signature #body
        },
        None => {
            let types = parameters.iter().map(|(_, ty)| ty);
            quote!(const _: Option<fn(#(#types),*) #output> = None;)
        }
    };

    let text = name.to_string();
    let symbol = symbol(arguments, name);
    let service = Ident::new(&format!("{:?}", arguments.service), Span::call_site());
    let address = Ident::new("address", Span::mixed_site());
    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(non_snake_case, dead_code, unsafe_code, unused_imports, clippy::all, clippy::undocumented_unsafe_blocks)]
        #visibility mod #name {
            use super::*;

            pub type Pointer = unsafe extern "C" fn(#(#raw_types),*) -> #returned;

            pub static ENTRY: ::ffi::Entry = ::ffi::Entry::new(#text);

            /// The vendor's function of this name.
            pub fn vendor() -> ::ffi::Reply<Pointer> {
                let #address = ENTRY.vendor_address::<crate::Api>()?;
                // The vendor's function has the signature declared here.
                Ok(unsafe { ::std::mem::transmute::<*mut ::std::ffi::c_void, Pointer>(#address) })
            }

            #[unsafe(export_name = #symbol)]
            pub unsafe extern "C" fn export(#(#names: #raw_types),*) -> #returned {
                ::ffi::dispatch::<crate::Api, #returned>(
                    &ENTRY,
                    ::ffi::Service::#service,
                    || vendor().map(|#address| unsafe { #address(#(#names),*) }),
                    || #served,
                )
            }
        }
    })
}
