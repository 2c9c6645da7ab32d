//! `npushim coverage`. The statuses come from the tree's API table, and the C++ functions from its libraries' symbols.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use crate::elf;
use crate::output::{counted, verdict};
use crate::sdk::SdkTree;

/// docs/internals/build.md describes it.
const API_TABLE: &str = "share/npushim/api.tsv";
const FORMAT_LINE: &str = "format\t1";

/// The table's libraries that are no vendor's: our own C ABI, and what only our facades call.
const OURS: [&str; 2] = ["npushim", "internal"];

/// How the vendors' names begin, C++ ones after demangling. A capital letter must follow those of the second list.
const API_PREFIXES: &[&str] = &[
    "acl",
    "Hccl",
    "Hcom",
    "Msprof",
    "dcmi_",
    "mstx",
    "Dlog",
    "hm_sys_",
    "tcim::",
    "AscendC::",
    "platform_ascendc::",
    "matmul_tiling::",
    "optiling::",
    "ge::",
    "gert::",
    "fe::",
];
const SHORT_API_PREFIXES: &[&str] = &["rt", "rts", "hal", "drv"];
/// POSIX access control lists.
const NOT_AN_API_PREFIX: &str = "acl_";
const LIBRARY_PREFIXES: &[&str] = &[
    "libacl_",
    "libascend",
    "libhccl",
    "libhcomm",
    "libopapi",
    "libnnopbase",
    "libruntime.",
    "libplatform.",
    "libmsprofiler",
    "libdcmi",
    "libtiling_api",
    "libtcim",
    "libhal_xh",
    "libhdpl",
];

const AFTER_HELP: &str = "\
\"not simulated\" functions return the vendor's \"not supported\" code on the simulator, and are forwarded on the
vendor backend. \"missing\" functions and libraries are not in the SDK tree at all.

With BINARY, the exit status is 1 if it needs either kind.

Examples:
  npushim coverage | grep Hccl
  npushim coverage ./my_test";

/// List which of the vendors' functions are simulated
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Coverage {
    /// List only what this program, shared library or object file imports and the simulator lacks
    binary: Option<PathBuf>,
    /// Print tables in Markdown
    #[arg(long, conflicts_with = "binary")]
    markdown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Missing,
    NotSimulated,
    Simulated,
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::NotSimulated => "not simulated",
            Self::Simulated => "simulated",
        }
    }
}

struct Function {
    library: String,
    status: Status,
}

impl Coverage {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let sdk = SdkTree::locate()?;
        let functions = functions(&sdk)?;
        match &self.binary {
            Some(binary) => list_gaps(binary, &sdk, &functions, out).map(verdict),
            None if self.markdown => tabulate(&functions, out).map(|()| ExitCode::SUCCESS),
            None => list_all(&functions, out).map(|()| ExitCode::SUCCESS),
        }
    }
}

/// The vendors' functions that the tree exports, by symbol.
fn functions(sdk: &SdkTree) -> Result<BTreeMap<String, Function>> {
    let path = sdk.path(API_TABLE);
    let read = || tabled_functions(&fs::read_to_string(&path)?);
    let mut functions = read().with_context(|| format!("cannot read {path:?}"))?;
    // The vendor-named libraries add facades of their own over the core: C++ classes and variadic functions.
    // Of two that have one, the later name is the better known.
    for path in sdk.libraries().iter().rev().filter(|path| **path != sdk.core()) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let library = stem.trim_start_matches("lib");
        for symbol in elf::read(path, |elf| elf.exports())?.into_iter().filter(|symbol| is_vendors(symbol)) {
            functions.entry(symbol).or_insert_with(|| Function { library: library.into(), status: Status::Simulated });
        }
    }
    Ok(functions)
}

fn tabled_functions(table: &str) -> Result<BTreeMap<String, Function>> {
    let mut lines = table.lines().filter(|line| !line.starts_with('#'));
    ensure!(lines.next() == Some(FORMAT_LINE), "it is not the API table of this version of npushim");
    let mut functions = BTreeMap::new();
    for line in lines {
        let (name, library, status) = match line.split('\t').collect::<Vec<_>>()[..] {
            ["function", name, library, "simulated", ..] => (name, library, Status::Simulated),
            ["function", name, library, "unsupported", ..] => (name, library, Status::NotSimulated),
            ["function", ..] => bail!("this line has no status: {line:?}"),
            _ => continue,
        };
        if !OURS.contains(&library) {
            functions.insert(name.to_owned(), Function { library: library.to_owned(), status });
        }
    }
    Ok(functions)
}

