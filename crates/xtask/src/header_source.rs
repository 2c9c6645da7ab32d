//! Reduces a header's Rust sources to the items that C sees, in the form that cbindgen reads.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use entry_syntax::{Arguments, AsC, Declaration, Output, Service};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Item, Meta, Type, Visibility, parse_quote};

use crate::files;
use crate::manifest::Header;

#[derive(Default)]
pub struct HeaderSource {
    pub rust: String,
    /// Every type, whether or not a function uses it.
    pub types: Vec<String>,
    /// The Rust type of each constant.
    pub constants: BTreeMap<String, String>,
}

impl HeaderSource {
    pub fn read(header: &Header) -> Result<Self> {
        let mut source = Self::default();
        for listed in &header.sources {
            for path in files::files_below(listed)? {
                source.add_file(&files::read_text(&path)?, header).with_context(|| format!("in {}", path.display()))?;
            }
        }
        source.add_file(&header.rust, header)?;
        Ok(source)
    }

    fn add_file(&mut self, text: &str, header: &Header) -> Result<()> {
        syn::parse_file(text)?.items.into_iter().try_for_each(|item| self.add(item, header.status.as_deref()))
    }

    fn add(&mut self, item: Item, status: Option<&str>) -> Result<()> {
        let public = |visibility: &Visibility| matches!(visibility, Visibility::Public(_));
        let mut item = match item {
            // A function without a body is not a regular item.
            Item::Fn(_) | Item::Verbatim(_) => match prototype(syn::parse2(item.to_token_stream())?, status)? {
                Some(function) => function,
                None => return Ok(()),
            },
            Item::Const(ref constant) if public(&constant.vis) => {
                self.constants.insert(constant.ident.to_string(), constant.ty.to_token_stream().to_string());
                item
            }
            Item::Enum(syn::ItemEnum { ref vis, ref ident, .. })
            | Item::Struct(syn::ItemStruct { ref vis, ref ident, .. })
            | Item::Union(syn::ItemUnion { ref vis, ref ident, .. })
            | Item::Type(syn::ItemType { ref vis, ref ident, .. })
                if public(vis) =>
            {
                self.types.push(ident.to_string());
                item
            }
            _ => return Ok(()),
        };
        AsC.visit_item_mut(&mut item);
        self.rust += &format!("{}\n", item.to_token_stream());
        Ok(())
    }
}

/// The C function that `#[entry]` makes of `declaration`, if it is an entry point.
fn prototype(declaration: Declaration, status: Option<&str>) -> Result<Option<Item>> {
    let is_entry = |attribute: &&Attribute| attribute.path().is_ident("entry");
    let Some(entry) = declaration.attributes.iter().find(is_entry) else { return Ok(None) };
    let unsupported =
        matches!(entry.meta, Meta::List(_)) && entry.parse_args::<Arguments>()?.service == Service::Unsupported;
    let note = unsupported.then(|| quote!(#[doc = " Not simulated; forwarded on the vendor backend."]));

    let returned: Type = match declaration.output() {
        Output::Status => syn::parse_str(status.context("the header needs a `status` type in sdk.toml")?)?,
        Output::Fallible(value) | Output::Value(value) => value.clone(),
        Output::Nothing => parse_quote!(()),
    };
    let attributes = declaration.attributes.iter().filter(|attribute| !is_entry(attribute));
    let (name, inputs) = (&declaration.signature.ident, &declaration.signature.inputs);
    Ok(Some(parse_quote! {
        #(#attributes)* #note
        #[unsafe(no_mangle)]
        pub extern "C" fn #name(#inputs) -> #returned {}
    }))
}
