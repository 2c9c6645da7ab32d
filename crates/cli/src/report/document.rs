//! The files of reports that are written whole. Each replaces only a file of its own kind that npushim wrote.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use check::Document;

use super::results::Results;
use super::{html, junit, sarif};

/// How far into a page or a JUnit file its mark lies at most.
const HEAD: u64 = 512;

fn is_ours(document: Document, file: File) -> io::Result<bool> {
    let mark = match document {
        Document::Sarif => return Ok(sarif::is_ours(BufReader::new(file))),
        Document::Junit => junit::MARK,
        Document::Html => html::MARK,
    };
    let mut head = Vec::new();
    file.take(HEAD).read_to_end(&mut head)?;
    Ok(String::from_utf8_lossy(&head).contains(mark))
}

fn format_of(path: &Path) -> Result<Document> {
    Document::of(path).context("its name must end in .sarif, .xml or .html")
}

pub fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}

/// Refuses a path that [`write`] would, and touches nothing.
pub fn check(path: &Path) -> Result<()> {
    let check = || {
        let document = format_of(path)?;
        crate::files::check_writable(path)?;
        if has_content(path) && !is_ours(document, File::open(path)?)? {
            bail!("the file holds something other than npushim's {}; remove it, or name another", document.name());
        }
        Ok(())
    };
    check().with_context(|| format!("cannot write the report {path:?}"))
}

pub fn write(path: &Path, results: &Results) -> Result<()> {
    // The program may have written there meanwhile.
    check(path)?;
    let write = || -> Result<()> {
        let text = match format_of(path)? {
            Document::Sarif => sarif::render(results)?,
            Document::Junit => junit::render(results)?,
            Document::Html => html::render(results)?,
        };
        Ok(File::create(path)?.write_all(text.as_bytes())?)
    };
    write().with_context(|| format!("cannot write the report {path:?}"))
}

/// Says in each file that the run is under way, so that one which is killed leaves no stale or passing report.
pub fn begin_all(paths: &[PathBuf], results: &Results) -> Result<()> {
    // The reader of a pipe takes one document.
    paths.iter().filter(|path| path.is_file() || !path.exists()).try_for_each(|path| write(path, results))
}

/// One failure does not keep the others from being written.
pub fn write_all(paths: &[PathBuf], results: &Results) -> Result<()> {
    Vec::from_iter(paths.iter().map(|path| write(path, results))).into_iter().collect()
}
