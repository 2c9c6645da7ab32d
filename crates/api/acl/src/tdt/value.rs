//! The values of attributes, which come and go as bytes with a length.

use crate::prelude::*;

pub fn read_value<const SIZE: usize>(value: InArray<u8>) -> Reply<[u8; SIZE]> {
    let len = value.count()?;
    ensure!(len == SIZE, invalid, "len is {len}, and the value has {SIZE} bytes");
    let bytes = value.to_vec()?;
    Ok(std::array::from_fn(|index| bytes[index]))
}

pub fn store_value(bytes: &[u8], value: OutArray<u8>, size: Out<usize>) -> Reply {
    let (value, size) = (value.required()?, size.required()?);
    ensure!(
        value.capacity() >= bytes.len(),
        invalid,
        "len is {}, and the value has {} bytes",
        value.capacity(),
        bytes.len()
    );
    value.set(bytes);
    size.set(bytes.len());
    Ok(())
}
