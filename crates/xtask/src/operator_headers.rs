//! The headers of operators. Each `#[operator(STEM)]` names its own, so no list of them is kept.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use entry_syntax::{Declaration, operator};
use quote::ToTokens;
use syn::{Ident, Item};

use crate::files;
use crate::manifest::Header;

/// One header for each stem in `pattern`'s sources, with the stem in place of the `*` in its path.
pub fn expand(pattern: &Header) -> Result<Vec<Header>> {
    let mut by_stem = BTreeMap::<String, String>::new();
    for listed in &pattern.sources {
        for path in files::files_below(listed)? {
            collect(&files::read_text(&path)?, &mut by_stem).with_context(|| format!("in {}", path.display()))?;
        }
    }
    let header = |(stem, rust): (String, String)| Header {
        path: pattern.path.replace('*', &stem),
        sources: Vec::new(),
        rust,
        ..pattern.clone()
    };
    Ok(by_stem.into_iter().map(header).collect())
}

fn collect(text: &str, by_stem: &mut BTreeMap<String, String>) -> Result<()> {
    for item in syn::parse_file(text)?.items.iter().filter(|item| matches!(item, Item::Fn(_) | Item::Verbatim(_))) {
        let mut declaration: Declaration = syn::parse2(item.to_token_stream())?;
        let marks = |attribute: &syn::Attribute| attribute.path().is_ident("operator");
        let Some(position) = declaration.attributes.iter().position(marks) else { continue };
        let stem: Ident = declaration.attributes.remove(position).parse_args()?;
        *by_stem.entry(stem.to_string()).or_default() += &operator::entry_points(&declaration)?.to_string();
    }
    Ok(())
}
