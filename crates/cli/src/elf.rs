//! What a binary imports, exports and asks of the loader.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, DynamicTag};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol, ReadCache};

pub struct Import {
    pub name: String,
    /// The program starts without it.
    pub weak: bool,
}

/// A 64-bit ELF file, read only as far as it is asked about.
pub struct Elf<'a>(ElfFile64<'a, Endianness, &'a ReadCache<File>>);

/// Opens the program, shared library or object file at `path` for `inspect`.
pub fn read<T>(path: &Path, inspect: impl FnOnce(Elf) -> Result<T>) -> Result<T> {
    let attempt = || {
        // Checked first, since opening a FIFO waits for a writer.
        ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
        let data = ReadCache::new(File::open(path)?);
        inspect(Elf(ElfFile64::parse(&data).context("it is not a 64-bit ELF program, shared library or object")?))
    };
    attempt().with_context(|| format!("cannot read {path:?}"))
}

impl Elf<'_> {
    pub fn exports(&self) -> Result<Vec<String>> {
        let defined = self.0.dynamic_symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        defined.map(|symbol| Ok(text(symbol.name_bytes()?))).collect()
    }

    pub fn imports(&self) -> Result<Vec<Import>> {
        ensure!(self.0.sections().next().is_some(), "its section headers were stripped");
        let is_linked = self.0.dynamic_symbol_table().is_some();
        let symbols = if is_linked { self.0.dynamic_symbols() } else { self.0.symbols() };
        let undefined = symbols.filter(ObjectSymbol::is_undefined);
        undefined.map(|symbol| Ok(Import { name: text(symbol.name_bytes()?), weak: symbol.is_weak() })).collect()
    }

    /// The libraries that the loader must find.
    pub fn needed(&self) -> Result<Vec<String>> {
        self.strings(DT_NEEDED)
    }

    /// The directories that the loader searches before `LD_LIBRARY_PATH`.
    pub fn rpath(&self) -> Result<Vec<String>> {
        // The loader ignores DT_RPATH where there is a DT_RUNPATH.
        let lists = if self.strings(DT_RUNPATH)?.is_empty() { self.strings(DT_RPATH)? } else { Vec::new() };
        Ok(lists.iter().flat_map(|list| list.split(':')).map(str::to_owned).collect())
    }

    fn strings(&self, tag: DynamicTag) -> Result<Vec<String>> {
        let table = self.0.elf_dynamic_table()?;
        table.iter().filter(|entry| entry.tag == tag).map(|entry| Ok(text(table.string(entry)?))).collect()
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
