//! SHA-256, in the form that `sha256sum` prints.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use sha2::{Digest, Sha256};

pub fn of_bytes(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

pub fn of_range(mut file: &File, offset: u64, mut size: u64) -> io::Result<String> {
    file.seek(SeekFrom::Start(offset))?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; size.min(256 << 10) as usize];
    while size > 0 {
        let count = buffer.len().min(size as usize);
        file.read_exact(&mut buffer[..count])?;
        hasher.update(&buffer[..count]);
        size -= count as u64;
    }
    Ok(hexadecimal(&hasher.finalize()))
}

fn hexadecimal(hash: &[u8]) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}
