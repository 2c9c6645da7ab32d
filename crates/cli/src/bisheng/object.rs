//! From a kernel's source to an object file.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::command_line::{CommandLine, Stage};
use crate::core_counts::{self, CoreCounts};
use crate::kernels::{self, Kernel};
use crate::rewrite::{Origin, rewrite};
use crate::tokens::{Token, tokenize};
use crate::tools::Tools;
use crate::{launch_header, operator};

pub const VECTOR_MACROS: [&str; 2] = ["-D__DAV_C220_VEC__", "-D__DAV_VEC__"];
pub const CUBE_MACROS: [&str; 2] = ["-D__DAV_C220_CUBE__", "-D__DAV_CUBE__"];
/// The thread sanitizer's hooks are the ones that see every load and store. None of its library is used.
const CODE: &[&str] = &[
    "-fsanitize=thread",
    "-fPIC",
    "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-ffp-contract=off",
    "-fdata-sections",
    "-Wno-narrowing",
    "-Wno-unknown-pragmas",
    "-Wno-unused-value",
];
const FOR_GCC: &[&str] = &["--param=tsan-instrument-func-entry-exit=0", "-fno-gnu-unique", "-Wno-attributes"];
const FOR_NEWER_GCC: &[&str] = &["--param=tsan-distinguish-volatile=1", "-Wno-tsan", "-Wno-volatile"];
const FOR_CLANG: &[&str] =
    &["-mllvm", "-tsan-distinguish-volatile", "-Wno-unused-command-line-argument", "-Wno-gnu-line-marker"];
/// Device code alone: it lists its kernels, and runs none of the source's constructors.
const SEALING: &str = "SECTIONS { npushim_kernels 0 : { *(.data*14npushim_listed*) } /DISCARD/ : { *(.init_array* .fini_array* .ctors*) } }";
/// Names that tell of what is not simulated, with what they are.
const LACKING: &[(&[&str], &str)] = &[
    (
        &["MicroAPI", "RegTensor", "Simt", "threadIdx", "FixpipeParamsC310", "LoadData2DParamsV2"],
        "of the Ascend 950's APIs",
    ),
    (
        &[
            "copy_gm_to_ubuf",
            "copy_ubuf_to_gm",
            "copy_gm_to_cbuf",
            "load_cbuf_to_ca",
            "vadd",
            "vmul",
            "mad",
            "set_vector_mask",
        ],
        "a raw intrinsic",
    ),
    (&["ProposalConcat", "RpSort16", "MrgSort4", "BroadCastVecToMM", "Scatter", "Conv2D"], "of older chips' API"),
    (&["CubeResGroupHandle", "TensorTrait"], "a part of the API"),
];

/// The source, as one kind of core sees it.
struct Half<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    kernels: Vec<Kernel<'a>>,
    counts: Vec<CoreCounts>,
}

impl<'a> Half<'a> {
    fn new(text: &'a str) -> Result<Self> {
        let tokens = tokenize(text);
        let kernels = kernels::find(&tokens)?;
        Ok(Self { text, counts: core_counts::of(&tokens, &kernels), tokens, kernels })
    }

    /// Whether the prelude has said so.
    fn says(&self, fact: &str) -> bool {
        self.text.contains(&format!("npushim_{fact}"))
    }
}

fn compiler(line: &CommandLine, tools: &Tools) -> Command {
    // g++ finds a template function by its arguments, as kernels expect, only from C++20 on.
    let newer = line.standard.as_deref().filter(|standard| standard.contains("++2") && !standard.ends_with("++20"));
    let mut command = tools.compiler();
    let is_kept = |flag: &&std::ffi::OsString| !flag.to_string_lossy().starts_with("-fsanitize");
    command.args(["-g1", newer.unwrap_or("-std=gnu++2a")]).args(line.compiling.iter().filter(is_kept));
    command
}

