//! What a library of `op_host` code defines. A process of its own loads it, since its constructors may crash.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use input::operator::{AttributeKind, Definition, Place};
use libloading::Library;
use serde::Deserialize;
use serde_json::Value;

use crate::output::counted;
use crate::sdk::SdkTree;

#[derive(Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub spelled: String,
    pub offset: usize,
    pub size: usize,
    /// 0 unless it is an array.
    pub count: usize,
    #[serde(rename = "struct")]
    pub nested: Option<TilingStruct>,
}

#[derive(Deserialize)]
pub struct TilingStruct {
    pub name: String,
    #[serde(flatten)]
    pub place: Place,
    pub size: usize,
    /// Whether kernels have it from `kernel_tiling.h`.
    pub library: bool,
    pub fields: Vec<Field>,
}

#[derive(Deserialize)]
pub struct Described {
    pub operators: Vec<Definition>,
    /// By the operator's name, which `_KEY` may follow.
    pub tiling_structs: BTreeMap<String, TilingStruct>,
}

#[derive(Deserialize)]
struct Mistake {
    #[serde(flatten)]
    place: Place,
    message: String,
}

/// Write what a library of op_host code defines, as JSON
#[derive(clap::Args)]
pub struct Describe {
    library: PathBuf,
    output: PathBuf,
}

impl Describe {
    pub fn execute(self) -> Result<ExitCode> {
        // SAFETY: the user has asked to build this code. `npushim/op_host.h` declares the function, whose text lasts.
        let text = unsafe {
            std::mem::forget(Library::new(SdkTree::locate()?.core())?);
            let library = std::mem::ManuallyDrop::new(Library::new(&self.library)?);
            let describe = library.get::<unsafe extern "C" fn() -> *const c_char>("npushim_host_describe");
            CStr::from_ptr(describe.ok().context("no source of op_host has an OP_ADD")?())
        };
        fs::write(&self.output, text.to_string_lossy().as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Shows mistakes as a compiler would, and fails if there are any.
pub fn refuse(mistakes: &[String]) -> Result<()> {
    mistakes.iter().for_each(|mistake| eprintln!("{mistake}"));
    ensure!(mistakes.is_empty(), "{} in the operators' sources", counted(mistakes.len(), "error"));
    Ok(())
}

impl Described {
    pub fn read(library: &Path) -> Result<Self> {
        let (file, library) = (tempfile::NamedTempFile::new()?, std::path::absolute(library)?);
        let status =
            Command::new(env::current_exe()?).arg("describe-operators").args([&library, file.path()]).status()?;
        match status.code() {
            Some(0) => {}
            Some(_) => bail!("cannot read the definitions in {library:?}"),
            None => bail!("a constructor in op_host has crashed ({status}); debug the loading of {library:?}"),
        }
        let json: Value = serde_json::from_slice(&fs::read(file.path())?)?;
        let lists =
            json["operators"].as_array().into_iter().flatten().map(|it| Vec::<Mistake>::deserialize(&it["mistakes"]));
        let mistakes = lists.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        refuse(&mistakes.map(|Mistake { place, message }| format!("{place}: error: {message}")).collect::<Vec<_>>())?;
        let described = Self::deserialize(json)?;
        let attributes =
            described.operators.iter().flat_map(|it| it.attributes.iter().map(move |attribute| (it, attribute)));
        let nested =
            attributes.filter(|(_, attribute)| attribute.kind == AttributeKind::ListListInt).map(|(it, attribute)| {
                format!(
                    "{}: error: attribute {} is a list of lists, which no aclnn function can take",
                    it.place, attribute.name
                )
            });
        refuse(&nested.collect::<Vec<_>>()).map(|()| described)
    }
}
