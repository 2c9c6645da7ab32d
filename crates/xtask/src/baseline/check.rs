//! What a released tree promises its programs, one fact to a line: headers, symbols, macros, types and signatures.

mod declarations;
mod dwarf;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::{exports, files, libraries};

type Facts = BTreeSet<String>;

pub fn check(sdk: &Path, baseline: &Path, extend: bool) -> Result<()> {
    let sdk = sdk.canonicalize()?;
    let mut facts = Facts::new();
    let mut functions = BTreeSet::new();
    for path in [files::files_below(&sdk.join("lib64"))?, files::files_below(&sdk.join("hal/lib"))?].concat() {
        let name = path.strip_prefix(&sdk)?.display();
        // Only the core loads these.
        if name.to_string().contains("libnpushim_") {
            continue;
        }
        facts.insert(format!("file {name}"));
        for symbol in symbols(&path)? {
            facts.insert(format!("symbol {name} {symbol}"));
            functions.insert(symbol);
        }
    }
    facts.extend(declarations::read(&sdk.join("include"), &functions)?);

    let recorded: Facts = files::read_text(baseline)?.lines().map(str::to_owned).collect();
    let changes = |from: &Facts, to: &Facts, mark: char| -> String {
        from.difference(to).map(|fact| format!("\n{mark} {fact}")).collect()
    };
    let (gone, new) = (changes(&recorded, &facts, '-'), changes(&facts, &recorded, '+'));
    ensure!(gone.is_empty(), "programs that were built against a release rely on what is gone or changed:{gone}{new}");
    ensure!(extend || new.is_empty(), "the baseline lacks these; run `make baseline` to promise them:{new}");
    if extend {
        fs::write(baseline, facts.iter().map(|fact| format!("{fact}\n")).collect::<String>())?;
    }
    Ok(())
}

/// What programs can link to. Weak symbols are the compiler's copies of inline code, which programs have themselves.
fn symbols(library: &Path) -> Result<Vec<String>> {
    let bytes = match library.extension() {
        Some(extension) if !library.is_symlink() && (extension == "so" || extension == "a") => files::read(library)?,
        _ => return Ok(Vec::new()),
    };
    let mut objects = Vec::new();
    match ArchiveFile::parse(&*bytes) {
        Ok(archive) => archive.members().try_for_each(|member| member?.data(&*bytes).map(|data| objects.push(data)))?,
        Err(_) => objects.push(&bytes),
    }
    let mut names = Vec::new();
    for object in objects {
        let file = object::File::parse(object)?;
        let all = if file.dynamic_symbol_table().is_some() { file.dynamic_symbols() } else { file.symbols() };
        for symbol in all.filter(|symbol| symbol.is_global() && symbol.is_definition() && !symbol.is_weak()) {
            names.push(symbol.name()?.to_owned());
        }
    }
    // Only our own libraries bind to these.
    names.retain(|name| exports::split(name).is_none() && name != libraries::MARKER);
    Ok(names)
}