pub fn preprocessor(line: &CommandLine, tools: &Tools, source: &Path, macros: [&str; 2]) -> Command {
    let (mut command, headers) = (compiler(line, tools), tools.sdk.join("tikcpp/tikcfw"));
    for folder in [
        headers.join("npushim/libc"),
        headers.clone(),
        headers.join("interface"),
        headers.join("lib"),
        tools.sdk.join("include"),
    ] {
        command.arg("-isystem").arg(folder);
    }
    command.arg("-include").arg(headers.join("bisheng.h")).args(macros);
    if line.operator.is_some() {
        command.args(["-include", "npushim/operator.h"]);
    }
    command.args(&line.preprocessing);
    command.args(["-fno-working-directory", "-E", "-x", "c++"]).arg(source);
    command
}

pub fn preprocess(command: &mut Command, tools: &Tools) -> Result<String> {
    let path = tools.scratch("source.ii");
    tools.run(command.arg("-o").arg(&path))?;
    // Bytes that are no UTF-8 can only be in literals, and must come through. Each becomes an escape.
    Ok(String::from_utf8(fs::read(path)?).unwrap_or_else(|error| {
        let escaped = |chunk: std::str::Utf8Chunk| {
            chunk.invalid().iter().fold(chunk.valid().to_owned(), |text, byte| format!("{text}\\{byte:o}"))
        };
        error.as_bytes().utf8_chunks().map(escaped).collect()
    }))
}

pub fn digest(for_vectors: &str, for_cubes: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (for_vectors, for_cubes).hash(&mut hasher);
    hasher.finish()
}

fn explain_lack(tokens: &[Token]) {
    let is_of_operators =
        |token: &&Token| ["GET_TILING_DATA", "TILING_KEY_IS"].iter().any(|it| token.text.starts_with(it));
    if let Some(Token { text, file, line, .. }) = tokens.iter().find(is_of_operators) {
        eprintln!("bisheng: note: {file}:{line}: {text} is for an operator's kernel; build it with npushim build-op");
    }
    for (names, what) in LACKING {
        if let Some(Token { text, file, line, .. }) = tokens.iter().find(|token| names.contains(&token.text)) {
            eprintln!("bisheng: note: {file}:{line}: {text} is {what}, which npushim lacks");
        }
    }
}

/// Compiles `half`, with `more` after it.
fn compile(line: &CommandLine, tools: &Tools, half: &Half, origin: Origin, more: &str) -> Result<PathBuf> {
    let name = if origin.is_cube_half { "cube" } else { "whole" };
    let [source, compiled, joined] = ["ii", "compiled.o", "o"].map(|end| tools.scratch(&format!("{name}.{end}")));
    fs::write(&source, rewrite(half.text, &half.tokens, &half.kernels, &half.counts, origin)? + more)?;
    let mut command = compiler(line, tools);
    command.args(CODE).args(if half.says("is_clang") { FOR_CLANG } else { FOR_GCC });
    command.args(if half.says("is_newer_gcc") { FOR_NEWER_GCC } else { &[] });
    let compiling = tools.run(command.arg(line.stage.flag()).arg(source).arg("-o").arg(&compiled));
    compiling.inspect_err(|_| explain_lack(&half.tokens))?;
    if line.stage == Stage::Syntax {
        return Ok(joined);
    }
    let mut linker = Command::new("ld");
    linker.args(["-r", "--wrap=memcpy", "--wrap=memmove", "--wrap=memset", "-o"]).arg(&joined).arg(compiled);
    if origin.is_cube_half || line.is_device_only {
        fs::write(tools.scratch("sealing.ld"), SEALING)?;
        linker.args(["--force-group-allocation", "-T"]).arg(tools.scratch("sealing.ld"));
    }
    tools.run(&mut linker)?;
    if origin.is_cube_half {
        // Else both kinds of core would run the inline functions of whichever the linker saw first.
        tools.run(Command::new("objcopy").arg("--keep-global-symbol=npushim_none").arg(&joined))?;
    }
    Ok(joined)
}

