//! Build steps that Cargo has no place for. The Makefile runs them.
#![forbid(unsafe_code)]

mod baseline;
mod exports;
mod files;
mod header_source;
mod headers;
mod libraries;
mod manifest;
mod operator_headers;
mod packages;
mod structure;
mod tools;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Regenerates the headers in include/.
    Headers {
        /// Writes nothing, and fails if a header is stale.
        #[arg(long)]
        check: bool,
    },
    /// Assembles the SDK tree.
    Sdk {
        /// Where Cargo put libnpushim.so and the programs.
        #[arg(long)]
        artifacts: PathBuf,
        /// Where compiled objects are kept between runs.
        #[arg(long)]
        cache: PathBuf,
        #[arg(long)]
        out: PathBuf,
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
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let manifest = manifest::Manifest::load(&root)?;
    match Task::parse() {
        Task::Headers { check } => headers::generate(&root, &manifest, check),
        Task::Sdk { artifacts, cache, out } => tree::assemble(&root, &manifest, &artifacts, &cache, &out),
        Task::Baseline { sdk, extend } => baseline::check(&sdk, &root.join("tests/package/abi/baseline.txt"), extend),
        Task::Structure { crates } => structure::check(&root, &crates),
    }
}
