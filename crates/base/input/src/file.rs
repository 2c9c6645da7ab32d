//! From a path to bytes or text. A `noun` is the kind of file, such as "a machine file".

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::{Size, room};

/// A regular file, and its length.
pub fn open(path: &Path, noun: &str) -> io::Result<(File, u64)> {
    // Checked before opening, since opening a FIFO waits for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(format!("{noun} must be a regular file, not a directory, pipe or device")));
    }
    Ok((File::open(path)?, metadata.len()))
}

/// A file beyond `max_bytes` gives [`ErrorKind::FileTooLarge`].
pub fn read_bytes(path: &Path, noun: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open(path, noun)?;
    let too_large = || io::Error::new(ErrorKind::FileTooLarge, format!("{noun} holds at most {}", Size(max_bytes)));
    if length > max_bytes {
        return Err(too_large());
    }
    room::for_blocks(length as usize)?;
    let mut bytes = Vec::with_capacity(length as usize);
    // A file may grow, and those of /proc state no length.
    if file.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The file's text with `\n` line ends. It is UTF-8, unless a byte order mark says UTF-16.
///
/// Keys and values are ASCII as a rule, so a legacy encoding such as GBK only spoils comments: decoding is lossy.
pub fn read_text(path: &Path, noun: &str, max_bytes: u64) -> io::Result<String> {
    let bytes = read_bytes(path, noun, max_bytes)?;
    // A byte that is not UTF-8 becomes three.
    room::for_blocks(3 * bytes.len())?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        let cause = "so it is binary, UTF-32, or UTF-16 with no byte order mark; save it as UTF-8";
        return Err(io::Error::other(format!("{noun} must be text, and this has NUL bytes, {cause}")));
    }
    // Two copies at a time, each in a string that grows by doubling.
    room::for_blocks(4 * text.len())?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Files that were joined have a byte order mark at the start of each part.
    Ok(text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n"))
}

/// Whether `path` is a regular file whose first bytes are `prefix`.
pub fn starts_with(path: &Path, prefix: &[u8]) -> bool {
    let Ok((mut file, _)) = open(path, "it") else { return false };
    let mut start = vec![0; prefix.len()];
    file.read_exact(&mut start).is_ok() && start == prefix
}
