//! `atc`: Huawei's converter of models, for ONNX and the simulator.
#![forbid(unsafe_code)]

mod convert;
mod flags;
mod images;
mod inputs;
mod outputs;

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ascend::om::{self, Description, Om, Source};
use check::stderr::say;
use flags::Flags;
use input::{quote, show};
use machine::{Product, Soc};
use model::onnx::Onnx;

/// The chip of most published commands, which is not among the simulated ones.
const FIRST_CHIP: &str = "Ascend310";

/// The status does not depend on whether anybody reads this.
fn print(text: &str) {
    _ = writeln!(io::stdout(), "{text}");
}

fn main() -> ExitCode {
    // Scripts look for these three lines.
    print("ATC start working now, please wait for a moment.");
    let outcome = match flags::command().try_get_matches() {
        Ok(matches) => Flags::of(&matches).and_then(|flags| run(&flags)),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => Err(anyhow!(
            "{}",
            error.render().to_string().lines().next().unwrap_or_default().trim_start_matches("error: ")
        )),
    };
    match outcome {
        Ok(()) => {
            print("ATC run success, welcome to the next use.");
            ExitCode::SUCCESS
        }
        Err(error) => {
            say(&format!("atc: {error:#}"));
            print("ATC run failed, Please check the detail log, Try 'atc --help' for more information");
            ExitCode::from(u8::MAX)
        }
    }
}

fn run(flags: &Flags) -> Result<()> {
    match flags.mode {
        0 => {}
        6 => {
            let path = flags.om.as_ref().context("--mode=6 needs --om")?;
            let om = Source::open(path).and_then(|source| Om::read(&source));
            list(&om.map_err(|refusal| anyhow!("{}", refusal.message()))?.description);
            return Ok(());
        }
        mode => bail!("--mode is {mode}; npushim has 0, which converts, and 6, which lists an .om file"),
    }
    let others = "export the model to ONNX, or give the vendor's .om file a manifest";
    match flags.framework.context("--framework is required; 5 is ONNX")? {
        5 => {}
        0 => bail!("npushim does not convert Caffe models; {others}"),
        1 => bail!("npushim does not convert MindSpore models; {others}"),
        3 => bail!("npushim does not convert TensorFlow models; {others}"),
        other => bail!("--framework is {other}, which is none of the vendor's; 5 is ONNX"),
    }
    let (model, output) =
        (flags.model.as_ref().context("--model is required")?, flags.output.as_ref().context("--output is required")?);
    let soc = soc(&flags.soc_version)?;
    let (description, onnx) = convert::convert(flags, Onnx::open(model)?)?;
    let has_range = description.inputs.iter().flat_map(|it| &it.ranges).any(|&[least, most]| least < most);
    ensure!(
        !has_range || soc.is_none_or(|soc| *soc.product != Product::ASCEND_310B),
        "the 310B takes no ranges of sizes; use gears"
    );
    let path = file_name(output, flags, description.is_dynamic)?;
    save(&path, &description, &onnx).with_context(|| format!("cannot write {}", show::path(&path)))?;

    let is_f32 = |value: &model::onnx::Value| value.element == Some(dtype::DType::F32);
    if let (_, Some(note)) = flags.precision()?
        && onnx.inputs().iter().chain(onnx.outputs()).any(is_f32)
    {
        say(&format!("atc: {note}"));
    }
    if flags.display_model_info != 0 {
        list(&description);
    }
    Ok(())
}

fn soc(name: &str) -> Result<Option<&'static Soc>> {
    ensure!(!name.is_empty(), "--soc_version is required; `npushim soc` prints the simulated one");
    let soc = Soc::find(name);
    if let Some(soc) = soc {
        ensure!(soc.name == name, "--soc_version is {}, and the vendor spells it {}", quote(name), soc.name);
    }
    ensure!(
        soc.is_some() || name == FIRST_CHIP,
        "--soc_version is {}, which is no chip that npushim knows, as Ascend310P3 is",
        quote(name)
    );
    Ok(soc)
}

fn file_name(output: &Path, flags: &Flags, is_dynamic: bool) -> Result<PathBuf> {
    let text = output.to_string_lossy();
    ensure!(output.file_name().is_some() && !text.ends_with('/'), "--output is {}, which names no file", quote(&text));
    let (os, cpu) = (&flags.host_env_os, &flags.host_env_cpu);
    ensure!(
        os == "linux" && ["x86_64", "aarch64"].contains(&&**cpu),
        "the host is linux on x86_64 or aarch64, not {} on {}",
        quote(os),
        quote(cpu)
    );
    let mut name = output.as_os_str().to_owned();
    name.push(if is_dynamic { format!("_{os}_{cpu}.om") } else { ".om".to_owned() });
    Ok(name.into())
}

/// An earlier file stays whole if this fails, and for a program that has it loaded.
fn save(path: &Path, description: &Description, onnx: &Onnx) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().prefix(".atc").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    om::write(description, onnx, file.as_file_mut())?;
    Ok(file.persist(&path).map(drop)?)
}

fn list(description: &Description) {
    for (side, tensors) in [("input", &description.inputs), ("output", &description.outputs)] {
        for (index, tensor) in tensors.iter().enumerate() {
            let element = tensor.element().map_or("unknown", dtype::DType::name);
            print(&format!(
                "{side} {index}: {} {element} {:?}, {} bytes",
                show::escape(&tensor.name),
                tensor.dims,
                tensor.size
            ));
        }
    }
    if let Some(gears) = &description.gears {
        print(&format!("gears: {:?}", gears.values));
    }
}
