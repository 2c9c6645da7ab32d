//! What `#[operator]` expands to. There are a thousand operators, so each gets only the least code that can carry its
//! C arguments to `aclnn`'s `exports`, which does the rest.

use entry_syntax::{Arguments, Declaration, operator};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use crate::entry::padding;

/// The variant of `CArgument` that holds a parameter of a prototype's type, and the type as Rust receives it.
fn passed_as(c_type: &TokenStream) -> (&'static str, TokenStream) {
    match c_type.to_string().as_str() {
        pointer if pointer.starts_with('*') => ("Handle", quote!(*mut c_void)),
        "Text" | "MutText" => ("Text", quote!(*const c_char)),
        "bool" => ("Bool", quote!(bool)),
        "f32" => ("Single", quote!(f32)),
        "f64" => ("Double", quote!(f64)),
        "u64" => ("Unsigned", quote!(u64)),
        "aclDataType" => ("Type", quote!(aclDataType)),
        _ => ("Signed", c_type.clone()),
    }
}

pub fn expand(declaration: &Declaration) -> syn::Result<TokenStream> {
    let name = &declaration.signature.ident;
    let parameters = operator::c_parameters(declaration)?;
    let (variants, types): (Vec<_>, Vec<_>) = parameters.iter().map(|(_, c_type)| passed_as(c_type)).unzip();
    let values: Vec<_> = (0..parameters.len()).map(|position| format_ident!("a{position}")).collect();
    let arguments = variants.iter().zip(&values).map(|(&variant, value)| {
        let widened = (variant == "Signed").then(|| quote!(as i64));
        let variant = Ident::new(variant, Span::call_site());
        quote!(crate::exports::CArgument::#variant(#value #widened))
    });
    let first_padding = padding(name, variants.iter().filter(|it| ["Single", "Double"].contains(it)).count())?;
    let second_padding = padding(name, 0)?;
    let labels: String = parameters.iter().map(|(name, _)| operator::label(name) + " ").collect();

    let data = format_ident!("{name}_OPERATOR");
    let (mut expanded, simulated) = match declaration.body {
        Some(_) => (operator::description(declaration, &data)?, quote!(Some(&#data))),
        None => (TokenStream::new(), quote!(None)),
    };
    let entry: Arguments = syn::parse2(operator::service(declaration))?;
    let mut export = |phase: &Ident, labels: &str, parameters: &TokenStream, call: &TokenStream| {
        let (text, symbol) = (phase.to_string(), entry.symbol(phase));
        expanded.extend(quote! {
            const _: () = {
                #[unsafe(link_section = "npushim_entries")]
                static ENTRY: ::ffi::call::Entry = crate::exports::entry(#text, #labels);
                static EXPORT: crate::exports::Export = crate::exports::Export { entry: &ENTRY, operator: #simulated };

                #[unsafe(naked)]
                #[unsafe(export_name = #symbol)]
                unsafe extern "C" fn export() {
                    ::ffi::jump_with_return_address!(route)
                }

                unsafe extern "C" fn route(#parameters site: f64) -> aclnnStatus {
                    // SAFETY: the C caller vouches for the arguments.
                    unsafe { #call }
                }
            };
        });
    };
    let call = quote!(EXPORT.first_phase(&[#(#arguments),*], size, executor, site));
    for phase in operator::first_phases(declaration) {
        let parameters = quote!(#(#values: #types,)* size: *mut u64, executor: *mut *mut aclOpExecutor, #first_padding);
        export(&phase, &format!("{labels}workspaceSize executor"), &parameters, &call);
    }
    export(
        name,
        "workspace workspaceSize executor stream",
        &quote!(workspace: Addr, size: u64, executor: *mut aclOpExecutor, stream: aclrtStream, #second_padding),
        &quote!(EXPORT.second_phase(workspace, size, executor, stream, site)),
    );
    Ok(expanded)
}
