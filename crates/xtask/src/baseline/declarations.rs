//! What the headers declare, as a compiler sees it. So comments and the names of parameters do not count.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Facts, dwarf};
use crate::tools::{c_compiler, cxx_compiler, run};
use crate::{files, headers};

const PREPROCESS: &[&str] = &["-E", "-dD"];
/// When it optimizes, the compiler records the values of constants.
const DESCRIBE: &[&str] = &["-O1", "-shared", "-fPIC", "-gdwarf-4", "-gz=none", "-fno-eliminate-unused-debug-types"];

#[derive(Clone, Copy)]
enum Language {
    C,
    Cxx,
}

/// `exported` has the names of all functions that may be declared.
pub fn read(include: &Path, exported: &BTreeSet<String>) -> Result<Facts> {
    let mut facts = Facts::new();
    // The generated headers are C. The others are read as C++ only.
    let mut c_source = String::new();
    let mut cxx_source = String::new();
    let mut by_hand = BTreeSet::new();
    for path in files::files_below(include)? {
        let name = path.strip_prefix(include)?.display().to_string();
        facts.insert(format!("file include/{name}"));
        let line = format!("#include \"{name}\"\n");
        cxx_source += &line;
        if headers::is_generated(&path)? {
            c_source += &line;
        } else {
            by_hand.insert(path);
        }
    }

    let c_text = String::from_utf8(compile(Language::C, &c_source, include, PREPROCESS)?)?;
    let cxx_text = String::from_utf8(compile(Language::Cxx, &cxx_source, include, PREPROCESS)?)?;
    facts.extend(macros(&c_text, include));
    facts.extend(macros(&cxx_text, include));

    // Debug information has no mere declarations of functions, but it has the types of pointers to them.
    let words: BTreeSet<_> = c_text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    for function in exported.iter().filter(|name| words.contains(name.as_str())) {
        c_source += &format!("__typeof__({function}) *{}{function};\n", dwarf::FUNCTION_PREFIX);
    }
    let c_object = compile(Language::C, &c_source, include, DESCRIBE)?;
    facts.extend(dwarf::facts(&c_object, |file| file.starts_with(include))?);

    let cxx_flags = [DESCRIBE, &["-femit-class-debug-always"]].concat();
    let cxx_object = compile(Language::Cxx, &cxx_source, include, &cxx_flags)?;
    facts.extend(dwarf::facts(&cxx_object, |file| file.canonicalize().is_ok_and(|file| by_hand.contains(&file)))?);
    Ok(facts)
}

/// The bytes of the compiler's output file.
fn compile(language: Language, source: &str, include: &Path, flags: &[&str]) -> Result<Vec<u8>> {
    let (mut compiler, standard, name) = match language {
        Language::C => (c_compiler(), "-std=c11", "all.c"),
        Language::Cxx => (cxx_compiler(), "-std=c++17", "all.cpp"),
    };
    let scratch = tempfile::tempdir()?;
    let input = scratch.path().join(name);
    let output = scratch.path().join("out");
    fs::write(&input, source)?;
    run(compiler
        .args([standard, "-w", "-DENABLE_DVPP_INTERFACE", "-I"])
        .arg(include)
        .args(flags)
        .arg(input)
        .arg("-o")
        .arg(&output))?;
    files::read(&output)
}

/// The definitions that come from files below `include`. Those with no value are include guards.
fn macros(preprocessed: &str, include: &Path) -> Vec<String> {
    let mut facts = Vec::new();
    let mut is_ours = false;
    for line in preprocessed.lines() {
        if let Some(marker) = line.strip_prefix("# ") {
            is_ours = marker.split('"').nth(1).is_some_and(|file| Path::new(file).starts_with(include));
        } else if let Some(name) = line.strip_prefix("#undef ").filter(|name| name.starts_with("NPUSHIM_")) {
            // A header's own helper.
            facts.retain(|fact: &String| fact.split([' ', '(']).nth(1) != Some(name.trim_end()));
        } else if is_ours
            && let Some(definition) = line.strip_prefix("#define ")
            && let Some((name, value)) = definition.trim_end().split_once(' ')
        {
            // How a macro with parameters does its work is no promise.
            facts.push(if name.contains('(') { format!("macro {name}") } else { format!("macro {name} = {value}") });
        }
    }
    facts
}
