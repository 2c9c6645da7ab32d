//! Sets of attributes. Nothing reads them back, so a setter checks its arguments and keeps nothing.

use std::ffi::c_int;

use crate::prelude::*;

static ATTRIBUTES: Objects<()> = Objects::new("attr");

fn set<T>(attr: *mut aclopAttr, name: Text, _value: T) -> Reply {
    ATTRIBUTES.get(attr.cast())?;
    name.bytes().map(drop)
}

fn list<T: Copy>(count: c_int, values: In<T>) -> Reply<Vec<T>> {
    values.to_vec(usize::try_from(count).map_err(|_| invalid(format!("a list cannot have {count} elements")))?)
}

/// Makes an empty set of attributes.
#[entry(ascendcl)]
pub fn aclopCreateAttr() -> *mut aclopAttr {
    ATTRIBUTES.insert(()).cast()
}

/// Destroys the set, which may be NULL.
#[entry(ascendcl)]
pub fn aclopDestroyAttr(attr: *const aclopAttr) {
    _ = ATTRIBUTES.remove(attr.cast_mut().cast());
}

/// Sets a boolean.
#[entry(ascendcl)]
pub fn aclopSetAttrBool(attr: *mut aclopAttr, attrName: Text, attrValue: u8) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets an integer.
#[entry(ascendcl)]
pub fn aclopSetAttrInt(attr: *mut aclopAttr, attrName: Text, attrValue: i64) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets a number.
#[entry(ascendcl)]
pub fn aclopSetAttrFloat(attr: *mut aclopAttr, attrName: Text, attrValue: f32) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets an element type.
#[entry(ascendcl)]
pub fn aclopSetAttrDataType(attr: *mut aclopAttr, attrName: Text, attrValue: aclDataType) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets a string.
#[entry(ascendcl)]
pub fn aclopSetAttrString(attr: *mut aclopAttr, attrName: Text, attrValue: Text) -> Reply {
    set(attr, attrName, attrValue.bytes()?)
}

/// Sets a list of booleans.
#[entry(ascendcl)]
pub fn aclopSetAttrListBool(attr: *mut aclopAttr, attrName: Text, numValues: c_int, values: In<u8>) -> Reply {
    set(attr, attrName, list(numValues, values)?)
}

/// Sets a list of integers.
#[entry(ascendcl)]
pub fn aclopSetAttrListInt(attr: *mut aclopAttr, attrName: Text, numValues: c_int, values: In<i64>) -> Reply {
    set(attr, attrName, list(numValues, values)?)
}

/// Sets a list of numbers.
#[entry(ascendcl)]
pub fn aclopSetAttrListFloat(attr: *mut aclopAttr, attrName: Text, numValues: c_int, values: In<f32>) -> Reply {
    set(attr, attrName, list(numValues, values)?)
}

/// Sets a list of lists of integers.
#[entry(ascendcl)]
pub fn aclopSetAttrListListInt(
    attr: *mut aclopAttr,
    attrName: Text,
    numLists: c_int,
    numValues: In<c_int>,
    values: In<*const i64>,
) -> Reply {
    set(attr, attrName, (list(numLists, numValues)?, list(numLists, values)?))
}
