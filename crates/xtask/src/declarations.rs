//! Reads what C sees of the Rust sources: entry points, types and constants, each with the header that declares it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use entry_syntax::{Arguments, Declaration, Returns, operator};
use quote::ToTokens;
use syn::{Attribute, Ident, Item, Meta, Type, Visibility, parse_quote};

use crate::files;
use crate::manifest::{self, Header, Manifest};

pub struct Declarations {
    /// By path under `include/`.
    pub headers: BTreeMap<String, HeaderContents>,
    /// What is exported, and in no header.
    pub undeclared: Vec<EntryPoint>,
}

pub struct HeaderContents {
    pub header: Header,
    /// In the order of the sources.
    pub items: Vec<Declared>,
}

pub enum Declared {
    EntryPoint(Box<EntryPoint>),
    Constant(Box<syn::ItemConst>),
    Type(Ident, Box<Item>),
}

pub struct EntryPoint {
    pub arguments: Arguments,
    /// Without its `#[entry]` attribute.
    pub declaration: Declaration,
    /// What the export returns.
    pub returned: Type,
}

pub fn read(root: &Path) -> Result<Declarations> {
    let manifests = manifest::load_all(&root.canonicalize()?)?;
    let (patterns, listed): (Vec<_>, Vec<_>) =
        manifests.iter().flat_map(|manifest| &manifest.headers).partition(|header| header.path.contains('*'));

    let mut headers = BTreeMap::new();
    let mut listed_files = BTreeSet::new();
    for header in listed {
        let mut items = Vec::new();
        for path in source_files(header)? {
            items.extend(read_file(&path, header.status.as_deref())?);
            listed_files.insert(path);
        }
        headers.insert(header.path.clone(), HeaderContents { header: header.clone(), items });
    }
    for pattern in patterns {
        for path in source_files(pattern)? {
            add_operators(&path, pattern, &mut headers).with_context(|| format!("in {}", path.display()))?;
        }
    }
    let mut undeclared = Vec::new();
    for manifest in &manifests {
        undeclared.extend(entry_points_outside(&listed_files, manifest)?);
    }
    Ok(Declarations { headers, undeclared })
}

fn rust_files(path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files::files_below(path)?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    Ok(paths)
}

fn source_files(header: &Header) -> Result<Vec<PathBuf>> {
    Ok(header.sources.iter().map(|source| rust_files(source)).collect::<Result<Vec<_>>>()?.concat())
}

fn entry_points_outside(listed_files: &BTreeSet<PathBuf>, manifest: &Manifest) -> Result<Vec<EntryPoint>> {
    let mut entry_points = Vec::new();
    for path in rust_files(&manifest.directory.join("src"))?.iter().filter(|path| !listed_files.contains(*path)) {
        for declared in read_file(path, manifest.status.as_deref())? {
            if let Declared::EntryPoint(entry_point) = declared {
                entry_points.push(*entry_point);
            }
        }
    }
    Ok(entry_points)
}

/// Each `#[operator(STEM)]` goes into the header that has STEM in place of the pattern's `*`.
fn add_operators(path: &Path, pattern: &Header, headers: &mut BTreeMap<String, HeaderContents>) -> Result<()> {
    for item in files::read_rust(path)? {
        let Some((attribute, declaration)) = function_under("operator", &item)? else { continue };
        let stem: Ident = attribute.parse_args()?;
        let header = Header { path: pattern.path.replace('*', &stem.to_string()), ..pattern.clone() };
        let contents = headers.entry(header.path.clone()).or_insert(HeaderContents { header, items: Vec::new() });
        let expanded: syn::File = syn::parse2(operator::prototypes(&declaration)?)?;
        contents.items.extend(read_items(expanded.items, pattern.status.as_deref())?);
    }
    Ok(())
}

fn read_file(path: &Path, status: Option<&str>) -> Result<Vec<Declared>> {
    read_items(files::read_rust(path)?, status).with_context(|| format!("in {}", path.display()))
}

fn read_items(items: Vec<Item>, status: Option<&str>) -> Result<Vec<Declared>> {
    let mut declared = Vec::new();
    for item in items {
        if let Some((attribute, declaration)) = function_under("entry", &item)? {
            declared.push(Declared::EntryPoint(Box::new(EntryPoint::new(&attribute, declaration, status)?)));
            continue;
        }
        match &item {
            Item::Const(constant @ syn::ItemConst { vis: Visibility::Public(_), .. }) => {
                declared.push(Declared::Constant(Box::new(constant.clone())));
            }
            Item::Enum(syn::ItemEnum { vis: Visibility::Public(_), ident, .. })
            | Item::Struct(syn::ItemStruct { vis: Visibility::Public(_), ident, .. })
            | Item::Union(syn::ItemUnion { vis: Visibility::Public(_), ident, .. })
            | Item::Type(syn::ItemType { vis: Visibility::Public(_), ident, .. }) => {
                declared.push(Declared::Type(ident.clone(), Box::new(item)));
            }
            _ => {}
        }
    }
    Ok(declared)
}

/// If `item` is a function with the attribute `name`: that attribute, and the function without it.
fn function_under(name: &str, item: &Item) -> Result<Option<(Attribute, Declaration)>> {
    let is_wanted = |attribute: &Attribute| attribute.path().is_ident(name);
    let mut declaration: Declaration = match item {
        Item::Fn(function) if function.attrs.iter().any(is_wanted) => syn::parse2(function.to_token_stream())?,
        // A function without a body is not a regular item.
        Item::Verbatim(tokens) => syn::parse2(tokens.clone())?,
        _ => return Ok(None),
    };
    let Some(position) = declaration.attributes.iter().position(is_wanted) else { return Ok(None) };
    let attribute = declaration.attributes.remove(position);
    Ok(Some((attribute, declaration)))
}

impl EntryPoint {
    fn new(attribute: &Attribute, declaration: Declaration, status: Option<&str>) -> Result<Self> {
        let arguments = match attribute.meta {
            Meta::List(_) => attribute.parse_args()?,
            _ => syn::parse_str("")?,
        };
        let name = &declaration.signature.ident;
        let returned = match declaration.output() {
            Returns::Status => syn::parse_str(status.with_context(|| format!("{name} needs a `status` in sdk.toml"))?)?,
            Returns::Fallible(value) | Returns::Value(value) => value.clone(),
            Returns::Nothing => parse_quote!(()),
        };
        Ok(Self { arguments, declaration, returned })
    }
}
