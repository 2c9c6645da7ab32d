//! Reads a crate's modules: the names that each defines and imports, and the paths that its code mentions.
//! Code under `#[cfg(test)]` is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use entry_syntax::Declaration;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Ident, Item, ItemMod, ItemUse, LitStr, Meta, Token, UseTree, Visibility};

use crate::files;

/// The segments of a path such as `crate::stream::Work`.
pub type ItemPath = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// Modules are known by their index in the crate's list, where the root is first.
    pub parent: Option<usize>,
    pub children: BTreeMap<String, usize>,
    pub definitions: BTreeSet<String>,
    /// Each name that a `use` brings in, with its path.
    pub imports: Vec<(String, ItemPath)>,
    pub globs: Vec<ItemPath>,
    /// What its code and its private imports name. A re-export alone is no mention.
    pub mentions: BTreeSet<ItemPath>,
}

pub fn load(root_file: &Path) -> Result<Vec<Module>> {
    let mut modules = vec![Module { file: root_file.to_owned(), ..Module::default() }];
    add_items(&mut modules, 0, files::read_rust(root_file)?, root_file.parent().context("a file has a directory")?)?;
    Ok(modules)
}

/// `directory` holds the files of the module's children.
fn add_items(modules: &mut Vec<Module>, index: usize, items: Vec<Item>, directory: &Path) -> Result<()> {
    for item in items.into_iter().filter(|item| !is_for_tests(item)) {
        match item {
            Item::Mod(child) => add_child(modules, index, child, directory)?,
            item => modules[index].add(item),
        }
    }
    Ok(())
}

fn add_child(modules: &mut Vec<Module>, parent: usize, child: ItemMod, directory: &Path) -> Result<()> {
    let name = child.ident.to_string();
    let directory = directory.join(&name);
    let (file, items) = match child.content {
        Some((_, items)) => (modules[parent].file.clone(), items),
        None => {
            let beside = directory.with_extension("rs");
            let file = match child.attrs.iter().find_map(path_attribute) {
                Some(path) => modules[parent].file.with_file_name(path),
                None if beside.is_file() => beside,
                None => directory.join("mod.rs"),
            };
            let items = files::read_rust(&file)?;
            (file, items)
        }
    };
    let index = modules.len();
    modules[parent].children.insert(name, index);
    modules.push(Module { file, parent: Some(parent), ..Module::default() });
    add_items(modules, index, items, &directory)
}

/// The FILE of `#[path = "FILE"]`, or of `#[cfg_attr(CONDITION, path = "FILE")]` whatever the condition.
fn path_attribute(attribute: &Attribute) -> Option<String> {
    let conditional = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap_or_default();
    let setting = conditional.iter().chain([&attribute.meta]).find(|meta| meta.path().is_ident("path"))?;
    let file: LitStr = syn::parse2(setting.require_name_value().ok()?.value.to_token_stream()).ok()?;
    Some(file.value())
}

fn is_for_tests(item: &Item) -> bool {
    let leading_attributes = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>()?;
        Ok(attributes)
    };
    let attributes = leading_attributes.parse2(item.to_token_stream()).unwrap_or_default();
    attributes.iter().any(|attribute| {
        attribute.path().is_ident("cfg") && attribute.parse_args::<Ident>().is_ok_and(|condition| condition == "test")
    })
}

fn defined_name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Union(item) => &item.ident,
        // An entry point without a body.
        Item::Verbatim(tokens) => &syn::parse2::<Declaration>(tokens.clone()).ok()?.signature.ident,
        _ => return None,
    };
    Some(name.to_string())
}

impl Module {
    fn add(&mut self, mut item: Item) {
        self.definitions.extend(defined_name(&item));
        let mut reader = ItemReader { module: self, paths: Vec::new(), variables: BTreeSet::new() };
        match &mut item {
            Item::Verbatim(tokens) => reader.read_tokens(tokens.clone()),
            item => reader.visit_item_mut(item),
        }
        let ItemReader { paths, variables, .. } = reader;
        self.mentions.extend(paths.into_iter().filter(|path| path.len() > 1 || !variables.contains(&path[0])));
    }

    fn add_use(&mut self, tree: &UseTree, mut path: ItemPath, is_private: bool) {
        let (original, name) = match tree {
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_private);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(tree, path.clone(), is_private);
                }
                return;
            }
        };
        if original != "self" {
            path.push(original.to_string());
        }
        // A trait may be imported for its methods, and never be named again.
        if is_private {
            self.mentions.insert(path.clone());
        }
        if let Some(name) = name.or_else(|| path.last().cloned()) {
            self.imports.push((name, path));
        }
    }
}

/// Collects what one item mentions. It changes nothing: `VisitMut` is the visitor that the build has already.
struct ItemReader<'a> {
    module: &'a mut Module,
    paths: Vec<ItemPath>,
    /// They hide the items of the same name.
    variables: BTreeSet<String>,
}

impl ItemReader<'_> {
    /// In a macro's input, any word is taken for a path unless it follows a `.`, or a lone `:` follows it.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let mut path = ItemPath::new();
        let mut punctuation = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(word) if punctuation == "::" && !path.is_empty() => path.push(word.to_string()),
                TokenTree::Ident(word) => {
                    self.end_path(&mut path, &punctuation);
                    let is_member = punctuation.ends_with('.') && !punctuation.ends_with("..");
                    let is_macro_variable = punctuation.ends_with('$') && word != "crate";
                    if !is_member && !is_macro_variable {
                        path.push(word.to_string());
                    }
                }
                TokenTree::Group(group) => {
                    self.end_path(&mut path, &punctuation);
                    self.read_tokens(group.stream());
                }
                TokenTree::Literal(_) => self.end_path(&mut path, &punctuation),
            }
            punctuation.clear();
        }
        self.end_path(&mut path, &punctuation);
    }

    fn end_path(&mut self, path: &mut ItemPath, followed_by: &str) {
        let path = mem::take(path);
        let is_field = followed_by.starts_with(':') && !followed_by.starts_with("::");
        if !path.is_empty() && !is_field {
            self.paths.push(path);
        }
    }
}

impl VisitMut for ItemReader<'_> {
    fn visit_item_use_mut(&mut self, item: &mut ItemUse) {
        self.module.add_use(&item.tree, ItemPath::new(), matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if path.leading_colon.is_none() {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit_mut::visit_path_mut(self, path);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        let name = pattern.ident.to_string();
        // A constant in a pattern is parsed as a variable is.
        if name.starts_with(char::is_uppercase) {
            self.paths.push(vec![name]);
        } else {
            self.variables.insert(name);
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.visit_path_mut(&mut call.path);
        self.read_tokens(call.tokens.clone());
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
