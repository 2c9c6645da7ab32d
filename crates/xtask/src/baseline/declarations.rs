//! What the headers declare, as a compiler sees it. So comments and the names of parameters do not count.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Facts, dwarf};
use crate::tools::{compiler, run};
use crate::{files, headers};

/// `exported` has the names of all functions that may be declared.
pub fn read(include: &Path, exported: &BTreeSet<String>) -> Result<Facts> {
    let (mut facts, mut c, mut cxx) = (Facts::new(), String::new(), String::new());
    for path in files::files_below(include)? {
        let name = path.strip_prefix(include)?.display();
        facts.insert(format!("file include/{name}"));
        let line = format!("#include \"{name}\"\n");
        if files::read_text(&path)?.contains(headers::BANNER) {
            c += &line;
        }
        cxx += &line;
    }

    let scratch = tempfile::tempdir()?;
    let compile = |is_cxx: bool, source: &str, flags: &[&str]| -> Result<Vec<u8>> {
        let (input, output) =
            (scratch.path().join(if is_cxx { "all.cpp" } else { "all.c" }), scratch.path().join("out"));
        fs::write(&input, source)?;
        let standard = if is_cxx { "-std=c++17" } else { "-std=c11" };
        run(compiler(is_cxx).args([standard, "-w", "-I"]).arg(include).args(flags).arg(input).arg("-o").arg(&output))?;
        files::read(&output)
    };
    let preprocess =
        |is_cxx, source| Ok::<_, anyhow::Error>(String::from_utf8(compile(is_cxx, source, &["-E", "-dD"])?)?);
    let (c_text, cxx_text) = (preprocess(false, &c)?, preprocess(true, &cxx)?);
    facts.extend([&c_text, &cxx_text].into_iter().flat_map(|text| macros(text, include)));

    // Debug information has no mere declarations of functions, but it has the types of pointers to them.
    let words: BTreeSet<_> = c_text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    for function in exported.iter().filter(|name| words.contains(name.as_str())) {
        c += &format!("__typeof__({function}) *{}{function};\n", dwarf::FUNCTION_PREFIX);
    }
    // When it optimizes, the compiler records the values of constants.
    let flags = ["-O1", "-shared", "-fPIC", "-gdwarf-4", "-gz=none", "-fno-eliminate-unused-debug-types"];
    facts.extend(dwarf::facts(&compile(false, &c, &flags)?, |file| file.starts_with(include))?);
    let is_by_hand = |file: &Path| file.strip_prefix(include).is_ok_and(|name| !c.contains(&format!("{name:?}")));
    facts.extend(dwarf::facts(
        &compile(true, &cxx, &[&flags[..], &["-femit-class-debug-always"]].concat())?,
        is_by_hand,
    )?);
    Ok(facts)
}

/// The definitions that come from files below `include`. Those with no value are include guards.
fn macros(preprocessed: &str, include: &Path) -> Vec<String> {
    let mut is_ours = false;
    let fact = |line: &str| {
        if let Some(marker) = line.strip_prefix("# ") {
            is_ours = marker.split('"').nth(1).is_some_and(|file| Path::new(file).starts_with(include));
        }
        let (name, value) = line.strip_prefix("#define ").filter(|_| is_ours)?.trim_end().split_once(' ')?;
        // How a macro with parameters does its work is no promise.
        Some(if name.contains('(') { format!("macro {name}") } else { format!("macro {name} = {value}") })
    };
    preprocessed.lines().filter_map(fact).collect()
}
