//! The vendors' functions in the core library, read from its symbol table so that no list is kept.

use std::path::Path;

use anyhow::Result;
use object::{Object, ObjectSymbol};

use crate::files;

pub struct Export {
    pub library: String,
    pub function: String,
    /// The core's name for it.
    pub symbol: String,
}

pub fn read(core: &Path) -> Result<Vec<Export>> {
    let bytes = files::read(core)?;
    let file = object::File::parse(&*bytes)?;
    let names = file.dynamic_symbols().filter(ObjectSymbol::is_definition).filter_map(|symbol| symbol.name().ok());
    let mut exports: Vec<_> = names.filter_map(split).collect();
    exports.sort_by(|a, b| a.function.cmp(&b.function));
    Ok(exports)
}

pub fn split(symbol: &str) -> Option<Export> {
    let rest = symbol.strip_prefix("npushim__").or_else(|| symbol.strip_prefix("npushim_unsupported__"))?;
    let (library, function) = rest.split_once("__")?;
    Some(Export { library: library.to_owned(), function: function.to_owned(), symbol: symbol.to_owned() })
}
