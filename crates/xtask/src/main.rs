//! The developers' tools: what is generated from the declarations, and the checks of `make lint`. The Makefile runs them,
//! and the SDK tree is built without them.
#![forbid(unsafe_code)]

mod api_table;
mod baseline;
mod declarations;
mod files;
mod generate;
mod headers;
mod hostile;
mod manifest;
mod pyacl;
mod structure;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Regenerates the headers in include/, the API table, and the regular part of python/acl.
    Headers {
        /// Writes nothing, and fails if a file is stale.
        #[arg(long)]
        check: bool,
    },
    /// Compares an SDK tree's symbols and types with the committed baseline.
    Baseline {
        #[arg(long)]
        sdk: PathBuf,
        /// Adds what is new to the baseline. Nothing is ever taken out of it.
        #[arg(long)]
        extend: bool,
    },
    /// Checks the direction of dependencies between crates, and that no files of a crate import each other.
    Structure {
        /// Looks for circles in these crates only.
        crates: Vec<String>,
    },
    /// Writes the C source that calls each function of some API tables with hostile arguments.
    HostileCalls {
        #[arg(long)]
        rules: PathBuf,
        #[arg(long)]
        out: PathBuf,
        #[arg(required = true)]
        tables: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    match Task::parse() {
        Task::Headers { check: false } => generate::write(&root),
        Task::Headers { check: true } => generate::check(&root),
        Task::Baseline { sdk, extend } => baseline::check(&sdk, &root.join("tests/package/abi/baseline.txt"), extend),
        Task::Structure { crates } => structure::check(&root, &crates),
        Task::HostileCalls { rules, out, tables } => hostile::write(&rules, &tables, &out),
    }
}