fn write_launch_headers(folder: &Path, half: &Half) -> Result<String> {
    let mut definitions = "\n# 1 \"<aclrtlaunch>\"\n".to_owned();
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for kernel in &half.kernels {
        let (header, definition) = launch_header::generate(&half.tokens, kernel);
        let path = folder.join(format!("aclrtlaunch_{}.h", kernel.name));
        if fs::read_to_string(&path).ok().as_ref() != Some(&header) {
            fs::write(&path, header).with_context(|| format!("cannot write {}", path.display()))?;
        }
        definitions += &definition;
    }
    Ok(definitions)
}

/// `target` is what the command as a whole makes.
pub fn build(line: &CommandLine, tools: &Tools, source: &Path, output: &Path, target: &Path) -> Result<()> {
    let mut command = preprocessor(line, tools, source, VECTOR_MACROS);
    let lacks = |options: &[&str]| {
        !line.dependencies.iter().any(|given| options.iter().any(|it| given.to_string_lossy().starts_with(it)))
    };
    if !line.dependencies.is_empty() {
        command.args(&line.dependencies);
        command.args(lacks(&["-MF"]).then(|| ["-MF".into(), target.with_extension("d")]).into_iter().flatten());
        command.args(lacks(&["-MT", "-MQ"]).then_some([Path::new("-MQ"), target]).into_iter().flatten());
    }
    let mut for_vectors = preprocess(&mut command, tools)?;
    let mut for_cubes = preprocess(preprocessor(line, tools, source, CUBE_MACROS).arg("-w"), tools)?;
    let digest = digest(&for_vectors, &for_cubes);
    ensure!(line.digest.is_none_or(|listed| listed == digest), "{} has changed during the build", source.display());
    if let Some(function) = &line.operator {
        for text in [&mut for_vectors, &mut for_cubes] {
            *text = operator::for_keys(text, function, &line.tiling_keys)?;
        }
    }
    let mut halves = vec![Half::new(&for_vectors)?];
    if for_cubes != for_vectors {
        halves.push(Half::new(&for_cubes)?);
    }
    let known: Vec<_> =
        halves.iter().flat_map(|half| half.kernels.iter().map(|it| it.name).zip(half.counts.clone())).collect();
    let mut all = CoreCounts::default();
    for Half { kernels, counts, .. } in &mut halves {
        for (kernel, counts) in kernels.iter().zip(counts) {
            let both =
                known.iter().filter(|(name, _)| *name == kernel.name).fold(*counts, |both, (_, other)| both.or(*other));
            *counts = if both.cubes == 0 { CoreCounts { cubes: 0, vectors: 1 } } else { both };
            all = all.or(*counts);
        }
    }
    match (all.cubes, all.vectors) {
        (0, _) => halves.truncate(1),
        (_, 0) => _ = halves.drain(..halves.len() - 1),
        _ => {}
    }

    let workspace_from_end = halves[0].says("has_workspace").then(|| 1 + usize::from(halves[0].says("has_tiling")));
    let origin =
        Origin { source: digest, is_cube_half: false, has_auto_sync: !line.lacks_auto_sync, workspace_from_end };
    let launchers = line.launch_headers.as_ref().map(|folder| write_launch_headers(folder, &halves[0])).transpose()?;
    let mut linker = Command::new("ld");
    linker.arg("-r").arg(compile(line, tools, &halves[0], origin, &launchers.unwrap_or_default())?);
    if let Some(cube) = halves.get(1) {
        linker.arg(compile(line, tools, cube, Origin { is_cube_half: true, ..origin }, "")?);
    }
    if line.stage == Stage::Syntax {
        return Ok(());
    }
    let joined = tools.scratch("joined.o");
    tools.run(linker.arg("--whole-archive").arg(tools.sdk.join("lib64/libnpushim_device.a")).arg("-o").arg(&joined))?;
    // The hooks stay this object's own, so a program may also use the real sanitizer.
    tools.run(Command::new("objcopy").args(["-w", "-L", "__tsan_*", "-L", "__wrap_mem*"]).arg(joined).arg(output))
}
