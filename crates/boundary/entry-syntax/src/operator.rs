//! Reads the declaration of an aclnn operator, which stands for two entry points.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Error, Expr, Ident, Token, Type, parse_quote};

use crate::boundary_types::name_and_argument;
use crate::declaration::Declaration;

/// The type of a parameter in the prototype. What an operator may do with it is for the Rust type to say.
fn c_type(ty: &Type) -> TokenStream {
    match name_and_argument(ty) {
        Some((name, Some(inner))) if name == "Option" => c_type(inner),
        Some((name, None)) => match name.to_string().as_str() {
            "Input" | "ConstOutput" | "ConstInOut" => quote!(*const aclTensor),
            "MutInput" | "Output" | "InOut" => quote!(*mut aclTensor),
            "Packed" | "ConstPackedOutput" => quote!(*const aclTensor),
            "PackedOutput" | "Retiled" => quote!(*mut aclTensor),
            "Inputs" | "ConstOutputs" | "ConstInOuts" | "PackedInputs" => quote!(*const aclTensorList),
            "Outputs" => quote!(*mut aclTensorList),
            "Scalar" => quote!(*const aclScalar),
            "Scalars" => quote!(*const aclScalarList),
            "Ints" => quote!(*const aclIntArray),
            "MutInts" => quote!(*mut aclIntArray),
            "Floats" => quote!(*const aclFloatArray),
            "Bools" => quote!(*const aclBoolArray),
            "Str" => quote!(Text),
            "MutStr" => quote!(MutText),
            _ => ty.to_token_stream(),
        },
        _ => ty.to_token_stream(),
    }
}

/// One list of a `#[takes]`: `a, b: TYPES` or `a | b: TYPES`.
struct TypeRule {
    names: Vec<Ident>,
    is_for_any: bool,
    types: Expr,
}

impl Parse for TypeRule {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let is_for_any = input.peek2(Token![|]);
        let names = if is_for_any {
            Punctuated::<Ident, Token![|]>::parse_separated_nonempty(input)?.into_iter().collect()
        } else {
            Punctuated::<Ident, Token![,]>::parse_separated_nonempty(input)?.into_iter().collect()
        };
        input.parse::<Token![:]>()?;
        let mut types = input.parse()?;
        SetOperators.visit_expr_mut(&mut types);
        Ok(Self { names, is_for_any, types })
    }
}

/// Rewrites `+` and `-` to methods, which a constant can call.
struct SetOperators;

