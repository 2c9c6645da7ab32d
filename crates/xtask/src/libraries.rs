//! Builds the libraries that carry the vendors' names. They hold jumps into the core and thin facades, and no state.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::exports::Export;
use crate::files;
use crate::manifest::Library;
use crate::tools::{compiler, run, tool};

/// The vendor loader refuses libraries that define this.
pub const MARKER: &str = "npushim_library_marker";

pub struct Builder<'a> {
    pub tree: &'a Path,
    pub cache: &'a Path,
    pub exports: &'a [Export],
}

impl Builder<'_> {
    pub fn build(&self, library: &Library) -> Result<()> {
        let mut objects = Vec::new();
        for source in &library.sources {
            objects.push(self.compile(source, &library.compile_flags)?);
        }
        for source in &library.dual_abi_sources {
            for abi in ["-D_GLIBCXX_USE_CXX11_ABI=0", "-D_GLIBCXX_USE_CXX11_ABI=1"] {
                objects.push(self.compile(source, &[&library.compile_flags[..], &[abi.to_owned()]].concat())?);
            }
        }
        let name = library.path.file_name().context("a library needs a path")?;
        let built = self.cache.join(name);
        _ = fs::remove_file(&built);
        if has_extension(&library.path, "a") {
            run(tool("AR", "ar").arg("rcsD").arg(&built).args(&objects))?;
        } else {
            self.link(library, name, &objects, &built)?;
        }
        files::copy(&built, &self.tree.join(&library.path))
    }

    /// An archive cannot ask for libdl, which is apart from an old glibc. `-lNAME` takes this script in its place.
    pub fn link_script(&self, library: &Library) -> Result<Option<(PathBuf, String)>> {
        if !has_extension(&library.path, "a") || library.link_flags.is_empty() {
            return Ok(None);
        }
        let probe = self.cache.join("probe.c");
        files::write(&probe, b"#include <dlfcn.h>\nint main(void) { return !dlopen(0, RTLD_NOW); }\n")?;
        let needs_nothing =
            compiler(false).arg(&probe).arg("-o").arg(probe.with_extension("")).output()?.status.success();
        let (name, flags) = (library.path.file_name().unwrap_or_default().display(), library.link_flags.join(" "));
        let script = format!("/* A linker script. The library is static. */\nINPUT({name} {flags})\n");
        Ok((!needs_nothing).then(|| (library.path.with_extension("so"), script)))
    }

    fn link(&self, library: &Library, name: &OsStr, objects: &[PathBuf], built: &Path) -> Result<()> {
        let jumps = self.cache.join(name).with_extension("s");
        files::write(&jumps, self.jumps(library)?.as_bytes())?;

        let has_cxx = library.sources.iter().chain(&library.dual_abi_sources).any(|path| has_extension(path, "cpp"));
        let directory = library.path.parent().context("a library has a directory")?;
        let to_core = format!("{}lib64", "../".repeat(directory.components().count()));
        let run_path =
            if directory == Path::new("lib64") { "$ORIGIN".to_owned() } else { format!("$ORIGIN/{to_core}") };
        let mut command = compiler(has_cxx);
        command.arg("-shared").arg(&jumps).args(objects).arg("-o").arg(built);
        if objects.is_empty() {
            command.arg("-nostdlib");
        }
        command
            .arg("-L")
            .arg(self.tree.join("lib64"))
            .args(&library.link_flags)
            .args(["-Wl,--no-as-needed", "-lnpushim"]);
        command.arg(format!("-Wl,--as-needed,-soname,{},--enable-new-dtags,-rpath,{run_path}", name.display()));
        run(command.arg("-Wl,-z,defs,-z,now,-z,nodelete,-z,noexecstack"))
    }

    /// A jump needs no signature, and leaves the caller's return address in place.
    fn jumps(&self, library: &Library) -> Result<String> {
        let mut text = format!(
            ".section .rodata\n.globl {MARKER}\n.type {MARKER},%object\n{MARKER}: .byte 1\n.size {MARKER},1\n.text\n"
        );
        for wanted in &library.forwards {
            let exports: Vec<_> = self.exports.iter().filter(|export| export.library == *wanted).collect();
            ensure!(
                !exports.is_empty(),
                "the core has no entry point of {wanted}; does crates/npushim `use` its crate?"
            );
            for Export { function, symbol, .. } in exports {
                writeln!(text, ".globl {function}\n.type {function},%function\n.p2align 3")?;
                writeln!(text, "{function}: {}\n.size {function},.-{function}", jump_to(symbol))?;
            }
        }
        Ok(text)
    }

    /// Compiles `source` unless the cache has an object made from the same flags and files.
    fn compile(&self, source: &Path, flags: &[String]) -> Result<PathBuf> {
        let is_cxx = has_extension(source, "cpp");
        let mut command = compiler(is_cxx);
        command.arg(if is_cxx { "-std=c++17" } else { "-std=c11" });
        command.args(["-O2", "-fPIC", "-Wall", "-Wextra", "-Werror", "-I"]).arg(self.tree.join("include")).args(flags);
        command.arg("-c").arg(source);

        let stem = source.file_stem().context("a source has a name")?.display();
        let object = self.cache.join(format!("{stem}-{:016x}.o", hash(format!("{command:?}"))));
        let dependencies = object.with_extension("d");
        let stamp = object.with_extension("stamp");
        if fs::read_to_string(&stamp).is_ok_and(|stamp| fingerprint(&dependencies).is_ok_and(|now| now == stamp)) {
            return Ok(object);
        }
        run(command.args(["-MMD", "-MT", "object", "-MF"]).arg(&dependencies).arg("-o").arg(&object))?;
        fs::write(stamp, fingerprint(&dependencies)?)?;
        Ok(object)
    }
}

/// The instruction, for the assembler, that continues at another library's `symbol`.
fn jump_to(symbol: &str) -> String {
    if cfg!(target_arch = "aarch64") { format!("b {symbol}") } else { format!("jmp *{symbol}@GOTPCREL(%rip)") }
}

/// A hash of the files that a compiler's dependency rule lists.
fn fingerprint(dependencies: &Path) -> Result<String> {
    let rule = files::read_text(dependencies)?.replace("\\\n", " ").replace("\\ ", "\0");
    let paths = rule.split_whitespace().skip(1).map(|path| PathBuf::from(path.replace('\0', " ")));
    let contents: BTreeMap<_, _> = paths.map(|path| (path.clone(), fs::read(path).ok())).collect();
    Ok(hash(contents).to_string())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}
