//! `--list-keys`: what `npushim build-op` must know of a kernel's source before it compiles that.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use input::operator::package::Listing;

use crate::command_line::CommandLine;
use crate::object::{self, CUBE_MACROS, VECTOR_MACROS};
use crate::operator::Source;
use crate::tokens::tokenize;
use crate::tools::Tools;

/// The text of each of the user's files that `preprocessed` comes from.
fn own_files(preprocessed: &str, sdk: &Path) -> impl Iterator<Item = String> {
    let markers =
        preprocessed.lines().filter_map(|line| line.strip_prefix("# ")?.split_once(" \"")?.1.rsplit_once('"'));
    let names: BTreeSet<_> = markers.filter(|(_, flags)| !flags.contains('3')).map(|(name, _)| name).collect();
    let paths = names.into_iter().map(|name| name.replace("\\\"", "\"").replace("\\\\", "\\"));
    let files = paths.filter(move |path| !Path::new(path).starts_with(sdk.join("tikcpp"))).flat_map(fs::read);
    files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Writes the listing to `output`, and the files that it depends on beside that, as `-MD` does.
pub fn write(line: &CommandLine, tools: &Tools, source: &Path, function: &str, output: &Path) -> Result<()> {
    let (mut texts, mut dependencies) = (Vec::new(), Vec::new());
    for macros in [VECTOR_MACROS, CUBE_MACROS] {
        let mut command = object::preprocessor(line, tools, source, macros);
        texts.push(object::preprocess(command.args(["-w", "-MD", "-MF"]).arg(tools.scratch("d")), tools)?);
        dependencies.extend(fs::read(tools.scratch("d"))?);
    }
    let mut listing = Listing { digest: object::digest(&texts[0], &texts[1]), ..Listing::default() };
    texts.dedup();
    for text in &texts {
        let tokens = tokenize(text);
        let read = Source::new(text, &tokens, function)?;
        listing.is_each_key_apart |= read.needs_each_key_apart(own_files(text, &tools.sdk));
        (listing.place, listing.parameter_count) = (read.place(), read.parameter_count());
        listing.keys.extend(read.keys.into_iter().map(|(key, choice)| (key, choice.needs)));
    }
    fs::write(output.with_extension("d"), dependencies)?;
    fs::write(output, serde_json::to_vec(&listing)?).with_context(|| format!("cannot write {}", output.display()))
}
