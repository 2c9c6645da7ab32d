//! `npushim manifest`: turns one run on a Houmo card into a fixture.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use houmo::model::{Manifest, dump_manifest};
use input::show;
use model::locate::{self, CompiledModel};

use crate::files;
use crate::output::counted;

const EXAMPLES: &str = "\
Examples:
  npushim manifest resnet50.hmm dumps/cat dumps/dog
  npushim manifest llm.gguf dump --offset 4096 --size 1048576 --output prefill.toml";

/// Write a Houmo model's manifest from the directories that DumpInOut wrote
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ManifestCommand {
    /// The compiled model, or a file that contains it
    model: PathBuf,
    /// One directory for each recorded run
    #[arg(required = true)]
    dumps: Vec<PathBuf>,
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
        let text = dump_manifest::from_dumps(&path, &hash, devices, &self.dumps)?;

        anyhow::ensure!(
            !files::is_same(&path, &self.model),
            "{} is the model; give another --output",
            show::path(&path)
        );
        check_replaceable(&path, self.force)?;
        let written = File::create(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", show::path(&path)))?;
        writeln!(out, "Wrote {}, with {}.", show::path(&path), counted(self.dumps.len(), "recording"))?;
        writeln!(
            out,
            "An array has no scale, stride or image format: add those that it lacks and your program relies on."
        )?;
        Ok(ExitCode::SUCCESS)
    }
}

fn check_replaceable(path: &Path, force: bool) -> Result<()> {
    let Ok(metadata) = fs::metadata(path) else { return Ok(()) };
    let kind = metadata.file_type();
    let holds_nothing = kind.is_fifo() || kind.is_char_device() || (kind.is_file() && metadata.len() == 0);
    let name = show::path(path);
    if !holds_nothing && let Err(cause) = Manifest::load(path) {
        anyhow::bail!("{name} exists, and does not read as a manifest ({cause}); remove it, or give another --output");
    }
    anyhow::ensure!(force, "{name} exists; --force replaces it");
    Ok(())
}
