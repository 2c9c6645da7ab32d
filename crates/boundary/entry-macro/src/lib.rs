//! The `#[entry]` attribute. `ffi` re-exports and documents it.
#![forbid(unsafe_code)]

use entry_syntax::{Arguments, Declaration, Output, Service, raw_pointer};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Error, Type, parse_macro_input};

/// How many floating-point arguments go in registers, on every CPU that `ffi` knows.
const FLOAT_REGISTERS: usize = 8;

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

fn last_name(ty: &Type) -> String {
    let last = if let Type::Path(path) = ty { path.path.segments.last() } else { None };
    last.map(|segment| segment.ident.to_string()).unwrap_or_default()
}

fn expand(arguments: &Arguments, declaration: &Declaration) -> syn::Result<TokenStream> {
    let Declaration { attributes, visibility, signature, body } = declaration;
    let name = &signature.ident;
    if body.is_none() && arguments.service != Service::Unsupported {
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
    let status = quote!(<Api as ::ffi::Api>::Status);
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
    let [address, site, show, result] =
        ["address", "site", "show", "result"].map(|name| Ident::new(name, Span::mixed_site()));
    let labels = names.iter().map(|name| name.unraw().to_string()).collect::<Vec<_>>().join(" ");
    let can_fail = matches!(declaration.output(), Output::Status | Output::Fallible(_));
    let shown = parameters.iter().map(|&(name, ty)| match last_name(ty).as_str() {
        "Text" => quote!(::ffi::argument::Argument::Text(#name.addr())),
        "Out" => quote!((&::ffi::argument::Target(&#name)).argument()),
        _ => quote!((&::ffi::argument::Given(&#name)).argument()),
    });
    // The return address comes in the last register for floating-point arguments.
    let floats = parameters.iter().filter(|(_, ty)| matches!(last_name(ty).as_str(), "f32" | "f64")).count();
    let padding = (floats + 1..FLOAT_REGISTERS).map(|_| quote!(_: f64));
    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(non_snake_case, dead_code, unsafe_code, unused_imports, clippy::all, clippy::undocumented_unsafe_blocks)]
        #visibility mod #name {
            use super::*;

            pub type Pointer = unsafe extern "C" fn(#(#raw_types),*) -> #returned;

            #[unsafe(link_section = "npushim_entries")]
            pub static ENTRY: ::ffi::Entry = ::ffi::Entry::new(#text, #labels, #can_fail);

            /// The vendor's function of this name.
            pub fn vendor() -> ::ffi::Reply<Pointer> {
                let #address = ENTRY.vendor_address::<Api>()?;
                // The vendor's function has the signature declared here.
                Ok(unsafe { ::std::mem::transmute::<*mut ::std::ffi::c_void, Pointer>(#address) })
            }

            #[unsafe(naked)]
            #[unsafe(export_name = #symbol)]
            pub unsafe extern "C" fn export(#(#names: #raw_types),*) -> #returned {
                ::ffi::jump_with_return_address!(route)
            }

            // Kept apart from `serve`, so that it needs no frame and ends in a jump.
            unsafe extern "C" fn route(#(#names: #raw_types,)* #(#padding,)* #site: f64) -> #returned {
                match ENTRY.shortcut(::ffi::Service::#service) {
                    Some(#address) => unsafe { ::std::mem::transmute::<*mut ::std::ffi::c_void, Pointer>(#address)(#(#names),*) },
                    None => unsafe { serve(#(#names,)* #site) },
                }
            }

            #[inline(never)]
            unsafe extern "C" fn serve(#(#names: #raw_types,)* #site: f64) -> #returned {
                use ::ffi::argument::{Fallback as _, Preferred as _};
                ::ffi::dispatch::<Api, #returned>(
                    &ENTRY,
                    ::ffi::Service::#service,
                    #site.to_bits() as usize,
                    move |#show| #show(&[#(#shown),*]),
                    |#result, #show| #show((&::ffi::argument::Given(#result)).argument()),
                    || vendor().map(|#address| unsafe { #address(#(#names),*) }),
                    || #served,
                )
            }
        }
    })
}
