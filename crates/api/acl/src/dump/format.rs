//! The vendor's dump file: the length of a protobuf message, that message, and the bytes of its tensors in order.

use ascend::inspection::TensorCopy;

use crate::prelude::*;

/// The version that the vendor's tools expect in the message.
const VERSION: &[u8] = b"2.0";
const FORMAT_ND: u64 = 2;

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    fn number(&mut self, field: u64, value: u64) {
        self.varint(field << 3);
        self.varint(value);
    }

    fn bytes(&mut self, field: u64, bytes: &[u8]) {
        self.varint(field << 3 | 2);
        self.varint(bytes.len() as u64);
        self.0.extend(bytes);
    }
}

/// The file numbers element types in its own way.
fn type_number(data_type: aclDataType) -> u64 {
    const FIRST: [u64; 14] = [1, 2, 3, 7, 4, 0, 5, 6, 9, 8, 10, 12, 11, 13];
    match data_type.0 {
        number @ 0..14 => FIRST[number as usize],
        number @ (16 | 17 | 27) => number as u64,
        number @ (29 | 30 | 33..=41) => number as u64 - 1,
        _ => 0,
    }
}

fn describe(tensor: &TensorCopy, size_field: u64) -> Vec<u8> {
    let mut shape = Message::default();
    tensor.shape.iter().for_each(|&size| shape.number(1, size));
    let mut message = Message::default();
    message.number(1, type_number(tensor.data_type));
    message.number(2, FORMAT_ND);
    message.bytes(3, &shape.0);
    message.number(size_field, tensor.bytes.len() as u64);
    message.0
}

pub struct DumpFile<'a> {
    pub name: &'a str,
    pub microseconds: u64,
    pub inputs: &'a [TensorCopy],
    pub outputs: &'a [TensorCopy],
    pub note: &'a [u8],
}

impl DumpFile<'_> {
    /// What comes before the tensors.
    pub fn head(&self) -> Vec<u8> {
        let mut message = Message::default();
        message.bytes(1, VERSION);
        message.number(2, self.microseconds);
        self.outputs.iter().for_each(|tensor| message.bytes(3, &describe(tensor, 6)));
        self.inputs.iter().for_each(|tensor| message.bytes(4, &describe(tensor, 5)));
        message.bytes(6, self.name.as_bytes());
        if !self.note.is_empty() {
            message.bytes(9, self.note);
        }
        [&(message.0.len() as u64).to_le_bytes(), &message.0[..]].concat()
    }

    pub fn tensors(&self) -> impl Iterator<Item = &[u8]> {
        self.inputs.iter().chain(self.outputs).map(|tensor| &tensor.bytes[..])
    }

    pub fn save(&self, path: &std::path::Path) -> std::io::Result<()> {
        use std::io::Write;
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let mut file = std::fs::File::create(path)?;
        file.write_all(&self.head())?;
        self.tensors().try_for_each(|bytes| file.write_all(bytes))
    }
}