impl VisitMut for SetOperators {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Expr::Binary(syn::ExprBinary { left, op, right, .. }) = expression {
            match op {
                BinOp::Add(_) => *expression = parse_quote!(#left.plus(#right)),
                BinOp::Sub(_) => *expression = parse_quote!(#left.minus(#right)),
                _ => {}
            }
        }
    }
}

fn attributes_named<'a>(operator: &'a Declaration, name: &'a str) -> impl Iterator<Item = &'a Attribute> {
    operator.attributes.iter().filter(move |attribute| attribute.path().is_ident(name))
}

fn type_rules(operator: &Declaration, parameters: &[&Ident]) -> syn::Result<Vec<TokenStream>> {
    let mut rules = Vec::new();
    for attribute in attributes_named(operator, "takes") {
        for rule in attribute.parse_args_with(Punctuated::<TypeRule, Token![;]>::parse_terminated)? {
            let TypeRule { names, is_for_any, types } = rule;
            let mut bits = 0u64;
            for name in names {
                let position = parameters.iter().position(|&parameter| *parameter == name);
                bits |= 1 << position.ok_or_else(|| Error::new(name.span(), "the operator has no such parameter"))?;
            }
            rules.push(quote!(TypeRule { parameters: #bits, types: #types, is_for_any: #is_for_any }));
        }
    }
    if rules.is_empty() {
        let problem = "an operator with a body needs `#[takes(...)]`, the element types that it takes on a card";
        return Err(Error::new(operator.signature.ident.span(), problem));
    }
    Ok(rules)
}

/// What C calls a parameter.
pub fn label(name: &Ident) -> String {
    name.unraw().to_string().trim_end_matches('_').to_owned()
}

/// The declaration as the static `data`. Whatever is added here is compiled for every operator.
pub fn description(operator: &Declaration, data: &Ident) -> syn::Result<TokenStream> {
    let Declaration { signature, body, .. } = operator;
    let syn::Signature { ident, inputs, output, .. } = signature;
    let text = ident.to_string();
    let (names, types): (Vec<_>, Vec<_>) = operator.parameters()?.into_iter().unzip();
    let labels = names.iter().map(|name| label(name));
    let indices = 0..names.len();
    let is_fused = output.to_token_stream().into_iter().any(|token| token.to_string() == "Fused");
    let variant = if is_fused { quote!(Fused) } else { quote!(Single) };
    let rules = type_rules(operator, &names)?;
    let on_card = attributes_named(operator, "on_card").next();
    let on_card = on_card.map_or_else(|| Ok(format_ident!("MakesDense")), Attribute::parse_args)?;
    let test = format_ident!("{ident}_takes_the_types_of_the_table");
    Ok(quote! {
        #[allow(non_upper_case_globals, non_snake_case, clippy::too_many_arguments)]
        static #data: crate::executor::Operator = {
            fn body(#inputs) #output #body
            crate::executor::Operator {
                name: #text,
                parameters: &[#(crate::parameters::parameter::<#types>(#labels)),*],
                types: {
                    use crate::element_types::*;
                    &[#(#rules),*]
                },
                on_card: crate::executor::OnCard::#on_card,
                body: crate::executor::OperatorBody::#variant(|arguments| body(#(arguments.get(#indices)),*)),
            }
        };

        #[cfg(test)]
        #[test]
        #[allow(non_snake_case)]
        fn #test() {
            crate::type_table::assert_agrees(&#data);
        }
    })
}

/// The names of the parameters before `workspaceSize`, and their types in the prototype.
pub fn c_parameters(operator: &Declaration) -> syn::Result<Vec<(&Ident, TokenStream)>> {
    Ok(operator.parameters()?.into_iter().map(|(name, ty)| (name, c_type(ty))).collect())
}

/// The arguments of `#[entry]` that both phases have.
pub fn service(operator: &Declaration) -> TokenStream {
    if operator.body.is_some() { quote!(opapi) } else { quote!(opapi, unsupported) }
}

/// `NAMEGetWorkspaceSize`, and under `#[max_workspace]` also `NAMEGetMaxWorkspaceSize`, which plans the same.
pub fn first_phases(operator: &Declaration) -> Vec<Ident> {
    let name = &operator.signature.ident;
    let most = attributes_named(operator, "max_workspace").map(|_| format_ident!("{name}GetMaxWorkspaceSize"));
    [format_ident!("{name}GetWorkspaceSize")].into_iter().chain(most).collect()
}

/// The phases as the header generator reads other entry points.
pub fn prototypes(operator: &Declaration) -> syn::Result<TokenStream> {
    const OURS: [&str; 3] = ["takes", "on_card", "max_workspace"];
    let is_ours = |attribute: &Attribute| OURS.iter().any(|name| attribute.path().is_ident(name));
    let attributes = operator.attributes.iter().filter(|attribute| !is_ours(attribute));
    let name = &operator.signature.ident;
    let (names, types): (Vec<_>, Vec<_>) = c_parameters(operator)?.into_iter().unzip();
    let service = service(operator);
    let phases = first_phases(operator);
    let (first, most) = (&phases[0], &phases[1..]);
    let parameters = quote!(#(#names: #types,)* workspaceSize: Out<u64>, executor: Out<*mut aclOpExecutor>);
    let about_most =
        format!(" As `{first}`. The size serves any lengths of sequences, so a captured graph can keep it.");
    let about_second = format!(" Queues what `{first}` planned.");
    Ok(quote! {
        #(#attributes)*
        #[entry(#service)]
        pub fn #first(#parameters) -> Reply {}

        #(
            #[doc = #about_most]
            #[entry(#service)]
            pub fn #most(#parameters) -> Reply {}
        )*

        #[doc = #about_second]
        #[entry(#service)]
        pub fn #name(workspace: Addr, workspaceSize: u64, executor: *mut aclOpExecutor, stream: aclrtStream) -> Reply {}
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(declaration: &str) -> String {
        description(&syn::parse_str(declaration).unwrap(), &format_ident!("DATA")).unwrap_err().to_string()
    }

    #[test]
    fn a_simulated_operator_needs_a_rule_about_its_own_parameters() {
        assert!(error("fn aclnnNeg(x: Input) -> Plan {}").contains("needs `#[takes(...)]`"));
        assert!(error("#[takes(y: FLOATS)] fn aclnnNeg(x: Input) -> Plan {}").contains("no such parameter"));
    }
}
