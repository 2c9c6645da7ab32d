//! What `#[entry]` expands to: the body as a plain function, and a module of the same name that holds its export.

use entry_syntax::{Arguments, Declaration, Direction, Parameter, Returns, Service, Shape};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Error;
use syn::ext::IdentExt;

/// How many floating-point arguments go in registers, on every CPU that `ffi` knows. The last of those registers
/// carries the return address.
const FLOAT_REGISTERS: usize = 8;

pub fn expand(arguments: &Arguments, declaration: &Declaration) -> syn::Result<TokenStream> {
    let name = &declaration.signature.ident;
    if declaration.body.is_none() && arguments.service != Service::Unsupported {
        return Err(Error::new(name.span(), "an entry point has a body unless it is `unsupported`"));
    }
    let parameters = declaration.c_parameters()?;
    let padding = padding(name, parameters.iter().filter(|it| is_float(it)).count())?;

    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
    let raw_types: Vec<_> = parameters.iter().map(raw_type).collect();
    let returned = match declaration.output() {
        Returns::Status => quote!(<Api as ::ffi::Api>::Status),
        Returns::Fallible(value) | Returns::Value(value) => value.to_token_stream(),
        Returns::Nothing => quote!(()),
    };
    let function = function(declaration, &parameters);
    let body = call_of_body(declaration, &parameters);
    let shown = parameters.iter().map(shown);
    let floats_are_counted = floats_are_counted(&parameters);

    let visibility = &declaration.visibility;
    let text = name.to_string();
    let symbol = arguments.symbol(name);
    let service = Ident::new(&format!("{:?}", arguments.service), Span::call_site());
    let labels = parameters.iter().map(label).collect::<Vec<_>>().join(" ");
    let can_fail = matches!(declaration.output(), Returns::Status | Returns::Fallible(_));
    // These cannot collide with a parameter's name.
    let [address, site, show, result] =
        ["address", "site", "show", "result"].map(|name| Ident::new(name, Span::mixed_site()));
    let shortcut = (arguments.service != Service::Local).then(|| {
        quote! {
            let #address = ::ffi::call::direct_address(&ENTRY);
            if #address as usize != 0 {
                return unsafe { ::std::mem::transmute::<*mut ::std::ffi::c_void, Pointer>(#address)(#(#names),*) };
            }
        }
    });
    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(non_snake_case, dead_code, unsafe_code, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
        #visibility mod #name {
            use super::*;
            use ::ffi::call::argument::{Fallback as _, Preferred as _};

            #floats_are_counted

            pub type Pointer = unsafe extern "C" fn(#(#raw_types),*) -> #returned;

            #[unsafe(link_section = "npushim_entries")]
            static ENTRY: ::ffi::call::Entry =
                ::ffi::call::Entry::new(#text, #labels, #can_fail, <Api as ::ffi::Api>::ADVICE);

            /// The vendor's function of this name, which has the signature declared here.
            #[inline]
            pub fn vendor() -> ::ffi::Reply<Pointer> {
                match ::ffi::call::vendor_address::<Api>(&ENTRY) {
                    Ok(#address) => Ok(unsafe { ::std::mem::transmute::<*mut ::std::ffi::c_void, Pointer>(#address) }),
                    Err(#result) => Err(#result),
                }
            }

            #[unsafe(naked)]
            #[unsafe(export_name = #symbol)]
            pub unsafe extern "C" fn export(#(#names: #raw_types),*) -> #returned {
                ::ffi::jump_with_return_address!(route)
            }

            // Kept apart from `serve`, so that it needs no frame and ends in a jump.
            unsafe extern "C" fn route(#(#names: #raw_types,)* #padding #site: f64) -> #returned {
                #shortcut
                unsafe { serve(#(#names,)* #site) }
            }

            #[inline(never)]
            unsafe extern "C" fn serve(#(#names: #raw_types,)* #site: f64) -> #returned {
                let #result = RawArguments(#(#names),*);
                ::ffi::call::serve::<Api, #returned>(&ENTRY, ::ffi::call::Service::#service, #site.to_bits() as usize, &#result)
            }

            /// Only `serve` makes one, of what the C caller vouches for.
            struct RawArguments(#(#raw_types),*);

            impl ::ffi::call::Parts<#returned> for RawArguments {
                fn show_arguments(&self, #show: &mut dyn FnMut(&[::ffi::call::argument::Argument])) {
                    let Self(#(#names),*) = *self;
                    #show(&[#(#shown),*]);
                }

                fn show_result<'a>(&self, #result: &'a #returned) -> ::ffi::call::argument::Argument<'a> {
                    (&::ffi::call::argument::Given(#result)).argument()
                }

                fn forward(&self) -> ::ffi::Reply<#returned> {
                    let Self(#(#names),*) = *self;
                    match vendor() {
                        Ok(#address) => Ok(unsafe { #address(#(#names),*) }),
                        Err(#result) => Err(#result),
                    }
                }

                fn body(&self) -> ::ffi::Reply<#returned> {
                    let Self(#(#names),*) = *self;
                    #body
                }
            }
        }
    })
}

/// The parameters that fill the floating-point registers between an export's own `floats` and its return address.
pub fn padding(name: &Ident, floats: usize) -> syn::Result<TokenStream> {
    let spare = (FLOAT_REGISTERS - 1).checked_sub(floats);
    let spare =
        spare.ok_or_else(|| Error::new(name.span(), "an export can carry at most seven floating-point parameters"))?;
    Ok((0..spare).map(|_| quote!(_: f64,)).collect())
}

fn label(parameter: &Parameter) -> String {
    parameter.name.unraw().to_string()
}

fn is_float(parameter: &Parameter) -> bool {
    matches!(parameter.ty, syn::Type::Path(path) if path.path.is_ident("f32") || path.path.is_ident("f64"))
}

/// Floats are counted by their spelling. This has the compiler prove that no other parameter hides one.
fn floats_are_counted(parameters: &[Parameter]) -> TokenStream {
    let others = parameters.iter().filter(|parameter| parameter.pointer.is_none() && !is_float(parameter));
    let types = others.map(|parameter| parameter.ty);
    quote! {
        const _: () = ::ffi::pointer::refuse_hidden_float(false #(|| <#types as ::ffi::pointer::ByValue>::HAS_FLOAT)*);
    }
}

fn raw_type(parameter: &Parameter) -> TokenStream {
    match &parameter.pointer {
        Some(pointer) => pointer.raw().into_token_stream(),
        None => parameter.ty.to_token_stream(),
    }
}

fn is_in_a_count(name: &Ident, parameters: &[Parameter]) -> bool {
    fn mentions(tokens: TokenStream, name: &Ident) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(word) => word == *name,
            TokenTree::Group(group) => mentions(group.stream(), name),
            _ => false,
        })
    }
    parameters.iter().any(|parameter| mentions(parameter.count.to_token_stream(), name))
}

/// The declaration as plain Rust. One without a body still has its types checked.
fn function(declaration: &Declaration, parameters: &[Parameter]) -> TokenStream {
    let Declaration { attributes, visibility, body, .. } = declaration;
    let signature = declaration.plain_signature();
    let Some(body) = body else {
        let types = parameters.iter().map(|parameter| parameter.ty);
        let output = &signature.output;
        return quote!(const _: Option<fn(#(#types),*) #output> = None;);
    };
    // `deprecated` is meant for the header.
    let attributes = attributes.iter().filter(|attribute| !attribute.path().is_ident("deprecated"));
    // The export reads the counts, so a body may have no use for them.
    let counted = parameters.iter().filter(|parameter| is_in_a_count(parameter.name, parameters)).map(|it| it.name);
    let statements = &body.stmts;
    quote! {
        #(#attributes)*
        #[allow(non_snake_case, clippy::too_many_arguments)]
        #visibility #signature {
            #(_ = &#counted;)*
            #(#statements)*
        }
    }
}

/// Wraps the raw pointers, and calls the body. Arrays come last, so that a count may read another parameter.
fn call_of_body(declaration: &Declaration, parameters: &[Parameter]) -> TokenStream {
    let count_name = Ident::new("count", Span::mixed_site());
    let mut values = TokenStream::new();
    let mut arrays = TokenStream::new();
    for parameter in parameters.iter().filter(|parameter| parameter.pointer.is_some()) {
        let Parameter { name, ty, count, .. } = parameter;
        let label = label(parameter);
        match count {
            None => values.extend(quote!(let #name = unsafe { <#ty>::new(#name, #label) };)),
            Some(count) => arrays.extend(quote! {
                let #count_name = (#count) as i128;
                let #name = unsafe { <#ty>::new(#name, #count_name, #label) };
            }),
        }
    }
    if declaration.body.is_none() {
        return quote!(Err(::ffi::Rejection::not_simulated()));
    }
    let name = &declaration.signature.ident;
    let names = parameters.iter().map(|parameter| parameter.name);
    let call = quote!(super::#name(#(#names),*));
    let reply = match declaration.output() {
        Returns::Status => quote! {
            match (#call) as Reply {
                Ok(()) => Ok(::ffi::Status::SUCCESS),
                Err(rejection) => Err(rejection),
            }
        },
        Returns::Fallible(_) => call,
        Returns::Value(_) | Returns::Nothing => quote!(Ok(#call)),
    };
    quote!(#values #arrays #reply)
}

/// The argument as the trace shows it.
fn shown(parameter: &Parameter) -> TokenStream {
    let name = parameter.name;
    match parameter.pointer.as_ref().map(|pointer| (pointer.shape, pointer.direction)) {
        Some((Shape::Text, _)) => quote!(::ffi::call::argument::Argument::Text(#name.addr())),
        Some((Shape::Value, Direction::Out)) => quote!((&::ffi::call::argument::Target(&#name)).argument()),
        _ => quote!((&::ffi::call::argument::Given(&#name)).argument()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_floats(count: usize) -> syn::Result<TokenStream> {
        let parameters: String = (0..count).map(|index| format!("x{index}: f64,")).collect();
        expand(&syn::parse_str("")?, &syn::parse_str(&format!("fn f({parameters}) {{}}"))?)
    }

    #[test]
    fn an_eighth_float_is_an_error() {
        assert!(with_floats(7).is_ok());
        assert!(with_floats(8).unwrap_err().to_string().contains("at most seven"));
    }
}