fn list_all(functions: &BTreeMap<String, Function>, out: &mut impl Write) -> Result<()> {
    let rows: BTreeSet<_> =
        functions.iter().map(|(symbol, function)| (&function.library, readable(symbol), function.status)).collect();
    let width = rows.iter().map(|(library, ..)| library.len()).max().unwrap_or_default();
    for (library, name, status) in &rows {
        writeln!(out, "{library:width$}  {:13}  {name}", status.name())?;
    }
    let simulated = rows.iter().filter(|(.., status)| *status == Status::Simulated).count();
    Ok(writeln!(out, "{simulated} of {} are simulated.", counted(rows.len(), "function"))?)
}

fn tabulate(functions: &BTreeMap<String, Function>, out: &mut impl Write) -> Result<()> {
    let mut libraries = BTreeMap::<_, [BTreeSet<_>; 2]>::new();
    for (symbol, Function { library, status }) in functions {
        // Overloads count once.
        let name = readable(symbol).split('(').next().unwrap_or_default().to_owned();
        libraries.entry(library).or_default()[usize::from(*status != Status::Simulated)].insert(name);
    }
    writeln!(out, "\n| Library | Simulated | Not simulated |\n| --- | ---: | ---: |")?;
    for (library, [simulated, others]) in &libraries {
        writeln!(out, "| [lib{library}](#lib{library}) | {} | {} |", simulated.len(), others.len())?;
    }
    for (library, lists) in libraries {
        writeln!(out, "\n## lib{library}")?;
        for (title, names) in
            ["Simulated", "Not simulated"].into_iter().zip(lists).filter(|(_, names)| !names.is_empty())
        {
            writeln!(out, "\n**{title}:**\n`{}`", Vec::from_iter(names).join("`,\n`"))?;
        }
    }
    Ok(())
}

/// Whether the simulator has all that `binary` requires.
fn list_gaps(
    binary: &Path,
    sdk: &SdkTree,
    functions: &BTreeMap<String, Function>,
    out: &mut impl Write,
) -> Result<bool> {
    let mut imports = elf::read(binary, |elf| elf.imports())?;
    let mut libraries = elf::read(binary, |elf| elf.needed())?;
    let ours = sdk.libraries();
    libraries.retain(|name| LIBRARY_PREFIXES.iter().any(|prefix| name.starts_with(prefix)));
    libraries.retain(|name| !ours.iter().any(|path| path.ends_with(name)));
    for library in &libraries {
        writeln!(out, "{:13}  {}", Status::Missing.name(), library.escape_debug())?;
    }

    imports.retain(|import| functions.contains_key(&import.name) || is_vendors(&import.name));
    let status = |name| functions.get(name).map_or(Status::Missing, |function: &Function| function.status);
    let mut gaps: Vec<_> =
        imports.iter().map(|import| (status(&import.name), readable(&import.name), import.weak)).collect();
    gaps.retain(|(status, ..)| *status != Status::Simulated);
    gaps.sort();
    for (status, name, weak) in &gaps {
        writeln!(out, "{:13}  {}{}", status.name(), name.escape_debug(), if *weak { " (optional)" } else { "" })?;
    }
    match imports.len() {
        0 => {
            writeln!(out, "It imports no vendor function. Calls through dlsym or its own libraries are not seen here.")?
        }
        all => writeln!(
            out,
            "Simulated: {} of the {} that it imports.",
            all - gaps.len(),
            counted(all, "vendor function")
        )?,
    }
    Ok(libraries.is_empty() && gaps.iter().all(|&(.., weak)| weak))
}

/// The symbol as it is written in source, the same under both string ABIs.
fn readable(symbol: &str) -> String {
    const NEW_STRING: &str = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
    let mangled = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    match mangled.and_then(|symbol| symbol.demangle().ok()) {
        Some(name) => name.replace(NEW_STRING, "std::string").replace("[abi:cxx11]", "").replace("[abi:npushim]", ""),
        None => symbol.to_owned(),
    }
}

fn is_vendors(symbol: &str) -> bool {
    let name = readable(symbol);
    let capital_follows =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(char::is_uppercase));
    !name.starts_with(NOT_AN_API_PREFIX)
        && (API_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || SHORT_API_PREFIXES.iter().copied().any(capital_follows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendor_names_are_told_from_lookalikes() {
        for symbol in ["aclmdlExecute", "HcclAllReduce", "rtMalloc", "rtsLaunchKernel", "_ZN4tcim10GetVersionEv"] {
            assert!(is_vendors(symbol), "{symbol}");
        }
        for symbol in ["acl_get_file", "rtld_errno", "half_to_float", "malloc", "_ZNSt6thread4joinEv", "_Z", ""] {
            assert!(!is_vendors(symbol), "{symbol}");
        }
    }

    #[test]
    fn both_string_abis_read_alike() {
        let new = "_ZN4tcim12GetDeviceNumERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
        for symbol in [new, "_ZN4tcim12GetDeviceNumERKSs"] {
            assert_eq!(readable(symbol), "tcim::GetDeviceNum(std::string const&)");
        }
        assert_eq!(readable("_ZN4tcim10GetVersionB5cxx11Ev"), "tcim::GetVersion()");
    }
}
