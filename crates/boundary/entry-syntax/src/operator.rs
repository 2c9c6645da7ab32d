//! Reads the declaration of an aclnn operator, which stands for two entry points.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Type;
use syn::ext::IdentExt;

use crate::boundary_types::name_and_argument;
use crate::declaration::Declaration;

/// The type of a parameter in the prototype. What an operator may do with it is for the Rust type to say.
fn c_type(ty: &Type) -> TokenStream {
    match name_and_argument(ty) {
        Some((name, Some(inner))) if name == "Option" => c_type(inner),
        Some((name, None)) => match name.to_string().as_str() {
            "Input" | "ConstOutput" | "ConstInOut" => quote!(*const aclTensor),
            "MutInput" | "Output" | "InOut" => quote!(*mut aclTensor),
            "Inputs" | "ConstOutputs" => quote!(*const aclTensorList),
            "Outputs" => quote!(*mut aclTensorList),
            "Scalar" => quote!(*const aclScalar),
            "Scalars" => quote!(*const aclScalarList),
            "Ints" => quote!(*const aclIntArray),
            "Bools" => quote!(*const aclBoolArray),
            "Str" => quote!(Text),
            "MutStr" => quote!(MutText),
            _ => ty.to_token_stream(),
        },
        _ => ty.to_token_stream(),
    }
}

/// The first phase: the declaration as a static, and one call. Whatever is added here is compiled for every operator.
fn first_phase(operator: &Declaration) -> syn::Result<TokenStream> {
    let Declaration { signature, body, .. } = operator;
    let syn::Signature { ident, inputs, output, .. } = signature;
    let text = ident.to_string();
    let (names, types): (Vec<_>, Vec<_>) = operator.parameters()?.into_iter().unzip();
    let labels = names.iter().map(|name| name.unraw().to_string().trim_end_matches('_').to_owned());
    let indices = 0..names.len();
    let is_fused = output.to_token_stream().into_iter().any(|token| token.to_string() == "Fused");
    let variant = if is_fused { quote!(Fused) } else { quote!(Single) };
    Ok(quote!({
        fn body(#inputs) #output #body
        static OPERATOR: crate::executor::Operator = crate::executor::Operator {
            name: #text,
            parameters: &[#(crate::parameters::parameter::<#types>(#labels)),*],
            body: crate::executor::OperatorBody::#variant(|arguments| body(#(arguments.get(#indices)),*)),
        };
        crate::executor::plan(&OPERATOR, &[#(#names.into()),*], workspaceSize, executor)
    }))
}

/// The two `#[entry]` functions of an operator: `NAMEGetWorkspaceSize` and `NAME`.
pub fn entry_points(operator: &Declaration) -> syn::Result<TokenStream> {
    let attributes = &operator.attributes;
    let name = &operator.signature.ident;
    let parameters = operator.parameters()?.into_iter().map(|(name, ty)| {
        let ty = c_type(ty);
        quote!(#name: #ty)
    });
    let mut service = quote!(opapi, unsupported);
    let mut plan = quote!(;);
    let mut launch = quote!(;);
    if operator.body.is_some() {
        let text = name.to_string();
        service = quote!(opapi);
        plan = first_phase(operator)?;
        launch = quote!({ crate::executor::launch(#text, workspace, workspaceSize, executor, stream) });
    }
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
