//! `npushim manifest`: says what runs in place of a Houmo model.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use houmo::model::Manifest;
use houmo::model::draft::Sources;
use input::show;
use model::locate::{self, CompiledModel};

use crate::files;
use crate::output::counted;

const EXAMPLES: &str = "\
Examples:
  npushim manifest resnet50.hmm resnet50.onnx
  npushim manifest resnet50.hmm output/hmquant
  npushim manifest resnet50.hmm dumps/cat dumps/dog
  npushim manifest llm.gguf dump --offset 4096 --size 1048576 --output prefill.toml";

/// Write a Houmo model's manifest from its ONNX file, the quantizer's golden data or what DumpInOut wrote
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ManifestCommand {
    /// The compiled model, or a file that contains it
    model: PathBuf,
    /// The ONNX file that the model was compiled from, or a directory for each recorded run, or both
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// Where the model starts in the file
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    offset: u64,
    /// The model's size [default: the rest of the file]
    #[arg(long, value_name = "BYTES")]
    size: Option<u64>,
    /// How many devices the model runs on [default: 2 for a .hmms file, otherwise 1]
    #[arg(long, value_name = "N")]
    devices: Option<u32>,
    /// The manifest to write [default: MODEL.toml]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a manifest that exists, but no other kind of file
    #[arg(long)]
    force: bool,
}

impl ManifestCommand {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let path = self.output.unwrap_or_else(|| locate::beside(&self.model));
        let is_for_several = self.model.extension().is_some_and(|extension| extension == "hmms");
        let devices = self.devices.unwrap_or(if is_for_several { 2 } else { 1 });
        let hash = CompiledModel::in_file(&self.model, self.offset, self.size.unwrap_or(0))?.sha256()?;
        let (recordings, files): (Vec<_>, Vec<_>) = self.sources.into_iter().partition(|source| source.is_dir());
        if let Some(absent) = files.iter().find(|file| !file.exists()) {
            anyhow::bail!("there is no file or directory {}", show::path(absent));
        }
        anyhow::ensure!(files.len() <= 1, "a model has one ONNX file; for recordings, give their directories");
        let onnx = files.first().map(PathBuf::as_path);
        let draft = Sources { sha256: &hash, devices, onnx, recordings: &recordings }.draft(&path)?;

        anyhow::ensure!(
            !files::is_same(&path, &self.model),
            "{} is the model; give another --output",
            show::path(&path)
        );
        check_replaceable(&path, self.force)?;
        let written = File::create(&path).and_then(|mut file| file.write_all(draft.text.as_bytes()));
        written.with_context(|| format!("cannot write {}", show::path(&path)))?;
        if recordings.is_empty() {
            writeln!(out, "Wrote {}. Its floats are float16, as on an M50.", show::path(&path))?;
            writeln!(
                out,
                "Add what else the compiler changed: an input's format, resizer, mean and deviation, or a scale."
            )?;
        } else {
            writeln!(out, "Wrote {}, with {}.", show::path(&path), counted(recordings.len(), "recording"))?;
            writeln!(
                out,
                "An array has no scale, stride or image format: add those that it lacks and your program relies on."
            )?;
        }
        if !draft.is_whole {
            writeln!(out, "The ONNX file leaves some extents open: replace each \"?\" with the compiled model's.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn check_replaceable(path: &Path, force: bool) -> Result<()> {
    let Ok(metadata) = fs::metadata(path) else { return Ok(()) };
    let kind = metadata.file_type();
    let holds_nothing = kind.is_fifo() || kind.is_char_device() || (kind.is_file() && metadata.len() == 0);
    let name = show::path(path);
    if !holds_nothing && let Err(cause) = Manifest::recognize(path) {
        anyhow::bail!("{name} exists, and does not read as a manifest ({cause}); remove it, or give another --output");
    }
    anyhow::ensure!(force, "{name} exists; --force replaces it");
    Ok(())
}
