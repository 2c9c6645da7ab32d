//! Reads the declaration of an aclnn operator, which stands for two entry points.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Type};

use crate::{Declaration, name_and_argument};

/// For a parameter type that is not a plain value: its C type, and the method of `Arguments` that takes it in, with
/// that method's first argument if it has a role.
fn conversion(name: &str) -> Option<(Type, TokenStream, Option<TokenStream>)> {
    let (c_type, method, role) = match name {
        "Input" => ("*const aclTensor", "tensor", "Read"),
        "MutInput" => ("*mut aclTensor", "tensor", "Read"),
        "Output" => ("*mut aclTensor", "tensor", "Write"),
        "ConstOutput" => ("*const aclTensor", "tensor", "Write"),
        "InOut" => ("*mut aclTensor", "tensor", "Update"),
        "ConstInOut" => ("*const aclTensor", "tensor", "Update"),
        "Inputs" => ("*const aclTensorList", "tensors", "Read"),
        "Outputs" => ("*mut aclTensorList", "tensors", "Write"),
        "ConstOutputs" => ("*const aclTensorList", "tensors", "Write"),
        "Scalar" => ("*const aclScalar", "scalar", ""),
        "Scalars" => ("*const aclScalarList", "scalars", ""),
        "Ints" => ("*const aclIntArray", "ints", ""),
        "Bools" => ("*const aclBoolArray", "bools", ""),
        "Str" => ("Text", "text", ""),
        "MutStr" => ("Out<c_char>", "mut_text", ""),
        _ => return None,
    };
    let role = syn::parse_str::<Ident>(role).ok().map(|role| quote!(crate::arguments::Role::#role,));
    Some((syn::parse_str(c_type).ok()?, method.parse().ok()?, role))
}

/// The two `#[entry]` functions of an operator: `NAMEGetWorkspaceSize` and `NAME`.
pub fn entry_points(operator: &Declaration) -> syn::Result<TokenStream> {
    let Declaration { attributes, signature, body, .. } = operator;
    let name = &signature.ident;
    let arguments = Ident::new("arguments", Span::mixed_site());
    let (mut parameters, mut taken, mut bound) = (Vec::new(), Vec::new(), Vec::new());
    for (parameter, ty) in operator.parameters()? {
        let (inner, is_optional) = match name_and_argument(ty) {
            Some((name, Some(inner))) if name == "Option" => (inner, true),
            _ => (ty, false),
        };
        let Some((c_type, method, role)) = conversion(&inner.to_token_stream().to_string()) else {
            parameters.push(quote!(#parameter: #ty));
            bound.push(quote!(#parameter));
            continue;
        };
        let label = parameter.unraw().to_string().trim_end_matches('_').to_owned();
        let take = quote!(#arguments.#method(#role #parameter, #label)?);
        let take = if is_optional { quote!(if #parameter.is_null() { None } else { Some(#take) }) } else { take };
        parameters.push(quote!(#parameter: #c_type));
        taken.push(quote!(let #parameter = #take;));
        bound.push(quote!(crate::arguments::Bind::bind(&#parameter, #arguments)));
    }

    let text = name.to_string();
    let (service, plan, launch) = match body {
        None => (quote!(opapi, unsupported), quote!(;), quote!(;)),
        Some(body) => {
            let (inputs, output) = (&signature.inputs, &signature.output);
            let plan = quote!({
                fn body(#inputs) #output #body
                let mut #arguments = crate::arguments::Arguments::default();
                #(#taken)*
                let planner = std::sync::Arc::new(move |#arguments: &[ops::Tensor]| body(#(#bound),*));
                crate::executor::plan(#text, #arguments, planner, workspaceSize, executor)
            });
            (
                quote!(opapi),
                plan,
                quote!({ crate::executor::launch(#text, workspace, workspaceSize, executor, stream) }),
            )
        }
    };
    let first = format_ident!("{name}GetWorkspaceSize");
    let about_second = format!(" Queues what `{first}` planned.");
    Ok(quote! {
        #(#attributes)*
        #[entry(#service)]
        pub fn #first(#(#parameters,)* workspaceSize: Out<u64>, executor: Out<*mut aclOpExecutor>) -> Reply #plan

        #[doc = #about_second]
        #[entry(#service)]
        pub fn #name(workspace: Addr, workspaceSize: u64, executor: *mut aclOpExecutor, stream: aclrtStream) -> Reply
        #launch
    })
}
