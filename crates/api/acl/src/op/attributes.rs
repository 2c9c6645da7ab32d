//! Sets of attributes. They keep the kinds that a simulated operator reads; other setters only check their arguments.

use std::collections::BTreeMap;
use std::ffi::c_int;

use ops::Error;

use crate::prelude::*;

#[derive(Clone)]
enum Value {
    /// Also a boolean, or the number of a type.
    Integer(i64),
    Number(f64),
    Text(String),
    Integers(Vec<i64>),
}

#[derive(Clone, Default)]
pub struct Attributes(BTreeMap<String, Value>);

fn must_be(name: &str, kind: &str) -> Error {
    Error::Invalid(format!("the attribute {name} must be {kind}"))
}

impl Attributes {
    /// Without a `default`, it must be set.
    pub fn integer(&self, name: &str, default: Option<i64>) -> ops::Result<i64> {
        match (self.0.get(name), default) {
            (Some(&Value::Integer(value)), _) | (None, Some(value)) => Ok(value),
            _ => Err(must_be(name, "an integer")),
        }
    }

    pub fn number(&self, name: &str, default: f64) -> ops::Result<f64> {
        match self.0.get(name) {
            Some(Value::Integer(value)) => Ok(*value as f64),
            Some(Value::Number(value)) => Ok(*value),
            Some(_) => Err(must_be(name, "a number")),
            None => Ok(default),
        }
    }

    pub fn text<'a>(&'a self, name: &str, default: &'a str) -> ops::Result<&'a str> {
        match self.0.get(name) {
            Some(Value::Text(text)) => Ok(text),
            Some(_) => Err(must_be(name, "a string")),
            None => Ok(default),
        }
    }

    /// A list with an entry for each dimension of an image, or for each of its sides.
    pub fn four(&self, name: &str, default: Option<i64>) -> ops::Result<[i64; 4]> {
        match (self.0.get(name), default) {
            (Some(Value::Integers(values)), _) => values[..].try_into().ok(),
            (None, Some(value)) => Some([value; 4]),
            _ => None,
        }
        .ok_or_else(|| must_be(name, "a list of 4 integers"))
    }

    /// Refuses an option that is not simulated.
    pub fn expect_default(&self, name: &str, default: f64) -> ops::Result {
        let value = self.number(name, default)?;
        if value == default { Ok(()) } else { Err(Error::Unsupported(format!("this operator with {name} = {value}"))) }
    }

    pub fn expect_text(&self, name: &str, default: &str, simulated: &str) -> ops::Result {
        let text = self.text(name, default)?;
        if text == simulated {
            Ok(())
        } else {
            Err(Error::Unsupported(format!("this operator with {name} = {text:?}")))
        }
    }
}

static ATTRIBUTES: Objects<Attributes, aclopAttr> =
    Objects::new("attr", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclopDestroyAttr").called("attribute set");

/// Null stands for none.
pub(super) fn of(attr: *const aclopAttr) -> Reply<Attributes> {
    if attr.is_null() { Ok(Attributes::default()) } else { ATTRIBUTES.get(attr) }
}

fn keep(attr: *mut aclopAttr, name: Text, value: Value) -> Reply {
    ATTRIBUTES.with(attr, |attributes| name.lossy().map(|name| _ = attributes.0.insert(name, value)))?
}

fn set<T>(attr: *mut aclopAttr, name: Text, _value: T) -> Reply {
    ATTRIBUTES.get(attr)?;
    name.bytes().map(drop)
}

/// Makes an empty set of attributes.
#[entry(ascendcl)]
pub fn aclopCreateAttr() -> *mut aclopAttr {
    ATTRIBUTES.insert(Attributes::default())
}

/// Destroys the set, which may be NULL.
#[entry(ascendcl)]
pub fn aclopDestroyAttr(attr: *const aclopAttr) {
    _ = ATTRIBUTES.remove(attr);
}

/// Sets a boolean.
#[entry(ascendcl)]
pub fn aclopSetAttrBool(attr: *mut aclopAttr, attrName: Text, attrValue: u8) -> Reply {
    keep(attr, attrName, Value::Integer((attrValue != 0).into()))
}

/// Sets an integer.
#[entry(ascendcl)]
pub fn aclopSetAttrInt(attr: *mut aclopAttr, attrName: Text, attrValue: i64) -> Reply {
    keep(attr, attrName, Value::Integer(attrValue))
}

/// Sets a number.
#[entry(ascendcl)]
pub fn aclopSetAttrFloat(attr: *mut aclopAttr, attrName: Text, attrValue: f32) -> Reply {
    keep(attr, attrName, Value::Number(attrValue.into()))
}

/// Sets an element type.
#[entry(ascendcl)]
pub fn aclopSetAttrDataType(attr: *mut aclopAttr, attrName: Text, attrValue: aclDataType) -> Reply {
    keep(attr, attrName, Value::Integer(attrValue.0.into()))
}

/// Sets a string.
#[entry(ascendcl)]
pub fn aclopSetAttrString(attr: *mut aclopAttr, attrName: Text, attrValue: Text) -> Reply {
    keep(attr, attrName, Value::Text(attrValue.lossy()?))
}

/// Sets a list of booleans.
#[entry(ascendcl)]
pub fn aclopSetAttrListBool(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<u8>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of integers.
#[entry(ascendcl)]
pub fn aclopSetAttrListInt(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<i64>,
) -> Reply {
    keep(attr, attrName, Value::Integers(values.to_vec()?))
}

/// Sets a list of numbers.
#[entry(ascendcl)]
pub fn aclopSetAttrListFloat(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<f32>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of element types.
#[entry(ascendcl)]
pub fn aclopSetAttrListDataType(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<aclDataType>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of strings.
#[entry(ascendcl)]
pub fn aclopSetAttrListString(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: MutInArray<*const c_char>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of lists of integers.
#[entry(ascendcl)]
pub fn aclopSetAttrListListInt(
    attr: *mut aclopAttr,
    attrName: Text,
    numLists: c_int,
    #[count(numLists)] numValues: InArray<c_int>,
    #[count(numLists)] values: InArray<*const i64>,
) -> Reply {
    set(attr, attrName, (numValues.to_vec()?, values.to_vec()?))
}
