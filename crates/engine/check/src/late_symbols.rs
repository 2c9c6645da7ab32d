//! The source lines of kernels that were loaded from memory. `backtrace` knows only the libraries that were loaded
//! before its first use, and an operator's kernel is loaded when it is first launched.

use addr2line::Context;
use addr2line::gimli::{self, Dwarf, EndianSlice, NativeEndian};
use object::{Object, ObjectSection};

/// A function, a file and a line.
pub type Place = (Option<String>, Option<String>, Option<u32>);

/// What is at `offset` in the file `module`, from the innermost inlined function outwards.
pub fn places(module: &str, offset: usize) -> Option<Vec<Place>> {
    let bytes = module.starts_with("/proc/self/fd/").then(|| std::fs::read(module))?.ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let section = |id: gimli::SectionId| {
        let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, ()>(EndianSlice::new(data.unwrap_or_default(), NativeEndian))
    };
    let context = Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
    let (mut frames, mut places) = (context.find_frames(offset as u64).skip_all_loads().ok()?, Vec::new());
    while let Some(frame) = frames.next().ok()? {
        let function = frame.function.map(|function| backtrace::SymbolName::new(function.name.slice()).to_string());
        let (file, line) = frame.location.map_or((None, None), |at| (at.file.map(str::to_owned), at.line));
        places.push((function, file, line));
    }
    Some(places)
}
