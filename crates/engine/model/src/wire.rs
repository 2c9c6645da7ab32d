//! Protocol Buffers' wire format, with no schema. Nothing here allocates for a length that it reads.

use input::ensure;

use crate::error::ModelError;

/// A key, and a number or a length, take at most this many bytes.
pub const MAX_HEAD: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<B> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    /// A string, a message or a packed list.
    Bytes(B),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    pub number: u32,
    pub value: Value<&'a [u8]>,
    /// With its key.
    pub encoded: &'a [u8],
}

pub(crate) fn truncated() -> ModelError {
    ModelError::Invalid("a field runs past the end, so it is truncated or damaged".into())
}

/// Takes a number from the front of `bytes`.
pub fn varint(bytes: &mut &[u8]) -> Result<u64, ModelError> {
    let length = 1 + bytes.iter().take(10).position(|&byte| byte < 0x80).ok_or_else(truncated)?;
    let (digits, rest) = bytes.split_at(length);
    *bytes = rest;
    Ok(digits.iter().rev().fold(0, |number, &digit| number << 7 | u64::from(digit & 0x7f)))
}

fn fixed<const SIZE: usize>(bytes: &mut &[u8]) -> Result<[u8; SIZE], ModelError> {
    let (first, rest) = bytes.split_first_chunk().ok_or_else(truncated)?;
    *bytes = rest;
    Ok(*first)
}

/// Takes a field from the front of `bytes`. Of one that has a length it takes, and gives, only that.
pub fn head(bytes: &mut &[u8]) -> Result<(u32, Value<u64>), ModelError> {
    let key = varint(bytes)?;
    let number = key >> 3;
    ensure!((1..1 << 29).contains(&number), "it is damaged or of another format: a field has the number {number}");
    let value = match key & 7 {
        0 => Value::Varint(varint(bytes)?),
        1 => Value::Fixed64(u64::from_le_bytes(fixed(bytes)?)),
        2 => Value::Bytes(varint(bytes)?),
        5 => Value::Fixed32(u32::from_le_bytes(fixed(bytes)?)),
        kind => {
            return Err(ModelError::Invalid(format!(
                "it is damaged or of another format: a field has the type {kind}"
            )));
        }
    };
    Ok((number as u32, value))
}

/// The fields of a message, in order. It ends after an error.
pub fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<Field<'_>, ModelError>> {
    std::iter::from_fn(move || {
        let all = std::mem::take(&mut message);
        (!all.is_empty()).then(|| {
            let mut rest = all;
            let (number, value) = head(&mut rest)?;
            let value = match value {
                Value::Varint(number) => Value::Varint(number),
                Value::Fixed64(bits) => Value::Fixed64(bits),
                Value::Fixed32(bits) => Value::Fixed32(bits),
                Value::Bytes(length) => Value::Bytes(rest.split_off(..length as usize).ok_or_else(truncated)?),
            };
            message = rest;
            Ok(Field { number, value, encoded: &all[..all.len() - rest.len()] })
        })
    })
}

impl<'a> Field<'a> {
    fn mistyped(&self) -> ModelError {
        ModelError::Invalid(format!("it is damaged or of another format: field {} has the wrong type", self.number))
    }

    pub fn integer(&self) -> Result<i64, ModelError> {
        if let Value::Varint(number) = self.value { Ok(number as i64) } else { Err(self.mistyped()) }
    }

    pub fn bytes(&self) -> Result<&'a [u8], ModelError> {
        if let Value::Bytes(bytes) = self.value { Ok(bytes) } else { Err(self.mistyped()) }
    }

    pub fn text(&self) -> Result<&'a str, ModelError> {
        let text = str::from_utf8(self.bytes()?).ok().filter(|text| !text.contains('\0'));
        text.ok_or_else(|| ModelError::Invalid("it is damaged: a name is not UTF-8 text".into()))
    }

    /// Adds this part of a list, which may be packed or not, to `list`. That may hold at most `limit`.
    pub fn push_integers(&self, list: &mut Vec<i64>, limit: usize) -> Result<(), ModelError> {
        let mut push = |number| {
            ensure!(list.len() < limit, "a list has more than {limit} numbers");
            list.push(number);
            Ok(())
        };
        let Value::Bytes(mut packed) = self.value else { return push(self.integer()?) };
        while !packed.is_empty() {
            push(varint(&mut packed)? as i64)?;
        }
        Ok(())
    }
}

fn encode(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn integer_field(number: u32, value: i64) -> Vec<u8> {
    let mut out = Vec::new();
    encode(u64::from(number) << 3, &mut out);
    encode(value as u64, &mut out);
    out
}

/// What comes before the `length` bytes of a field.
pub fn bytes_head(number: u32, length: u64) -> Vec<u8> {
    let mut out = Vec::new();
    encode(u64::from(number) << 3 | 2, &mut out);
    encode(length, &mut out);
    out
}

pub fn bytes_field(number: u32, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let bytes = bytes.as_ref();
    [&bytes_head(number, bytes.len() as u64), bytes].concat()
}
